package shapes

import (
	"archive/zip"
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// formatJobs try every reader and writer. A job counts for those that its script names, as in read_csv( and format => 'csv'.
func formatJobs() []Job {
	return slices.Concat(roundTripJobs(), otherWritersJobs(), lineJobs(), manyFilesJobs())
}

// A shape is an input, and a query of its rows that reads every column.
type shape struct {
	name, query, want string
	input             Input
}

func longShape() shape {
	return shape{"long", "SELECT count(*), min(strlen(s)) FROM ", "${2000},100000", longRows()}
}

func hugeShape() shape {
	return shape{"huge", "SELECT count(*), max(strlen(s)) FROM ", "${200000},2000000", hugeRows()}
}

func wideShape() shape {
	return shape{"wide", "SELECT count(*), max(greatest(" + numbered(2000, "c%[1]d", ", ") + ")) FROM ", "${10000},999", wideRows()}
}

func listShape() shape {
	return shape{"lists", "SELECT sum(len(l)) FROM ", "${20000000}", largeLists()}
}

// roundTripJobs write an input, and read that.
func roundTripJobs() []Job {
	job := func(s shape, format, options, reader string) Job {
		name := strings.Join(strings.Fields(strings.NewReplacer("compression =>", "", "'", "", ",", "").Replace(format+" "+options+" "+s.name)), "-")
		return Job{Name: name, Inputs: []Input{s.input}, Want: s.want,
			SQL: fmt.Sprintf("FROM '%s' INTO 'out/a/' (format => '%s'%s); %s%s('out/a/')", s.input.Name, format, options, s.query, reader)}
	}
	long, huge, wide, lists := longShape(), hugeShape(), wideShape(), listShape()
	pairs := func(name, format, table string) Job {
		return Job{Name: name, Inputs: []Input{long.input}, Want: long.want,
			SQL: "SELECT id, s FROM 'long.csv' INTO 'out/a/' (format => " + format + "); " + long.query + table + " t(id, s)"}
	}
	return []Job{
		job(long, "parquet", "", "read_parquet"), job(huge, "parquet", ", compression => 'zstd'", "read_parquet"),
		job(wide, "parquet", "", "read_parquet"), job(lists, "parquet", "", "read_parquet"),
		job(huge, "avro", ", compression => 'snappy'", "read_avro"), job(wide, "avro", ", compression => 'none'", "read_avro"),
		job(lists, "avro", ", compression => 'none'", "read_avro"),
		job(huge, "csv", ", compression => 'zstd'", "read_csv"), job(long, "tsv", ", compression => 'gzip'", "read_csv"),
		job(long, "json", "", "read_json"), job(huge, "jsonl", "", "read_json"),
		pairs("sequence-long", "'sequence', compression => 'snappy'", "read_sequence('out/a/')"),
		pairs("hadoop-long", "'hadoop'", "read_pairs('out/a/')"), pairs("hive-long", "'hive'", "read_csv('out/a/')"),
		{Name: "parquet-partitions", Inputs: []Input{long.input}, Want: long.want,
			SQL: "SELECT id // 2 AS pair, s FROM 'long.csv' PARTITION BY pair INTO 'out/a/' (format => 'parquet'); " + long.query + "'out/a/'"},
	}
}

// byDuckDB has each column of a row group in pages of up to 100 MB.
func byDuckDB(s shape, options string) Input {
	name := s.name + "-duckdb.parquet"
	return Input{Name: name, From: []Input{s.input}, DuckDB: fmt.Sprintf("COPY (FROM %s) TO '%s' (%s)", duckDBSource(s.input.Name), name, options)}
}

func duckDBSource(name string) string {
	if strings.HasSuffix(name, ".csv") {
		return "read_csv('" + name + "', max_line_size = 4000000, sample_size = 100)"
	}
	return "'" + name + "'"
}

// byPython runs a statement that has pyarrow's table of an input in t, and the file to make in path.
func byPython(name string, from Input, module, statement string) Input {
	return Input{Name: name, From: []Input{from}, Make: func(ctx context.Context, s Site, path string) error {
		for _, folder := range filepath.SplitList(os.Getenv("PATH")) {
			python := filepath.Join(folder, "python3")
			if s.run(ctx, io.Discard, "import importlib.util as u; assert u.find_spec('"+module+"')", python) == nil {
				return s.run(ctx, io.Discard, fmt.Sprintf("import os, pyarrow.orc as orc, pyarrow.parquet as pq; t, path = pq.read_table(%q), %q; %s", from.Name, name, statement), python)
			}
		}
		return fmt.Errorf("a Python with %s: %w", module, exec.ErrNotFound)
	}}
}

// otherWritersJobs read files whose pages, dictionaries and stripes are not bounded in bytes.
func otherWritersJobs() (jobs []Job) {
	add := func(s shape, reader string, in Input) {
		jobs = append(jobs, Job{Name: "read-" + in.Name, Inputs: []Input{in}, SQL: s.query + reader + "('" + in.Name + "')", Want: s.want})
	}
	for _, s := range []shape{longShape(), hugeShape(), wideShape(), listShape()} {
		options := "COMPRESSION snappy"
		if s.name == "huge" {
			options = "COMPRESSION zstd, PARQUET_VERSION v2"
		}
		stored := byDuckDB(s, options)
		add(s, "read_parquet", stored)
		// pyarrow's time grows with the square of a batch's elements.
		add(s, "read_orc", byPython(s.name+".orc", stored, "pyarrow", "orc.write_table(t, path, compression='snappy', batch_size=8 if 'l' in t.column_names else 1024)"))
		if s.name != "long" {
			continue
		}
		add(s, "read_parquet", byPython("long-pyarrow.parquet", stored, "pyarrow", "pq.write_table(t, path)"))
		add(s, "read_delta", byPython("long.delta", stored, "deltalake", "import deltalake; deltalake.write_deltalake(path, t)"))
		add(s, "read_iceberg", byPython("long.iceberg", stored, "pyiceberg", "from pyiceberg.catalog.sql import SqlCatalog; "+
			"c = SqlCatalog('c', uri='sqlite://', warehouse='.'); c.create_namespace('n'); c.create_table('n.t', t.schema, os.path.abspath(path)).append(t)"))
	}
	return jobs
}

// lineJobs read lines of 100,000 bytes.
func lineJobs() []Job {
	lines := func(name, header, format string) Input {
		return Input{Name: name, Write: func(w *bufio.Writer, scale Scale) {
			fmt.Fprint(w, header)
			for letters, n := strings.Repeat("x", 100_000), scale.Of(1000); n > 0; n-- {
				fmt.Fprintf(w, format, letters)
			}
		}}
	}
	log := lines("long.log", "", `10.0.0.1 - - [01/Jan/2026:00:00:00 +0000] "GET /%s HTTP/1.1" 200 5`+"\n")
	job := func(name string, in Input, table, value string) Job {
		return Job{Name: name, Inputs: []Input{in}, SQL: "SELECT count(*) FROM " + table + " WHERE strlen(" + value + ") >= 100000", Want: "${1000}"}
	}
	zipped := Input{Name: "long.zip", From: []Input{log}, Make: func(_ context.Context, s Site, path string) error {
		text, err := os.Open(filepath.Join(s.Dir, log.Name))
		if err != nil {
			return err
		}
		file, err := os.Create(path)
		if err != nil {
			return errors.Join(err, text.Close())
		}
		archive := zip.NewWriter(file)
		member, err := archive.Create(log.Name)
		if err == nil {
			_, err = io.Copy(member, text)
		}
		return errors.Join(err, archive.Close(), file.Close(), text.Close())
	}}
	texts := folderOf("texts", 1000, "txt", func(int) string { return strings.Repeat("x", 100_000) })
	return []Job{
		job("lines-long", log, "read_lines('long.log')", "line"),
		job("log-long", log, "read_log('long.log')", "path"),
		job("access-long", log, "read_access_log('long.log')", "path"),
		job("regex-long", log, `read_regex('long.log', 'GET (?<path>\S+)')`, "path"),
		job("fixed-long", lines("fixed.txt", "ID  S\n", "12  %s\n"), "read_fixed('fixed.txt')", "s"),
		job("zip-long", zipped, "read_lines('long.zip')", "line"),
		job("text-long", texts, "read_text('texts/')", "content"),
		job("blob-long", texts, "read_blob('texts/')", "decode(content)"),
	}
}

func folderOf(name string, files int, extension string, content func(file int) string) Input {
	return Input{Name: name, Make: func(_ context.Context, s Site, path string) error {
		err := os.Mkdir(path, 0o777)
		for i := 0; i < s.Scale.Of(files) && err == nil; i++ {
			err = os.WriteFile(filepath.Join(path, fmt.Sprint(i, ".", extension)), []byte(content(i)), 0o666)
		}
		return err
	}}
}

// manyFilesJobs read files that each have a column of their own.
func manyFilesJobs() []Job {
	parquet := Input{Name: "differing-parquet", Make: func(ctx context.Context, s Site, _ string) error {
		var script strings.Builder
		for i := range s.Scale.Of(900) {
			fmt.Fprintf(&script, "SELECT 1 id, 1 v%[1]d INTO 'differing-parquet/%[1]d.parquet';\n", i)
		}
		return s.run(ctx, io.Discard, script.String()+"SELECT 1", s.Mrql)
	}}
	var jobs []Job
	for _, in := range []Input{
		folderOf("differing-csv", 900, "csv", func(i int) string { return fmt.Sprintf("id,v%d\n1,1\n", i) }),
		folderOf("differing-json", 900, "jsonl", func(i int) string { return fmt.Sprintf(`{"id":1,"v%d":1}`, i) }),
		parquet,
	} {
		jobs = append(jobs, Job{Name: in.Name, Inputs: []Input{in}, SQL: "SELECT sum(id), sum(v0) FROM '" + in.Name + "/'", Want: "${900},1"})
	}
	return jobs
}
