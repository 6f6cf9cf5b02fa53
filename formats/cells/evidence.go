package cells

import (
	"bytes"
	"cmp"

	"github.com/mrql/mrql/vector"
)

// Place is where a cell's row starts.
type Place struct {
	File   int
	Offset int64
	Line   int64 // 0 if it would take reading the file again
}

// Compare orders places as the input does.
func (p Place) Compare(other Place) int {
	return cmp.Or(cmp.Compare(p.File, other.File), cmp.Compare(p.Offset, other.Offset))
}

// Example is a cell, kept to show the user.
type Example struct {
	Place
	Text   string
	Advice string
}

// trait is something that a cell can show. The first five exclude each other.
type trait uint8

const (
	isNumber trait = iota
	isDate
	isBool
	isCode // digits that a number would lose, as in 0460
	isOther

	isMissing      // a marker such as NA, or ""
	isQuotedMarker // "NA"
	isBare         // a value without quotes
	isDressed      // spelled as SQL would not
	isFloat        // an exponent, NaN or Infinity
	isBareExponent // nothing but digits around an E, as a code may have too
	hasSmallE
	isLong   // an integer that a DOUBLE would round
	isHuge   // an integer of over 64 bits
	isMarked // a point or comma in a number
	hasPoint
	hasPlus // an integer with a plus sign
	hasMinus
	isPercent       // a number but for its percent sign
	hasDecimalComma // a number, had the table been written in that style
	isNotFirstStyle // the traits for each of Rules.styles
	isNotSecondStyle
	isNotDayFirst // the traits for each order
	isNotMonthFirst
	isTwoDates // it differs between the orders
	hasClock
	isVague
	isUnlisted // a date, but in none of the user's formats
	isInexact
	traits
)

// Evidence is what the cells of a column have shown. It does not depend on
// how they were shared out before merging.
type Evidence struct {
	count        [traits]int64
	first        [traits]*Example
	whole, scale [2]int // the most digits before and after the point, in each style
	currencies   []currency
}

type currency struct {
	sign  rune
	first *Example
}

func (e *Evidence) has(t trait) bool { return e.count[t] > 0 }

func (e *Evidence) values() int64 {
	return e.count[isNumber] + e.count[isDate] + e.count[isBool] + e.count[isCode] + e.count[isOther]
}

func (e *Evidence) onlyNumbers() bool {
	return e.has(isNumber) && e.count[isNumber] == e.values() && e.code() == nil
}

// code returns the first cell that a number would spoil. Beside negative numbers, +44 is only a number.
func (e *Evidence) code() *Example {
	if e.has(hasMinus) {
		return e.first[isCode]
	}
	return earliest(e.first[isCode], e.first[hasPlus])
}

// mayBeLetteredCodes reports whether only cells such as 2E3 make a column DOUBLE. Programs
// write an exponent with a sign or a point, and people type 1e6 among plain numbers.
func (e *Evidence) mayBeLetteredCodes() bool {
	bare := e.count[isBareExponent]
	typed := e.has(hasSmallE) && bare < e.count[isNumber]
	return bare > 0 && bare == e.count[isFloat] && !typed && !e.has(isMarked) && !e.has(hasMinus)
}

// observer adds cells to evidence.
type observer struct {
	*Evidence
	rules   *Rules
	styles  []*style
	place   func(row int) Place
	row     int
	text    []byte
	numeral numeral
	moments *recentMoments
}

// Observe adds cells, which come after those it has. place locates one of them.
func (e *Evidence) Observe(t *Texts, rules *Rules, place func(row int) Place) {
	t.setNulls(rules.nulls, true)
	o := observer{Evidence: e, rules: rules, styles: rules.styles(), place: place, moments: &t.moments}
	formatted := rules.formatted()
	data := t.Data[:cap(t.Data)]
	for o.row = range t.Spans {
		if t.IsNull(o.row) {
			continue
		}
		quoted := t.isQuoted(o.row)
		if o.text = t.Text(o.row); len(o.text) == 0 || isMarker(o.text) {
			o.note(isMissing, true)
			o.note(isQuotedMarker, quoted && len(o.text) > 0)
			continue
		}
		o.note(isBare, !quoted)
		switch {
		case formatted && o.date(): // first, since a format such as %Y%m%d claims numbers
		case o.plainNumber(data, t.Spans[o.row]):
		case len(o.text) == len("2026-01-31") && o.plainDate(data, t.Spans[o.row]):
		case !formatted && o.plainTimestamp(data, t.Spans[o.row]), o.plainBool(data, t.Spans[o.row]):
		case o.number(), !formatted && o.date():
		default:
			_, ok := parseBool(o.text)
			o.note(isBool, ok)
			o.note(isOther, !ok)
			o.note(isUnlisted, formatted && parseMoment(o.text).fits != 0)
			o.nearNumber()
		}
	}
}

// nearNumber notes a text that would sort wrongly by the alphabet.
func (o *observer) nearNumber() {
	if digits, ok := bytes.CutSuffix(o.text, []byte("%")); ok {
		digits = bytes.TrimRight(digits, " "+thinSpaces)
		o.note(isPercent, o.numeral.parse(digits, pointStyle) || o.numeral.parse(digits, commaStyle))
	} else if isDigit(o.text[len(o.text)-1]) && bytes.IndexByte(o.text, ',') >= 0 {
		o.note(hasDecimalComma, o.numeral.parse(o.text, commaStyle))
	}
}

// plainNumber is a short cut through number for the commonest cells.
func (o *observer) plainNumber(data []byte, span vector.Span) bool {
	if o.text[0] > '9' || o.styles[0].point != '.' {
		return false
	}
	whole, scale, ok := plainDigits(data, span)
	// Three digits after a point may be thousands in another style.
	if !ok || scale == 3 && len(o.styles) > 1 {
		return false
	}
	o.whole[0], o.scale[0] = max(o.whole[0], whole), max(o.scale[0], scale)
	o.note(hasMinus, o.text[0] == '-')
	if o.note(isNumber, true); scale == 0 {
		o.whole[1] = max(o.whole[1], whole)
		return true
	}
	o.note(isMarked, true)
	o.note(hasPoint, true)
	o.note(isNotSecondStyle, true)
	return true
}

func (o *observer) plainDate(data []byte, span vector.Span) bool {
	_, ok := isoDate(data, span.Start)
	o.note(isDate, ok)
	return ok
}

func (o *observer) plainTimestamp(data []byte, span vector.Span) bool {
	_, ok := isoTimestamp(data, span.Start, span.End)
	o.note(isDate, ok)
	o.note(hasClock, ok)
	return ok
}

func (o *observer) plainBool(data []byte, span vector.Span) bool {
	_, ok := plainBool(data, span)
	o.note(isBool, ok)
	return ok
}

func (o *observer) note(t trait, shown bool) {
	if shown {
		if o.count[t]++; o.count[t] == 1 {
			o.keep(t)
		}
	}
}

func (o *observer) keep(t trait) { o.first[t] = o.example() }

func (o *observer) example() *Example {
	const longest = 400
	return &Example{Place: o.place(o.row), Text: string(o.text[:min(len(o.text), longest)])}
}

func (o *observer) number() bool {
	if letter := o.text[0] | 0x20; letter >= 'a' && letter <= 'z' && letter != 'n' && letter != 'i' {
		return false
	}
	n := &o.numeral
	var fits [2]bool
	for i, s := range o.styles {
		// Without a point or comma the second style would only read the same again.
		if fits[i] = fits[0] && !n.marked || n.parse(o.text, *s); !fits[i] {
			continue
		}
		if n.code {
			o.note(isCode, true)
			return true
		}
		o.note(hasPlus, n.plus)
		o.whole[i], o.scale[i] = max(o.whole[i], n.whole), max(o.scale[i], n.scale)
		if i == 0 || !fits[0] {
			o.noteNumeral(n)
		}
	}
	if !fits[0] && !fits[1] {
		return false
	}
	o.note(isNotFirstStyle, !fits[0])
	o.note(isNotSecondStyle, !fits[1])
	return true
}

func (o *observer) noteNumeral(n *numeral) {
	o.note(isNumber, true)
	o.note(isDressed, n.dressed)
	o.note(isMarked, n.marked)
	o.note(hasPoint, n.marked && bytes.IndexByte(o.text, '.') >= 0)
	if o.note(isFloat, n.float); n.float && !n.named && !bytes.ContainsAny(o.text, "+-.,") {
		o.note(isBareExponent, true)
		o.note(hasSmallE, bytes.IndexByte(o.text, 'e') >= 0)
	}
	o.note(hasMinus, n.plain[0] == '-')
	if n.whole > exactDigits {
		o.note(isLong, n.isLongInteger())
		o.note(isHuge, !n.fitsBigInt())
	}
	if n.currency != 0 && o.currency(n.currency) == nil {
		o.currencies = append(o.currencies, currency{n.currency, o.example()})
	}
}

func (e *Evidence) currency(sign rune) *currency {
	for i := range e.currencies {
		if e.currencies[i].sign == sign {
			return &e.currencies[i]
		}
	}
	return nil
}

func (o *observer) date() bool {
	m := o.moments.of(o.text, o.rules)
	if m.fits == 0 {
		return false
	}
	o.note(isDate, true)
	o.note(isNotDayFirst, m.fits&(1<<dayFirst) == 0)
	o.note(isNotMonthFirst, m.fits&(1<<monthFirst) == 0)
	o.note(isTwoDates, m.fits == bothOrders && m.micros[dayFirst] != m.micros[monthFirst])
	o.note(hasClock, m.clock)
	o.note(isDressed, m.dressed)
	o.note(isVague, m.vague)
	o.note(isInexact, m.inexact)
	return true
}

// Merge adds the evidence of other cells of the column.
func (e *Evidence) Merge(other *Evidence) {
	for t := range traits {
		e.count[t] += other.count[t]
		e.first[t] = earliest(e.first[t], other.first[t])
	}
	for i := range e.whole {
		e.whole[i], e.scale[i] = max(e.whole[i], other.whole[i]), max(e.scale[i], other.scale[i])
	}
	for _, c := range other.currencies {
		if known := e.currency(c.sign); known != nil {
			known.first = earliest(known.first, c.first)
		} else {
			e.currencies = append(e.currencies, c)
		}
	}
}

func earliest(examples ...*Example) (first *Example) {
	for _, example := range examples {
		if example != nil && (first == nil || example.Compare(first.Place) < 0) {
			first = example
		}
	}
	return first
}

// later returns the second of two cells that contradict each other.
func later(a, b *Example) *Example {
	if earliest(a, b) == a {
		return b
	}
	return a
}
