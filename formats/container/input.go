package container

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
)

const (
	// MarkSize is the length of a sync mark.
	MarkSize = 16

	readSize = 256 << 10
	// readBeyond is the least that is read at a time once a split's range has been.
	readBeyond = 16 << 10
	// longest keeps places within a batch in 32 bits.
	longest = 1 << 30
)

// ErrTruncated is the error for a length that reaches beyond the file.
var ErrTruncated = errors.New("it is truncated, or a length in it is damaged")

// Damaged returns the error for bytes that their format does not allow.
func Damaged(fault string, args ...any) error { return fmt.Errorf("it is damaged: "+fault, args...) }

// Input is the bytes of a file from some place on.
type Input struct {
	ctx     context.Context
	file    *file
	raw     io.ReaderAt
	failure error // of raw

	buffer []byte
	at     int   // the first byte of buffer that is unread
	end    int64 // the place in the file of the buffer's end

	to int64 // the end of the split's range
	// The first places from there on that have the bytes of the mark, and a true mark; or -1.
	nextMatch, nextMark int64
}

func (in *Input) reset(ctx context.Context, f *file, raw io.ReaderAt, from, to int64) {
	*in = Input{ctx: ctx, file: f, raw: raw, buffer: in.buffer[:0], end: from, to: to, nextMatch: -1, nextMark: -1}
}

// Offset returns the place in the file of the next byte.
func (in *Input) Offset() int64 { return in.end - int64(len(in.buffer)-in.at) }

// Left returns the number of bytes up to the file's end.
func (in *Input) Left() int64 { return in.file.Length - in.Offset() }

// AtFirstRow reports whether only the header lies before the next byte.
func (in *Input) AtFirstRow() bool { return in.Offset() == in.file.Start+MarkSize }

// Longest returns the most bytes that may be held as one block or record, and the error for more.
func (in *Input) Longest(what string) (int, func() error) { return in.file.Longest(what, longest) }

// CheckColumns refuses more columns, each of some bytes, than there is memory for.
func (in *Input) CheckColumns(columns, each int) error {
	return in.file.CheckColumns("reading a schema of", columns, each)
}

// Buffered returns the next bytes, as far as they have been read.
func (in *Input) Buffered() []byte { return in.buffer[in.at:] }

// Discard passes over some of the Buffered bytes.
func (in *Input) Discard(n int) { in.at += n }

// Peek returns the Buffered bytes once there are n. That may move those that were returned earlier.
func (in *Input) Peek(n int64) ([]byte, error) {
	if 0 <= n && n <= int64(len(in.buffer)-in.at) {
		return in.Buffered(), nil
	}
	if n < 0 || n > in.Left() {
		return nil, ErrTruncated
	}
	if limit, tooLong := in.Longest("a block"); n > int64(limit) {
		return nil, tooLong()
	}
	// The last bytes stay, since a mark may start among them.
	dropped := min(in.at, max(len(in.buffer)-MarkSize, 0))
	in.buffer, in.at = in.buffer[:copy(in.buffer, in.buffer[dropped:])], in.at-dropped
	had := len(in.buffer)
	ahead := min(in.to+MarkSize-1-in.end, readSize)
	if ahead <= 0 {
		ahead = min(max(readBeyond, in.end-in.to), readSize)
	}
	size := int(min(max(n-int64(had-in.at), ahead), in.file.Length-in.end))
	in.buffer = slices.Grow(in.buffer, size)
	if in.failure = in.ctx.Err(); in.failure == nil {
		_, in.failure = in.raw.ReadAt(in.buffer[had:had+size], in.end)
	}
	if in.failure != nil {
		return nil, in.failure
	}
	in.buffer, in.end = in.buffer[:had+size], in.end+int64(size)
	if beyond := min(in.end-in.to, int64(size+MarkSize-1), int64(len(in.buffer))); in.nextMatch < 0 && beyond > 0 {
		if i := bytes.Index(in.buffer[len(in.buffer)-int(beyond):], []byte(in.file.Mark)); i >= 0 {
			in.nextMatch = in.end - beyond + int64(i)
		}
	}
	return in.Buffered(), nil
}

// Take returns the next n bytes, which last until the next call.
func (in *Input) Take(n int64) ([]byte, error) {
	data, err := in.Peek(n)
	if err != nil {
		return nil, err
	}
	in.at += int(n)
	return data[:n], nil
}

// Skip passes over n bytes, however many they are.
func (in *Input) Skip(n int64) error {
	for n != 0 {
		data, err := in.Take(min(n, readSize))
		if n -= int64(len(data)); err != nil {
			return err
		}
	}
	return nil
}

// ReadByte implements io.ByteReader. The file's end is an error.
func (in *Input) ReadByte() (byte, error) {
	data, err := in.Take(1)
	if err != nil {
		return 0, err
	}
	return data[0], nil
}

// Read implements io.Reader. The file's end is an error.
func (in *Input) Read(p []byte) (int, error) {
	data, err := in.Peek(1)
	n := copy(p, data)
	in.at += n
	return n, err
}

// TakeMark reads the sync mark that ends a header.
func (in *Input) TakeMark() error {
	in.file.Start = in.Offset()
	mark, err := in.Take(MarkSize)
	in.file.Mark = string(mark)
	return err
}

// Mark returns the one that TakeMark read.
func (in *Input) Mark() string { return in.file.Mark }

// PassMark reads a sync mark, and reports whether the rows after it belong to the split.
func (in *Input) PassMark() (ours bool, _ error) {
	start := in.Offset()
	switch mark, err := in.Take(MarkSize); {
	case err != nil:
		return false, err
	case string(mark) != in.file.Mark:
		return false, Damaged("the sync mark at byte %d is not the header's", start)
	case start >= in.to:
		in.nextMark = start
	}
	return start < in.to, nil
}

// findMark passes the first sync mark that starts in the split, if one does.
func (in *Input) findMark() (found bool, _ error) {
	for in.Offset() < in.to && in.Left() >= MarkSize {
		data, err := in.Peek(MarkSize)
		if err != nil {
			return false, err
		}
		if i := bytes.Index(data, []byte(in.file.Mark)); i >= 0 {
			in.at += i
			return in.PassMark()
		}
		in.at += len(data) - MarkSize + 1
	}
	return false, nil
}

// checkNextSplit makes sure, at a split's end, that the next does not start inside a value.
func (in *Input) checkNextSplit() error {
	if in.nextMatch != in.nextMark {
		return fmt.Errorf("a value at byte %d holds the file's own sync mark, so the file cannot be split; write it again with a random mark", in.nextMatch)
	}
	return nil
}
