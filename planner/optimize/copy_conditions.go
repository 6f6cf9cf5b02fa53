package optimize

import (
	"slices"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/planner/logical"
)

// copyConditions returns what conditions on a join's keys imply for the keys that they equal:
// a.k = b.k AND a.k < 5 needs b.k < 5. It copies only to the inputs from some number on.
func (o *optimizer) copyConditions(inputs []*logical.Node, keys, conditions []*expr.Expr, from int) (copies []*expr.Expr) {
	if !o.Enabled("copy_conditions") {
		return nil
	}
	graph := logical.NewJoinGraph(inputs, lists.Filter(keys, logical.EquatesColumns))
	conditions = lists.Filter(conditions, func(e *expr.Expr) bool { return e.Contains(logical.IsConstant) })
	known := logical.NewExprIndex(conditions)
	for _, class := range graph.Classes {
		for _, key := range class.Keys {
			all := slices.Concat(conditions, logical.Implied(conditions, logical.Referenced(key.Value)))
			for _, condition := range lists.Filter(all, func(e *expr.Expr) bool { return comparesWithConstants(e, key.Value) }) {
				for _, other := range class.Keys {
					if other.Input < from || other == key {
						continue
					}
					copied := logical.Substitution(map[int]*expr.Expr{key.Value.Column: other.Value})(condition)
					if _, isNew := known.Add(copied); isNew {
						copies = append(copies, copied)
					}
				}
			}
		}
	}
	return copies
}

// comparesWithConstants reports whether a condition only compares a column with constants, so that it holds alike for equal values.
func comparesWithConstants(e, column *expr.Expr) bool {
	if e.Op == expr.And || e.Op == expr.Or || logical.IsCall(e, "not") {
		return lists.All(e.Args, func(e *expr.Expr) bool { return comparesWithConstants(e, column) })
	}
	if _, compares := relations[e.Name]; e.Op != expr.In && (e.Op != expr.Call || !compares && e.Name != "is null") {
		return false
	}
	operands := lists.Filter(e.Args, func(e *expr.Expr) bool { return !logical.IsConstant(e) })
	return len(operands) == 1 && expr.Equal(operands[0], column)
}
