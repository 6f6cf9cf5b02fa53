package parquet

import (
	"hash/crc32"
	"sync"

	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/compress/gzip"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	meta "github.com/parquet-go/parquet-go/format"
)

// largePage is the size from which a page is worth a goroutine.
const largePage = 64 << 10

// pageHeader is the library's, without the statistics that it would write as zeros.
// The first version of pages is what every reader knows.
type pageHeader struct {
	Type             meta.PageType              `thrift:"1,required"`
	UncompressedSize int32                      `thrift:"2,required"`
	CompressedSize   int32                      `thrift:"3,required"`
	CRC              int32                      `thrift:"4,optional"`
	Data             *dataPageHeader            `thrift:"5,optional"`
	Dictionary       *meta.DictionaryPageHeader `thrift:"7,optional"`
}

type dataPageHeader struct {
	NumValues   int32         `thrift:"1,required"`
	Encoding    meta.Encoding `thrift:"2,required"`
	Definitions meta.Encoding `thrift:"3,required"`
	Repetitions meta.Encoding `thrift:"4,required"`
}

// storedPage is a page as the file will hold it.
type storedPage struct {
	data         []byte // the header, and the compressed body
	uncompressed int    // the size of both
	err          error
}

// compressor compresses large pages in the background, so that even one column uses every core.
type compressor struct {
	compress func(dst, src []byte) ([]byte, error)
	idle     chan *pageBuffers // one for each worker
	running  sync.WaitGroup
}

type pageBuffers struct{ body, compressed []byte }

// These pool their encoders, since a job may write thousands of files.
var (
	gzipCodec = gzip.Codec{Level: gzip.DefaultCompression}
	idleZstd  sync.Pool
)

// encodeZstd has a window of about a page. With the default, each encoder would hold 16 MB.
func encodeZstd(dst, src []byte) (_ []byte, err error) {
	e, ok := idleZstd.Get().(*zstd.Encoder)
	if !ok {
		e, err = zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithZeroFrames(true), zstd.WithEncoderCRC(false), zstd.WithWindowSize(1<<20))
		if err != nil {
			return nil, err
		}
	}
	defer idleZstd.Put(e)
	return e.EncodeAll(src, dst), nil
}

func newCompressor(codec meta.CompressionCodec, workers int) *compressor {
	c := &compressor{idle: make(chan *pageBuffers, workers)}
	switch codec {
	case meta.Uncompressed:
		c.compress = func(dst, src []byte) ([]byte, error) { return append(dst, src...), nil }
	case meta.Gzip:
		c.compress = gzipCodec.Encode
	case meta.Zstd:
		c.compress = encodeZstd
	default: // parquet-go's Snappy takes twice the time to save a few percent
		c.compress = func(dst, src []byte) ([]byte, error) {
			return s2.EncodeSnappy(padded(dst, s2.MaxEncodedLen(len(src))), src), nil
		}
	}
	for range workers {
		c.idle <- new(pageBuffers)
	}
	return c
}

// store fills p with the page in own, at the latest when running is done. It may exchange own's memory.
func (c *compressor) store(p *storedPage, h pageHeader, own *pageBuffers) {
	if len(own.body) < largePage || cap(c.idle) == 1 {
		c.fill(p, h, own)
		return
	}
	other := <-c.idle
	other.body, own.body = own.body, other.body
	c.running.Go(func() {
		c.fill(p, h, other)
		c.idle <- other
	})
}

func (c *compressor) fill(p *storedPage, h pageHeader, b *pageBuffers) {
	if b.compressed, p.err = c.compress(b.compressed[:0], b.body); p.err != nil {
		return
	}
	h.UncompressedSize, h.CompressedSize, h.CRC = int32(len(b.body)), int32(len(b.compressed)), int32(crc32.ChecksumIEEE(b.compressed))
	var header []byte
	header, p.err = thrift.Marshal(new(thrift.CompactProtocol), &h)
	p.data = append(append(padded(p.data, len(header)+len(b.compressed))[:0], header...), b.compressed...)
	p.uncompressed = len(header) + len(b.body)
}
