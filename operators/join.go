package operators

import (
	"fmt"
	"strings"
	"sync"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/internal/messages/plural"
	"github.com/mrql/mrql/vector"
)

// JoinKind says which rows a join emits.
type JoinKind uint8

// The kinds of join. Mark and Single serve subqueries.
const (
	InnerJoin  JoinKind = iota
	LeftJoin            // also the left rows without a match
	FullJoin            // also the rows of both sides without a match
	MarkJoin            // each left row once, with a BOOLEAN for whether it has a match
	SingleJoin          // as LeftJoin, but a second match is an error
)

func (k JoinKind) String() string { return [...]string{"inner", "left", "full", "mark", "single"}[k] }

// JoinKey is a pair of expressions, each over its own side, that are equal in matching rows. Right is a column.
type JoinKey struct {
	Left, Right *expr.Expr
	NullsMatch  bool
}

// Join describes a join. Its rows have the left side's columns and then the right's.
type Join struct {
	Kind        JoinKind
	Keys        []JoinKey
	Condition   *expr.Expr // what else matching rows must satisfy, or nil
	Left, Right []vector.Type

	Inequalities *Inequalities // may be nil
	Alternatives []Alternative // only without Inequalities
	// ManyRows, if set, is returned in place of ErrManyRows. The planner adds the subquery's position this way.
	ManyRows error
}

func (j Join) String() string {
	var conditions []string
	for _, key := range j.Keys {
		operator := " = "
		if key.NullsMatch {
			operator = " IS NOT DISTINCT FROM "
		}
		conditions = append(conditions, key.Left.String()+operator+key.Right.String())
	}
	if j.Inequalities != nil && len(j.Keys) == 0 {
		conditions = lists.Map(j.Inequalities.All(), Inequality.String)
	}
	if j.Condition != nil {
		conditions = append(conditions, j.Condition.String())
	}
	if len(conditions) == 0 {
		return j.Kind.String() + " on every pair"
	}
	if j.Inequalities != nil {
		conditions[len(conditions)-1] += ", sorted by " + j.Inequalities.Bounds[0].Right.String()
	}
	if j.Alternatives != nil {
		conditions[len(conditions)-1] += ", through " + plural.Count(len(j.Alternatives), "lookup")
	}
	return j.Kind.String() + " on " + strings.Join(conditions, " and ")
}

// JoinMapper joins its rows to those of a small right side, which the stage
// numbered Broadcast has sent to every worker. It cannot do a FullJoin.
type JoinMapper struct {
	Join
	Broadcast int
}

func (m JoinMapper) String() string {
	return fmt.Sprintf("JoinMapper(stage %d, %s)", m.Broadcast, m.Join)
}

// OpenMapper implements Mapper.
func (m JoinMapper) OpenMapper(ctx *Context, emit Emit) Emit {
	return newProbe(ctx, m.Join, ctx.Broadcasts[m.Broadcast].Table, emit).join
}

// JoinReducer joins two sides that were partitioned alike by their keys.
type JoinReducer struct{ Join }

func (r JoinReducer) String() string { return fmt.Sprintf("JoinReducer(%s)", r.Join) }

// OpenReducer implements Reducer.
func (r JoinReducer) OpenReducer(ctx *Context, emit Emit) Reduce {
	p := newProbe(ctx, r.Join, NewJoinTable(r.Join), emit)
	reversed := sync.OnceValue(func() *reversedJoin { return newReversedJoin(ctx, r.Join, NewLeftTable(r.Join), emit) })
	return func(sides ...Rows) error {
		if ctx.HoldsLeft {
			if done, err := reversed().reduce(sides[0], sides[1]); done {
				return err
			}
		}
		return p.reduce(sides[0], sides[1])
	}
}
