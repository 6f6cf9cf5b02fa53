package bind

import (
	"slices"
	"strings"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/internal/messages/suggest"
	"github.com/mrql/mrql/internal/values/jsontext"
	"github.com/mrql/mrql/parser"
	"github.com/mrql/mrql/planner/logical"
	"github.com/mrql/mrql/vector"
)

// dottedName binds a.b.c: a column of the table a if there is one, and else a path into the column a.
func (s *selectBinder) dottedName(e *parser.Name) *expr.Expr {
	if value, ok := e.Bound.(*expr.Expr); ok {
		return value
	}
	if len(e.Parts) == 2 && strings.EqualFold(e.Parts[0], "alias") && !s.scope.hasName("alias") {
		if it := s.alias("", e.Parts[1]); it != nil {
			return checkSize(s.bindItem(it))
		}
	}
	if len(e.Parts) > 2 && s.isSchemaOf(e.Parts[0], e.Parts[1]) {
		e = &parser.Name{Pos: e.Pos, Parts: e.Parts[1:]}
	}
	n := s.columnParts(e)
	if len(e.Parts)-n > jsontext.MaxDepth {
		fail(e, "this path is too long: JSON nests at most %d deep", jsontext.MaxDepth)
	}
	value := s.name(&parser.Name{Pos: e.Pos, Parts: e.Parts[:n]})
	for _, key := range e.Parts[n:] {
		value = s.member(e, value, logical.Text(key))
	}
	return value
}

// isSchemaOf reports whether a.b is a table of the catalog with its schema, and a has no nearer meaning.
func (s *selectBinder) isSchemaOf(schema, table string) bool {
	if s.catalog.KindOf(schema+"."+table) == "" && (!strings.EqualFold(schema, "main") || s.catalog.KindOf(table) == "") {
		return false
	}
	for owner := s; owner != nil; owner = owner.env.outer {
		isNamed := func(f field) bool { return strings.EqualFold(f.table, schema) || strings.EqualFold(f.name, schema) }
		if owner.alias("", schema) != nil || slices.ContainsFunc(owner.scope.fields, isNamed) {
			return false
		}
	}
	return s.lambdaParameter(schema) == nil
}

// columnParts returns how many parts of a name are its table's and column's.
func (s *selectBinder) columnParts(e *parser.Name) int {
	if len(e.Parts) == 1 || s.lambdaParameter(e.Parts[0]) != nil {
		return 1
	}
	first, isColumn, isTable := e.Parts[0], false, false
	for owner := s; owner != nil; owner = owner.env.outer {
		if _, found := owner.scope.find(e, first, e.Parts[1]); found {
			return 2
		}
		if owner.alias("", first) != nil && !isTable {
			isColumn = true
		}
		for _, f := range owner.scope.fields {
			isTable = isTable || strings.EqualFold(f.table, first)
			if (f.column.Type.Kind == vector.JSON || f.column.Type.Kind.IsNested()) && strings.EqualFold(f.name, first) {
				return 1
			}
		}
		isColumn = isColumn || len(owner.scope.named("", first)) > 0
	}
	if isTable {
		return 2
	}
	// A typo in the name of a nested column is reported as one.
	objects := lists.Filter(s.scope.fields, func(f field) bool { return f.column.Type.Kind == vector.JSON || f.column.Type.Kind.IsNested() })
	if isColumn || suggest.Nearest(first, lists.Map(objects, func(f field) string { return f.name })) != "" {
		return 1
	}
	return 2
}

func (s *selectBinder) pathExpr(e *parser.Path) *expr.Expr {
	operand := s.expr(e.Operand)
	if e.Index == nil {
		return s.member(e, operand, logical.Text(e.Key))
	}
	switch index := s.expr(e.Index); {
	case operand.Type.Kind.IsNested(), operand.Type == varchar && index.Type != varchar:
		return s.subscript(e, operand, index)
	case index.Type == varchar:
		return s.member(e, operand, index)
	case !index.Type.IsInteger() && index.Type.Kind != vector.Null:
		s.failOnMismatch(e.Index, []*expr.Expr{index}, "a subscript must be a whole number or a key, but this is %s", typeNames([]*expr.Expr{index}))
	case expr.Equal(index, logical.Integer(0)):
		fail(e.Index, countedFromOne)
	case operand.Type.Kind == vector.JSON:
		s.describeJSON(e, operand)
		return s.part(e, s.call(e, functions.JSONElement, operand, index))
	default:
		return s.subscript(e, s.asList(e, "a subscript", operand), index)
	}
	return nil
}

const countedFromOne = "elements are counted from 1, and from -1 at the end"

// keysOf returns a field for each key if the name before .* is that of a struct, or of a file's JSON objects.
func (s *selectBinder) keysOf(e *parser.Star) (fields []field) {
	f, found := s.scope.find(e, "", e.Table)
	if !found {
		return nil
	}
	object := s.refer(e, f.column)
	if object.Type.Kind == vector.JSON {
		for _, key := range s.describeJSON(e, object) {
			if key.Name != "" {
				fields = append(fields, field{name: key.Name, column: s.jsonMember(e, object, logical.Text(key.Name))})
			}
		}
	}
	if fields != nil {
		return fields
	}
	if object.Type.Kind != vector.Struct {
		s.failOnShape(e, object, "%s is %s, which has no fields for * to stand for", object, typeName(object.Type))
	}
	return s.fieldsOf(e, object, "", unnestOptions{})
}

// failOnShape fails because of what an expression holds, which may have been inferred from a sample.
func (b *binder) failOnShape(at parser.Node, e *expr.Expr, format string, args ...any) {
	b.failOnTypes(parser.Errorf(at, format, args...), e)
}

// member returns the value of a key.
func (b *binder) member(at parser.Node, object, key *expr.Expr) *expr.Expr {
	switch kind := object.Type.Kind; {
	case kind.IsNested():
		return b.subscript(at, object, key)
	case kind == vector.JSON:
		return b.jsonMember(at, object, key)
	case kind == vector.Varchar:
		b.failOnShape(at, object, "%s is VARCHAR, which has no keys; ::JSON parses a text", object)
	case kind != vector.Null || slices.ContainsFunc(b.sourcesOf(object).list, func(c cellSource) bool { return c.described.Inferred }):
		b.failOnShape(at, object, "%s is %s, which has no keys", object, typeName(object.Type))
	}
	return object // no row has a value, as in a file whose lists are all empty
}

// describeJSON has the files that some JSON comes from read whole, so that paths into it can have types. It returns the Fields of its one source.
func (b *binder) describeJSON(at parser.Node, e *expr.Expr) []format.Column {
	sources := b.sourcesOf(e)
	if e.Type.Kind != vector.JSON || sources.other {
		return nil
	}
	for _, c := range sources.list {
		if b.profiled(c); c.described.Inferred {
			b.failOnShape(at, e, "cannot tell what %s holds", c.written)
		}
	}
	if len(sources.list) != 1 {
		return nil
	}
	return sources.list[0].described.Fields
}

// jsonMember returns the value of a key. A file's key is found in any letter case, as a field is.
func (b *binder) jsonMember(at parser.Node, object, key *expr.Expr) *expr.Expr {
	keys := []*expr.Expr{key}
	if known := fieldOf(&format.Column{Fields: b.describeJSON(at, object)}, key.Value.Text); known != nil && known.Name != "" && logical.IsConstant(key) {
		if keys[0] = logical.Text(known.Name); known.Spellings != nil {
			keys = lists.Map(known.Spellings, logical.Text)
		}
	}
	values := lists.Map(keys, func(key *expr.Expr) *expr.Expr { return b.call(at, functions.JSONMember, object, key) })
	if len(values) > 1 {
		return b.part(at, logical.Coalesce(values...))
	}
	return b.part(at, values[0])
}

func showKey(name string) string { return format.Printable(parser.QuoteName(name)) }
