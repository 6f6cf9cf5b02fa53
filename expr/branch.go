package expr

import (
	"math"

	"github.com/mrql/mrql/internal/kernels/primitive"
	"github.com/mrql/mrql/vector"
)

// subset is some of the rows being evaluated: their places in the result, and in the batch.
type subset struct {
	places, rows []int32
	keepsColumns bool  // from one term to the next, while its rows stay the same
	kept         slice // empty at first
	marked       primitive.Mask
}

// longChain is the number of conditions from which most are expected to settle no row.
const longChain = 16

func (s *subset) fill(b *vector.Batch, rows []int32) {
	s.places = vector.Sequence(s.places, 0, count(b, rows))
	if rows == nil {
		rows = s.places
	}
	s.rows, s.keepsColumns, s.kept.Len = append(s.rows[:0], rows...), false, 0
}

// eval asks for a whole column where it can, which the batch then keeps for other uses.
func (s *subset) eval(evaluate Evaluator, b *vector.Batch) (*vector.Vector, error) {
	if len(s.rows) == b.Len {
		return evaluate(b, nil)
	}
	if !s.keepsColumns {
		return evaluate(b, s.rows)
	}
	if s.kept.Len != len(s.rows) { // rows are only ever removed, so an equal count means the same rows
		s.kept.reset(b, s.rows)
	}
	v, err := evaluate(&s.kept.Batch, nil)
	return v, vector.Renumber(err, s.rows)
}

// moveWhere moves to taken the rows for which a BOOLEAN is the given value.
func (s *subset) moveWhere(taken *subset, v *vector.Vector, value int64) {
	n := len(s.rows)
	s.marked.MarkBetween(v.Ints, value, value)
	if s.marked.Unmark(v.Nulls); s.marked.Count() == 0 { // as with most terms of a long chain
		taken.places, taken.rows = taken.places[:0], taken.rows[:0]
		return
	}
	taken.places, taken.rows = s.marked.Rows(taken.places, s.places, n), s.marked.Rows(taken.rows, s.rows, n)
	s.marked.Invert(n)
	s.places, s.rows = s.marked.Rows(s.places, s.places, n), s.marked.Rows(s.rows, s.rows, n)
}

func (c *compiler) logic(e *Expr) Evaluator {
	var (
		scratch              = c.take()
		undecided, done, out = &scratch.open, &scratch.settled, &scratch.out
		operands             = c.compileSequential(e.Args)
		decisive             = vector.Bit(e.Op == Or)
	)
	return func(b *vector.Batch, rows []int32) (*vector.Vector, error) {
		undecided.fill(b, rows)
		undecided.keepsColumns = len(operands) > longChain
		out.Fill(vector.BoolValue(e.Op == And), len(undecided.rows))
		for i := 0; i < len(operands) && len(undecided.rows) > 0; i++ {
			v, err := undecided.eval(operands[i], b)
			if err != nil {
				return nil, err
			}
			for j, null := range v.Nulls {
				if null {
					out.SetNull(int(undecided.places[j]))
				}
			}
			undecided.moveWhere(done, v, decisive)
			for _, place := range done.places {
				out.Ints[place] = decisive
				if out.HasNulls() {
					out.Nulls[place] = false
				}
			}
		}
		return out, nil
	}
}

func (c *compiler) choice(e *Expr) Evaluator {
	var (
		scratch                = c.take()
		undecided, chosen, out = &scratch.open, &scratch.settled, &scratch.out
		args                   = c.compileSequential(e.Args)
	)
	results := constantResults(e)
	encoding := vector.DictionaryEncoding{Dictionary: vector.NewDictionary(), Size: len(args)/2 + 1, Rows: math.MaxInt64}
	choose := func(s *subset, i int, b *vector.Batch) error {
		if results != nil {
			for _, place := range s.places {
				encoding.Codes[place] = int32(i / 2)
			}
		}
		if len(s.rows) == 0 || results != nil {
			return nil
		}
		v, err := s.eval(args[i], b)
		switch {
		case err != nil:
		case e.Args[i].Op == Constant && len(v.Spans) > 0 && !v.HasNulls(): // its rows can share one copy
			out.Set(int(s.places[0]), v, 0)
			for _, place := range s.places {
				out.Spans[place] = out.Spans[s.places[0]]
			}
		default:
			out.Scatter(s.places, v)
		}
		return err
	}
	return func(b *vector.Batch, rows []int32) (*vector.Vector, error) {
		undecided.fill(b, rows)
		undecided.keepsColumns = len(args) > 2*longChain
		if out.Reset(e.Type, len(undecided.rows)); results != nil {
			encoding.Codes = vector.Resize(encoding.Codes, len(undecided.rows))
		}
		for i := 0; i+1 < len(args) && len(undecided.rows) > 0; i += 2 {
			condition, err := undecided.eval(args[i], b)
			if err != nil {
				return nil, err
			}
			undecided.moveWhere(chosen, condition, 1)
			if err := choose(chosen, i+1, b); err != nil {
				return nil, err
			}
		}
		err := choose(undecided, len(args)-1, b)
		if results != nil {
			out.Gather(results, encoding.Codes)
			out.DictionaryEncoding = &encoding
		}
		return out, err
	}
}

// constantResults returns the results of a CASE as a dictionary, or nil unless all are constants.
func constantResults(e *Expr) *vector.Vector {
	results := new(vector.Vector)
	for i, arg := range e.Args {
		if i%2 == 0 && i+1 < len(e.Args) { // a condition
			continue
		}
		if arg.Op != Constant || arg.Type != e.Type {
			return nil
		}
		results.Append(arg.Value.Repeat(1), nil)
	}
	return results
}

func (c *compiler) coalesce(e *Expr) Evaluator {
	var (
		scratch      = c.take()
		missing, out = &scratch.open, &scratch.out
		args         = compileEach(e.Args, c.compileMeasured)
	)
	return func(b *vector.Batch, rows []int32) (*vector.Vector, error) {
		missing.fill(b, rows)
		out.Reset(e.Type, len(missing.rows))
		for i := 0; i < len(args) && len(missing.rows) > 0; i++ {
			v, err := missing.eval(args[i], b)
			if err != nil || v.Len() == out.Len() && !v.HasNulls() {
				return v, err
			}
			// Rows that are NULL so far hold some value, which a later argument replaces.
			present := v.View(0, v.Len())
			present.Nulls = nil
			out.Scatter(missing.places, &present)
			kept := 0
			for j, null := range v.Nulls {
				missing.places[kept], missing.rows[kept] = missing.places[j], missing.rows[j]
				kept += int(vector.Bit(null))
			}
			missing.places, missing.rows = missing.places[:kept], missing.rows[:kept]
		}
		for _, place := range missing.places {
			out.SetNull(int(place))
		}
		return out, nil
	}
}
