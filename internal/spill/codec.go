package spill

import (
	"unsafe"

	"github.com/mrql/mrql/vector"
)

// A block on disk is its columns' memory as it lies, since only the process
// that wrote it reads it. Each column is a header and then its slices, every
// part padded to whole words so that it can be used where it was read.
type header struct {
	t                                      vector.Type
	nulls, ints, high, floats, spans, data int
}

const wordSize = 8

// encode appends a batch whose text is its own.
func encode(dst []byte, b *vector.Batch) []byte {
	for _, v := range b.Columns {
		dst = appendPart(dst, []header{{v.Type, len(v.Nulls), len(v.Ints), len(v.High), len(v.Floats), len(v.Spans), len(v.Data)}})
		dst = appendPart(appendPart(appendPart(dst, v.Nulls), v.Ints), v.High)
		dst = appendPart(appendPart(appendPart(dst, v.Floats), v.Spans), v.Data)
	}
	return dst
}

func appendPart[T any](dst []byte, part []T) []byte {
	dst = append(dst, bytesOf(part)...)
	return vector.Extend(dst, wholeWords(len(dst))*wordSize)
}

// decode makes b a view of data, which is aligned to a word and has passed its checksum.
func decode(b *vector.Batch, data []byte) {
	b.Columns = b.Columns[:0]
	for len(data) > 0 {
		h := takePart[header](&data, 1)[0]
		v := &vector.Vector{Type: h.t}
		v.Nulls, v.Ints, v.High = takePart[bool](&data, h.nulls), takePart[int64](&data, h.ints), takePart[int64](&data, h.high)
		v.Floats, v.Spans = takePart[float64](&data, h.floats), takePart[vector.Span](&data, h.spans)
		v.Borrow(data[:h.data]) // with the capacity beyond, so that words can be read past its end
		data, b.Columns = data[wholeWords(h.data)*wordSize:], append(b.Columns, v)
	}
}

func takePart[T any](data *[]byte, n int) []T {
	if n == 0 {
		return nil
	}
	part := unsafe.Slice((*T)(unsafe.Pointer(&(*data)[0])), n)
	*data = (*data)[wholeWords(len(bytesOf(part)))*wordSize:]
	return part
}

func bytesOf[T any](s []T) []byte {
	var element T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*int(unsafe.Sizeof(element)))
}

func wholeWords(bytes int) int { return (bytes + wordSize - 1) / wordSize }
