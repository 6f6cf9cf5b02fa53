package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// An engine is a program under test.
type engine struct {
	name    string
	program string
	version string
	// forms lists the ways to make the program write w's answer to the file result.
	forms func(w workload, result string) []form
}

// A form is one way to ask an engine a workload's question.
type form struct {
	label  string
	args   []string
	stdout string // the file that takes standard output, if any
	piped  bool   // through a pipe
}

// The engines' places in a slice of engines or of their measurements. Other peers follow.
const (
	mrql = iota
	duckdb
)

// findEngines locates the peers and, unless a binary is given, builds mrql in scratch.
func findEngines(ctx context.Context, opts options, scratch string) ([]engine, error) {
	own, err := findMrql(ctx, opts, scratch)
	if err != nil || opts.scaling || opts.planning { // it has no peers
		return []engine{mrql: own}, err
	}
	duck, err := locate(ctx, engine{name: "DuckDB", forms: duckdbForms}, opts.duckdb, "--version")
	if err != nil {
		return nil, fmt.Errorf("%w\nname DuckDB's shell with -duckdb", err)
	}
	engines := []engine{mrql: own, duckdb: duck}
	if opts.duckdb2 != "" {
		second, err := locate(ctx, engine{name: "DuckDB 2", forms: duckdbForms}, opts.duckdb2, "--version")
		if err != nil {
			return nil, err
		}
		engines = append(engines, second)
	}
	for _, library := range []engine{{name: "Polars", forms: polarsForms}, {name: "pyarrow", forms: pyarrowForms}} {
		if opts.memory != "" || opts.spark != "" || !slices.ContainsFunc(opts.workloads, func(w workload) bool { return library.forms(w, "") != nil }) {
			continue
		}
		python, err := locate(ctx, library, opts.python, "-c", fmt.Sprintf("import %s as library; print(library.__version__)", strings.ToLower(library.name)))
		if err != nil {
			return nil, fmt.Errorf("%w\nname a Python that has %s with -python", err, library.name)
		}
		engines = append(engines, python)
	}
	return engines, nil
}

func findMrql(ctx context.Context, opts options, scratch string) (engine, error) {
	binary := opts.mrql
	if binary == "" {
		var err error
		if binary, err = build(ctx, scratch, "cmd/mrql"); err != nil {
			return engine{}, err
		}
	}
	return locate(ctx, engine{name: "mrql", forms: mrqlForms}, binary, "--version")
}

// build compiles a command of this checkout into scratch, and returns its path.
func build(ctx context.Context, scratch, command string) (string, error) {
	binary := filepath.Join(scratch, filepath.Base(command)+".exe") // Windows needs the suffix, and others ignore it
	cmd := exec.CommandContext(ctx, "go", "build", "-o", binary, "github.com/mrql/mrql/"+command)
	cmd.Env = append(cmd.Environ(), "CGO_ENABLED=0")
	if _, err := output(cmd); err != nil {
		return "", fmt.Errorf("building %s: %w", command, err)
	}
	return binary, nil
}

// locate fills in e's program and version.
func locate(ctx context.Context, e engine, program string, versionArgs ...string) (engine, error) {
	path, err := exec.LookPath(program)
	if err != nil {
		return e, err
	}
	// Queries run in the data folder, where a relative path would mean something else.
	if e.program, err = filepath.Abs(path); err != nil {
		return e, err
	}
	version, err := output(exec.CommandContext(ctx, e.program, versionArgs...))
	e.version = strings.TrimPrefix(version, e.name+" ")
	return e, err
}

func mrqlForms(w workload, result string) []form {
	if w.format == "parquet" {
		return []form{{label: "query", args: []string{"-o", result, "-e", w.script()}}}
	}
	return []form{{label: "query", args: []string{"--format", cmp.Or(w.format, "csv"), "-e", w.script()}, stdout: result, piped: w.piped}}
}

// copyOptions has DuckDB write each format.
var copyOptions = map[string]string{
	"csv": "FORMAT csv", "tsv": `FORMAT csv, DELIMITER '\t'`, "jsonl": "FORMAT json", "json": "FORMAT json, ARRAY", "parquet": "FORMAT parquet",
}

func duckdbForms(w workload, result string) []form {
	queries := w.duckdb
	if w.onlyOracle {
		return nil
	}
	if queries == nil {
		queries = []string{w.sql}
	}
	var forms []form
	for i, query := range queries {
		f, target := form{label: fmt.Sprintf("query %d", i+1)}, result
		if w.piped {
			f.stdout, f.piped, target = result, true, "/dev/stdout"
		}
		sql := w.views + fmt.Sprintf("COPY (%s) TO %s (%s)", query, sqlString(target), copyOptions[cmp.Or(w.format, "csv")])
		if w.answer.orderedBy == nil {
			sql = "SET preserve_insertion_order = false; " + sql
		}
		f.args = duckdbArgs(sql)
		forms = append(forms, f)
	}
	return forms
}

func duckdbArgs(sql string) []string {
	return []string{"-no-init", "-bail", "-list", "-noheader", "-c", sql}
}

func polarsForms(w workload, result string) []form {
	var forms []form
	format := "csv(sys.argv[1]"
	if w.format == "parquet" {
		format = "parquet(sys.argv[1], compression='snappy'" // as the others write
	}
	for i, query := range w.polars {
		for _, mode := range []struct{ name, write string }{
			{"streaming", "sink_" + format + ", engine='streaming')"},
			{"in-memory", "collect(engine='in-memory').write_" + format + ")"},
		} {
			script := fmt.Sprintf("import sys, polars as pl; (%s).%s", query, mode.write)
			label := fmt.Sprintf("query %d, %s", i+1, mode.name)
			forms = append(forms, form{label: label, args: []string{"-c", script, result}})
		}
	}
	return forms
}

func pyarrowForms(w workload, result string) (forms []form) {
	for i, query := range w.pyarrow {
		script := fmt.Sprintf("import sys, pyarrow.csv; from importlib import import_module; pyarrow.csv.write_csv(%s, sys.argv[1])", query)
		forms = append(forms, form{label: fmt.Sprintf("query %d", i+1), args: []string{"-c", script, result}})
	}
	return forms
}

func sqlString(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// output runs cmd and returns what it printed. An error carries its standard error.
func output(cmd *exec.Cmd) (string, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%w: %s", err, bytes.TrimSpace(stderr.Bytes()))
	}
	return string(bytes.TrimSpace(stdout)), err
}
