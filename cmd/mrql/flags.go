package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/mrql/mrql"
	"github.com/mrql/mrql/shell"
)

const examples = `mrql answers SQL questions about files.

Examples:
  mrql -e "SELECT region, SUM(n) FROM 'sales.csv' GROUP BY region"
  mrql sales.csv                          explore it at a prompt, as sales
  mrql -e "DESCRIBE sales" sales.csv      show its columns and their types
  mrql -e "FROM 'logs/*.jsonl' WHERE status >= 500" -o errors.csv
  cat sales.csv | mrql -e "FROM stdin LIMIT 5" --format markdown
  mrql -f report.mrql -p month=2026-03 -o report.html

Usage:
  mrql [FILE...]             start the REPL, or run a script on standard input
  mrql -e SQL [FILE...]      run the statements
  mrql -f SCRIPT [FILE...]   run a script, up to its first error

Each FILE is a table named by its base name up to the first dot, or as
name=path. A query can also name a file, glob or folder in quotes, or stdin.
`

func usage() string {
	const clutter = "[=true|false]"
	return examples + "\nFlags:\n" + strings.ReplaceAll(new(call).flags().FlagUsagesWrapped(80), clutter, strings.Repeat(" ", len(clutter))) +
		"\nExit status: 0; 1 for a failed query; 2 for a wrong call; 130 when interrupted;\nor that of .exit N.\n"
}

// maxWorkers is far above any machine's cores. Each worker has its own buffers.
const maxWorkers = 4096

// A call is the command line.
type call struct {
	shell.Options
	spark                        sparkCall
	statements, files            []string
	script, tempDir, cache       string
	completion                   string
	workers                      int
	cacheSize                    int64
	every                        time.Duration
	follow, stats, help, version bool
}

// flags serves the help and the completion scripts too. A word in backquotes names the flag's value.
func (c *call) flags() *pflag.FlagSet {
	flags := pflag.NewFlagSet("mrql", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.SortFlags = false
	flags.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		return pflag.NormalizedName(strings.Replace(name, "noheader", "no-header", 1))
	})
	execute := func(sql string) error { c.statements = append(c.statements, sql); return nil }
	flags.FuncP("execute", "e", "run this `SQL`; may repeat", execute)
	flags.FuncP("command", "c", "the same as -e `SQL`", execute)
	flags.StringVarP(&c.script, "file", "f", "", "run this `SCRIPT`")
	flags.FuncP("param", "p", "set $NAME, as `NAME=VALUE`; may repeat", c.addParameter)
	flags.StringVarP(&c.Output, "output", "o", "", "write results to `FILE`, whole or not at all")
	flags.Func("format", "print as this `FORMAT`: "+strings.Join(shell.Formats, ", ")+
		" (default: by the extension of -o, else table on a terminal, else csv)", c.setFormat)
	for _, name := range slices.Concat(shell.Formats, slices.Collect(maps.Keys(duckDBFormats))) {
		flags.BoolFunc(name, "the same as --format "+name, func(value string) error {
			if value != "true" {
				return errors.New("it takes no value")
			}
			return c.setFormat(cmp.Or(duckDBFormats[name], name))
		})
		flags.Lookup(name).Hidden = name != "csv" && name != "json"
	}
	flags.BoolVar(&c.NoHeader, "no-header", false, "print no names of columns in table, csv and tsv")
	flags.BoolFunc("header", "undo --no-header", func(value string) error { c.NoHeader = value == "false"; return nil })
	flags.Lookup("header").Hidden = true
	flags.BoolVar(&c.NoInit, "no-init", false, "start the REPL without ~/.config/mrql/init.mrql")
	flags.Func("workers", "use `N` workers (default: the CPUs)", func(text string) (err error) {
		if c.workers, err = strconv.Atoi(text); err != nil || c.workers < 1 || c.workers > maxWorkers {
			return fmt.Errorf("it takes a number from 1 to %d", maxWorkers)
		}
		return nil
	})
	flags.Func("memory", "let queries hold this `SIZE`, such as 500MB (default: half of all memory)", func(text string) (err error) {
		c.Memory, err = parseMemory(text)
		return err
	})
	flags.StringVar(&c.tempDir, "temp-dir", "", "put the rest in `DIR` (default: the system's)")
	flags.StringVar(&c.cache, "cache", "", "keep map output in `DIR`, so that a rerun maps only new data")
	flags.Func("cache-size", "keep up to this `SIZE` there (default: 1GB)", func(text string) (err error) {
		c.cacheSize, err = parseMemory(text)
		return err
	})
	flags.BoolVar(&c.follow, "follow", false, "keep going as files grow, rotate or appear")
	c.every = 2 * time.Second
	flags.Func("every", "show new lines within this `TIME` (default: 2s)", func(text string) (err error) {
		if c.every, err = time.ParseDuration(text); err != nil || c.every < time.Millisecond {
			return errors.New("it takes a time of at least 1ms, such as 500ms, 10s or 1m")
		}
		return nil
	})
	flags.BoolVar(&c.stats, "stats", false, "print counters and times on standard error")
	c.spark.addFlags(flags)
	flags.StringVar(&c.completion, "completion", "", "print the completion script for this `SHELL`: "+strings.Join(shells, ", "))
	flags.BoolVarP(&c.help, "help", "h", false, "print this help")
	flags.BoolVar(&c.version, "version", false, "print the version")
	return flags
}

// duckDBFormats are flags of DuckDB's shell, with our names for their formats.
var duckDBFormats = map[string]string{"box": "table", "jsonlines": "jsonl"}

func (c *call) setFormat(name string) error {
	if name = strings.ToLower(name); c.Format != "" && c.Format != name {
		return fmt.Errorf("the format is already %s", c.Format)
	}
	c.Format = name
	return nil
}

// withTwoDashes takes -csv for --csv, as DuckDB does, and not for -c sv. It leaves the values of flags alone.
func withTwoDashes(flags *pflag.FlagSet, args []string) []string {
	args = slices.Clone(args)
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		written, _, hasValue := strings.Cut(args[i], "=")
		name := strings.TrimLeft(written, "-")
		flag := flags.Lookup(name)
		// -headers would be -h and -e aders, and so succeed without running anything.
		if written == "-"+name && (flag != nil || len(name) > 1 && name[0] == 'h') {
			args[i] = "-" + args[i]
		} else if len(name) == 1 {
			flag = flags.ShorthandLookup(name)
		}
		if flag != nil && written != name && flag.NoOptDefVal == "" && !hasValue {
			i++
		}
	}
	return args
}

func (c *call) addParameter(text string) error {
	name, value, found := strings.Cut(text, "=")
	name = strings.ToLower(name)
	if tokens := mrql.Tokens("$" + name); !found || name == "" || name[0] <= '9' || len(tokens) != 1 || tokens[0].End <= len(name) {
		return errors.New("it takes name=value, as in month=2026-03, for $month")
	}
	if c.Parameters == nil {
		c.Parameters = map[string]string{}
	}
	if _, twice := c.Parameters[name]; twice {
		return fmt.Errorf("$%s is given twice", name)
	}
	c.Parameters[name] = value
	return nil
}

func parseCall(args []string) (c call, err error) {
	flags := c.flags()
	err = flags.ParseAll(withTwoDashes(flags, args), func(flag *pflag.Flag, value string) error {
		if flag.Changed && (flag.Name == "file" || flag.Name == "output") { // the first would be passed over
			return fmt.Errorf("-%s is given twice, and takes one path", flag.Shorthand)
		}
		return flags.Set(flag.Name, value)
	})
	if err != nil {
		return c, err
	}
	c.files = flags.Args()
	switch {
	case flags.Changed("format") && !slices.Contains(shell.Formats, c.Format):
		return c, fmt.Errorf("--format takes %s, not %q", strings.Join(shell.Formats, ", "), c.Format)
	case flags.Changed("completion") && !slices.Contains(shells, c.completion):
		return c, fmt.Errorf("--completion takes %s, not %q", strings.Join(shells, ", "), c.completion)
	case len(c.statements) > 0 && c.script != "":
		return c, errors.New("give either -e or -f, not both")
	case flags.Changed("file") && c.script == "":
		return c, errors.New("-f needs the path of a script")
	case len(c.statements) == 0 && c.script == "" && len(c.files) > 0 && slices.Contains([]string{".sql", ".mrql"}, filepath.Ext(c.files[0])):
		return c, errors.New("a script goes after -f")
	case flags.Changed("output") && c.Output == "":
		return c, errors.New("-o needs the path of a file")
	case slices.ContainsFunc(c.files, looksLikeSQL):
		return c, errors.New("SQL goes after -e")
	case flags.Changed("cache") && (c.cache == "" || strings.Contains(c.cache, "://")):
		return c, errors.New("--cache takes the path of a folder on this machine")
	case flags.Changed("every") && !c.follow:
		return c, errors.New("--every needs --follow")
	case flags.Changed("cache-size") && c.cache == "":
		return c, errors.New("--cache-size needs --cache")
	case c.tempDir != "" && !isFolder(c.tempDir):
		return c, fmt.Errorf("--temp-dir takes a folder that exists, not %q", c.tempDir)
	}
	return c, c.spark.check()
}

func (c call) addTables(session *mrql.Session) error {
	for _, file := range c.files {
		name, path, err := shell.SplitTable(file)
		if slices.ContainsFunc(session.Tables(), func(t mrql.TableInfo) bool { return strings.EqualFold(t.Name, name) }) {
			return fmt.Errorf("two files would both be the table %s: give them two names, or read them as one table with %[1]s='GLOB'", name)
		}
		if err == nil {
			err = session.AddTable(name, path)
		}
		if err != nil {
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
	return more && err != nil && slices.Contains([]string{"SELECT", "FROM", "WITH", "CREATE", "EXPLAIN", "DESCRIBE", "SUMMARIZE", "PIVOT", "UNPIVOT"}, first)
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
