package parquet

import (
	"context"
	"math"
	"slices"
	"sync"

	meta "github.com/parquet-go/parquet-go/format"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/storage"
	"github.com/mrql/mrql/vector"
)

// RowGroups counts a file that a table's metadata rules out as one group.
func (d *dataset) RowGroups(options format.ScanOptions) (read, all int) {
	all = len(d.listed(options.Files)) - len(d.listed(d.FilesWhere(options.Files, options.Conditions)))
	// The scan will meet any error again.
	_ = d.eachGroup(d.planning, options, func(_ int, _ *file, _ int, wanted bool) { read, all = read+int(vector.Bit(wanted)), all+1 })
	return read, all
}

// eachGroup visits the row groups of a scan's files, and says whether each may have a row that passes its conditions.
// The files come one at a time, in any order.
func (d *dataset) eachGroup(ctx context.Context, options format.ScanOptions, visit func(index int, f *file, group int, wanted bool)) error {
	readings, files := d.CurrentReadings(), d.listed(d.FilesWhere(options.Files, options.Conditions))
	var visiting sync.Mutex
	return storage.Each(len(files), func(place int) error {
		if d.Table == nil && d.Files[files[place]].Groups == 0 {
			return nil
		}
		f, err := d.footer(ctx, files[place])
		if err != nil {
			return err
		}
		visiting.Lock()
		defer visiting.Unlock()
		for i := range f.Groups {
			if g := &f.Groups[i]; f.splitHolds(options.InputSplit, g) {
				visit(files[place], f, i, !slices.ContainsFunc(options.Conditions, func(c format.Condition) bool {
					return c.Column < len(readings) && f.excludes(g, c, readings[c.Column])
				}))
			}
		}
		return nil
	})
}

// groupsOf visits the row groups of some files, and reports whether their footers could be read.
func (d *dataset) groupsOf(files []int, visit func(*file, *group)) bool {
	return d.eachGroup(d.planning, format.ScanOptions{InputSplit: format.InputSplit{Files: files}}, func(_ int, f *file, group int, _ bool) { visit(f, &f.Groups[group]) }) == nil
}

// splitHolds places a group by its middle row, as if every row of the file took the same room.
func (f *file) splitHolds(split format.InputSplit, g *group) bool {
	middle := min(int64(float64(g.First+g.Rows/2)/float64(max(f.rows(), 1))*float64(f.Size)), f.Size-1)
	return split.To == 0 || split.From <= middle && middle < split.To
}

// excludes reports whether a group's statistics prove that none of its rows passes a condition.
func (f *file) excludes(g *group, c format.Condition, as reading) bool {
	n := f.column(c.Column)
	if n == nil {
		return c.Relation != format.IsNull
	}
	if n.Form == constant {
		return failsFor(constantAs(*n.Value, as.Type), c)
	}
	l := n.comparableLeaf()
	return l != nil && f.rulesOut(l, &g.Chunks[l.Index].Statistics, g.Rows, c, as)
}

// comparableLeaf returns the leaf of a scalar that has values, and else nil.
func (n *node) comparableLeaf() *leaf {
	if l := n.scalarLeaf(); l != nil && n.Unsupported == "" && l.Meaning != isNothing {
		return l
	}
	return nil
}

// rulesOut reports whether the statistics of some rows prove that none passes a condition.
func (f *file) rulesOut(l *leaf, statistics *meta.Statistics, rows int64, c format.Condition, as reading) bool {
	switch {
	case c.Relation == format.IsNull:
		return l.MaxDefinition == 0 // a count of 0 NULLs may be no count at all
	case statistics.NullCount == rows:
		return true
	case c.Relation == format.IsNotNull:
		return false
	}
	least, most := f.bounds(l, statistics, as)
	return c.FailsWithin(least, most, l.Meaning == isFloat)
}

func (d *dataset) Rows(files []int) (rows int64) {
	uncounted := []int{}
	for _, i := range d.listed(files) {
		if d.Table == nil {
			rows += d.Files[i].Rows
			continue
		}
		f := &d.Table.Files[i]
		if f.deletedRows() < 0 {
			return -1
		}
		if rows -= f.deletedRows(); f.Rows < 0 || f.Size != f.RecordedSize {
			uncounted = append(uncounted, i)
		} else {
			rows += f.Rows
		}
	}
	if !d.groupsOf(uncounted, func(_ *file, g *group) { rows += g.Rows }) {
		return -1
	}
	return rows
}

// exactBounds takes only those of integers, since bounds of texts may be cut short and those of floats leave out NaN.
func (f *file) exactBounds(g *group, column int, as reading) (least, most vector.Value, known bool) {
	l := f.column(column).comparableLeaf()
	if l == nil || f.hasDeletes() || !l.isInteger() || l.Meaning == isUnsigned || !f.fits(g, column, as) {
		return least, most, false
	}
	least, most = f.bounds(l, &g.Chunks[l.Index].Statistics, as)
	return least, most, !least.Null && !most.Null && format.CompareBound(least, most, 1) <= 0
}

// summaries returns what the statistics say of a column in each group of some files, and whether their footers could be read.
func (d *dataset) summaries(files []int, column int, as reading) (all []format.Summary, readable bool) {
	readable = d.groupsOf(files, func(f *file, g *group) {
		if f.excludes(g, format.Condition{Column: column, Relation: format.IsNotNull}, as) {
			return
		}
		s := format.Summary{Values: -1}
		if s.Least, s.Most, s.Exact = f.exactBounds(g, column, as); s.Exact {
			l := f.column(column).scalarLeaf()
			if c := &g.Chunks[l.Index]; c.CountsNulls && c.Statistics.NullCount >= 0 || l.MaxDefinition == 0 {
				s.Values = g.Rows - max(c.Statistics.NullCount, 0)
			}
		}
		all = append(all, s)
	})
	return all, readable
}

func (d *dataset) Cutoff(files []int, column int, rows int64, descending bool) (_ format.Condition, known bool) {
	all, _ := d.summaries(files, column, d.CurrentReadings()[column])
	return format.Cutoff(all, column, rows, descending)
}

func (d *dataset) Extremes(files []int, column int) (least, most vector.Value, known bool) {
	as := d.CurrentReadings()[column]
	all, readable := d.summaries(files, column, as)
	least, most, known = format.Extremes(all, as.Type)
	return least, most, known && readable
}

// fits reports whether the schema or the statistics prove that a type holds every value of a column in a group.
func (f *file) fits(g *group, column int, as reading) bool {
	n := f.column(column)
	if n == nil {
		return true
	}
	return n.Unsupported == "" && n.sqlType() == as.Type && !slices.ContainsFunc(n.Leaves, func(l *leaf) bool {
		if l.Meaning != isDate && l.Meaning != isTimestamp {
			return l.mayConflict() || l.Meaning == isJSON
		}
		least, most := f.bounds(l, &g.Chunks[l.Index].Statistics, reading{Type: l.sqlType()})
		return least.Null || most.Null
	})
}

// bounds returns values that enclose those of a chunk, with NULL for one that
// is not known. Texts may be cut short, but are still bounds.
func (f *file) bounds(l *leaf, s *meta.Statistics, as reading) (least, most vector.Value) {
	low, high := s.MinValue, s.MaxValue
	if !f.Ordered || len(low) == 0 && len(high) == 0 {
		// The older statistics order everything as signed, even bytes.
		if low, high = s.Min, s.Max; l.isBytes() || l.Meaning == isUnsigned {
			low, high = nil, nil
		}
	}
	keepsOrder := !as.Type.Kind.HasBytes() && !l.isLocalAs(as.Type.Kind) // a skipped 02:30 comes after 03:00
	switch l.Meaning {
	case isText, isUUID:
		keepsOrder = as.Type.Kind != vector.JSON
	case isBinary, isUnmarkedText: // unless they are escaped
		keepsOrder = as.Type.Kind == vector.Blob || as.Type == l.sqlType() && !as.Declared
	}
	if !keepsOrder || l.Physical == meta.Int96 || as.Type.Kind == vector.Interval {
		low, high = nil, nil
	}
	c := converter{leaf: l, reading: as}
	bound := func(raw []byte) vector.Value {
		if len(raw) == 0 || l.Width != 0 && len(raw) != l.Width {
			return vector.NullValue(as.Type)
		}
		var v vector.Vector
		bound := values{data: raw, width: l.Width, spans: []vector.Span{{End: uint32(len(raw))}}}
		// Rebasing can change the order of timestamps, since it drops leap days.
		if _, found := l.firstBefore1900(bound); found {
			return vector.NullValue(as.Type)
		}
		c.convert(&v, bound)
		return v.Value(0)
	}
	if least, most = bound(low), bound(high); math.IsNaN(least.Float) || math.IsNaN(most.Float) {
		least.Null, most.Null = true, true
	}
	return least, most
}
