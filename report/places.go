package report

import (
	"bytes"
	"iter"

	"github.com/mrql/mrql/vector"
)

const (
	// leastPlaces is how many places a DECIMAL keeps although they are zeros, as money does.
	leastPlaces = 2
	// mostZeroPadded is the most places to which doubles are filled with zeros. Longer ones were
	// not rounded, and zeros would claim their precision for the others too.
	mostZeroPadded = 4
)

// places is what the numbers of a column have needed so far. It only grows from page to page.
type places struct {
	of     vector.Type // of the values, or of the elements of lists
	inList bool
	digits int // after the point
}

func placesOf(t vector.Type) (p places) {
	for p.of = t; p.of.Kind == vector.List; p.inList = true {
		p.of = p.of.Element()
	}
	return p
}

// alignNumbers gives each column's numbers the places that they need, with their points in line. No value changes.
func (p *page) alignNumbers() {
	for i := range p.places {
		switch column := &p.places[i]; {
		case column.of.Kind == vector.Decimal && column.of.Scale > leastPlaces:
			p.trimDecimals(i, column)
		case column.of.Kind == vector.Double && !column.inList:
			p.padDoubles(i, column)
		}
	}
}

// sharedZeros returns how many zeros, up to most, all of some decimals end in.
func sharedZeros(v *vector.Vector, most int) int {
	var text []byte
	for row := 0; row < v.Len() && most > 0; row++ {
		if !v.IsNull(row) {
			text = v.AppendText(text[:0], row)
			most = min(most, len(text)-len(bytes.TrimRight(text, "0")))
		}
	}
	return most
}

// values yields the cells of a column that hold a value.
func (p *page) values(column int) iter.Seq[*cell] {
	return func(yield func(*cell) bool) {
		for i := column; i < len(p.cells); i += len(p.places) {
			if !p.cells[i].isMark && !yield(&p.cells[i]) {
				return
			}
		}
	}
}

// points yields where each fraction of a text starts, from the last.
func points(text []byte) iter.Seq[int] {
	return func(yield func(int) bool) {
		for at := bytes.LastIndexByte(text, '.'); at >= 0 && yield(at+1); {
			at = bytes.LastIndexByte(text[:at], '.')
		}
	}
}

func (p *page) trimDecimals(i int, column *places) {
	scale := int(column.of.Scale)
	column.digits = max(column.digits, leastPlaces)
	for c := range p.values(i) {
		for at := range points(p.textOf(*c)) {
			column.digits = max(column.digits, len(bytes.TrimRight(p.textOf(*c)[at:at+scale], "0")))
		}
	}
	zeros := scale - column.digits
	for c := range p.values(i) {
		for at := range points(p.textOf(*c)) {
			copy(p.textOf(*c)[at+column.digits:], p.textOf(*c)[at+scale:])
			c.end, c.width = c.end-zeros, c.width-zeros
		}
	}
}

func (p *page) padDoubles(i int, column *places) {
	// An exponent, NaN and the infinities have no point to line up.
	fraction := func(c *cell) (digits int, ok bool) {
		_, after, found := bytes.Cut(p.textOf(*c), []byte("."))
		return len(after), found && bytes.IndexByte(after, 'e') < 0
	}
	for c := range p.values(i) {
		if digits, ok := fraction(c); ok {
			column.digits = max(column.digits, digits)
		}
	}
	filler := byte('0')
	if column.digits > mostZeroPadded {
		filler = ' '
	}
	for c := range p.values(i) {
		if digits, ok := fraction(c); ok && digits < column.digits {
			start := len(p.text)
			p.text = append(p.text, p.textOf(*c)...)
			for range column.digits - digits {
				p.text = append(p.text, filler)
			}
			*c = cell{start: start, end: len(p.text), width: len(p.text) - start}
		}
	}
}
