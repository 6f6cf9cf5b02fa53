package optimize

import (
	"reflect"
	"slices"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/planner/logical"
	"github.com/mrql/mrql/vector"
)

// narrowTypes has scans give only the fields of nested columns that the query uses.
// It follows each use back to its scan, and then gives the expressions between them the narrower types.
func (o *optimizer) narrowTypes(root *logical.Node) *logical.Node {
	w := narrower{Metadata: o.Metadata, flows: map[int][]flow{}, used: map[int]*format.Projection{},
		elements: map[int]*format.Projection{}, types: map[int]vector.Type{}, variables: map[int]vector.Type{}, nodes: map[*logical.Node]*logical.Node{}}
	if w.collect(root); w.scanned.IsEmpty() {
		return root
	}
	w.whole = slices.Concat(w.whole, o.Columns, o.Order.Values())
	if o.Partitioning != nil {
		w.whole = append(w.whole, o.Partitioning.Keys...)
	}
	for _, flows := range w.flows {
		for _, f := range flows {
			if w.use(f.from, new(format.Projection)); !expr.Equal(f.from, flows[0].from) {
				w.whole = append(w.whole, f.column)
			}
		}
	}
	for _, e := range w.whole {
		w.use(e, nil)
	}
	retype := logical.ExprRewrite(w.retype)
	if o.Columns, o.Order = retype.List(o.Columns), retype.Ordering(o.Order); o.Partitioning != nil {
		o.Partitioning.Keys = retype.List(o.Partitioning.Keys)
	}
	clear(w.nodes)
	return w.node(root)
}

// A flow is a nested column that takes the value of an expression, or each of its elements.
type flow struct {
	column, from *expr.Expr
	unnested     bool
}

type narrower struct {
	*logical.Metadata
	flows   map[int][]flow
	scanned logical.ColumnSet // the nested columns that a reader can narrow
	whole   []*expr.Expr      // what operators read in any other way

	used, elements   map[int]*format.Projection // of columns, and of the element variables of lambdas
	types, variables map[int]vector.Type        // their narrowed types
	nodes            map[*logical.Node]*logical.Node
}

func (w *narrower) collect(n *logical.Node) {
	if w.nodes[n] != nil {
		return
	}
	w.nodes[n] = n
	add := func(f flow) {
		if f.column.Type.Kind.IsNested() {
			w.flows[f.column.Column] = append(w.flows[f.column.Column], f)
		} else {
			w.whole = append(w.whole, f.from)
		}
	}
	switch op := n.Op.(type) {
	case logical.Scan:
		for _, column := range n.Columns {
			if o, own := w.Origins[column.Column]; column.Type.Kind.IsNested() && op.Table.Narrows() && (!own || !slices.Contains(op.Table.NeedsAllFields, o.Column)) {
				w.scanned = w.scanned.Union(logical.Referenced(column))
			}
		}
	case logical.Extend:
		for _, d := range op.Definitions {
			add(flow{column: d.Column, from: d.Value})
		}
	case logical.SharedScan:
		w.collect(op.Subplan)
		for i, source := range op.Sources {
			add(flow{column: n.Columns[i], from: source})
		}
	case logical.Generate:
		if _, unnests := op.Mapper(op.Args).(operators.UnnestMapper); !unnests {
			w.whole = append(w.whole, op.Args...)
			break
		}
		for i, list := range op.Args {
			add(flow{op.Columns[i], list, true})
		}
	default:
		w.whole = append(w.whole, logical.Reads(op)...)
	}
	for _, input := range n.Inputs {
		w.collect(input)
	}
}

// looksOnlyAtOutside lists the functions that need no field of their argument.
var looksOnlyAtOutside = []string{"is null", "length", "len", "array_length", "cardinality", "map_keys", "map_contains"}

// use notes that some parts of an expression's value are used.
func (w *narrower) use(e *expr.Expr, parts *format.Projection) {
	if !e.Type.Kind.IsNested() {
		parts = nil
	}
	rest := e.Args
	switch step, name := logical.StepOf(e); {
	case logical.IsColumn(e):
		before, seen := w.used[e.Column]
		if seen {
			parts = parts.Union(before)
		}
		if w.used[e.Column] = parts; !seen || !reflect.DeepEqual(parts, before) {
			for _, f := range w.flows[e.Column] {
				w.use(f.from, parts)
			}
		}
	case e.Op == expr.Variable:
		w.elements[e.Column] = w.elements[e.Column].Union(parts)
	case e.Op == expr.Transform, e.Op == expr.Filter, e.Op == expr.Reduce && len(e.Args) > 2:
		w.useLambda(e, parts)
		rest = e.Args[2:]
	case step == logical.FieldStep:
		w.use(e.Args[0], &format.Projection{Fields: map[string]*format.Projection{name: parts}})
		rest = e.Args[1:]
	case step != logical.NoStep:
		w.use(e.Args[0], parts)
		rest = e.Args[1:]
	case e.Op == expr.Call && e.UDF == nil && slices.Contains(looksOnlyAtOutside, e.Name):
		w.use(e.Args[0], new(format.Projection))
		rest = e.Args[1:]
	}
	for _, arg := range rest {
		w.use(arg, nil)
	}
}

func (w *narrower) useLambda(e *expr.Expr, parts *format.Projection) {
	element, ofBody := e.Column+expr.ElementParameter, (*format.Projection)(nil)
	defer func(outer *format.Projection) { w.elements[element] = outer }(w.elements[element])
	switch w.elements[element] = new(format.Projection); e.Op {
	case expr.Transform:
		ofBody = parts
	case expr.Filter:
		w.elements[element] = parts
	}
	w.use(e.Args[1], ofBody)
	w.use(e.Args[0], w.elements[element])
}

func (w *narrower) typeOf(column *expr.Expr) vector.Type {
	t, known := w.types[column.Column]
	if known {
		return t
	}
	w.types[column.Column] = column.Type // a shared subplan's column may be its own source
	switch flows := w.flows[column.Column]; {
	case w.scanned.Has(column):
		t = w.used[column.Column].Narrow(column.Type)
	case flows == nil:
		t = column.Type
	case flows[0].unnested:
		t = w.retype(flows[0].from).Type.Element()
	default:
		t = w.retype(flows[0].from).Type
	}
	w.types[column.Column] = t
	return t
}

func (w *narrower) retype(e *expr.Expr) *expr.Expr {
	if e == nil {
		return nil
	}
	typed := *e
	typed.Args = slices.Clone(e.Args)
	for i, arg := range e.Args {
		if element := e.Column + expr.ElementParameter; i == 1 && (e.Op == expr.Transform || e.Op == expr.Filter || e.Op == expr.Reduce) {
			defer func(outer vector.Type) { w.variables[element] = outer }(w.variables[element])
			w.variables[element] = typed.Args[0].Type.Element()
		}
		typed.Args[i] = w.retype(arg)
	}
	switch step, name := logical.StepOf(e); {
	case !e.Type.Kind.IsNested():
	case logical.IsColumn(e):
		typed.Type = w.typeOf(e)
	case e.Op == expr.Variable && e.Column%expr.Parameters == expr.ElementParameter:
		typed.Type = w.variables[e.Column]
	case e.Op == expr.Transform:
		typed.Type = vector.ListType(typed.Args[1].Type)
	case step != logical.NoStep:
		typed.Type = step.Type(typed.Args[0].Type, name)
	}
	return &typed
}

func (w *narrower) node(n *logical.Node) *logical.Node {
	if w.nodes[n] != nil {
		return w.nodes[n]
	}
	retype := logical.ExprRewrite(w.retype)
	mapped := logical.MapExprs(n.Op, retype)
	switch op := mapped.(type) {
	case logical.Scan:
		op.Projections = map[int]*format.Projection{}
		for i, column := range op.Columns {
			if parts := w.used[column.Column]; w.scanned.Has(column) && parts != nil {
				op.Projections[i] = parts
			}
		}
		op.Columns, op.Texts = retype.List(op.Columns), lists.Map(op.Texts, func(text logical.ScannedText) logical.ScannedText {
			text.Result = retype(text.Result)
			text.Type = text.Result.Type
			return text
		})
		mapped = op
	case logical.Values:
		op.Columns = retype.List(op.Columns)
		mapped = op
	case logical.Extend:
		for i, d := range op.Definitions {
			op.Definitions[i].Column = retype(d.Column)
		}
	case logical.Generate:
		op.Columns = retype.List(op.Columns)
		mapped = op
	case logical.SharedScan:
		mapped = logical.SharedScan{Subplan: w.node(op.Subplan), Sources: retype.List(op.Sources)}
	}
	w.nodes[n] = &logical.Node{Op: mapped, Inputs: lists.Map(n.Inputs, w.node), Columns: retype.List(n.Columns)}
	return w.nodes[n]
}
