//go:build unix

package tests

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mrql/mrql"
	"github.com/mrql/mrql/exec/cluster"
	"github.com/mrql/mrql/exec/spark"
	"github.com/mrql/mrql/internal/testing/clustertest"
	"github.com/mrql/mrql/internal/testing/hdfstest"
	"github.com/mrql/mrql/internal/testing/s3test"
)

// sparkConf suits many tiny jobs on a small machine.
var sparkConf = map[string]string{
	"spark.ui.enabled": "false", "spark.driver.host": "127.0.0.1", "spark.locality.wait": "0", "spark.shuffle.io.maxRetries": "0",
	"spark.driver.extraJavaOptions":   "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
	"spark.executor.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
}

func buildCommand(t *testing.T) string {
	binary := filepath.Join(t.TempDir(), "mrql")
	if printed, err := exec.Command("go", "build", "-o", binary, "../cmd/mrql").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, printed)
	}
	return binary
}

func TestSpark(t *testing.T) {
	servers := clustertest.StartSpark(t, "../scripts/spark-cluster")
	binary := buildCommand(t)
	t.Run("command", func(t *testing.T) { testSparkCommand(t, binary, servers) })
	t.Run("killed command", func(t *testing.T) { testKilledCommand(t, binary) })

	backend := spark.New(spark.Options{Master: servers.Master, Binary: binary, Conf: sparkConf, Files: streamingScripts(t)})
	defer func() { noError(t, backend.Close()) }()
	tuning := Tuning{Name: "Spark", Backend: backend}
	t.Run("queries", func(t *testing.T) { replayAll(t, func(int) []Tuning { return []Tuning{tuning} }) })
	t.Run("Hadoop jobs", func(t *testing.T) { runHadoopJobs(t, []Tuning{tuning}) })
	t.Run("larger files", func(t *testing.T) {
		paged := tuning
		paged.MaxResultSize = 40_000
		compareWithLocal(t, []Tuning{paged})
	})
	t.Run("streaming", func(t *testing.T) { checkStreamingWordCount(t, tuning, "") })
	t.Run("HDFS", func(t *testing.T) {
		f := hdfstest.Start(t, "../scripts/hdfs-cluster").Use(t, map[string]string{"in/a.txt": strings.Repeat("to be or\n", 20_000), "in/b.txt": "not to be\n"})
		mustPrint(t, tuning, fmt.Sprintf("SELECT tokens(line) AS word, COUNT(*) AS n FROM '%s/in/' GROUP BY word PARTITION BY n INTO '%[1]s/out/'", f.URL))
		wantText(t, fmt.Sprint(f.Files(t, "out")), "map[_SUCCESS: n=1/part-r-00000.csv:word\nnot\n n=20000/part-r-00000.csv:word\nor\n n=20001/part-r-00000.csv:word\nbe\nto\n]")
	})
	t.Run("counters", func(t *testing.T) { checkCounters(t, tuning) })
	t.Run("cancel", func(t *testing.T) { testSparkCancel(t, tuning) })
	t.Run("concurrent queries", func(t *testing.T) { testSparkConcurrently(t, tuning, servers) })
	t.Run("killed worker", func(t *testing.T) { testKilledWorker(t, tuning, servers) })
	t.Run("killed driver", func(t *testing.T) { testKilledDriver(t, tuning) })
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain until %s", what)
		}
	}
}

func testSparkConcurrently(t *testing.T, tuning Tuning, servers *clustertest.Spark) {
	t.Chdir(t.TempDir())
	putFile(t, "n.csv", "n\n"+numberLines("%d", 10_000))
	before := servers.ShuffleFiles()
	isNew := func(path string) bool { return !slices.Contains(before, path) }
	var shuffled atomic.Bool
	tuning.Backend = watched{Backend: tuning.Backend, onReport: func(cluster.Job) {
		shuffled.CompareAndSwap(false, slices.ContainsFunc(servers.ShuffleFiles(), isNew))
	}}
	var queries sync.WaitGroup
	for factor := 1; factor <= 3; factor++ {
		queries.Go(func() {
			got, err := printCSV(t, mrql.Options{}, tuning, fmt.Sprintf("SELECT SUM(n * %d) AS n FROM 'n.csv'", factor))
			if want := fmt.Sprintf("n\n%d\n", 50005000*factor); got != want || err != nil {
				t.Errorf("got %q (error %v), want %q", got, err, want)
			}
		})
	}
	if queries.Wait(); !shuffled.Load() {
		t.Error("saw no file of a shuffle")
	}
	eventually(t, "the shuffles' files are gone", func() bool { return !slices.ContainsFunc(servers.ShuffleFiles(), isNew) })
}

func testKilledDriver(t *testing.T, tuning Tuning) {
	t.Chdir(t.TempDir())
	putFile(t, "n.csv", "n\n"+numberLines("%d", 10_000))
	doomed, kill := tuning, sync.OnceFunc(func() { clustertest.KillDriver(t) })
	doomed.Backend = watched{Backend: tuning.Backend, onReport: func(cluster.Job) { kill() }}
	wantError(t, runInto(t.Context(), nil, mrql.Options{}, doomed, endlessQuery), "Spark has stopped: signal: killed")
	wantText(t, mustPrint(t, tuning, "SELECT SUM(n) AS n FROM 'n.csv'"), "n\n50005000\n")
}

// testKilledCommand also gives Spark a folder and a size that are awkward to pass on.
func testKilledCommand(t *testing.T, binary string) {
	t.Chdir(t.TempDir())
	putFile(t, "n.csv", "n\n"+numberLines("%d", 10_000))
	temp, err := os.MkdirTemp("", "a b,c")
	noError(t, err)
	defer os.RemoveAll(temp) //nolint:errcheck // it should be empty
	command := exec.Command(binary, "--engine", "spark", "--master", "local[1]",
		"--spark-conf", "spark.ui.enabled=false", "--spark-conf", "spark.executor.memoryOverhead=67108864B",
		"-e", "SELECT SUM(n) AS n FROM 'n.csv'", "-e", endlessQuery)
	command.Env, command.Stderr = append(os.Environ(), "TMPDIR="+temp), os.Stderr
	printed, err := command.StdoutPipe()
	noError(t, errors.Join(err, command.Start()))
	got := make([]byte, len("n\n50005000\n"))
	_, err = io.ReadFull(printed, got)
	held, _ := os.ReadDir(temp)
	_, _ = command.Process.Kill(), command.Wait()
	if string(got) != "n\n50005000\n" || len(held) == 0 {
		t.Fatalf("it printed %q (error %v), with %d temporary files", got, err, len(held))
	}
	eventually(t, "the driver has ended and removed its folder", func() bool {
		left, _ := os.ReadDir(temp)
		return len(left) == 0
	})
}

// endlessQuery has 10^12 rows to count, in its last stage.
const endlessQuery = "SELECT COUNT(*) FROM 'n.csv' a, 'n.csv' b, 'n.csv' c WHERE a.n + b.n + c.n > 5 INTO 'out/'"

func testSparkCancel(t *testing.T, tuning Tuning) {
	t.Chdir(t.TempDir())
	putFile(t, "n.csv", "n\n"+numberLines("%d", 10_000))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	progressed := mrql.WithProgress(ctx, func(p mrql.Progress) {
		if p.Bytes > 0 {
			time.AfterFunc(2*time.Second, cancel)
		}
	})
	if err := runInto(progressed, nil, mrql.Options{}, tuning, endlessQuery); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want it cancelled", err)
	}
	// This gets a core only once the other's tasks have ended.
	wantText(t, mustPrint(t, tuning, "SELECT SUM(n) AS n FROM 'n.csv'"), "n\n50005000\n")
	if left := readTree(t, "."); len(left) != 1 {
		t.Errorf("it left %d files beside its input", len(left)-1)
	}
}

// watched tells of each job, and of each report.
type watched struct {
	cluster.Backend
	cluster.Channel
	onStart, onReport func(cluster.Job)
}

func (w watched) Open(ctx context.Context) (_ cluster.Channel, err error) {
	w.Channel, err = w.Backend.Open(ctx)
	return w, err
}

// Slots asks for many tasks, so that both workers get some, and most are still to run at the first report.
func (w watched) Slots() int { return 8 }

func (w watched) Run(ctx context.Context, job cluster.Job, onReport func([]byte)) ([][]byte, error) {
	if w.onStart != nil {
		w.onStart(job)
	}
	return w.Channel.Run(ctx, job, func(report []byte) {
		w.onReport(job)
		onReport(report)
	})
}

func testKilledWorker(t *testing.T, tuning Tuning, servers *clustertest.Spark) {
	t.Chdir(t.TempDir())
	putFile(t, "n.csv", "n\n"+numberLines("%d", 400_000))
	reports, tasks := map[int]int{}, map[int]int{}
	before := servers.ShuffleFiles()
	kill := sync.OnceFunc(func() { // one worker may have taken every task
		files := slices.DeleteFunc(servers.ShuffleFiles(), func(path string) bool { return slices.Contains(before, path) })
		servers.KillWorker(t, files[0])
	})
	// The worker dies as the reducers start. By their first report, all of them may have fetched their input.
	tuning.Backend = watched{Backend: tuning.Backend, onReport: func(job cluster.Job) { reports[job.Number]++ }, onStart: func(job cluster.Job) {
		if tasks[job.Number] = len(job.Inputs); job.Inputs[0].Job > 0 {
			kill()
		}
	}}
	got := mustPrint(t, tuning, `SELECT n % 100000 AS k, SUM(n) AS total FROM 'n.csv' GROUP BY k PARTITION BY HASH(k) PARTITIONS 8 INTO 'out/'`)
	got += mustPrint(t, Tunings[0], "SELECT COUNT(*) AS groups, COUNT(DISTINCT k) AS keys, SUM(total) AS total FROM 'out/'")
	wantText(t, got, "groups,keys,total\n100000,100000,80000200000\n")
	if reports[2] <= tasks[2] {
		t.Errorf("the jobs had %v tasks and gave %v reports, so no lost map task ran again", tasks, reports)
	}
}

func testSparkCommand(t *testing.T, binary string, servers *clustertest.Spark) {
	home := os.Getenv("HOME")
	store := s3test.Start(t)
	t.Setenv("HOME", home)
	t.Chdir(t.TempDir())
	putFile(t, "n.csv", "n\n"+numberLines("%d", 10_000))
	putFile(t, filepath.Join(store.Folder, "in", "a.txt"), "to be or\n")
	putFile(t, filepath.Join(store.Folder, "in", "b.txt"), "not to be\n")
	const ownSecret = "a-secret-in-the-settings"
	arguments := []string{"--engine", "spark", "--master", servers.Master, "--spark-log", "driver.log", "--spark-conf", "spark.my.token=" + ownSecret}
	for key, value := range sparkConf {
		arguments = append(arguments, "--spark-conf", key+"="+value)
	}
	command := exec.Command(binary, append(arguments, "--spark-conf", "spark.log.level=DEBUG",
		"-e", "SELECT tokens(line) AS word, COUNT(*) AS n FROM 's3://bucket/in/' GROUP BY word PARTITION BY n INTO 's3://bucket/out/'",
		"-e", "FROM 's3://bucket/out/'", "-e", "SELECT n, n % 9000 AS k FROM 'n.csv' PARTITION BY k INTO 's3://bucket/many/'")...)
	var complaints bytes.Buffer
	command.Stderr = &complaints
	printed, err := command.StdoutPipe()
	noError(t, errors.Join(err, command.Start()))
	want, got := "word,n\nnot,1\nor,1\nbe,2\nto,2\n", ""
	for buffer := make([]byte, 100); len(got) < len(want) && err == nil; {
		var n int
		n, err = printed.Read(buffer)
		got += string(buffer[:n])
	}
	wantText(t, got, want)
	commandLines := clustertest.CommandLines(command.Process.Pid)
	staged := func() []string {
		paths, _ := filepath.Glob(filepath.Join(store.Folder, "many", ".*", "scratch", "*"))
		return paths
	}
	eventually(t, "a task is writing", func() bool { return len(staged()) > 0 })
	_ = command.Process.Signal(os.Interrupt) // the status tells if it had ended
	if _ = command.Wait(); command.ProcessState.ExitCode() != 130 {
		t.Errorf("the status is %d, want 130: %s", command.ProcessState.ExitCode(), &complaints)
	}
	if left := staged(); len(left) > 0 {
		t.Errorf("tasks left %d objects behind", len(left))
	}
	files := readTree(t, ".")
	wantText(t, fmt.Sprint(readTree(t, filepath.Join(store.Folder, "out"))), "map[_SUCCESS: n=1/part-r-00000.csv:word\nnot\nor\n n=2/part-r-00000.csv:word\nbe\nto\n]")
	if len(files) != 2 || !strings.Contains(files["driver.log"], "DAGScheduler") || !strings.Contains(commandLines, "driver.py") {
		t.Errorf("want only the input and a log of jobs, and the driver among the processes; got %d files and\n%s", len(files), commandLines)
	}
	for _, secret := range []string{s3test.SecretKey, s3test.AccessKey, ownSecret} {
		for place, text := range map[string]string{"the driver's log": files["driver.log"], "a command line": commandLines, "the cluster's logs": servers.Logs(t)} {
			if strings.Contains(text, secret) {
				t.Errorf("%s shows %s", place, secret)
			}
		}
	}
}
