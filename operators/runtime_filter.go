package operators

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/internal/kernels/hashtable"
	"github.com/mrql/mrql/internal/kernels/primitive"
	"github.com/mrql/mrql/vector"
)

// KeySetID names the KeySet with a number among those that a stage makes.
type KeySetID struct{ Stage, Number int }

// In returns the set, or nil if it has not been made.
func (id KeySetID) In(broadcasts []Broadcast) *KeySet {
	if sets := broadcasts[id.Stage].KeySets; sets != nil {
		return sets[id.Number]
	}
	return nil
}

// KeySet sums up the keys that one side of a join has, so that rows bound for the other can be dropped early.
type KeySet struct {
	*hashtable.Set
	columns []int
	// Values has all that are not NULL, if the key is one column and has few rows. Otherwise it is nil.
	Values []vector.Value
}

// maxListedKeys is few enough to look each up in a file's statistics and dictionaries.
const maxListedKeys = 16

// NewKeySets returns a set for each list of columns of some rows, or nil for one that
// does not fit in what is left of some bytes. It also returns the bytes that they take.
func NewKeySets(each Rows, columns [][]int, memory int) (sets []*KeySet, size int, _ error) {
	if len(columns) == 0 {
		return nil, 0, nil
	}
	for _, listed := range columns {
		sets = append(sets, &KeySet{Set: hashtable.NewSet(), columns: listed})
	}
	var keys []*vector.Vector
	pass := func(take func(*KeySet)) error {
		return each(func(b *vector.Batch) error {
			for _, set := range sets {
				if set != nil {
					keys = b.Pick(keys[:0], set.columns)
					take(set)
				}
			}
			return nil
		})
	}
	if err := pass(func(set *KeySet) { set.Measure(keys) }); err != nil {
		return nil, 0, err
	}
	for i, set := range sets {
		taken, fits := set.Allocate(max(memory-size, 1<<10))
		if size += taken; !fits {
			sets[i] = nil
		} else if len(set.columns) == 1 && set.Rows() <= maxListedKeys {
			set.Values = []vector.Value{}
		}
	}
	var lookup hashtable.Lookup
	return sets, size, pass(func(set *KeySet) {
		set.Add(&lookup, keys)
		for row := 0; set.Values != nil && row < keys[0].Len(); row++ {
			if !keys[0].IsNull(row) {
				set.Values = append(set.Values, keys[0].Value(row))
			}
		}
	})
}

// RuntimeFilter drops rows whose keys are not in a KeySet.
type RuntimeFilter struct {
	Set        KeySetID
	Keys       []*expr.Expr
	NullsMatch bool // so a key with a NULL passes
}

func (f RuntimeFilter) String() string {
	keys := expr.List(f.Keys)
	if len(f.Keys) > 1 {
		keys = "(" + keys + ")"
	}
	return fmt.Sprintf("%s in stage %d", keys, f.Set.Stage)
}

// RuntimeFilterMapper drops rows that later joins would. It may pass on any, so it skips a filter whose
// set is missing, whose keys fail to load, or that rejects little, and tries first those that reject most.
type RuntimeFilterMapper struct {
	Filters []RuntimeFilter
	// Steady keeps on a filter that rejects little. A dropped row is not checked against
	// inferred types, so where there are some, the rows must not depend on how work is shared.
	Steady bool
}

func (m RuntimeFilterMapper) String() string {
	texts := make([]string, len(m.Filters))
	for i, f := range m.Filters {
		texts[i] = f.String()
	}
	return "RuntimeFilterMapper(" + strings.Join(texts, ", ") + ")"
}

const (
	maxPassed      = 0.85 // of a batch, by a filter that is worth its cost
	maxIdleBatches = 32   // a filter is tried again, since input that is in order passes it in long runs
)

// An openFilter is a RuntimeFilter in one worker.
type openFilter struct {
	RuntimeFilter
	set         *KeySet
	load        expr.ListEvaluator
	lookup      hashtable.Lookup
	byCode      *vector.CodeFilter
	passed      float64 // the share of recent rows
	idle, pause int     // batches until it is tried again, and since it last was
}

// apply returns those of some rows, or of all if that is nil, that pass.
func (f *openFilter) apply(b *vector.Batch, rows []int32, steady bool) []int32 {
	if f.idle > 0 {
		f.idle--
		return rows
	}
	n, kept := cmp.Or(len(rows), b.Len), f.selectRows(b, rows)
	if kept == nil {
		return rows
	}
	share := float64(len(kept)) / float64(n)
	if f.passed = (3*f.passed + share) / 4; share <= maxPassed || steady {
		f.pause = 0
	} else {
		f.idle, f.pause = f.pause, min(2*f.pause+1, maxIdleBatches)
	}
	if len(kept) == n {
		return rows
	}
	return kept
}

// usesPerKeyCode is how many rows must share a code for it to be quicker to test than their keys.
const usesPerKeyCode = 4

func (f *openFilter) testValues(values *vector.Vector) ([]int32, error) {
	return f.set.Select(&f.lookup, []*vector.Vector{values}, f.NullsMatch), nil
}

// selectRows returns nil if the keys fail to load. The join reports that, if the row gets there.
func (f *openFilter) selectRows(b *vector.Batch, rows []int32) []int32 {
	if len(f.Keys) == 1 && f.Keys[0].Op == expr.Column {
		if f.byCode == nil {
			f.byCode = &vector.CodeFilter{Column: f.Keys[0].Column, Test: f.testValues, Uses: usesPerKeyCode}
		}
		if kept := f.byCode.Select(b, rows); kept != nil {
			return kept
		}
	}
	keys, err := f.load(b, rows)
	if err != nil {
		return nil
	}
	kept := f.set.Select(&f.lookup, keys, f.NullsMatch)
	if rows != nil {
		primitive.Gather(kept, rows, kept)
	}
	return kept
}

// OpenMapper implements Mapper.
func (m RuntimeFilterMapper) OpenMapper(ctx *Context, emit Emit) Emit {
	var filters []*openFilter
	for _, f := range m.Filters {
		if set := f.Set.In(ctx.Broadcasts); set != nil {
			filters = append(filters, &openFilter{RuntimeFilter: f, set: set, load: expr.CompileList(ctx, f.Keys), passed: 0.5})
		}
	}
	var out view
	return func(b *vector.Batch) error {
		for i := 1; i < len(filters); i++ {
			if filters[i].passed < filters[i-1].passed {
				slices.Reverse(filters[i-1 : i+1])
			}
		}
		var rows []int32
		for _, f := range filters {
			if rows = f.apply(b, rows, m.Steady); rows != nil && len(rows) == 0 {
				return nil
			}
		}
		if rows == nil {
			return emit(b)
		}
		out.reset(b, len(b.Columns), rows)
		return vector.Renumber(emit(&out.Batch), rows)
	}
}
