// Package avro reads and writes Avro's object container files.
//
// A library parses the schemas. The reader goes over a batch of records once, to check them and to note where the
// fields in use start. It decodes a field straight into a vector, for the rows that ask for it.
package avro

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"strings"

	"github.com/mrql/mrql/formats/container"
	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/input"
)

const magic, schemaKey, codecKey = "Obj\x01", "avro.schema", "avro.codec"

// checksumKey has the sync mark, and a checksum of the schema and the codec. With it, deflate's blocks have theirs too.
// A tool that copies the entry to a file of its own gives that another mark.
const checksumKey = "mrql.checksum"

func checksumOf(schema, codec, mark string) string {
	return fmt.Sprintf("%x%08x", mark, crc32.ChecksumIEEE([]byte(schema+codec)))
}

// codecNamed knows those of the specification, and fastavro's lz4.
func codecNamed(name string) (codec container.Codec, known bool) {
	codec, known = map[string]container.Codec{
		"": container.None, "null": container.None, "deflate": container.Deflate, "snappy": container.CheckedSnappy,
		"zstandard": container.Zstd, "bzip2": container.Bzip2, "xz": container.XZ, "lz4": container.SizedLZ4,
	}[name]
	return codec, known
}

func withChecksum(codec container.Codec) container.Codec {
	if codec == container.Deflate {
		return container.CheckedDeflate
	}
	return codec
}

// header is a container.Header.
type header struct {
	Schema string
	Codec  container.Codec
	// Julian says that days before 15 October 1582 count in that calendar, and Shifted that instants
	// before 1900 depend on the writer's time zone too.
	JulianDates, JulianInstants, Shifted bool
}

// CodecTypes lists the types that a dataset holds in interfaces, for the codec.
func CodecTypes() []any { return append(container.CodecTypes(), header{}) }

// Open returns Avro files as one dataset, with their columns matched by name.
func Open(ctx context.Context, call format.Call) (format.Dataset, error) {
	mode := format.RebaseOption(call.Options)
	return container.Format{Content: input.Avro, ReadHeader: func(in *container.Input) (container.Header, int64, error) {
		return readHeader(in, mode)
	}}.Open(ctx, call)
}

func readHeader(in *container.Input, rebaseMode string) (h header, rows int64, _ error) {
	if start, err := in.Take(min(int64(len(magic)), in.Left())); err != nil {
		return h, 0, err
	} else if string(start) != magic[:len(start)] {
		return h, 0, errors.New("it is not an Avro container file")
	}
	metadata, err := readMetadata(in)
	if err == nil {
		err = in.TakeMark()
	}
	if err != nil {
		return h, 0, err
	}
	codec, known := codecNamed(metadata[codecKey])
	if !known {
		return h, 0, fmt.Errorf("mrql cannot read the Avro codec %s", format.Quote(metadata[codecKey]))
	}
	h.Schema, h.Codec = metadata[schemaKey], codec
	if want := checksumOf(h.Schema, metadata[codecKey], in.Mark()); strings.HasPrefix(metadata[checksumKey], want[:2*container.MarkSize]) {
		if h.Codec = withChecksum(codec); metadata[checksumKey] != want {
			return h, 0, container.Damaged("its header does not match its checksum")
		}
	}
	const parsedField = 4 << 10 // the bytes that the library takes for one
	if err := in.CheckColumns(strings.Count(h.Schema, `"name"`), parsedField); err != nil {
		return h, 0, err
	}
	if rebaseMode != format.CorrectedMode {
		legacy := format.IsLegacySpark(metadata)
		h.JulianInstants, h.Shifted = legacy || rebaseMode != "", legacy && rebaseMode == "" && !format.IsUTC(metadata["org.apache.spark.timeZone"])
		h.JulianDates = h.JulianInstants || metadata["writer.proleptic"] == "false" // Hive's
	}
	const mostRows = 1 << 40
	left := in.Left()
	if count, size, err := readBlockStart(in); err == nil && size <= in.Left() {
		rows = int64(min(float64(count)*float64(left)/float64(left-in.Left()+size+container.MarkSize), mostRows))
	}
	return h, rows, nil
}

func readLong(in *container.Input) (int64, error) {
	data, err := in.Peek(min(binary.MaxVarintLen64, in.Left()))
	x, n := binary.Varint(data)
	switch {
	case err != nil:
		return 0, err
	case n <= 0:
		return 0, container.ErrTruncated
	}
	in.Discard(n)
	return x, nil
}

func readBlockStart(in *container.Input) (count, size int64, err error) {
	if count, err = readLong(in); err == nil {
		size, err = readLong(in)
	}
	if err == nil && (count < 0 || size < 0) {
		err = container.ErrTruncated
	}
	return count, size, err
}

func readMetadata(in *container.Input) (map[string]string, error) {
	metadata := map[string]string{}
	limit, tooLong := in.Longest("the header")
	for {
		count, err := readLong(in)
		if count < 0 { // their size follows
			count = -count
			_, err = readLong(in)
		}
		if count == 0 || err != nil {
			return metadata, err
		}
		for range count {
			var pair [2]string
			for i := range pair {
				size, err := readLong(in)
				if err != nil {
					return nil, err
				}
				text, err := in.Take(size)
				if pair[i] = string(text); err != nil {
					return nil, err
				}
			}
			if metadata[pair[0]] = pair[1]; in.Offset() > int64(limit) {
				return nil, tooLong()
			}
		}
	}
}

func (h header) Fields() ([]format.Column, error) {
	root, err := parseSchema(h.Schema)
	if err != nil {
		return nil, err
	}
	fields := make([]format.Column, len(root.children))
	for i, n := range root.children {
		fields[i] = format.Column{Name: root.names[i], Type: n.typ, Inferred: n.mayMisfit}
	}
	return fields, nil
}
