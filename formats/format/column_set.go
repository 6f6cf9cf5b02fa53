package format

import (
	"cmp"
	"iter"
	"slices"
	"strings"
)

// ColumnSet is the columns of several files, in the order in which they first appear.
type ColumnSet struct {
	Columns []Column
	index   map[string]int
}

// FieldMap says which of a dataset's columns a file has. Its size follows the file's fields, and not all the columns.
type FieldMap struct {
	Count int     // of the file's fields
	Pairs []Match // in the order of the columns; nil if the fields are the first columns
}

// A Match is a column, and the file's field for it.
type Match struct{ Column, Field int32 }

// Match takes the names of a file's fields, which differ.
func (c *ColumnSet) Match(names []string) FieldMap {
	if c.index == nil {
		c.index, c.Columns = make(map[string]int, len(names)), slices.Grow(c.Columns, len(names))
	}
	pairs, inOrder := make([]Match, len(names)), true
	for field, name := range names {
		key := strings.ToLower(name)
		column, known := c.index[key]
		if !known {
			column = len(c.Columns)
			c.index[key], c.Columns = column, append(c.Columns, Column{Name: name})
		}
		pairs[field], inOrder = Match{int32(column), int32(field)}, inOrder && column == field
	}
	if inOrder {
		return FieldMap{Count: len(names)}
	}
	slices.SortFunc(pairs, func(a, b Match) int { return cmp.Compare(a.Column, b.Column) })
	return FieldMap{len(names), pairs}
}

// Field returns the file's field for a column, or -1.
func (m FieldMap) Field(column int) int {
	if m.Pairs == nil && column < m.Count {
		return column
	}
	if i, has := slices.BinarySearchFunc(m.Pairs, column, func(p Match, column int) int { return int(p.Column) - column }); has {
		return int(m.Pairs[i].Field)
	}
	return -1
}

// All yields each column that the file has, and its field.
func (m FieldMap) All() iter.Seq2[int, int] {
	return func(yield func(column, field int) bool) {
		for i := range m.Count {
			column, field := i, i
			if m.Pairs != nil {
				column, field = int(m.Pairs[i].Column), int(m.Pairs[i].Field)
			}
			if !yield(column, field) {
				return
			}
		}
	}
}

// UsedColumns is those that a scan will load, in order, or nil for all.
type UsedColumns []int

// UsedColumns returns Used in order.
func (o ScanOptions) UsedColumns() UsedColumns {
	used := slices.Clone(o.Used)
	slices.Sort(used)
	return slices.Compact(used)
}

// In yields each of the columns that a file has, and its field.
func (u UsedColumns) In(m FieldMap) iter.Seq2[int, int] {
	return func(yield func(column, field int) bool) {
		if u != nil && len(u) < m.Count {
			for _, column := range u {
				if field := m.Field(column); field >= 0 && !yield(column, field) {
					return
				}
			}
			return
		}
		for column, field := range m.All() {
			if _, listed := slices.BinarySearch(u, column); (listed || u == nil) && !yield(column, field) {
				return
			}
		}
	}
}
