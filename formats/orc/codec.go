package orc

import (
	"bytes"
	"errors"
	"io"

	"github.com/andybalholm/brotli"
	"github.com/pierrec/lz4/v4"

	"github.com/mrql/mrql/internal/kernels/gunzip"
	"github.com/mrql/mrql/internal/kernels/unsnappy"
	"github.com/mrql/mrql/internal/kernels/unzstd"
)

// codec is a compression, by its number in a postscript.
type codec uint8

const (
	uncompressed codec = iota
	zlibCodec
	snappyCodec
	lzoCodec
	lz4Codec
	zstdCodec
	brotliCodec
	lastCodec = brotliCodec
)

func (c codec) String() string {
	return [...]string{"none", "zlib", "Snappy", "LZO", "LZ4", "zstd", "Brotli"}[c]
}

// decompress puts a chunk at the start of dst, which must have room for a byte more, and returns its length.
func (c codec) decompress(dst, chunk []byte) (n int, err error) {
	switch c {
	case zlibCodec:
		r := gunzip.NewRawReader(bytes.NewReader(chunk))
		n, err = readAll(dst, r)
		_ = r.Close() // it cannot fail
	case snappyCodec:
		var text []byte
		text, err = unsnappy.Append(dst[:0], chunk, len(dst))
		n = len(text)
	case lzoCodec:
		n, err = decompressLZO(dst, chunk)
	case lz4Codec:
		n, err = lz4.UncompressBlock(chunk, dst)
	case zstdCodec:
		n, err = unzstd.DecodeUpTo(dst, chunk)
	default:
		n, err = readAll(dst, brotli.NewReader(bytes.NewReader(chunk)))
	}
	if err != nil || n >= len(dst) {
		return 0, damaged("a chunk cannot be decompressed as %s", c)
	}
	return n, nil
}

// readAll is not io.ReadFull, which hides whether the data was cut short.
func readAll(dst []byte, r io.Reader) (n int, err error) {
	for err == nil && n < len(dst) {
		var read int
		read, err = r.Read(dst[n:])
		n += read
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return n, err
}
