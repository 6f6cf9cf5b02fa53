package tests

import (
	"bytes"
	"compress/gzip"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/mrql/mrql"
)

var updateQueries = flag.Bool("update", false, "rewrite the expected output in testdata/queries")

// A queryBlock is an input or a query in a file of testdata/queries, whose README has the format.
type queryBlock struct {
	line           int
	title          string
	body, expected string
	isQuery        bool
}

func TestQueries(t *testing.T) {
	replayAll(t, func(nth int) []Tuning {
		return slices.Concat(Tunings[:1], inTurn(slices.Concat(Tunings[1:], ClusterTunings), nth))
	})
}

// replayAll replays each file under the tunings for its number.
func replayAll(t *testing.T, tuningsOf func(nth int) []Tuning) {
	paths, err := filepath.Glob("../testdata/queries/*.txt")
	if err != nil || len(paths) == 0 {
		t.Fatalf("found no files (error %v)", err)
	}
	for i, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txt"), func(t *testing.T) {
			text, err := os.ReadFile(path)
			noError(t, err)
			intro, blocks := parseQueryBlocks(t, string(text))
			underTunings(t, tuningsOf(i), func(t *testing.T, tuning Tuning) { replayQueries(t, path, blocks, tuning) })
			if *updateQueries {
				putFile(t, path, formatQueryBlocks(intro, blocks))
			}
		})
	}
}

func parseQueryBlocks(t *testing.T, text string) (intro string, blocks []*queryBlock) {
	parts := strings.Split("\n"+text, "\n== ")
	line := strings.Count(parts[0], "\n") + 1
	for _, part := range parts[1:] {
		b := &queryBlock{line: line}
		line += strings.Count(part, "\n") + 1
		b.title, b.body, _ = strings.Cut(strings.TrimRight(part, "\n")+"\n", "\n")
		b.body, b.expected, b.isQuery = strings.Cut(b.body, "----\n")
		if isInput := b.title == "stdin" || strings.HasPrefix(b.title, "file "); isInput == b.isQuery {
			t.Fatalf("line %d: a query, and only a query, has a line of ----", b.line)
		}
		blocks = append(blocks, b)
	}
	return strings.TrimSpace(parts[0]), blocks
}

func formatQueryBlocks(intro string, blocks []*queryBlock) string {
	text := intro + "\n"
	for _, b := range blocks {
		if text += "\n== " + b.title + "\n" + b.body; b.isQuery {
			text += "----\n" + b.expected
		}
	}
	return text
}

func replayQueries(t *testing.T, path string, blocks []*queryBlock, tuning Tuning) {
	isDefault, stdin := tuning == Tunings[0], ""
	for _, b := range blocks {
		switch {
		case b.title == "stdin":
			stdin = b.body
		case !b.isQuery:
			putQueryInput(t, b)
		case isDefault || !strings.HasPrefix(b.body, "EXPLAIN"):
			got := observeQuery(t, tuning, b.body, stdin)
			if filepath.Base(path) != "estimates.txt" {
				got = estimated.ReplaceAllString(got, "")
			}
			if isDefault && *updateQueries {
				b.expected = got
			}
			if tuning.Backend != nil && strings.Contains(got, "error: ") && strings.Contains(got, "stdin is not an ordinary file") {
				continue
			}
			if got != b.expected {
				t.Errorf("%s:%d: %s\n%s---- got\n%s---- want\n%s", path, b.line, b.title, b.body, got, b.expected)
			}
		}
	}
}

func putQueryInput(t *testing.T, b *queryBlock) {
	name, quoted := strings.CutSuffix(strings.TrimPrefix(b.title, "file "), " quoted")
	content := b.body
	if single, count, ok := strings.Cut(name, " times "); ok {
		n, err := strconv.Atoi(count)
		noError(t, err)
		name, content = single, strings.Repeat(content, n)
	}
	if quoted {
		content = ""
		for line := range strings.Lines(b.body) {
			part, err := strconv.Unquote(strings.TrimSpace(line))
			noError(t, err)
			content += part
		}
	}
	if strings.HasSuffix(name, ".gz") {
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		_, err := io.WriteString(w, content)
		noError(t, errors.Join(err, w.Close()))
		content = packed.String()
	}
	putFile(t, name, content)
}

var (
	// measured matches the lines of EXPLAIN ANALYZE that depend on the machine.
	measured = regexp.MustCompile(`(?m)^( +(time |skew |Shuffled bytes=)|Ran in ).*\n`)
	// estimated matches the lines that only estimates.txt keeps, so that other plans do not change with the estimator.
	estimated    = regexp.MustCompile(`(?m)^ +estimate .*\n`)
	sectionTitle = regexp.MustCompile(`(?m)^\[.*\]\n`)
)

// observeQuery returns all that a user would see of a script: output, notices, error and changed files.
func observeQuery(t *testing.T, tuning Tuning, script, stdin string) string {
	before, notices := readTree(t, "."), ""
	options := mrql.Options{AllowCommands: true, Stdin: strings.NewReader(stdin), Notice: func(message string) { notices += "notice: " + message + "\n" }}
	seen, err := printSections(t, options, tuning, script)
	changes := describeChanges(t, before, readTree(t, "."))
	if err == nil && changes == "" && tuning.Name != "Spark" && !strings.HasPrefix(script, "EXPLAIN") {
		// Text output takes another way, on which the workers do the formatting.
		direct, err := printCSV(t, mrql.Options{AllowCommands: true, Stdin: strings.NewReader(stdin)}, tuning, script)
		if err != nil || sectionTitle.ReplaceAllString(direct, "") != sectionTitle.ReplaceAllString(seen, "") { // a list looks like a title
			t.Errorf("%sas text output gives (error %v)\n%s", script, err, direct)
		}
	}
	if seen = measured.ReplaceAllString(seen, "") + notices; err != nil {
		failure, _ := errors.AsType[*mrql.ScriptError](err)
		seen += "error: " + filepath.ToSlash(failure.Report()) + "\n"
	}
	if seen += changes; strings.HasSuffix(seen, "\n\n") {
		seen += "(end)\n"
	}
	return seen
}

func describeChanges(t *testing.T, before, after map[string]string) string {
	var changes strings.Builder
	for _, path := range slices.Sorted(maps.Keys(before)) {
		if _, kept := after[path]; !kept {
			fmt.Fprintf(&changes, "removed %s\n", path)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(after)) {
		content := after[path]
		if old, existed := before[path]; existed && old == content {
			continue
		}
		if strings.HasSuffix(path, ".gz") {
			r, err := gzip.NewReader(strings.NewReader(content))
			noError(t, err)
			unpacked, err := io.ReadAll(r)
			noError(t, err)
			content = string(unpacked)
		}
		fmt.Fprintf(&changes, "wrote %s\n", path)
		for line := range strings.Lines(content) {
			changes.WriteString("  " + line)
		}
	}
	return changes.String()
}
