// Package whole reads each file as one row, with its bytes as they are stored.
package whole

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"unicode/utf8"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/infer"
	"github.com/mrql/mrql/formats/input"
	"github.com/mrql/mrql/vector"
)

// OpenText returns files whose content is VARCHAR.
func OpenText(_ context.Context, call format.Call) (format.Dataset, error) {
	return dataset{call.Files, vector.Varchar}, call.Options.Err()
}

// OpenBlob returns files whose content is a BLOB.
func OpenBlob(_ context.Context, call format.Call) (format.Dataset, error) {
	return dataset{call.Files, vector.Blob}, call.Options.Err()
}

// CodecTypes lists the types that a dataset holds in interfaces, for the codec.
func CodecTypes() []any { return []any{dataset{}} }

type dataset struct {
	Files   []*input.File
	Content vector.Kind
}

const (
	nameColumn = iota
	contentColumn
	sizeColumn
	timeColumn
)

func (d dataset) Columns() []format.Column {
	return []format.Column{
		nameColumn:    {Name: "filename", Type: vector.Varchar.Type(), Profile: infer.Profile{Known: true}},
		contentColumn: {Name: "content", Type: d.Content.Type()},
		sizeColumn:    {Name: "size", Type: vector.BigInt.Type()},
		timeColumn:    {Name: "last_modified", Type: vector.TimestampTZ.Type()},
	}
}

func (dataset) InferredOptions() []format.Field                       { return nil }
func (d dataset) EstimatedRows() int64                                { return int64(len(d.Files)) }
func (dataset) InferSchema(context.Context, []int, int) (bool, error) { return false, nil }

func (d dataset) Scan(ctx context.Context, options format.ScanOptions) (format.Scan, error) {
	return &scan{dataset: d, ctx: ctx, files: format.Listed(options.Files, len(d.Files))}, nil
}

type scan struct {
	dataset
	ctx     context.Context
	files   []int
	claimed atomic.Int64
}

func (s *scan) Splits() int              { return len(s.files) }
func (s *scan) NewReader() format.Reader { return &reader{scan: s} }
func (*scan) Close() error               { return nil }

type reader struct {
	*scan
	file    *input.File
	content []byte
	loaded  bool
}

func (*reader) Close() {}

func (r *reader) Next() (split, file int, ok bool) {
	if split = int(r.claimed.Add(1) - 1); split >= len(r.files) {
		return split, 0, false
	}
	r.file, r.content, r.loaded = r.Files[r.files[split]], r.content[:0], false
	return split, r.files[split], true
}

func (r *reader) Read(emit func(int, vector.Loader) error) (int64, error) {
	err := r.ctx.Err()
	if err == nil {
		err = emit(1, r)
	}
	if at, ok := errors.AsType[*vector.RowError](err); ok {
		err = fmt.Errorf("%s: %w", format.Printable(r.file.Path), at.Err)
	}
	return int64(len(r.content)), err
}

// Load implements vector.Loader. It opens the file only for its content.
func (r *reader) Load(column int, rows []int32, scratch *vector.Vector) (*vector.Vector, error) {
	n := 1
	if rows != nil {
		n = len(rows)
	}
	value := vector.IntValue(r.file.Size)
	switch {
	case column == nameColumn:
		value = vector.TextValue(r.file.Path)
	case column == timeColumn:
		value = vector.Value{Type: vector.TimestampTZ.Type(), Int: r.file.Modified().UnixMicro(), Null: r.file.IsPipe()}
	case column == contentColumn || r.file.IsPipe():
		if n > 0 && !r.loaded {
			if err := r.readContent(); err != nil {
				return nil, err
			}
		}
		value = vector.IntValue(int64(len(r.content)))
	}
	if column != contentColumn {
		scratch.Fill(value, n)
		return scratch, nil
	}
	if n > 0 && r.Content == vector.Varchar && !utf8.Valid(r.content) {
		return nil, r.file.WrapError(errors.New("it is not UTF-8 text; read_blob reads any bytes"))
	}
	scratch.Reset(r.Content.Type(), n)
	scratch.Borrow(r.content)
	for i := range scratch.Spans {
		scratch.Spans[i] = vector.Span{End: uint32(len(r.content))}
	}
	return scratch, nil
}

func (r *reader) readContent() error {
	raw, err := r.file.OpenRandom(r.ctx)
	if err != nil {
		return err
	}
	defer raw.Close()
	const longestValue = 1 << 30
	if limit, tooLong := r.file.Longest("its content", longestValue); raw.Size() > int64(limit) {
		return r.file.WrapError(tooLong())
	}
	r.content, r.loaded = vector.Resize(r.content, int(raw.Size())), true
	if _, err := io.ReadFull(raw, r.content); err != nil {
		return r.file.WrapError(err)
	}
	return nil
}
