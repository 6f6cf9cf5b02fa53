package input

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/bzip2"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/mrql/mrql/internal/gunzip"
)

// codec is a kind of compression.
type codec struct {
	name       string
	extensions []string
	magic      string // how its data starts; ? is any byte
	open       func(io.Reader) (io.ReadCloser, error)
}

const longestMagic = 16

var codecs = []*codec{
	{"gzip", []string{".gz", ".gzip"}, "\x1f\x8b\x08", func(r io.Reader) (io.ReadCloser, error) {
		return gunzip.NewReader(r)
	}},
	{"zstd", []string{".zst", ".zstd"}, "\x28\xb5\x2f\xfd", func(r io.Reader) (io.ReadCloser, error) {
		buffered := bufio.NewReader(r)
		// The decoder would take no bytes at all for a complete archive.
		if _, err := buffered.Peek(1); err != nil {
			return nil, err
		}
		decoder, err := zstd.NewReader(buffered, zstd.WithDecoderConcurrency(1))
		if err != nil {
			return nil, err
		}
		return decoder.IOReadCloser(), nil
	}},
	{"bzip2", []string{".bz2"}, "BZh?1AY&SY", func(r io.Reader) (io.ReadCloser, error) {
		return io.NopCloser(bzip2.NewReader(r)), nil
	}},
}

// startsLike reports whether data agrees with the codec's magic as far as both go.
func (c *codec) startsLike(data []byte) bool {
	for i := range min(len(data), len(c.magic)) {
		if c.magic[i] != '?' && c.magic[i] != data[i] {
			return false
		}
	}
	return true
}

// codecOf returns the codec that a file's first bytes show, or else its name.
func codecOf(path string, start []byte) *codec {
	for _, c := range codecs {
		if len(start) >= len(c.magic) && c.startsLike(start) {
			return c
		}
	}
	for _, c := range codecs {
		if slices.Contains(c.extensions, strings.ToLower(filepath.Ext(path))) {
			return c
		}
	}
	return nil
}

// windowOf returns how much text a decoder must remember, where a file's first bytes choose that, and else 0.
func windowOf(start []byte) int64 {
	var header zstd.Header
	if header.Decode(start) != nil {
		return 0
	}
	return int64(min(cmp.Or(header.WindowSize, header.FrameContentSize), math.MaxInt64))
}

// peekMagic waits for no more of a pipe's bytes than it takes to tell its codec.
func peekMagic(r *bufio.Reader) ([]byte, error) {
	for n := 1; ; n++ {
		start, err := r.Peek(n)
		if err != nil && err != io.EOF {
			return nil, err
		}
		if err != nil || !slices.ContainsFunc(codecs, func(c *codec) bool { return n < len(c.magic) && c.startsLike(start) }) {
			return bytes.Clone(start), nil
		}
	}
}

// Extension returns a path's extension in lower case, passing over one for
// compression and a rotation suffix: access.log.2.gz and access.log-20260131 give .log.
func Extension(path string) string {
	name := strings.ToLower(filepath.Base(path))
	if codecOf(name, nil) != nil {
		name = strings.TrimSuffix(name, filepath.Ext(name))
	}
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
