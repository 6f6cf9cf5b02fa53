package csv

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/infer"
	"github.com/mrql/mrql/formats/input"
	"github.com/mrql/mrql/formats/records"
	"github.com/mrql/mrql/internal/system/interrupt"
)

// shapeRows is how many rows decide the dialect and the header.
const shapeRows = 100

// familiarRows is how many are enough of a file that starts as an earlier one does, and has no quotes or comments.
const familiarRows = 20

// hiveDelimiter parts the fields of Hive's text tables, which have no header and no quotes.
const hiveDelimiter = "\x01"

// shape is the first rows of a file as one dialect cuts them.
type shape struct {
	dialect
	meter  *interrupt.Meter
	data   []byte
	rows   []row // without blank lines and comments
	flaw   flaw  // that ended the rows early
	flawAt int
	width  int  // the commonest number of fields
	top    int  // the first row below any title
	header bool // the top row holds names

	commented bool  // comments were left out of the rows
	ambiguity error // about the quotes
}

type row struct {
	fields        []field
	start, next   int
	filled, reach int
	afterGap      bool // a blank line or one of bare separators comes just before
	ruled         bool // a rule of dashes comes just after
}

// bestShape returns the likeliest reading of the lines from a place on.
func (s *settings) bestShape(path, delimiter string, data []byte, at int, whole bool, sibling *layout) *shape {
	usual := ","
	switch input.Extension(path) {
	case ".tsv", ".tab":
		usual = "\t"
	case ".psv":
		usual = "|"
	}
	if sibling != nil {
		usual = sibling.Delimiter
	} else if length, _ := records.CutLine(data[at:]); bytes.Contains(data[at:at+max(length, 0)], []byte(hiveDelimiter)) {
		usual = hiveDelimiter
	}
	best := s.cutShape(cmp.Or(delimiter, usual), data, at, whole)
	s.findHeader(best, sibling, true)
	if delimiter != "" || usual == hiveDelimiter || sibling != nil && best.repeats(sibling, best.top) && len(sibling.Names) > 1 {
		return best
	}
	// Where all else is equal, commas are the likeliest to be inside values.
	for _, other := range []string{"\t", ";", ",", "|"} {
		if other == usual || other[0] == s.Quote || !bytes.Contains(data[at:], []byte(other)) {
			continue
		}
		candidate := s.cutShape(other, data, at, whole)
		s.findHeader(candidate, sibling, false)
		if candidate.splits() && 2*candidate.evenness() >= 1 && (!best.splits() || candidate.beats(best)) {
			best = candidate
		}
	}
	// Hive does not escape a line break, so one in the first value leaves the first line without a delimiter.
	if !best.splits() && s.byHive && bytes.Contains(data[at:], []byte(hiveDelimiter)) {
		best = s.cutShape(hiveDelimiter, data, at, whole)
		s.findHeader(best, sibling, false)
	}
	// R's write.table parts quoted names with spaces.
	if !best.splits() && bytes.HasPrefix(data[at:], []byte(`"`)) && bytes.Contains(data[at:nextLine(data, at)], []byte(`" "`)) {
		best = s.cutShape(" ", data, at, whole)
		s.findHeader(best, sibling, false)
	}
	return best
}

// walk passes each record from a place on to visit, until that returns false or a quote is flawed.
func (d *dialect) walk(data []byte, at int, visit func(fields []field, start, next int) bool) (_ flaw, flawAt int) {
	var fields []field
	for at < len(data) {
		if d.isComment(data[at:]) {
			at = nextLine(data, at)
			continue
		}
		record, next, flaw := d.cut(fields[:0], data, at)
		if flaw != sound {
			return flaw, next
		}
		if !visit(record, at, next) {
			break
		}
		fields, at = record, next
	}
	return sound, 0
}

func (d *dialect) cutsCleanly(data []byte, at int, whole bool) bool {
	flaw, _ := d.walk(data, at, func([]field, int, int) bool { return true })
	return flaw == sound || flaw == unclosedQuote && !whole
}

func newShape(d dialect, given *settings, data []byte, at int, whole bool) *shape {
	s := &shape{dialect: d, meter: given.meter, data: data}
	gap, widths := false, map[int]int{}
	var all []field
	most := shapeRows
	if given.familiar {
		most = familiarRows
	}
	s.flaw, s.flawAt = d.walk(data, at, func(fields []field, start, next int) bool {
		s.meter.Spend(next - start)
		count, reach := filled(fields)
		if isBlank(fields, data) || count == 0 && !fields[0].quoted && len(s.rows) > 0 {
			gap = true
			return true
		}
		if n := len(s.rows); given.extras != keepExtras && n > 0 {
			if given.guessComments && looksLikeComment(data[start:]) && len(fields) != s.width {
				s.commented = true
				return true
			}
			if line := data[start:next]; isRule(line) && 2*len(line) > s.rows[n-1].next-s.rows[n-1].start {
				s.rows[n-1].ruled = true
				return true
			}
		}
		if all == nil {
			rows := min(most, 1+(len(data)-start)/(next-start))
			all, s.rows = make([]field, 0, rows*len(fields)), make([]row, 0, rows)
		}
		all = append(all, fields...)
		s.rows, gap = append(s.rows, row{all[len(all)-len(fields):], start, next, count, reach, gap, false}), false
		if widths[len(fields)]++; widths[len(fields)] >= widths[s.width] {
			s.width = len(fields)
		}
		return len(s.rows) < most && len(fields) <= format.MaxColumns
	})
	if s.flaw == unclosedQuote && !whole && len(s.rows) > 0 {
		s.flaw = sound
	}
	return s
}

// body returns the rows that hold values.
func (s *shape) body() []row {
	if s.header {
		return s.rows[s.top+1:]
	}
	return s.rows[s.top:]
}

// reach returns how many fields hold a value in any row from a place on.
func (s *shape) reach(at int) (most int) {
	s.walk(s.data, at, func(fields []field, _, _ int) bool {
		_, reach := filled(fields)
		most = max(most, reach)
		return true
	})
	return most
}

func (s *shape) text(f field) string {
	if f.escaped {
		return string(s.appendUnescaped(nil, f.in(s.data)))
	}
	return string(f.in(s.data))
}

func (s *shape) look(f field) infer.Look {
	const steps = 32
	s.meter.Spend(steps)
	return infer.LookOf(f.in(s.data))
}

// repeats reports whether a row is the header of another file.
func (s *shape) repeats(other *layout, index int) bool {
	return other != nil && other.HasHeader && index < len(s.rows) && s.rows[index].reach == len(other.Names) &&
		slices.EqualFunc(s.rows[index].fields[:len(other.Names)], other.Names, func(f field, name string) bool {
			return strings.EqualFold(s.text(f), name)
		})
}

func (s *shape) splits() bool { return len(s.rows) > 0 && len(s.rows[s.top].fields) > 1 }

// evenness returns the share of rows that are as wide as the top one, separators at the end aside.
func (s *shape) evenness() float64 {
	if s.namesRows() {
		return 1
	}
	top, even, all := s.rows[s.top], 0, len(s.rows)-s.top
	for _, r := range s.rows[s.top:] {
		if len(r.fields) >= top.reach && r.reach <= len(top.fields) && len(r.fields) > 1 {
			even++
		}
	}
	if s.flaw != sound {
		all++
	}
	return float64(even) / float64(all)
}

// tidiness returns the share of cells that are quoted, numbers or dates, as few are when cut in the wrong places.
func (s *shape) tidiness() float64 {
	wellQuoted, all := 0, 0
	for _, r := range s.rows[s.top:] {
		for _, f := range r.fields {
			if all++; f.quoted || s.look(f) != infer.Word {
				wellQuoted++
			}
		}
	}
	return float64(wellQuoted) / float64(all)
}

// beats reports whether s is a likelier reading than other. Both split their rows.
func (s *shape) beats(other *shape) bool {
	if order := cmp.Or(cmp.Compare(s.evenness(), other.evenness()), cmp.Compare(other.top, s.top)); order != 0 {
		return order > 0
	}
	if other.Delimiter == "\t" || s.Delimiter == "\t" {
		return s.Delimiter == "\t"
	}
	order := cmp.Or(cmp.Compare(s.tidiness(), other.tidiness()), cmp.Compare(s.width, other.width))
	return order > 0 || order == 0 && s.Delimiter == ";" && s.tidiness() > 0
}
