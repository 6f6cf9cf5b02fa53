package operators

import (
	"fmt"
	"strings"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/internal/keytable"
	"github.com/mrql/mrql/parser"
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

// JoinKey is a pair of expressions, each over its own side, that are equal in matching rows.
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
	Subquery    parser.Pos // where the SQL has what a SingleJoin stands for; zero without SQL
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
	if j.Condition != nil {
		conditions = append(conditions, j.Condition.String())
	}
	if len(conditions) == 0 {
		return j.Kind.String() + " on every pair"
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
	return newProbe(ctx, m.Join, ctx.Broadcasts[m.Broadcast], emit).join
}

// JoinReducer joins two sides that were partitioned alike by their keys.
type JoinReducer struct{ Join }

func (r JoinReducer) String() string { return fmt.Sprintf("JoinReducer(%s)", r.Join) }

// OpenReducer implements Reducer.
func (r JoinReducer) OpenReducer(ctx *Context, emit Emit) Reduce {
	p := newProbe(ctx, r.Join, NewJoinTable(r.Join), emit)
	return func(sides ...Rows) error { return p.joinInParts(sides[0], sides[1]) }
}

// JoinTable holds the right side of a join, by key. Once indexed, workers may share it.
type JoinTable struct {
	join     Join
	loadKeys expr.ListEvaluator
	rows     *vector.Batch
	keys     keytable.Table
	groups   []uint32 // of each row, or Missing if its key matches nothing
	byGroup  []int32  // the rows, listed group by group
	starts   []int32  // where each group begins in byGroup, and then its length
}

// NewJoinTable returns an empty table for the right side of a join.
func NewJoinTable(join Join) *JoinTable {
	keys := make([]*expr.Expr, len(join.Keys))
	for i, key := range join.Keys {
		keys[i] = key.Right
	}
	return &JoinTable{join: join, loadKeys: expr.CompileList(keys), rows: vector.NewBatch(join.Right)}
}

// Size returns about the bytes that the table takes.
func (t *JoinTable) Size() int { return t.rows.Size() + t.keys.Size() + 12*t.rows.Len }

func (t *JoinTable) clear() {
	t.rows.Clear()
	t.keys.Clear()
	t.groups = t.groups[:0]
}

// Index lists the rows by key. It follows the last Add.
func (t *JoinTable) Index() {
	t.starts = vector.Extend(t.starts[:0], t.keys.Len()+2)
	for _, group := range t.groups {
		if group != keytable.Missing {
			t.starts[group+2]++
		}
	}
	for i := 1; i < len(t.starts); i++ {
		t.starts[i] += t.starts[i-1]
	}
	// Each group's count sits one place late, so filling it leaves the next group's start.
	t.byGroup = vector.Resize(t.byGroup, int(t.starts[len(t.starts)-1]))
	for row, group := range t.groups {
		if group != keytable.Missing {
			t.byGroup[t.starts[group+1]] = int32(row)
			t.starts[group+1]++
		}
	}
}

// Add copies rows into the table.
func (t *JoinTable) Add(b *vector.Batch) error {
	keys, err := t.loadKeys(b, nil)
	if err != nil {
		return vector.Unnumber(err)
	}
	groups := t.keys.Insert(keys, b.Len)
	for i, key := range keys {
		for row, null := range key.Nulls {
			if null && !t.join.Keys[i].NullsMatch {
				groups[row] = keytable.Missing
			}
		}
	}
	t.groups = append(t.groups, groups...)
	t.rows.Append(b, nil)
	return nil
}

// isUnique reports whether every row has a key of its own, so that a group's number is its row.
func (t *JoinTable) isUnique() bool {
	return t.keys.Len() == t.rows.Len && len(t.byGroup) == t.rows.Len
}

// matches returns the rows of a group, which may be Missing.
func (t *JoinTable) matches(group uint32) []int32 {
	if group == keytable.Missing {
		return nil
	}
	return t.byGroup[t.starts[group]:t.starts[group+1]]
}
