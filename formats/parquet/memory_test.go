package parquet

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/internal/spill"
	"github.com/mrql/mrql/internal/system/tempfile"
	"github.com/mrql/mrql/internal/testing/vectortest"
	"github.com/mrql/mrql/vector"
)

func openWithin(t testing.TB, memory int64, data []byte) format.Dataset {
	d := mustOpen(t, data)
	f := d.(*dataset).Files[0]
	f.Memory, f.TempDir = memory, t.TempDir()
	return d
}

// With a few bytes every page is streamed, and every column but the first is spilled.
func TestEveryEncodingReadsTheSameInLittleMemory(t *testing.T) {
	for _, data := range damageSeeds(t) {
		want := rowsOf(t, mustOpen(t, data), format.ScanOptions{})
		for _, memory := range []int64{6, 300_000} {
			wantLines(t, rowsOf(t, openWithin(t, memory, data), format.ScanOptions{SplitSize: 701, BatchSize: 97}), want...)
		}
	}
}

func TestWhatIsSpilledWhileWritingReadsBack(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	for _, compression := range []string{"", "zstd", "gzip", "none"} {
		files, rows := 0, randomRows(r, 500)
		data := writtenWith(t, format.TableOptions{Compression: compression, Workers: 2, RowGroupSize: 30, Memory: 1000, NewFile: func() (spill.File, error) {
			files++
			return tempfile.Create(t.TempDir())
		}}, rows)
		if files != 2 {
			t.Errorf("%d files were made, and not one for pages and one for the footer", files)
		}
		wantLines(t, rowsOf(t, openWithin(t, 6, data), format.ScanOptions{SplitSize: 17}), vectortest.Rows(rows)...)
	}
}

func TestBatchesAreBoundedWhereFewRowsAreLong(t *testing.T) {
	const n, long = 5000, 100_000
	for _, variety := range []int{12, n} { // with a dictionary, and without
		texts, numbers := vector.New(vector.Varchar.Type(), n), vector.New(vector.ListType(vector.BigInt.Type()), n)
		numbers.Elements().Fill(vector.IntValue(7), long/8)
		for i := range n {
			switch numbers.Spans[i].End = uint32(i % 3); {
			case i%7 == 0:
				texts.SetNull(i)
			case i/40 == 60:
				texts.SetText(i, []byte(fmt.Sprint(i%variety, strings.Repeat("x", long))))
			case i/40 == 90:
				numbers.Spans[i].End = long / 8
				fallthrough
			default:
				texts.SetText(i, []byte(fmt.Sprint(i%variety)))
			}
		}
		rows := vectortest.Batch(texts, numbers)
		for _, memory := range []int64{60_000, 10_000_000} {
			batches, row := 0, 0
			noError(t, scanAll(t, openWithin(t, memory, written(t, "zstd", rows)), format.ScanOptions{SplitSize: 2420}, func(b *vector.Batch) error {
				if batches++; b.Size() > 3*vector.BatchBytes {
					t.Errorf("a batch has %d bytes", b.Size())
				}
				for i := range b.Len {
					if !bytes.Equal(b.Columns[0].Text(i), texts.Text(row)) && !texts.IsNull(row) || b.Columns[1].Spans[i].Len() != numbers.Spans[row].Len() {
						t.Fatalf("row %d differs", row)
					}
					row++
				}
				return nil
			}))
			if row != n || batches > 100 {
				t.Errorf("%d rows came in %d batches", row, batches)
			}
		}
	}
}

func TestAValueThatCannotFitIsRefused(t *testing.T) {
	data := written(t, "", vectortest.Batch(vector.TextValue(strings.Repeat("x", 9<<20)).Repeat(1)))
	err := scanAll(t, openWithin(t, 1<<20, data), format.ScanOptions{}, func(*vector.Batch) error { return nil })
	if want := "a value takes 9 MB, and must be held whole; that needs --memory 29MB, in column a"; err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("the error is %v", err)
	}
}
