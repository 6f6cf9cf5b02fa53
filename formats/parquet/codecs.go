package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	"github.com/andybalholm/brotli"
	meta "github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"

	"github.com/mrql/mrql/internal/kernels/gunzip"
	"github.com/mrql/mrql/internal/kernels/unsnappy"
	"github.com/mrql/mrql/internal/kernels/unzstd"
)

func errCompression(codec meta.CompressionCodec) error {
	return damaged("a page cannot be decompressed as %s", codec)
}

// decompress fills dst with all the text of src.
func decompress(codec meta.CompressionCodec, dst, src []byte) error {
	switch codec {
	case meta.Snappy:
		return unsnappy.Decode(dst, src)
	case meta.Zstd:
		return unzstd.Decode(dst, src)
	case meta.Lz4, meta.Lz4Raw:
		if codec == meta.Lz4 && decompressHadoopLZ4(dst, src) || decompressLZ4(dst, src) {
			return nil
		}
		return errCompression(codec)
	}
	text, err := newDecompressor(codec, bytes.NewReader(src))
	if err != nil {
		return err
	}
	defer text.Close() //nolint:errcheck // it cannot fail
	return readLast(text, dst)
}

// newDecompressor takes a codec other than Snappy and LZ4.
func newDecompressor(codec meta.CompressionCodec, stored io.Reader) (io.ReadCloser, error) {
	switch codec {
	case meta.Gzip:
		text, err := gunzip.NewReader(stored)
		if err != nil {
			return nil, err
		}
		return text, nil
	case meta.Zstd:
		return unzstd.NewReader(stored), nil
	case meta.Brotli:
		return io.NopCloser(brotli.NewReader(stored)), nil
	}
	return io.NopCloser(stored), nil
}

// readLast fills dst with the end of a text, and reads on so that the codec compares its checksum.
func readLast(text io.Reader, dst []byte) error {
	if _, err := io.ReadFull(text, dst); err != nil {
		return err
	}
	if _, err := io.ReadFull(text, make([]byte, 1)); !errors.Is(err, io.EOF) {
		return errShortPage
	}
	return nil
}

func decompressLZ4(dst, src []byte) (ok bool) {
	n, err := lz4.UncompressBlock(src, dst)
	return err == nil && n == len(dst)
}

// decompressHadoopLZ4 reads LZ4 as Spark writes it: blocks that follow their two sizes.
func decompressHadoopLZ4(dst, src []byte) (ok bool) {
	for len(src) >= 8 {
		size, stored := uint64(binary.BigEndian.Uint32(src)), uint64(binary.BigEndian.Uint32(src[4:]))
		if src = src[8:]; size > uint64(len(dst)) || stored > uint64(len(src)) || !decompressLZ4(dst[:size], src[:stored]) {
			return false
		}
		dst, src = dst[size:], src[stored:]
	}
	return len(dst) == 0 && len(src) == 0
}
