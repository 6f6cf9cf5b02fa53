package stages

import (
	"slices"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/planner/logical"
)

// computeSorted makes wanted columns of the values that the right side of a join is sorted by, and returns the inequalities with those.
func (s *splitter) computeSorted(j *join) logical.Inequalities {
	right, searched := j.right, j.searched
	exprs := withExtras(right.layout, searched.Sides(1))
	s.project(right, exprs)
	return mapSides(searched, func(e *expr.Expr) *expr.Expr { return e }, func(e *expr.Expr) *expr.Expr {
		column := right.layout[logical.IndexOf(exprs, e)]
		j.wanted = j.wanted.Union(logical.Referenced(column))
		return column
	})
}

// placeInequalities returns the inequalities for the rows of two stages, or nil if there are none.
func placeInequalities(searched logical.Inequalities, left, right *stageBuilder, keepsOrder bool) *operators.Inequalities {
	if len(searched.Bounds) == 0 {
		return nil
	}
	placed := mapSides(searched, logical.ByPosition(left.layout), logical.ByPosition(right.layout))
	placed.KeepsOrder = keepsOrder
	return &placed.Inequalities
}

func mapSides(searched logical.Inequalities, left, right logical.ExprRewrite) logical.Inequalities {
	all := lists.Map(searched.All(), func(q operators.Inequality) operators.Inequality {
		q.Left, q.Right = left(q.Left), right(q.Right)
		return q
	})
	if searched.Bounds = slices.Clip(all[:len(searched.Bounds)]); searched.Second != nil {
		searched.Second = &all[len(all)-1]
	}
	return searched
}
