package spill

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/mrql/mrql/vector"
)

// A block is packed to a quarter or so of its rows' size, since fresh pages of
// memory or of the disk's cache cost more than the packing does. Each column is
//
//	type, flags             as vector.Type encodes itself, and a byte
//	nulls                   a byte a row, if there are any
//	integers                the least, a width, and each one's excess in that many bytes
//	doubles                 as they are
//	texts                   lengths as integers, the prefix that all share, and the rest of each
//	lists                   lengths as integers, and the column of their elements
//	structs                 the column of each field
const (
	hasNulls = 1 << iota
	isWide
)

// Values are moved a word or two at a time, so a block ends in this many spare bytes.
const (
	wordSize = 8
	slack    = 2 * wordSize
)

var littleEndian = binary.LittleEndian

// A packer holds the scratch space for packing and unpacking.
type packer struct {
	lengths  []int64
	rows     []int32
	elements []*vector.Vector // for each depth of list
	depth    int
}

// pack appends a column, and returns the bytes that it takes unpacked.
func (p *packer) pack(dst []byte, v *vector.Vector) (_ []byte, size int) {
	flags := hasNulls*vector.Bit(v.HasNulls()) | isWide*vector.Bit(v.IsWide())
	dst, _ = v.Type.AppendBinary(dst)
	dst = append(dst, byte(flags))
	for _, null := range v.Nulls {
		dst = append(dst, byte(vector.Bit(null)))
	}
	if v.IsWide() {
		dst = packInts(dst, v.High)
	}
	switch kind := v.Type.Kind; {
	case kind == vector.Double:
		for _, f := range v.Floats {
			dst = littleEndian.AppendUint64(dst, math.Float64bits(f))
		}
	case kind.HasBytes():
		dst, size = p.packTexts(dst, v.Spans, v.Data[:cap(v.Data)])
	case kind.HasElements():
		dst, size = p.packLists(dst, v)
	case kind == vector.Struct:
		for _, field := range v.Children {
			var more int
			dst, more = p.pack(dst, field)
			size += more
		}
	default:
		dst = packInts(dst, v.Ints)
	}
	return dst, size + len(v.Nulls) + wordSize*(v.Len()+len(v.High))
}

// unpack sets v to the column of some rows that data begins with, and returns what follows. It may borrow data.
func (p *packer) unpack(v *vector.Vector, rows int, data []byte) []byte {
	t, data := vector.DecodeType(data)
	v.Reset(t, rows)
	flags := data[0]
	if data = data[1:]; flags&hasNulls != 0 {
		v.Nulls = vector.Resize(v.Nulls, rows)
		for i, null := range data[:rows] {
			v.Nulls[i] = null != 0
		}
		data = data[rows:]
	}
	if flags&isWide != 0 {
		v.High = vector.Resize(v.High, rows)
		data = unpackInts(v.High, data)
	}
	switch kind := v.Type.Kind; {
	case kind == vector.Double:
		for i := range v.Floats {
			v.Floats[i] = math.Float64frombits(littleEndian.Uint64(data[i*wordSize:]))
		}
		return data[rows*wordSize:]
	case kind.HasBytes():
		return p.unpackTexts(v, data)
	case kind.HasElements():
		elements, data := p.unpackSpans(v.Spans, data)
		return p.unpack(v.Elements(), elements, data)
	case kind == vector.Struct:
		for _, field := range v.Children {
			data = p.unpack(field, rows, data)
		}
		return data
	}
	return unpackInts(v.Ints, data)
}

func (p *packer) packLists(dst []byte, v *vector.Vector) (_ []byte, size int) {
	p.lengths = vector.Resize(p.lengths, len(v.Spans))
	for i, span := range v.Spans {
		p.lengths[i] = int64(span.Len()) * vector.Bit(!v.IsNull(i))
	}
	if p.depth == len(p.elements) {
		p.elements = append(p.elements, new(vector.Vector))
	}
	elements := p.elements[p.depth]
	p.rows = v.ElementRows(p.rows)
	elements.Gather(v.Elements(), p.rows)
	p.depth++
	dst, size = p.pack(packInts(dst, p.lengths), elements)
	p.depth--
	return dst, size
}

// unpackSpans lays out spans of the lengths that data begins with, and returns their end and what follows.
func (p *packer) unpackSpans(spans []vector.Span, data []byte) (int, []byte) {
	p.lengths = vector.Resize(p.lengths, len(spans))
	data = unpackInts(p.lengths, data)
	var end uint32
	for i, length := range p.lengths {
		spans[i] = vector.Span{Start: end, End: end + uint32(length)}
		end += uint32(length)
	}
	return int(end), data
}

// room returns dst with some more bytes, and those bytes with slack after them.
func room(dst []byte, bytes int) (longer, added []byte) {
	start, end := len(dst), len(dst)+bytes
	if end+slack > cap(dst) {
		dst = append(make([]byte, 0, end+end/4+slack), dst...)
	}
	return dst[:end], dst[start : end+slack]
}

func extremes(ints []int64) (least, most int64) {
	least, most = math.MaxInt64, math.MinInt64
	for ; len(ints) >= 4; ints = ints[4:] { // so that few steps wait for the one before
		least = min(least, min(min(ints[0], ints[1]), min(ints[2], ints[3])))
		most = max(most, max(max(ints[0], ints[1]), max(ints[2], ints[3])))
	}
	for _, x := range ints {
		least, most = min(least, x), max(most, x)
	}
	return least, most
}

func packInts(dst []byte, ints []int64) []byte {
	least, most := extremes(ints)
	width := (bits.Len64(uint64(most-least)) + 7) / 8
	dst, out := room(append(littleEndian.AppendUint64(dst, uint64(least)), byte(width)), width*len(ints))
	switch width {
	case 0:
	case 1:
		out = out[:len(ints)]
		for i, x := range ints {
			out[i] = byte(x - least)
		}
	default:
		at := 0
		for _, x := range ints {
			littleEndian.PutUint64(out[at:at+wordSize:at+wordSize], uint64(x-least))
			at += width
		}
	}
	return dst
}

func unpackInts(ints []int64, data []byte) []byte {
	least, width := int64(littleEndian.Uint64(data)), int(data[wordSize])
	switch data = data[wordSize+1:]; width {
	case 0:
		for i := range ints {
			ints[i] = least
		}
	case 1:
		for i, excess := range data[:len(ints)] {
			ints[i] = least + int64(excess)
		}
	default:
		at, mask := 0, uint64(1)<<(8*width)-1
		for i := range ints {
			ints[i] = least + int64(littleEndian.Uint64(data[at:at+wordSize:at+wordSize])&mask)
			at += width
		}
	}
	return data[width*len(ints):]
}

// packTexts also returns the length of all the texts.
func (p *packer) packTexts(dst []byte, spans []vector.Span, data []byte) (_ []byte, total int) {
	lengths := vector.Resize(p.lengths, len(spans))
	p.lengths = lengths
	shortest := maxPrefix
	for i, span := range spans {
		length := span.Len()
		lengths[i], total, shortest = int64(length), total+length, min(shortest, length)
	}
	if total > longText*len(spans) {
		shortest = 0
	}
	shared := sharedPrefix(spans, data, shortest)
	if dst = append(packInts(dst, lengths), byte(shared)); shared > 0 {
		dst = append(dst, data[spans[0].Start:][:shared]...)
	}
	dst, out := room(dst, total-shared*len(spans))
	at := 0
	for _, span := range spans {
		start := int(span.Start) + shared
		length := int(span.End) - start
		if length <= slack && start+slack <= len(data) {
			*(*[slack]byte)(out[at : at+slack]) = [slack]byte(data[start : start+slack])
		} else {
			copy(out[at:], data[start:start+length])
		}
		at += length
	}
	return dst, total
}

const (
	// maxPrefix is what one move puts back before each text.
	maxPrefix = 32
	// Texts of over longText bytes keep their prefix, since they can then be read without a copy.
	longText = 16 * maxPrefix
)

// sharedPrefix returns how many bytes all texts begin with, up to a limit that none is shorter than.
func sharedPrefix(spans []vector.Span, data []byte, limit int) (shared int) {
	for ; shared < limit && len(spans) > 0; shared += wordSize {
		inAll, inAny := uint64(math.MaxUint64), uint64(0)
		for _, span := range spans {
			start := int(span.Start) + shared
			if start+wordSize > len(data) {
				return shared
			}
			word := littleEndian.Uint64(data[start : start+wordSize : start+wordSize])
			inAll, inAny = inAll&word, inAny|word
		}
		if inAll != inAny {
			shared += bits.TrailingZeros64(inAll^inAny) / 8
			break
		}
	}
	return min(shared, limit)
}

func (p *packer) unpackTexts(v *vector.Vector, data []byte) []byte {
	spans := v.Spans
	total, data := p.unpackSpans(spans, data)
	var prefix [maxPrefix]byte
	shared := copy(prefix[:], data[1:][:data[0]])
	data = data[1+shared:]
	if shared == 0 {
		v.Borrow(data[:total])
		return data[total:]
	}
	var out []byte
	v.Data, out = room(v.Data, total+maxPrefix)
	v.Data = v.Data[:total]
	at := 0
	for _, span := range spans {
		start, length := int(span.Start), int(span.End-span.Start)-shared
		*(*[maxPrefix]byte)(out[start : start+maxPrefix]) = prefix
		if start += shared; length <= slack {
			*(*[slack]byte)(out[start : start+slack]) = [slack]byte(data[at : at+slack])
		} else {
			copy(out[start:], data[at:at+length])
		}
		at += length
	}
	return data[at:]
}
