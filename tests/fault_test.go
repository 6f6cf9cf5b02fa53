package tests

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/mrql/mrql"
)

var errFaultInjected = errors.New("injected failure")

// runWithFaults returns what a script prints, while fault decides the fate of each file operation.
func runWithFaults(ctx context.Context, tuning Tuning, script string, fault func(operation string) error) (string, error) {
	var printed strings.Builder
	out, _ := mrql.NewTextOutput(&printed, "csv")
	session := openTuned(mrql.Options{TempDir: "."}, tuning)
	defer func() { _ = session.Close() }()
	injectFaults(session, func(operation string) error {
		if err := fault(operation); err != nil {
			return &fs.PathError{Op: operation, Path: "file", Err: err}
		}
		if operation == "output flush" {
			return errors.ErrUnsupported // waiting for the disk would only slow the tests
		}
		return nil
	})
	err := session.Exec(ctx, out, script)
	return printed.String(), err
}

func withoutFaults(string) error { return nil }

// openFileCount is 0 where the system does not list them.
func openFileCount() int {
	entries, _ := os.ReadDir("/proc/self/fd")
	return len(entries)
}

var faultOperations = []string{
	"input read", "spill create", "spill write", "spill read", "spill damage",
	"output mkdir", "output lock", "output create", "output write", "output close", "output flush",
	"output chmod", "output link", "output exchange", "output rename", "output renameNew", "output remove",
}

func TestFailureAtEachFileOperation(t *testing.T) {
	const old = "SELECT k, 0 AS n FROM (VALUES ('a'), ('z')) t(k) PARTITION BY k INTO 'out/' OVERWRITE ALL"
	for _, c := range []struct{ name, query, want string }{
		{"grouping", "SELECT k, SUM(n) AS n FROM 'in.csv' GROUP BY k PARTITION BY k INTO 'out/' OVERWRITE PARTITIONS", "n,k\n4,a\n2,b\n0,z\n"},
		{"a join", `SELECT k, MEDIAN(j.n)::BIGINT AS n FROM 'in.parquet' JOIN 'in.jsonl.gz' j USING (k) GROUP BY k
			PARTITION BY k INTO 'out/' (format => 'parquet') OVERWRITE ALL`, "n,k\n2,a\n2,b\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			leavesNoGoroutine(t)
			// A footer that is collected during planning is read again, which would change the count of reads.
			defer debug.SetGCPercent(debug.SetGCPercent(-1))
			tuning := Tuning{Workers: 2, Memory: 1, SplitSize: 8, NoBroadcast: true}
			run := func(script string) string {
				printed, err := runWithFaults(t.Context(), tuning, script, withoutFaults)
				noError(t, err)
				return printed
			}
			putFile(t, "in.csv", "k,n\na,1\nb,2\na,3\n")
			run("FROM 'in.csv' INTO 'in.parquet'; FROM 'in.csv' INTO 'in.jsonl.gz';" + old)
			before, open := readTree(t, "."), openFileCount()
			var planningReads atomic.Int64
			_, err := runWithFaults(t.Context(), tuning, "EXPLAIN "+c.query, func(name string) error {
				if name == "input read" {
					planningReads.Add(1)
				}
				return nil
			})
			noError(t, err)
			for _, operation := range faultOperations {
				runtime.GC()
				for nth, reached := int64(1), true; reached; nth++ {
					var count atomic.Int64
					_, err := runWithFaults(t.Context(), tuning, c.query, func(name string) error {
						if !slices.Contains(faultOperations, name) {
							t.Errorf("the operation %s is not tested", name)
						}
						if name == operation && count.Add(1) == nth {
							return errFaultInjected
						}
						return nil
					})
					if reached = count.Load() >= nth; !reached && nth == 1 && !strings.HasPrefix(operation, "output") {
						t.Errorf("there was no %s", operation)
					}
					if now := openFileCount(); now > open {
						t.Fatalf("a failed %s leaves %d files open", operation, now-open)
					}
					if err != nil {
						wantError(t, err, faultMessage(operation)...)
					} else {
						// Only cleanup, and a sample for an estimate, may fail without harm.
						if reached && (operation != "input read" || nth > planningReads.Load()) && operation != "output remove" && operation != "output flush" {
							t.Errorf("%s %d failed unnoticed", operation, nth)
						}
						wantText(t, run("FROM 'out/'"), c.want)
						run(old)
					}
					if after := readTree(t, "."); !maps.Equal(after, before) {
						t.Fatalf("%s %d fails (%v) and leaves %q", operation, nth, err, after)
					}
				}
			}
		})
	}
}

// faultMessage returns parts of the error for a failed operation.
func faultMessage(operation string) []string {
	switch cause := errFaultInjected.Error(); operation {
	case "input read":
		return []string{`cannot read "in.`, cause}
	case "spill create", "spill write":
		return []string{"cannot spill", cause, "--temp-dir"}
	case "spill read":
		return []string{"cannot read a spill file", cause}
	case "spill damage":
		return []string{"a spill file is damaged"}
	default:
		return []string{"cannot write 'out/': " + cause}
	}
}

func TestInterruptDuringTheFlushKeepsTheOldOutput(t *testing.T) {
	t.Chdir(t.TempDir())
	putFile(t, "out.csv", "old")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := runWithFaults(ctx, Tunings[0], "SELECT 1 INTO 'out.csv' OVERWRITE", func(operation string) error {
		if operation == "output flush" {
			cancel()
		}
		return nil
	})
	if files := readTree(t, "."); !errors.Is(err, context.Canceled) || !maps.Equal(files, map[string]string{"out.csv": "old"}) {
		t.Errorf("got the error %v, and the files %q", err, files)
	}
}

type failingWriter struct{ room int }

func (w *failingWriter) Write(p []byte) (int, error) {
	if w.room -= len(p); w.room < 0 {
		return 0, errFaultInjected
	}
	return len(p), nil
}

func TestEveryByteOfPrintedOutputMustBeWritten(t *testing.T) {
	for format, script := range map[string]string{
		"csv":  "VALUES (1), (2); FROM (VALUES (3), (4)) t(n) ORDER BY n LIMIT 1; EXPLAIN SELECT 1",
		"json": "VALUES (1), (2)",
	} {
		var whole strings.Builder
		out, _ := mrql.NewTextOutput(&whole, format)
		noError(t, runInto(t.Context(), out, mrql.Options{}, Tunings[0], script))
		for room := range whole.Len() {
			out, _ := mrql.NewTextOutput(&failingWriter{room}, format)
			if err := runInto(t.Context(), out, mrql.Options{}, Tunings[0], script); !errors.Is(err, errFaultInjected) {
				t.Fatalf("%s with room for %d bytes: got the error %v", format, room, err)
			}
		}
	}
}

func TestTwoWritersToOneTarget(t *testing.T) {
	for _, overwrite := range []string{"", "OVERWRITE ALL"} {
		t.Chdir(t.TempDir())
		var writing, running sync.WaitGroup
		var errs [2]error
		writing.Add(2)
		for writer := range errs {
			// Neither gets further than its first file until both are there.
			meet := sync.OnceFunc(func() { writing.Done(); writing.Wait() })
			running.Go(func() {
				defer meet()
				script := fmt.Sprintf("SELECT k + %d AS k, %[1]d AS writer FROM (VALUES (1), (2)) t(k) PARTITION BY k INTO 'out/' %s", writer, overwrite)
				_, errs[writer] = runWithFaults(t.Context(), Tunings[0], script, func(operation string) error {
					if operation == "output create" {
						meet()
					}
					return nil
				})
			})
		}
		running.Wait()
		winner := map[string]int{"writer,k\n0,1\n0,2\n": 1, "writer,k\n1,2\n1,3\n": 2}[mustPrint(t, Tunings[0], "FROM 'out/'")] - 1
		if files := readTree(t, "."); winner < 0 || len(files) != 3 || errs[winner] != nil || (errs[1-winner] == nil) != (overwrite != "") {
			t.Errorf("%q: the errors are %v, and the files %q", overwrite, errs, files)
		}
	}
}

func TestPartitionsThatDifferOnlyInCase(t *testing.T) {
	t.Chdir(t.TempDir())
	putFile(t, "probe", "")
	_, err := os.Stat("PROBE")
	ignoresCase := err == nil
	mustPrint(t, Tunings[0], "SELECT 'a' AS k, 0 AS n PARTITION BY k INTO 'out/'")
	before := readTree(t, ".")
	got, err := printCSV(t, mrql.Options{}, Tunings[0], "FROM (VALUES ('a', 1), ('A', 2)) t(k, n) PARTITION BY k INTO 'out/' OVERWRITE; FROM 'out/'")
	if !ignoresCase {
		noError(t, err)
		wantText(t, got, "n,k\n2,A\n1,a\n")
	} else if wantError(t, err, "the same name as another partition"); !maps.Equal(readTree(t, "."), before) {
		t.Error("the old output has changed")
	}
}

func TestNoRoomForTemporaryFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	tuning := Tuning{Memory: 1}
	_, err := printCSV(t, mrql.Options{TempDir: "missing"}, tuning, "FROM (VALUES (2), (1)) t(n) ORDER BY n")
	wantError(t, err, "cannot spill", "--temp-dir")
	options := mrql.Options{TempDir: "missing", Stdin: strings.NewReader(strings.Repeat("1234567\n", 400_000))}
	_, err = printCSV(t, options, Tunings[0], "SELECT SUM(column0) FROM stdin")
	wantError(t, err, "cannot keep a copy of the pipe", "--temp-dir")
}
