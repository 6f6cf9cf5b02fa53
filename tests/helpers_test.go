// Package tests holds the end-to-end tests, which go through the public API. Their SQL is in testdata/queries at the top of the repository.
package tests

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mrql/mrql"
	"github.com/mrql/mrql/internal/testing/testenv"
)

// underEveryTuning runs a test once for each Tuning, each time in an empty folder. A quick run has the default and one other.
func underEveryTuning(t *testing.T, test func(t *testing.T, tuning Tuning)) {
	t.Helper()
	underTunings(t, slices.Concat(Tunings[:1], inTurn(Tunings[1:], len(t.Name()))), test)
}

// inTurn returns the tunings or other variants for the nth of many costly cases: one of them, or all in a long run.
func inTurn[T any](variants []T, nth int) []T {
	return testenv.Pick(variants[nth%len(variants):][:1], variants)
}

func underTunings(t *testing.T, tunings []Tuning, test func(t *testing.T, tuning Tuning)) {
	t.Helper()
	for _, tuning := range tunings {
		t.Run(tuning.Name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			test(t, tuning)
		})
	}
}

// runInto runs a script in a session of its own.
func runInto(ctx context.Context, out mrql.Output, options mrql.Options, tuning Tuning, script string) error {
	session := openTuned(options, tuning)
	defer func() { _ = session.Close() }()
	return session.Exec(ctx, out, script)
}

// printCSV returns what a script prints, also if it then fails.
func printCSV(t *testing.T, options mrql.Options, tuning Tuning, script string) (string, error) {
	t.Helper()
	var printed strings.Builder
	out, err := mrql.NewTextOutput(&printed, "csv")
	noError(t, err)
	err = runInto(t.Context(), out, options, tuning, script)
	return printed.String(), err
}

// printSections is printCSV through the general Output, and heads each partition with [its name].
// It leaves out a result that is not complete, since how far that gets depends on the Tuning.
func printSections(t *testing.T, options mrql.Options, tuning Tuning, script string) (string, error) {
	t.Helper()
	var printed strings.Builder
	out, err := mrql.NewTextOutput(&printed, "csv")
	noError(t, err)
	sectioned := &sectionedOutput{Output: out, printed: &printed}
	if err = runInto(t.Context(), sectioned, options, tuning, script); err != nil {
		return sectioned.complete, err
	}
	return printed.String(), nil
}

type sectionedOutput struct {
	mrql.Output
	printed  *strings.Builder
	complete string
}

func (s *sectionedOutput) Finish() error {
	s.complete = s.printed.String()
	return nil
}

func (s *sectionedOutput) Partition(name string) error {
	_, err := s.printed.WriteString("[" + name + "]\n")
	return err
}

func mustPrint(t *testing.T, tuning Tuning, script string) string {
	t.Helper()
	printed, err := printCSV(t, mrql.Options{}, tuning, script)
	if err != nil {
		t.Fatalf("%s: %v", script, err)
	}
	return printed
}

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %v, want one with %q", err, part)
		}
	}
}

// wantText shows the first line that differs.
func wantText(t *testing.T, got, want string) {
	t.Helper()
	gotLines, wantLines := append(strings.Split(got, "\n"), "(the end)"), append(strings.Split(want, "\n"), "(the end)")
	for i := range min(len(gotLines), len(wantLines)) {
		if gotLines[i] != wantLines[i] {
			t.Errorf("line %d is %q, want %q", i+1, gotLines[i], wantLines[i])
			return
		}
	}
}

func putFile(t *testing.T, path, content string) {
	t.Helper()
	noError(t, os.MkdirAll(filepath.Dir(path), 0o777))
	noError(t, os.WriteFile(path, []byte(content), 0o666))
}

// readTree returns the files below a folder, hidden ones too. An empty folder is its name and a slash.
func readTree(t *testing.T, root string) map[string]string {
	t.Helper()
	files, tree := map[string]string{}, os.DirFS(root)
	noError(t, fs.WalkDir(tree, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == "." {
			return err
		}
		if delete(files, filepath.ToSlash(filepath.Dir(path))+"/"); entry.IsDir() {
			files[path+"/"] = ""
			return nil
		}
		content, err := fs.ReadFile(tree, path)
		files[path] = string(content)
		return err
	}))
	return files
}
