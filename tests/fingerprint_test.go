package tests

import (
	"context"
	"fmt"
	"os"
	osexec "os/exec"
	"strings"
	"testing"
	"time"

	"github.com/mrql/mrql"
	"github.com/mrql/mrql/exec"
	"github.com/mrql/mrql/exec/cluster"
	"github.com/mrql/mrql/formats/source"
	"github.com/mrql/mrql/internal/testing/clustertest"
	"github.com/mrql/mrql/parser"
	"github.com/mrql/mrql/planner"
	"github.com/mrql/mrql/planner/bind"
)

const fingerprinted = "SELECT n FROM 'n.csv' WHERE n > 1 AND n IN (SELECT k FROM 'k.jsonl' WHERE k < 9)"

// fingerprintOf returns that of the task that reads the first bytes of the last stage's table.
func fingerprintOf(t *testing.T, query string, bytes int64) string {
	statements, err := parser.Parse(query)
	noError(t, err)
	planning := planner.New(t.Context(), bind.Catalog{}, planner.Options{})
	defer planning.Close() //nolint:errcheck // it only reads
	p, err := planning.Plan(statements[0].(*parser.QueryStatement))
	noError(t, err)
	sum, err := exec.NewFingerprinter().Task(exec.Task{Stage: p.Last(), Input: p.Last().Inputs[0], InputSplit: source.InputSplit{Files: []int{0}, To: bytes}})
	noError(t, err)
	return fmt.Sprintf("%x", sum)
}

func TestFingerprintIsOfTheFragmentTheFilesAndTheRange(t *testing.T) {
	if folder := os.Getenv("MRQL_FINGERPRINT_IN"); folder != "" {
		t.Chdir(folder)
		fmt.Println(fingerprintOf(t, fingerprinted, 4))
		return
	}
	program, err := os.Executable()
	noError(t, err)
	folder := t.TempDir()
	t.Chdir(folder)
	put := func(name, content string, seconds int64) {
		putFile(t, name, content)
		noError(t, os.Chtimes(name, time.Time{}, time.Unix(seconds, 0)))
	}
	put("n.csv", "n\n1\n2\n3\n", 1000)
	put("k.jsonl", `{"k":2,"a":{"b":1,"c":2}}`+"\n", 1000)
	first := fingerprintOf(t, fingerprinted, 4)

	other := osexec.CommandContext(t.Context(), program, "-test.run", "^"+t.Name()+"$")
	other.Env = append(os.Environ(), "MRQL_FINGERPRINT_IN="+folder)
	if printed, err := other.Output(); err != nil || !strings.Contains(string(printed), first) {
		t.Errorf("another process printed %q (error %v), want %s", printed, err, first)
	}

	seen := map[string]string{first: "nothing"}
	differs := func(change, query string, bytes int64) {
		sum := fingerprintOf(t, query, bytes)
		if seen[sum] != "" {
			t.Errorf("changing %s gives the same fingerprint as changing %s", change, seen[sum])
		}
		seen[sum] = change
	}
	differs("the range", fingerprinted, 6)
	differs("the mapper", strings.Replace(fingerprinted, "> 1", "> 2", 1), 4)
	put("n.csv", "n\n1\n2\n3\n", 2000)
	differs("the file's time", fingerprinted, 4)
	put("n.csv", "n\n1\n2\n4\n", 2000)
	differs("the file's bytes", fingerprinted, 4)
}

// staleBackend gives the tasks of every query the work of the first.
type staleBackend struct {
	cluster.Channel
	works map[int][]byte
}

func (b *staleBackend) Open(ctx context.Context) (_ cluster.Channel, err error) {
	b.Channel, err = (&clustertest.Backend{Slots: 1}).Open(ctx)
	return b, err
}

func (b *staleBackend) Run(ctx context.Context, job cluster.Job, onReport func([]byte)) ([][]byte, error) {
	if b.works[job.Number] == nil {
		b.works[job.Number] = job.Work
	}
	job.Work = b.works[job.Number]
	return b.Channel.Run(ctx, job, onReport)
}

func TestOutputOfAnotherTaskIsRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	putFile(t, "n.csv", "n\n1\n2\n")
	tuning := Tuning{Backend: &staleBackend{works: map[int][]byte{}}}
	for range 2 {
		wantText(t, mustPrint(t, tuning, "SELECT sum(n) AS n FROM 'n.csv' WHERE n > 0"), "n\n3\n")
	}
	_, err := printCSV(t, mrql.Options{}, tuning, "SELECT sum(n) AS n FROM 'n.csv' WHERE n > 1")
	wantError(t, err, "ran another task")
}
