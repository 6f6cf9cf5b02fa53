package bind

import (
	"slices"
	"strings"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/internal/messages/plural"
	"github.com/mrql/mrql/internal/messages/suggest"
	"github.com/mrql/mrql/parser"
)

// An env is what a query can see around it.
type env struct {
	outer    *selectBinder // the query that it stands in
	with     *cte
	defining string // the name from WITH whose query this is
}

// A cte is a name from WITH, and through env the names before it.
type cte struct {
	parser.CTE
	place     int64 // from which its random values are numbered, so that all its uses agree
	env       env
	recursion *recursion // set within its own step
}

// A scope finds the fields of one FROM by name.
type scope struct {
	fields []field
	index  *fieldIndex
}

// A fieldIndex is made once many names have been looked up. Scopes may share one while their fields only grow, as along a chain of joins.
type fieldIndex struct {
	lookups, indexed int
	places           map[[2]string][]int // by table, or "", and name, in lower case
}

const lookupsPerIndex = 32

func newScope(fields []field) *scope { return &scope{fields, new(fieldIndex)} }

// named returns the fields that a name may mean in a table, or without one if that is empty.
func (s *scope) named(table, name string) (found []field) {
	x := s.index
	name = strings.ToLower(name)
	if x.lookups++; x.lookups < lookupsPerIndex {
		for i := range s.fields {
			if f := &s.fields[i]; f.isIn(table) && strings.ToLower(f.name) == name {
				found = append(found, *f)
			}
		}
		return found
	}
	if x.places == nil {
		x.places = map[[2]string][]int{}
	}
	for ; x.indexed < len(s.fields); x.indexed++ {
		f := &s.fields[x.indexed]
		for _, table := range slices.Compact([]string{"", f.table}) {
			if key := [2]string{strings.ToLower(table), strings.ToLower(f.name)}; f.isIn(table) {
				x.places[key] = append(x.places[key], x.indexed)
			}
		}
	}
	for _, i := range x.places[[2]string{strings.ToLower(table), name}] {
		if s.fields[i].isIn(table) {
			found = append(found, s.fields[i])
		}
	}
	return found
}

// find returns the field with a name, in a table unless that is empty.
func (s *scope) find(at parser.Node, table, name string) (field, bool) {
	found := s.named(table, name)
	if shown := lists.Filter(found, func(f field) bool { return !f.hidden }); len(shown) > 0 {
		found = shown
	}
	if len(found) == 0 {
		return field{}, false
	}
	for _, other := range found[1:] {
		switch first := found[0]; {
		case other.column.Column == first.column.Column:
		case first.table != "" && other.table != "" && !strings.EqualFold(first.table, other.table):
			fail(at, "%s is ambiguous: write %s or %s", parser.QuoteName(name), first.qualified(), other.qualified())
		default:
			fail(at, "%s is ambiguous: two columns have that name, so give one of them, or its table, an alias", parser.QuoteName(name))
		}
	}
	return found[0], true
}

// hasName reports whether a table or a column has a name.
func (s *scope) hasName(name string) bool {
	return slices.ContainsFunc(s.fields, func(f field) bool { return strings.EqualFold(f.table, name) || strings.EqualFold(f.name, name) })
}

// shown returns the fields that * stands for.
func (s *scope) shown() []field {
	return lists.Filter(s.fields, func(f field) bool { return !f.hidden && !f.merged })
}

func (s *selectBinder) numberedField(e *parser.ColumnNumber) field {
	fields := s.scope.shown()
	if e.Number > len(fields) {
		s.failIfColumnsMayBeMissing()
		fail(e, "there is no column #%d: FROM has %s", e.Number, plural.Count(len(fields), "column"))
	}
	return fields[e.Number-1]
}

// boundName returns syntax that stands for a value, and prints as a name.
func boundName(at parser.Node, name string, value *expr.Expr) *parser.Name {
	return &parser.Name{Pos: at.Position(), Parts: []string{name}, Bound: value}
}

// isIn reports whether a field may be named with a table, or without one if that is empty.
func (f *field) isIn(table string) bool {
	return table == "" && !f.merged || table != "" && strings.EqualFold(f.table, table)
}

func (f *field) qualified() string { return parser.QuoteName(f.table) + "." + parser.QuoteName(f.name) }

func nameParts(e *parser.Name) (table, name string) {
	if len(e.Parts) > 2 {
		fail(e, "a column's name has at most two parts, as in table.column")
	}
	if len(e.Parts) == 2 {
		table = e.Parts[0]
	}
	return table, e.Parts[len(e.Parts)-1]
}

// name binds a column of FROM, else an alias from the select list, else either of an outer query.
func (s *selectBinder) name(e *parser.Name) *expr.Expr {
	table, name := nameParts(e)
	if column := s.lambdaParameter(name); column != nil && table == "" {
		return s.element(e, column)
	}
	for owner := s; owner != nil; owner = owner.env.outer {
		f, found := owner.scope.find(e, table, name)
		if it := owner.alias(table, name); it != nil && (!found || owner == s && s.isUngrouped(f.column)) {
			value := checkSize(owner.bindItem(it))
			if owner != s {
				owner.outerValues = append(owner.outerValues, value)
			}
			return value
		}
		if found && owner != s {
			owner.lentColumns = append(owner.lentColumns, f.column)
		}
		if found {
			for inner := s; inner != owner && table == ""; inner = inner.env.outer {
				s.wantAllFiles(inner.scope.fields) // one of them may have the name
			}
			s.noteName(f)
			return s.refer(e, f.column)
		}
	}
	for owner := s; owner != nil && table == ""; owner = owner.env.outer {
		if row := owner.tableRow(e, name); row != nil {
			return row
		}
	}
	s.failOnName(e, table, name)
	return nil
}

// refer returns a reference to a column that remembers its place, for errors.
func (b *binder) refer(at parser.Node, column *expr.Expr) *expr.Expr {
	reference := new(*column)
	b.positions[reference] = at
	return reference
}

// isUngrouped reports whether a column could only be an error where it is
// used, as n is in SELECT SUM(n) AS n ... HAVING n > 0.
func (s *selectBinder) isUngrouped(column *expr.Expr) bool {
	return s.afterGrouping && s.isGrouped() && !s.keyColumns.Has(column)
}

func (s *selectBinder) alias(table, name string) *item {
	for _, it := range s.itemsByName[strings.ToLower(name)] {
		if table == "" && it.aliased && !it.binding && it.number < s.visibleItems {
			return it
		}
	}
	return nil
}

// maxNamesListed keeps the columns of a wide file from swamping an error.
const maxNamesListed = 12

func (s *selectBinder) failOnName(e *parser.Name, table, name string) {
	var fields []field
	for owner := s; owner != nil; owner = owner.env.outer {
		fields = append(fields, owner.scope.fields...)
	}
	inLogs := s.readAsLogs(name, lists.Filter(fields, func(f field) bool { return table == "" || strings.EqualFold(f.table, table) }))
	s.failIfColumnsMayBeMissing()
	names := lists.Map(lists.Filter(fields, func(f field) bool { return !f.hidden && f.isIn(table) }), func(f field) string { return f.name })
	if table != "" && len(names) == 0 {
		failOnTable(e, table, fields)
	}
	names = append(inLogs, lists.Filter(names, func(name string) bool { return !slices.Contains(inLogs, name) })...)
	for _, it := range s.items {
		switch {
		case !it.aliased || it.binding || table != "":
		case it.number < s.visibleItems:
			names = append(names, it.name)
		case strings.EqualFold(it.name, name):
			fail(e, "%s is named later in the select list: move it before its first use", parser.QuoteName(name))
		}
	}
	hint := ""
	switch nearest := suggest.Nearest(name, names); {
	case nearest != "":
		hint = "; did you mean " + parser.QuoteName(nearest) + "?"
	case slices.Equal(names, []string{"pos", "line"}):
		hint = "; the columns are pos, line; read_regex, read_fixed, read_json or read_csv cuts lines into columns"
	case len(names) > maxNamesListed:
		hint = "; DESCRIBE lists the columns"
	case len(names) > 0:
		hint = "; the columns are " + strings.Join(lists.Map(names, parser.QuoteName), ", ")
	}
	fail(e, "there is no column named %s%s", parser.Format(e), hint)
}

func failOnTable(at parser.Node, table string, fields []field) {
	tables := slices.Compact(lists.Filter(lists.Map(fields, func(f field) string { return f.table }), func(name string) bool { return name != "" }))
	hint := didYouMean(table, tables)
	if hint == "" && len(tables) > 0 && len(tables) <= maxNamesListed {
		hint = ", which has " + strings.Join(lists.Map(tables, parser.QuoteName), ", ")
	}
	fail(at, "there is no table named %s in FROM%s", parser.QuoteName(table), hint)
}
