package input

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/bzip2"
	"errors"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"github.com/mrql/mrql/internal/kernels/gunzip"
	"github.com/mrql/mrql/internal/kernels/hadoopcodec"
	"github.com/mrql/mrql/internal/kernels/unzstd"
	"github.com/mrql/mrql/storage"
)

func openGzip(r io.Reader) (io.ReadCloser, error) { return gunzip.NewReader(r) }

func openBzip2(r io.Reader) (io.ReadCloser, error) {
	buffered := bufio.NewReader(r)
	return &padded{io.NopCloser(bzip2.NewReader(buffered)), buffered}, nil
}

func openZstd(r io.Reader) (io.ReadCloser, error) { return unzstd.NewReader(r), nil }

func openLZ4(r io.Reader) (io.ReadCloser, error) { return io.NopCloser(lz4.NewReader(r)), nil }

func openZlib(r io.Reader) (io.ReadCloser, error) {
	return io.NopCloser(hadoopcodec.NewZlibReader(r)), nil
}

func openHadoop(algorithm hadoopcodec.Algorithm) func(io.Reader) (io.ReadCloser, error) {
	return func(r io.Reader) (io.ReadCloser, error) {
		return io.NopCloser(hadoopcodec.NewBlockReader(r, algorithm)), nil
	}
}

// padded is a decoder of bzip2 that takes zeros after the last stream, as tapes and block devices add, for the end.
type padded struct {
	io.ReadCloser
	source *bufio.Reader // nil once the zeros are read
}

// Randomized is what the decoder says of a kind of block that bzip2 no longer writes, but that Hadoop does.
const Randomized = bzip2.StructuralError("deprecated randomized files")

// ErrRandomized explains it.
var ErrRandomized = errors.New("it has a randomized block of bzip2, as Hadoop writes for very repetitive data, which mrql cannot read; decompress it first, with bzip2 -d or hadoop fs -text")

// errNoStream is what the decoder says of bytes that start no further stream.
const errNoStream = bzip2.StructuralError("bad magic value in continuation file")

func (p *padded) Read(data []byte) (int, error) {
	if p.source == nil {
		return 0, io.EOF
	}
	n, err := p.ReadCloser.Read(data)
	if !errors.Is(err, errNoStream) {
		return n, err
	}
	for zeros := 0; ; zeros++ {
		switch b, end := p.source.ReadByte(); {
		case errors.Is(end, io.EOF) && zeros > 0:
			p.source = nil
			return n, io.EOF
		case end != nil || b != 0:
			return n, err
		}
	}
}

// WindowOf returns how much text a decoder must remember, where a file's first bytes choose that, and else 0.
func WindowOf(start []byte) int64 {
	// An xz file's first block starts after 12 bytes. Its sizes, if any, come before the filter LZMA2 with its one byte of settings.
	if settings := bytes.Index(start[:min(len(start), 40)], []byte{0x21, 1}) + 2; bytes.HasPrefix(start, []byte("\xfd7zXZ")) && settings > 12 && settings < len(start) {
		return int64(2|start[settings]&1) << (start[settings]&63/2 + 11)
	}
	var header zstd.Header
	if header.Decode(start) != nil {
		return 0
	}
	return int64(min(cmp.Or(header.WindowSize, header.FrameContentSize), math.MaxInt64))
}

// Extension returns a path's extension in lower case, passing over one for
// compression and a rotation suffix: access.log.2.gz and access.log-20260131 give .log.
func Extension(path string) string {
	name := WithoutCompression(strings.ToLower(filepath.Base(storage.WithoutQuery(path))))
	extension := filepath.Ext(name)
	for extension != "" && strings.Trim(extension, ".-_0123456789") == "" {
		name = strings.TrimSuffix(name, extension)
		extension = filepath.Ext(name)
	}
	if base, date, ok := strings.Cut(extension, "-"); ok && strings.Trim(date, "-0123456789") == "" {
		return base
	}
	return extension
}

// WithoutCompression returns a path without its extension, if that is one for compression.
func WithoutCompression(path string) string {
	extension := filepath.Ext(path)
	if slices.ContainsFunc(contents, func(c *Content) bool { return c.isCodec() && slices.Contains(c.extensions, strings.ToLower(extension)) }) {
		return strings.TrimSuffix(path, extension)
	}
	return path
}

// ErrCutShort matches the error of a file that ends within a record, which may yet be written.
var ErrCutShort = errors.New("the file is cut short")

// CutShort returns an error with the same text that also matches ErrCutShort.
func CutShort(err error) error { return cutShort{err} }

type cutShort struct{ error }

func (c cutShort) Unwrap() []error { return []error{c.error, ErrCutShort} }
