// Package window holds the window functions, and evaluates them and any aggregate over frames.
//
// An Input is short partitions, or a Piece of a long one. A partition that can be in no pieces
// that fit in memory is an ExternalPartition, whose algorithms are in the files named external.
// Those also take the frames of an Input whose results are too large to hold.
package window

import (
	"context"
	"slices"
	"sync"

	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/internal/system/interrupt"
	"github.com/mrql/mrql/vector"
)

// Function is a window function: it goes from a row and the others of its partition to a value.
type Function struct {
	functions.Doc
	// Bind is called as a functions.Scalar's is.
	Bind func(args []functions.Arg) (Bound, error)
}

// Bound is a Function for arguments of known types.
type Bound struct {
	Params []vector.Type
	Result vector.Type
	// Evaluate returns a row for each of the input's. The result is valid until
	// the next call, and may borrow the arguments' text.
	Evaluate func(*Input) (*vector.Vector, error)
	// Reach is for a call with a frame, and with DISTINCT or without.
	Reach func(frame Frame, distinct bool) Reach
	// Survey is for a call whose Reach has Totals. It takes every piece in a first pass, and reads its Dropped rows.
	// The last of a partition drops all.
	Survey func(context.Context, *Input) error
	// external gives the same results over an ExternalPartition.
	external func(*externalCall) batches
	// oversized, if set, is asked before Evaluate. It gives the results in its place if Evaluate would take too much
	// memory or time, and of a Piece only those that mean anything. Otherwise it returns nil.
	oversized func(*Input, *scratch) batches
	// placed gives them from a row's place in its frame, for Reordered.
	placed placedFunction
}

// Input is any number of whole partitions, each in its ORDER BY's order.
type Input struct {
	Len        int
	Piece      *Piece  // if set, the rows are instead a part of one partition
	Partitions []int32 // the first row of each partition, then Len
	Peers      []int32 // the first row of each run of equal ORDER BY keys within a partition, then Len
	Args       []*vector.Vector
	Filter     *vector.Vector // an aggregate's FILTER, or nil
	Distinct   bool           // an aggregate's DISTINCT
	Frame      Frame
	meter      *interrupt.Meter // may be nil

	// Key is the ORDER BY key, needed only for RANGE with an offset. StartKey
	// and EndKey, of the same type, give the key at which each row's frame
	// starts and ends, for a bound that has an offset. Where Key is NULL, such
	// a bound is the row's peers. Under ROWS and GROUPS, StartKey and EndKey
	// are instead the offsets, not NULL or negative, of a Frame that Varies.
	Key, StartKey, EndKey *vector.Vector
	Descending            bool
}

// Frame says which rows of its partition each row's value is taken from.
type Frame struct {
	Range, Groups bool // rather than ROWS
	Start, End    FrameBound
	Varies        bool // an offset differs from row to row
	Exclude       Exclusion
}

// Exclusion says which rows around the current one a Frame leaves out.
type Exclusion uint8

// The kinds of exclusion.
const (
	ExcludeNoOthers Exclusion = iota
	ExcludeCurrentRow
	ExcludeGroup // the row and its peers
	ExcludeTies  // only its peers
)

// FrameBound is one end of a Frame.
type FrameBound struct {
	Kind BoundKind
	Rows int64 // the offset under ROWS or GROUPS, not negative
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

// Sections returns the help of the window functions.
func Sections() []functions.Section {
	section := functions.Section{
		Title: "Window functions",
		Intro: "These need OVER (...), which any aggregate also takes. Aggregates, first_value, last_value and nth_value look at the frame. " +
			"So do the others, except fill, when they have [an ORDER BY of their own](sql.md#windows).",
	}
	for _, f := range slices.Concat(rankWindows, valueWindows, fillWindows) {
		section.Windows = append(section.Windows, f.Doc)
	}
	return []functions.Section{section}
}

var byName = sync.OnceValue(func() map[string]*Function { return functions.ByName(rankWindows, valueWindows, fillWindows) })

// Named returns the window function with a lower-case name, or nil.
func Named(name string) *Function { return byName()[name] }
