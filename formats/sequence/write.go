package sequence

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"math/bits"

	"github.com/mrql/mrql/formats/container"
	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/vector"
)

// Compressions lists what a file can be written with. The first is the default, as in Hadoop.
var Compressions = []string{"none", "deflate", "gzip", "snappy", "lz4", "zstd"}

// writer keeps each block as Hadoop compresses one: the lengths of the keys, the keys, and the same of the values.
type writer struct {
	*container.Writer
	header
	columns []vector.Column
	types   [2]writable
	text    []byte
}

// NewTable starts a file of keys and values. One column alone is the values.
func NewTable(out io.Writer, columns []vector.Column, options format.TableOptions) (_ format.Table, err error) {
	if len(columns) != 1 && len(columns) != 2 {
		return nil, fmt.Errorf("a SequenceFile holds a key and a value, not %d columns; join some into one, as with concat_ws or a struct", len(columns))
	}
	w := &writer{columns: columns, types: [2]writable{null, null}}
	for i, c := range columns {
		w.types[i+2-len(columns)] = writableFor(c.Type)
	}
	header, class := append([]byte(magic), withMetadata), ""
	for _, c := range codecs {
		if c.option != "" && c.option == options.Compression {
			w.Codec, w.InBlocks, class = c.Codec, !options.ByRecord, codecPackage+c.class
		}
	}
	header = appendText(appendText(header, []byte(w.types[0].class())), []byte(w.types[1].class()))
	if header = append(header, byte(vector.Bit(class != "")), byte(vector.Bit(w.InBlocks))); class != "" {
		header = appendText(header, []byte(class))
	}
	w.Writer, err = container.NewWriter(out, append(header, 0, 0, 0, 0), container.NewMark(), options.Workers, w.pack)
	return w, err
}

// writableFor takes a DECIMAL without a fraction for a long, since SUM gives one.
func writableFor(t vector.Type) writable {
	switch {
	case t.Kind == vector.Null:
		return null
	case t.IsInteger():
		return int64s
	case t.Kind == vector.Double:
		return float64s
	case t.Kind == vector.Boolean:
		return boolean
	case t.Kind == vector.Blob:
		return blob
	}
	return text
}

// appendSize appends a number that is not negative, as WritableUtils does.
func appendSize(dst []byte, size int) []byte {
	if size <= math.MaxInt8 {
		return append(dst, byte(size))
	}
	var word [8]byte
	n := (bits.Len(uint(size)) + 7) / 8
	binary.BigEndian.PutUint64(word[:], uint64(size))
	return append(append(dst, byte(-112-n)), word[8-n:]...)
}

func appendText(dst, text []byte) []byte { return append(appendSize(dst, len(text)), text...) }

// Write adds rows to the file.
func (w *writer) Write(batch *vector.Batch) error {
	for row := range batch.Len {
		b := w.Block()
		for i, as := range w.types {
			lengths, data := &b.Parts[2*i], &b.Parts[2*i+1]
			start := len(*data)
			if column := i + len(w.columns) - 2; as != null {
				var fault string
				if *data, fault = w.appendValue(*data, as, batch.Columns[column], row); fault != "" {
					return fmt.Errorf("column %s %s", format.Printable(w.columns[column].Name), fault)
				}
			}
			*lengths = appendSize(*lengths, len(*data)-start)
		}
		if err := w.EndRow(); err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) appendValue(dst []byte, as writable, v *vector.Vector, i int) (_ []byte, fault string) {
	switch big := binary.BigEndian; {
	case v.IsNull(i):
		return nil, "has a NULL, which a SequenceFile cannot hold; filter it out, or replace it with coalesce"
	case as == int64s:
		if x, fits := v.Decimal(i).Small(); fits {
			return big.AppendUint64(dst, uint64(x)), ""
		}
		return nil, fmt.Sprintf("has %s, which a LongWritable cannot hold; cast it to VARCHAR", v.AppendText(nil, i))
	case as == float64s:
		return big.AppendUint64(dst, math.Float64bits(v.Floats[i])), ""
	case as == boolean:
		return append(dst, byte(v.Ints[i])), ""
	case as == blob:
		return append(big.AppendUint32(dst, uint32(len(v.Text(i)))), v.Text(i)...), ""
	}
	w.text = v.AppendText(w.text[:0], i)
	return appendText(dst, w.text), ""
}

func (w *writer) pack(dst []byte, b *container.Block, mark []byte, c *container.Compressor) (_ []byte, err error) {
	dst = append(append(dst, escape...), mark...)
	if w.InBlocks {
		dst = appendSize(dst, b.Rows)
		var packed []byte
		for _, part := range b.Parts {
			if packed, err = c.Append(packed[:0], part, w.Codec); err != nil {
				return nil, err
			}
			dst = appendText(dst, packed)
		}
		return dst, nil
	}
	parts := b.Parts
	next := func(i int) (data []byte) {
		size, n := vlong(parts[i])
		data, parts[i], parts[i+1] = parts[i+1][:size], parts[i][n:], parts[i+1][size:]
		return data
	}
	for range b.Rows {
		start, key := len(dst), next(0)
		if dst, err = c.Append(append(binary.BigEndian.AppendUint64(dst, uint64(len(key))), key...), next(2), w.Codec); err != nil {
			return nil, err
		}
		binary.BigEndian.PutUint32(dst[start:], uint32(len(dst)-start-recordStart))
	}
	return dst, nil
}
