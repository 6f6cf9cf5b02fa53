package bind

import (
	"cmp"
	"slices"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/planner/logical"
	"github.com/mrql/mrql/vector"
)

// aggregateWithDistinct returns an aggregate whose calls may have DISTINCT.
//
// Those take two steps, so that both combine and run in parallel: the first
// groups by the arguments as well as the keys, and the second aggregates what
// is left. Where calls differ in what must be distinct, each row is copied for
// every variant, with a tag. Plain calls are finished in the first step, on a copy of their own.
// The copies are only logical: package stages groups the same rows once for each variant.
func (b *binder) aggregateWithDistinct(input *logical.Node, op logical.Aggregate) *logical.Node {
	if !slices.ContainsFunc(op.Calls, func(c logical.AggregateCall) bool { return c.Distinct }) {
		return logical.NewNode(op, input)
	}
	// Beside a lone variant, plain calls that can be taken in two steps need no copy.
	firstDistinct := op.Calls[slices.IndexFunc(op.Calls, func(c logical.AggregateCall) bool { return c.Distinct })]
	shareRows := lists.All(op.Calls, func(c logical.AggregateCall) bool {
		return c.Distinct && sameVariant(c, firstDistinct) || !c.Distinct && secondStep(c) != ""
	})
	var variants []logical.AggregateCall
	variantOf := lists.Map(op.Calls, func(c logical.AggregateCall) int {
		if shareRows {
			c = firstDistinct
		} else if !c.Distinct {
			c = logical.AggregateCall{}
		}
		i := slices.IndexFunc(variants, func(v logical.AggregateCall) bool { return sameVariant(c, v) })
		if i < 0 {
			i, variants = len(variants), append(variants, c)
		}
		return i
	})
	input, tag, args := b.copyForVariants(input, variants)

	first := logical.Aggregate{Keys: b.DefineEach(logical.ValuesOf(op.Keys))}
	second := logical.Aggregate{EmptyGroups: op.EmptyGroups}
	for i, key := range op.Keys {
		second.Keys = append(second.Keys, logical.Definition{Column: key.Column, Value: first.Keys[i].Column})
	}
	extraKeys := b.DefineEach(lists.Filter(logical.Distinct(append(slices.Concat(args...), tag)), func(e *expr.Expr) bool { return !logical.IsConstant(e) }))
	first.Keys = append(first.Keys, extraKeys...)
	afterFirst := b.inTermsOf(extraKeys, logical.ColumnSet{}, "")

	var defaults []logical.Definition
	for i, call := range op.Calls {
		var tagged *expr.Expr
		if !logical.IsConstant(tag) {
			tagged = b.equals(tag, logical.Integer(variantOf[i]))
		}
		if call.Distinct {
			values, passes := afterFirst.List(args[variantOf[i]]), (*expr.Expr)(nil)
			if call.Filter != nil {
				passes = values[len(call.Args)]
			}
			call.Args, call.Filter, call.Distinct = values[:len(call.Args)], allOf(afterFirst(tagged), passes), false
			if call.Order != nil {
				earliest := b.newAggregate(tagged, "min", call.Order)
				first.Calls, call.Order = append(first.Calls, earliest), earliest.Column
			}
			second.Calls = append(second.Calls, call)
			continue
		}
		result := call.Column
		call.Column = b.NewColumn(result.Name, result.Type)
		passOn := secondStep(call)
		if !shareRows {
			passOn = "min" // of a single value
			call.Filter = allOf(tagged, call.Filter)
		}
		passed := b.newAggregate(afterFirst(tagged), passOn, call.Column)
		first.Calls, second.Calls = append(first.Calls, call), append(second.Calls, passed)
		defaults = append(defaults, logical.Definition{Column: result, Value: call.OrEmpty(b.convert(noPos, passed.Column, result.Type))})
	}
	return logical.NewNode(second, logical.NewNode(first, input)).Extended(defaults...)
}

// allOf returns the conjunction of two filters, where nil passes every row.
func allOf(a, b *expr.Expr) *expr.Expr {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	return logical.And(a, b)
}

// distinctValues returns what must be distinct for a call: its arguments, and then
// its filter if it has one. The rows that fail the filter all have the same arguments.
func distinctValues(c logical.AggregateCall) []*expr.Expr {
	if c.Filter == nil {
		return c.Args
	}
	return append(lists.Map(c.Args, func(arg *expr.Expr) *expr.Expr {
		if logical.IsColumn(arg) { // any other is already NULL there, or constant
			return logical.OnlyWhere(c.Filter, arg)
		}
		return arg
	}), c.Filter)
}

func sameVariant(c, other logical.AggregateCall) bool {
	return c.Distinct == other.Distinct && slices.EqualFunc(c.Args, other.Args, expr.Equal) && expr.Equal(c.Filter, other.Filter)
}

// secondStep names the aggregate that makes a call's result from its results over parts of a group, if there is one.
func secondStep(c logical.AggregateCall) string {
	switch {
	case c.Function == "count", c.Function == "sum" && c.Column.Type.Kind == vector.Decimal:
		return "sum"
	case c.IsExtreme() && c.Column.Type.Kind != vector.Varchar:
		return c.Function
	}
	return ""
}

// copyForVariants returns the copies, their tag, and each variant's distinctValues,
// which share columns of their types to keep the key narrow. A lone variant needs no copies or tag.
func (b *binder) copyForVariants(input *logical.Node, variants []logical.AggregateCall) (_ *logical.Node, tag *expr.Expr, args [][]*expr.Expr) {
	if len(variants) == 1 {
		return input, logical.Integer(0), [][]*expr.Expr{distinctValues(variants[0])}
	}
	tag = b.NewColumn("variant", bigint)
	op := logical.Expand{Columns: []*expr.Expr{tag}}
	for i := range variants {
		op.Sets = append(op.Sets, []*expr.Expr{logical.Integer(i)})
	}
	for i, v := range variants {
		taken := map[int]bool{0: true}
		args = append(args, lists.Map(distinctValues(v), func(arg *expr.Expr) *expr.Expr {
			if logical.IsConstant(arg) {
				return arg
			}
			place := 0
			for place < len(op.Columns) && (taken[place] || op.Columns[place].Type != arg.Type) {
				place++
			}
			if place == len(op.Columns) {
				for j := range op.Sets {
					op.Sets[j] = append(op.Sets[j], logical.Null(arg.Type))
				}
				op.Columns = append(op.Columns, b.Define("", arg).Column)
			}
			op.Sets[i][place], taken[place] = arg, true
			return op.Columns[place]
		}))
	}
	return logical.NewNode(op, input), tag, args
}
