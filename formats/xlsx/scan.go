package xlsx

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/infer"
	"github.com/mrql/mrql/internal/spill"
	"github.com/mrql/mrql/vector"
)

// dataset is tables whose cells have all been seen, so that no type is a guess.
type dataset struct {
	Tables   []*table
	Schema   []format.Column
	Readings []infer.Reading // of each column, but for the hidden ones at the end
	Unmerged []int           // for each of those, the column whose cells it has
	Guesses  []format.Field
	Rows     int64

	loading sync.Mutex `codec:"-"`
	store   *store     `codec:"-"`
}

// CodecTypes lists the types that a dataset holds in interfaces, for the codec.
func CodecTypes() []any { return []any{(*dataset)(nil)} }

func (d *dataset) Columns() []format.Column { return slices.Clone(d.Schema) }

func (d *dataset) InferredOptions() []format.Field { return d.Guesses }

func (d *dataset) InferSchema(context.Context, []int, int) (changed bool, _ error) { return false, nil }

func (d *dataset) EstimatedRows() int64 { return d.Rows }

// Splittable is true, since workers share the blocks of a sheet.
func (d *dataset) Splittable() bool { return true }

// Free lets go of the cells.
func (d *dataset) Free() {
	d.loading.Lock()
	defer d.loading.Unlock()
	if d.store != nil {
		d.store.blocks.Close()
	}
	for _, t := range d.Tables {
		t.isLoaded = false
	}
	d.store = nil
}

// split is one block of a table.
type split struct{ file, block int }

type scan struct {
	*dataset
	ctx       context.Context
	texts     []format.CellText
	batchSize int
	splits    []split
	claimed   atomic.Int64
	failed    atomic.Bool
}

func (d *dataset) Scan(ctx context.Context, options format.ScanOptions) (format.Scan, error) {
	const mostCells = 1 << 17 // of a batch, with the empty ones
	width := len(d.Schema)
	if options.Used != nil {
		width = len(options.Used)
	}
	s := &scan{dataset: d, ctx: ctx, texts: options.Texts, batchSize: min(cmp.Or(options.BatchSize, format.BatchSize), mostCells/(width+1)+1)}
	d.loading.Lock()
	defer d.loading.Unlock()
	for file, t := range d.Tables {
		if options.Files != nil && !slices.Contains(options.Files, file) {
			continue
		}
		if d.store == nil {
			d.store = storeFor(t.File)
		}
		if !t.isLoaded {
			if err := t.load(ctx, d.store); err != nil {
				return nil, err
			}
		}
		for block := range t.blocks {
			s.splits = append(s.splits, split{file, block})
		}
	}
	return s, nil
}

func (s *scan) NewReader() format.Reader { return &reader{scan: s} }
func (s *scan) Splits() int              { return len(s.splits) }
func (s *scan) Close() error             { return nil }

type reader struct {
	scan *scan
	split
	batch batch

	byRow, chosen []int32 // cells of the batch
	texts         infer.Texts
	written       vector.Vector
}

func (r *reader) Next() (split, file int, ok bool) {
	if r.scan.failed.Load() { // before claiming, since a split that is claimed must be read
		return 0, 0, false
	}
	if split = int(r.scan.claimed.Add(1) - 1); split >= len(r.scan.splits) {
		return 0, 0, false
	}
	r.split = r.scan.splits[split]
	return split, r.file, true
}

func (r *reader) Read(emit func(rows int, loader vector.Loader) error) (bytes int64, err error) {
	t := r.scan.Tables[r.file]
	err = r.batch.read(t, r.block, r.scan.batchSize, func() error {
		if err := r.scan.ctx.Err(); err != nil {
			return err
		}
		err := emit(len(r.batch.numbers), r)
		if e, ok := errors.AsType[*vector.RowError](err); ok && e.Row >= 0 && e.Row < len(r.batch.numbers) {
			return &format.DataError{File: t.File.Path, Row: int64(r.batch.numbers[e.Row] + 1), Err: e.Err}
		}
		return err
	})
	if err != nil {
		r.scan.failed.Store(true)
	}
	return int64(spill.List{t.blocks[r.block].Block}.Size()), err
}

// cells returns the cells that some rows, or all, have at a place.
func (r *reader) cells(place int, rows []int32, without traits) []int32 {
	b := &r.batch
	r.byRow = vector.Resize(r.byRow, len(b.numbers))
	clear(r.byRow)
	for at := b.chainAt(place).first; at != 0; at = b.cells[at].next {
		if !b.cells[at].has(without) {
			r.byRow[b.cells[at].row] = at
		}
	}
	if rows == nil {
		return r.byRow
	}
	r.chosen = r.chosen[:0]
	for _, row := range rows {
		r.chosen = append(r.chosen, r.byRow[row])
	}
	return r.chosen
}

func (r *reader) Load(column int, rows []int32, scratch *vector.Vector) (_ *vector.Vector, err error) {
	d := r.scan.dataset
	t, asWritten, without := d.Tables[r.file], column >= len(d.Schema), traits(0)
	if asWritten {
		column = r.scan.texts[column-len(d.Schema)].From
	} else if column >= len(d.Readings) {
		column, without = d.Unmerged[column-len(d.Readings)], isRepeat
	}
	c, reading, place := &d.Schema[column], &d.Readings[column], t.place(column)
	if fault := t.Faults[place]; fault != "" {
		return nil, &format.DataError{File: t.File.Path, Err: errors.New(fault)}
	}
	if r.texts.Vector = &r.written; asWritten || c.Type.Kind == vector.Varchar {
		r.texts.Vector = scratch
	}
	cells := r.cells(place, rows, without)
	switch r.batch.texts(&r.texts, cells, reading.Type.Kind != vector.Varchar); {
	case asWritten:
	case reading.Type.Kind == vector.Varchar:
		if reading.Convert(r.texts.Vector, &r.texts, nil); c.Type.Kind == vector.Interval {
			convertDurations(scratch, r.texts.Vector)
		}
	default:
		reading.Convert(scratch, &r.texts, func(i int) bool {
			row := r.batch.numbers[r.batch.cells[cells[i]].row]
			err = format.Cell{File: t.File.Path, Line: int64(row + 1), Column: c.Name, Text: string(r.texts.Text(i)), Advice: reading.Advice()}.Errorf(" is not a %s", c.Type)
			return false
		})
	}
	return scratch, err
}

func (r *reader) Close() {}
