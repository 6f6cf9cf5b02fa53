package follow

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/mrql/mrql/storage"
)

// A tail reads one generation of a file: from its first byte until it is truncated, or is gone.
type tail struct {
	Listed                // as it first was
	now    storage.Info   // as it last was
	handle storage.Handle // nil once it is read no more
	whole  bool           // it is not lines, so any change replaces it

	into  *content // nil if it is no part of the table, or has no line yet and comes after another
	after *content // that of the generation before

	offset     int64
	head, last []byte // the first and the last bytes before offset
	sum        *xxhash.Digest
	partial    []byte    // a line that waits for its end
	skipsZeros bool      // that a writer leaves who goes on at its old offset
	grew       bool      // since it was first read, so a line without an end is half written
	ended      bool      // its last line had no end, and was taken for whole
	resumed    bool      // that line then went on, so the file must be read again
	changed    time.Time // when it last gave bytes, or moved

	rotated   bool // it has another name now, or a copy
	truncated bool
	complete  bool // all its lines have been read
	missed    int  // the polls in a row that did not find it
}

const (
	endSize  = 4 << 10
	readSize = 1 << 20
	// longestLine is more than any reader takes.
	longestLine = 128 << 20
)

// isIntact reports whether a file still has the bytes that have been read, going by their ends.
func (t *tail) isIntact(file io.ReaderAt, size int64) bool {
	has := func(want []byte, at int64) bool {
		got := make([]byte, len(want))
		n, _ := file.ReadAt(got, at)
		return bytes.Equal(got[:n], want)
	}
	return size >= t.offset && has(t.head, 0) && has(t.last, t.offset-int64(len(t.last)))
}

// isEdited reports whether any byte that has been read is another now.
func (t *tail) isEdited() bool {
	sum := xxhash.New()
	_, err := io.Copy(sum, io.NewSectionReader(t.handle, 0, t.offset))
	return err != nil || t.offset > 0 && sum.Sum64() != t.sum.Sum64()
}

func (t *tail) isShort() bool { return t.offset < endSize && !t.whole }

// startsWith reports whether the open file does so now.
func (t *tail) startsWith(head []byte) bool { return (&tail{head: head}).isIntact(t.handle, 0) }

// isUnchangedWithout reports whether the open file lacks the end of another's first bytes, and has not changed since before that one did.
// The other is then no copy, since truncation follows copying.
func (t *tail) isUnchangedWithout(head []byte, written time.Time) bool {
	if t.handle == nil || len(head) <= len(t.head) || t.startsWith(head) {
		return false
	}
	now, err := t.handle.Stat()
	return err == nil && now.Time.Before(written)
}

// isAtLineEnd reports whether the next byte of the open file ends a line.
func (t *tail) isAtLineEnd() bool {
	var next [1]byte
	_, _ = t.handle.ReadAt(next[:], t.offset) // or it stays 0
	return next[0] == '\n' || next[0] == '\r'
}

// read reports whether a file still has what it had. If so, it may take what the file has gained.
func (f *Files) read(ctx context.Context, t *tail, takes bool) (intact bool, err error) {
	was := t.now
	now, err := t.handle.Stat()
	if err != nil {
		return false, err
	}
	t.now, t.now.Path = now, was.Path
	switch same := now.Size == was.Size && now.Time.Equal(was.Time); {
	case t.whole:
		return same, nil
	case t.offset == 0 && now.Size > 0 && !t.skipsZeros && !f.isLines(now, t.handle):
		return false, nil
	case same && now.Size == t.offset && time.Since(now.Time) > retirement:
		return true, nil
	case !t.isIntact(t.handle, now.Size), !same && now.Size == t.offset && !isLog(t.Path) && t.isEdited():
		return false, nil
	case t.ended && t.mayLackLastEnd() && !t.rotated && t.missed == 0 && now.Size > t.offset && !t.isAtLineEnd():
		t.resumed = true
		return false, nil
	case !takes:
		return true, nil
	}
	for t.grew = t.grew || !t.ended && t.offset > 0 && now.Size > t.offset; t.offset < now.Size; {
		f.buffer = append(f.buffer[:0], make([]byte, min(now.Size-t.offset, readSize))...)
		n, err := t.handle.ReadAt(f.buffer, t.offset)
		if n < len(f.buffer) && !errors.Is(err, io.EOF) {
			return false, fmt.Errorf("cannot read %s: %w", t.now.Path, err)
		}
		if n < len(f.buffer) || !t.isIntact(t.handle, now.Size) { // it was truncated just now
			return false, nil
		}
		if err := cmp.Or(ctx.Err(), f.take(t, f.buffer)); err != nil {
			return false, err
		}
	}
	return true, nil
}

// take adds the next bytes of a generation to its content, as far as they are whole lines.
func (f *Files) take(t *tail, data []byte) error {
	if t.sum == nil {
		t.sum = xxhash.New()
	}
	_, _ = t.sum.Write(data) // it cannot fail
	t.head = append(t.head, data[:min(len(data), endSize-len(t.head))]...)
	t.last = append(t.last, data[max(len(data)-endSize, 0):]...)
	t.last = t.last[:copy(t.last, t.last[max(len(t.last)-endSize, 0):])]
	if t.offset, t.changed = t.offset+int64(len(data)), time.Now(); t.skipsZeros {
		data = bytes.TrimLeft(data, "\x00")
		t.skipsZeros = len(data) == 0
	}
	if t.ended && len(data) > 0 { // the line has its end already
		data, t.ended = bytes.TrimPrefix(bytes.TrimPrefix(data, []byte{'\r'}), []byte{'\n'}), false
	}
	end := bytes.LastIndexByte(data, '\n') + 1
	if end > 0 {
		if err := f.add(t, data[:end]); err != nil {
			return err
		}
	}
	if t.partial = append(t.partial, data[end:]...); len(t.partial) > longestLine {
		return fmt.Errorf("cannot follow %s: a line is longer than the limit of %d MB", t.Path, longestLine>>20)
	}
	return nil
}

// add adds the partial line, and the lines that end it. A generation that starts with the first
// line of the one before may have a header, so it is a file of its own. Any other goes on from that.
func (f *Files) add(t *tail, lines []byte) error {
	if t.into == nil {
		if t.into = t.after; bytes.Equal(firstLine(t.partial, lines), t.after.firstLine) {
			t.into = f.newCopy(t.Listed)
			f.contents = append(f.contents, t.into)
		}
	}
	err := t.into.add(t.now.Time, t.partial, lines)
	t.partial = nil
	f.changed.Store(true)
	return err
}

// endLine takes a last line without an end for whole.
func (f *Files) endLine(t *tail) error {
	if len(t.partial) == 0 {
		return nil
	}
	t.ended = true
	return f.add(t, []byte{'\n'})
}

// mayLackLastEnd reports whether a last line without an end may be all that its writer meant.
func (t *tail) mayLackLastEnd() bool {
	return !t.grew && !isLog(t.Path) && t.after == nil && (!bytes.HasPrefix(t.partial, []byte(`{"`)) || json.Valid(t.partial))
}

// takeAll reads a text to its end.
func (f *Files) takeAll(t *tail, text io.Reader) error {
	buffer := make([]byte, readSize/4)
	for {
		n, err := text.Read(buffer)
		if t.Size < 0 { // a pipe
			t.now.Time = time.Now()
		}
		if failure := f.take(t, buffer[:n]); failure != nil || errors.Is(err, io.EOF) {
			return failure
		} else if err != nil {
			return err
		}
	}
}

func (t *tail) content() *content { return cmp.Or(t.into, t.after) }

func (t *tail) close() {
	if t.handle != nil {
		_ = t.handle.Close() // it was only read
	}
	t.handle = nil
}
