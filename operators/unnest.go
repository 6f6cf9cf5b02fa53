package operators

import (
	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/vector"
)

// UnnestMapper emits a row for each element of the longest of Lists. It adds a column
// for each list, which is NULL past the list's end, and then the element's number from 1.
type UnnestMapper struct {
	Lists []*expr.Expr
	// KeepEmpty gives a row without elements one in which all the added columns are NULL.
	KeepEmpty bool
}

func (m UnnestMapper) String() string {
	if m.KeepEmpty {
		return "UnnestMapper(" + expr.List(m.Lists) + ", keep_empty)"
	}
	return "UnnestMapper(" + expr.List(m.Lists) + ")"
}

// OpenMapper implements Mapper.
func (m UnnestMapper) OpenMapper(ctx *Context, emit Emit) Emit {
	out := &unnested{padded: m.KeepEmpty || len(m.Lists) > 1}
	return ctx.budget().Map(m.Lists, func(b *vector.Batch, lists []*vector.Vector) error {
		out.lists = lists
		out.start(m.KeepEmpty)
		for out.cursor.Next(ctx.BatchSize) {
			out.reset(b, len(b.Columns)+len(m.Lists)+1, out.cursor.Lists)
			out.Loader = out
			if err := emit(&out.Batch); err != nil {
				return vector.Renumber(err, out.cursor.Lists)
			}
		}
		return nil
	})
}

// unnested is a lazy batch with a row for each element at the cursor.
type unnested struct {
	view
	lists  []*vector.Vector
	cursor vector.ElementCursor

	padded  bool          // a row may lie past the end of a list
	lengths vector.Vector // if so, the cursor goes through these spans, which start at 0

	picked, places []int32
}

func (u *unnested) start(keepEmpty bool) {
	lists := u.lists[0]
	if u.padded {
		lists, u.lengths.Spans = &u.lengths, vector.Resize(u.lengths.Spans, lists.Len())
		for i := range lists.Spans {
			lists.Spans[i].End = max(u.longest(i), uint32(vector.Bit(keepEmpty)))
		}
	}
	u.cursor.Reset(lists)
}

func (u *unnested) longest(row int) (length uint32) {
	for _, list := range u.lists {
		if !list.IsNull(row) {
			length = max(length, uint32(list.Spans[row].Len()))
		}
	}
	return length
}

// Load implements vector.Loader.
func (u *unnested) Load(column int, rows []int32, scratch *vector.Vector) (*vector.Vector, error) {
	added := column - len(u.source.Columns)
	if added < 0 {
		return u.view.Load(column, rows, scratch)
	}
	if added < len(u.lists) && !u.padded {
		return u.cursor.Load(u.lists[0].Elements(), rows, scratch), nil
	}
	elements, parents := vector.Compose(&u.picked, u.cursor.Elements, rows), vector.Compose(&u.composed, u.cursor.Lists, rows)
	if added == len(u.lists) {
		u.number(elements, parents, scratch)
		return scratch, nil
	}
	list := u.lists[added]
	u.places = vector.Resize(u.places, len(parents))
	for i, parent := range parents {
		span := list.Spans[parent]
		if u.places[i] = int32(span.Start) + elements[i]; int(elements[i]) >= span.Len() || list.IsNull(int(parent)) {
			u.places[i] = -1
		}
	}
	scratch.GatherOrNull(list.Elements(), u.places)
	return scratch, nil
}

func (u *unnested) number(elements, parents []int32, out *vector.Vector) {
	out.Reset(vector.BigInt.Type(), len(parents))
	for i, parent := range parents {
		out.Ints[i] = int64(elements[i]) + 1
		if !u.padded {
			out.Ints[i] -= int64(u.lists[0].Spans[parent].Start)
		} else if u.longest(int(parent)) == 0 {
			out.SetNull(i)
		}
	}
}
