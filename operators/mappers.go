package operators

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/vector"
)

// IdentityMapper passes every row on.
type IdentityMapper struct{}

func (IdentityMapper) String() string { return "IdentityMapper" }

// OpenMapper implements Mapper.
func (IdentityMapper) OpenMapper(_ *Context, emit Emit) Emit { return emit }

// ChainMapper feeds each mapper's output to the next.
type ChainMapper []Mapper

// Chain returns one Mapper that does the work of all.
func Chain(mappers ...Mapper) Mapper {
	switch len(mappers) {
	case 0:
		return IdentityMapper{}
	case 1:
		return mappers[0]
	}
	return ChainMapper(mappers)
}

func (m ChainMapper) String() string { return "ChainMapper" + indented(m...) }

// OpenMapper implements Mapper.
func (m ChainMapper) OpenMapper(ctx *Context, emit Emit) Emit {
	for _, mapper := range slices.Backward(m) {
		emit = mapper.OpenMapper(ctx, emit)
	}
	return emit
}

// InverseMapper swaps key and value. The key is the first Keys columns, and the value the others.
type InverseMapper struct{ Keys int }

func (InverseMapper) String() string { return "InverseMapper" }

// OpenMapper implements Mapper.
func (m InverseMapper) OpenMapper(_ *Context, emit Emit) Emit {
	var out view
	return func(b *vector.Batch) error {
		for i := len(out.columns); i < len(b.Columns); i++ {
			out.columns = append(out.columns, (i+m.Keys)%len(b.Columns))
		}
		out.reset(b, len(b.Columns), nil)
		return emit(&out.Batch)
	}
}

// FilterMapper passes on the rows for which Condition is true.
type FilterMapper struct{ Condition *expr.Expr }

func (m FilterMapper) String() string { return "FilterMapper(" + m.Condition.String() + ")" }

// OpenMapper implements Mapper.
func (m FilterMapper) OpenMapper(ctx *Context, emit Emit) Emit {
	var out view
	selectRows := expr.CompileSelector(ctx, m.Condition)
	return func(b *vector.Batch) error {
		rows, err := selectRows(b, nil)
		switch len(rows) {
		case 0:
			return err
		case b.Len:
			return emit(b)
		}
		out.reset(b, len(b.Columns), rows)
		return vector.Renumber(emit(&out.Batch), rows)
	}
}

// ExpressionMapper emits one column for each expression.
type ExpressionMapper struct{ Exprs []*expr.Expr }

func (m ExpressionMapper) String() string { return "ExpressionMapper(" + expr.List(m.Exprs) + ")" }

// OpenMapper implements Mapper.
func (m ExpressionMapper) OpenMapper(ctx *Context, emit Emit) Emit {
	return m.open(ctx.budget(), emit)
}

func (m ExpressionMapper) open(budget *expr.Budget, emit Emit) Emit {
	out := view{columns: make([]int, len(m.Exprs))}
	var computed []*expr.Expr
	var places []int
	for i, e := range m.Exprs {
		if out.columns[i] = e.Column; e.Op != expr.Column {
			computed, places = append(computed, e), append(places, i)
		}
	}
	pass := func(b *vector.Batch, values []*vector.Vector) error {
		out.reset(b, len(m.Exprs), nil)
		for i, place := range places {
			out.Columns[place] = values[i]
		}
		return emit(&out.Batch)
	}
	if len(computed) == 0 {
		return func(b *vector.Batch) error { return pass(b, nil) }
	}
	return budget.Map(computed, pass)
}

// ExpandMapper emits each row once for every list of expressions, as grouping sets need.
type ExpandMapper struct{ Sets [][]*expr.Expr }

func (m ExpandMapper) String() string {
	sets := make([]string, len(m.Sets))
	for i, set := range m.Sets {
		sets[i] = "(" + expr.List(set) + ")"
	}
	return "ExpandMapper(" + strings.Join(sets, ", ") + ")"
}

// OpenMapper implements Mapper.
func (m ExpandMapper) OpenMapper(ctx *Context, emit Emit) Emit {
	var shared []*expr.Expr // are evaluated once for all sets
	sets := make([]Emit, len(m.Sets))
	for i, set := range m.Sets {
		sets[i] = ExpressionMapper{lists.Map(set, func(e *expr.Expr) *expr.Expr {
			if e.Op == expr.Constant && !e.Value.Null { // such as the set's number
				return e
			}
			at := slices.IndexFunc(shared, func(other *expr.Expr) bool { return expr.Equal(e, other) })
			if at < 0 {
				at, shared = len(shared), append(shared, e)
			}
			return expr.NewColumn(at, e.Name, e.Type)
		})}.OpenMapper(ctx, emit)
	}
	// A lazy batch would keep a column in the scratch of a later mapper, which the next set reuses.
	return ExpressionMapper{shared}.OpenMapper(ctx, Loaded(toEach(sets)))
}

// PositionMapper adds a BIGINT column that rises with a row's place in the input.
type PositionMapper struct {
	ByTaskInput bool // its upper half is the number of the TaskInput
}

func (PositionMapper) String() string { return "PositionMapper" }

// PositionsPerTask leaves the upper half of a position to the number of its task.
const PositionsPerTask = 1 << 32

// OpenMapper implements Mapper.
func (m PositionMapper) OpenMapper(ctx *Context, emit Emit) Emit {
	var (
		out       view
		positions vector.Vector
		next      int64
	)
	return func(b *vector.Batch) error {
		first, room := int64(ctx.Task)*PositionsPerTask, int64(1+ctx.SpareTasks)*PositionsPerTask
		if m.ByTaskInput {
			first, room = int64(ctx.Input.Number)*PositionsPerTask, PositionsPerTask
		}
		if next = max(next, first); next-first+int64(b.Len) > room {
			return fmt.Errorf("a compressed file has over %d rows, too many to keep in order; decompress it, or divide it", room)
		}
		positions.Reset(vector.BigInt.Type(), b.Len)
		for i := range positions.Ints {
			positions.Ints[i] = next + int64(i)
		}
		next += int64(b.Len)
		out.reset(b, len(b.Columns)+1, nil)
		out.Columns[len(b.Columns)] = &positions
		return emit(&out.Batch)
	}
}

// indented lists operators below the one that holds them.
func indented[T fmt.Stringer](operators ...T) string {
	var text strings.Builder
	for _, operator := range operators {
		text.WriteString(strings.ReplaceAll("\n"+operator.String(), "\n", "\n  "))
	}
	return text.String()
}
