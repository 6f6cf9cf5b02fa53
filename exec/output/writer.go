package output

import (
	"bufio"
	"cmp"
	"context"
	"io"

	"github.com/mrql/mrql/exec"
	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/sink"
	"github.com/mrql/mrql/plan"
	"github.com/mrql/mrql/storage/commit"
	"github.com/mrql/mrql/storage/hive"
)

// Writer writes partitions, which come in order, with one file open at a time.
type Writer struct {
	Layout
	First, End int // the numbers of its files, where they have numbers
	Create     func(relative string) (io.WriteCloser, error)

	Rows, Files int // so far

	path             string
	file, compressor io.WriteCloser
	buffer           bufio.Writer

	// In a binary format, a table takes the compressor's place.
	table   sink.Table
	options format.TableOptions
}

// NewWriter returns a Writer of all the files of a plan's result.
func NewWriter(p *plan.Plan, create func(relative string) (io.WriteCloser, error)) *Writer {
	layout := NewLayout(p)
	return &Writer{Layout: layout, End: layout.Count(), Create: create}
}

// Write writes all that run passes to a sink.
func (w *Writer) Write(ctx context.Context, options exec.Options, run func(exec.Sink) error) (err error) {
	if w.Format.IsBinary() {
		w.options = format.TableOptions{Workers: options.Workers, Memory: options.Memory.Limit(), NewFile: options.Memory.NewFile}
		err = run(exec.Sink{Write: func(c *exec.Chunk) error { return cmp.Or(ctx.Err(), w.write(c)) }})
	} else {
		err = run(exec.Sink{Encode: w.encode, Write: w.write})
	}
	if err == nil {
		err = w.fillUpTo(w.End)
	}
	return cmp.Or(err, w.closePart())
}

// WriteEmpty keeps the columns of a result that has no partitions, in a file without rows in the partition of NULLs.
// Files does not count it.
func (w *Writer) WriteEmpty() error {
	folder := ""
	for _, key := range w.Partitioning.Values {
		folder += hive.Folder(key.Name, "", true) + "/"
	}
	empty := Writer{Layout: w.Layout, Create: w.Create}
	return cmp.Or(empty.startPart(folder+commit.EmptyPart+w.Format.Extension()), empty.closePart())
}

func (w *Writer) write(c *exec.Chunk) (err error) {
	if !w.byValue() {
		err = w.fillUpTo(c.Partition.Number + 1)
	} else if path := w.pathOf(c.Partition); path != w.path {
		err = w.startPart(path)
	}
	if w.Rows += c.Len; err == nil && w.table != nil {
		err = w.table.Write(w.pick(c.Rows))
	} else if err == nil {
		_, err = w.compressor.Write(c.Text)
	}
	return err
}

// fillUpTo starts the numbered files before end.
func (w *Writer) fillUpTo(end int) error {
	for w.First+w.Files < end {
		if err := w.startPart(w.pathOf(exec.Partition{Number: w.First + w.Files})); err != nil {
			return err
		}
	}
	return nil
}

func (w *Writer) startPart(path string) (err error) {
	if err := w.closePart(); err != nil {
		return err
	}
	if w.file, err = w.Create(path); err != nil {
		return err
	}
	w.path, w.Files = path, w.Files+1
	if w.buffer.Reset(w.file); w.Format.IsBinary() {
		w.options.IsPart = w.Folder
		w.table, err = w.Format.NewTable(&w.buffer, w.Columns, w.options)
		return err
	}
	if w.compressor, err = w.Format.Compress(&w.buffer); err == nil {
		w.compressor = w.Format.Enclose(w.compressor)
		_, err = w.compressor.Write(w.Format.Header(nil, w.Columns))
	}
	return err
}

func (w *Writer) closePart() (err error) {
	if w.compressor != nil {
		err = cmp.Or(w.compressor.Close(), w.buffer.Flush())
	}
	if w.table != nil {
		err = cmp.Or(w.table.Close(), w.buffer.Flush())
	}
	if w.file != nil {
		err = cmp.Or(err, w.file.Close())
	}
	w.file, w.compressor, w.table = nil, nil, nil
	return err
}
