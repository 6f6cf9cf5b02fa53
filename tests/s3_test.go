package tests

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/mrql/mrql"
	"github.com/mrql/mrql/internal/testing/s3test"
)

// report runs a script, and returns what it printed or else its error as the command shows it.
func report(t *testing.T, options mrql.Options, script string) string {
	t.Helper()
	printed, err := printCSV(t, options, Tuning{}, script)
	if failure, ok := errors.AsType[*mrql.ScriptError](err); ok {
		return failure.Report()
	}
	noError(t, err)
	return printed
}

// wantSameAsOnDisk writes and reads every kind of output in a folder of a store, whose files a function returns.
func wantSameAsOnDisk(t *testing.T, folder string, files func() map[string]string) {
	t.Chdir(t.TempDir())
	putFile(t, "in.csv", "k,n,t\na,1,x y\nb c,2,\né+%=/,3,z\n,4,z\n")
	script := `FROM 'in.csv' INTO '@one.csv'; FROM 'in.csv' INTO '@a b+%20é.tsv.gz'; FROM 'in.csv' INTO '@one.jsonl.zst';
		FROM 'in.csv' INTO '@one.parquet'; FROM 'in.csv' INTO '@deep/er/one.json'; FROM 'in.csv' LIMIT 1 INTO '@one.csv' OVERWRITE;
		SELECT k, n FROM 'in.csv' INTO '@plain/' (format => 'hadoop');
		FROM 'in.csv' PARTITION BY HASH(n) PARTITIONS 7 INTO '@hash/' (compression => 'gzip');
		FROM 'in.csv' PARTITION BY RANGE(n) PARTITIONS 3 INTO '@range/' (format => 'jsonl');
		FROM 'in.csv' PARTITION BY n % 2 PARTITIONS 3 INTO '@number/';
		FROM 'in.csv' PARTITION BY n % 2 PARTITIONS 2 INTO '@number/' OVERWRITE;
		FROM 'in.csv' PARTITION BY k, t INTO '@value/' (format => 'parquet');
		SELECT 'a' AS k, 9 AS n, 'x y' AS t PARTITION BY k, t INTO '@value/' (format => 'parquet') OVERWRITE PARTITIONS;
		FROM 'in.csv' PARTITION BY k INTO '@all/'; FROM 'in.csv' PARTITION BY n INTO '@all/' OVERWRITE ALL;
		FROM 'in.csv' WHERE n < 0 PARTITION BY k INTO '@none/'; FROM 'in.csv' WHERE n < 0 PARTITION BY k INTO '@filled/';
		FROM 'in.csv' PARTITION BY k INTO '@filled/' OVERWRITE PARTITIONS; FROM 'in.csv' WHERE n < 0 PARTITION BY k INTO '@filled/' OVERWRITE PARTITIONS;
		FROM '@none/'; FROM '@filled/';
		FROM '@one.csv'; FROM '@a b+%20é.tsv.gz'; FROM '@one.jsonl.zst'; FROM '@one.parquet'; FROM '@deep'; FROM '@plain/';
		FROM '@hash/'; FROM '@range/part-*'; FROM '@number'; FROM '@value/'; FROM '@all/n=[12]/*.csv'; FROM '@all/n={1,3}/';
		FROM read_lines('@one.csv'); FROM read_fields('@plain/', '1:0'); FROM read_regex('@plain/', '(?P<digit>\d)');
		SELECT COUNT(*) FROM '@value/' a JOIN '@value/' b USING (n) JOIN 'in.csv' c USING (n);`
	want := mustPrint(t, Tuning{}, strings.ReplaceAll(script, "@", "disk/"))
	wantText(t, mustPrint(t, Tuning{}, strings.ReplaceAll(script, "@", folder)), want)
	if got, want := files(), readTree(t, "disk"); !maps.Equal(got, want) {
		t.Errorf("got  %.40q\nwant %.40q", got, want)
	}
}

func TestS3GetsTheFilesThatADiskDoes(t *testing.T) {
	server := s3test.Start(t)
	wantSameAsOnDisk(t, "s3://bucket/", func() map[string]string {
		files := readTree(t, server.Folder)
		maps.DeleteFunc(files, func(path, _ string) bool { return strings.HasSuffix(path, "/") }) // rclone may leave empty folders
		return files
	})
	wantText(t, mustPrint(t, Tuning{}, "SELECT 7 AS n INTO 'S3://bucket/a.xlsx'; SELECT n, filename FROM 's3://bucket/*.xlsx'"), "n,filename\n7,s3://bucket/a.xlsx\n")

	for _, c := range [][3]string{
		{"AWS_REGION", "FROM 's3://bucket/none.csv'", "there is no such object or folder as 's3://bucket/none.csv'"},
		{"AWS_REGION", "FROM 's3://nobucket/a.csv'", "there is no bucket nobucket at 127.0.0.1:"},
		{"AWS_REGION", "SELECT 1 INTO 's3://nobucket/a.csv' OVERWRITE", "cannot write 's3://nobucket/a.csv': there is no bucket"},
		{"AWS_REGION", "FROM 's3://bucket/one.csv' INTO 's3://bucket/one.csv' OVERWRITE", "which the query reads"},
		{"AWS_SECRET_ACCESS_KEY", "FROM 's3://bucket/one.csv'", "access is denied: the secret key is not that of the access key"},
		{"AWS_ACCESS_KEY_ID", "SELECT 1 INTO 's3://bucket/new.csv'", "does not know the access key"},
	} {
		t.Setenv(c[0], "wrong")
		if got := report(t, mrql.Options{}, c[1]); !strings.Contains(got, c[2]) {
			t.Errorf("%s: got %s", c[1], got)
		}
	}
}

func TestS3TakesAndGivesAFileOfManyParts(t *testing.T) {
	s3test.Start(t)
	t.Chdir(t.TempDir())
	const rows = 100_000
	var text strings.Builder
	for i := range rows {
		fmt.Fprintf(&text, "%d,%0100d\n", i, i)
	}
	// The last row widens the column, so the first upload is abandoned.
	putFile(t, "in.csv", "n,padding\n"+text.String()+"0.5,0\n")
	for _, path := range []string{"'s3://bucket/big.csv'", "'s3://bucket/big/'"} {
		got := mustPrint(t, Tuning{}, "FROM 'in.csv' INTO "+path+"; SELECT COUNT(*) AS c, SUM(n) AS s FROM "+path)
		wantText(t, got, fmt.Sprintf("c,s\n%d,%d.5\n", rows+1, rows*(rows-1)/2))
	}
}

func TestS3IsAskedOnceForASmallObject(t *testing.T) {
	objects := map[string]string{}
	for i := range 2 * s3test.PageSize {
		objects[fmt.Sprintf("t/day=%d/a.csv", i)] = "n\n1\n"
	}
	mock := s3test.NewMock(t, objects)
	wantText(t, mustPrint(t, Tuning{}, "SELECT SUM(n) AS n, MAX(day) AS day FROM 's3://bucket/t/'"), "n,day\n14,13\n")
	// Besides, two pages, a look for the marker, and the object that the query is first planned with.
	if requests := mock.Requests(); len(requests) != len(objects)+4 {
		t.Errorf("requested %q", requests)
	}
}

func TestS3FaultsInMidQuery(t *testing.T) {
	content := "n\n" + strings.Repeat("1234567\n", 200_000)
	mock := s3test.NewMock(t, nil)
	for _, trouble := range []string{"it was replaced by another file", "it was removed", "access is denied", "context canceled"} {
		mock.Put("a.csv", content, time.Now())
		ctx, cancel := context.WithCancel(t.Context())
		mock.SetFault(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			switch {
			case !strings.HasPrefix(r.Header.Get("Range"), "bytes=1048576-"):
				next.ServeHTTP(w, r)
			case strings.Contains(trouble, "replaced"):
				mock.Put("a.csv", strings.ReplaceAll(content, "7", "8"), time.Now())
				next.ServeHTTP(w, r)
			case strings.Contains(trouble, "removed"):
				s3test.Refuse(w, http.StatusNotFound, "NoSuchKey")
			case strings.Contains(trouble, "denied"):
				s3test.Refuse(w, http.StatusForbidden, "AccessDenied")
			default:
				cancel()
				<-r.Context().Done()
			}
		})
		out, err := mrql.NewTextOutput(io.Discard, "csv")
		noError(t, err)
		wantError(t, runInto(ctx, out, mrql.Options{}, Tuning{}, "FROM 's3://bucket/a.csv' INTO 's3://bucket/out/'"), trouble)
		if objects := mock.Objects(); len(objects) != 1 {
			t.Errorf("%s: left %.20q", trouble, objects)
		}
		cancel()
	}
}

func TestS3ThatIsNotThere(t *testing.T) {
	gone := httptest.NewServer(http.NotFoundHandler())
	gone.Close()
	s3test.Use(t, gone.URL)
	t.Setenv("AWS_MAX_ATTEMPTS", "1")
	if got := report(t, mrql.Options{}, "FROM 's3://bucket/a.csv'"); !strings.Contains(got, "cannot read 's3://bucket/a.csv': cannot reach S3 at 127.0.0.1:") {
		t.Error(got)
	}
}

func TestURLsThatAreRefusedMakeNoRequest(t *testing.T) {
	mock := s3test.NewMock(t, map[string]string{"a.csv": "n\n1\n"})
	root, err := os.OpenRoot(t.TempDir())
	noError(t, err)
	defer func() { noError(t, root.Close()) }()
	for _, c := range []struct {
		options   mrql.Options
		url, want string
	}{
		{mrql.Options{}, "hdfs://me:hidden@127.0.0.1/a.csv", "cannot hold credentials"},
		{mrql.Options{}, "hdfs://127.0.0.1/12:30.csv", "has no colon"},
		{mrql.Options{Root: root}, "hdfs://" + strings.TrimPrefix(mock.Settings.Endpoint, "http://") + "/a.csv", "confined"},
		{mrql.Options{}, "gs://bucket/a.csv", "gs:// is not supported"},
		{mrql.Options{}, "s3a://bucket/a.csv", "write s3://"},
		{mrql.Options{}, "ftp://me:hidden@127.0.0.1/a.csv?token=hidden", "ftp:// is not supported"},
		{mrql.Options{}, "file://elsewhere/a.csv", "an absolute path on this machine"},
		{mrql.Options{}, "s3://key:hidden/hidden@bucket/a.csv", "cannot hold credentials"},
		{mrql.Options{}, "s3://bucket/a.csv?X-Amz-Signature=hidden", "cannot hold credentials"},
		{mrql.Options{}, "s3:///a.csv", "the name of a bucket"},
		{mrql.Options{Root: root}, "s3://bucket/a.csv", "confined"},
		{mrql.Options{Root: root}, "file://" + root.Name() + "/a.csv", "confined"},
		{mrql.Options{Root: root}, mock.Settings.Endpoint + "/bucket/a.csv?key=hidden", "confined"},
	} {
		s := newSession(t, c.options)
		_, err := s.CreateFile(c.url)
		messages := []string{fmt.Sprint(err)}
		for _, query := range []string{"FROM '@'", "EXPLAIN FROM read_lines('@')", "SELECT 1 INTO '@'", "EXPLAIN SELECT 1 INTO '@'"} {
			messages = append(messages, report(t, c.options, strings.ReplaceAll(query, "@", c.url)))
		}
		for _, message := range messages {
			if !strings.Contains(message, c.want) {
				t.Errorf("%s: got %s", c.url, message)
			}
		}
		messages = append(messages, report(t, c.options, "SELECT 1 2 '"+c.url+"'"), fmt.Sprint(s.AddTable("", c.url), s.Tables()))
		if all := strings.Join(messages, "\n"); strings.Contains(all, "hidden") {
			t.Errorf("a secret is in\n%s", all)
		}
	}
	readOnly := newSession(t, mrql.Options{ReadOnly: true})
	if err := queryError(t, readOnly, "SELECT 1 INTO 's3://bucket/b.csv'"); !errors.Is(err, mrql.ErrReadOnly) {
		t.Errorf("got %v", err)
	}
	if requests := mock.Requests(); len(requests) > 0 {
		t.Errorf("requested %q", requests)
	}
	wantRows(t, readOnly, "1", "FROM 's3://bucket/a.csv'")
}

func TestCreateFileInS3(t *testing.T) {
	mock := s3test.NewMock(t, map[string]string{"a.csv": "n\n1\n"})
	s := newSession(t, mrql.Options{})
	for _, key := range []string{"b.csv", "a.csv"} {
		file, err := s.CreateFile("s3://bucket/" + key)
		noError(t, err)
		out, err := mrql.NewTextOutput(file, "csv")
		noError(t, err)
		_ = s.Exec(t.Context(), out, "SELECT n + 1 AS m FROM 's3://bucket/a.csv'") // Commit must fail too
		if err := file.Commit(); key == "a.csv" {
			wantError(t, err, "which the query reads")
		}
	}
	if got := mock.Objects(); !maps.Equal(got, map[string]string{"a.csv": "n\n1\n", "b.csv": "m\n2\n"}) {
		t.Errorf("got %q", got)
	}
}
