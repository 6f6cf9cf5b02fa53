package planner

import (
	"slices"
	"strings"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/internal/suggest"
	"github.com/mrql/mrql/parser"
)

// An env is what a query can see around it.
type env struct {
	outer *scope // the columns of the queries that it stands in
	with  *cte
}

// A cte is a name from WITH, and through env the names before it.
type cte struct {
	parser.CTE
	env env
}

// A scope finds the fields of one FROM by name.
type scope struct {
	fields []field
	byName map[string][]field
	outer  *scope
}

func newScope(fields []field, outer *scope) *scope {
	s := &scope{fields: fields, byName: map[string][]field{}, outer: outer}
	for _, f := range fields {
		name := strings.ToLower(f.name)
		s.byName[name] = append(s.byName[name], f)
	}
	return s
}

// find returns the field with a name, in a table unless that is empty.
func (s *scope) find(at parser.Node, table, name string) (field, bool) {
	found := only(s.byName[strings.ToLower(name)], func(f field) bool {
		return table == "" && !f.merged || table != "" && strings.EqualFold(f.table, table)
	})
	if shown := only(found, func(f field) bool { return !f.hidden }); len(shown) > 0 {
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

func (f field) qualified() string { return parser.QuoteName(f.table) + "." + parser.QuoteName(f.name) }

func nameParts(e *parser.Name) (table, name string) {
	if len(e.Parts) > 2 {
		fail(e, "a column's name has at most two parts, as in table.column")
	}
	if len(e.Parts) == 2 {
		table = e.Parts[0]
	}
	return table, e.Parts[len(e.Parts)-1]
}

// name binds a column of FROM, else an alias from the select list, else a column of an outer query.
func (s *selection) name(e *parser.Name) *expr.Expr {
	table, name := nameParts(e)
	f, found := s.scope.find(e, table, name)
	if table == "" && (!found || s.isLostInGrouping(f.column)) {
		if item := s.alias(name); item != nil {
			return repeatable(s.bindItem(item))
		}
	}
	for outer := s.scope.outer; !found && outer != nil; outer = outer.outer {
		f, found = outer.find(e, table, name)
	}
	if !found {
		s.failOnName(e, table, name)
	}
	return s.refer(e, f.column)
}

// refer returns a reference to a column that remembers its place, for errors.
func (b *binder) refer(at parser.Node, column *expr.Expr) *expr.Expr {
	reference := new(*column)
	b.places[reference] = at
	return reference
}

// isLostInGrouping reports whether a column could only be an error where it is
// used, as n is in SELECT SUM(n) AS n ... HAVING n > 0.
func (s *selection) isLostInGrouping(column *expr.Expr) bool {
	return s.afterGrouping && s.isGrouped() && !mentioned(s.keys...).has(column)
}

func (s *selection) alias(name string) *item {
	for _, it := range s.items[:s.visibleItems] {
		if it.aliased && !it.binding && strings.EqualFold(it.name, name) {
			return it
		}
	}
	return nil
}

// maxNamesListed keeps the columns of a wide file from swamping an error.
const maxNamesListed = 12

func (s *selection) failOnName(e *parser.Name, table, name string) {
	var tables, names []string
	for scope := s.scope; scope != nil; scope = scope.outer {
		for _, f := range scope.fields {
			tables = append(tables, f.table)
			if !f.hidden && (table == "" || strings.EqualFold(f.table, table)) && !slices.Contains(names, f.name) {
				names = append(names, f.name)
			}
		}
	}
	if table != "" && len(names) == 0 {
		fail(e, "there is no table named %s in FROM%s", parser.QuoteName(table), didYouMean(table, tables))
	}
	for _, it := range s.items[:s.visibleItems] {
		if it.aliased && !it.binding && table == "" {
			names = append(names, it.name)
		}
	}
	hint := ""
	switch nearest := suggest.Nearest(name, names); {
	case nearest != "":
		hint = "; did you mean " + parser.QuoteName(nearest) + "?"
	case len(names) > maxNamesListed:
		hint = "; DESCRIBE lists the columns"
	case len(names) > 0:
		hint = "; the columns are " + strings.Join(each(names, parser.QuoteName), ", ")
	}
	fail(e, "there is no column named %s%s", parser.Format(e), hint)
}

// star returns the fields that * or table.* stands for.
func (s *selection) star(e *parser.Star) []field {
	fields := only(s.scope.fields, func(f field) bool {
		return !f.hidden && (e.Table == "" && !f.merged || e.Table != "" && strings.EqualFold(f.table, e.Table))
	})
	switch {
	case len(fields) > 0:
	case e.Table != "":
		tables := each(s.scope.fields, func(f field) string { return f.table })
		fail(e, "there is no table named %s in FROM%s", parser.QuoteName(e.Table), didYouMean(e.Table, tables))
	default:
		fail(e, "* needs a FROM with columns")
	}
	for _, excluded := range e.Exclude {
		table, name := nameParts(excluded)
		dropped, kept := divide(fields, func(f field) bool {
			return strings.EqualFold(f.name, name) && (table == "" || strings.EqualFold(f.table, table))
		})
		if len(dropped) == 0 {
			names := each(fields, func(f field) string { return f.name })
			fail(excluded, "there is no column named %s to exclude%s", parser.Format(excluded), didYouMean(name, names))
		}
		fields = kept
	}
	return fields
}
