package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/mrql/mrql"
)

const usage = `mrql answers SQL questions about files.

Usage:
  mrql -e SQL [FILE...]      run the statements; -e may repeat
  mrql -f SCRIPT [FILE...]   run a script, up to its first error
  mrql [FILE...] < SCRIPT    the same, from standard input

Each FILE is a table named by its base name up to the first dot, or as
name=path. A query can also name a file, glob or folder in quotes, or stdin.

Flags:
      --format FORMAT   table, csv, tsv, json or jsonl (default: table on a
                        terminal, else csv)
      --workers N       how many workers to use (default: the CPUs)
      --memory SIZE     what queries may hold, such as 500MB (default: half of all)
      --temp-dir DIR    where the rest goes (default: the system's folder)
      --stats           print each stage's counters and times on standard error
  -h, --help            print this help
      --version         print the version

Examples:
  mrql -e "SELECT region, SUM(n) FROM 'sales.csv' GROUP BY region"
  mrql -e "DESCRIBE sales" sales.csv
  mrql -e "SELECT tokens(line) AS word, COUNT(*) AS n FROM read_lines('books/')
           GROUP BY word ORDER BY n DESC LIMIT 10"

Exit status: 0; 1 for a failed query; 2 for a wrong call; 130 when interrupted.
`

// maxWorkers is far above any machine's cores. Each worker has its own buffers.
const maxWorkers = 4096

var formats = []string{"table", "csv", "tsv", "json", "jsonl"}

// A call is the command line.
type call struct {
	statements, files    []string
	script               string
	format, tempDir      string
	workers              int
	memory               int64
	stats, help, version bool
}

func parseCall(args []string, std streams) (call, error) {
	c := call{format: "csv"}
	if std.outIsTerminal {
		c.format = "table"
	}
	flags := pflag.NewFlagSet("mrql", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.StringArrayVarP(&c.statements, "execute", "e", nil, "")
	flags.StringVarP(&c.script, "file", "f", "", "")
	flags.StringVar(&c.format, "format", c.format, "")
	flags.StringVar(&c.tempDir, "temp-dir", "", "")
	flags.Func("workers", "", func(text string) (err error) {
		if c.workers, err = strconv.Atoi(text); err != nil || c.workers < 1 || c.workers > maxWorkers {
			return fmt.Errorf("it takes a number from 1 to %d", maxWorkers)
		}
		return nil
	})
	flags.Func("memory", "", func(text string) (err error) {
		c.memory, err = parseMemory(text)
		return err
	})
	flags.BoolVar(&c.stats, "stats", false, "")
	flags.BoolVarP(&c.help, "help", "h", false, "")
	flags.BoolVar(&c.version, "version", false, "")
	for _, argument := range args { // or -format would be -f ormat
		if name, _, _ := strings.Cut(argument, "="); strings.HasPrefix(name, "-") && flags.Lookup(name[1:]) != nil {
			return c, fmt.Errorf("%s needs two dashes: -%[1]s", name)
		}
	}
	if err := flags.Parse(args); err != nil {
		return c, err
	}
	c.files, c.format = flags.Args(), strings.ToLower(c.format)
	switch {
	case !slices.Contains(formats, c.format):
		return c, fmt.Errorf("--format takes %s, not %q", strings.Join(formats, ", "), c.format)
	case len(c.statements) > 0 && c.script != "":
		return c, errors.New("give either -e or -f, not both")
	case flags.Changed("file") && c.script == "":
		return c, errors.New("-f needs the path of a script")
	case slices.ContainsFunc(c.files, looksLikeSQL):
		return c, errors.New("SQL goes after -e")
	case c.tempDir != "" && !isFolder(c.tempDir):
		return c, fmt.Errorf("--temp-dir takes a folder that exists, not %q", c.tempDir)
	}
	return c, nil
}

func (c call) addTables(session *mrql.Session) error {
	for _, file := range c.files {
		name, path := splitTable(file)
		if path == "" {
			return fmt.Errorf("%q names no file: write FILE or name=FILE", file)
		}
		if err := session.AddTable(name, path); err != nil {
			return err
		}
	}
	return nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func looksLikeSQL(argument string) bool {
	first, _, more := strings.Cut(strings.ToUpper(strings.TrimSpace(argument)), " ")
	_, err := os.Stat(argument)
	return more && err != nil && slices.Contains([]string{"SELECT", "FROM", "WITH", "CREATE", "EXPLAIN", "DESCRIBE", "SUMMARIZE"}, first)
}

// splitTable reads name=path. A path that exists, such as year=2026/a.csv, is only a path.
func splitTable(argument string) (name, path string) {
	name, path, named := strings.Cut(argument, "=")
	if _, err := os.Stat(argument); err == nil || !named || name == "" || strings.ContainsAny(name, `/\*`) {
		return "", argument
	}
	return name, path
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
