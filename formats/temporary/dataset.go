package temporary

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/internal/spill"
	"github.com/mrql/mrql/vector"
)

// Dataset reads Rows. It carries them along when it is sent to a cluster.
type Dataset struct {
	Schema []format.Column // the last numbers the rows from 0, and is not stored
	Splits []split
	Len    int64
}

type split struct {
	FirstRow int64
	Segments []*segment
}

const segmentsPerSplit = 8

// Dataset returns the rows as one, whose last column is their number. The caller must hold them while it is in use.
func (r *Rows) Dataset(columns []format.Column) *Dataset {
	d := &Dataset{Schema: columns}
	for segments := range slices.Chunk(r.segments, segmentsPerSplit) {
		d.Splits = append(d.Splits, split{d.Len, segments})
		for _, s := range segments {
			d.Len += int64(s.Rows)
		}
	}
	if d.Splits == nil {
		d.Splits = []split{{}}
	}
	return d
}

// Columns implements format.Dataset.
func (d *Dataset) Columns() []format.Column { return slices.Clone(d.Schema) }

// InferredOptions implements format.Dataset.
func (*Dataset) InferredOptions() []format.Field { return nil }

// EstimatedRows implements format.Dataset.
func (d *Dataset) EstimatedRows() int64 { return d.Len }

// InferSchema implements format.Dataset.
func (*Dataset) InferSchema(context.Context, []int, int) (bool, error) { return false, nil }

// Extents has each split stand for a file.
func (d *Dataset) Extents() []format.Extent {
	extents := make([]format.Extent, len(d.Splits))
	for i, split := range d.Splits {
		for _, s := range split.Segments {
			extents[i].Size += int64(spill.List{s.Bytes.block}.Size())
		}
	}
	return extents
}

// Size returns the bytes of the packed rows.
func (d *Dataset) Size() (size int64) {
	for _, extent := range d.Extents() {
		size += extent.Size
	}
	return size
}

// Scan implements format.Dataset.
func (d *Dataset) Scan(ctx context.Context, options format.ScanOptions) (format.Scan, error) {
	s := &scan{ctx: ctx, columns: d.Schema, splits: d.Splits, batchSize: cmp.Or(options.BatchSize, format.BatchSize)}
	s.conditions = lists.Filter(options.Conditions, d.boundsServe)
	if options.Files != nil {
		s.splits = nil
		for _, i := range options.Files {
			s.splits = append(s.splits, d.Splits[i])
		}
	}
	return s, nil
}

type scan struct {
	ctx        context.Context
	columns    []format.Column
	splits     []split
	batchSize  int
	conditions []format.Condition
	claimed    atomic.Int64
}

func (s *scan) Splits() int { return len(s.splits) }
func (*scan) Close() error  { return nil }

func (s *scan) NewReader() format.Reader {
	return &reader{scan: s, vectors: make([]vector.Vector, len(s.columns)), unpacked: make([]bool, len(s.columns))}
}

type reader struct {
	*scan
	split  int
	blocks spill.Reader

	// Of the current segment.
	packed   spill.Columns
	firstRow int64
	rows     int
	vectors  []vector.Vector
	unpacked []bool
	from, to int // the rows of the current batch
}

func (*reader) Close() {}

func (r *reader) Next() (split, file int, ok bool) {
	r.split = int(r.claimed.Add(1) - 1)
	return r.split, 0, r.split < len(r.splits)
}

func (r *reader) Read(emit func(int, vector.Loader) error) (bytes int64, err error) {
	r.firstRow = r.splits[r.split].FirstRow
	for _, s := range r.splits[r.split].Segments {
		if r.packed, err = s.Bytes.load(&r.blocks); err != nil {
			return 0, err
		}
		clear(r.unpacked)
		if r.rows, r.from = s.Rows, 0; r.rulesOut(s) {
			r.from = r.rows
		}
		for ; r.from < r.rows; r.from = r.to {
			r.to = min(r.from+r.batchSize, r.rows)
			if err := cmp.Or(r.ctx.Err(), emit(r.to-r.from, r)); err != nil {
				return 0, vector.Unnumber(err)
			}
		}
		r.firstRow, bytes = r.firstRow+int64(s.Rows), bytes+int64(len(r.packed))
	}
	return bytes, nil
}

// MaySkip implements vector.Skipper.
func (*reader) MaySkip(int) bool { return true }

// Load implements vector.Loader.
func (r *reader) Load(column int, rows []int32, scratch *vector.Vector) (*vector.Vector, error) {
	v := &r.vectors[column]
	if !r.unpacked[column] {
		r.unpack(column, v)
	}
	if r.to-r.from < r.rows {
		v = v.Slice(r.from, r.to)
	}
	if rows == nil {
		return v, nil
	}
	scratch.Gather(v, rows)
	return scratch, nil
}

func (r *reader) unpack(column int, v *vector.Vector) {
	t := r.columns[column].Type
	if r.unpacked[column] = true; column == len(r.columns)-1 {
		v.Reset(t, r.rows)
		for i := range v.Ints {
			v.Ints[i] = r.firstRow + int64(i)
		}
		return
	}
	if r.blocks.Column(v, r.packed, r.rows, column); v.Type != t { // it was stored under another time zone
		t.Transform(func(leaf vector.Type) vector.Type {
			if leaf.Kind.IsInstant() {
				v.SetZone(leaf.Zone)
			}
			return leaf
		})
	}
}
