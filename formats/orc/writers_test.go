package orc

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/parquet"
	"github.com/mrql/mrql/internal/testing/testenv"
	"github.com/mrql/mrql/vector"
)

func TestFixtures(t *testing.T) { compareFolder(t, "testdata") }

func TestFilesOfPyarrow(t *testing.T) {
	folder := t.TempDir()
	mustRun(t, testenv.Python(t, "pyarrow"), "testdata/make.py", folder, "12600")
	compareFolder(t, folder)
}

func TestFilesOfJava(t *testing.T) {
	const findJars = "import importlib.util as u; print(u.find_spec('pyspark').submodule_search_locations[0])"
	jars, folder := filepath.Join(mustRun(t, testenv.Python(t, "pyspark"), "-c", findJars), "jars", "*"), t.TempDir()
	mustRun(t, testenv.Program(t, "java"), "-XX:TieredStopAtLevel=1", "-Dfile.encoding=UTF-8", "-cp", jars, "testdata/Make.java", folder, "6000")
	compareFolder(t, folder)
}

func mustRun(t *testing.T, program string, args ...string) string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), program, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return strings.TrimSpace(string(out))
}

// compareFolder holds each file rows.form.orc against rows.txt or rows.parquet.
func compareFolder(t *testing.T, folder string) {
	paths, _ := filepath.Glob(filepath.Join(folder, "*.*.orc"))
	if len(paths) == 0 {
		t.Fatal("there are no files")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			var want []string
			if name, _, _ := strings.Cut(filepath.Base(path), "."); name == "arrow" {
				twin, err := parquet.Open(t.Context(), callOf(nil, contentOf(t, filepath.Join(folder, "arrow.parquet"))))
				noError(t, err)
				want = rowsOf(t, twin, format.ScanOptions{})
			} else {
				want = strings.Split(strings.TrimSpace(string(contentOf(t, filepath.Join(folder, name+".txt")))), "\n")
			}
			d := mustOpen(t, contentOf(t, path))
			if d.(*dataset).Files[0].Groups < 2 {
				t.Error("it has one stripe")
			}
			compareScans(t, d, want)
			compareSkipping(t, d, want)
		})
	}
}

func compareScans(t *testing.T, d format.Dataset, want []string) {
	wantLines(t, rowsOf(t, d, format.ScanOptions{}), want...)
	wantLines(t, rowsOf(t, d, format.ScanOptions{SplitSize: len(want)/7 + 1, BatchSize: len(want)/40 + 3}), want...)
	sparse := func(row int) bool { return row%(len(want)/4+1) >= len(want)/4-2 }
	got, err := scanRows(t.Context(), d, format.ScanOptions{BatchSize: 7}, sparse)
	noError(t, err)
	var kept []string
	for row, line := range want {
		if sparse(row) {
			kept = append(kept, line)
		}
	}
	wantLines(t, got, kept...)
}

// compareSkipping checks that statistics never rule out a row by its own value.
func compareSkipping(t *testing.T, d format.Dataset, want []string) {
	s, err := d.Scan(t.Context(), format.ScanOptions{BatchSize: 1 + len(want)/9})
	noError(t, err)
	r := s.NewReader()
	defer r.Close()
	probing, _ := d.(*dataset).newScan(t.Context(), format.ScanOptions{})
	probe, first := probing.newReader(), int64(0)
	defer probe.Close()
	probe.Next()
	for _, _, ok := r.Next(); ok; _, _, ok = r.Next() {
		_, err := r.Read(func(n int, loader vector.Loader) error {
			for column, c := range d.Columns() {
				v, err := loader.Load(column, nil, nil)
				noError(t, err)
				for i := 0; i < n && !c.Type.Kind.IsNested(); i += 1 + n/20 {
					test := format.Condition{Column: column, Values: []vector.Value{v.Value(i)}}
					if v.IsNull(i) {
						test = format.Condition{Column: column, Relation: format.IsNull}
					}
					stripe := r.(*reader).claimed
					if probe.claimed != stripe {
						probe.claimed, probe.stripe = stripe, nil
					}
					probe.scan.options.Conditions = []format.Condition{test}
					noError(t, probe.findSkipped())
					if f := probe.file; rulesOut(f.ofStripe(stripe, column, probe.scan.readings[column]), stripe.Rows, test) ||
						probe.skipped != nil && probe.skipped[(first+int64(i)-stripe.First)/f.Stride] {
						t.Fatalf("the value %s of %s is ruled out", v.Value(i), c.Name)
					}
				}
			}
			first += int64(n)
			return nil
		})
		noError(t, err)
	}
}
