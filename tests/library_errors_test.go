package tests

import (
	"errors"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/mrql/mrql"
	"github.com/mrql/mrql/internal/testing/s3test"
)

func TestAMissingFileIsErrNotExist(t *testing.T) {
	t.Chdir(t.TempDir())
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	root, err := os.OpenRoot(".")
	noError(t, err)
	defer func() { noError(t, root.Close()) }()
	s := newSession(t, mrql.Options{})
	noError(t, errors.Join(s.AddFS("mounted", fstest.MapFS{"a.csv": {}}), s.Exec(t.Context(), nil, "SELECT 1 INTO 'book.xlsx'")))
	noError(t, os.Rename("book.xlsx", "book.zip"))
	for _, path := range []string{"none.csv", "none/", "none/*.csv", "*.csv", "{a,b}.csv", "mounted/b.csv", "book.zip/none.csv", "none.zip/a.csv", server.URL + "/a.csv"} {
		wantNotExist(t, s, path)
	}
	wantNotExist(t, newSession(t, mrql.Options{Root: root}), "none.csv")
	for _, query := range []string{"FROM read_delta('none')", "FROM read_iceberg('none')"} {
		if err := queryError(t, s, query); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s: %v is not fs.ErrNotExist", query, err)
		}
	}
	s3test.NewMock(t, map[string]string{"t/a.csv": "n\n1\n"})
	for _, path := range []string{"t/b.csv", "u/", "t/*.tsv"} {
		wantNotExist(t, newSession(t, mrql.Options{}), "s3://bucket/"+path)
	}
}

func wantNotExist(t *testing.T, s *mrql.Session, path string) {
	t.Helper()
	for _, from := range []string{"?", "read_parquet(?)"} {
		if err := queryError(t, s, "FROM "+from, path); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("FROM %s of %s: %v is not fs.ErrNotExist", from, path, err)
		}
	}
	if _, err := s.QueryJob(t.Context(), mrql.Job{Input: path}); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a job over %s: %v is not fs.ErrNotExist", path, err)
	}
}

func TestAJobsErrorsSpeakOfItsFields(t *testing.T) {
	t.Chdir(t.TempDir())
	putFile(t, "in.txt", "a\n")
	s := newSession(t, mrql.Options{})
	noError(t, s.Exec(t.Context(), nil, "SELECT 1 AS a INTO 'csv/'; SELECT 1 AS a, 2 AS b PARTITION BY a INTO 'parts/' (format => 'hadoop')"))
	putFile(t, "notes/mine.txt", "")
	for want, job := range map[string]mrql.Job{
		"set the job's Overwrite":        {Output: "csv"},
		"choose another Output":          {Output: "parts", Overwrite: true},
		"so Overwrite will not":          {Output: "notes", Overwrite: true},
		"the job's Format 'cvs'":         {Output: "new", Format: "cvs"},
		"the job's Compression 'shrink'": {Output: "new", Compression: "shrink"},
		"Compression":                    {Output: "new", Format: "xlsx", Compression: "gzip"},
	} {
		job.Input = "in.txt"
		_, err := s.RunJob(t.Context(), job)
		wantError(t, err, want)
		for _, word := range []string{"OVERWRITE", "INTO", "PARTITION", "=>", "query"} {
			if err != nil && strings.Contains(err.Error(), word) {
				t.Errorf("%q speaks of %s", err, word)
			}
		}
	}
}
