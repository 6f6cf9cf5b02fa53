package parquet

import (
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/compress/brotli"
	"github.com/parquet-go/parquet-go/compress/gzip"
	"github.com/parquet-go/parquet-go/compress/snappy"
	"github.com/parquet-go/parquet-go/compress/uncompressed"
	"github.com/parquet-go/parquet-go/compress/zstd"
	meta "github.com/parquet-go/parquet-go/format"
)

// libraryCodecs stands in for the table in the library's root package, which would slow every start of the program.
var libraryCodecs = map[meta.CompressionCodec]compress.Codec{
	meta.Uncompressed: new(uncompressed.Codec),
	meta.Snappy:       new(snappy.Codec),
	meta.Gzip:         &gzip.Codec{Level: gzip.DefaultCompression},
	meta.Brotli:       new(brotli.Codec),
	meta.Zstd:         &zstd.Codec{Level: zstd.DefaultLevel},
}
