package avro

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/twmb/avro"

	"github.com/mrql/mrql/formats/container"
	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/internal/values/calendar"
	"github.com/mrql/mrql/internal/values/decimal"
	"github.com/mrql/mrql/vector"
)

// encoding is how a node's values are stored.
type encoding uint8

const (
	fixed   encoding = iota // size bytes, which are none for null
	varint                  // int and long
	counted                 // bytes and string
	boolean
	enum
	record    // a value of each child
	array     // blocks of its one child, which for a map is a record of a key and a value
	union     // the number of a child, and its value
	recursive // its one child, which is a record that it lies in
)

// The properties with which a schema says what Avro cannot. BigQuery has the first too.
const sqlTypeKey, sqlNameKey = "sqlType", "sqlName"

// node is a schema, or a part of one.
type node struct {
	encoding encoding
	typ      vector.Type
	name     string // as a branch of a union
	children []*node
	names    []string // of the fields that the children are, or of an enum's symbols
	steps    []step   // of a record

	size    int
	logical string // for a decimal
	scale   int
	tick    int64 // the microseconds in a unit of time

	width     int  // how many values one of it becomes in vectors, apart from those of its arrays
	mayMisfit bool // typ may not hold some value
}

func (n *node) isNull() bool { return n.typ.Kind == vector.Null && n.encoding == fixed }

// parseSchema returns the record whose fields are the columns. Any other schema is the column value, as in Spark.
func parseSchema(text string) (*node, error) {
	anyNames := avro.WithLaxNames(func(string) error { return nil }) // Polars leaves its record's empty
	schema, err := avro.Parse(text, anyNames)
	var tree any
	if err != nil && json.Unmarshal([]byte(text), &tree) == nil {
		dropHints(tree)
		plain, _ := json.Marshal(tree) // it was JSON before
		schema, err = avro.Parse(string(plain), anyNames)
	}
	if err != nil {
		return nil, container.Damaged("its schema cannot be read: %s", format.Printable(err.Error()))
	}
	b := builder{named: map[string]*node{}}
	top := schema.Root()
	root := b.build(top, "", 0)
	if root.encoding != record {
		root = b.finishRoot(&node{children: []*node{root}, names: []string{"value"}})
	}
	return root, b.err
}

// dropHints removes what does not decide how values are stored, since writers let mistakes in it pass.
func dropHints(schema any) {
	switch s := schema.(type) {
	case []any:
		for _, item := range s {
			dropHints(item)
		}
	case map[string]any:
		precision, _ := s["precision"].(float64)
		scale, _ := s["scale"].(float64)
		size, isFixed := s["size"].(float64)
		if s["logicalType"] == "decimal" && (precision < max(scale, 1) || scale < 0 || isFixed && precision > (8*size-1)*math.Log10(2)) {
			delete(s, "logicalType")
		}
		for _, key := range []string{"default", "aliases", "order", "doc"} {
			delete(s, key)
		}
		for _, value := range s {
			dropHints(value)
		}
	}
}

type builder struct {
	named map[string]*node // by full name
	err   error            // after one, every node is null
}

func (b *builder) build(s *avro.SchemaNode, namespace string, depth int) *node {
	if depth > 2*vector.MaxTypeDepth+2 && b.err == nil {
		b.err = fmt.Errorf("its schema nests more than %d deep", vector.MaxTypeDepth)
	}
	n := &node{name: s.Type, width: 1}
	if b.err != nil {
		return n
	}
	if slices.Contains([]string{"record", "error", "enum", "fixed"}, s.Type) {
		full := s.Name
		if !strings.Contains(full, ".") && s.Namespace != "" {
			full = s.Namespace + "." + full
		}
		dot := strings.LastIndexByte(full, '.')
		n.name, namespace = full[dot+1:], full[:max(dot, 0)]
		b.named[strings.TrimPrefix(full, ".")] = n
	}
	switch s.Type {
	case "record", "error":
		n.encoding = record
		for i := range s.Fields {
			field := &s.Fields[i]
			original, _ := field.Props[sqlNameKey].(string)
			n.names, n.children = append(n.names, cmp.Or(original, field.Name)), append(n.children, b.build(&field.Type, namespace, depth+1))
		}
		if depth == 0 {
			return b.finishRoot(n)
		}
		return b.check(finishRecord(n))
	case "array":
		item := b.build(s.Items, namespace, depth+1)
		// Iceberg and Beam store so the maps whose keys are not strings.
		if s.LogicalType == "map" && item.encoding == record && len(item.children) == 2 && item.children[0].encoding != union && !item.children[0].isNull() {
			return b.finishMap(n, item.children[0], item.children[1])
		}
		n.encoding, n.children, n.typ, n.mayMisfit = array, []*node{item}, vector.ListType(item.typ), item.mayMisfit
	case "map":
		return b.finishMap(n, &node{encoding: counted, typ: vector.Varchar.Type(), width: 1}, b.build(s.Values, namespace, depth+1))
	case "union":
		for i := range s.Branches {
			n.children = append(n.children, b.build(&s.Branches[i], namespace, depth+1))
		}
		n.finishUnion()
	default:
		if !n.setScalar(s) {
			return b.refer(s.Type, namespace)
		}
	}
	return b.check(n)
}

func (b *builder) refer(name, namespace string) *node {
	switch target := cmp.Or(b.named[namespace+"."+name], b.named[strings.TrimPrefix(name, ".")]); {
	case target == nil:
		b.err = container.Damaged("its schema does not define the type %s", format.Quote(name))
		return new(node)
	case target.encoding == record && target.typ.Kind == vector.Null: // it is still being built
		return &node{encoding: recursive, typ: vector.JSONType(), name: target.name, children: []*node{target}, width: 1}
	default:
		return target
	}
}

// check keeps named types that use each other twice from doubling a schema at each level.
func (b *builder) check(n *node) *node {
	if b.err = cmp.Or(b.err, n.typ.CheckLimits()); n.width > vector.MaxTypeSize+1 {
		b.err = cmp.Or(b.err, format.ErrTooManyColumns)
	}
	return n
}

// finishRoot finishes the record of the columns, to which the limits of a nested type do not apply.
func (b *builder) finishRoot(n *node) *node {
	if finishRecord(n).width > format.MaxColumns+vector.MaxTypeSize {
		b.err = cmp.Or(b.err, format.ErrTooManyColumns)
	}
	return n
}

func finishRecord(n *node) *node {
	n.encoding, n.names, n.steps, n.width = record, format.DistinctNames(n.names), lists.Map(n.children, stepOver), 1
	fields := make([]vector.Column, len(n.children))
	for i, child := range n.children {
		fields[i], n.width, n.mayMisfit = vector.Column{Name: n.names[i], Type: child.typ}, n.width+child.width, n.mayMisfit || child.mayMisfit
	}
	n.typ = vector.StructType(fields...)
	return n
}

func (b *builder) finishMap(n, key, value *node) *node {
	entry := finishRecord(&node{children: []*node{key, value}, names: []string{"key", "value"}})
	n.encoding, n.children, n.typ, n.mayMisfit = array, []*node{entry}, vector.MapType(key.typ, value.typ), entry.mayMisfit
	return b.check(n)
}

// finishUnion gives a union the common type of its branches. With several records that would lose
// which one a value is, so then it is a struct with a field for each branch, and has names.
func (n *node) finishUnion() {
	n.encoding = union
	if len(lists.Filter(n.children, func(c *node) bool { return c.encoding >= record && c.encoding != array })) > 1 {
		n.names = format.DistinctNames(lists.Map(n.children, func(c *node) string { return c.name }))
	}
	var fields []vector.Column
	width := 0
	for i, child := range n.children {
		if n.mayMisfit = n.mayMisfit || child.mayMisfit; !child.isNull() {
			width += child.width
		}
		if n.names == nil {
			n.typ = format.CommonType(n.typ, child.typ)
		} else if !child.isNull() {
			fields = append(fields, vector.Column{Name: n.names[i], Type: child.typ})
		}
	}
	if n.width = max(width, 1); n.names != nil {
		n.typ = vector.StructType(fields...)
	} else if slices.ContainsFunc(n.children, func(c *node) bool { return c.typ != n.typ && !c.isNull() }) {
		n.mayMisfit = n.mayMisfit || !n.typ.Kind.HasBytes()
	}
}

// setScalar reports whether a schema is a scalar's. A logical type that does not suit what stores it is ignored, as the specification says.
func (n *node) setScalar(s *avro.SchemaNode) bool {
	kind := vector.Null
	switch s.Type {
	case "null":
	case "boolean":
		n.encoding, kind = boolean, vector.Boolean
	case "int", "long":
		n.encoding = varint
		kind, n.tick = integerKind(s)
	case "float":
		n.size, kind = 4, vector.Double
	case "double":
		n.size, kind = 8, vector.Double
	case "enum":
		n.encoding, n.names, kind = enum, s.Symbols, vector.Varchar
	case "string":
		n.encoding, kind = counted, vector.Varchar
		switch declared := s.Props[sqlTypeKey]; {
		case s.LogicalType == "uuid":
			kind = vector.UUID
		case declared == "JSON":
			kind = vector.JSON
		case declared == "INTERVAL":
			kind = vector.Interval
		}
		n.mayMisfit = kind == vector.UUID || kind == vector.Interval
	case "bytes", "fixed":
		if n.size, kind = s.Size, vector.Blob; s.Type == "bytes" {
			n.encoding = counted
		}
		switch logical := s.LogicalType; {
		case logical == "decimal" && s.Scale <= decimal.MaxDigits:
			n.logical, n.scale, n.typ, n.mayMisfit = logical, s.Scale, vector.DecimalType(s.Scale), true
			return true
		case logical == "decimal", logical == "big-decimal" && n.encoding == counted:
			n.logical, n.scale, kind = logical, s.Scale, vector.Varchar
		case logical == "uuid" && n.size == 16:
			kind = vector.UUID
		case logical == "duration" && n.size == 12:
			kind, n.mayMisfit = vector.Interval, true
		}
	default:
		return false
	}
	n.typ, n.mayMisfit = kind.Type(), n.mayMisfit || n.encoding == varint && kind != vector.BigInt
	return true
}

// integerKind returns what an int or a long stands for, and the microseconds in its unit, which are 0 for nanoseconds and months.
func integerKind(s *avro.SchemaNode) (_ vector.Kind, tick int64) {
	sparks, _ := s.Props["spark.sql.catalyst.type"].(string)
	name, local := strings.CutPrefix(s.LogicalType, "local-")
	switch s.Type + " " + name {
	case "int date":
		return vector.Date, calendar.Day
	case "int time-millis":
		return vector.Time, 1000
	case "long time-micros":
		return vector.Time, 1
	case "long timestamp-millis":
		return vector.TimestampKind(!local, false), 1000
	case "long timestamp-micros":
		return vector.TimestampKind(!local, false), 1
	case "long timestamp-nanos":
		return vector.TimestampKind(!local, true), 0
	}
	if strings.HasPrefix(sparks, "interval ") {
		return vector.Interval, vector.Bit(s.Type == "long")
	}
	return vector.BigInt, 0
}
