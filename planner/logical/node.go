package logical

import (
	"errors"
	"slices"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/operators"
)

// A Node is one operator of a logical plan, with its inputs.
//
//  1. Every column of a query has a unique number, so an expression means the same wherever it is moved.
//  2. A node passes its inputs' columns through and adds new ones, except that an aggregate, a union, a recursion, a program
//     and a mark join's right side hide them.
//  3. A node never changes, so a tree may use one twice. It then runs twice, unless a SharedScan takes its place.
type Node struct {
	Op      Operator
	Inputs  []*Node
	Columns []*expr.Expr // what it gives; after pruning, only what is wanted of it

	size int           // nodes in the tree
	set  ColumnSet     // of Columns, once it is needed
	list *[]*expr.Expr // starts with Columns, and is shared along a chain of nodes that add to them
}

// MaxNodes limits what a plan may grow to, where views, aliases or subqueries repeat their parts.
const MaxNodes = 20_000

// ErrTooComplex refuses a statement that has grown too large to plan.
var ErrTooComplex = errors.New("the query is too complex: with its views, aliases and subqueries written out, it has over 20,000 steps or 2,000,000 terms")

// NewNode returns a node, with its columns worked out. It fails if the tree is too large.
func NewNode(op Operator, inputs ...*Node) *Node {
	n := &Node{Op: op, Inputs: inputs, size: 1}
	for _, input := range inputs {
		n.size += input.size
	}
	if n.size > MaxNodes {
		Check(ErrTooComplex)
	}
	n.Columns = n.allColumns(n.passThrough)
	return n
}

// Pruned returns a node with other inputs, and only the wanted columns.
func (n *Node) Pruned(op Operator, inputs []*Node, wanted ColumnSet) *Node {
	pruned, columns := &Node{Op: op, Inputs: inputs}, n.Columns
	if len(inputs) > 0 { // they have far fewer columns than n at the end of a long chain
		columns = pruned.allColumns(func(added []*expr.Expr) []*expr.Expr { return slices.Concat(inputs[0].Columns, added) })
	}
	pruned.Columns = lists.Filter(columns, wanted.Has)
	return pruned
}

func (n *Node) allColumns(passThrough func(added []*expr.Expr) []*expr.Expr) []*expr.Expr {
	var added []*expr.Expr
	switch op := n.Op.(type) {
	case Scan:
		return slices.Concat(op.Columns, lists.Map(op.Texts, func(text ScannedText) *expr.Expr { return text.Result }), []*expr.Expr{op.Position})
	case Values:
		return op.Columns
	case Union:
		return op.Columns
	case SharedScan:
		return op.Columns
	case Recursion:
		return op.Columns
	case WorkTable:
		return op.Columns
	case Aggregate:
		return op.Columns()
	case MultiJoin:
		return slices.Concat(lists.Map(n.Inputs, func(input *Node) []*expr.Expr { return input.Columns })...)
	case Transform:
		return append(slices.Clip(op.Results), op.Position)
	case Distribute:
		added = []*expr.Expr{op.Position}
	case Extend:
		added = ColumnsOf(op.Definitions)
	case Generate:
		added = op.Columns
	case Expand:
		added = op.Columns
	case Window:
		added = lists.Map(op.Calls, func(c WindowCall) *expr.Expr { return c.Column })
	case Join:
		if added = n.Inputs[1].Columns; op.Kind == operators.MarkJoin {
			added = []*expr.Expr{op.Mark}
		}
	}
	return passThrough(added)
}

// passThrough returns the first input's columns and some more. It seldom copies the former, so a long chain takes linear time.
func (n *Node) passThrough(added []*expr.Expr) []*expr.Expr {
	input := n.Inputs[0]
	if op, joins := n.Op.(Join); joins && op.Kind != operators.MarkJoin {
		n.set = n.Inputs[1].ColumnSet()
	} else {
		n.set = Referenced(added...)
	}
	n.set, n.list = input.ColumnSet().Union(n.set), input.list
	from, to := len(input.Columns), len(input.Columns)+len(added)
	switch {
	case n.list != nil && len(*n.list) == from:
		*n.list = append(*n.list, added...)
	case n.list == nil || len(*n.list) < to || !slices.Equal((*n.list)[from:to], added):
		n.list = new(slices.Concat(input.Columns, added))
	}
	return (*n.list)[:to:to]
}

// Size returns the number of nodes in a tree that has not been pruned.
func (n *Node) Size() int { return n.size }

// ColumnSet returns the set of n's columns.
func (n *Node) ColumnSet() ColumnSet {
	if n.set.IsEmpty() {
		n.set = Referenced(n.Columns...)
	}
	return n.set
}

// Has reports whether a column is one of n's.
func (n *Node) Has(column *expr.Expr) bool { return n.ColumnSet().Has(column) }

// Filtered returns n under a Filter, unless there are no conditions.
func (n *Node) Filtered(conditions ...*expr.Expr) *Node {
	if len(conditions) == 0 {
		return n
	}
	return NewNode(Filter{conditions}, n)
}

// Extended returns n under an Extend, unless there are no definitions.
func (n *Node) Extended(definitions ...Definition) *Node {
	if len(definitions) == 0 {
		return n
	}
	return NewNode(Extend{definitions}, n)
}

// Emptied returns a node with the same columns and no rows.
func (n *Node) Emptied() *Node { return NewNode(Values{Columns: n.Columns}) }

// Transform replaces each node of a tree by what f returns for it, inputs first.
func (n *Node) Transform(f func(*Node) *Node) *Node {
	if inputs := lists.Map(n.Inputs, func(input *Node) *Node { return input.Transform(f) }); !slices.Equal(inputs, n.Inputs) {
		n = NewNode(n.Op, inputs...)
	}
	return f(n)
}
