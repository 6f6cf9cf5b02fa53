package orc

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/internal/testing/testenv"
	"github.com/mrql/mrql/vector"
)

// readAny reads a file that may be damaged. It must give all the rows that its footer counts, or an error that names it.
func readAny(t *testing.T, data []byte, options format.ScanOptions) error {
	d, err := Open(t.Context(), callOf(nil, data))
	if err == nil && d.EstimatedRows() <= 10_000 && len(d.Columns()) <= 100 {
		var lines []string
		if lines, err = scanRows(t.Context(), d, options, nil); err == nil && options.Conditions == nil && int64(len(lines)) != d.EstimatedRows() {
			t.Fatalf("it gives %d of %d rows", len(lines), d.EstimatedRows())
		}
		for column := range d.Columns() {
			d.(*dataset).Statistics(t.Context(), column)
		}
	}
	if err != nil {
		wantError(t, err, "f.orc")
	}
	return err
}

func TestTruncatedFileIsAnError(t *testing.T) {
	for _, name := range []string{"all.none", "arrow.zstd"} {
		data := fixture(t, name)
		for size := len(data) - 1; size >= 0; size -= 1 + (len(data)-size)/testenv.Pick(8, 100) {
			if readAny(t, data[:size], format.ScanOptions{}) == nil {
				t.Fatalf("%d bytes of %s are read", size, name)
			}
		}
	}
}

func TestJoinedFilesAreAnError(t *testing.T) {
	data := fixture(t, "narrow")
	wantError(t, readAny(t, slices.Concat(data, data), format.ScanOptions{}), "joined")
}

func TestDamagedBytes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, name := range []string{"all.none", "all.lzo", "all.v11", "arrow.none"} {
		whole := fixture(t, name)
		for range testenv.Pick(4, 150) {
			data := slices.Clone(whole)
			data[random.IntN(len(data))] = byte(random.Uint32())
			_ = readAny(t, data, format.ScanOptions{SplitSize: 13}) // not all damage shows
		}
	}
}

func FuzzFile(f *testing.F) {
	for _, name := range []string{"all.none", "all.lzo", "all.v11", "all.snappy", "arrow.none", "times.PST", "misfits", "wide"} {
		f.Add(fixture(f, name), uint8(0))
	}
	f.Fuzz(func(t *testing.T, data []byte, split uint8) {
		options := format.ScanOptions{SplitSize: int(split) / 2 * 11}
		if split%2 == 1 {
			options.Conditions = []format.Condition{{Relation: format.Greater, Values: []vector.Value{vector.IntValue(20)}}}
		}
		_ = readAny(t, data, options) // it checks the error
	})
}
