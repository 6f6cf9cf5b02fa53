package parquet

import (
	"errors"
	"slices"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	meta "github.com/parquet-go/parquet-go/format"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/internal/values/decimal"
	"github.com/mrql/mrql/vector"
)

// layout is the schema of a file that is being written.
type layout struct {
	elements []meta.SchemaElement // the tree, flattened
	leaves   []*leafWriter
}

// place is where in a schema an element is added.
type place struct {
	levels
	path  []string // as Parquet lists it
	names []string // of nodes, so without the repeated group of a list
}

func (p place) below(name string) place {
	return place{p.levels, append(slices.Clip(p.path), name), append(slices.Clip(p.names), name)}
}

var errNoFields = errors.New("has a struct without fields, which Parquet cannot hold; cast it to JSON")

// addGroup adds an element that has children.
func (l *layout) addGroup(name string, repetition meta.FieldRepetitionType, children int) *meta.SchemaElement {
	l.elements = append(l.elements, meta.SchemaElement{Name: name, RepetitionType: thrift.New(repetition), NumChildren: thrift.New(int32(children))})
	return &l.elements[len(l.elements)-1]
}

// add adds a column or a part of one, and returns what shreds its values.
func (l *layout) add(c vector.Column, repetition meta.FieldRepetitionType, at place) (_ *shredder, err error) {
	at = at.below(c.Name)
	at.definition += int32(vector.Bit(repetition == meta.Optional))
	s := &shredder{required: repetition == meta.Required, defined: uint8(at.definition), repeats: uint8(at.repetition + 1)}
	fields := c.Type.Fields()
	switch c.Type.Kind {
	case vector.Struct:
		if l.addGroup(c.Name, repetition, len(fields)); len(fields) == 0 {
			return nil, errNoFields
		}
		fields = format.DistinctColumns(fields)
	case vector.List, vector.Map:
		e, items := l.addGroup(c.Name, repetition, 1), "list"
		e.LogicalType.Value, e.ConvertedType, fields[0].Name = &meta.ListType{}, thrift.New(deprecated.List), "element"
		if c.Type.Kind == vector.Map {
			e.LogicalType.Value, e.ConvertedType, items, fields = &meta.MapType{}, thrift.New(deprecated.Map), "key_value", c.Type.Element().Fields()
		}
		l.addGroup(items, meta.Repeated, len(fields))
		if at.levels, at.path = at.ofItems(), append(at.path, items); c.Type.Kind == vector.Map {
			at.names = append(at.names, items)
		}
	default:
		s.leaf = newLeafWriter(c.Type, at)
		s.leaf.element = len(l.elements)
		l.elements, l.leaves = append(l.elements, leafElement(c, repetition)), append(l.leaves, s.leaf)
	}
	s.children = make([]*shredder, len(fields))
	for i := 0; i < len(fields) && err == nil; i++ {
		if repetition = meta.Optional; c.Type.Kind == vector.Map && i == 0 {
			repetition = meta.Required
		}
		s.children[i], err = l.add(fields[i], repetition, at)
	}
	return s, err
}

const decimalWidth = 16

func leafElement(c vector.Column, repetition meta.FieldRepetitionType) meta.SchemaElement {
	e := meta.SchemaElement{Name: c.Name, RepetitionType: thrift.New(repetition)}
	set := func(physical meta.Type, logical meta.LogicalTypeValue, converted ...deprecated.ConvertedType) {
		if e.Type, e.LogicalType.Value = thrift.New(physical), logical; len(converted) > 0 {
			e.ConvertedType.Set(converted[0])
		}
	}
	micros, nanos := meta.TimeUnit{Value: &meta.MicroSeconds{}}, meta.TimeUnit{Value: &meta.NanoSeconds{}}
	switch t := c.Type; t.Kind {
	case vector.Boolean:
		set(meta.Boolean, nil)
	case vector.BigInt:
		set(meta.Int64, &meta.IntType{BitWidth: 64, IsSigned: true}, deprecated.Int64)
	case vector.Decimal:
		set(meta.FixedLenByteArray, &meta.DecimalType{Scale: int32(t.Scale), Precision: decimal.MaxDigits}, deprecated.Decimal)
		e.TypeLength, e.Scale, e.Precision = thrift.New[int32](decimalWidth), thrift.New(int32(t.Scale)), thrift.New[int32](decimal.MaxDigits)
	case vector.Double:
		set(meta.Double, nil)
	case vector.Varchar:
		set(meta.ByteArray, &meta.StringType{}, deprecated.UTF8)
	case vector.Blob:
		set(meta.ByteArray, nil)
	case vector.UUID:
		set(meta.FixedLenByteArray, &meta.UUIDType{})
		e.TypeLength.Set(16)
	case vector.JSON:
		set(meta.ByteArray, &meta.JsonType{}, deprecated.Json)
	case vector.Date:
		set(meta.Int32, &meta.DateType{}, deprecated.Date)
	case vector.Time:
		set(meta.Int64, &meta.TimeType{Unit: micros}, deprecated.TimeMicros)
	case vector.Timestamp, vector.TimestampTZ:
		set(meta.Int64, &meta.TimestampType{IsAdjustedToUTC: t.Kind.IsInstant(), Unit: micros}, deprecated.TimestampMicros)
	case vector.TimestampNS, vector.TimestampTZNS:
		set(meta.Int64, &meta.TimestampType{IsAdjustedToUTC: t.Kind.IsInstant(), Unit: nanos})
	case vector.Interval:
		set(meta.FixedLenByteArray, nil, deprecated.Interval)
		e.TypeLength.Set(12)
	default: // other readers require a physical type even of NULLs
		set(meta.Int32, &meta.NullType{})
	}
	return e
}
