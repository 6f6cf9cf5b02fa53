package csv

import (
	"bytes"
	"math"
	"slices"

	"github.com/mrql/mrql/formats/infer"
)

// number is a cell's value, and that of its last digit. unit is 0 if the cell is no number.
type number struct{ value, unit float64 }

// placedNumber is a number of a row.
type placedNumber struct {
	number
	column int
}

func numberOf(text []byte, decimalComma bool) (_ number, ok bool) {
	const longest = 64 // a longer run of digits is no amount, and costly to read
	if n := len(text); n > longest {
		return number{}, false
	} else if n > 0 && text[n-1] == '%' {
		text = bytes.TrimRight(text, " %")
	}
	value, scale, ok := infer.NumberOf(text, decimalComma)
	if !ok {
		return number{}, false
	}
	return number{value, math.Pow10(-scale)}, true
}

func (c *column) number(text []byte) number {
	if !c.HoldsNumbers || len(text) == 0 {
		return number{}
	}
	n, ok := numberOf(text, c.DecimalComma)
	if !ok {
		n, _ = numberOf(text, !c.DecimalComma)
	}
	return n
}

// sum is what a column's cells come to so far.
type sum struct {
	Total, Size float64 // size is the total without signs
	Least, Most float64
	Step        int64 // the greatest common divisor, in units of finestStep
	Count       int
}

// sumPages is the sums at some row. Copies share the pages that did not change between them, since a sheet may be wide and sparse.
type sumPages [][]sum

const sumsPerPage = 128

func (p sumPages) at(column int) *sum { return &p[column/sumsPerPage][column%sumsPerPage] }

const finestStep = 1e-6

func (s *sum) add(x float64) {
	step, rest := int64(min(math.Abs(x)/finestStep, 1<<52)+0.5), s.Step
	for rest != 0 {
		step, rest = rest, step%rest
	}
	s.Step = step
	if s.Count == 0 || x < s.Least {
		s.Least = x
	}
	if s.Count == 0 || x > s.Most {
		s.Most = x
	}
	s.Total, s.Size, s.Count = s.Total+x, s.Size+math.Abs(x), s.Count+1
}

// match is how well a row's numbers agree with what the other rows come to.
type match struct {
	compared, agreeing int // columns
	// digits is how many agree. A row that is data does as well about once in 10^digits.
	digits int
	near   bool // some number is too large for a row, though it may not be the sum
}

func (m match) holds() bool { return m.agreeing > 0 && (2*m.agreeing >= m.compared || m.digits >= 4) }

// isFarFrom reports, as it does of nearly every row, that compare would find no number to agree without a label.
func isFarFrom(numbers []placedNumber, sums []sum) bool {
	for _, x := range numbers {
		if s := &sums[x.column]; x.value != 0 && math.Abs(x.value-s.Total) <= s.Size*1e-12+x.unit {
			return false
		}
	}
	return true
}

// compare matches some numbers with the rows since the sums were as in before.
func compare(numbers []placedNumber, sums []sum, before sumPages, rows int, label label) (m match) {
	var seen []float64
	for _, x := range numbers {
		s := &sums[x.column]
		// A zero says something only of rows that cancel out, as a ledger's do.
		if x.value == 0 && (x.unit == 0 || label != totalWord || s.Size == 0 || math.Abs(s.Total) > s.Size*1e-13) {
			continue
		}
		want, count := s.Total-before.at(x.column).Total, s.Count-before.at(x.column).Count
		rounding := x.unit / 2
		switch m.compared++; {
		case label == meanWord:
			want /= float64(count)
		case label == countWord:
			want = float64(rows)
		case label == extremeWord && x.value < s.Most:
			want = s.Least
		case label == extremeWord:
			want = s.Most
		case label == statisticWord:
			continue
		case label != noLabel: // each row may have been rounded too
			rounding *= float64(1 + count)
		}
		off, noise := math.Abs(x.value-want), s.Size*1e-13
		nearly := 0.75
		if count < 5 { // one row among so few may well have most of their sum
			nearly = 0.95
		}
		// Where groups have their sums above them, the rows come to twice or three times the total.
		m.near = m.near || count > 0 && (x.value > s.Most || x.value < min(s.Least, 0)) &&
			(x.value/want >= nearly || math.Abs(2*x.value-want) <= noise || math.Abs(3*x.value-want) <= noise)
		if count == 0 || off > noise+min(rounding, math.Abs(x.value)/200) && (label != meanWord || off > rounding) {
			continue
		}
		// It says nothing to repeat one row, or to go on with a series that doubles.
		if m.agreeing++; count > 1 && (label > totalWord || x.value != s.Most && (x.value != 2*s.Most || count < 8)) {
			// Multiples of one price agree as easily as their counts do, and a column in proportion to another adds nothing.
			steps := math.Round(math.Abs(x.value) / max(float64(s.Step)*finestStep, x.unit))
			if label == meanWord {
				steps = math.Round(math.Abs(x.value) / x.unit)
			}
			if off > noise && label == noLabel {
				steps = min(steps, 99)
			}
			if !slices.Contains(seen, steps) {
				seen, m.digits = append(seen, steps), m.digits+int(math.Log10(steps+0.5))+1+min(count-2, 1)
			}
		}
	}
	return m
}
