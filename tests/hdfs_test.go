package tests

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/mrql/mrql"
	"github.com/mrql/mrql/internal/testing/hdfstest"
	"github.com/mrql/mrql/storage"
)

// deadAddress returns one at which a server hangs up on every client.
func deadAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	noError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for connection, err := listener.Accept(); err == nil; connection, err = listener.Accept() {
			_ = connection.Close()
		}
	}()
	return listener.Addr().String()
}

func TestHDFSThatIsNotThere(t *testing.T) {
	hdfstest.Configure(t)
	wantError(t, runInto(t.Context(), nil, mrql.Options{}, Tuning{}, "FROM 'hdfs:///a.csv'"), "there is no default HDFS")
	url := "hdfs://" + deadAddress(t)
	for _, query := range []string{"FROM '@/a.csv'", "FROM glob('@/*/{a,b}.csv')", "SELECT 1 INTO '@/out/'"} {
		wantError(t, runInto(t.Context(), nil, mrql.Options{}, Tuning{}, strings.ReplaceAll(query, "@", url)), "cannot reach HDFS at 127.0.0.1:")
	}
}

func TestHDFS(t *testing.T) {
	cluster := hdfstest.Start(t, "../scripts/hdfs-cluster")
	t.Run("the files that a disk gets", func(t *testing.T) {
		f := cluster.Use(t, nil)
		wantSameAsOnDisk(t, strings.Replace(f.URL, cluster.URL, "hdfs://", 1)+"/", func() map[string]string { return f.Files(t, "") })
	})
	t.Run("Hadoop jobs", func(t *testing.T) { testHadoopJobsInHDFS(t, cluster) })
	t.Run("faults", func(t *testing.T) { testHDFSFaults(t, cluster) })
	t.Run("columns of other partitions", func(t *testing.T) {
		f := cluster.Use(t, map[string]string{"day=1/a.csv": "n,old\n1.5,x\n"})
		f.Put(t, "day=2/a.csv", "n\n2\n")
		wantText(t, mustPrint(t, Tuning{}, "FROM '"+f.URL+"' WHERE day = 2"), "n,old,day\n2.0,,2\n")
	})
	t.Run("name service", func(t *testing.T) {
		f := cluster.Use(t, map[string]string{"a.csv": "n\n1\n"})
		hdfstest.Configure(t, "fs.defaultFS", "hdfs://pair", "dfs.nameservices", "pair", "dfs.ha.namenodes.pair", "a,b",
			"dfs.namenode.rpc-address.pair.a", deadAddress(t), "dfs.namenode.rpc-address.pair.b", strings.Replace(cluster.URL, "hdfs://127.0.0.1", "localhost", 1))
		path := strings.TrimPrefix(f.URL, cluster.URL) + "/a.csv"
		wantText(t, mustPrint(t, ClusterTunings[0], "SELECT n, filename FROM 'hdfs:"+path+"'"), "n,filename\n1,hdfs://pair"+path+"\n")
	})
	t.Run("killed DataNode", func(t *testing.T) { testKilledDataNode(t, cluster) })
}

// testHadoopJobsInHDFS has blocks so small that most records cross them.
func testHadoopJobsInHDFS(t *testing.T, cluster *hdfstest.Cluster) {
	jobs, _ := filepath.Glob("../testdata/hadoop/*/query.sql")
	if len(jobs) != 25 {
		t.Fatalf("found %d jobs, want 25", len(jobs))
	}
	for i, path := range jobs {
		query, err := os.ReadFile(path)
		noError(t, err)
		f := cluster.Use(t, nil, "dfs.blocksize", "512")
		for name, content := range readTree(t, filepath.Join(filepath.Dir(path), "input")) {
			f.Put(t, "input/"+name, content)
		}
		tuning := []Tuning{Tunings[i%len(Tunings)], ClusterTunings[0]}[i%2]
		mustPrint(t, tuning, strings.NewReplacer("'input/", "'"+f.URL+"/input/", "'out/", "'"+f.URL+"/out/").Replace(string(query)))
		want := readTree(t, filepath.Join(filepath.Dir(path), "expected"))
		if want["_SUCCESS"] = ""; !maps.Equal(f.Files(t, "out"), want) {
			t.Errorf("%s: wrote\n%q, want\n%q", path, f.Files(t, "out"), want)
		}
	}
}

func testHDFSFaults(t *testing.T, cluster *hdfstest.Cluster) {
	f := cluster.Use(t, map[string]string{"a.csv": "n\n1\n"})
	fails := func(query, want string) {
		t.Helper()
		wantError(t, runInto(t.Context(), nil, mrql.Options{}, Tuning{}, strings.ReplaceAll(query, "@", f.URL)), want)
	}
	fails("FROM '@/b.csv'", "did you mean '"+f.URL+"/a.csv'")
	fails("FROM '@/none/*.csv'", "no file matches")
	wantNotExist(t, newSession(t, mrql.Options{}), f.URL+"/b.csv")
	for _, size := range []int{200_000, 10} { // the NameNode knows of some blocks, or of none
		open := cluster.Use(t, nil, "dfs.blocksize", "128k")
		w, err := open.Create(t.Context(), open.URL+"/open.txt")
		noError(t, err)
		_, err = io.WriteString(w, strings.Repeat("1\n", size/2))
		noError(t, err)
		fails("SELECT COUNT(*) FROM '"+open.URL+"'", "still being written")
		w.Abort()
	}

	// A file stays as private as the one that it replaces.
	hdfstest.Configure(t, "fs.permissions.umask-mode", "077")
	mustPrint(t, Tuning{}, "SELECT 1 AS n INTO '"+f.URL+"/private.csv'")
	hdfstest.Configure(t)
	mustPrint(t, Tuning{}, "SELECT 2 AS n INTO '"+f.URL+"/private.csv' OVERWRITE")
	t.Setenv("HADOOP_USER_NAME", "guest")
	fails("FROM '@/private.csv'", "HDFS denies the user guest access")
	fails("FROM '@/a.csv' INTO '@/out/'", "HDFS denies the user guest access")
}

type writerFunc func(p []byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func testKilledDataNode(t *testing.T, cluster *hdfstest.Cluster) {
	content := "n\n" + strings.Repeat(strings.Repeat("x", 999)+"\n", 40_000)
	f := cluster.Use(t, map[string]string{"a.csv": content, "out/part-r-00000.csv": "n\nold\n"}, "dfs.blocksize", "1m", "dfs.client.failover.max.attempts", "2")
	want := f.Files(t, "")
	kill := sync.OnceValue(cluster.KillDataNode)
	out, err := mrql.NewTextOutput(writerFunc(func(p []byte) (int, error) { return len(p), kill() }), "csv")
	noError(t, err)
	options := mrql.Options{Memory: 64 << 20, Workers: 1}
	if err := runInto(t.Context(), out, options, Tuning{}, "FROM read_lines('"+f.URL+"/a.csv')"); !errors.Is(err, storage.ErrTransient) {
		t.Errorf("in mid-read, got the error %v", err)
	}
	cluster.RestartDataNode(t)

	kill = sync.OnceValue(cluster.KillDataNode)
	file, err := newSession(t, options).CreateFile(f.URL + "/out/part-r-00000.csv")
	noError(t, err)
	_, err = io.WriteString(file, content[:3<<19])
	noError(t, errors.Join(err, kill()))
	_, _ = io.WriteString(file, content) // Commit must fail too
	wantError(t, file.Commit(), "cannot reach HDFS")
	wantError(t, runInto(t.Context(), nil, options, Tuning{}, "SELECT 1 AS n INTO '"+f.URL+"/out/' OVERWRITE"), "cannot write")
	if cluster.RestartDataNode(t); !maps.Equal(f.Files(t, ""), want) {
		t.Errorf("there is now %.20q", f.Files(t, ""))
	}
	wantText(t, mustPrint(t, Tuning{}, fmt.Sprintf("SELECT COUNT(*) AS n FROM '%s/a.csv'", f.URL)), "n\n40000\n")
}
