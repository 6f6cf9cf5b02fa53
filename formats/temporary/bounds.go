package temporary

import (
	"math"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/vector"
)

// bounds are the least and greatest value of a column in a segment. They are found when
// a condition first tests the column, so that storing rows costs nothing more.
type bounds struct{ least, most int64 }

// SkipsRows implements format.Skipping.
func (*Dataset) SkipsRows() {}

// boundsServe reports whether it pays to test a condition on the bounds of each segment.
func (d *Dataset) boundsServe(c format.Condition) bool {
	const mostValues = 16
	if c.Column >= len(d.Schema) || c.Relation >= format.IsNull || len(c.Values) > mostValues {
		return false
	}
	kind := d.Schema[c.Column].Type.Kind
	return (kind == vector.BigInt || kind.HasDate()) && c.Column < len(d.Schema)-1 // a row's number may change
}

// rulesOut reports whether no row of the current segment can pass the scan's conditions.
func (r *reader) rulesOut(s *segment) bool {
	for _, c := range r.conditions {
		b, t := r.boundsOf(s, c.Column), r.columns[c.Column].Type
		if b.least > b.most || c.FailsWithin(vector.Value{Type: t, Int: b.least}, vector.Value{Type: t, Int: b.most}, false) {
			return true
		}
	}
	return false
}

func (r *reader) boundsOf(s *segment, column int) bounds {
	if known, ok := s.bounds.Load(column); ok {
		return known.(bounds)
	}
	v, b := &r.vectors[column], bounds{math.MaxInt64, math.MinInt64}
	r.unpack(column, v)
	for row, value := range v.Ints {
		if !v.IsNull(row) {
			b = bounds{min(b.least, value), max(b.most, value)}
		}
	}
	s.bounds.Store(column, b)
	return b
}
