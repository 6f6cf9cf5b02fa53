package orc

import (
	"context"
	"math"
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/internal/values/calendar"
	"github.com/mrql/mrql/internal/values/decimal"
	"github.com/mrql/mrql/vector"
)

// The versions of Java's writer from which statistics are right. Other writers start at the second.
const (
	textsFixed      = 1 // HIVE-8732
	timestampsFixed = 6 // ORC-135
	decimalsFixed   = 7 // ORC-517
)

// summarize reads a node's statistics of some rows. The bounds are in the node's own type.
// If the writer's zone is not known to be UTC, those of timestamps are a day wider.
func (f *file) summarize(n *node, m message, rows int64, as reading, inUTC bool) (s format.Summary) {
	s = format.Summary{Values: -1, Least: vector.NullValue(n.Type), Most: vector.NullValue(n.Type)}
	// Some writers that keep no statistics write zeros.
	if values := m.count(1); !m.valid() || !m.has(1) || values > rows || values == 0 && m.count(10) == 0 {
		return s
	}
	if s.Values = m.count(1); s.Values == 0 || as.Type.Kind.HasBytes() && as.Type != n.Type {
		return s
	}
	least, most := f.bound(n, m, 0, inUTC), f.bound(n, m, 1, inUTC)
	if !least.Null && !most.Null && format.CompareBound(least, most, 1) <= 0 {
		s.Least, s.Most = least, most
		s.Exact = as.Type == n.Type && (n.Kind.isInteger() || n.Kind == dateKind || n.Kind == decimalKind && least.High == least.Int>>63 && most.High == most.Int>>63)
	}
	return s
}

// bound returns the lower bound for side 0 and the upper for side 1, or NULL.
func (f *file) bound(n *node, m message, side protowire.Number, inUTC bool) vector.Value {
	v, known := vector.Value{Type: n.Type}, false
	switch k := n.Kind; {
	case k.isInteger():
		v.Int, known = m.part(2).signed(1 + side)
		known = known && (n.Type.Kind == vector.BigInt || n.Type.Kind == vector.Timestamp && calendar.ValidTimestamp(v.Int))
	case k == dateKind:
		v.Int, known = m.part(7).signed(1 + side)
		known = known && calendar.FirstGregorianDate <= v.Int && v.Int <= calendar.MaxDate
	case k == floatKind || k == doubleKind:
		// A NaN spoils the bounds, and only the sum tells of one.
		bound, found := m.part(3).find(1 + side)
		total, summed := m.part(3).find(3)
		v.Float, known = math.Float64frombits(bound.number), found && summed && !math.IsNaN(math.Float64frombits(total.number))
		if k == floatKind {
			v.Float = decimal.AsPrinted(float32(v.Float))
		}
	case k == stringKind || k == varcharKind:
		bound, found := m.part(4).find(1 + side)
		if !found { // a long text is cut short
			bound, found = m.part(4).find(4 + side)
		}
		// Java replaces bytes that are not UTF-8, and C++ compares only up to a zero.
		v.Text = string(bound.data)
		known = found && f.Version >= textsFixed && !strings.ContainsAny(v.Text, "\x00\uFFFD")
	case k == decimalKind:
		x, scale, ok := decimal.Parse(m.part(6).part(1 + side))
		x, fits := x.Shift(int(n.Type.Scale) - scale)
		v.Int, v.High, known = int64(x.Lo), x.Hi, ok && fits && scale <= int(n.Type.Scale) && !n.Unbounded && (!f.ByJava || f.Version >= decimalsFixed)
	case k.isTimestamp():
		// Writers round a time before 1970 in several ways, and Java may use the wrong offset on the day that it changes.
		slack := int64(2 * calendar.Second)
		if !inUTC && k == timestampKind {
			slack += calendar.Day
		}
		millis, found := m.part(9).signed(3 + side)
		v.Int = millis*1000 + (2*int64(side)-1)*slack
		known = found && f.Version >= timestampsFixed && calendar.FirstDateOf1900*secondsInDay < millis/1000 && millis/1000 < lastSecond-2*secondsInDay
	}
	if !known {
		return vector.NullValue(n.Type)
	}
	return v
}

// ofStripe returns what a stripe's statistics say of a column.
func (f *file) ofStripe(s *stripe, column int, as reading) format.Summary {
	n := f.column(column)
	if n == nil {
		return format.Summary{Least: vector.NullValue(as.Type), Most: vector.NullValue(as.Type)}
	}
	var m message
	if s.Statistics != nil {
		m = s.Statistics[n.Field]
	}
	return f.summarize(n, m, s.Rows, as, false)
}

// rulesOut reports whether the statistics of some rows prove that none passes a condition.
func rulesOut(s format.Summary, rows int64, c format.Condition) bool {
	switch {
	case c.Relation == format.IsNull:
		return s.Values == rows
	case s.Values == 0:
		return true
	}
	return c.Relation != format.IsNotNull && c.FailsWithin(s.Least, s.Most, false)
}

// fits reports whether the schema or the statistics prove that a type holds every value of a column in a stripe.
func (f *file) fits(s *stripe, column int, as reading) bool {
	n := f.column(column)
	if n == nil || n.Type != as.Type || !n.mayConflict() {
		return n == nil || n.Type == as.Type
	}
	summary := f.ofStripe(s, column, as)
	return summary.Values == 0 || summary.Exact
}

// eachStripe visits the stripes of a scan's files, and says whether each may have a row that passes its conditions.
func (d *dataset) eachStripe(ctx context.Context, options format.ScanOptions, visit func(index int, f *file, stripe int, wanted bool)) error {
	readings := d.CurrentReadings()
	files := lists.Filter(format.Listed(options.Files, len(d.Files)), func(i int) bool { return d.Files[i].Groups > 0 })
	return d.eachFooter(ctx, files, func(index int, f *file) error {
		for i := range f.Stripes {
			s := &f.Stripes[i]
			if middle := (s.Start + s.FooterAt) / 2; options.To != 0 && (middle < options.From || middle >= options.To) {
				continue
			}
			visit(index, f, i, !slices.ContainsFunc(options.Conditions, func(c format.Condition) bool {
				return c.Column < len(readings) && rulesOut(f.ofStripe(s, c.Column, readings[c.Column]), s.Rows, c)
			}))
		}
		return nil
	})
}

// findSkipped holds the conditions against the row index of the claimed stripe.
func (r *reader) findSkipped() error {
	r.skipped = nil
	for _, c := range r.scan.options.Conditions {
		f := r.file
		if f.column(c.Column) == nil || r.claimed.Rows <= f.Stride {
			continue
		}
		if err := r.readStripeFooter(); err != nil {
			return err
		}
		index, err := r.stripe.rowIndex(f.column(c.Column))
		if err != nil {
			return err
		}
		r.skipped = vector.Extend(r.skipped, len(index))
		inUTC := r.stripe.zoneName == "UTC" || r.stripe.zoneName == "GMT"
		for i, entry := range index {
			rows := min(f.Stride, r.claimed.Rows-int64(i)*f.Stride)
			r.skipped[i] = r.skipped[i] || rulesOut(f.summarize(f.column(c.Column), entry.part(2), rows, r.scan.readings[c.Column], inUTC), rows, c)
		}
	}
	return nil
}

// RowGroups counts stripes.
func (d *dataset) RowGroups(options format.ScanOptions) (read, all int) {
	// The scan will meet any error again.
	_ = d.eachStripe(d.planning, options, func(_ int, _ *file, _ int, wanted bool) { read, all = read+int(vector.Bit(wanted)), all+1 })
	return read, all
}

// eachStripeOf reports whether the footers could be read.
func (d *dataset) eachStripeOf(files []int, visit func(f *file, s *stripe)) bool {
	options := format.ScanOptions{InputSplit: format.InputSplit{Files: files}}
	return d.eachStripe(d.planning, options, func(_ int, f *file, stripe int, _ bool) { visit(f, &f.Stripes[stripe]) }) == nil
}

func (d *dataset) Rows(files []int) (rows int64) {
	for _, i := range format.Listed(files, len(d.Files)) {
		rows += d.Files[i].Rows
	}
	return rows
}

func (d *dataset) summaries(files []int, column int, as reading) (all []format.Summary, readable bool) {
	readable = d.eachStripeOf(files, func(f *file, s *stripe) { all = append(all, f.ofStripe(s, column, as)) })
	return all, readable
}

func (d *dataset) Extremes(files []int, column int) (least, most vector.Value, known bool) {
	as := d.CurrentReadings()[column]
	all, readable := d.summaries(files, column, as)
	least, most, known = format.Extremes(all, as.Type)
	return least, most, known && readable
}

func (d *dataset) Cutoff(files []int, column int, rows int64, descending bool) (_ format.Condition, known bool) {
	all, _ := d.summaries(files, column, d.CurrentReadings()[column])
	return format.Cutoff(all, column, rows, descending)
}

// Statistics implements format.Summarized.
func (d *dataset) Statistics(ctx context.Context, column int) format.Statistics {
	as := d.CurrentReadings()[column]
	all := format.Statistics{Least: vector.NullValue(as.Type), Most: vector.NullValue(as.Type)}
	var fullest *stripe
	var holder *file
	const mostFiles = 24
	files := format.Spread(mostFiles, len(d.Files))
	d.eachStripeOf(files, func(f *file, s *stripe) {
		own := f.ofStripe(s, column, as)
		if own.Values >= 0 {
			all.Nulls += float64(s.Rows - own.Values)
		}
		if own.Least.Type == as.Type && !own.Least.Null && format.CompareBound(all.Least, own.Least, 1) > 0 {
			all.Least = own.Least
		}
		if own.Most.Type == as.Type && !own.Most.Null && format.CompareBound(all.Most, own.Most, -1) < 0 {
			all.Most = own.Most
		}
		if n := f.column(column); n != nil && n.Kind.isText() && !f.IsRemote() && (fullest == nil || s.Rows > fullest.Rows) {
			holder, fullest = f, s
		}
	})
	if all.Nulls /= float64(max(d.Rows(files), 1)); fullest != nil {
		all.Distinct = holder.distinctValues(ctx, fullest, holder.column(column))
	}
	return all
}

// distinctValues returns the size of a stripe's dictionary if that is likely to have all values, and else 0.
func (f *file) distinctValues(ctx context.Context, s *stripe, n *node) float64 {
	const leastUses = 8
	r, err := f.OpenRandom(ctx)
	if err != nil {
		return 0
	}
	defer r.Close()
	o, err := (&source{file: f, open: r}).openStripe(s)
	if err != nil || o.encodings[n.ID].dictionarySize > s.Rows/leastUses {
		return 0
	}
	return float64(o.encodings[n.ID].dictionarySize)
}
