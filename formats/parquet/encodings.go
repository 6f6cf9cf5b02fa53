package parquet

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/parquet-go/bitpack"
	meta "github.com/parquet-go/parquet-go/format"

	"github.com/mrql/mrql/vector"
)

// values is some physical values: back to back if they have a width, and else at spans of data.
type values struct {
	data  []byte
	width int
	spans []vector.Span
	// uncut is set if each value still follows its length. It is the memory for the spans of those that are taken.
	uncut  *[]vector.Span
	stream *stream  // if set, data is what it gave last
	deltas *decoder // if set, it has the lengths of the values
}

func (v values) len() int {
	if v.width == 0 {
		return len(v.spans)
	}
	return len(v.data) / v.width
}

func (v values) at(i int) []byte {
	if v.width == 0 {
		return v.data[v.spans[i].Start:v.spans[i].End]
	}
	return v.data[i*v.width:][:v.width]
}

// take removes the first n values and returns them. They last until the next call.
func (v *values) take(n int) (taken values, err error) {
	size := uint64(n) * uint64(v.width)
	switch taken = (values{width: v.width}); {
	case v.deltas != nil:
		return v.deltas.takeTexts(v, n)
	case v.uncut != nil:
		taken.spans, size, err = v.cut(n)
	case v.width != 0:
		err = v.need(size)
	case n > 0:
		err = errShortPage
	}
	if err != nil {
		return values{}, err
	}
	taken.data = v.takeBytes(int(size))
	return taken, nil
}

func (v *values) takeBytes(size int) (taken []byte) {
	if taken, v.data = v.data[:size], v.data[size:]; v.stream != nil {
		v.stream.discard(size)
	}
	return taken
}

// within returns how many of the next n values, which have no width, take at most some bytes.
func (v *values) within(n, bytes int) (int, error) {
	end := uint64(0)
	for i := range n {
		switch d := v.deltas; {
		case d != nil && i < len(d.lengths):
			if end += uint64(uint32(d.lengths[i])); len(d.prefixes) > 0 {
				end += uint64(uint32(d.prefixes[i]))
			}
		case v.uncut != nil:
			if err := v.need(end + 4); err != nil {
				return 0, err
			}
			end += 4 + uint64(binary.LittleEndian.Uint32(v.data[end:]))
		}
		if end > uint64(bytes) {
			return i, nil
		}
	}
	return n, nil
}

// need makes data at least size bytes long.
func (v *values) need(size uint64) (err error) {
	switch {
	case size <= uint64(len(v.data)):
	case v.stream == nil:
		err = errShortPage
	default:
		v.data, err = v.stream.peek(size)
	}
	return err
}

// cut returns the spans of n values that follow their lengths, and where the last ends.
func (v *values) cut(n int) (spans []vector.Span, end uint64, _ error) {
	if err := v.need(4 * uint64(n)); err != nil {
		return nil, 0, err
	}
	*v.uncut = vector.Resize(*v.uncut, n)
	spans, data := *v.uncut, v.data
	for i := range spans {
		start := end + 4
		if start > uint64(len(data)) {
			if err := v.need(start); err != nil {
				return nil, 0, err
			}
			data = v.data
		}
		end = start + uint64(binary.LittleEndian.Uint32(data[end:start]))
		spans[i] = vector.Span{Start: uint32(start), End: uint32(end)}
	}
	return spans, end, v.need(end)
}

// decoder undoes the encodings of a page's values, other than by a dictionary.
// Its result lasts until the next call.
type decoder struct {
	data            []byte
	spans           []vector.Span
	numbers, shared []int64
	// For each text that is yet to be taken, the bytes that it has in the page, and perhaps those that it shares with the one before.
	lengths, prefixes []int64
	last              vector.Span // the text that was taken last, in data
}

// decode returns the values of a page that has at most limit.
func (d *decoder) decode(l *leaf, encoding meta.Encoding, v values, limit int) (_ values, err error) {
	page := v.data
	switch v.width = l.Width; {
	case l.Physical == meta.Boolean && (encoding == meta.Plain || encoding == meta.RLE):
		return d.booleans(encoding, page, limit)
	case encoding == meta.Plain && l.Width == 0:
		v.uncut = &d.spans
		return v, nil
	case encoding == meta.Plain:
		return v, nil
	case encoding == meta.ByteStreamSplit && l.Width > 0:
		return d.joinStreams(page, l.Width), nil
	case encoding == meta.DeltaBinaryPacked && l.isInteger():
		return d.deltaIntegers(page, l.Width, limit)
	case encoding == meta.DeltaLengthByteArray && l.Width == 0, encoding == meta.DeltaByteArray && l.isBytes():
		return d.deltaTexts(v, encoding == meta.DeltaByteArray, limit)
	}
	return values{}, fmt.Errorf("mrql cannot read %s values in the Parquet encoding %d", l.Physical, encoding)
}

// booleans gives each value a byte.
func (d *decoder) booleans(encoding meta.Encoding, page []byte, limit int) (_ values, err error) {
	d.data = padded(d.data, min(limit, 8*len(page)))[:0]
	if encoding == meta.Plain {
		const ones = 0x0101010101010101
		for _, eight := range page[:min((limit+7)/8, len(page))] {
			ownBits := uint64(eight) * ones & 0x8040201008040201
			d.data = binary.LittleEndian.AppendUint64(d.data, (ownBits+0x7f*ones)>>7&ones)
		}
		return values{data: d.data[:min(limit, len(d.data))], width: 1}, nil
	}
	if page, _, err = cutSized(page); err != nil {
		return values{}, err
	}
	var r runs
	var bit [1]int32
	// With NULLs the runs end early; if they end too early, take will say so.
	for r.start(page, 1); len(d.data) < limit && r.read(bit[:]) == nil; {
		d.data = append(d.data, byte(bit[0]&1))
	}
	return values{data: d.data, width: 1}, nil
}

// cutSized cuts off some bytes that follow their length.
func cutSized(data []byte) (sized, rest []byte, err error) {
	if len(data) < 4 || uint64(binary.LittleEndian.Uint32(data)) > uint64(len(data)-4) {
		return nil, nil, errShortPage
	}
	end := 4 + int(binary.LittleEndian.Uint32(data))
	return data[4:end], data[end:], nil
}

// joinStreams undoes BYTE_STREAM_SPLIT, which has the first byte of every value, then the second, and so on.
func (d *decoder) joinStreams(page []byte, width int) values {
	n := len(page) / width
	d.data = padded(d.data, n*width)
	for stream := 0; stream < width && n > 0; stream++ {
		joined := d.data[stream:]
		for i, b := range page[stream*n:][:n] {
			joined[i*width] = b
		}
	}
	return values{data: d.data, width: width}
}

func (d *decoder) deltaIntegers(page []byte, width, limit int) (_ values, err error) {
	if d.numbers, _, err = decodeDeltas(d.numbers, page, limit); err != nil {
		return values{}, err
	}
	d.data = padded(d.data, len(d.numbers)*width)
	for i, x := range d.numbers {
		// The next value, or the padding, takes what a narrow one does not need.
		binary.LittleEndian.PutUint64(d.data[i*width:i*width+8], uint64(x))
	}
	return values{data: d.data, width: width}, nil
}

// deltaTexts reads the lengths that come before a page's texts.
func (d *decoder) deltaTexts(v values, hasPrefixes bool, limit int) (_ values, err error) {
	if d.shared = d.shared[:0]; hasPrefixes {
		d.shared, err = v.takeDeltas(d.shared, limit)
	}
	if err == nil {
		d.numbers, err = v.takeDeltas(d.numbers, limit)
	}
	if err == nil && hasPrefixes && len(d.shared) != len(d.numbers) {
		err = errShortPage
	}
	v.deltas, d.lengths, d.prefixes, d.last = d, d.numbers, d.shared, vector.Span{}
	return v, err
}

func (v *values) takeDeltas(dst []int64, limit int) (_ []int64, err error) {
	if v.stream != nil {
		size := (wordSize+2)*limit + wordSize*maxBlockSize // with the headers of blocks, and the padding of the last
		if err = v.stream.file.checkSize("the list of a page's lengths", size); err == nil {
			v.data, err = v.stream.peekSome(size)
		}
		if err != nil {
			return nil, err
		}
	}
	dst, rest, err := decodeDeltas(dst, v.data, limit)
	v.takeBytes(len(v.data) - len(rest))
	return dst, err
}

// takeTexts is take for the values of deltaTexts.
func (d *decoder) takeTexts(v *values, n int) (values, error) {
	if n > len(d.lengths) {
		return values{}, errShortPage
	}
	d.spans = vector.Resize(d.spans, n)
	end := uint64(0)
	for i, length := range d.lengths[:n] {
		d.spans[i] = vector.Span{Start: uint32(end), End: uint32(end) + uint32(length)}
		end += uint64(uint32(length))
	}
	if err := v.need(end); err != nil {
		return values{}, err
	}
	taken := values{data: v.takeBytes(int(end)), spans: d.spans}
	if d.lengths = d.lengths[n:]; len(d.prefixes) == 0 || n == 0 {
		return taken, nil
	}
	// The first text is built over the last that was taken.
	data, last := d.data[:0], d.last
	for i, prefix := range d.prefixes[:n] {
		if uint32(prefix) > last.End-last.Start || len(data) > math.MaxInt32 {
			return values{}, errBadDeltas
		}
		start := len(data)
		data = append(append(data, data[last.Start:last.Start+uint32(prefix)]...), taken.at(i)...)
		last = vector.Span{Start: uint32(start), End: uint32(len(data))}
		if d.spans[i] = last; v.width != 0 && last.Len() != v.width {
			return values{}, errBadDeltas
		}
	}
	d.data, d.prefixes, d.last = slices.Grow(data, padding), d.prefixes[n:], last
	return values{data: d.data, width: v.width, spans: d.spans}, nil
}

const maxBlockSize = 1 << 16

var errBadDeltas = damaged("a page's deltas make no sense")

// decodeDeltas decodes DELTA_BINARY_PACKED numbers, of which there are at most
// limit. Unlike the library's decoder, it trusts no count or width.
func decodeDeltas(dst []int64, data []byte, limit int) (_ []int64, rest []byte, _ error) {
	ok := true
	unsigned := func() uint64 {
		x, size := binary.Uvarint(data)
		ok, data = ok && size > 0, data[max(size, 0):]
		return x
	}
	signed := func() int64 { x := unsigned(); return int64(x>>1) ^ -int64(x&1) }
	blockSize, parts, count, last := unsigned(), unsigned(), unsigned(), signed()
	if !ok || count > uint64(limit) || parts == 0 || parts > blockSize || blockSize > maxBlockSize || blockSize%(8*parts) != 0 {
		return dst, nil, errBadDeltas
	}
	if dst = dst[:0]; count > 0 {
		dst = append(dst, last)
	}
	for partSize := int(blockSize / parts); len(dst) < int(count); {
		least := signed()
		if !ok || int(parts) > len(data) {
			return dst, nil, errShortPage
		}
		widths := data[:parts]
		data = data[parts:]
		for i := 0; i < len(widths) && len(dst) < int(count); i++ {
			n, width := min(partSize, int(count)-len(dst)), int(widths[i])
			if width > 64 || (n*width+7)/8 > len(data) {
				return dst, nil, errBadDeltas
			}
			dst = vector.Extend(dst, len(dst)+n)
			deltas := dst[len(dst)-n:]
			if width > 0 {
				bitpack.Unpack(deltas, data[:cap(data)], uint(width))
			}
			for j, delta := range deltas {
				last += least + delta
				deltas[j] = last
			}
			data = data[min(partSize*width/8, len(data)):]
		}
	}
	return dst, data, nil
}
