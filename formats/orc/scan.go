package orc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sort"
	"sync/atomic"
	"weak"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/vector"
)

const (
	// The row index shares a stripe among the cores. A split decompresses a chunk of each stream
	// that another has too, so it is long, unless its rows must wait for those before them.
	defaultSplitRows, orderedSplitRows = 1 << 19, 1 << 17
)

// claim is the splits of one stripe.
type claim struct {
	file, stripe int
	rows         int64
	splitRows    int64
	first        int // the number of splits before it
}

type scan struct {
	*dataset
	ctx          context.Context
	options      format.ScanOptions
	readings     []reading
	used         format.UsedColumns
	claims       []claim
	splits       int
	claimed      atomic.Int64
	failed       atomic.Bool
	dictionaries dictionaries
}

func (d *dataset) Scan(ctx context.Context, options format.ScanOptions) (format.Scan, error) {
	if options.Sample { // no other footer is needed
		options.Files = []int{max(slices.IndexFunc(d.Files, func(f format.ListedFile) bool { return f.Rows > 0 }), 0)}
	}
	return d.newScan(ctx, options)
}

func (d *dataset) newScan(ctx context.Context, options format.ScanOptions) (*scan, error) {
	s := &scan{dataset: d, ctx: ctx, options: options, readings: d.ScanReadings(options), used: options.UsedColumns()}
	s.dictionaries.known = map[dictionaryKey]weak.Pointer[dictionary]{}
	return s, d.eachStripe(ctx, options, func(index int, f *file, stripe int, wanted bool) {
		if of := &f.Stripes[stripe]; wanted {
			c := claim{index, stripe, of.Rows, f.splitRows(of, options), s.splits}
			s.claims, s.splits = append(s.claims, c), s.splits+int((of.Rows+c.splitRows-1)/c.splitRows)
		}
	})
}

func (f *file) splitRows(s *stripe, options format.ScanOptions) int64 {
	rows := int64(defaultSplitRows)
	switch {
	case options.SplitSize > 0: // a split's size in bytes depends on the columns, so it is taken for a number of rows
		return int64(options.SplitSize)
	case f.Stride == 0 || f.IsRemote(): // each split would read from the start, or read ahead into the next
		return s.Rows
	case options.InOrder:
		rows = orderedSplitRows
	}
	return (rows + f.Stride - 1) / f.Stride * f.Stride
}

func (s *scan) Splits() int { return s.splits }

func (s *scan) Close() error { return nil }

func (s *scan) NewReader() format.Reader { return s.newReader() }

func (s *scan) newReader() *reader {
	r := &reader{scan: s, columns: make([]*column, len(s.readings))}
	r.batcher.Reader = r
	return r
}

// reader reads splits for one goroutine. It reads a column only when a batch asks for it.
type reader struct {
	scan *scan
	source
	room   int // the bytes that one column of a batch may take
	noRoom func() error

	index       int // of the file
	footerError error
	claimed     *stripe
	stripe      *openStripe // nil until a column is needed
	skipped     []bool      // for each entry of the row index, whether its rows fail a condition
	indexed     *stripe     // for which that was worked out
	from, to    int64       // the rows of the split, within the stripe
	row         int64       // the first of the batch
	rows        int         // in the batch
	columns     []*column
	batcher     format.Batcher
	sizes       []format.ColumnSize
}

func (r *reader) Next() (split, file int, ok bool) {
	s := r.scan
	if s.failed.Load() { // before claiming, since a split that is claimed must be read
		return 0, 0, false
	}
	if split = int(s.claimed.Add(1) - 1); split >= s.splits {
		return 0, 0, false
	}
	c := s.claims[sort.Search(len(s.claims), func(i int) bool { return s.claims[i].first > split })-1]
	if r.file == nil || r.index != c.file {
		r.Close()
		if r.file, r.footerError = s.footer(s.ctx, c.file); r.footerError != nil {
			s.failed.Store(true)
			return split, c.file, true
		}
		r.index = c.file
		r.room, r.noRoom = r.allowance("a value")
	}
	if claimed := &r.file.Stripes[c.stripe]; r.claimed != claimed {
		r.claimed, r.stripe = claimed, nil
	}
	r.from = int64(split-c.first) * c.splitRows
	r.to = min(r.from+c.splitRows, c.rows)
	return split, c.file, true
}

func (r *reader) Read(emit func(rows int, loader vector.Loader) error) (bytes int64, err error) {
	if r.footerError != nil {
		return 0, r.footerError
	}
	if r.bytes = 0; r.indexed != r.claimed {
		r.startStripe()
		if r.indexed = r.claimed; r.findSkipped() != nil {
			r.skipped = nil // reading the rows will tell what is wrong
		}
	}
	r.batcher.StartSplit()
	for r.row = r.from; err == nil; r.row += int64(r.rows) {
		end := r.skip()
		if end <= r.row {
			break
		}
		if r.rows, err = r.batcher.Rows(r.row, end, r.to); err != nil {
			break
		}
		if err = r.scan.ctx.Err(); err == nil {
			err = emit(r.rows, r)
		}
		if e, ok := errors.AsType[*vector.RowError](err); ok && e.Row >= 0 && e.Row < r.rows {
			err = &format.DataError{File: r.file.Path, Row: r.rowNumber(e.Row), Err: e.Err}
		}
	}
	if err != nil {
		r.scan.failed.Store(true)
	}
	return r.bytes, err
}

// skip moves past rows that are skipped, and returns where a batch must end.
func (r *reader) skip() (end int64) {
	end = r.to
	if stride := r.file.Stride; r.skipped != nil {
		for r.row < r.to && r.skipped[r.row/stride] {
			r.row += stride - r.row%stride
		}
		if next := r.row/stride + 1; next < int64(len(r.skipped)) && r.skipped[next] {
			end = min(end, next*stride)
		}
	}
	return end
}

// rowNumber returns the place in its file, from 1, of a row of the batch.
func (r *reader) rowNumber(row int) int64 { return r.claimed.First + r.row + int64(row) + 1 }

func (r *reader) Close() {
	r.batcher.Close()
	if r.open != nil {
		r.open.Close()
		r.open = nil
	}
}

func (r *reader) readStripeFooter() (err error) {
	if r.open == nil {
		if r.open, err = r.file.OpenRandom(r.scan.ctx); err != nil {
			return cmp.Or(errors.Unwrap(err), err) // the caller names the file
		}
	}
	if r.stripe == nil {
		r.stripe, err = r.openStripe(r.claimed)
	}
	return err
}

func (r *reader) reader(index int) (*column, error) {
	if r.columns[index] == nil {
		r.columns[index] = new(column)
	}
	return r.columns[index], r.readStripeFooter()
}

func (r *reader) load(index int) (*column, error) {
	c, err := r.reader(index)
	if err != nil {
		return nil, err
	}
	return c, c.load(r, r.file.column(index), r.scan.readings[index])
}

func (r *reader) Load(column int, rows []int32, scratch *vector.Vector) (v *vector.Vector, _ error) {
	if r.batcher.IsSpilled(column) {
		return r.batcher.Spilled(column, r.row, r.rows, rows, scratch)
	}
	c, err := r.load(column)
	if err == nil {
		v, err = c.selected(rows, scratch)
	}
	if err != nil {
		return nil, r.fault(err, column)
	}
	if row, found := c.firstMisfit(rows); found {
		return nil, r.conflict(column, row)
	}
	return v, nil
}

// LoadCodes implements vector.CodeLoader. It leaves any error for Load to find again.
func (r *reader) LoadCodes(column int, rows []int32, scratch *vector.Vector) (*vector.DictionaryEncoding, *vector.Vector) {
	if n := r.file.column(column); n == nil || !n.Kind.isText() || r.batcher.IsSpilled(column) {
		return nil, nil
	}
	c, err := r.load(column)
	if err != nil || !c.isCoded() {
		return nil, nil
	}
	return scratch.SelectCodes(&c.encoding, rows), &c.root.dictionary.nullable
}

// MaySkip implements vector.Skipper.
func (r *reader) MaySkip(column int) bool {
	return r.file.fits(r.claimed, column, r.scan.readings[column])
}

func (r *reader) fault(err error, column int) error {
	return r.file.WrapError(format.InColumn(err, r.scan.Column(column).Name))
}

// conflict returns the error for a value that the column's type cannot hold.
func (r *reader) conflict(index, row int) error {
	c := column{measured: true}
	var texts *vector.Vector
	as := r.scan.readings[index]
	err := c.load(r, r.file.column(index), as.Of(vector.Varchar.Type()))
	if err == nil {
		texts, err = c.selected(nil, nil)
	}
	if err != nil {
		return r.fault(err, index)
	}
	cell := format.Cell{File: r.file.Path, Column: r.scan.Column(index).Name, Text: string(texts.Text(row))}
	if !r.scan.Column(index).Inferred {
		return format.Misfit(cell, fmt.Sprintf(", in row %d,", r.rowNumber(row)), as.Type)
	}
	return &format.TypeError{Cell: cell, Guess: as.Type}
}
