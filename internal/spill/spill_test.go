package spill

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mrql/mrql/internal/kernels/rowsort"
	"github.com/mrql/mrql/internal/system/tempfile"
	"github.com/mrql/mrql/internal/testing/vectortest"
	"github.com/mrql/mrql/vector"
)

func newWorkspace(t *testing.T, budget int64, memory int) Workspace {
	dir := t.TempDir()
	store := NewStore(NewBudget(budget), func() (File, error) { return tempfile.Create(dir) })
	t.Cleanup(store.Close)
	return Workspace{Store: store, Memory: memory, BatchSize: 7, Spilled: new(atomic.Int64)}
}

func randomBatch(r *rand.Rand, rows, variety int) *vector.Batch {
	b := &vector.Batch{Len: rows}
	for _, t := range vectortest.Types {
		b.Columns = append(b.Columns, vectortest.Random(r, t, rows, variety))
	}
	return b
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func rowsOf(rows Rows) (texts []string, _ error) {
	err := rows(func(b *vector.Batch) error {
		texts = append(texts, vectortest.Rows(b)...)
		return nil
	})
	return texts, err
}

func store(w Workspace, b *vector.Batch) List {
	scatter := w.NewScatter(1)
	for from := 0; from < b.Len; from += 9 {
		must(0, scatter.Add(b.Slice(from, min(from+9, b.Len)), nil))
	}
	return must(scatter.Close())[0]
}

func TestScatterKeepsEveryRowAndGivesEverythingBack(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, budget := range []int64{0, 5000, 1 << 30} {
		for _, memory := range []int{0, 3000, 1 << 20} {
			w := newWorkspace(t, budget, memory)
			scatter, want := w.NewScatter(5), make([][]string, 5)
			for range 20 {
				b := randomBatch(r, 1+r.IntN(40), 100)
				numbers := make([]uint32, b.Len)
				for i, row := range vectortest.Rows(b) {
					numbers[i] = r.Uint32N(4)
					want[numbers[i]] = append(want[numbers[i]], row)
				}
				must(0, scatter.Add(b, numbers))
			}
			sorter := Sorter{Workspace: w, Context: context.Background()}
			for number, list := range must(scatter.Close()) {
				if got := must(rowsOf(sorter.Unsorted(list))); !slices.Equal(got, want[number]) {
					t.Fatalf("budget %d, memory %d, partition %d:\n got %q\nwant %q", budget, memory, number, got, want[number])
				}
				w.Free(list)
			}
			if spilled := w.Spilled.Load() > 0; spilled != (budget < 1<<30) || len(w.files) > 0 || w.budget.left.Load() != budget {
				t.Errorf("budget %d: spilled %v, %d files open, %d bytes left", budget, spilled, len(w.files), w.budget.left.Load())
			}
		}
	}
}

func TestLongRowKeepsItsPlaceAndIsNotCopiedToARun(t *testing.T) {
	w := newWorkspace(t, 0, 1<<30)
	scatter, want := w.NewScatter(2), []string{"before", strings.Repeat("x", vector.BatchBytes), "after"}
	for _, text := range want {
		must(0, scatter.Add(vectortest.Batch(vector.TextValue(text).Repeat(1)), []uint32{1}))
	}
	if held := cap(scatter.runs[0].Columns[0].Data); held >= vector.BatchBytes {
		t.Errorf("the run has grown to %d bytes", held)
	}
	var got []string
	must(0, new(Reader).Each(must(scatter.Close())[1], func(b *vector.Batch) error {
		for row := range b.Len {
			got = append(got, string(b.Columns[0].Text(row)))
		}
		return nil
	}))
	if !slices.Equal(got, want) {
		t.Errorf("got %.10q", got)
	}
}

func TestBlocksHoldEveryWidthAndPrefix(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	var reader Reader
	for _, budget := range []int64{0, 1 << 30} {
		w := newWorkspace(t, budget, 0)
		writer := w.NewWriter(w.Spilled)
		for bits := range 65 {
			rows := 1 + r.IntN(20)
			ints, texts := vector.New(vector.BigInt.Type(), rows), vector.New(vector.Varchar.Type(), rows)
			least := int64(r.Uint64())
			for row := range rows {
				ints.Ints[row] = least + int64(r.Uint64()>>(64-bits))
				texts.SetText(row, []byte("https://example.com/a/prefix/that/all/texts/share"[:bits%45]+"\x00\x00 and a tail of some length"[:r.IntN(1+bits%28)]))
			}
			if bits%2 == 0 {
				texts.Data = slices.Clip(texts.Data)
			}
			b := vectortest.Batch(texts, ints, texts)
			block := must(writer.Keep(b))
			if got, want := vectortest.Rows(must(reader.Read(block))), vectortest.Rows(b); !slices.Equal(got, want) || block.size != b.Size() {
				t.Fatalf("%d bits, %d bytes of %d:\n got %q\nwant %q", bits, block.size, b.Size(), got, want)
			}
		}
	}
}

func TestBlocksTakeOnlyTheBytesThatDiffer(t *testing.T) {
	const rows = 1000
	w, b := newWorkspace(t, 0, 0), vectortest.Batch(vector.New(vector.BigInt.Type(), rows), vector.New(vector.Varchar.Type(), rows))
	for row := range rows {
		b.Columns[0].Ints[row] = int64(5_000_000_000 + row)
		b.Columns[1].SetText(row, fmt.Appendf(nil, "https://example.com/order-%03d", row))
	}
	b.Columns[1].Grow(0, 0)
	if must(w.NewWriter(w.Spilled).Keep(b)); w.Spilled.Load() > (2+3)*rows+70 {
		t.Errorf("%d rows take %d bytes", rows, w.Spilled.Load())
	}
}

func TestSortInPiecesEqualsSortInMemory(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 40 {
		w := newWorkspace(t, r.Int64N(50_000), r.IntN(8000))
		b := randomBatch(r, r.IntN(400), 1+r.IntN(1<<r.IntN(9)))
		keys := []rowsort.Key{{Column: r.IntN(len(b.Columns)), Descending: r.IntN(2) == 0}, {Column: r.IntN(len(b.Columns))}}
		var want vector.Batch
		want.Gather(b, new(rowsort.Sorter).Sort(b, keys))
		blocks, got := store(w, b), new(vector.Batch)
		sorter := Sorter{Workspace: w, Context: context.Background()}
		must(0, sorter.SortRanges(blocks, keys, func(sorted Rows) error {
			start := got.Len
			err := sorted(func(b *vector.Batch) error { got.Append(b, nil); return nil })
			if start > 0 && rowsort.Compare(keys, got, start-1, got, start) == 0 {
				t.Errorf("a key is in two ranges, at row %d", start)
			}
			return err
		}))
		if !slices.Equal(vectortest.Rows(got), vectortest.Rows(&want)) {
			t.Fatalf("by %+v:\n got %q\nwant %q", keys, vectortest.Rows(got), vectortest.Rows(&want))
		}
		if w.Free(blocks); len(w.files) > 0 || w.held.Load() != 0 {
			t.Fatalf("%d files and %d bytes are left", len(w.files), w.held.Load())
		}
	}
}

func TestDamageIsFound(t *testing.T) {
	for name, damage := range map[string]func(*os.File) error{
		"a changed byte": func(f *os.File) error { _, err := f.WriteAt([]byte{0xaa}, 7); return err },
		"a lost end":     func(f *os.File) error { return f.Truncate(7) },
	} {
		blocks := store(newWorkspace(t, 0, 1<<20), vectortest.Batch(vectortest.Column(1, 2, 3)))
		must(0, damage(blocks[0].file.File.(*os.File)))
		if _, err := new(Reader).Read(blocks[0]); !errors.Is(err, errDamaged) {
			t.Errorf("%s: %v", name, err)
		}
	}
}
