package parquet

import (
	"context"
	"slices"
	"strings"

	meta "github.com/parquet-go/parquet-go/format"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/vector"
)

// The most row groups whose statistics an estimate looks at, and the most footers of a Table that it has read for them.
const summarizedGroups, summarizedFiles = 24, 8

// Statistics implements format.Summarized.
func (d *dataset) Statistics(ctx context.Context, column int) format.Statistics {
	as := d.CurrentReadings()[column]
	s := format.Statistics{Least: vector.NullValue(as.Type), Most: vector.NullValue(as.Type)}
	type located struct {
		opened *file
		group  *group
	}
	var groups []located
	files := format.Spread(summarizedGroups, d.count())
	if d.Table != nil {
		files = format.Spread(summarizedFiles, d.count())
	}
	d.groupsOf(files, func(f *file, g *group) {
		if f.column(column).comparableLeaf() != nil {
			groups = append(groups, located{f, g})
		}
	})
	slices.SortStableFunc(groups, func(a, b located) int { return strings.Compare(a.opened.Path, b.opened.Path) })
	if len(groups) == 0 {
		return s
	}
	seen, fullest := min(len(groups), summarizedGroups), groups[0]
	lows, highs := map[vector.Value]bool{}, map[vector.Value]bool{}
	var rows float64
	for i := range seen {
		c := groups[i*(len(groups)-1)/max(seen-1, 1)]
		f := c.opened
		l := f.column(column).comparableLeaf()
		statistics := &c.group.Chunks[l.Index].Statistics
		low, high := f.bounds(l, statistics, as)
		if format.CompareBound(s.Least, low, 1) > 0 && !low.Null {
			s.Least = low
		}
		if format.CompareBound(s.Most, high, -1) < 0 && !high.Null {
			s.Most = high
		}
		lows[low], highs[high] = true, true
		s.Nulls, rows = s.Nulls+float64(min(max(statistics.NullCount, 0), c.group.Rows)), rows+float64(c.group.Rows)
		if c.group.Rows > fullest.group.Rows {
			fullest = c
		}
	}
	s.Nulls /= rows
	// Groups that each hold every value have the same bounds. The more their bounds differ, the fewer values they share.
	spread := float64(len(lows)+len(highs)) / 2
	if spread > 0.75*float64(seen) {
		spread *= float64(len(groups)) / float64(seen) * float64(d.count()) / float64(len(files))
	}
	f := fullest.opened
	s.Distinct = spread * float64(f.distinctValues(ctx, &fullest.group.Chunks[f.column(column).comparableLeaf().Index]))
	return s
}

// distinctValues returns how many values the footer or the dictionary says that a chunk has, or 0.
func (f *file) distinctValues(ctx context.Context, c *chunk) int64 {
	if c.Statistics.DistinctCount > 0 || !c.AllCoded || f.IsRemote() {
		return max(c.Statistics.DistinctCount, 0)
	}
	r, err := f.OpenRandom(ctx)
	if err != nil {
		return 0
	}
	defer r.Close()
	data := make([]byte, usualHeaderSize)
	n, _ := r.ReadAt(data, c.Start) // too few bytes will not decode
	var header meta.PageHeader
	if _, err := decodeThrift(data[:n], &header); err != nil {
		return 0
	}
	return int64(max(header.DictionaryPageHeader.V.NumValues, 0))
}
