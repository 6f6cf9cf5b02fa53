package logs

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/infer"
	"github.com/mrql/mrql/formats/lines"
	"github.com/mrql/mrql/formats/records"
	"github.com/mrql/mrql/vector"
)

// dating gives the dates of one file their years. A file may cover more than one, which only reading all of it can tell.
// That is done for a small file, for one whose dates go back at a few places, and if the user gives the year.
// Of any other, each line is checked.
type dating struct {
	Years years    // of the first lines
	Wraps []int64  // the offsets from which dates are a year later
	First monthDay // zero unless lines are checked against it
}

// datedSyntax is a syntax whose dates may lack their year.
type datedSyntax interface {
	// yearless returns the date of the line that has just matched, if it lacks its year.
	yearless() (monthDay, bool)
}

func (s *syslogSyntax) yearless() (monthDay, bool)      { return s.cursor.yearless(&s.time) }
func (s *applicationSyntax) yearless() (monthDay, bool) { return s.cursor.yearless(&s.time) }

func (c *cursor) yearless(s *stamp) (date monthDay, ok bool) {
	if s.lacksYear() && int(s.day.End) <= len(c.data) {
		date.Month, date.Day = c.monthAndDay(s)
	}
	return date, date.Month >= 1 && date.Month <= 12
}

// at returns the years of the line at an offset.
func (d *dating) at(offset int64) years {
	y := d.Years
	passed, _ := slices.BinarySearch(d.Wraps, offset+1)
	y.Year += passed
	return y
}

// passesYear reports whether a date is one that a file has just after it has gone on beyond its years.
func (d *dating) passesYear(date monthDay) bool {
	return d.Years.daysBetween(date, d.First) > daysBack && d.Years.daysBetween(date, monthDay{d.Years.Month, d.Years.Day}) > daysWrapped
}

var errPassesYear = errors.New("the dates have no year and go back by months here, so the log may cover more than one")

// dayFinder is a parser that notes where the date changes, and gives no rows.
type dayFinder struct {
	syntax  syntax
	spans   []vector.Span
	cutter  lines.Cutter
	dates   []monthDay
	offsets []int64
}

func (f *dayFinder) Parse(w records.Window) records.Result {
	for _, line := range f.cutter.Cut(w.Data) {
		if !f.syntax.match(f.spans, w.Data, line) {
			continue
		}
		if date, ok := f.syntax.(datedSyntax).yearless(); ok && (f.dates == nil || date != f.dates[len(f.dates)-1]) {
			f.dates, f.offsets = append(f.dates, date), append(f.offsets, w.Offset+int64(line.Start))
		}
	}
	return records.Result{Used: len(w.Data)}
}

func (*dayFinder) Start(int) int                    { return 0 }
func (*dayFinder) Cells(int, []int32, *infer.Texts) {}

// wraps returns where the dates go back by over half a year, and so on into the next. goesBack says that some go back
// by less, but by months. inDoubt says that a wrap would leave a gap of months in a log that has no other like it.
func (f *dayFinder) wraps(y years) (offsets []int64, goesBack, inDoubt bool) {
	const year, halfYear, manyDates = 365, 183, 10
	y = y.now()
	var longestGap int64
	disorders := 0
	for i := 1; i < len(f.dates); i++ {
		longestGap = max(longestGap, y.daysBetween(f.dates[i-1], f.dates[i]))
	}
	for i := 1; i < len(f.dates); i++ {
		back := y.daysBetween(f.dates[i], f.dates[i-1])
		// A line that is late, or whose clock was not yet set, leaves the others where they were.
		isStray := (back > daysWrapped || f.dates[i] == monthDay{1, 1}) && i+1 < len(f.dates) &&
			max(y.daysBetween(f.dates[i-1], f.dates[i+1]), y.daysBetween(f.dates[i+1], f.dates[i-1])) <= daysBack
		if back > halfYear && !isStray {
			offsets = append(offsets, f.offsets[i])
			inDoubt = inDoubt || back <= daysWrapped && len(f.dates) >= manyDates && year-back > 2*longestGap
		} else if back > daysBack {
			goesBack = true
			disorders += int(vector.Bit(!isStray))
		}
	}
	if disorders > len(offsets) { // the lines are not in order of time, so no step back starts a year
		return nil, true, false
	}
	return offsets, goesBack, inDoubt
}

// probe adds the dates at some places of a file.
func (f *dayFinder) probe(part *records.Part) error {
	const places, size = 16, 2 << 10
	handle, err := part.OpenHandle()
	if err != nil {
		return part.WrapError(err)
	}
	defer handle.Close()
	data := make([]byte, size)
	for i := range int64(places) {
		if _, err := handle.ReadAt(data, (part.Size-size)*(i+1)/places); err != nil {
			return part.WrapError(err)
		}
		_, lines, _ := bytes.Cut(data, []byte{'\n'})
		f.Parse(records.Window{Data: lines})
	}
	return nil
}

// datingOf returns the dating of a file with some first dates.
func (o *opening) datingOf(ctx context.Context, part *records.Part, l layout, dates []monthDay) (d dating, err error) {
	const small = 1 << 20
	if d.Years = fitYears(dates, part.Modified(), o.year); dates == nil {
		return d, nil
	}
	f := &dayFinder{syntax: l.newSyntax(), spans: make([]vector.Span, l.width()), dates: slices.Compact(slices.Clone(dates))}
	f.offsets = make([]int64, len(f.dates))
	isFixed := !part.IsPipe() && part.AppendOnly == nil
	readsAll := isFixed && (part.Size <= small || o.year != 0)
	if isFixed && !readsAll && part.Seekable() && !part.IsRemote() {
		if err := f.probe(part); err != nil {
			return d, err
		}
	}
	wraps, goesBack, _ := f.wraps(d.Years)
	switch {
	case part.Whole:
		f.dates, f.offsets = nil, nil
		f.Parse(part.Sample(0))
	case readsAll || isFixed && (wraps != nil || goesBack):
		f.dates, f.offsets = nil, nil
		if err := part.Read(ctx, f); err != nil {
			return d, err
		}
	default:
		d.First, f.dates = dates[0], nil
	}
	if f.dates != nil {
		d.Years = fitYears(f.dates, part.Modified(), o.year)
		var inDoubt bool
		if d.Wraps, goesBack, _ = f.wraps(d.Years); d.Wraps != nil && o.year == 0 { // the last lines are the ones near the file's time
			d.Years = fitYears(nil, part.Modified(), 0).now()
			d.Wraps, goesBack, inDoubt = f.wraps(d.Years)
			d.Years.Year -= len(d.Wraps)
		}
		if inDoubt {
			return d, part.WrapError(errors.New("its dates have no year and go back by months; if they are in order, give the year of the first line, as in year => 2024, and else read its parts as files of their own"))
		}
	}
	if goesBack {
		o.spec.Notice(format.Printable(part.Path) + " has dates without a year that go back by months; they are taken to be out of order, and not of the next year")
	}
	return d, nil
}
