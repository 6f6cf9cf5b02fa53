package stages

import (
	"slices"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/planner/logical"
)

// A partitioning lists, for each key of a shuffle, the columns that hold it after the reducer.
// A column's value never changes, so that stays true through any mapper.
type partitioning [][]*expr.Expr

func partitionedBy(keys []*expr.Expr) partitioning {
	return lists.Map(keys, func(key *expr.Expr) []*expr.Expr { return []*expr.Expr{key} })
}

// partitioning leaves out the keys of a side that the join may fill with NULLs.
func (j *join) partitioning() partitioning {
	if j.Kind == operators.FullJoin {
		return nil
	}
	p := partitionedBy(j.keys[0])
	for i := 0; j.Kind == operators.InnerJoin && i < len(p); i++ {
		p[i] = append(p[i], j.keys[1][i])
	}
	return p
}

// reuseShuffle marks b's stage if the one before it has brought together all rows that agree in some keys.
func (s *splitter) reuseShuffle(b *stageBuilder, keys []*expr.Expr) {
	isKey := logical.Referenced(lists.Filter(keys, logical.IsColumn)...).Has
	b.Partitioned = s.Enabled("reuse_shuffles") && len(b.inputPartitioning) > 0 && lists.All(b.inputPartitioning, func(columns []*expr.Expr) bool {
		return slices.ContainsFunc(columns, func(c *expr.Expr) bool { return logical.IsColumn(c) && isKey(c) })
	})
}
