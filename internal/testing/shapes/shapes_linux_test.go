package shapes

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/mrql/mrql/internal/testing/testenv"
)

// maxPeak has a margin over 1.5 times the limit, since the collector falls behind on a busy machine.
const maxPeak = 1.75 * Memory

// newSite builds the command, unless MRQL_BINARY names it. MRQL_SHAPES may name a folder that keeps the inputs.
func newSite(t *testing.T) Site {
	t.Helper()
	if !testenv.Long() {
		t.Skip("only a long run makes large inputs")
	}
	s := Site{Dir: os.Getenv("MRQL_SHAPES"), Scale: 1, Mrql: os.Getenv("MRQL_BINARY"), DuckDB: testenv.DuckDB(t)}
	if s.Dir == "" {
		s.Dir = t.TempDir()
	}
	if s.Mrql == "" {
		s.Mrql = filepath.Join(t.TempDir(), "mrql")
		if printed, err := exec.CommandContext(t.Context(), "go", "build", "-o", s.Mrql, "../../../cmd/mrql").CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, printed)
		}
	}
	return s
}

// Linux starts a child's peak at its parent's, so this process must stay small.
func TestJobsStayWithinTheLimit(t *testing.T) {
	site := newSite(t)
	t.Run("every operator has a job", func(t *testing.T) { checkOperators(t, site) })
	for _, job := range Jobs() {
		t.Run(job.Name, func(t *testing.T) {
			most := int64(maxPeak)
			if job.Refusal == tooLarge {
				most += Memory / 3
			}
			if peakOf(t, site, job) > most {
				t.Errorf("the peak is over %d MB", most/1e6)
			}
		})
	}
}

// peakOf runs a job, checks its answer, and returns its peak in bytes.
func peakOf(t *testing.T, site Site, job Job) int64 {
	args, err := site.Prepare(t.Context(), job)
	if errors.Is(err, exec.ErrNotFound) {
		testenv.Missing(t, err.Error())
	} else if err != nil {
		t.Fatal(err)
	}
	output, err := os.Create(site.Output())
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = output.Close() }()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), site.Mrql, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = site.Dir, output, &stderr
	if err = cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	} else if err != nil {
		err = fmt.Errorf("%w: %s", err, &stderr)
	}
	if err := site.Check(t.Context(), job, err); err != nil {
		t.Fatal(err)
	}
	state := cmd.ProcessState
	peak := state.SysUsage().(*syscall.Rusage).Maxrss << 10
	t.Logf("peak %d MB, CPU %.2f s", peak/1e6, (state.UserTime() + state.SystemTime()).Seconds())
	return peak
}
