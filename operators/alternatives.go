package operators

import (
	"math"
	"slices"
	"sync"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/internal/kernels/hashtable"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/vector"
)

// An Alternative finds some of the right rows that may match a left row, as one arm of an OR does. A join with
// Alternatives tests its Condition only for the pairs that one of them finds. If one fails, it tests every pair of a key.
type Alternative struct {
	Values [2][]*expr.Expr // of the left side, and of the right
	Search Join            // has only keys and inequalities, of the Values as columns
	Lists  [2]bool         // the first of that side's Values is a list, each element of which is a key
}

// alternativesSize returns about the most bytes that the Alternatives take for some right rows.
func (j Join) alternativesSize(rows, bytes int) (size int) {
	const valueBytes, bytesPerElementByte = 8, 6
	for _, a := range j.Alternatives {
		size += a.Search.TableSize(rows, 0)
		for _, e := range a.Values[1] {
			if e.Op != expr.Column {
				size += valueBytes*rows + bytes*int(vector.Bit(e.Type.Kind.HasBytes()))
			}
		}
		if a.Lists[1] {
			size += bytesPerElementByte * bytes
		}
	}
	return size
}

// An alternativeTable indexes the right rows for one Alternative, once some left row needs it. Workers may share it.
type alternativeTable struct {
	*JoinTable
	owners []int32 // the right row of each element, if it has those
	once   sync.Once
	err    error
}

func (t *alternativeTable) build(ctx *Context, a Alternative, rows *vector.Batch) error {
	t.once.Do(func() {
		var values []*vector.Vector
		if values, t.err = expr.CompileList(ctx, a.Values[1])(rows, nil); t.err != nil {
			return
		}
		t.JoinTable = &JoinTable{join: a.Search, rows: &vector.Batch{Columns: values, Len: rows.Len}}
		if a.Lists[1] {
			var e elementRows
			t.rows = e.of(t.rows)
			t.owners = e.owners
		}
		t.Index(1)
		t.index.Trim()
	})
	return t.err
}

// elementRows has a row for each element of the lists in a batch's first column.
type elementRows struct {
	vector.Batch
	owners, starts, elements []int32 // the list of each row, and the first row of each list
}

func (e *elementRows) of(b *vector.Batch) *vector.Batch {
	lists := b.Columns[0]
	e.owners, e.starts, e.elements = vector.Resize(e.owners, 1)[:0], append(e.starts[:0], 0), lists.ElementRows(e.elements)
	for row, span := range lists.Spans {
		for i := 0; i < span.Len() && !lists.IsNull(row); i++ {
			e.owners = append(e.owners, int32(row))
		}
		e.starts = append(e.starts, int32(len(e.owners)))
	}
	for len(e.Columns) < len(b.Columns) {
		e.Columns = append(e.Columns, new(vector.Vector))
	}
	e.Len = len(e.owners)
	e.Columns[0].Gather(lists.Elements(), e.elements)
	for i := 1; i < len(b.Columns); i++ {
		e.Columns[i].Gather(b.Columns[i], e.owners)
	}
	return &e.Batch
}

// An alternativeSearch is one worker's use of one Alternative.
type alternativeSearch struct {
	Alternative
	loadValues expr.ListEvaluator
	probe      *probe
	owners     []int32
	elements   elementRows
	found      []uint32 // nil if no row of the batch can match
}

func (s *alternativeSearch) start(ctx *Context, table *alternativeTable, left, right *vector.Batch) error {
	if s.found = nil; s.loadValues == nil {
		s.loadValues = expr.CompileList(ctx, s.Values[0])
	}
	values, err := s.loadValues(left, nil)
	if err != nil {
		return err
	}
	for i, key := range s.Search.Keys {
		if !key.NullsMatch && values[i].HasNulls() && !slices.Contains(values[i].Nulls, false) {
			return nil
		}
	}
	if err := table.build(ctx, s.Alternative, right); err != nil || table.index.Len() == 0 {
		return err
	}
	if s.probe == nil {
		s.probe = newProbe(ctx, s.Search, table.JoinTable, nil)
	}
	s.probe.table, s.owners = table.JoinTable, table.owners
	rows := &vector.Batch{Columns: values, Len: left.Len}
	if s.Lists[0] {
		if rows = s.elements.of(rows); rows.Len == 0 {
			return nil
		}
	}
	s.found, err = s.probe.look(rows)
	return err
}

// appendMatches appends those of a left row, until dst has some number.
func (s *alternativeSearch) appendMatches(dst []int32, row int32, wanted int) []int32 {
	from, to, before := row, row+1, len(dst)
	if s.Lists[0] {
		from, to = s.elements.starts[row], s.elements.starts[row+1]
	}
	for ; from < to && len(dst) < wanted; from++ {
		switch first := s.found[from]; {
		case first == hashtable.Missing:
		case s.probe.table.isUnique():
			dst = append(dst, int32(first))
		default:
			matches := s.probe.candidates(from, first, wanted-len(dst))
			dst = append(dst, matches[:min(len(matches), wanted-len(dst))]...)
		}
	}
	for i := before; s.Lists[1] && i < len(dst); i++ {
		dst[i] = s.owners[dst[i]]
	}
	return dst
}

// alternativesSearch finds the candidates of a batch by all of a join's Alternatives.
type alternativesSearch struct {
	all   []alternativeSearch
	open  []*alternativeSearch // those that may find any
	found []int32
}

// start reports whether it has the candidates. An error is left to the condition, which may guard against it.
func (s *alternativesSearch) start(p *probe, left *vector.Batch) bool {
	if s.open = s.open[:0]; s.all == nil {
		s.all = lists.Map(p.Alternatives, func(a Alternative) alternativeSearch { return alternativeSearch{Alternative: a} })
	}
	for i := range s.all {
		if s.all[i].start(p.ctx, &p.table.alternatives[i], left, p.table.rows) != nil {
			return false
		}
		if s.all[i].found != nil {
			s.open = append(s.open, &s.all[i])
		}
	}
	return true
}

// matches returns the candidates of a left row, until the next call. If all are wanted, they are in order and distinct.
func (s *alternativesSearch) matches(row int32, wanted int) []int32 {
	s.found = s.found[:0]
	for _, a := range s.open {
		s.found = a.appendMatches(s.found, row, wanted)
	}
	if wanted == math.MaxInt && len(s.found) > 1 {
		slices.Sort(s.found)
		s.found = slices.Compact(s.found)
	}
	return s.found
}
