package bind

import (
	"slices"
	"strconv"
	"strings"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/parser"
	"github.com/mrql/mrql/planner/logical"
)

// Equal values usually share a column. A grouping set may make one key NULL and keep
// an equal one, so under ROLLUP, CUBE and GROUPING SETS each name gets a separate column.

// separateKeys must come before the select list is bound.
func (s *selectBinder) separateKeys(groupBy []parser.Grouping) {
	if !slices.ContainsFunc(groupBy, func(g parser.Grouping) bool { return g.Kind != parser.GroupingList }) {
		return
	}
	s.writtenKeys = writtenKeys(groupBy)
	type name struct {
		column int
		name   string
	}
	var copies []logical.Definition
	taken, columns := map[int]bool{}, map[name]*expr.Expr{}
	s.fields = lists.Map(s.fields, func(f field) field {
		key := name{f.column.Column, strings.ToLower(f.name)}
		if columns[key] == nil {
			if columns[key] = f.column; taken[key.column] {
				copies = append(copies, s.Define(parser.QuoteName(f.name), f.column))
				columns[key] = copies[len(copies)-1].Column
			}
		}
		taken[key.column], f.column = true, columns[key]
		return f
	})
	s.node, s.scope = s.node.Extended(copies...), newScope(s.fields)
}

// writtenKeys returns the keys' texts, in lower case.
func writtenKeys(groupBy []parser.Grouping) (keys []string) {
	for _, g := range groupBy {
		keys = append(append(keys, lists.Map(g.Exprs, keyText)...), writtenKeys(g.Elements)...)
	}
	return keys
}

func keyText(e parser.Expr) string { return strings.ToLower(parser.Format(e)) }

// separateItem gives an item that GROUP BY names a column of its own, if its
// value could be taken for another key or for a plain constant.
func (s *selectBinder) separateItem(it *item) {
	if s.writtenKeys == nil {
		return
	}
	name := strings.ToLower(it.name)
	byAlias := s.alias("", name) == it && len(s.scope.named("", name)) == 0
	if !slices.Contains(s.writtenKeys, strconv.Itoa(it.number+1)) && (!byAlias || !slices.Contains(s.writtenKeys, parser.QuoteName(name))) {
		return
	}
	_, isNew := s.keyItems.Add(it.value)
	if isNew && it.value.Contains(logical.IsColumn) && (!byAlias || !slices.Contains(s.writtenKeys, keyText(it.syntax))) {
		return
	}
	it.value = s.aliasColumn(it)
}
