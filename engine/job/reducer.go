package job

import (
	"cmp"
	"errors"
	"fmt"
	"iter"

	"github.com/mrql/mrql/engine/gofunc"
	"github.com/mrql/mrql/internal/kernels/rowsort"
	"github.com/mrql/mrql/internal/system/interrupt"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/vector"
)

type reducer[K, V, K2, V2 any] struct {
	signature[K, V, K2, V2]
	f func(*Task, iter.Seq2[K, iter.Seq[V]], func(K2, V2)) error
}

// NewReducer returns a function as a reducer of rows that are sorted by key.
func NewReducer[K, V, K2, V2 any](f func(K, iter.Seq[V], func(K2, V2)) error) operators.Reducer {
	return reducer[K, V, K2, V2]{signatureOf[K, V, K2, V2](f), func(_ *Task, groups iter.Seq2[K, iter.Seq[V]], emit func(K2, V2)) error {
		for key, values := range groups {
			if err := f(key, values, emit); err != nil {
				return err
			}
		}
		return nil
	}}
}

// NewTaskReducer is NewReducer for a function of all the keys of a partition.
func NewTaskReducer[K, V, K2, V2 any](f func(*Task, iter.Seq2[K, iter.Seq[V]], func(K2, V2)) error) operators.Reducer {
	return reducer[K, V, K2, V2]{signatureOf[K, V, K2, V2](f), f}
}

func (r reducer[K, V, K2, V2]) String() string { return "Reducer(" + r.name + ")" }

func (r reducer[K, V, K2, V2]) fitReducer(in pairs) (operators.Reducer, pairs, error) {
	out, err := r.fit(in)
	return r, out, err
}

var errRangedTwice = errors.New("a key's values can be ranged over only once: keep them with slices.Collect")

// OpenReducer implements operators.Reducer.
func (r reducer[K, V, K2, V2]) OpenReducer(ctx *operators.Context, emit operators.Emit) operators.Reduce {
	out, key, value := r.newCollector(ctx, emit), r.key.NewReader(), r.value.NewReader()
	add, in, ranged := out.add, newGroups(len(r.key.Columns)), false
	values := func(yield func(V) bool) {
		if ranged {
			in.err = cmp.Or(in.err, errRangedTwice)
		}
		for ranged = true; in.inGroup() && out.err == nil; in.advance() {
			if in.err = cmp.Or(interrupt.AtRow(ctx, in.row), value.Read(in.batch.Columns[len(in.keys):], in.row)); in.err != nil || !yield(value.Value) {
				return
			}
		}
	}
	return func(sides ...operators.Rows) error {
		defer in.start(sides[0])()
		if in.batch == nil {
			return in.err
		}
		task, cancel := newTask(ctx)
		defer cancel()
		atKey := false // the function is at work on one
		keys := func(yield func(K, iter.Seq[V]) bool) {
			for in.nextGroup() && out.err == nil {
				ranged, atKey = false, true
				if in.err = cmp.Or(interrupt.AtRow(ctx, in.row), key.Read(in.batch.Columns, in.row)); in.err != nil || !yield(key.Value, values) {
					break
				}
				if atKey = in.err != nil; atKey {
					break
				}
			}
			if in.err != nil || out.err != nil {
				cancel()
			}
		}
		return vector.Unnumber(out.finish(gofunc.Guard(r.name, func() error {
			err := r.f(task, keys, add)
			switch err = cmp.Or(in.err, err); {
			case err != nil && atKey:
				return fmt.Errorf("%s, for the key %v: %w", r.name, key.Value, err)
			case err != nil && in.err == nil:
				return fmt.Errorf("%s: %w", r.name, err)
			}
			return err
		})))
	}
}

// groups pulls sorted rows, one key at a time.
type groups struct {
	keys    []operators.SortKey
	next    func() (*vector.Batch, bool)
	batch   *vector.Batch // nil at the end
	row     int
	starts  []bool // for each row of the batch, whether it begins a group that has not been entered
	lastKey vector.Batch
	err     error
}

func newGroups(keys int) *groups {
	g := &groups{keys: make([]operators.SortKey, keys)}
	for i := range g.keys {
		g.keys[i].Column = i
	}
	return g
}

var errStopped = errors.New("stopped")

func (g *groups) start(rows operators.Rows) (stop func()) {
	g.next, stop = iter.Pull(func(yield func(*vector.Batch) bool) {
		g.err = rows(func(b *vector.Batch) error {
			if !yield(b) {
				return errStopped
			}
			return nil
		})
	})
	g.batch, g.err = nil, nil
	g.pull()
	return stop
}

func (g *groups) pull() {
	first := g.batch == nil
	if g.lastKey.Clear(); !first {
		g.lastKey.Append(g.batch, []int32{int32(g.batch.Len - 1)})
	}
	if g.batch, _ = g.next(); g.batch == nil {
		return
	}
	g.row, g.starts = 0, vector.Extend(g.starts[:0], g.batch.Len)
	for _, column := range g.batch.Columns[:len(g.keys)] {
		rowsort.MarkChanges(g.starts, column)
	}
	g.starts[0] = first || rowsort.Compare(g.keys, &g.lastKey, 0, g.batch, 0) != 0
}

func (g *groups) inGroup() bool { return g.batch != nil && g.err == nil && !g.starts[g.row] }

func (g *groups) advance() {
	if g.row++; g.row == g.batch.Len {
		g.pull()
	}
}

// nextGroup passes over what is left of a group, and enters the next.
func (g *groups) nextGroup() bool {
	for g.inGroup() {
		g.advance()
	}
	if g.batch == nil || g.err != nil {
		return false
	}
	g.starts[g.row] = false
	return true
}
