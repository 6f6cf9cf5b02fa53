package expr

import (
	"slices"
	"sync"

	"github.com/mrql/mrql/internal/kernels/hashtable"
	"github.com/mrql/mrql/vector"
)

// minLookupConditions is the number of conditions from which a table is quicker than trying each.
const minLookupConditions = 6

// ComparedWithConstant takes apart a call of a symmetric operator that has a
// constant of the other side's very type. It returns nil for anything else.
func (e *Expr) ComparedWithConstant(operator string) (x, constant *Expr) {
	if e.Op != Call || e.Name != operator || e.UDF != nil {
		return nil, nil
	}
	if x, constant = e.Args[0], e.Args[1]; x.Op == Constant {
		x, constant = constant, x
	}
	if x.Op == Constant || constant.Op != Constant || x.Type != constant.Type {
		return nil, nil
	}
	return x, constant
}

// A lookup finds the first true one of many conditions such as a = 1 AND b = 2, which differ only in their constants.
type lookup struct {
	keys    ListEvaluator
	table   hashtable.Table
	probe   hashtable.Probe
	ofGroup []int32 // the first condition with each of the table's keys
}

// isLookup reports whether e is an OR of such conditions, or a CASE that maps them to constants.
func (e *Expr) isLookup() bool {
	step := 1
	if e.Op == Case {
		step = 2
	}
	if e.Op != Or && e.Op != Case || len(e.Args) < step*minLookupConditions {
		return false
	}
	keys, _ := equated(e.Args[0])
	for i := 0; i+step <= len(e.Args); i += step {
		termKeys, _ := equated(e.Args[i])
		if termKeys == nil || !slices.EqualFunc(termKeys, keys, Equal) || e.Op == Case && (e.Args[i+1].Op != Constant || e.Args[i+1].Type != e.Type) {
			return false
		}
	}
	return true
}

func (c *compiler) newLookup(conditions []*Expr) *lookup {
	keys, _ := equated(conditions[0])
	l := &lookup{keys: listOf(compileEach(keys, c.compileApart))}
	values := vector.NewBatch(make([]vector.Type, len(keys)))
	for i, condition := range conditions {
		_, constants := equated(condition)
		for k, constant := range constants {
			values.Columns[k].Fill(constant.Value, 1)
		}
		if group := l.table.Insert(values.Columns, 1)[0]; int(group) == len(l.ofGroup) {
			l.ofGroup = append(l.ofGroup, int32(i))
		}
	}
	return l
}

// equated returns the expressions that a condition equates with constants other than NULL, if that is all it does.
func equated(condition *Expr) (keys, constants []*Expr) {
	if x, constant := condition.ComparedWithConstant("="); x != nil && !constant.Value.Null {
		return []*Expr{x}, []*Expr{constant}
	}
	if condition.Op != And {
		return nil, nil
	}
	for _, part := range condition.Args {
		more, theirs := equated(part)
		if more == nil {
			return nil, nil
		}
		keys, constants = append(keys, more...), append(constants, theirs...)
	}
	return keys, constants
}

// find returns the keys of some rows, and their groups. ok is false if a key
// fails for some row, which the conditions themselves might never ask it for.
func (l *lookup) find(b *vector.Batch, rows []int32) (keys []*vector.Vector, groups []uint32, ok bool) {
	keys, err := l.keys(b, rows)
	if err != nil {
		return nil, nil, false
	}
	return keys, l.table.Find(&l.probe, keys, count(b, rows)), true
}

// lookUpAny evaluates an OR by a lookup. What that cannot settle goes to the plain evaluator.
func (c *compiler) lookUpAny(e *Expr) Evaluator {
	l, plain, out := c.newLookup(e.Args), c.compileLazily(e, (*compiler).logic), &c.take().out
	var withNulls, composed []int32
	return func(b *vector.Batch, rows []int32) (*vector.Vector, error) {
		keys, groups, ok := l.find(b, rows)
		if !ok {
			return plain()(b, rows)
		}
		out.Reset(vector.Boolean.Type(), len(groups))
		for i, group := range groups {
			out.Ints[i] = vector.Bit(group != hashtable.Missing)
		}
		// With a NULL key the result is NULL or false, as the other keys have it.
		withNulls = withNulls[:0]
		for i := 0; i < len(groups) && slices.ContainsFunc(keys, (*vector.Vector).HasNulls); i++ {
			if slices.ContainsFunc(keys, func(key *vector.Vector) bool { return key.IsNull(i) }) {
				withNulls = append(withNulls, int32(i))
			}
		}
		if len(withNulls) == 0 {
			return out, nil
		}
		v, err := plain()(b, vector.Compose(&composed, rows, withNulls))
		if err == nil {
			out.Scatter(withNulls, v)
		}
		return out, err
	}
}

// lookUpCase evaluates a CASE by a lookup, in the same way.
func (c *compiler) lookUpCase(e *Expr) Evaluator {
	var conditions []*Expr
	results := vector.New(e.Type, 0)
	for i := 0; i+1 < len(e.Args); i += 2 {
		conditions = append(conditions, e.Args[i])
		results.Append(e.Args[i+1].Value.Repeat(1), nil)
	}
	var (
		l                = c.newLookup(conditions)
		otherwise        = c.compileMeasured(e.Args[len(e.Args)-1])
		plain            = c.compileLazily(e, (*compiler).choice)
		out              = &c.take().out
		found, others    []int32
		chosen, composed []int32
		picked           vector.Vector
	)
	return func(b *vector.Batch, rows []int32) (*vector.Vector, error) {
		_, groups, ok := l.find(b, rows)
		if !ok {
			return plain()(b, rows)
		}
		found, chosen, others = found[:0], vector.Resize(chosen, len(groups))[:0], others[:0]
		for i, group := range groups {
			if group == hashtable.Missing {
				others = append(others, int32(i))
			} else {
				found, chosen = append(found, int32(i)), append(chosen, l.ofGroup[group])
			}
		}
		if picked.Gather(results, chosen); len(others) == 0 {
			return &picked, nil
		}
		v, err := otherwise(b, vector.Compose(&composed, rows, others))
		if err != nil {
			return nil, err
		}
		if len(groups) > 1 && picked.Size() > c.limit(len(groups)) {
			return nil, vector.ErrTooLarge
		}
		out.Reset(e.Type, len(groups))
		out.Scatter(found, &picked)
		out.Scatter(others, v)
		return out, nil
	}
}

// compileLazily puts off compiling the plain form of a lookup, which most queries never need.
func (c *compiler) compileLazily(e *Expr, compile func(*compiler, *Expr) Evaluator) func() Evaluator {
	return sync.OnceValue(func() Evaluator { return c.Budget.compile(e, compile) })
}
