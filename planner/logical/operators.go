package logical

import (
	"slices"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/source"
	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/parser"
	"github.com/mrql/mrql/vector"
)

// An Operator is what a Node does.
type Operator interface {
	// mapped returns the operator with f applied to each expression that it reads.
	mapped(f ExprRewrite) Operator
}

type (
	// Scan reads a table.
	Scan struct {
		Table       *Table
		Columns     []*expr.Expr // one for each of the table's
		Texts       []ScannedText
		Position    *expr.Expr
		Files       []int                      // nil for all
		Conditions  []format.Condition         // for the reader
		Projections map[int]*format.Projection // of the nested columns that it narrows
		Copy        int                        // scans that differ in it are never shared
	}
	// Values gives constant rows.
	Values struct {
		Columns []*expr.Expr
		Rows    [][]vector.Value
	}
	// Filter keeps the rows for which all conditions are true.
	Filter struct{ Conditions []*expr.Expr }
	// Extend adds computed columns.
	Extend struct{ Definitions []Definition }
	// Generate adds columns by a mapper, which may also multiply rows.
	Generate struct {
		Args, Columns []*expr.Expr
		Mapper        func(args []*expr.Expr) operators.Mapper
	}
	// Expand gives each row once for every set of values of its columns.
	Expand struct {
		Columns []*expr.Expr
		Sets    [][]*expr.Expr
	}
	// Aggregate gives a row for each group.
	Aggregate struct {
		Keys        []Definition
		Calls       []AggregateCall
		EmptyGroups [][]vector.Value // keys that have a group even without rows
	}
	// Window adds the results of window functions that share a partitioning and an order.
	Window struct {
		Partition []*expr.Expr
		Order     Ordering
		Calls     []WindowCall
	}
	// Join joins two inputs. The zero value is a cross join.
	Join struct {
		Kind        operators.JoinKind
		Conditions  []*expr.Expr
		Mark        *expr.Expr // a mark join's column
		Subquery    parser.Pos // where a single join's subquery is written
		Selectivity float64    // the share of pairs that match, as join ordering has estimated it, or 0
		Broadcast   bool
		Adaptive    bool // it is a broadcast if the right side proves small when it has run
		Site        int  // identifies the join from one plan to the next
		KeepsOrder  bool // the steps above take the matches of an inequality in the order in which they come

		LeftRows, RightRows float64 // the estimates that chose the way to join
	}
	// MultiJoin is an inner join of inputs in no order yet. Filter pushdown makes it, and join ordering replaces it.
	MultiJoin struct{ Conditions []*expr.Expr }
	// Union is UNION ALL.
	Union struct {
		Columns  []*expr.Expr
		Branches [][]*expr.Expr // each input's values of the columns
		Narrows  bool           // it has one input, whose rows would grow wide if other subplans shared them
	}
	// Sort orders the rows.
	Sort struct{ Order Ordering }
	// Limit is LIMIT and OFFSET.
	Limit struct {
		operators.LimitMapper
		Order Ordering // without keys, rows are taken as they come
	}
	// Materialize passes rows on. No filter moves below it, and all its uses are shared.
	Materialize struct{}
	// SharedScan reads a subplan that runs once for all its readers. The last rewrite makes it, or the binder for a large one.
	SharedScan struct {
		Subplan *Node
		Sources []*expr.Expr // the subplan's column for each of the node's
		Columns []*expr.Expr // the node's, if the binder has made it
	}
)

// A Definition gives a new column its value.
type Definition struct{ Column, Value *expr.Expr }

// ColumnsOf returns the columns that definitions define.
func ColumnsOf(definitions []Definition) []*expr.Expr {
	return lists.Map(definitions, func(d Definition) *expr.Expr { return d.Column })
}

// ValuesOf returns the values of definitions.
func ValuesOf(definitions []Definition) []*expr.Expr {
	return lists.Map(definitions, func(d Definition) *expr.Expr { return d.Value })
}

// A ScannedText is a column of a scan that has the cells of another as they are written.
type ScannedText struct {
	source.CellText
	Result *expr.Expr
}

// An AggregateCall is one aggregate function of an Aggregate, and the column of its result.
type AggregateCall struct {
	operators.Aggregate
	Column   *expr.Expr
	Distinct bool
}

// IsExtreme reports whether the call gives the one least or greatest value, which no repeated row can change.
func (c AggregateCall) IsExtreme() bool {
	return c.UDF == nil && (c.Function == "min" || c.Function == "max") && len(c.Args) == 1
}

// OfNoRows returns what the call gives for a group without rows.
func (c AggregateCall) OfNoRows() vector.Value {
	bound, err := c.Bind()
	Check(err)
	state := bound.New()
	state.Grow(1)
	empty, err := state.Finish(0, 1)
	Check(err)
	return empty.Value(0)
}

// OrEmpty returns the call's result, which is NULL where its group was not found, with the result for no rows in that place.
func (c AggregateCall) OrEmpty(result *expr.Expr) *expr.Expr {
	if empty := c.OfNoRows(); !empty.Null {
		return Coalesce(result, expr.NewConstant(empty))
	}
	return result
}

// A WindowCall is one function of a Window, and the column of its result.
type WindowCall struct {
	operators.WindowCall
	Column *expr.Expr
}

// Columns returns those of the keys, and then of the calls.
func (op Aggregate) Columns() []*expr.Expr {
	return append(ColumnsOf(op.Keys), lists.Map(op.Calls, func(c AggregateCall) *expr.Expr { return c.Column })...)
}

// Combines reports whether a combiner can do part of every call. If not, all input rows are shuffled.
func (op Aggregate) Combines() bool {
	return !slices.ContainsFunc(op.Calls, func(call AggregateCall) bool {
		bound, err := call.Bind()
		Check(err)
		_, combines := bound.New().(functions.Combinable)
		return !combines
	})
}

// HasOneRow reports whether the aggregate is of the whole input, so that it always gives one row.
func (op Aggregate) HasOneRow() bool { return len(op.Keys) == 0 && len(op.EmptyGroups) > 0 }

// SortsLike reports whether two windows have the same partitioning and order.
func (w Window) SortsLike(other Window) bool {
	return slices.EqualFunc(w.Partition, other.Partition, expr.Equal) && slices.EqualFunc(w.Order.Keys, other.Order.Keys, func(a, b SortKey) bool {
		return expr.Equal(a.Value, b.Value) && a.Descending == b.Descending && a.NullsFirst == b.NullsFirst
	})
}
