// Package shapes lists jobs over data of awkward shapes: long rows, wide rows, large lists and skewed keys.
// Its test checks each job's answer and peak under a small memory limit, and bench/ times each at two sizes.
//
// In any SQL here, ${3000} stands for 3000 times the scale. At scale 1 a job should hold several times Memory
// if it were to hold its rows, and take about a second.
package shapes

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
)

// Memory is the limit under which jobs run, in bytes.
const Memory = 64_000_000

// Jobs returns every job.
func Jobs() []Job {
	return slices.Concat(operatorJobs(), formatJobs(), workbookJobs(), windowJobs(), joinJobs(), queryJobs())
}

// A Job is a script and its answer, which is the CSV that it prints, without the first line.
type Job struct {
	Name   string
	Inputs []Input
	Flags  []string // for the command, which otherwise has two workers

	// One of these is the script. What it writes goes in the folder out/, which starts empty.
	SQL    string
	Script func(Scale) string

	// One of these is the answer. Without any, DuckDB runs the script.
	Want    string // with ${n} as in SQL
	Answer  func(Scale) string
	Oracle  string // a query for DuckDB
	Refusal string // a part of the error
}

// Scale multiplies the size of a job.
type Scale float64

// Of returns what a count at scale 1 becomes.
func (s Scale) Of(count int) int { return max(int(float64(count)*float64(s)+0.5), 1) }

// Expand replaces each ${n} in a text.
func (s Scale) Expand(text string) string {
	return regexp.MustCompile(`\$\{\d+\}`).ReplaceAllStringFunc(text, func(mark string) string {
		count, _ := strconv.Atoi(mark[2 : len(mark)-1])
		return strconv.Itoa(s.Of(count))
	})
}

// Text returns the job's script.
func (j Job) Text(scale Scale) string {
	if j.Script != nil {
		return j.Script(scale)
	}
	return scale.Expand(j.SQL)
}

// A Site is where jobs of one scale run, one at a time.
type Site struct {
	Dir          string // holds the inputs, and is the working directory
	Scale        Scale
	Mrql, DuckDB string // the programs
}

// Output is the file that must take a job's standard output.
func (s Site) Output() string { return filepath.Join(s.Dir, "output.csv") }

// Prepare makes the inputs that a job lacks, and returns the command's arguments.
func (s Site) Prepare(ctx context.Context, j Job) ([]string, error) {
	out := filepath.Join(s.Dir, "out")
	if err := errors.Join(os.RemoveAll(out), os.MkdirAll(out, 0o777)); err != nil {
		return nil, err
	}
	for _, input := range j.Inputs {
		if err := s.provide(ctx, input); err != nil {
			return nil, fmt.Errorf("making %s: %w", input.Name, err)
		}
	}
	args := []string{"-f", "job.sql", "--memory", strconv.Itoa(Memory), "--temp-dir", "out", "--workers", "2"}
	return append(args, j.Flags...), os.WriteFile(filepath.Join(s.Dir, "job.sql"), []byte(j.Text(s.Scale)), 0o666)
}

// Check judges a run by its Output, and by its failure if any, which must include the command's message.
func (s Site) Check(ctx context.Context, j Job, failure error) error {
	switch {
	case j.Refusal == "" && failure != nil:
		return failure
	case j.Refusal != "" && (failure == nil || !bytes.Contains([]byte(failure.Error()), []byte(j.Refusal))):
		return errors.Join(fmt.Errorf("want an error with %q", j.Refusal), failure)
	case j.Refusal != "":
		return nil
	}
	got, want := newDigest(), newDigest()
	got.inHeader = true
	file, err := os.Open(s.Output())
	if err != nil {
		return err
	}
	_, err = io.Copy(got, file)
	if err := errors.Join(err, file.Close(), s.answer(ctx, j, want)); err != nil {
		return err
	}
	if !bytes.Equal(got.hash.Sum(nil), want.hash.Sum(nil)) {
		return fmt.Errorf("the answer starts %q, want %q", got.start, want.start)
	}
	return nil
}

func (s Site) answer(ctx context.Context, j Job, w io.Writer) error {
	text := s.Scale.Expand(j.Want)
	if j.Answer != nil {
		text = j.Answer(s.Scale)
	}
	if text != "" {
		_, err := fmt.Fprintln(w, text)
		return err
	}
	return s.run(ctx, w, cmp.Or(s.Scale.Expand(j.Oracle), j.Text(s.Scale)), s.DuckDB, "-bail", "-csv", "-noheader", "-nullvalue", "")
}

// run gives a program a script on its standard input.
func (s Site) run(ctx context.Context, stdout io.Writer, script, program string, args ...string) error {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = s.Dir, bytes.NewBufferString(script+";\n"), stdout, &stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s: %w: %s", filepath.Base(program), err, &stderr)
	}
	return nil
}

// A digest stands for an answer, which may be too large to hold.
type digest struct {
	hash     hash.Hash
	start    []byte
	inHeader bool
}

func newDigest() *digest { return &digest{hash: sha256.New()} }

func (d *digest) Write(p []byte) (int, error) {
	const shown = 200
	rows := p
	if d.inHeader {
		var ended bool
		_, rows, ended = bytes.Cut(p, []byte("\n"))
		d.inHeader = !ended
	}
	d.start = append(d.start, rows[:min(len(rows), shown-len(d.start))]...)
	_, err := d.hash.Write(rows)
	return len(p), err
}
