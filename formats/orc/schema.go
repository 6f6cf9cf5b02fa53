package orc

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/internal/values/decimal"
	"github.com/mrql/mrql/vector"
)

// kind is an ORC type, by its number in a footer.
type kind int64

const (
	booleanKind kind = iota
	byteKind
	shortKind
	intKind
	longKind
	floatKind
	doubleKind
	stringKind
	binaryKind
	timestampKind
	listKind
	mapKind
	structKind
	unionKind
	decimalKind
	dateKind
	varcharKind
	charKind
	instantKind
	geometryKind
	geographyKind

	tagKind kind = -1 // stands for the tags of a union, among its children
)

func (k kind) isInteger() bool { return byteKind <= k && k <= longKind }
func (k kind) isText() bool    { return k == stringKind || k == varcharKind || k == charKind }
func (k kind) hasBytes() bool {
	return k.isText() || k == binaryKind || k == geometryKind || k == geographyKind
}
func (k kind) isTimestamp() bool { return k == timestampKind || k == instantKind }
func (k kind) isNested() bool    { return listKind <= k && k <= unionKind }

// node is a column or a part of one.
type node struct {
	ID       int // its place among the file's types, by which streams and statistics name it
	Field    int // of a column, its place among the file's Fields
	Name     string
	Kind     kind
	Type     vector.Type // of its values, unless one of them does not fit it
	Children []*node
	// Unbounded marks a decimal of Hive 0.11, whose values each have a scale of their own.
	Unbounded bool
	Weight    float64 // of a column, about how many bytes a row takes in vectors
}

var errNoTree = damaged("its schema is not a tree")

// readSchema returns a file's columns.
func readSchema(types []message) ([]*node, error) {
	b := schemaBuilder{types: types}
	root, err := b.node(0, 0)
	if err != nil {
		return nil, err
	}
	if root.Kind != structKind {
		root.Name = format.PositionalName(0)
		return []*node{root}, nil
	}
	for i, n := range root.Children {
		n.Field = i
	}
	return root.Children, nil
}

type schemaBuilder struct {
	types []message // in pre-order
	next  int
}

func (b *schemaBuilder) node(id int64, depth int) (*node, error) {
	switch {
	case id != int64(b.next) || b.next == len(b.types) || !b.types[id].valid():
		return nil, errNoTree
	case depth > vector.MaxTypeDepth+1: // the root holds the columns
		return nil, fmt.Errorf("its lists, structs and maps nest more than %d deep", vector.MaxTypeDepth)
	}
	t := b.types[id]
	n := &node{ID: b.next, Kind: kind(t.count(1))}
	b.next++
	for _, id := range t.counts(2) {
		child, err := b.node(id, depth+1)
		if err != nil {
			return nil, err
		}
		n.Children = append(n.Children, child)
	}
	names := lists.Map(t.parts(3), func(name message) string { return string(name) })
	switch count := len(n.Children); {
	case n.Kind == listKind && count == 1:
		n.Type = vector.ListType(n.Children[0].Type)
	case n.Kind == mapKind && count == 2:
		n.Type = vector.MapType(n.Children[0].Type, n.Children[1].Type)
	case n.Kind == structKind && count == len(names):
		n.nameFields(format.DistinctNames(names))
	case n.Kind == unionKind:
		names = []string{"tag"} // as Trino and Iceberg name them
		for i := range count {
			names = append(names, "field"+strconv.Itoa(i))
		}
		n.Children = slices.Insert(n.Children, 0, &node{ID: n.ID, Kind: tagKind, Type: vector.BigInt.Type()})
		n.nameFields(names)
	case n.Kind.isNested() || count > 0 || t.count(6) > decimal.MaxDigits && n.Kind == decimalKind:
		return nil, errNoTree
	default:
		n.Unbounded = n.Kind == decimalKind && t.count(5) == 0
		n.Type = n.scalarType(t)
	}
	return n, nil
}

func (n *node) nameFields(names []string) {
	fields := make([]vector.Column, len(names))
	for i, child := range n.Children {
		child.Name, fields[i] = names[i], vector.Column{Name: names[i], Type: child.Type}
	}
	n.Type = vector.StructType(fields...)
}

func (n *node) scalarType(t message) vector.Type {
	const hiveDefaultScale = 10
	switch k := n.Kind; {
	case k == booleanKind:
		return vector.Boolean.Type()
	case k.isInteger():
		return integerKind(k, t).Type()
	case k == floatKind || k == doubleKind:
		return vector.Double.Type()
	case n.Unbounded:
		return vector.DecimalType(hiveDefaultScale)
	case k == decimalKind:
		return vector.DecimalType(int(t.count(6)))
	case k == dateKind:
		return vector.Date.Type()
	case k.isTimestamp():
		return vector.TimestampKind(k == instantKind, false).Type()
	case k.isText():
		return vector.Varchar.Type()
	}
	return vector.Blob.Type()
}

// integerKind follows the attribute by which Spark marks its other types that it stores as integers.
func integerKind(k kind, t message) vector.Kind {
	for _, attribute := range t.parts(7) {
		switch value := string(attribute.part(2)); {
		case string(attribute.part(1)) != "spark.sql.catalyst.type":
		case value == "timestamp_ntz" && k == longKind:
			return vector.Timestamp
		case strings.HasPrefix(value, "interval ") && k >= intKind:
			return vector.Interval
		}
	}
	return vector.BigInt
}

// mayConflict reports whether a sound file can have values that the node's type cannot.
func (n *node) mayConflict() bool {
	return n.Type.Kind.HasDate() || n.Unbounded || n.Kind > geographyKind || slices.ContainsFunc(n.Children, (*node).mayConflict)
}

// weigh sets the Weight of each column from the file's statistics.
func (f *file) weigh(statistics []message, rows int64) {
	var size func(n *node) float64
	size = func(n *node) (total float64) {
		if n.ID < len(statistics) {
			texts, _ := statistics[n.ID].part(4).signed(3)
			blobs, _ := statistics[n.ID].part(8).signed(1)
			total = 8*float64(statistics[n.ID].count(1)) + float64(max(texts, blobs, 0))
		}
		for _, child := range n.Children {
			total += size(child)
		}
		return total
	}
	for _, n := range f.Fields {
		n.Weight = size(n) / float64(max(rows, 1))
	}
}
