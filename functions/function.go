// Package functions holds SQL's operators, casts and scalar functions, and the
// contracts that packages aggregate and window share with them. Each function is
// one table entry with its signature, help, example and kernel, and works on whole vectors.
package functions

import (
	"errors"

	"github.com/mrql/mrql/vector"
)

// Doc describes a function to its users. A test runs every example.
type Doc struct {
	Name      string
	Aliases   []string
	Signature string // round(x [, digits])
	Help      string // a sentence or two
	Example   string // an expression: round(2.345, 2)
	Result    string // the example's value as text, or NULL: 2.35
}

// Names returns the function's name and then its aliases.
func (d Doc) Names() []string { return append([]string{d.Name}, d.Aliases...) }

// Arg is what is known of an argument before the query runs.
type Arg struct {
	Type     vector.Type
	Constant *vector.Value // nil unless the argument is a constant
}

// ErrArguments is what Bind returns for the wrong number or types of
// arguments. The planner adds the signature and the types that it found.
var ErrArguments = errors.New("wrong arguments")

// Scalar is a function from one row's values to a value. An operator is a
// Scalar named by its symbol.
type Scalar struct {
	Doc
	// Bind chooses the form of the function for its arguments. The planner
	// calls it once and casts the arguments to Params. Each worker then calls
	// it again with the cast arguments, which must give the same Result; so a
	// kernel may keep buffers, and needs no lock.
	Bind func(args []Arg) (Bound, error)
	// Named says that every argument after the first few, which are Positional, is written
	// name := value. Bind and the kernel get each as two: the name as a constant, and the value.
	Named      bool
	Positional int
	// AtStart, set instead of Bind, gives a constant from the query's start time, a TIMESTAMPTZ in the session's zone.
	AtStart func(now vector.Value, args []Arg) (vector.Value, error)
}

// Bound is a Scalar for arguments of known types.
type Bound struct {
	Params []vector.Type
	Result vector.Type // the planner puts its instants in the session's zone, which the kernel finds in out.Type
	Kernel Kernel
	// SeesNulls passes NULL arguments to the kernel. Otherwise a NULL argument
	// gives NULL, and the kernel gets only the other rows.
	SeesNulls bool
}

// Kernel sets every row of out, which arrives Reset to the result's type and
// the arguments' length. It may Borrow an argument's text, and must not change
// the arguments. An error about one value is a *vector.RowError. A kernel that can build
// much more than it gets stops at out.Limit, and one that can take long counts its steps on out.Meter.
type Kernel func(args []*vector.Vector, out *vector.Vector) error

// Aggregate is a function from a group's rows to a value.
type Aggregate struct {
	Doc
	// Bind is called as a Scalar's is.
	Bind func(args []Arg) (BoundAggregate, error)
}

// BoundAggregate is an Aggregate for arguments of known types.
type BoundAggregate struct {
	Params []vector.Type
	Result vector.Type
	// New returns an Accumulator without groups. If it is a Combinable, the
	// aggregate runs in combiners; otherwise its rows are shuffled to the reducer.
	New func() Accumulator
	// Ordered says that the result depends on the order of rows. Rows arrive in
	// any order, so Update gets one more argument, last: a BIGINT or VARCHAR,
	// never NULL, that orders them. It stands for the call's ORDER BY and then
	// the input's order. Bind does not see it.
	Ordered bool
	// Compares says that the result depends on how the arguments sort.
	Compares bool
	// Lists is the most values that the result lists, if it lists any.
	Lists int
}

// EveryValue is the Lists of an aggregate whose result grows with the number of rows.
const EveryValue = 1<<31 - 1

// Accumulator holds one aggregate's state for many groups, numbered from 0.
// The result must not depend on the order of calls or of rows.
type Accumulator interface {
	// Grow adds empty groups until there are n.
	Grow(n int)
	// Update adds row i of args, which may be NULL, to group groups[i].
	Update(groups []uint32, args []*vector.Vector) error
	// Finish returns the results of groups from up to to, valid until the next
	// call. Updates may follow, as they do in a running window.
	Finish(from, to int) (*vector.Vector, error)
	// Clear forgets every group and keeps the memory.
	Clear()
}

// Combinable is an Accumulator whose state is small, and is shuffled as ordinary columns.
type Combinable interface {
	Accumulator
	// Export returns the state of groups from up to to, valid until the next call.
	Export(from, to int) []*vector.Vector
	// Merge adds row i of exported state to group groups[i].
	Merge(groups []uint32, state []*vector.Vector) error
	// Width returns the number of columns of state.
	Width() int
}
