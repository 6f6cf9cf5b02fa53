package planner

import (
	"slices"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/vector"
)

// aggregateWithDistinct returns an aggregate whose calls may have DISTINCT.
//
// Those take two steps, so that both combine and run in parallel: the first
// groups by the arguments as well as the keys, and the second aggregates what
// is left. Where calls differ in what must be distinct, each row is copied for
// every variant, with a tag. Plain calls are finished in the first step, on a copy of their own.
func (b *binder) aggregateWithDistinct(input *node, op aggregate) *node {
	if !slices.ContainsFunc(op.calls, func(c aggregateCall) bool { return c.distinct }) {
		return newNode(op, input)
	}
	// Beside a lone variant, plain calls that can be taken in two steps need no copy.
	firstDistinct := op.calls[slices.IndexFunc(op.calls, func(c aggregateCall) bool { return c.distinct })]
	plainRideAlong := firstDistinct.Filter == nil && all(op.calls, func(c aggregateCall) bool {
		return c.distinct && c.sameVariant(firstDistinct) || !c.distinct && c.secondStep() != ""
	})
	var variants []aggregateCall
	variantOf := each(op.calls, func(c aggregateCall) int {
		if plainRideAlong {
			c = firstDistinct
		} else if !c.distinct {
			c = aggregateCall{}
		}
		i := slices.IndexFunc(variants, c.sameVariant)
		if i < 0 {
			i, variants = len(variants), append(variants, c)
		}
		return i
	})
	input, tag, args := b.copyForVariants(input, variants)

	first := aggregate{keys: b.defineEach(valuesOf(op.keys))}
	second := aggregate{always: op.always}
	for i, key := range op.keys {
		second.keys = append(second.keys, definition{key.column, first.keys[i].column})
	}
	extraKeys := b.defineEach(only(distinct(append(slices.Concat(args...), tag)), func(e *expr.Expr) bool { return !isConstant(e) }))
	first.keys = append(first.keys, extraKeys...)
	afterFirst := b.inTermsOf(extraKeys, nil, "")

	var defaults []definition
	for i, call := range op.calls {
		var tagged *expr.Expr
		if !isConstant(tag) {
			tagged = b.equals(tag, integer(variantOf[i]))
		}
		if call.distinct {
			call.Args, call.Filter, call.distinct = afterFirst.list(args[variantOf[i]]), afterFirst(tagged), false
			if call.Order != nil {
				earliest := b.newAggregate(nil, "min", call.Order)
				first.calls, call.Order = append(first.calls, earliest), earliest.column
			}
			second.calls = append(second.calls, call)
			continue
		}
		result := call.column
		call.column = b.newColumn(result.Name, result.Type)
		passOn := call.secondStep()
		if !plainRideAlong {
			passOn = "min" // of a single value
			call.Filter = logic(expr.And, only([]*expr.Expr{tagged, call.Filter}, func(e *expr.Expr) bool { return e != nil })...)
		}
		passed := b.newAggregate(afterFirst(tagged), passOn, call.column)
		first.calls, second.calls = append(first.calls, call), append(second.calls, passed)
		defaults = append(defaults, definition{result, call.orEmpty(b.convert(nowhere, passed.column, result.Type))})
	}
	return newNode(second, newNode(first, input)).extended(defaults...)
}

func (c aggregateCall) sameVariant(other aggregateCall) bool {
	return c.distinct == other.distinct && slices.EqualFunc(c.Args, other.Args, expr.Equal) && expr.Equal(c.Filter, other.Filter)
}

// secondStep names the aggregate that makes a call's result from its results over parts of a group, if there is one.
func (c aggregateCall) secondStep() string {
	switch {
	case c.Function == "count", c.Function == "sum" && c.column.Type.Kind == vector.Decimal:
		return "sum"
	case (c.Function == "min" || c.Function == "max") && c.column.Type.Kind != vector.Varchar:
		return c.Function
	}
	return ""
}

// copyForVariants returns the copies, their tag, and each variant's arguments,
// which share columns of their types to keep the key narrow. A lone variant without a filter needs no copies or tag.
func (b *binder) copyForVariants(input *node, variants []aggregateCall) (_ *node, tag *expr.Expr, args [][]*expr.Expr) {
	if len(variants) == 1 && variants[0].Filter == nil {
		return input, integer(0), [][]*expr.Expr{variants[0].Args}
	}
	tag = b.newColumn("variant", bigint)
	op := expand{columns: []*expr.Expr{tag}}
	for i, v := range variants {
		op.sets = append(op.sets, []*expr.Expr{onlyWhere(v.Filter, integer(i))})
	}
	for i, v := range variants {
		taken := map[int]bool{0: true}
		args = append(args, each(v.Args, func(arg *expr.Expr) *expr.Expr {
			if isConstant(arg) {
				return arg
			}
			place := 0
			for place < len(op.columns) && (taken[place] || op.columns[place].Type != arg.Type) {
				place++
			}
			if place == len(op.columns) {
				for j := range op.sets {
					op.sets[j] = append(op.sets[j], null(arg.Type))
				}
				op.columns = append(op.columns, b.define("", arg).column)
			}
			op.sets[i][place], taken[place] = arg, true
			return op.columns[place]
		}))
	}
	return newNode(op, input), tag, args
}

// orEmpty returns result, or where that is NULL what the call gives for no rows, such as COUNT's 0.
func (c aggregateCall) orEmpty(result *expr.Expr) *expr.Expr {
	bound, err := c.Bind()
	check(err)
	state := bound.New()
	state.Grow(1)
	var empty *vector.Vector
	empty, err = state.Finish(0, 1)
	check(err)
	if empty.IsNull(0) {
		return result
	}
	return coalesce(result, expr.NewConstant(empty.Value(0)))
}
