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

// splitAlternatives gives a join on a = b OR c = d keys to shuffle by, if its right side is too large to broadcast.
// Without any, one reducer would take it a part at a time, with a pass over the left side for each.
func (o *optimizer) splitAlternatives(root *logical.Node) *logical.Node {
	return root.Transform(func(n *logical.Node) *logical.Node {
		op, ok := n.Op.(logical.Join)
		if !ok || op.Kind == operators.SingleJoin || slices.ContainsFunc(op.Conditions, logical.MayFail) {
			return n
		}
		left, right := n.Inputs[0], n.Inputs[1]
		if keys, _ := logical.JoinKeys(op.Conditions, left, right); len(keys) > 0 {
			return n
		}
		for i, or := range op.Conditions {
			keys := keyOfEachArm(or, left, right)
			if keys == nil || !o.AnyCost && o.estimator.Rows(right) <= maxBroadcastRows {
				continue
			}
			others := slices.Delete(slices.Clone(op.Conditions), i, i+1)
			if op.Kind == operators.MarkJoin {
				o.Speculative = true
				return o.markEachArm(left, right, op.Mark, or, others)
			}
			if keys = inOneType(keys); keys != nil {
				o.Speculative = true
				return o.joinCopies(n, or, others, keys)
			}
		}
		return n
	})
}

// maxSplitArms limits the copies of each side.
const maxSplitArms = 8

// keyOfEachArm returns the sides of a key for each arm of an OR, or nil.
func keyOfEachArm(or *expr.Expr, left, right *logical.Node) (keys [][2]*expr.Expr) {
	if or.Op != expr.Or || len(or.Args) > maxSplitArms {
		return nil
	}
	for _, arm := range or.Args {
		found, _ := logical.JoinKeys(logical.SplitConditions(arm), left, right)
		if len(found) == 0 || found[0].NullsMatch {
			return nil
		}
		keys = append(keys, found[0].InOneType())
	}
	return keys
}

// inOneType makes keys of unlike types text, or returns nil if equal ones may then differ.
func inOneType(keys [][2]*expr.Expr) [][2]*expr.Expr {
	if lists.All(keys, func(key [2]*expr.Expr) bool { return key[0].Type == keys[0][0].Type }) {
		return keys
	}
	for i, key := range keys {
		for side, e := range key {
			if text := vector.Varchar.Type(); !equalMeansSame(e) {
				return nil
			} else if e.Type != text {
				keys[i][side] = logical.Cast(e, text, functions.CastOptions{})
			}
		}
	}
	return keys
}

// markEachArm has a join for each arm.
func (o *optimizer) markEachArm(rows, right *logical.Node, mark, or *expr.Expr, others []*expr.Expr) *logical.Node {
	marks := lists.Map(or.Args, func(arm *expr.Expr) *expr.Expr {
		op := logical.Join{Kind: operators.MarkJoin, Conditions: append(logical.SplitConditions(arm), others...), Mark: o.NewColumn(mark.Name, mark.Type)}
		rows = logical.NewNode(op, rows, right)
		return op.Mark
	})
	return rows.Extended(logical.Definition{Column: mark, Value: logical.Or(marks...)})
}

// joinCopies copies the rows of both sides for each arm, with its number and key. A pair counts under the first arm that it satisfies.
func (o *optimizer) joinCopies(n *logical.Node, or *expr.Expr, others []*expr.Expr, keys [][2]*expr.Expr) *logical.Node {
	var copies [2]logical.Expand
	var first []*expr.Expr
	for i, arm := range or.Args {
		first = append(first, arm, logical.Integer(i))
	}
	for side := range copies {
		for i, key := range keys {
			copies[side].Sets = append(copies[side].Sets, []*expr.Expr{logical.Integer(i), key[side]})
		}
		copies[side].Columns = []*expr.Expr{o.NewColumn("arm", vector.BigInt.Type()), o.NewColumn("key", keys[0][side].Type)}
	}
	l, r := copies[0].Columns, copies[1].Columns
	isFirst := logical.Call("=", l[0], logical.Case(append(first, logical.Integer(-1))...))
	op := logical.Join{Conditions: append([]*expr.Expr{logical.Call("=", l[0], r[0]), logical.Call("=", l[1], r[1]), isFirst}, others...)}
	op.Selectivity = o.estimator.Rows(n) / o.estimator.Rows(n.Inputs[0]) / o.estimator.Rows(n.Inputs[1]) / float64(len(keys)*len(keys))
	op.Kind = n.Op.(logical.Join).Kind
	inputs, kept := slices.Clone(n.Inputs), []*expr.Expr{logical.Call("=", l[0], r[0])}
	for side := range vector.Bit(op.Kind != operators.InnerJoin) + vector.Bit(op.Kind == operators.FullJoin) {
		// An outer join pads each copy without a match. Only the first counts, and only if no copy of its row has one.
		matched := o.NewColumn("matched", vector.Boolean.Type())
		inputs[side] = o.markEachArm(n.Inputs[side], n.Inputs[1-side], matched, or, others)
		kept = append(kept, logical.And(logical.Call("not", matched), logical.Call("=", copies[side].Columns[0], logical.Integer(0))))
	}
	joined := logical.NewNode(op, logical.NewNode(copies[0], inputs[0]), logical.NewNode(copies[1], inputs[1]))
	if op.Kind == operators.InnerJoin {
		return joined
	}
	return joined.Filtered(logical.Or(kept...))
}
