package govalue

import "unsafe"

// Scanned values are cut from small blocks, since to allocate each would take longer than all else.
// A value that the program keeps holds on to its block.
const (
	valuesPerBlock = 64
	bytesPerBlock  = 1024
)

// A textBlock makes strings. What it has given out never changes.
type textBlock []byte

func (b *textBlock) stringOf(text []byte) string {
	if len(text) == 0 || len(text) > bytesPerBlock/8 {
		return string(text)
	}
	if len(text) > len(*b) {
		*b = make([]byte, bytesPerBlock)
	}
	start := unsafe.SliceData(*b)
	*b = (*b)[copy(*b, text):]
	return unsafe.String(start, len(text))
}

// A valueBlock makes interface values. A T must be more than one pointer.
type valueBlock[T any] struct {
	free  []T
	first any // which lends the others its type
}

// anyWords is how Go lays out an any.
type anyWords struct{ typ, value unsafe.Pointer }

func (b *valueBlock[T]) anyOf(x T) any {
	if len(b.free) == 0 {
		if b.free = make([]T, valuesPerBlock); b.first == nil {
			b.first = x
		}
	}
	boxed, value := b.first, &b.free[0]
	*value, b.free = x, b.free[1:]
	(*anyWords)(unsafe.Pointer(&boxed)).value = unsafe.Pointer(value)
	return boxed
}
