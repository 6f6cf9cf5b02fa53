package functions

import (
	"slices"

	"github.com/mrql/mrql/vector"
)

// Window is a function from a row and the others of its partition to a value.
type Window struct {
	Doc
	// Bind is called as a Scalar's is.
	Bind func(args []Arg) (BoundWindow, error)
}

// BoundWindow is a Window for arguments of known types.
type BoundWindow struct {
	Params []vector.Type
	Result vector.Type
	// Evaluate returns a row for each of the input's. The result is valid until
	// the next call, and may borrow the arguments' text.
	Evaluate func(*WindowInput) (*vector.Vector, error)
	// long gives the same results over a LongPartition.
	long func(*longCall) (pageEvaluator, error)
}

// WindowInput is any number of whole partitions, each in its ORDER BY's order.
type WindowInput struct {
	Len        int
	Partitions []int32 // the first row of each partition, then Len
	Peers      []int32 // the first row of each run of equal ORDER BY keys within a partition, then Len
	Args       []*vector.Vector
	Filter     *vector.Vector // an aggregate's FILTER, or nil
	Distinct   bool           // an aggregate's DISTINCT
	Frame      Frame

	// Key is the ORDER BY key, needed only for RANGE with an offset. StartKey
	// and EndKey, of the same type, give the key at which each row's frame
	// starts and ends, for a bound that has an offset. Where Key is NULL, such
	// a bound is the row's peers.
	Key, StartKey, EndKey *vector.Vector
	Descending            bool
}

// Frame says which rows of its partition each row's value is taken from.
type Frame struct {
	Range      bool // RANGE rather than ROWS
	Start, End FrameBound
}

// FrameBound is one end of a Frame.
type FrameBound struct {
	Kind BoundKind
	Rows int64 // the offset under ROWS, not negative
}

// BoundKind says where a FrameBound lies from the current row.
type BoundKind uint8

// The kinds of bound, from first to last.
const (
	UnboundedPreceding BoundKind = iota
	Preceding
	CurrentRow
	Following
	UnboundedFollowing
)

func windowSections() []Section {
	return []Section{{
		Title:   "Window functions",
		Intro:   "These need OVER (...), which any aggregate also takes. Only aggregates, first_value, last_value and nth_value look at the frame.",
		Windows: slices.Concat(rankWindows, valueWindows),
	}}
}
