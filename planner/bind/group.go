package bind

import (
	"slices"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/parser"
	"github.com/mrql/mrql/planner/logical"
	"github.com/mrql/mrql/vector"
)

// maxGroupingSets is a CUBE of twelve keys. With so many, every row is copied once for each set.
const maxGroupingSets = 4096

func (s *selectBinder) isGrouped() bool {
	return s.groups || len(s.aggregateColumns) > 0 || len(s.pending(groupingPhase)) > 0
}

func (s *selectBinder) bindGroupBy(syntax *parser.Select) {
	s.groups = syntax.GroupByAll || len(syntax.GroupBy) > 0 || syntax.Having != nil
	if syntax.GroupByAll {
		for _, e := range lists.Map(s.items, s.bindItem) {
			if e.Contains(logical.IsColumn) && s.findDeferred(e, aggregatePhase, groupingPhase, windowPhase) == nil {
				s.keys.Add(e)
			}
		}
	}
	sets := [][]int{nil}
	for _, element := range syntax.GroupBy {
		sets = crossSets(element, sets, s.groupingSets(element))
	}
	if len(sets) > 1 {
		s.sets = sets
	}
	s.useAsKeys(syntax, s.keys.Exprs...)
	s.keyColumns = logical.Referenced(s.keys.Exprs...)
	s.forbid(s.keys.Exprs, "GROUP BY", aggregatePhase, groupingPhase, windowPhase)
}

// groupingSets returns the sets of keys that one element of GROUP BY stands for.
func (s *selectBinder) groupingSets(g parser.Grouping) (sets [][]int) {
	switch g.Kind {
	case parser.GroupingList:
		return [][]int{lists.Map(g.Exprs, s.groupKey)}
	case parser.GroupingRollup:
		sets = [][]int{nil}
		checkSets(g, len(g.Elements)+1)
		for _, element := range g.Elements {
			sets = slices.Insert(sets, 0, slices.Concat(sets[0], slices.Concat(s.groupingSets(element)...)))
		}
	case parser.GroupingCube:
		sets = [][]int{nil}
		for _, element := range g.Elements {
			sets = crossSets(g, sets, append(s.groupingSets(element), nil))
		}
	case parser.GroupingSets:
		for _, element := range g.Elements {
			sets = append(sets, s.groupingSets(element)...)
			checkSets(g, len(sets))
		}
	}
	return sets
}

func checkSets(at parser.Node, count int) {
	if count > maxGroupingSets {
		fail(at, "this makes more than %d grouping sets", maxGroupingSets)
	}
}

func crossSets(at parser.Node, left, right [][]int) (sets [][]int) {
	checkSets(at, len(left)*len(right))
	if len(left) == 1 && len(right) == 1 { // as in a plain list of keys
		return [][]int{append(left[0], right[0]...)}
	}
	for _, l := range left {
		for _, r := range right {
			sets = append(sets, slices.Concat(l, r))
		}
	}
	return sets
}

func (s *selectBinder) groupKey(syntax parser.Expr) int {
	number, _ := s.keys.Add(s.exprOrPosition(syntax, "GROUP BY"))
	return number
}

// group adds the step that computes the aggregates, and returns how to refer to the keys afterwards.
func (s *selectBinder) group() logical.ExprRewrite {
	aggregates := s.pending(aggregatePhase)
	for _, d := range aggregates {
		s.forbid(d.reads(), "an aggregate", generatorPhase)
	}
	s.applySubqueries(slices.Concat(s.keys.Exprs, slices.Concat(lists.Map(aggregates, (*deferred).reads)...))...)
	before := s.node.ColumnSet()
	calls := lists.Map(aggregates, s.finishAggregate)
	written := s.DefineEach(s.keys.Exprs)
	op := logical.Aggregate{Keys: written, Calls: calls}
	var setNumber *expr.Expr
	switch {
	case s.sets != nil:
		op.Keys, op.EmptyGroups = s.expandSets(written)
		setNumber = op.Keys[len(written)].Column
	case len(written) == 0:
		op.EmptyGroups = [][]vector.Value{nil}
	}
	s.node = s.aggregateWithDistinct(s.node, op)
	s.order, s.keyed = logical.Ordering{Keys: logical.Ascending(logical.ColumnsOf(op.Keys)...)}, true
	for _, d := range s.pending(groupingPhase) {
		s.node, d.done = s.node.Extended(logical.Definition{Column: d.column, Value: s.groupingMask(d, setNumber)}), true
	}

	inGroups := s.inTermsOfGroups(written, before)
	for _, d := range s.pending(windowPhase) {
		d.window = logical.MapExprs(d.window, inGroups)
	}
	for _, d := range s.pending(generatorPhase) {
		d.generator.argument = inGroups(d.generator.argument)
	}
	return inGroups
}

// inTermsOfGroups returns how to refer to the keys. A subquery that is no key runs for
// each group, even if the same one has run for each row.
func (s *selectBinder) inTermsOfGroups(keys []logical.Definition, lost logical.ColumnSet) (inGroups logical.ExprRewrite) {
	values, forGroups := logical.NewExprIndex(logical.ValuesOf(keys)), map[*deferred]*expr.Expr{}
	return func(e *expr.Expr) *expr.Expr {
		return e.Replace(func(e *expr.Expr) *expr.Expr {
			switch i, d := values.Find(e), s.deferredByKey[e.Column]; {
			case i >= 0 && !logical.IsConstant(e):
				return keys[i].Column
			case logical.IsColumn(e) && d != nil && d.phase == subqueryPhase:
				if forGroups[d] == nil {
					forGroups[d] = s.deferSubquery(d.at, d.subquery.mapped(inGroups))
				}
				return forGroups[d]
			case lost.Has(e):
				fail(s.positionOf(e), "%s must be in GROUP BY, or inside an aggregate such as ANY_VALUE", e.Name)
			}
			return nil
		})
	}
}

// expandSets copies each row for every grouping set, with NULL for the keys
// that the set lacks. It returns the keys, of which the last numbers the sets.
func (s *selectBinder) expandSets(written []logical.Definition) (keys []logical.Definition, always [][]vector.Value) {
	op := logical.Expand{Columns: append(logical.ColumnsOf(s.DefineEach(s.keys.Exprs)), s.NewColumn("set", bigint))}
	for number, set := range s.sets {
		row := append(lists.Map(s.keys.Exprs, func(key *expr.Expr) *expr.Expr { return logical.Null(key.Type) }), logical.Integer(number))
		if len(set) == 0 {
			always = append(always, lists.Map(row, func(e *expr.Expr) vector.Value { return e.Value }))
		}
		for _, key := range set {
			row[key] = s.keys.Exprs[key]
		}
		op.Sets = append(op.Sets, row)
	}
	s.node = logical.NewNode(op, s.node)
	for i, key := range written {
		keys = append(keys, logical.Definition{Column: key.Column, Value: op.Columns[i]})
	}
	return append(keys, s.Define("", op.Columns[len(written)])), always
}

// groupingMask returns GROUPING's value: a bit for each argument, set where the row's set lacks it.
func (s *selectBinder) groupingMask(d *deferred, setNumber *expr.Expr) *expr.Expr {
	keys := lists.Map(d.grouping, s.keys.Find)
	if slices.Contains(keys, -1) || len(keys) > 62 {
		fail(d.at, "GROUPING takes up to 62 arguments, each a key of GROUP BY")
	}
	var args []*expr.Expr
	for number, set := range s.sets {
		var mask int64
		for _, key := range keys {
			mask = mask<<1 | vector.Bit(!slices.Contains(set, key))
		}
		args = append(args, s.equals(setNumber, logical.Integer(number)), logical.Integer(mask))
	}
	if len(args) == 0 {
		return logical.Integer(0)
	}
	return logical.Case(append(args, logical.Integer(0))...)
}

// inTermsOf returns a rewrite that replaces the values of keys by their columns,
// and fails with a message on any other use of the lost columns.
func (b *binder) inTermsOf(keys []logical.Definition, lost logical.ColumnSet, message string) logical.ExprRewrite {
	values := logical.NewExprIndex(logical.ValuesOf(keys))
	return func(e *expr.Expr) *expr.Expr {
		return e.Replace(func(e *expr.Expr) *expr.Expr {
			if i := values.Find(e); i >= 0 && !logical.IsConstant(e) {
				return keys[i].Column
			}
			if lost.Has(e) {
				fail(b.positionOf(e), message, e.Name)
			}
			return nil
		})
	}
}
