package sequence

import (
	"encoding/binary"
	"errors"
	"math"

	"github.com/mrql/mrql/formats/container"
	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/internal/kernels/primitive"
	"github.com/mrql/mrql/vector"
)

const (
	// recordStart is the length of a record and that of its key.
	recordStart = 8
	// batchBytes ends a batch of records whose values are compressed.
	batchBytes = 256 << 10
)

// column is the keys or the values of a batch.
type column struct {
	writable
	used    bool
	data    []byte
	spans   []vector.Span
	own     []byte // holds data that was compressed, or had to be copied
	lengths []byte // of a block's later rows
}

// decoder is a container.Decoder.
type decoder struct {
	header
	batchSize int
	columns   [2]column
	rows      int

	in           *container.Input
	emit         func(rows int) error
	decompressor container.Decompressor
	lengths      [2][]byte
	picked       []vector.Span
	unconverted  vector.Vector
}

func (h header) NewDecoder(used []bool, batchSize int) (container.Decoder, error) {
	d := &decoder{header: h, batchSize: batchSize}
	for i, class := range h.Classes {
		d.columns[i] = column{writable: writableOf(class), used: used[i], spans: make([]vector.Span, batchSize)}
		if used[i] && d.columns[i].writable == unknown && !h.Raw {
			return nil, format.InColumn(errUnknownClass(class), columnNames[i])
		}
	}
	return d, nil
}

func (d *decoder) Decode(in *container.Input, emit func(rows int) error) (err error) {
	d.in, d.emit, d.rows = in, emit, 0
	// Each block follows a mark of its own, even the first.
	for ours, blockIsDue := true, d.InBlocks && !in.AtFirstRow(); ours && err == nil && (in.Left() > 0 || blockIsDue); {
		var start []byte
		switch start, err = in.Peek(int64(len(escape))); {
		case err != nil:
		case string(start[:len(escape)]) == escape:
			in.Discard(len(escape))
			ours, err = in.PassMark()
			blockIsDue = d.InBlocks
		case blockIsDue:
			blockIsDue, err = false, d.readBlock()
		case d.InBlocks:
			err = container.Damaged("there is no sync mark at byte %d", in.Offset())
		case d.Codec == container.None:
			err = d.readRecords()
		default:
			err = d.readCompressedRecord()
		}
	}
	return errors.Join(d.flush(), err)
}

func (d *decoder) flush() error {
	if d.rows == 0 {
		return nil
	}
	err := d.emit(d.rows)
	d.rows = 0
	return err
}

func errRecord(at int64) error {
	return container.Damaged("the lengths of the record at byte %d do not agree with its key and value", at)
}

// fits reports whether a value takes just some bytes.
func (w writable) fits(data []byte) bool {
	if w == text && len(data) > 0 && data[0] < 0x80 {
		return int(data[0]) == len(data)-1
	}
	if size := fixedSizes[w]; size > 0 {
		return size == len(data)
	}
	return w.size(data) == len(data)
}

// peekRecord returns the lengths of the next record.
func (d *decoder) peekRecord() (size, keySize int64, _ error) {
	data, err := d.in.Peek(recordStart)
	if err != nil {
		return 0, 0, err
	}
	if size, keySize = int64(binary.BigEndian.Uint32(data)), int64(binary.BigEndian.Uint32(data[4:])); keySize > size || size > math.MaxInt32 {
		return 0, 0, errRecord(d.in.Offset())
	}
	return size, keySize, nil
}

// readRecords passes on a batch of the records that are in the input's buffer, where they stay.
func (d *decoder) readRecords() error {
	size, _, err := d.peekRecord()
	if err != nil {
		return err
	}
	data, err := d.in.Peek(recordStart + size)
	if err != nil {
		return err
	}
	keys, values, at, rows := &d.columns[0], &d.columns[1], 0, 0
	for ; rows < d.batchSize && at+recordStart <= len(data); rows++ {
		lengths, key := binary.BigEndian.Uint64(data[at:]), at+recordStart
		value, end := key+int(uint32(lengths)), key+int(lengths>>32)
		if end > len(data) || value > end || !keys.fits(data[key:value]) || !values.fits(data[value:end]) {
			break
		}
		keys.spans[rows], values.spans[rows] = vector.Span{Start: uint32(key), End: uint32(value)}, vector.Span{Start: uint32(value), End: uint32(end)}
		at = end
	}
	if rows == 0 {
		return errRecord(d.in.Offset())
	}
	d.in.Discard(at)
	keys.data, values.data, d.rows = data, data, rows
	return d.flush()
}

func (d *decoder) readCompressedRecord() error {
	start, keys, values := d.in.Offset(), &d.columns[0], &d.columns[1]
	size, keySize, err := d.peekRecord()
	if err != nil {
		return err
	}
	key, err := d.in.Take(recordStart + keySize)
	if err != nil {
		return err
	}
	if d.rows == 0 {
		keys.own, values.own = keys.own[:0], values.own[:0]
	}
	keyAt, valueAt := len(keys.own), len(values.own)
	if keys.own = append(keys.own, key[recordStart:]...); values.used {
		values.own, err = d.decompressor.AppendAll(values.own, d.Codec, d.in, size-keySize)
	} else {
		err = d.in.Skip(size - keySize)
	}
	if keys.data, values.data = keys.own, values.own; err != nil {
		return err
	}
	if !keys.fits(keys.own[keyAt:]) || values.used && !values.fits(values.own[valueAt:]) {
		return errRecord(start)
	}
	keys.spans[d.rows] = vector.Span{Start: uint32(keyAt), End: uint32(len(keys.own))}
	values.spans[d.rows] = vector.Span{Start: uint32(valueAt), End: uint32(len(values.own))}
	if d.rows++; d.rows == d.batchSize || len(keys.own)+len(values.own) >= batchBytes {
		return d.flush()
	}
	return nil
}

// readBlock reads the number of rows, and then for the keys and for the values their lengths and their bytes.
func (d *decoder) readBlock() error {
	damaged, f := container.Damaged("the lengths in the block at byte %d do not agree with its keys and values", d.in.Offset()), fields{in: d.in}
	read := func(dst []byte, wanted bool) []byte {
		switch size := f.vlong(); {
		case f.err != nil:
		case wanted:
			dst, f.err = d.decompressor.AppendAll(dst, d.Codec, d.in, size)
		default:
			f.err = d.in.Skip(size)
		}
		return dst
	}
	left, checked := f.vlong(), [2]bool{true, d.columns[1].used} // the keys' lengths confirm the number of rows
	for i := range d.columns {
		c := &d.columns[i]
		d.lengths[i] = read(d.lengths[i][:0], checked[i])
		c.own = read(c.own[:0], c.used)
		c.lengths, c.data = d.lengths[i], c.own
	}
	if f.err != nil {
		return f.err
	}
	var ends [2]int
	for left > 0 {
		rows := int(min(left, int64(d.batchSize)))
		for i := range d.columns {
			if checked[i] && !d.columns[i].cut(rows, &ends[i]) {
				return damaged
			}
		}
		left, d.rows = left-int64(rows), rows
		if err := d.flush(); err != nil {
			return err
		}
	}
	for i, c := range d.columns {
		if left < 0 || len(c.lengths) > 0 || c.used && ends[i] != len(c.data) {
			return damaged
		}
	}
	return nil
}

// cut finds the spans of a block's next rows, which start at end, and reports whether they are sound.
func (c *column) cut(rows int, end *int) bool {
	lengths, at := c.lengths, *end
	for i := range rows {
		var size int64
		n := 1
		if len(lengths) > 0 && lengths[0] < 0x80 {
			size = int64(lengths[0])
		} else if size, n = vlong(lengths); n == 0 || size < 0 {
			return false
		}
		if lengths = lengths[n:]; !c.used {
			continue
		}
		if size > int64(len(c.data)-at) || !c.fits(c.data[at:at+int(size)]) {
			return false
		}
		c.spans[i], at = vector.Span{Start: uint32(at), End: uint32(at) + uint32(size)}, at+int(size)
	}
	c.lengths, *end = lengths, at
	return true
}

func (d *decoder) Load(field int, as container.Reading, rows []int32, dst *vector.Vector) error {
	c := &d.columns[field]
	spans, own := c.spans[:d.rows], dst
	if rows != nil {
		d.picked = vector.Resize(d.picked, len(rows))
		primitive.Gather(d.picked, spans, rows)
		spans = d.picked
	}
	if as.Type != c.kind().Type() {
		own = &d.unconverted
	}
	if c.writable != dictionary {
		c.decode(own, c.data, spans)
	} else if err := decodeMaps(own, c.data, spans); err != nil {
		return err
	}
	if own == dst {
		return nil
	}
	return as.Convert(dst, own)
}
