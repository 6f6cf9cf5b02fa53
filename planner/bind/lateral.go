package bind

import (
	"slices"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/parser"
	"github.com/mrql/mrql/planner/logical"
)

// A subquery or an unnest in FROM may read the tables before it, with or without the word LATERAL.

// lateralTable binds a table that comes after others.
func (b *binder) lateralTable(syntax parser.Table, e env, before *selectBinder) relation {
	e.outer = before
	r := b.from(syntax, e)
	// A name that seems to be of an earlier table may be a key that the sample of the subquery's own lacks.
	if t, ok := syntax.(*parser.TableQuery); ok && !t.Lateral && before.node.ColumnSet().ReadIn(r.node) && perRow(r.node, before.node) == nil {
		b.failIfColumnsMayBeMissing()
	}
	for _, d := range before.deferred {
		fail(d.at, "FROM cannot use %s of the tables before it", d.phase)
	}
	return r
}

// withoutOuterUnnest returns LEFT JOIN unnest(...) ON true as a cross join that keeps empty lists, and any other join as it is.
func (b *binder) withoutOuterUnnest(join *parser.Join) *parser.Join {
	on, _ := join.On.(*parser.Literal)
	call, _ := join.Right.(*parser.TableCall)
	if join.Kind != "LEFT" || on == nil || on.Kind != parser.BooleanLiteral || on.Text != "true" || call == nil || call.Options != nil ||
		!slices.Contains([]string{"unnest", "json_each", "json_tree"}, call.Name) && b.catalog.Functions[call.Name].Table == nil {
		return join
	}
	keeping := *call
	keeping.Options = []parser.Option{{Pos: call.Pos, Name: "keep_empty", Value: on}}
	return &parser.Join{Pos: join.Pos, Kind: "CROSS", Left: join.Left, Right: &keeping}
}

// crossJoin pairs each row of left with those of right, which may read it.
func (b *binder) crossJoin(left, right *logical.Node) *logical.Node {
	if left.ColumnSet().ReadIn(right) {
		// In FROM a, b, unnest(a.list), WHERE may join b to the elements, so they must come first.
		if op, ok := left.Op.(logical.Join); ok && op.Kind == operators.InnerJoin && op.Conditions == nil && !slices.ContainsFunc(logical.ReadBy(right), logical.MayFail) {
			for side, input := range left.Inputs {
				if inputs := slices.Clone(left.Inputs); !inputs[1-side].ColumnSet().ReadIn(right) {
					inputs[side] = b.crossJoin(input, right)
					return logical.NewNode(op, inputs...)
				}
			}
		}
		if mapped := perRow(right, left); mapped != nil {
			return mapped
		}
	}
	right, conditions := b.forEachRow(left, right)
	return logical.NewNode(logical.Join{Kind: operators.InnerJoin, Conditions: conditions}, left, right)
}

// perRow returns steps that have no table of their own as steps over some rows, which needs no join. For any others it returns nil.
func perRow(steps, rows *logical.Node) *logical.Node {
	if isOneRow(steps) {
		return rows
	}
	switch op := steps.Op.(type) {
	case logical.Extend, logical.Filter, logical.Generate:
		if input := perRow(steps.Inputs[0], rows); input != nil {
			return logical.NewNode(op, input)
		}
	}
	return nil
}

// forEachRow returns right as it is for all the rows of left at once, and the conditions that join the two.
func (b *binder) forEachRow(left, right *logical.Node) (*logical.Node, []*expr.Expr) {
	if !left.ColumnSet().ReadIn(right) {
		return right, nil
	}
	read := logical.ReadBy(right)
	d := &decorrelator{binder: b, source: left, free: lists.Filter(left.Columns, logical.Referenced(read...).Has), mayFail: slices.ContainsFunc(read, logical.MayFail)}
	right, bound := d.push(right)
	return right, d.pairUp(d.free, bound)
}

// someElement returns whether an element passes conditions, as a lambda that needs no join,
// if a subquery is only the unnest of the row's list. For any other it returns nil.
func (b *binder) someElement(subquery *logical.Node, conditions []*expr.Expr) *expr.Expr {
	op, ok := subquery.Op.(logical.Generate)
	if !ok || len(op.Args) != 1 || !isOneRow(subquery.Inputs[0]) || !op.Args[0].Contains(logical.IsColumn) { // a constant list is better hashed
		return nil
	}
	if mapper, ok := op.Mapper(op.Args).(operators.UnnestMapper); !ok || mapper.KeepEmpty {
		return nil
	}
	passes, first := logical.And(conditions...), 0
	passes.Walk(func(e *expr.Expr) {
		if e.HasLambda() {
			first = max(first, e.Column+expr.Parameters)
		}
	})
	passes = logical.Substitution(map[int]*expr.Expr{
		op.Columns[0].Column: {Op: expr.Variable, Column: first + expr.ElementParameter, Name: "element", Type: op.Columns[0].Type},
		op.Columns[1].Column: {Op: expr.Variable, Column: first + expr.IndexParameter, Name: "ordinality", Type: bigint},
	})(passes)
	kept := &expr.Expr{Op: expr.Filter, Type: op.Args[0].Type, Column: first, Name: "element, ordinality", Args: []*expr.Expr{op.Args[0], passes}}
	return logical.Coalesce(b.call(noPos, ">", b.call(noPos, "len", kept), logical.Integer(0)), logical.False)
}

func isOneRow(n *logical.Node) bool {
	op, ok := n.Op.(logical.Values)
	return ok && len(op.Rows) == 1 && len(op.Columns) == 0
}
