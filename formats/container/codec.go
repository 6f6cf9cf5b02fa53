package container

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"slices"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
	"github.com/ulikunitz/xz"

	"github.com/mrql/mrql/formats/input"
	"github.com/mrql/mrql/internal/kernels/gunzip"
	"github.com/mrql/mrql/internal/kernels/hadoopcodec"
	"github.com/mrql/mrql/internal/kernels/unsnappy"
	"github.com/mrql/mrql/internal/kernels/unzstd"
)

// Codec is how a block is compressed.
type Codec uint8

// The codecs.
const (
	None Codec = iota
	Deflate
	Zlib
	Gzip
	Bzip2
	Zstd
	XZ
	HadoopSnappy
	HadoopLZ4
	CheckedSnappy // one block of Snappy, and the CRC-32 of its text
	SizedLZ4      // the length of the text, and one block of LZ4
	// CheckedDeflate is Deflate and the CRC-32 of its text. Other readers pass over what follows the data, since Python's writers leave some there.
	CheckedDeflate
)

var errCompression = Damaged("a block cannot be decompressed")

// Decompressor gives the text of one block at a time. The zero Decompressor is ready.
type Decompressor struct {
	stored  io.LimitedReader
	text    io.Reader
	pooled  io.Closer // text, if closing it passes its memory on
	zlib    hadoopcodec.ZlibReader
	hadoop  hadoopcodec.BlockReader
	whole   bytes.Reader
	buffer  []byte
	checked bool // a checksum follows stored
	sum     uint32
}

// Open starts on a block of the input's next size bytes, of which it holds little at a time if the codec allows.
func (d *Decompressor) Open(codec Codec, in *Input, size int64) (err error) {
	if size < 0 || size > in.Left() {
		return ErrTruncated
	}
	d.stored, d.pooled, d.checked = io.LimitedReader{R: in, N: size}, nil, false
	switch source := &d.stored; codec {
	case None:
		d.text = source
	case Deflate, CheckedDeflate:
		if d.checked, d.sum = codec == CheckedDeflate, 0; d.checked {
			source.N = max(size-crc32.Size, 0)
		}
		r := gunzip.NewRawReader(source)
		d.text, d.pooled = r, r
	case Zlib:
		d.zlib.Reset(source)
		d.text = &d.zlib
	case Gzip:
		var r *gunzip.Reader
		r, err = gunzip.NewReader(source)
		d.text, d.pooled = r, r
	case Bzip2:
		d.text = bzip2.NewReader(source)
	case Zstd:
		r := unzstd.NewReader(source)
		r.LongestWindow, _ = in.Longest("")
		d.text, d.pooled = r, r
	case XZ:
		start, _ := in.Peek(min(size, bytes.MinRead)) // a failure will come again
		if limit, tooLong := in.Longest("the window of an xz block"); input.WindowOf(start) > int64(limit) {
			return tooLong()
		}
		d.text, err = xz.NewReader(bufio.NewReader(source))
	case HadoopSnappy, HadoopLZ4:
		d.hadoop.Reset(source, algorithmOf(codec))
		d.text = &d.hadoop
	case CheckedSnappy, SizedLZ4:
		return d.openWhole(codec, in)
	}
	if err != nil {
		return errCompression
	}
	return nil
}

func algorithmOf(codec Codec) hadoopcodec.Algorithm {
	if codec == HadoopLZ4 {
		return hadoopcodec.LZ4
	}
	return hadoopcodec.Snappy
}

func (d *Decompressor) openWhole(codec Codec, in *Input) error {
	const word = 4
	stored, err := in.Take(d.stored.N)
	if d.stored.N = 0; err != nil {
		return err
	}
	switch limit, tooLong := in.Longest("a block"); {
	case len(stored) < word:
		return errCompression
	case codec == CheckedSnappy:
		block, sum := stored[:len(stored)-word], binary.BigEndian.Uint32(stored[len(stored)-word:])
		if d.buffer, err = unsnappy.Append(d.buffer[:0], block, limit); errors.Is(err, unsnappy.ErrTooLong) {
			return tooLong()
		} else if err != nil || crc32.ChecksumIEEE(d.buffer) != sum {
			return errCompression
		}
	default:
		size := int64(binary.LittleEndian.Uint32(stored))
		if size > int64(len(stored))*hadoopcodec.HighestRatio {
			return errCompression
		} else if size > int64(limit) {
			return tooLong()
		}
		d.buffer = slices.Grow(d.buffer[:0], int(size))[:size]
		if n, err := lz4.UncompressBlock(stored[word:], d.buffer); err != nil || n != len(d.buffer) {
			return errCompression
		}
	}
	d.whole.Reset(d.buffer)
	d.text = &d.whole
	return nil
}

// Append appends about n more bytes of the text, or what is left. At its end, it leaves the input after the block.
func (d *Decompressor) Append(dst []byte, n int) (_ []byte, ended bool, _ error) {
	for end := len(dst) + n; len(dst) < end; {
		dst = slices.Grow(dst, min(end-len(dst), bytes.MinRead))
		read, err := d.text.Read(dst[len(dst):min(cap(dst), end)])
		if d.checked {
			d.sum = crc32.Update(d.sum, crc32.IEEETable, dst[len(dst):len(dst)+read])
		}
		if dst = dst[:len(dst)+read]; errors.Is(err, io.EOF) {
			if d.pooled != nil {
				_ = d.pooled.Close() // it cannot fail
			}
			return dst, true, d.end()
		} else if errors.Is(err, input.Randomized) {
			return dst, false, input.ErrRandomized
		} else if errors.Is(err, unzstd.ErrLongWindow) {
			_, tooLong := d.stored.R.(*Input).Longest("the window of a zstd block")
			return dst, false, tooLong()
		} else if err != nil {
			return dst, false, errCompression
		}
	}
	return dst, false, nil
}

func (d *Decompressor) end() error {
	in := d.stored.R.(*Input)
	// fastavro leaves most of a checksum after its deflate data.
	if err := in.Skip(d.stored.N); err != nil || !d.checked {
		return err
	}
	sum, err := in.Take(crc32.Size)
	if err == nil && binary.BigEndian.Uint32(sum) != d.sum {
		err = Damaged("a block does not match its checksum")
	}
	return err
}

// AppendAll appends the whole text of a block of the input's next size bytes.
func (d *Decompressor) AppendAll(dst []byte, codec Codec, in *Input, size int64) ([]byte, error) {
	if err := d.Open(codec, in, size); err != nil {
		return dst, err
	}
	limit, tooLong := in.Longest("a block")
	dst, ended, err := d.Append(dst, limit)
	if err == nil && !ended {
		err = tooLong()
	}
	return dst, err
}

// Compressor compresses blocks for one goroutine. The zero Compressor is ready.
type Compressor struct {
	hadoop  hadoopcodec.BlockWriter
	streams [XZ]interface {
		io.WriteCloser
		Reset(io.Writer)
	}
	scratch []byte
}

// Append appends a block that gives some text. It has no writer for Bzip2 or SizedLZ4.
func (c *Compressor) Append(dst, text []byte, codec Codec) (_ []byte, err error) {
	switch codec {
	case None:
		return append(dst, text...), nil
	case HadoopSnappy, HadoopLZ4:
		return c.hadoop.Append(dst, text, algorithmOf(codec)), nil
	case CheckedDeflate:
		dst, err = c.Append(dst, text, Deflate)
		return binary.BigEndian.AppendUint32(dst, crc32.ChecksumIEEE(text)), err
	case CheckedSnappy:
		c.scratch = s2.EncodeSnappy(c.scratch[:cap(c.scratch)], text)
		return binary.BigEndian.AppendUint32(append(dst, c.scratch...), crc32.ChecksumIEEE(text)), nil
	}
	out := bytes.NewBuffer(dst)
	w, err := c.stream(out, codec)
	if err != nil {
		return nil, err
	}
	_, err = w.Write(text)
	err = errors.Join(err, w.Close())
	return out.Bytes(), err
}

func (c *Compressor) stream(out io.Writer, codec Codec) (_ io.WriteCloser, err error) {
	if codec == XZ {
		return xz.WriterConfig{DictCap: blockSize}.NewWriter(out)
	}
	switch w := &c.streams[codec]; {
	case *w != nil:
		(*w).Reset(out)
	case codec == Deflate:
		*w, err = flate.NewWriter(out, flate.DefaultCompression)
	case codec == Zlib:
		*w = zlib.NewWriter(out)
	case codec == Gzip:
		*w = gzip.NewWriter(out)
	default:
		*w, err = zstd.NewWriter(out, zstd.WithEncoderConcurrency(1), zstd.WithZeroFrames(true), zstd.WithWindowSize(blockSize))
	}
	return c.streams[codec], err
}
