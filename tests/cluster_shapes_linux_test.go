package tests

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/mrql/mrql"
	"github.com/mrql/mrql/exec/cluster"
	"github.com/mrql/mrql/internal/testing/clustertest"
	"github.com/mrql/mrql/internal/testing/shapes"
	"github.com/mrql/mrql/internal/testing/testenv"
)

// A job's size follows its own stages, however long the query is.
func TestJobsOfALongQueryStaySmall(t *testing.T) {
	t.Chdir(t.TempDir())
	putFile(t, "n.csv", "v\n"+numberLines("%d", 100))
	chain := shapes.Chains()[slices.IndexFunc(shapes.Chains(), func(c shapes.Chain) bool { return c.Name == "ctes" })]
	largest := func(links int) (size int) {
		backend := &clustertest.Backend{Slots: 1, Before: func(job cluster.Job) { size = max(size, len(job.Work)) }}
		got := mustPrint(t, Tuning{Backend: backend}, chain.Script(links))
		wantText(t, strings.Fields(got)[1], strconv.Itoa(chain.Answer(links)))
		return size
	}
	if short, long := largest(3), largest(30); long > short+short/4 {
		t.Errorf("the largest job has %d bytes for 3 steps, and %d for 30", short, long)
	}
}

func TestClusterTasksStayWithinTheLimit(t *testing.T) {
	if !testenv.Long() {
		t.Skip("only a long run makes large inputs")
	}
	site := shapes.Site{Dir: t.TempDir(), Scale: 1, Mrql: os.Getenv("MRQL_BINARY"), DuckDB: testenv.DuckDB(t)}
	if site.Mrql == "" {
		site.Mrql = buildCommand(t)
	}
	t.Chdir(site.Dir)
	// Each reads 200 MB in one task. The client has the memory to broadcast that.
	chosen := []string{"long-sort", "long-join-key"}
	for _, job := range shapes.Jobs() {
		if !slices.Contains(chosen, job.Name) {
			continue
		}
		t.Run(job.Name, func(t *testing.T) {
			_, err := site.Prepare(t.Context(), job)
			noError(t, err)
			backend := &clustertest.Backend{Slots: 1, Memory: shapes.Memory, Once: true, Serve: func(ctx context.Context, in io.Reader, out io.Writer) error {
				peak, err := serveInProcess(ctx, site.Mrql, in, out)
				if peak > 3*shapes.Memory { // twice is usual, and the collector falls behind on a busy machine
					t.Errorf("a task took %d MB", peak/1e6)
				}
				return err
			}}
			printed, err := printCSV(t, mrql.Options{}, Tuning{Backend: backend}, job.Text(site.Scale))
			putFile(t, site.Output(), printed)
			noError(t, site.Check(t.Context(), job, err))
		})
	}
}

// serveInProcess runs a task as Spark does, and returns its peak in bytes.
func serveInProcess(ctx context.Context, program string, in io.Reader, out io.Writer) (peak int, _ error) {
	cmd := exec.CommandContext(ctx, program, "--spark-task")
	cmd.Stdout, cmd.Stderr = out, os.Stderr
	stdin, err := cmd.StdinPipe()
	if err := cmp.Or(err, cmd.Start()); err != nil {
		return 0, err
	}
	go io.Copy(stdin, in) //nolint:errcheck // the task reports input that ends early
	// The peak that Wait gives would start at this process's.
	for ; ; time.Sleep(5 * time.Millisecond) {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
		_, rest, running := strings.Cut(string(status), "VmHWM:")
		if !running {
			return peak << 10, cmd.Wait()
		}
		_, _ = fmt.Sscan(rest, &peak)
	}
}
