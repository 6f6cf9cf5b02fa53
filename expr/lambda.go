package expr

import (
	"errors"
	"slices"

	"github.com/mrql/mrql/internal/kernels/primitive"
	"github.com/mrql/mrql/vector"
)

// The parameters of a lambda, whose Variables are numbered from the Column of its function.
const (
	ElementParameter = iota
	IndexParameter   // from 1
	AccumulatorParameter
	Parameters
)

// lambdaRows is how many elements a lambda gets at a time, so that its buffers stay in the cache.
const lambdaRows = 2048

// A lambda evaluates a body on elements of lists. It is a lazy batch with a row for
// each, whose columns are the parameters, the columns that the body captures, and its invariants.
type lambda struct {
	vector.Batch
	*compiler
	body      Evaluator
	inputs    ListEvaluator // the lists, and the captured columns
	lists     *vector.Vector
	listBytes int // of a single list, which may give one as large

	outer      vector.Batch // the captured columns, with a row for each list
	invariants []*invariant

	elements []int32 // for each row, its place among the lists' elements
	parents  []int32 // and the list that holds it

	composed []int32
}

func (c *compiler) lambda(e *Expr) *lambda {
	inputs := []*Expr{e.Args[0]}
	body := e.Args[1].Replace(func(column *Expr) *Expr {
		if column.Op != Column {
			return nil
		}
		i := slices.IndexFunc(inputs, func(input *Expr) bool { return Equal(input, column) })
		if i < 0 {
			i, inputs = len(inputs), append(inputs, column)
		}
		return NewColumn(Parameters+i, column.Name, column.Type)
	}).Replace(func(inner *Expr) *Expr {
		switch parameter := inner.Column - e.Column; {
		case inner.Op == Variable && parameter >= 0 && parameter < Parameters:
			return NewColumn(parameter, inner.Name, inner.Type)
		case inner.HasLambda() && parameter == 0: // it has replaced a column, so its variables are all its own
			return inner
		}
		return nil
	})
	l := &lambda{compiler: c, inputs: listOf(append([]Evaluator{c.compileMeasured(inputs[0])}, compileEach(inputs[1:], c.compile)...))}
	l.outer.Columns = make([]*vector.Vector, Parameters+len(inputs))
	l.body = c.compileApart(l.withoutInvariants(body))
	l.Columns, l.Loader = make([]*vector.Vector, len(l.outer.Columns)+len(l.invariants)), l
	return l
}

// An invariant is a part of a body that works on a whole list and uses no parameter, as in x / list_sum(l).
// It is evaluated for each list rather than each element, but only once an element reaches it.
type invariant struct {
	evaluate      Evaluator
	lists, places []int32
}

func (l *lambda) withoutInvariants(body *Expr) *Expr {
	hasElements := func(e *Expr) bool { return e.Type.Kind.HasElements() }
	varies := func(e *Expr) bool { return e.Op == Column && e.Column < Parameters || e.UDF != nil }
	return body.Replace(func(e *Expr) *Expr {
		switch {
		case e.Op == Try: // the errors of its parts must arise inside it
			return e
		case len(e.Args) > 0 && (hasElements(e) || hasElements(e.Args[0])) && !e.Contains(varies):
			l.invariants = append(l.invariants, &invariant{evaluate: l.Budget.compile(e, (*compiler).compile)})
			return NewColumn(len(l.outer.Columns)+len(l.invariants)-1, "", e.Type)
		case e.HasLambda(): // it loads what its body captures for all its lists, whatever guards it there
			inner := *e
			inner.Args = slices.Concat([]*Expr{l.withoutInvariants(e.Args[0])}, e.Args[1:])
			return &inner
		}
		return nil
	})
}

// load gives the value for each of some rows of outer, among which equal ones are neighbours.
func (v *invariant) load(outer *vector.Batch, rows []int32, out *vector.Vector) error {
	v.lists, v.places = vector.Resize(v.lists, len(rows)+1)[:0], vector.Resize(v.places, len(rows))
	for i, row := range rows {
		if i == 0 || row != rows[i-1] {
			v.lists = append(v.lists, row)
		}
		v.places[i] = int32(len(v.lists) - 1)
	}
	values, err := v.evaluate(outer, v.lists)
	if err == nil {
		out.Gather(values, v.places)
	}
	return err
}

func (l *lambda) start(b *vector.Batch, rows []int32) error {
	values, err := l.inputs(b, rows)
	if err == nil {
		l.lists, l.outer.Len = values[0], values[0].Len()
		copy(l.outer.Columns[Parameters:], values)
		if l.listBytes = 0; l.lists.Len() == 1 {
			l.listBytes = held(l.lists)
		}
	}
	return err
}

// bind makes some elements the rows of the batch, given one parameter's values.
func (l *lambda) bind(elements, parents []int32, parameter int, values *vector.Vector) {
	l.meter.Spend(len(elements))
	clear(l.Columns)
	l.elements, l.parents, l.Len, l.Columns[parameter] = elements, parents, len(elements), values
}

// Load implements vector.Loader.
func (l *lambda) Load(column int, rows []int32, scratch *vector.Vector) (*vector.Vector, error) {
	switch column {
	case ElementParameter:
		scratch.Gather(l.lists.Elements(), vector.Compose(&l.composed, l.elements, rows))
	case IndexParameter:
		scratch.Reset(vector.BigInt.Type(), count(&l.Batch, rows))
		for i := range scratch.Ints {
			row := i
			if rows != nil {
				row = int(rows[i])
			}
			scratch.Ints[i] = int64(l.elements[row]) - int64(l.lists.Spans[l.parents[row]].Start) + 1
		}
	default:
		parents := vector.Compose(&l.composed, l.parents, rows)
		if column < len(l.outer.Columns) {
			scratch.Gather(l.outer.Columns[column], parents)
			break
		}
		err := l.invariants[column-len(l.outer.Columns)].load(&l.outer, parents, scratch)
		if at, ok := errors.AsType[*vector.RowError](err); ok {
			at.Row = slices.Index(l.parents, int32(at.Row))
		}
		return scratch, err
	}
	return scratch, nil
}

// errLongLists is vector.ErrTooLarge where it would take fewer lists, rather than fewer elements at a time.
var errLongLists = errors.New("the lists are too long")

// mapLists compiles a Transform or Filter.
func (c *compiler) mapLists(e *Expr) Evaluator {
	var (
		out, l            = &c.take().out, c.lambda(e)
		cursor            vector.ElementCursor
		parts             Parts
		selected          []int32
		passed            primitive.Mask
		kept              []int32 // the elements that pass the filter
		current, elements vector.Vector
		children          = []*vector.Vector{&elements}
	)
	c.countSized()
	done := 0 // elements at the cursor
	apply := func(part *vector.Batch, _ []int32) error {
		v, err := l.body(part, nil)
		if err != nil {
			return err
		}
		from := done
		if done += part.Len; e.Op == Transform {
			if elements.Append(v, nil); elements.Size() > max(c.limit(l.lists.Len()), l.listBytes) {
				return &vector.RowError{Err: errLongLists}
			}
			return nil
		}
		passed.MarkBetween(v.Ints, 1, 1)
		passed.Unmark(v.Nulls)
		selected = passed.Rows(selected, nil, v.Len())
		places, lists, spans := cursor.Elements[from:], cursor.Lists[from:], out.Spans
		for _, row := range selected {
			kept = append(kept, places[row])
			spans[lists[row]].End++
		}
		return nil
	}
	return func(b *vector.Batch, rows []int32) (*vector.Vector, error) {
		if err := l.start(b, rows); err != nil {
			return nil, err
		}
		out.Reset(e.Type, l.lists.Len())
		elements.Reset(e.Type.Element(), 0)
		kept = kept[:0]
		for cursor.Reset(l.lists); cursor.Next(lambdaRows); {
			l.bind(cursor.Elements, cursor.Lists, ElementParameter, cursor.Load(l.lists.Elements(), nil, &current))
			done = 0
			if err := parts.Each(&l.Batch, nil, c.rows(), apply); err != nil {
				if at, ok := errors.AsType[*vector.RowError](err); ok && errors.Is(at.Err, errLongLists) {
					at.Err = vector.ErrTooLarge
				}
				return nil, vector.Renumber(vector.Renumber(err, cursor.Lists), rows)
			}
		}
		lengths := l.lists.Spans
		if e.Op == Filter {
			elements.Gather(l.lists.Elements(), kept)
			lengths = out.Spans
		}
		out.Nulls = append(out.Nulls, l.lists.Nulls...)
		var end uint32
		for i, length := range lengths {
			start := end
			if !out.IsNull(i) {
				end += length.End - length.Start
			}
			out.Spans[i] = vector.Span{Start: start, End: end}
		}
		out.BorrowChildren(children...)
		return out, nil
	}
}

var errNothingToReduce = errors.New("list_reduce has no result for an empty list: give it a third argument to start from")

// A reduction folds all the lists in step: their first elements, then their second, and so on.
type reduction struct {
	*lambda
	initial Evaluator // nil to start from the first element

	open, next               []int32 // the lists that are not done, and the next element of each
	going, done              []int32 // places in open
	first, accumulator, part vector.Vector
}

func (c *compiler) reduce(e *Expr) Evaluator {
	out, r := &c.take().out, &reduction{lambda: c.lambda(e)}
	if len(e.Args) > 2 {
		r.initial = c.compileMeasured(e.Args[2])
	}
	return func(b *vector.Batch, rows []int32) (*vector.Vector, error) {
		if err := r.start(b, rows); err != nil {
			return nil, err
		}
		out.Reset(e.Type, r.lists.Len())
		var source *vector.Vector
		if r.initial != nil {
			var err error
			if source, err = r.initial(b, rows); err != nil {
				return nil, err
			}
		}
		return out, vector.Renumber(r.run(source, out), rows)
	}
}

func (r *reduction) run(initial, out *vector.Vector) (err error) {
	r.open, r.next = r.open[:0], r.next[:0]
	for i, span := range r.lists.Spans {
		switch {
		case r.lists.IsNull(i):
			out.SetNull(i)
		case initial == nil && span.Len() == 0:
			return &vector.RowError{Row: i, Err: errNothingToReduce}
		default:
			r.open, r.next = append(r.open, int32(i)), append(r.next, int32(span.Start))
		}
	}
	first := &r.first
	if initial != nil {
		first.Gather(initial, r.open)
	} else {
		first.Gather(r.lists.Elements(), r.next)
		r.advance()
	}
	for values := first; r.settle(values, out); r.advance() {
		r.bind(r.next, r.open, AccumulatorParameter, &r.accumulator)
		if values, err = r.body(&r.Batch, nil); err != nil {
			return vector.Renumber(err, r.open)
		}
	}
	return nil
}

func (r *reduction) advance() {
	for i := range r.next {
		r.next[i]++
	}
}

// settle takes the value so far of each open list: as its result if it has no element left, and
// otherwise as its accumulator. It reports whether any list is still open.
func (r *reduction) settle(values, out *vector.Vector) bool {
	r.going, r.done = r.going[:0], r.done[:0]
	for i, list := range r.open {
		if uint32(r.next[i]) < r.lists.Spans[list].End {
			r.going = append(r.going, int32(i))
		} else {
			r.done = append(r.done, int32(i))
		}
	}
	if len(r.done) > 0 {
		r.part.Gather(values, r.done)
		out.Scatter(vector.Compose(&r.composed, r.open, r.done), &r.part)
	}
	if len(r.going) == 0 {
		return false
	}
	// The values may borrow from the accumulator, so they are copied to another vector.
	r.part.Reset(values.Type, 0)
	r.part.Append(values, r.going)
	r.accumulator, r.part = r.part, r.accumulator
	for i, place := range r.going {
		r.open[i], r.next[i] = r.open[place], r.next[place]
	}
	r.open, r.next = r.open[:len(r.going)], r.next[:len(r.going)]
	return true
}
