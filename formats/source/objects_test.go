package source

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mrql/mrql/internal/testing/s3test"
	"github.com/mrql/mrql/storage/s3"
	"github.com/mrql/mrql/storage/stores"
)

func bucketWith(t *testing.T, keys ...string) (*s3test.Mock, Env) {
	objects := map[string]string{}
	for _, key := range keys {
		objects[key] = "n\n1\n"
	}
	mock := s3test.NewMock(t, objects)
	return mock, Env{Stores: stores.Set{S3: s3.New(mock.Settings, 0)}}
}

// listed gives each file and its name=value folders, or else the error, without the root.
func listed(t *testing.T, env Env, root, path string) string {
	entries, err := list(t.Context(), []string{root + path}, env)
	if err != nil {
		return strings.ReplaceAll(err.Error(), root, "")
	}
	var found []string
	for _, e := range entries {
		found = append(found, strings.TrimPrefix(filepath.ToSlash(e.path), root))
		for _, folder := range e.folders {
			if strings.Contains(folder, "=") {
				found[len(found)-1] += "<" + folder
			}
		}
	}
	return strings.Join(found, " ")
}

func TestABucketIsListedAsADiskIs(t *testing.T) {
	keys := strings.Fields(`a.csv a/b.csv a-b/c.csv a/b/c.csv a/_hidden/d.csv a/.e.csv a/b/_SUCCESS ab.csv x[1].csv x1.csv
		d[0]/a.csv d0/a.csv t/y=1.csv only/_SUCCESS`)
	for i := range 2 * fewFolders {
		keys = append(keys, fmt.Sprintf("t/y=%d/m=1/p.csv", i), fmt.Sprintf("t/y=%d/m=2/p.tsv", i))
	}
	_, env := bucketWith(t, keys...)
	root := filepath.ToSlash(t.TempDir()) + "/"
	for _, key := range keys {
		if err := os.MkdirAll(filepath.Dir(root+key), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(root+key, nil, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for _, path := range append(strings.Fields(`a a/ a.csv a/.e.csv a/_hidden a* a*/ *.csv ** **/*.csv **/c.csv a/** a/**/b/**/*.csv */b.csv a/.* a/_*/*
		x[1].csv x[0-9].csv x[!1].csv d[0] d[0]/*.csv d[01]/a.csv d?/a.csv t t/y=1 t/y=1/m=2/p.tsv t/y=1*/*/*.csv t/*/m=2 t/y=* t/y=[12]/m=1/p.csv
		{a,ab}.csv {a,a-b}/*.csv a{,-b}/ {a/{b,none},x1}.csv {a,a*}.csv {none,neither} t/y={1,2}/m=1/p.csv t/y=1/*/p.{csv,tsv}
		only only/ none* a/[ a/b.csv/*`), "") {
		if got, want := listed(t, env, "s3://bucket/", path), listed(t, Env{}, root, path); got != want {
			t.Errorf("%q\ngot  %s\nwant %s", path, got, want)
		}
	}
}

func TestKeysAreNeverCleaned(t *testing.T) {
	_, env := bucketWith(t, "a/b.csv", "a//b.csv", "a/../b.csv", "a/", "a/c_$folder$", "/b.csv", "b.csv", "é +%41?#.csv")
	for path, want := range map[string]string{
		"a":            "a//b.csv a/b.csv",
		"a//b.csv":     "a//b.csv",
		"a//":          "a//b.csv",
		"a/../*.csv":   "a/../b.csv",
		"*//b.csv":     "a//b.csv",
		"/b.csv":       "/b.csv",
		"é +%41?#.csv": "é +%41?#.csv",
		"./b.csv":      "there is no such object or folder as './b.csv'",
	} {
		if got := listed(t, env, "s3://bucket/", path); got != want {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
	}
}

func TestNoPathLeadsIntoAnUnfinishedFolder(t *testing.T) {
	_, env := bucketWith(t, "jobs/out/_UNFINISHED", "jobs/out/k=1/part-r-00000.csv", "jobs/out/part-r-00000.csv")
	for _, path := range strings.Fields("jobs jobs/out jobs/out/part-* jobs/*/part-* jobs/out/k=1/ jobs/out/k=1/p*.csv jobs/o*/k=1/* **/*.csv") {
		if got := listed(t, env, "s3://bucket/", path); !strings.Contains(got, "'jobs/out/' is marked _UNFINISHED") {
			t.Errorf("%s: got %s", path, got)
		}
	}
}

func TestAGlobListsOnlyUnderItsPrefixAndNotEachFolder(t *testing.T) {
	keys := []string{"logs/2025/a.csv", "other/a.csv"}
	for i := range 3 * s3test.PageSize {
		keys = append(keys, fmt.Sprintf("logs/2026-%02d/a.csv", i))
	}
	mock, env := bucketWith(t, keys...)
	if got := listed(t, env, "s3://bucket/", "logs/2026-*/*.csv"); got != strings.Join(keys[2:], " ") {
		t.Errorf("got %s", got)
	}
	// Three pages of folders, three of objects, and a look for the marker.
	requests := mock.Requests()
	if len(requests) != 7 || slices.ContainsFunc(requests[:6], func(r string) bool { return !strings.HasSuffix(r, "prefix=logs/2026-") }) {
		t.Errorf("requested %q", requests)
	}
}

func TestTheStartsOfMoreObjectsThanTheCacheHoldsAreFetchedOnce(t *testing.T) {
	const count = 300
	text, objects := strings.Repeat(strings.Repeat("x", 1023)+"\n", 64), map[string]string{}
	for i := range count {
		objects[fmt.Sprintf("d/%03d.csv", i)] = text
	}
	mock := s3test.NewMock(t, objects)
	const memory = 255 << 20 // the cache holds nearly all, so that a goroutine that lags still finds its block
	open(t, paths("s3://bucket/d/"), Env{Stores: stores.Set{S3: s3.New(mock.Settings, memory)}})
	if reads := slices.DeleteFunc(mock.Requests(), func(r string) bool { return !strings.Contains(r, "bytes=") }); len(reads) != count {
		t.Errorf("%d objects took %d reads", count, len(reads))
	}
}

func TestEveryReaderOfTextFindsThatAnObjectIsCompressed(t *testing.T) {
	mock := s3test.NewMock(t, map[string]string{"a": "[1]\n", "b": gzipped("[1]\n")})
	for _, reader := range []string{"", "read_csv", "read_json", "read_lines", "read_pairs"} {
		if open(t, Request{Reader: reader, Paths: []string{"s3://bucket/"}}, Env{Stores: stores.Set{S3: s3.New(mock.Settings, 0)}}).Splittable() {
			t.Errorf("the reader %q takes the compressed object for text", reader)
		}
	}
}

func TestBraces(t *testing.T) {
	_, env := bucketWith(t, "a.csv", "b.csv", "c/d.csv", "{x,y}.csv", "x.csv", "t/y=1/m=1/p.csv", "t/y=2/m=1/p.csv", "t/y=3/m=1/p.csv")
	for path, want := range map[string]string{
		"{b,a,none}.csv":      "a.csv b.csv",
		"{a,{b,c/d},[ab]}.*":  "a.csv b.csv c/d.csv",
		"{x,y}.csv":           "{x,y}.csv",
		"t/y={1,3}/m=1/p.csv": "t/y=1/m=1/p.csv<y=1<m=1 t/y=3/m=1/p.csv<y=3<m=1",
		"t/y=[12]/m={1,2}":    "t/y=1/m=1/p.csv<y=1<m=1 t/y=2/m=1/p.csv<y=2<m=1",
		"{p,q}.csv":           "no file matches '{p,q}.csv'",
	} {
		if got := listed(t, env, "s3://bucket/", path); got != want {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
	}
	if got := listed(t, env, "s3://bucket/", strings.Repeat("{a,b}", 40)); !strings.Contains(got, "more than 10000 paths") {
		t.Error(got)
	}
}
