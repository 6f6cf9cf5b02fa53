package parquet

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/vector"
)

// Field is a column of a Table, or a part of one.
type Field struct {
	Name string
	Type vector.Type // JSON for a variant
	ID   int32
	// Stored lists the names under which a file may hold it, unless that is matched by ids.
	Stored []string
	// Children are the fields of a struct, the element of a list, or the key and value of a map.
	Children    []*Field
	Default     *vector.Value // its value in a file that lacks it, if that is not NULL
	Single      bool          // its DOUBLEs are of 32 bits
	Unsupported string        // the name of its type, if that cannot be read
}

// Nest makes the field a STRUCT, LIST or MAP of some children.
func (f *Field) Nest(kind vector.Kind, children ...*Field) {
	if kind == vector.Map {
		children[0].Name, children[1].Name = "key", "value"
	}
	columns := make([]vector.Column, len(children))
	for i, name := range namesOf(children) {
		columns[i] = vector.Column{Name: name, Type: children[i].Type}
	}
	if f.Children = children; kind == vector.Map {
		f.Type = vector.MapType(columns[0].Type, columns[1].Type)
	} else {
		f.Type = format.NestedType(kind, columns)
	}
}

func namesOf(fields []*Field) []string {
	return format.DistinctNames(lists.Map(fields, func(f *Field) string { return f.Name }))
}

// A binder gives the nodes of a file the names, order and types of a table's fields. It does not change the file's own.
type binder struct {
	*Table
	file *DataFile
}

// bind returns a file with some fields as its columns.
func (t *Table) bind(f *file, fields []*Field) (_ *file, err error) {
	bound := *f
	bound.Places = format.FieldMap{Count: len(fields)}
	if bound.Columns, err = (binder{t, f.data}).fields(fields, f.Fields); err != nil {
		return nil, f.WrapError(err)
	}
	return &bound, nil
}

func (b binder) fields(fields []*Field, stored []*node) ([]*node, error) {
	byID, byName := map[int32]*node{}, map[string]*node{}
	for _, n := range stored {
		if b.ByID && n.ID != 0 {
			byID[n.ID] = n
		}
		if byName[n.Name] = n; byName[strings.ToLower(n.Name)] == nil {
			byName[strings.ToLower(n.Name)] = n
		}
	}
	if len(byID) == 0 && len(fields) > 0 && !slices.ContainsFunc(b.Fields, func(f *Field) bool { return f.Stored != nil }) {
		return nil, errors.New("its columns have no field ids, and the table has no name mapping for them")
	}
	bound := make([]*node, len(fields))
	for i, field := range fields {
		n := byID[field.ID]
		for j := 0; n == nil && len(byID) == 0 && j < len(field.Stored); j++ {
			if n = byName[field.Stored[j]]; n == nil {
				n = byName[strings.ToLower(field.Stored[j])]
			}
		}
		var err error
		if bound[i], err = b.field(field, n); err != nil {
			return nil, err
		}
	}
	return bound, nil
}

// field takes nil for a node that the file lacks.
func (b binder) field(field *Field, n *node) (_ *node, err error) {
	value, isConstant := b.file.constant(field)
	switch {
	case isConstant:
	case n == nil && b.Complete:
		return nil, fmt.Errorf("it lacks the column %s", format.Quote(field.Name))
	case n == nil && field.Default != nil:
		value, isConstant = *field.Default, true
	case n == nil || field.Type.Kind == vector.Null || n.Form == scalar && n.Leaves[0].Meaning == isNothing:
		value, isConstant = vector.NullValue(field.Type), true
	}
	if isConstant {
		return &node{Name: field.Name, Form: constant, Value: &value, Unsupported: field.Unsupported}, nil
	}
	bound := *n
	bound.Name, bound.Unsupported = field.Name, field.Unsupported
	switch kind := field.Type.Kind; {
	case field.Unsupported != "":
	case kind == vector.JSON && n.Form == object:
		bound.Variant = true
	case kind == vector.Struct && n.Form == object:
		bound.Children, err = b.fields(field.Children, n.Children)
	case kind == vector.List && n.Form == list:
		bound.Children, err = b.inOrder(field.Children, n.Children)
	case kind == vector.Map && n.Form == mapping:
		entry := *n.Children[0]
		entry.Children, err = b.inOrder(field.Children, entry.Children)
		bound.Children = []*node{&entry}
	case n.Form == scalar && n.Leaves[0].as(field) != nil:
		bound.Leaves = []*leaf{n.Leaves[0].as(field)}
	default:
		err = fmt.Errorf("it holds %s as %s, but the table's type is %s", format.Quote(field.Name), n.sqlType(), field.Type)
	}
	return &bound, err
}

func (b binder) inOrder(fields []*Field, stored []*node) (bound []*node, err error) {
	bound = make([]*node, len(fields))
	for i := 0; i < len(fields) && err == nil; i++ {
		bound[i], err = b.field(fields[i], stored[i])
	}
	return bound, err
}

// as returns the leaf with the meaning that a field gives it, or nil unless its values have the field's type or widen to it.
func (l leaf) as(field *Field) *leaf {
	own, t := l.sqlType(), field.Type
	switch isBytes := l.isBytes() && own.Kind.HasBytes() && l.Meaning != isDecimal; {
	case isBytes && t.Kind == vector.Varchar:
		l.Meaning = isText
	case isBytes && t.Kind == vector.Blob:
		l.Meaning = isBinary
	case isBytes && t.Kind == vector.UUID && l.Width == uuidWidth:
		l.Meaning = isUUID
	case t.Kind == vector.Double && own.Kind.IsNumber():
		l.Widened = !field.Single
	case own == t,
		t.Kind == vector.Decimal && own.Kind.IsNumber() && own.Kind != vector.Double && own.Scale <= t.Scale,
		t.Kind.IsTimestamp() && own.Kind.HasDate():
	default:
		return nil
	}
	return &l
}

// constantAs returns a value in the type that the option types, or a projection, has made of its own.
func constantAs(value vector.Value, t vector.Type) vector.Value {
	switch {
	case value.Null:
		return vector.NullValue(t)
	case value.Type == t:
		return value
	case t.Kind == vector.JSON:
		return vector.Value{Type: t, Text: string(value.Repeat(1).AppendJSON(nil, 0))}
	case t.Kind == vector.Varchar:
		return vector.TextValue(string(value.Repeat(1).AppendText(nil, 0)))
	}
	micros, _ := value.Type.Kind.Micros(value.Int)
	return vector.Value{Type: t, Int: micros}
}
