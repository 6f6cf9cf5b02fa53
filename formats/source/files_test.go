package source

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/mrql/mrql/storage/hive"
	"github.com/mrql/mrql/vector"
)

// bzipped is "n\n3\n".
const bzipped = "\x42\x5a\x68\x39\x31\x41\x59\x26\x53\x59\x5a\xe3\x11\xf0\x00\x00\x01\xc9\x00\x00\x10\x08\x00\x00\x01\x20\x00\x30\xcc\x0c\x7a\x82\x71\x77\x24\x53\x85\x09\x05\xae\x31\x1f\x00"

func zstdOf(t *testing.T, text string) string {
	encoder, err := zstd.NewWriter(nil)
	if err != nil {
		t.Fatal(err)
	}
	return string(encoder.EncodeAll([]byte(text), nil))
}

func TestPaths(t *testing.T) {
	inFolder(t, map[string]string{
		"d/b.csv": "n\n2\n", "d/a/z.CSV": "n\n1\n", "d/c [2]/y.csv": "n\n3\n", "d/_tmp/x.csv": "n\n9\n", "d/.x.csv": "n\n8\n", "d/_SUCCESS": "",
		"zip/1.csv.gz": gzipped("n\n1\n"), "zip/2.csv.zst": zstdOf(t, "n\n2\n"), "zip/3.csv.bz2": bzipped,
		"cut/1.csv.gz": "", "cut/2.csv.zst": zstdOf(t, "n\n2\n")[:12], "cut/3.csv.bz2": bzipped[:len(bzipped)-3], "cut/4.csv.zst": "",
		"logs/a.log": "x\n", "logs/a.log.2.gz": gzipped("y\n"), "logs/a.log-20260131": "z\n",
		"job/part-r-00000": "k\tv\n", "job/part-r-00001": "",
		"mix/a.csv": "n\n1\n", "mix/b.txt": "x\n", "odd.xyz": "n\n1\n", "none/_SUCCESS": "",
		"busy/k=1/_UNFINISHED": "", "busy/k=1/a.csv": "n\n1\n",
		"half/_UNFINISHED": "", "half/y=1/m=2/a.csv": "n\n1\n", "half/other/a.csv": "n\n1\n",
		"u/1.csv": "a,b\n", "u/2.csv": "", "u/3.csv": "B;a\n1;x\n", "u/4.csv": "a,c,b\ny,true,2.5\n",
		"h/1.csv": "a,b\n1,2\n", "h/2.csv": "3,4\n",
	})
	for path, want := range map[string]result{
		"d":             {rows: "1\n2\n3\n"},
		"d/":            {rows: "1\n2\n3\n"},
		"d/*":           {rows: "1\n2\n3\n"},
		"d/**":          {rows: "1\n2\n3\n"},
		"d/*.csv":       {rows: "2\n"},
		"d/**/**/*.csv": {rows: "2\n3\n"},
		"d/c [2]/*.csv": {rows: "3\n"},
		"d/[!b]/?.*":    {rows: "1\n"},
		"d/_tmp/x.csv":  {rows: "9\n"},
		"zip":           {rows: "1\n2\n3\n"},
		"logs":          {rows: "0|'x'\n0|'z'\n0|'y'\n"},
		"job":           {columns: "key VARCHAR, value VARCHAR", rows: "'k'|'v'\n"},
		"u/*.csv":       {columns: "a VARCHAR, b DECIMAL(1), c BOOLEAN", rows: "'x'|1.0|NULL\n'y'|2.5|true\n"},
		"h":             {err: "h/1.csv has a header but h/2.csv seems to have none"},
		"cut/1.csv.gz":  {err: "the gzip data is truncated"},
		"cut/2.csv.zst": {err: "the zstd data is truncated"},
		"cut/3.csv.bz2": {err: "the bzip2 data is truncated"},
		"cut/4.csv.zst": {err: "the zstd data is truncated"},
		"d/bb.csv":      {err: "there is no such file as 'd/bb.csv'; did you mean 'd/b.csv'?"},
		"odd":           {err: "did you mean 'odd.xyz'?"},
		"d/*.tsv":       {err: "no file matches 'd/*.tsv'"},
		"d/[":           {err: "not a valid pattern"},
		"mix":           {err: "mix of formats ... mix/a.csv ... mix/b.txt"},
		"odd.xyz":       {err: "'odd.xyz' is not that of a known format ... read_csv"},
		"none":          {err: "holds no files"},
		"busy":          {err: "marked _UNFINISHED"},
		"busy/*/*.csv":  {err: "marked _UNFINISHED"},
		"half/y=1/m=2/": {err: "'half' is marked _UNFINISHED"},
		"half/y=1/*/*":  {err: "'half' is marked _UNFINISHED"},
		"half/other":    {rows: "1\n"},
	} {
		t.Run(path, func(t *testing.T) { check(t, selectEveryWay(t, paths(path), ""), want) })
	}
	check(t, selectEveryWay(t, paths("d/b.csv", "-", "d/a"), "n\n7\n"), result{rows: "2\n7\n1\n"})
}

func TestOnlyOurOwnPartsSpellEmptyText(t *testing.T) {
	inFolder(t, map[string]string{"t/k=" + hive.Empty + "/data_0.csv": "n\n1\n", "t/k=" + hive.Empty + "/part-r-00000.csv": "n\n2\n"})
	check(t, selectEveryWay(t, paths("t"), ""), result{rows: "1|'" + hive.Empty + "'\n2|''\n"})
}

func TestFolderColumns(t *testing.T) {
	const file = "n,own\n1,file\n"
	inFolder(t, map[string]string{
		"top=1/out/year=2025/k=a%2Fb/m=01/z=NA/own=x/f.csv":          file,
		"top=1/out/year=2026/k=/m=2/z=5/f.csv":                       file,
		"top=1/out/year=" + hive.Null + "/k=" + hive.Null + "/f.csv": file,
	})
	check(t, selectEveryWay(t, paths("top=1/out"), ""), result{
		columns: "n BIGINT, own VARCHAR, year BIGINT, k VARCHAR, m VARCHAR, z VARCHAR",
		rows:    "1|'file'|2025|'a/b'|'01'|'NA'\n1|'file'|2026|''|'2'|'5'\n1|'file'|NULL|NULL|NULL|NULL\n",
	})
	table := open(t, paths("top=1/out/year=2026/**/*.csv", "top=1/out/year=2025/"), Env{})
	filename := len(table.Columns) - 1
	if c := table.Columns[filename]; c.Name != "filename" || !c.Hidden || !c.PerFile || !table.Splittable() {
		t.Errorf("the last column is %+v", c)
	}
	if year, path := table.FileValue(1, 2), table.FileValue(0, filename).Text; year != vector.IntValue(2025) || filepath.ToSlash(path) != "top=1/out/year=2026/k=/m=2/z=5/f.csv" {
		t.Errorf("the values are %s and %s", year, path)
	}
	for want, files := range map[string][]int{"1|'file'|2025": {1}, "": {}} {
		if rows, err := scanRows(t.Context(), table, ScanOptions{InputSplit: InputSplit{Files: files}}, 2); err != nil || !strings.HasPrefix(rows, want) || strings.Count(rows, "\n") != len(files) {
			t.Errorf("the files %d give %q, %v", files, rows, err)
		}
	}
}
