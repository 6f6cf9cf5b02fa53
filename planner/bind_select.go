package planner

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/parser"
)

// A selection binds one SELECT.
//
// It first binds every clause in terms of FROM's columns, where aggregates,
// windows and subqueries stand as deferred columns. It then builds the steps in
// SQL's order, each computing the deferred columns of its phase.
type selection struct {
	*binder
	relation // the steps so far
	env      env
	scope    *scope

	items         []*item
	visibleItems  int  // how many of them the expression being bound may name
	afterGrouping bool // that expression stands after GROUP BY, and outside any aggregate
	namedWindows  []parser.NamedWindow

	generators    []generator
	mayGenerate   bool
	keys          []*expr.Expr
	sets          [][]int // of keys, unless GROUP BY is a plain list
	groups        bool    // the query has GROUP BY or HAVING
	deferred      []*deferred
	deferredByKey map[int]*deferred
}

// An item is one column of the select list.
type item struct {
	name    string
	aliased bool
	syntax  parser.Expr
	value   *expr.Expr
	binding bool
}

func (b *binder) newSelection(e env, from relation) *selection {
	return &selection{binder: b, relation: from, env: e, scope: newScope(from.fields, e.outer), deferredByKey: map[int]*deferred{}}
}

// selectQuery binds a SELECT with its ORDER BY, and returns also the values of
// partitionBy, which are bound as ORDER BY's are.
func (s *selection) selectQuery(syntax *parser.Select, orderBy []parser.OrderItem, partitionBy []parser.Expr) (relation, []*expr.Expr) {
	s.namedWindows = syntax.Windows
	s.listItems(syntax)
	s.mayGenerate = true
	outputs := each(s.items, s.bindItem)
	s.bindGroupBy(syntax)
	s.mayGenerate = false
	s.where(syntax.Where)

	s.afterGrouping = true
	having, qualify := s.conjuncts(syntax.Having), s.conjuncts(syntax.Qualify)
	s.forbid(having, "HAVING", windowPhase)
	asked := ordering{keys: s.sortKeys(orderBy)}
	partition := each(partitionBy, func(e parser.Expr) *expr.Expr { return s.outputExpr(e, "PARTITION BY", false) })
	update := func(f rewrite) {
		outputs, asked, partition = f.list(outputs), f.ordering(asked), f.list(partition)
	}

	if s.isGrouped() {
		inGroups := s.group()
		update(inGroups)
		having, qualify = inGroups.list(having), inGroups.list(qualify)
	}
	s.keepWhere(having)
	if !s.applyWindows() && syntax.Qualify != nil {
		fail(syntax.Qualify, "QUALIFY filters on a window function, and this query has none: use WHERE or HAVING")
	}
	s.keepWhere(qualify)
	s.applySubqueries(slices.Concat(outputs, asked.values(), partition)...)
	if syntax.Distinct {
		update(s.distinctRows(outputs))
	} else {
		update(s.computeOutputs(outputs))
	}
	s.order, s.fields = s.order.after(asked.keys), nil
	for i, it := range s.items {
		s.fields = append(s.fields, field{name: it.name, column: outputs[i]})
		if isConstant(it.value) && s.sets == nil {
			s.fields[i].constant = it.value
		}
	}
	return s.relation, partition
}

func (s *selection) listItems(syntax *parser.Select) {
	for _, written := range syntax.Items {
		it := &item{name: written.Alias, aliased: written.Alias != "", syntax: written.Expr}
		switch e := written.Expr.(type) {
		case *parser.Star:
			for _, f := range s.star(e) {
				s.items = append(s.items, &item{name: f.name, syntax: e, value: s.refer(e, f.column)})
			}
			continue
		case *parser.Name:
			// The result spells a name as its source does.
			table, name := nameParts(e)
			f, _ := s.scope.find(e, table, name)
			it.name = cmp.Or(it.name, f.name, name)
		}
		it.name = cmp.Or(it.name, parser.Format(written.Expr))
		s.items = append(s.items, it)
	}
	if s.visibleItems = len(s.items); len(s.items) == 0 {
		fail(syntax, "the select list has no columns left")
	}
}

// bindItem returns an item's value. An item may name the aliases before it.
func (s *selection) bindItem(it *item) *expr.Expr {
	if it.value == nil {
		visible := s.visibleItems
		s.visibleItems, it.binding = slices.Index(s.items, it), true
		it.value = s.expr(it.syntax)
		s.visibleItems, it.binding = visible, false
	}
	return it.value
}

// nameFor returns what plans call the column of a call: its alias, if it is a whole item.
func (s *selection) nameFor(e parser.Expr) string {
	if s.visibleItems < len(s.items) {
		if it := s.items[s.visibleItems]; it.syntax == e && it.aliased {
			return parser.QuoteName(it.name)
		}
	}
	if _, ok := e.(*parser.Call); ok {
		return parser.Format(e)
	}
	return "subquery" + strconv.Itoa(len(s.deferred)+1)
}

func (s *selection) where(syntax parser.Expr) {
	conditions := s.conjuncts(syntax)
	s.forbid(conditions, "WHERE", aggregatePhase, groupingPhase, windowPhase)
	s.keepWhere(conditions)
}

// conjuncts binds the parts of a condition that must all be true. It may be nil.
func (s *selection) conjuncts(syntax parser.Expr) []*expr.Expr {
	switch e := syntax.(type) {
	case nil:
		return nil
	case *parser.Logical:
		if e.Op == "AND" {
			return slices.Concat(each(e.Operands, s.conjuncts)...)
		}
	case *parser.In:
		if e.Query != nil && !e.Not {
			return []*expr.Expr{s.inSubquery(e, false)}
		}
	}
	return []*expr.Expr{s.predicate(syntax)}
}

// keepWhere filters the rows, by the plain conditions first so that subqueries meet few.
func (s *selection) keepWhere(conditions []*expr.Expr) {
	late, plain := divide(conditions, func(e *expr.Expr) bool { return s.findDeferred(e, subqueryPhase) != nil })
	s.node = s.node.filtered(plain...)
	s.applySubqueries(late...)
	s.node = s.node.filtered(late...)
}

func (s *selection) sortKeys(orderBy []parser.OrderItem) (keys []sortKey) {
	for _, written := range orderBy {
		var values []*expr.Expr
		if _, all := written.Expr.(*parser.Star); all {
			values = each(s.items, s.bindItem)
		} else {
			values = append(values, s.outputExpr(written.Expr, "ORDER BY", true))
		}
		for _, value := range values {
			keys = append(keys, s.sortKey(written, value))
		}
	}
	return keys
}

func (s *selection) sortKey(written parser.OrderItem, value *expr.Expr) sortKey {
	s.checkSortable(written.Expr, "ORDER BY", value)
	return sortKey{value, written.Descending, written.Nulls == parser.NullsFirst}
}

// outputExpr binds an expression in which a bare name is first of all a column of the result.
func (s *selection) outputExpr(syntax parser.Expr, clause string, takesPositions bool) *expr.Expr {
	name, ok := syntax.(*parser.Name)
	if !ok || len(name.Parts) > 1 {
		if takesPositions {
			return s.exprOrPosition(syntax, clause)
		}
		return s.expr(syntax)
	}
	named := only(s.items, func(it *item) bool { return strings.EqualFold(it.name, name.Parts[0]) })
	if aliased := only(named, func(it *item) bool { return it.aliased }); len(aliased) > 0 {
		named = aliased
	}
	switch values := distinct(each(named, s.bindItem)); len(values) {
	case 0:
		return s.expr(syntax)
	case 1:
		return values[0]
	}
	fail(name, "%s is ambiguous: two columns of the result have that name", parser.Format(name))
	return nil
}

// exprOrPosition binds an expression in which a bare number counts the columns of the result.
func (s *selection) exprOrPosition(syntax parser.Expr, clause string) *expr.Expr {
	e, ok := syntax.(*parser.Literal)
	switch {
	case ok && e.Kind == parser.StringLiteral:
		fail(e, "%s '%s' is a constant text, the same for every row: write a column's name bare or in double quotes", clause, e.Text)
	case !ok || e.Kind != parser.NumberLiteral:
		return s.expr(syntax)
	}
	position, err := strconv.Atoi(e.Text)
	if err != nil || position < 1 || position > len(s.items) {
		fail(e, "%s %s is not a position in the select list, which has %s", clause, e.Text, plural(len(s.items), "column"))
	}
	return s.bindItem(s.items[position-1])
}

// computeOutputs makes a column of each output, and returns how to refer to them.
func (s *selection) computeOutputs(outputs []*expr.Expr) rewrite {
	var computed []definition
	own := mentioned(s.node.columns...)
	for i, value := range outputs {
		if !own.has(value) && indexOf(valuesOf(computed), value) < 0 {
			computed = append(computed, s.define(s.items[i].planName(), value))
		}
	}
	s.node = s.node.extended(computed...)
	values := valuesOf(computed)
	return func(e *expr.Expr) *expr.Expr {
		if i := indexOf(values, e); i >= 0 {
			return computed[i].column
		}
		return e
	}
}

func (it *item) planName() string {
	if it.aliased {
		return parser.QuoteName(it.name)
	}
	return ""
}

// distinctRows groups by the outputs, and returns how to refer to them afterwards.
func (s *selection) distinctRows(outputs []*expr.Expr) rewrite {
	before := mentioned(s.node.columns...)
	keys := s.defineEach(distinct(outputs))
	s.node = newNode(aggregate{keys: keys}, s.node)
	s.order, s.keyed = ordering{keys: ascending(columnsOf(keys)...)}, true
	values := valuesOf(keys)
	inKeys := s.inTermsOf(keys, before, "with SELECT DISTINCT, %s must be in the select list to order or partition by it")
	return func(e *expr.Expr) *expr.Expr {
		if i := indexOf(values, e); i >= 0 {
			return keys[i].column
		}
		return inKeys(e)
	}
}
