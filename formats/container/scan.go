package container

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"sync/atomic"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/vector"
)

// defaultSplitSize holds many blocks, since the one across a split's end is also searched by the next split.
const defaultSplitSize = 2 << 20

// part is the range of one file that a scan reads.
type part struct {
	file     int
	from, to int64
	step     int64 // the size of a split
	end      int   // the number of splits up to the part's end
}

type scan struct {
	*dataset
	ctx     context.Context
	options format.ScanOptions
	as      []format.Reading
	used    format.UsedColumns
	parts   []part
	claimed atomic.Int64
	failed  atomic.Bool
}

func (d *dataset) Scan(ctx context.Context, options format.ScanOptions) (format.Scan, error) {
	return d.newScan(ctx, options), nil
}

func (d *dataset) newScan(ctx context.Context, options format.ScanOptions) *scan {
	options.SplitSize, options.BatchSize = cmp.Or(options.SplitSize, defaultSplitSize), cmp.Or(options.BatchSize, format.BatchSize)
	s := &scan{dataset: d, ctx: ctx, options: options, as: d.ScanReadings(options), used: options.UsedColumns()}
	add := func(file int) {
		f := d.Files[file]
		if from, to := max(options.From, f.Start), cmp.Or(options.To, f.Length); from < to {
			p := part{file: file, from: from, to: to, step: int64(options.SplitSize)}
			if !f.isSplittable() {
				p.step = to - from
			}
			p.end = s.Splits() + p.splits()
			s.parts = append(s.parts, p)
		}
	}
	for _, file := range options.Files {
		add(file)
	}
	for file := 0; options.Files == nil && file < len(d.Files); file++ {
		add(file)
	}
	return s
}

func (p part) splits() int { return int((p.to-p.from-1)/p.step) + 1 }

func (s *scan) Splits() int {
	if len(s.parts) == 0 {
		return 0
	}
	return s.parts[len(s.parts)-1].end
}

func (s *scan) Close() error { return nil }

func (s *scan) NewReader() format.Reader { return &reader{scan: s} }

// eachBatch reads the whole scan on this goroutine.
func (s *scan) eachBatch(emit func(rows int, loader vector.Loader) error) error {
	r := s.NewReader()
	defer r.Close()
	for _, _, ok := r.Next(); ok; _, _, ok = r.Next() {
		if _, err := r.Read(emit); err != nil {
			return err
		}
	}
	return nil
}

// reader reads splits for one goroutine.
type reader struct {
	*scan
	split part
	file  *file // the one that is open
	raw   interface {
		io.ReaderAt
		Close()
	}
	in      Input
	layout  *layout
	decoder Decoder
	rows    int // in the batch
}

func (r *reader) Next() (split, file int, ok bool) {
	if r.failed.Load() { // before claiming, since a split that is claimed must be read
		return 0, 0, false
	}
	if split = int(r.claimed.Add(1) - 1); split >= r.Splits() {
		return 0, 0, false
	}
	i, _ := slices.BinarySearchFunc(r.parts, split+1, func(p part, end int) int { return cmp.Compare(p.end, end) })
	p := r.parts[i]
	from := p.from + int64(split-p.end+p.splits())*p.step
	r.split = part{file: p.file, from: from, to: from + min(p.step, p.to-from)}
	return split, p.file, true
}

func (r *reader) Read(emit func(rows int, loader vector.Loader) error) (bytes int64, err error) {
	if err = r.open(r.Files[r.split.file]); err == nil {
		err = r.decode(emit)
	}
	if err != nil {
		r.failed.Store(true)
	}
	return r.split.to - r.split.from, err
}

func (r *reader) open(f *file) error {
	if r.file == f {
		return nil
	}
	if r.Close(); f.IsPipe() {
		raw, err := f.OpenRandom(r.ctx)
		if err != nil {
			return err
		}
		r.raw = raw
	} else {
		raw, err := f.OpenHandle()
		if err != nil {
			return f.WrapError(err)
		}
		r.raw = raw
	}
	r.file = f
	if l := &r.Layouts[f.Layout]; r.layout != l {
		used := make([]bool, l.Fields.Count)
		for _, field := range r.used.In(l.Fields) {
			used[field] = true
		}
		decoder, err := l.Header.NewDecoder(used, r.options.BatchSize)
		if err != nil {
			return f.WrapError(err)
		}
		r.layout, r.decoder = l, decoder
	}
	return nil
}

func (r *reader) decode(emit func(rows int, loader vector.Loader) error) error {
	var refused error // by emit
	var before int64  // the split's rows before the batch
	r.in.reset(r.ctx, r.file, r.raw, r.split.from, r.split.to)
	found, err := r.in.findMark()
	if found {
		err = r.decoder.Decode(&r.in, func(rows int) error {
			if r.rows, refused = rows, r.ctx.Err(); refused == nil {
				refused = emit(rows, r)
			}
			if refused == nil {
				before += int64(rows)
			}
			return refused
		})
	}
	if e, ok := errors.AsType[*vector.RowError](refused); ok && e.Row >= 0 && e.Row < r.rows {
		return &format.DataError{File: r.file.Path, Row: r.rowNumber(before + int64(e.Row)), Err: e.Err}
	}
	if refused != nil {
		return refused
	}
	// A decompressor may have taken a failure to read for damage.
	if err = cmp.Or(r.in.failure, err); err == nil && found {
		err = r.in.checkNextSplit()
	}
	if err != nil {
		return r.file.WrapError(err)
	}
	return nil
}

// rowNumber returns the place in its file, from 1, of a row of the split, or 0 if that cannot be had. It reads all that comes before.
func (r *reader) rowNumber(row int64) int64 {
	earlier := r.newScan(r.ctx, format.ScanOptions{InputSplit: format.InputSplit{Files: []int{r.split.file}, To: r.split.from}, Used: []int{}})
	if r.options.Speculative || earlier.eachBatch(func(rows int, _ vector.Loader) error { row += int64(rows); return nil }) != nil {
		return 0
	}
	return row + 1
}

func (r *reader) Close() {
	if r.file != nil {
		r.raw.Close()
		r.file = nil
	}
}

func (r *reader) Load(column int, rows []int32, scratch *vector.Vector) (*vector.Vector, error) {
	as, field := Reading(r.as[column]), r.layout.Fields.Field(column)
	if field < 0 {
		scratch.Fill(vector.NullValue(as.Type), Count(rows, r.rows))
		return scratch, nil
	}
	err := r.decoder.Load(field, as, rows, scratch)
	if err == nil {
		return scratch, nil
	}
	c := r.Column(column)
	text, isMisfit := errors.AsType[Misfit](err)
	switch cell := (format.Cell{File: r.file.Path, Column: c.Name, Text: string(text)}); {
	case !isMisfit:
		return nil, r.file.WrapError(format.InColumn(err, c.Name))
	case c.Inferred:
		return nil, &format.TypeError{Cell: cell, Guess: as.Type}
	default:
		return nil, format.Misfit(cell, "", c.Type)
	}
}

// Count returns how many rows are listed, where nil stands for all of a batch.
func Count(rows []int32, all int) int {
	if rows == nil {
		return all
	}
	return len(rows)
}
