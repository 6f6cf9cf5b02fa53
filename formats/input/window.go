package input

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"github.com/mrql/mrql/internal/kernels/unzstd"
)

// allowedWindow is enough for the usual levels of xz and zstd.
const allowedWindow = 16 << 20

// longestWindow returns how much text a decompressor may remember.
func (f *File) longestWindow() int64 { return max(f.Memory/2, allowedWindow) }

// openCodec starts a decompressor that fails once it would have to remember too much.
func (r *reader) openCodec(codec *Content) (io.ReadCloser, error) {
	if buffered, ok := r.text.(*bufio.Reader); ok && buffered.Buffered() > 0 {
		start, _ := buffered.Peek(buffered.Buffered()) // they are there
		r.window = WindowOf(start)
	} else if r.file.snapshot != nil {
		r.window = r.file.snapshot.window
	}
	text, err := codec.decompress(r.text)
	if err != nil || r.file.Memory == 0 {
		return text, err
	}
	if zstd, ok := text.(*unzstd.Reader); ok {
		zstd.LongestWindow = int(r.file.longestWindow())
	} else if r.window > r.file.longestWindow() {
		text = &shortText{text, r.file.longestWindow()}
	}
	return text, nil
}

// shortText fails once a decompressor has given too much. It has no use for more of its window than it has given.
type shortText struct {
	io.ReadCloser
	left int64
}

func (s *shortText) Read(p []byte) (int, error) {
	n, err := s.ReadCloser.Read(p)
	if s.left -= int64(n); s.left < 0 {
		return 0, unzstd.ErrLongWindow
	}
	return n, err
}

func (r *reader) longWindow() error {
	if r.window <= r.file.longestWindow() || r.window > 2<<30 { // a later frame's, or more than zstd allows
		return errors.New("the " + r.codec.name + " data needs a window of over half of --memory, or of over 2 GB; allow more, or decompress it first")
	}
	return fmt.Errorf("the %s data needs a window of %d MB; give --memory %dMB, or decompress it first", r.codec.name, r.window>>20, 2*r.window/1e6+1)
}
