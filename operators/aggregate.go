package operators

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/functions/aggregate"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/vector"
)

// Aggregate is one call of an aggregate function.
type Aggregate struct {
	Function string
	UDF      *functions.Aggregate // the function, if it is user-defined
	Args     []*expr.Expr
	Order    *expr.Expr // for a function that depends on the order of rows
	Filter   *expr.Expr // nil for all rows
	Step     AggregateStep
	Of       []vector.Type // the arguments of the partial step, in the final one
}

// An AggregateStep says how much of its function a call works out. A join may lie between the two steps.
type AggregateStep uint8

// A partial aggregate gives the function's state, and a final one merges such states and gives the result.
const (
	WholeAggregate AggregateStep = iota
	PartialAggregate
	FinalAggregate
)

func (a Aggregate) String() string {
	text := expr.List(a.Args)
	if len(a.Args) == 0 {
		text = "*"
	}
	if a.Order != nil {
		text += " ORDER BY " + a.Order.String()
	}
	text = [...]string{PartialAggregate: "partial ", FinalAggregate: "final "}[a.Step] + a.Function + "(" + text + ")"
	if a.Filter != nil {
		text += " FILTER (WHERE " + a.Filter.String() + ")"
	}
	return text
}

// Bind returns the function for the call's arguments.
func (a Aggregate) Bind() (functions.BoundAggregate, error) {
	function := cmp.Or(a.UDF, aggregate.Named(a.Function))
	if function == nil {
		return functions.BoundAggregate{}, fmt.Errorf("there is no aggregate named %s", a.Function)
	}
	args := expr.Arguments(a.Args)
	if a.Step == FinalAggregate {
		args = lists.Map(a.Of, func(t vector.Type) functions.Arg { return functions.Arg{Type: t} })
	}
	bound, err := function.Bind(args)
	switch {
	case err == nil && a.Step == PartialAggregate:
		bound = aggregate.Partial(bound)
	case err == nil && a.Step == FinalAggregate:
		bound = aggregate.Final(bound, a.Args[0].Type)
	}
	return bound, err
}

// StateBytes returns about what the state of one group takes, apart from any texts and lists.
func (a Aggregate) StateBytes() int {
	width := 2 // as of a sum and a count
	if bound, err := a.Bind(); err == nil {
		width = max(width, stateWidth(bound.New()))
	}
	return 8 * width
}

// Grouping says how a reducer groups its rows.
type Grouping struct {
	Keys []string // the names of the first columns, which are the key
	// Combined says that the same operator ran as a combiner, so that the
	// columns after the key hold partial states instead of arguments.
	Combined bool
	// Always lists the keys that make a group even if there are no rows at all.
	Always [][]vector.Value
}

func (g Grouping) describe(aggregates []Aggregate) string {
	var calls []string
	for _, a := range aggregates {
		calls = append(calls, a.String())
	}
	text := strings.Join(calls, ", ")
	if len(g.Keys) > 0 {
		text += " by " + strings.Join(g.Keys, ", ")
	}
	return "(" + strings.TrimSpace(text) + ")"
}

// AggregateReducer emits each distinct key, followed by the aggregates of its
// rows. It is also a Combiner, if all their accumulators can be combined.
type AggregateReducer struct {
	Grouping
	Aggregates []Aggregate
}

func (r AggregateReducer) String() string { return "AggregateReducer" + r.describe(r.Aggregates) }

// OpenCombiner implements Combiner.
func (r AggregateReducer) OpenCombiner(ctx *Context, emit Emit) Emit {
	return r.openCombiner(ctx, false, emit)
}

func (r AggregateReducer) openCombiner(ctx *Context, takesStates bool, emit Emit) Emit {
	accumulations, err := r.open(ctx)
	if err != nil {
		ctx.OnFlush(func() error { return err })
		return func(*vector.Batch) error { return err }
	}
	return newGroups(ctx, len(r.Keys), accumulations, emit).combiner(takesStates)
}

// OpenReducer implements Reducer.
func (r AggregateReducer) OpenReducer(ctx *Context, emit Emit) Reduce {
	accumulations, err := r.open(ctx)
	if err != nil {
		return func(...Rows) error { return err }
	}
	g := newGroups(ctx, len(r.Keys), accumulations, emit)
	return func(sides ...Rows) error {
		if !r.Combined && g.outgrowsMemory() {
			return g.reduceExternal(sides[0])
		}
		for _, a := range accumulations {
			if a.filter == nil {
				aggregate.Reserve(a.Accumulator, ctx.InputRows)
			}
		}
		return g.reduce(r.Grouping, sides[0])
	}
}

func (r AggregateReducer) open(ctx *Context) ([]accumulation, error) {
	accumulations := make([]accumulation, len(r.Aggregates))
	for i, a := range r.Aggregates {
		bound, err := a.Bind()
		if err != nil {
			return nil, err
		}
		accumulations[i] = newAccumulation(ctx, a, bound.New())
	}
	return accumulations, nil
}
