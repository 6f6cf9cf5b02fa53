package optimize

import (
	"slices"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/planner/logical"
	"github.com/mrql/mrql/vector"
)

// minFilterCases is the fewest cases for which a second shuffle costs less than testing each row against each filter.
const minFilterCases = 12

// groupByFilters rewrites aggregates that are repeated with FILTER (WHERE key = constant), as those of a PIVOT are.
// Each is computed once, by the keys and the number of the row's case. A second step lists each group's results.
func (o *optimizer) groupByFilters(root *logical.Node) *logical.Node {
	return root.Transform(func(n *logical.Node) *logical.Node {
		if op, ok := n.Op.(logical.Aggregate); ok && (len(op.Calls) >= minFilterCases || o.AnyCost && len(op.Calls) > 1) {
			if f := findCases(op.Calls); f != nil && (len(f.cases.Exprs) >= minFilterCases || o.AnyCost) {
				return o.groupByCase(op, n.Inputs[0], f)
			}
		}
		return n
	})
}

// filterCases are calls as a table: a few functions, each for the same conditions, of which a row meets at most one.
type filterCases struct {
	cases              logical.ExprIndex
	calls              []logical.AggregateCall // without those conditions, and with no columns
	caseOf, functionOf []int                   // for each of the original calls
}

func findCases(calls []logical.AggregateCall) *filterCases {
	var keys []*expr.Expr // that every filter starts by testing
	filters := make([][]*expr.Expr, len(calls))
	for i, call := range calls {
		if call.Filter == nil || call.UDF != nil || call.Step != operators.WholeAggregate {
			return nil
		}
		filters[i] = logical.SplitConditions(call.Filter)
		tested := lists.Map(filters[i], testedKey)
		if i == 0 {
			keys = tested
		}
		same := 0
		for same < min(len(keys), len(tested)) && keys[same] != nil && expr.Equal(keys[same], tested[same]) {
			same++
		}
		if keys = keys[:same]; same == 0 {
			return nil
		}
	}
	f := new(filterCases)
	for i, call := range calls {
		number, _ := f.cases.Add(logical.And(filters[i][:len(keys)]...))
		plain := withoutCase(call, filters[i][len(keys):])
		function := slices.IndexFunc(f.calls, func(other logical.AggregateCall) bool {
			return sameOperator(logical.Aggregate{Calls: []logical.AggregateCall{plain}}, logical.Aggregate{Calls: []logical.AggregateCall{other}})
		})
		if function < 0 {
			function, f.calls = len(f.calls), append(f.calls, plain)
		}
		if f.caseOf, f.functionOf = append(f.caseOf, number), append(f.functionOf, function); len(f.calls)*len(f.cases.Exprs) > len(calls) {
			return nil // some function would run, and might fail, for rows that it is not asked of
		}
	}
	return f
}

// testedKey returns x for x = constant or x IS NULL, if constants that are written differently are different values of it.
func testedKey(condition *expr.Expr) *expr.Expr {
	key, constant := condition.ComparedWithConstant("=")
	if logical.IsCall(condition, "is null") {
		key = condition.Args[0]
	} else if key == nil || constant != condition.Args[1] {
		return nil
	}
	if kind := key.Type.Kind; kind.IsNested() || kind == vector.Double || kind == vector.JSON || kind == vector.Interval {
		return nil
	}
	return key
}

// withoutCase returns a call with only the rest of its filter, and its arguments no longer guarded by all of it.
func withoutCase(call logical.AggregateCall, rest []*expr.Expr) logical.AggregateCall {
	call.Args = lists.Map(call.Args, func(arg *expr.Expr) *expr.Expr {
		if arg.Op == expr.Case && len(arg.Args) == 3 && expr.Equal(arg.Args[0], call.Filter) {
			return arg.Args[1]
		}
		return arg
	})
	call.Column, call.Filter = nil, logical.And(rest...)
	return call
}

func (o *optimizer) groupByCase(op logical.Aggregate, input *logical.Node, f *filterCases) *logical.Node {
	bigint := vector.BigInt.Type()
	scalar := func(name string, t vector.Type, args ...*expr.Expr) *expr.Expr {
		return &expr.Expr{Op: expr.Call, Name: name, Type: t, Args: args}
	}
	isCase := func(number *expr.Expr) *expr.Expr {
		return scalar(">", vector.Boolean.Type(), number, logical.Integer(0))
	}
	var branches []*expr.Expr
	for i, condition := range f.cases.Exprs {
		branches = append(branches, condition, logical.Integer(i+1))
	}
	number := o.Define("case", logical.Case(append(branches, logical.Integer(0))...))
	byCase := logical.Aggregate{Keys: append(o.DefineEach(logical.ValuesOf(op.Keys)), o.Define("case", number.Column))}
	caseKey := byCase.Keys[len(op.Keys)].Column
	listed := logical.Aggregate{EmptyGroups: op.EmptyGroups}
	for i, key := range op.Keys {
		listed.Keys = append(listed.Keys, logical.Definition{Column: key.Column, Value: byCase.Keys[i].Column})
	}
	list := func(e *expr.Expr) *expr.Expr {
		call := logical.AggregateCall{Aggregate: operators.Aggregate{Function: "list", Args: []*expr.Expr{e}, Order: caseKey}}
		call.Column = o.NewColumn("list("+e.Name+")", vector.ListType(e.Type))
		listed.Calls = append(listed.Calls, call)
		return call.Column
	}
	cases, results := list(caseKey), make([]*expr.Expr, len(f.calls))
	for i, call := range f.calls {
		name, guard := call.Function+"("+expr.List(call.Args)+")", logical.And(logical.SplitConditions(isCase(number.Column), call.Filter)...)
		call.Args = lists.Map(call.Args, func(arg *expr.Expr) *expr.Expr {
			if logical.IsColumn(arg) || logical.IsConstant(arg) {
				return arg
			}
			return logical.OnlyWhere(guard, arg)
		})
		call.Filter, call.Column = guard, o.NewColumn(name, op.Calls[slices.Index(f.functionOf, i)].Column.Type)
		byCase.Calls, results[i] = append(byCase.Calls, call), list(call.Column)
	}
	var cells []logical.Definition
	for i, call := range op.Calls {
		at := scalar(functions.SortedPosition, bigint, cases, logical.Integer(f.caseOf[i]+1))
		cells = append(cells, logical.Definition{Column: call.Column, Value: call.OrEmpty(scalar("list_extract", call.Column.Type, results[f.functionOf[i]], at))})
	}
	return logical.NewNode(listed, logical.NewNode(byCase, input.Extended(number))).Extended(cells...)
}
