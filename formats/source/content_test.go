package source

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/sink"
	"github.com/mrql/mrql/internal/testing/s3test"
	"github.com/mrql/mrql/storage/s3"
	"github.com/mrql/mrql/storage/stores"
	"github.com/mrql/mrql/vector"
)

func TestUnreadableContentIsRefusedByName(t *testing.T) {
	noise := make([]byte, 3000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise) // it cannot fail
	for content, name := range map[string]string{
		"7z\xbc\xaf\x27\x1c\x00":                            "7z archive",
		"ORC\n\x06\x12\x04\x08\x03P\x00":                    "ORC",
		"ARROW1\x00\x00":                                    "Arrow",
		"SQLite format 3\x00":                               "SQLite",
		"12345678DUCK\x40\x00\x00\x00":                      "DuckDB",
		"%PDF-1.4\n1 0 obj\n":                               "PDF",
		"\xff\xfe\x00\x00a\x00\x00\x00":                     "UTF-32",
		string(noise):                                       "binary data",
		string(make([]byte, 2000)):                          "binary data",
		"\x07\x00\x00\x00\x09\x00\x00\x00\x20\x00\x00\x00x": "binary data",
	} {
		stored := map[string]string{
			"d/1.csv": "n\n1\n", "d/2.csv": content, "z/1.csv": "n\n1\n", "z/2.csv": gzipped(content), "2.csv.zst": zstdOf(t, content), "2.csv.odd": content,
		}
		inFolder(t, stored)
		bucket := Env{Stores: stores.Set{S3: s3.New(s3test.NewMock(t, stored).Settings, 0)}}
		for _, reader := range []string{"", "read_csv", "read_lines", "read_pairs"} {
			for _, path := range []string{"d", "z", "2.csv.zst", "2.csv.odd"} {
				check(t, selectAll(t, Request{Reader: reader, Paths: []string{path}}, "", ScanOptions{}, 1), result{err: "2.csv ... " + name})
			}
			for path, env := range map[string]Env{"s3://bucket/d": bucket, "s3://bucket/z": bucket, "-": {Stdin: NewStream(iotest.OneByteReader(strings.NewReader(content)), ".")}} {
				table, err := Open(t.Context(), Request{Reader: reader, Paths: []string{path}}, env)
				if err == nil {
					_, err = scanRows(t.Context(), table, ScanOptions{}, 1)
				}
				if err == nil || !strings.Contains(err.Error(), name) {
					t.Errorf("%s(%s) of %s gives %v", reader, path, name, err)
				}
			}
		}
	}
	inFolder(t, map[string]string{"a.parquet": "ARROW1\x00\x00"})
	check(t, selectAll(t, paths("a.parquet"), "", ScanOptions{}, 1), result{err: "it is an Arrow (Feather) file"})
}

func TestTextIsNotTakenForAnotherContent(t *testing.T) {
	for _, line := range []string{
		"ORC", "ORCID;Jos\xe9", "PAR1,PAR2", "PARENT", "SEQ\t1", "SEQ\x011", "Obj\x01a\x02b", "x^2", "x^2 + y^2 = 1", "x\x01y", "x\xda\x80", "ARROW1", "FEA1", "LZIP", "BZh9", "PK",
		"GIF89a", "a\x00b", "\x00odd", "\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00after a crash", "\x1b[31mred\x1b[0m\x07", "\xfe1\xfe\x14\xfe2\xfe", strings.Repeat("-", 257) + "ustar",
	} {
		for _, repeats := range []int{1, 600} {
			if repeats > 1 && strings.ContainsAny(line, "\x00\x14") {
				continue
			}
			text := strings.Repeat(line+"\n", repeats)
			inFolder(t, map[string]string{"a.txt": text})
			got := selectAll(t, paths("a.txt"), "", ScanOptions{}, 1)
			if !strings.HasPrefix(got.rows, "0|'"+line+"'\n") || strings.Count(got.rows, "\n") != repeats {
				t.Errorf("%q gives %.100q", line, got)
			}
		}
	}
	const binary = "a\x00\x00\x05\x00\x00b"
	check(t, selectAll(t, Request{Reader: "read_lines", Paths: []string{"-"}, Options: options("encoding", "utf-8")}, binary, ScanOptions{}, 1), result{rows: "0|'" + binary + "'\n"})
}

func binaryOf(t *testing.T, name string) string {
	var file bytes.Buffer
	table, err := sink.Format{Name: name}.NewTable(&file, []vector.Column{{Name: "n", Type: vector.BigInt.Type()}}, format.TableOptions{})
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(table.Write(&vector.Batch{Columns: []*vector.Vector{vector.IntValue(1).Repeat(1)}, Len: 1}), table.Close()); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

func TestContentComesBeforeTheName(t *testing.T) {
	parquet, book := binaryOf(t, "parquet"), binaryOf(t, "xlsx")
	stored := map[string]string{
		"p.csv": parquet, "part-r-00000": parquet, "p.parquet.gzip": parquet, "p.log": parquet, "book": book, "book.xls": book,
		"j.csv": `{"n":1}`, "j.odd": "[\n {\"n\": 1}\n]", "part-00000": gzipped("{\"n\":1}\n"),
		"plain.csv.gz": "n\n1\n", "twice.csv.gz": gzipped(gzipped("n\n1\n")), "skips.csv": "P*M\x18\x01\x00\x00\x00x" + zstdOf(t, "n\n1\n"),
	}
	inFolder(t, stored)
	for path := range stored {
		check(t, selectAll(t, paths(path), "", ScanOptions{}, 1), result{columns: "n BIGINT", rows: "1\n"})
	}
	check(t, selectAll(t, paths("-"), book, ScanOptions{}, 1), result{rows: "1\n"})
	check(t, selectAll(t, paths("plain.csv.gz", "p.csv"), "", ScanOptions{}, 1), result{err: "p.csv ... it is a Parquet file"})
	check(t, selectAll(t, paths("plain.csv.gz", "j.csv"), "", ScanOptions{}, 1), result{err: "mix of formats ... 'j.csv' for read_json"})
	write(t, "part-r-00001", "{\"n\":1}\t5\n")
	check(t, selectAll(t, paths("part-r-00001"), "", ScanOptions{}, 1), result{rows: "'{\"n\":1}'|'5'\n"})
}

func TestEmptyParquetPartIsSkipped(t *testing.T) {
	inFolder(t, map[string]string{"out/part-0.parquet": "", "out/part-1.parquet": binaryOf(t, "parquet")})
	check(t, selectAll(t, paths("out"), "", ScanOptions{}, 1), result{rows: "1\n", notices: "part-0.parquet, which is empty"})
	check(t, selectAll(t, paths("out/part-0.parquet"), "", ScanOptions{}, 1), result{err: "it is empty"})
}

func TestLinesOfUTF16(t *testing.T) {
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		for _, mark := range []unicode.BOMPolicy{unicode.UseBOM, unicode.IgnoreBOM} {
			for _, word := range []string{"café", "ошибка", "東京都の上"} {
				text, _ := unicode.UTF16(order, mark).NewEncoder().String(strings.Repeat(word+"\t1\r\n", 3))
				inFolder(t, map[string]string{"plain": text, "packed": gzipped(text)})
				for _, path := range []string{"plain", "packed", "-"} {
					check(t, selectEveryWay(t, Request{Reader: "read_pairs", Paths: []string{path}}, text), result{rows: strings.Repeat("'"+word+"'|'1'\n", 3)})
				}
			}
		}
	}
}

func TestHiddenNamesAndLitter(t *testing.T) {
	inFolder(t, map[string]string{
		"d/a.csv": "n\n1\n", "d/_b.csv": "n\n2\n", "d/~$a.csv": "x", "d/a.csv~": "n\n3\n", "d/Thumbs.db": "x", "d/._a.csv": "x", "d/_SUCCESS": "",
		"d/_temporary/c.csv": "n\n4\n", "p/_day=5/k=a~/a.csv": "n\n1\n",
	})
	for path, want := range map[string]result{
		"d/*.csv":    {rows: "2\n1\n"},
		"d/**/*.csv": {rows: "2\n1\n"},
		"d":          {rows: "1\n", notices: "passed over 'd/_b.csv'"},
		"d/*":        {rows: "1\n", notices: "passed over 'd/_b.csv'"},
		"p":          {columns: "n BIGINT, _day BIGINT, k VARCHAR", rows: "1|5|'a~'\n"},
	} {
		check(t, selectAll(t, paths(path), "", ScanOptions{}, 1), want)
	}
}

func TestNoFolderOrGlobLeadsIntoATransactionalTable(t *testing.T) {
	keys := strings.Fields(`a/t/_delta_log/0.json a/t/k=1/m=2/p.parquet a/t/notes.csv
		b/t/.hoodie/hoodie.properties b/t/x/y/.hoodie_partition_metadata b/t/x/y/p.parquet
		c/t/metadata/v1.metadata.json c/t/data/k=1/p.parquet d/t/k=1/base_0000002/000000_0 d/t/k=1/delta_0000001_0000001_0000/000000_0
		e/metadata/about.json e/data/p.parquet e/base_2024/p.parquet e/delta_20240101_20240102/p.parquet`)
	_, bucket := bucketWith(t, keys...)
	inFolder(t, nil)
	for _, key := range keys {
		write(t, key, "")
	}
	for want, paths := range map[string]string{
		"Delta Lake table":                "a a/t a/t/k=1 a/t/k=1/m=2/p*.parquet a/t/k*/*/* a/**/*.parquet a/*/k=1/*",
		"Hudi table":                      "b b/t b/t/x b/t/x/y/p* b/*/x/*/*.parquet",
		"Iceberg table":                   "c c/t c/t/data c/t/data/k=1/*.parquet c/t/d*/*/*",
		"Hive table":                      "d d/t/k=1 d/t/*/delta_*/*",
		"a/t/notes.csv":                   "a/**/*.csv",
		"a/t/_delta_log/0.json":           "a/t/_delta_log a/*/_delta_log/*.json",
		"a/t/k=1/m=2/p.parquet":           "a/t/k=1/m=2/p.parquet",
		"c/t/metadata/v1.metadata.json":   "c/t/metadata/*.json",
		"e/base_2024/p.parquet e/data/p.": "e e/*/*.parquet",
	} {
		for path := range strings.FieldsSeq(paths) {
			for root, env := range map[string]Env{"s3://bucket/": bucket, "./": {}} {
				if got := listed(t, env, root, path); !strings.Contains(got, want) {
					t.Errorf("%s%s: got %s, want %s", root, path, got, want)
				}
			}
		}
	}
	t.Chdir("a/t/k=1/m=2")
	check(t, selectAll(t, paths("*.parquet"), "", ScanOptions{}, 1), result{err: "Delta Lake table"})
}
