package planner

import (
	"slices"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/parser"
	"github.com/mrql/mrql/vector"
)

// A node is one step of the typed tree.
//
// Every column of a query has its own number, so an expression means the same
// wherever it is moved. Steps pass their input's columns through and add their
// own, except that an aggregate, a union and a mark join's right side hide
// them. Nodes are never changed, so a tree may use one twice.
type node struct {
	op      operator
	inputs  []*node
	columns []*expr.Expr // what it gives; after pruning, only what is wanted of it
	rows    float64      // an estimate
	size    int          // nodes in the tree
}

type operator interface {
	// mapped returns the operator with f applied to each expression that it reads.
	mapped(f rewrite) operator
}

// A rewrite returns an expression in place of another, and nil for nil.
type rewrite func(*expr.Expr) *expr.Expr

// A definition gives a new column its value.
type definition struct{ column, value *expr.Expr }

type sortKey struct {
	value                  *expr.Expr
	descending, nullsFirst bool
}

// An ordering leaves no two rows tied. The query asked for its first keys, if
// any; the rest come from input positions or group keys.
type ordering struct {
	keys  []sortKey
	asked int
}

type (
	scan struct {
		table      *table
		columns    []*expr.Expr // one for each of the table's
		paths      []pushedPath
		position   *expr.Expr
		files      []int              // nil for all
		conditions []format.Condition // for the reader
	}
	values struct {
		columns []*expr.Expr
		rows    [][]vector.Value
	}
	filter struct{ conditions []*expr.Expr }
	extend struct{ definitions []definition }
	// generate adds columns by a mapper, which may also multiply rows.
	generate struct {
		args, columns []*expr.Expr
		mapper        func(args []*expr.Expr) operators.Mapper
	}
	// expand gives each row once for every set of values of its columns.
	expand struct {
		columns []*expr.Expr
		sets    [][]*expr.Expr
	}
	aggregate struct {
		keys   []definition
		calls  []aggregateCall
		always [][]vector.Value // keys that have a group even without rows
	}
	window struct {
		partition []*expr.Expr
		order     ordering
		calls     []windowCall
	}
	join struct {
		kind       operators.JoinKind
		conditions []*expr.Expr
		mark       *expr.Expr // a mark join's column
		subquery   parser.Pos // where a single join's subquery is written
		broadcast  bool
		site       int // counts the joins of a plan, in the order in which they are settled
	}
	union struct {
		columns  []*expr.Expr
		branches [][]*expr.Expr // each input's values of the columns
	}
	sort  struct{ order ordering }
	limit struct {
		operators.LimitMapper
		order ordering // without keys, rows are taken as they come
	}
)

type aggregateCall struct {
	operators.Aggregate
	column   *expr.Expr
	distinct bool
}

type windowCall struct {
	operators.WindowCall
	column *expr.Expr
}

func (op scan) mapped(rewrite) operator     { return op }
func (op values) mapped(rewrite) operator   { return op }
func (op filter) mapped(f rewrite) operator { return filter{f.list(op.conditions)} }
func (op extend) mapped(f rewrite) operator { return extend{f.definitions(op.definitions)} }
func (op generate) mapped(f rewrite) operator {
	return generate{f.list(op.args), op.columns, op.mapper}
}
func (op expand) mapped(f rewrite) operator { return expand{op.columns, each(op.sets, f.list)} }
func (op union) mapped(f rewrite) operator  { return union{op.columns, each(op.branches, f.list)} }
func (op sort) mapped(f rewrite) operator   { return sort{f.ordering(op.order)} }
func (op limit) mapped(f rewrite) operator  { return limit{op.LimitMapper, f.ordering(op.order)} }

func (op aggregate) mapped(f rewrite) operator {
	return aggregate{f.definitions(op.keys), each(op.calls, f.aggregateCall), op.always}
}

func (op window) mapped(f rewrite) operator {
	return window{f.list(op.partition), f.ordering(op.order), each(op.calls, f.windowCall)}
}

func (op join) mapped(f rewrite) operator {
	op.conditions = f.list(op.conditions)
	return op
}

func (f rewrite) list(exprs []*expr.Expr) []*expr.Expr { return each(exprs, f) }

func (f rewrite) definitions(definitions []definition) []definition {
	return each(definitions, func(d definition) definition { return definition{d.column, f(d.value)} })
}

func (f rewrite) ordering(o ordering) ordering {
	o.keys = each(o.keys, func(key sortKey) sortKey {
		key.value = f(key.value)
		return key
	})
	return o
}

func (f rewrite) aggregateCall(c aggregateCall) aggregateCall {
	c.Args, c.Order, c.Filter = f.list(c.Args), f(c.Order), f(c.Filter)
	return c
}

func (f rewrite) windowCall(c windowCall) windowCall {
	c.Args, c.Filter, c.Key, c.StartKey, c.EndKey = f.list(c.Args), f(c.Filter), f(c.Key), f(c.StartKey), f(c.EndKey)
	return c
}

// tree applies f to every expression in a tree.
func (f rewrite) tree(n *node) *node { return newNode(n.op.mapped(f), each(n.inputs, f.tree)...) }

// reads returns the expressions of an operator.
func reads(op operator) (exprs []*expr.Expr) {
	op.mapped(func(e *expr.Expr) *expr.Expr {
		if e != nil {
			exprs = append(exprs, e)
		}
		return e
	})
	return exprs
}

// substitution replaces columns by their numbers.
func substitution(replacements map[int]*expr.Expr) rewrite {
	return func(e *expr.Expr) *expr.Expr {
		return e.Replace(func(e *expr.Expr) *expr.Expr {
			if e.Op != expr.Column {
				return nil
			}
			return replacements[e.Column]
		})
	}
}

// inlining replaces defined columns by their values.
func inlining(definitions []definition) rewrite {
	replacements := map[int]*expr.Expr{}
	for _, d := range definitions {
		replacements[d.column.Column] = d.value
	}
	return substitution(replacements)
}

func newNode(op operator, inputs ...*node) *node {
	n := &node{op: op, inputs: inputs, size: 1}
	for _, input := range inputs {
		n.size += input.size
	}
	if n.size > maxNodes {
		panic(failure{errTooComplex})
	}
	n.columns, n.rows = n.allColumns(), n.estimate()
	return n
}

func (n *node) allColumns() []*expr.Expr {
	var added []*expr.Expr
	switch op := n.op.(type) {
	case scan:
		return slices.Concat(op.columns, each(op.paths, func(path pushedPath) *expr.Expr { return path.column }), []*expr.Expr{op.position})
	case values:
		return op.columns
	case union:
		return op.columns
	case aggregate:
		return append(columnsOf(op.keys), each(op.calls, func(c aggregateCall) *expr.Expr { return c.column })...)
	case extend:
		added = columnsOf(op.definitions)
	case generate:
		added = op.columns
	case expand:
		added = op.columns
	case window:
		added = each(op.calls, func(c windowCall) *expr.Expr { return c.column })
	case join:
		if added = n.inputs[1].columns; op.kind == operators.MarkJoin {
			added = []*expr.Expr{op.mark}
		}
	}
	return append(slices.Clip(n.inputs[0].columns), added...)
}

func (n *node) filtered(conditions ...*expr.Expr) *node {
	if len(conditions) == 0 {
		return n
	}
	return newNode(filter{conditions}, n)
}

func (n *node) extended(definitions ...definition) *node {
	if len(definitions) == 0 {
		return n
	}
	return newNode(extend{definitions}, n)
}

// emptied returns a node with the same columns and no rows.
func (n *node) emptied() *node { return newNode(values{columns: n.columns}) }

// onlyFiltersAndProjects reports whether the rows are those of inputs in order, but for the joins of subqueries.
func (n *node) onlyFiltersAndProjects() bool {
	switch op := n.op.(type) {
	case filter, extend, generate:
		return n.inputs[0].onlyFiltersAndProjects()
	case join:
		return (op.kind == operators.MarkJoin || op.kind == operators.SingleJoin) && n.inputs[0].onlyFiltersAndProjects()
	}
	return n.inOrder()
}

// inOrder reports whether the rows come in the same order however the work is cut up.
func (n *node) inOrder() bool {
	switch op := n.op.(type) {
	case sort, limit:
		return true
	case aggregate:
		return len(op.keys) == 0
	case window, expand:
		return false
	case join:
		oneMatch := op.kind == operators.MarkJoin || op.kind == operators.SingleJoin
		return op.broadcast && n.inputs[0].inOrder() && (oneMatch || n.inputs[1].inOrder())
	}
	return !slices.ContainsFunc(n.inputs, func(input *node) bool { return !input.inOrder() })
}
