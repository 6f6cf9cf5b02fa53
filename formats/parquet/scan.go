package parquet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/input"
	"github.com/mrql/mrql/internal/kernels/primitive"
	"github.com/mrql/mrql/internal/spill"
	"github.com/mrql/mrql/vector"
)

// defaultSplitRows shares a large row group among the cores, and leaves DuckDB's whole.
const defaultSplitRows = 1 << 17

// claim is the splits of one row group.
type claim struct {
	file, group int
	rows        int64
	end         int // the number of splits up to the group's end
}

type scan struct {
	*dataset
	ctx       context.Context
	readings  []reading
	options   format.ScanOptions
	used      format.UsedColumns
	splitRows int64
	batchSize int
	claims    []claim
	claimed   atomic.Int64
	failed    atomic.Bool
	deletes   deletes
}

func (d *dataset) Scan(ctx context.Context, options format.ScanOptions) (format.Scan, error) {
	if options.Sample { // no other footer is needed
		first := max(slices.IndexFunc(d.Files, func(f format.ListedFile) bool { return f.Rows > 0 }), 0)
		options.Files = []int{first}[:min(d.count(), 1)]
	}
	return d.newScan(ctx, options)
}

func (d *dataset) newScan(ctx context.Context, options format.ScanOptions) (*scan, error) {
	s := &scan{dataset: d, ctx: ctx, readings: d.ScanReadings(options), options: options, used: options.UsedColumns(), batchSize: cmp.Or(options.BatchSize, format.BatchSize)}
	// A split's size in bytes depends on the columns, so it is taken for a number of rows.
	s.splitRows = int64(cmp.Or(options.SplitSize, defaultSplitRows))
	err := d.eachGroup(ctx, options, func(index int, f *file, group int, wanted bool) {
		if c := (claim{file: index, group: group, rows: f.Groups[group].Rows}); wanted {
			s.claims = append(s.claims, c)
			s.deletes.expect(f, s.splitsOf(c))
		}
	})
	slices.SortFunc(s.claims, func(a, b claim) int { return cmp.Or(a.file-b.file, a.group-b.group) })
	for i, splits := 0, 0; i < len(s.claims); i++ {
		splits += s.splitsOf(s.claims[i])
		s.claims[i].end = splits
	}
	return s, err
}

func (s *scan) splitsOf(c claim) int { return int((c.rows + s.splitRows - 1) / s.splitRows) }

func (s *scan) Splits() int {
	if len(s.claims) == 0 {
		return 0
	}
	return s.claims[len(s.claims)-1].end
}

func (s *scan) Close() error { return nil }

func (s *scan) NewReader() format.Reader { return s.newReader() }

func (s *scan) newReader() *reader {
	r := &reader{scan: s, columns: make([]*columnReader, len(s.readings)), fitting: map[int]fit{}}
	r.batcher.Reader = r
	return r
}

// reader reads splits for one goroutine. It reads a column only when a batch asks for it.
type reader struct {
	scan        *scan
	index       int // of the file
	footerError error
	file        *file
	open        *input.Random // nil until a column is needed
	group       *group
	indexed     *group     // the last for which skipped was worked out
	skipped     []rowRange // those of the group that fail a condition, and are yet to be passed
	from, to    int64      // the rows of the split, within the group
	row         int64      // the first of the batch
	rows        int        // in the batch
	bytes       int64
	columns     []*columnReader
	probe       cursor // for dictionaries that may rule out a group
	stored      []byte // a page before it is decompressed
	fitting     map[int]fit
	readError   error

	batcher format.Batcher
	sizes   []format.ColumnSize
	page    int // see pageMemory

	byPosition, byKey  primitive.Mask // the deleted rows of the file, and those of the split
	live               []int32        // the rows of the batch that are not deleted; nil for all
	liveBuffer, picked []int32
	marked             primitive.Mask
}

// fit says whether all that a column holds in a row group is sure to fit its type.
type fit struct {
	group *group
	fits  bool
}

func (r *reader) Next() (split, file int, ok bool) {
	s := r.scan
	if s.failed.Load() { // before claiming, since a split that is claimed must be read
		return 0, 0, false
	}
	if split = int(s.claimed.Add(1) - 1); split >= s.Splits() {
		return 0, 0, false
	}
	i, _ := slices.BinarySearchFunc(s.claims, split+1, func(c claim, end int) int { return cmp.Compare(c.end, end) })
	c := s.claims[i]
	if r.file == nil || r.index != c.file {
		r.closeFile()
		if r.file, r.footerError = s.footer(s.ctx, c.file); r.footerError != nil {
			s.failed.Store(true)
			return split, c.file, true
		}
	}
	r.index, r.group = c.file, &r.file.Groups[c.group]
	r.from = int64(split-c.end+s.splitsOf(c)) * s.splitRows
	r.to = min(r.from+s.splitRows, c.rows)
	return split, c.file, true
}

func (r *reader) Read(emit func(rows int, loader vector.Loader) error) (bytes int64, err error) {
	if r.footerError != nil {
		return 0, r.footerError
	}
	if r.bytes = 0; r.indexed != r.group {
		r.indexed = r.group
		r.startGroup()
		r.skipped, err = r.excludedRows()
	}
	if err == nil {
		err = r.findDeleted()
	}
	r.batcher.StartSplit()
	for r.row = r.from; err == nil; r.row += int64(r.rows) {
		end := r.skip()
		if end <= r.row {
			break
		}
		if r.rows, err = r.batcher.Rows(r.row, end, r.to); err == nil && r.readError != nil { // the batcher passes over a column that fails
			err = r.file.WrapError(r.readError)
		}
		if err != nil {
			break
		}
		rows := r.rows
		if r.live = r.liveRows(); r.live != nil {
			rows = len(r.live)
		}
		if err = r.scan.ctx.Err(); err == nil && rows > 0 {
			err = emit(rows, r)
		}
		if e, ok := errors.AsType[*vector.RowError](err); ok && e.Row >= 0 && e.Row < rows {
			if r.live != nil {
				e.Row = int(r.live[e.Row])
			}
			err = &format.DataError{File: r.file.Path, Row: r.rowNumber(e.Row), Err: e.Err}
		}
	}
	if err != nil {
		r.scan.failed.Store(true)
	}
	return r.bytes, err
}

// skip moves past rows that are skipped, and returns where the next such rows start, or the split ends.
func (r *reader) skip() (end int64) {
	for len(r.skipped) > 0 && r.skipped[0].from <= r.row {
		if r.row = max(r.row, r.skipped[0].to); r.row > r.to { // the next split may start within it
			return r.to
		}
		r.skipped = r.skipped[1:]
	}
	if len(r.skipped) > 0 {
		return min(r.to, r.skipped[0].from)
	}
	return r.to
}

// rowNumber returns the place in its file, from 1, of a row of the batch.
func (r *reader) rowNumber(row int) int64 { return r.group.First + r.row + int64(row) + 1 }

// idleColumns lets a query's later scans use the buffers of its earlier ones, since fresh memory is slow to touch.
var idleColumns = sync.Pool{New: func() any { return new(columnReader) }}

func (r *reader) Close() {
	for column := range r.columns {
		r.Release(column)
	}
	r.batcher.Close()
	r.closeFile()
}

// Release implements format.ColumnReader.
func (r *reader) Release(column int) {
	if c := r.columns[column]; c != nil {
		c.close()
		r.columns[column] = nil
		idleColumns.Put(c)
	}
}

func (r *reader) closeFile() {
	if r.open != nil {
		r.open.Close()
		r.open = nil
	}
}

func (r *reader) leastRead() int { return r.file.LeastRead() }

func (r *reader) failure() error { return r.readError }

func (r *reader) pageMemory() int { return r.page }

func (r *reader) checkSize(thing string, size int) error { return r.file.CheckSize(thing, size) }

func (r *reader) newSpillFile() (spill.File, error) { return r.file.NewSpillFile() }

func (r *reader) shared(n int) []byte {
	r.stored = padded(r.stored, n)
	return r.stored
}

// ReadAt reads the file for the cursors, and counts the bytes.
func (r *reader) ReadAt(p []byte, offset int64) (n int, err error) {
	if r.open == nil {
		if r.open, err = r.file.OpenRandom(r.scan.ctx); err != nil {
			r.readError = cmp.Or(errors.Unwrap(err), err)
			return 0, r.readError
		}
	}
	n, err = r.open.ReadAt(p, offset)
	if r.bytes += int64(n); n < len(p) {
		r.readError = err
	}
	return n, err
}

func (r *reader) reader(column int) *columnReader {
	if r.columns[column] == nil {
		r.columns[column] = idleColumns.Get().(*columnReader)
	}
	return r.columns[column]
}

func (r *reader) load(column int) (*columnReader, error) {
	c := r.reader(column)
	return c, c.load(r, r.file.column(column), r.scan.readings[column])
}

func (r *reader) Load(column int, rows []int32, scratch *vector.Vector) (*vector.Vector, error) {
	if rows = vector.Compose(&r.picked, r.live, rows); r.batcher.IsSpilled(column) {
		return r.batcher.Spilled(column, r.row, r.rows, rows, scratch)
	}
	c, err := r.load(column)
	if err != nil {
		return nil, r.fault(err, column)
	}
	if v := c.convertPlain(rows, scratch); v != nil {
		return v, nil
	}
	if row, found := c.firstConflict(rows); found {
		return nil, r.conflict(column, row)
	}
	return c.selected(rows, scratch), nil
}

// LoadCodes implements vector.CodeLoader. It leaves any error for Load to find again.
func (r *reader) LoadCodes(column int, rows []int32, scratch *vector.Vector) (*vector.DictionaryEncoding, *vector.Vector) {
	if r.batcher.IsSpilled(column) {
		return nil, nil
	}
	c, err := r.load(column)
	if err != nil || !c.coded {
		return nil, nil
	}
	d := &c.leaves[0].dictionary
	return scratch.SelectCodes(&d.DictionaryEncoding, vector.Compose(&r.picked, r.live, rows)), &d.nullable
}

// MaySkip implements vector.Skipper.
func (r *reader) MaySkip(column int) bool {
	if r.fitting[column].group != r.group {
		r.fitting[column] = fit{r.group, r.file.fits(r.group, column, r.scan.readings[column])}
	}
	return r.fitting[column].fits
}

func (r *reader) fault(err error, column int) error {
	return r.file.WrapError(format.InColumn(err, r.scan.Column(column).Name))
}

// conflict returns the error for a value that the column's type cannot hold.
func (r *reader) conflict(column, row int) error {
	var c columnReader
	defer c.close()
	n, as := r.file.column(column), reading{Type: vector.Varchar.Type(), Declared: true}
	err := c.start(r, n, as)
	for _, l := range c.leaves {
		l.measured = true
	}
	if err == nil {
		err = c.load(r, n, as)
	}
	if err != nil {
		return r.fault(err, column)
	}
	cell := format.Cell{File: r.file.Path, Column: r.scan.Column(column).Name, Text: string(c.selected(nil, nil).Text(row))}
	if as := r.scan.Column(column); !as.Inferred || as.Type.Kind == vector.JSON {
		return format.Misfit(cell, fmt.Sprintf(", in row %d,", r.rowNumber(row)), r.scan.readings[column].Type)
	}
	return &format.TypeError{Cell: cell, Guess: r.scan.readings[column].Type}
}
