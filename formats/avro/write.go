package avro

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"math/bits"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/mrql/mrql/formats/container"
	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/internal/values/decimal"
	"github.com/mrql/mrql/vector"
)

// Compressions lists what a file can be written with. The first is the default, since every reader must know it.
var Compressions = []string{"deflate", "snappy", "zstd", "xz", "none"}

type writer struct {
	*container.Writer
	columns []vector.Column
	text    []byte
	invalid []byte // a text that is not UTF-8
}

// NewTable starts a file.
func NewTable(out io.Writer, columns []vector.Column, options format.TableOptions) (format.Table, error) {
	name := strings.NewReplacer("zstd", "zstandard", "none", "null").Replace(cmp.Or(options.Compression, Compressions[0]))
	codec, _ := codecNamed(name)
	schema, err := json.Marshal(new(schemaWriter).record(columns))
	if err != nil {
		return nil, err
	}
	header, mark := binary.AppendVarint([]byte(magic), 3), container.NewMark()
	for _, text := range []string{schemaKey, string(schema), codecKey, name, checksumKey, checksumOf(string(schema), name, string(mark[:]))} {
		header = appendBytes(header, []byte(text))
	}
	w := &writer{columns: columns}
	w.Writer, err = container.NewWriter(out, append(header, 0), mark, options.Workers, func(dst []byte, b *container.Block, mark []byte, c *container.Compressor) (_ []byte, err error) {
		b.Parts[1], err = c.Append(b.Parts[1], b.Parts[0], withChecksum(codec))
		return append(appendBytes(binary.AppendVarint(dst, int64(b.Rows)), b.Parts[1]), mark...), err
	})
	return w, err
}

type object = map[string]any

// schemaWriter numbers the records, whose names must differ.
type schemaWriter struct{ records int }

func (s *schemaWriter) record(columns []vector.Column) object {
	columns = format.DistinctColumns(columns)
	schema, fields := s.newRecord(), []object{}
	for i, name := range format.DistinctNames(lists.Map(columns, func(c vector.Column) string { return legalName(c.Name) })) {
		field := object{"name": name, "type": s.nullable(columns[i].Type), "default": nil}
		if name != columns[i].Name {
			field[sqlNameKey] = columns[i].Name
		}
		fields = append(fields, field)
	}
	schema["fields"] = fields
	return schema
}

func (s *schemaWriter) newRecord() object {
	s.records++
	return object{"type": "record", "name": "Record" + strconv.Itoa(s.records)}
}

// legalName puts _ for each character that a name may not have, and before a first digit.
func legalName(name string) string {
	if '0' <= name[0] && name[0] <= '9' {
		name = "_" + name
	}
	return strings.Map(func(r rune) rune {
		if '0' <= r && r <= '9' || 'a' <= r|0x20 && r|0x20 <= 'z' {
			return r
		}
		return '_'
	}, name)
}

func (s *schemaWriter) nullable(t vector.Type) any {
	if t.Kind == vector.Null {
		return "null"
	}
	return []any{"null", s.of(t)}
}

func (s *schemaWriter) of(t vector.Type) any {
	logical := func(stored, name string) object { return object{"type": stored, "logicalType": name} }
	switch t.Kind {
	case vector.Struct:
		return s.record(t.Fields())
	case vector.List:
		return object{"type": "array", "items": s.nullable(t.Element())}
	case vector.Map:
		key, value := t.Element().Fields()[0].Type, t.Element().Fields()[1].Type
		if key.Kind == vector.Varchar || key.Kind == vector.Null {
			return object{"type": "map", "values": s.nullable(value)}
		}
		entry := s.newRecord()
		entry["fields"] = []object{{"name": "key", "type": s.of(key)}, {"name": "value", "type": s.nullable(value)}}
		return object{"type": "array", "logicalType": "map", "items": entry}
	case vector.Decimal:
		return object{"type": "bytes", "logicalType": "decimal", "precision": decimal.MaxDigits, "scale": t.Scale}
	case vector.JSON, vector.Interval: // Avro's duration has neither a sign nor microseconds
		return object{"type": "string", sqlTypeKey: t.Kind.String()}
	case vector.UUID:
		return logical("string", "uuid")
	case vector.Date:
		return logical("int", "date")
	case vector.Time:
		return logical("long", "time-micros")
	case vector.Timestamp:
		return logical("long", "local-timestamp-micros")
	case vector.TimestampNS:
		return logical("long", "local-timestamp-nanos")
	case vector.TimestampTZ:
		return logical("long", "timestamp-micros")
	case vector.TimestampTZNS:
		return logical("long", "timestamp-nanos")
	}
	return map[vector.Kind]string{vector.Boolean: "boolean", vector.BigInt: "long", vector.Double: "double", vector.Varchar: "string", vector.Blob: "bytes"}[t.Kind]
}

// Write adds rows to the file.
func (w *writer) Write(batch *vector.Batch) error {
	for row := range batch.Len {
		part := &w.Block().Parts[0]
		data := *part
		for i, v := range batch.Columns[:len(w.columns)] {
			if data = w.appendNullable(data, v, row); w.invalid != nil {
				return fmt.Errorf("column %s has the text %s, which is not UTF-8 as Avro requires; encode() makes it a BLOB",
					format.Printable(w.columns[i].Name), format.Quote(string(w.invalid)))
			}
		}
		*part = data
		if err := w.EndRow(); err != nil {
			return err
		}
	}
	return nil
}

func appendBytes(dst, data []byte) []byte {
	return append(binary.AppendVarint(dst, int64(len(data))), data...)
}

func (w *writer) appendNullable(dst []byte, v *vector.Vector, i int) []byte {
	switch {
	case v.Type.Kind == vector.Null:
		return dst
	case v.IsNull(i):
		return append(dst, 0)
	}
	return w.appendValue(append(dst, 2), v, i)
}

func (w *writer) appendValue(dst []byte, v *vector.Vector, i int) []byte {
	switch v.Type.Kind {
	case vector.Boolean:
		return append(dst, byte(v.Ints[i]))
	case vector.Double:
		return binary.LittleEndian.AppendUint64(dst, math.Float64bits(v.Floats[i]))
	case vector.Varchar, vector.JSON:
		if !utf8.Valid(v.Text(i)) {
			w.invalid = v.Text(i)
		}
		fallthrough
	case vector.Blob, vector.UUID:
		return appendBytes(dst, v.Text(i))
	case vector.Interval:
		w.text = v.AppendText(w.text[:0], i)
		return appendBytes(dst, w.text)
	case vector.Decimal:
		x := v.Decimal(i)
		w.text = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(w.text[:0], uint64(x.Hi)), x.Lo)
		sign := uint64(x.Hi >> 63)
		repeats := bits.LeadingZeros64(uint64(x.Hi) ^ sign)
		if repeats == 64 {
			repeats += bits.LeadingZeros64(x.Lo ^ sign)
		}
		return appendBytes(dst, w.text[(repeats-1)/8:]) // with one bit of the sign
	case vector.Struct:
		for _, field := range v.Children {
			dst = w.appendNullable(dst, field, i)
		}
		return dst
	case vector.List, vector.Map:
		span, items := v.Spans[i], v.Elements()
		if span.Len() > 0 {
			dst = binary.AppendVarint(dst, int64(span.Len()))
		}
		for item := int(span.Start); item < int(span.End); item++ {
			if v.Type.Kind == vector.List {
				dst = w.appendNullable(dst, items, item)
			} else {
				dst = w.appendNullable(w.appendValue(dst, items.Children[0], item), items.Children[1], item)
			}
		}
		return append(dst, 0)
	}
	return binary.AppendVarint(dst, v.Ints[i])
}
