package cells

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/mrql/mrql/internal/decimal"
	"github.com/mrql/mrql/vector"
)

// Verdict is how to read a column, and what to tell about it.
type Verdict struct {
	Reading
	Guessed bool        // unseen cells may call for another reading
	Mostly  vector.Kind // what a text column would be but for Example
	Example *Example    // for a text column, a cell that is not a number
}

const (
	strayAdvice     = "if it stands for a missing value, give it as nullstr"
	separatorAdvice = "say how numbers are written with decimal_separator => '.' or ','"
	percentAdvice   = "rtrim(x, '%')::DECIMAL gives the number before the sign"
	currencyAdvice  = "the column has more than one currency sign"
	digitsAdvice    = "no type holds all of the column's numbers exactly; types can make them DOUBLE"
	finerAdvice     = "a TIMESTAMP would drop digits after the microsecond; types can ask for that"
	letteredAdvice  = "it may be a code or a number with an exponent; types can make the column VARCHAR or DOUBLE"
	versionAdvice   = "as numbers, the versions 1.1 and 1.10 would be one; types can make the column a DECIMAL"
	unlistedAdvice  = "no format that was given fits it; give several as a list, as in dateformat => ['%d/%m/%Y', '%d-%b-%y']"
	dateAdvice      = "say how dates are written, as in dateformat => '%d/%m/%Y'"
	timestampAdvice = "say how times are written, as in timestampformat => '%d/%m/%Y %H:%M'"
)

var versionName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i:(^|[^a-z])ver(sion)?|^release)$|[a-z]Version$`)
})

// Decide picks the reading of a named column. declared is nil unless the user gave
// its type, and complete says that the evidence covers every cell.
func (e *Evidence) Decide(name string, rules *Rules, declared *Declaration, complete bool) Verdict {
	var v Verdict
	switch values := e.values(); {
	case declared != nil:
		v = e.obey(rules, declared)
	case rules.allText:
		v = e.text()
	case values == 0 && !e.has(isMissing):
		v.Guessed = true
	case values == 0:
		v = e.text()
		v.unsettled = true
	case e.has(isQuotedMarker) && e.has(isBare):
		// A writer that leaves values bare quotes NA to say that it is text.
		v = e.strayText(e.first[isQuotedMarker])
	case e.onlyNumbers():
		// No cell tells the version 1.10 from the price 1.10.
		if v = e.number(rules); v.Type.Scale > 1 && versionName().MatchString(name) {
			v = nearly(vector.Decimal, e.first[isMarked], versionAdvice)
		}
	case e.count[isNumber] == values:
		v = e.text()
		v.unsettled = true // a negative number would show that the plus signs are no codes
	case e.count[isDate] == values:
		v = e.date()
	case e.count[isBool] == values:
		v = Verdict{Reading: Reading{Type: vector.Boolean.Type()}, Guessed: true}
	default:
		v = e.strayText(nil)
	}
	if v.unsettled = v.unsettled && !complete; v.unsettled {
		// Only the rest of the column can tell, so its first use must ask for a survey.
		v.Type, v.Guessed, v.Mostly, v.Example = v.Mostly.Type(), true, vector.Null, nil
	}
	v.Guessed = v.Guessed && !complete
	v.rules, v.quotedMarkers = rules, v.Declared || !e.has(isBare)
	return v
}

func (e *Evidence) text() Verdict {
	example := earliest(e.first[isOther], e.first[isDate], e.first[isBool])
	if example == nil {
		example = advised(e.code(), "a leading zero or plus sign marks a code; types can make the column a number")
	}
	if example == nil {
		example = e.first[isMissing]
	}
	return Verdict{Reading: Reading{Type: vector.Varchar.Type()}, Example: example}
}

// strayText is the verdict on a column of mixed cells.
func (e *Evidence) strayText(stray *Example) Verdict {
	stray = earliest(stray, e.first[isOther], e.first[isBool])
	switch {
	case e.has(isPercent) && 2*(e.count[isNumber]+e.count[isPercent]) > e.values():
		return nearly(vector.Decimal, e.first[isPercent], percentAdvice)
	case e.has(hasDecimalComma) && 2*(e.count[isNumber]+e.count[hasDecimalComma]) > e.values():
		return nearly(vector.Decimal, e.first[hasDecimalComma], separatorAdvice)
	case e.has(isUnlisted) && 2*(e.count[isDate]+e.count[isUnlisted]) > e.values():
		return nearly(e.dateKind(), e.first[isUnlisted], unlistedAdvice)
	case e.code() != nil:
		return e.text()
	case 2*e.count[isNumber] > e.values():
		kind := vector.BigInt
		if e.has(isMarked) || e.has(isFloat) {
			kind = vector.Decimal
		}
		return nearly(kind, earliest(stray, e.first[isDate]), "")
	case 2*e.count[isDate] > e.values():
		return nearly(e.dateKind(), earliest(stray, e.first[isNumber]), "")
	}
	return e.text()
}

func nearly(kind vector.Kind, example *Example, advice string) Verdict {
	return Verdict{Reading: Reading{Type: vector.Varchar.Type()}, Mostly: kind, Example: advised(example, advice)}
}

func advised(example *Example, advice string) *Example {
	if example == nil {
		return nil
	}
	return &Example{example.Place, example.Text, advice}
}

// ownStyle returns the style that the column's numbers rule in by themselves,
// or else a cell that rules out the last one, or neither if both would do.
func (e *Evidence) ownStyle(rules *Rules) (*style, *Example) {
	switch styles := rules.styles(); {
	case len(styles) == 1:
		return styles[0], nil
	case e.has(isNotFirstStyle) && e.has(isNotSecondStyle):
		return nil, later(e.first[isNotFirstStyle], e.first[isNotSecondStyle])
	case e.has(isNotFirstStyle) && rules.Commas != DecimalComma:
		return nil, e.first[isNotFirstStyle]
	case e.has(isNotFirstStyle):
		return styles[1], nil
	case e.has(isNotSecondStyle), rules.Commas != DecimalComma && e.has(hasPoint):
		return styles[0], nil
	}
	return nil, nil
}

// digits returns the most digits before and after the point in a style.
func (e *Evidence) digits(rules *Rules, s *style) (whole, scale int) {
	i := max(slices.Index(rules.styles(), s), 0)
	return e.whole[i], e.scale[i]
}

func (e *Evidence) number(rules *Rules) Verdict {
	s, contrary := e.ownStyle(rules)
	if s == nil {
		s = rules.usual
	}
	switch {
	case contrary != nil:
		return nearly(vector.Decimal, contrary, separatorAdvice)
	case len(e.currencies) > 1:
		slices.SortFunc(e.currencies, func(a, b currency) int { return a.first.Compare(b.first.Place) })
		return nearly(vector.Decimal, e.currencies[1].first, currencyAdvice)
	case s == nil && e.has(isMarked):
		v := nearly(vector.Decimal, e.first[isMarked], separatorAdvice)
		v.unsettled = true
		return v
	case s == nil:
		s = &wholeStyle
	}
	v := Verdict{Reading: Reading{style: s, signed: e.has(hasPlus), Dressed: e.has(isDressed)}, Guessed: true}
	if len(e.currencies) == 1 {
		v.currency = e.currencies[0].sign
	}
	whole, scale := e.digits(rules, s)
	switch tooLong := whole+scale > decimal.MaxDigits; {
	case tooLong && scale == 0 && !e.has(isFloat):
		return Verdict{Reading: Reading{Type: vector.Varchar.Type()}, Example: advised(e.first[isHuge], digitsAdvice)}
	case (tooLong || e.has(isFloat)) && e.has(isLong):
		return nearly(vector.Double, e.first[isLong], digitsAdvice)
	case e.mayBeLetteredCodes():
		v = nearly(vector.Double, e.first[isBareExponent], letteredAdvice)
		v.unsettled = true
	case tooLong || e.has(isFloat):
		v.Type = vector.Double.Type()
	case scale > 0 || e.has(isHuge):
		v.Type = vector.DecimalType(scale)
	default:
		v.Type = vector.BigInt.Type()
	}
	return v
}

func (e *Evidence) dateKind() vector.Kind {
	if e.has(hasClock) {
		return vector.Timestamp
	}
	return vector.Date
}

// orders returns the orders of day and month that fit every date.
func (e *Evidence) orders() (orders uint8) {
	for order := range trait(2) {
		if !e.has(isNotDayFirst + order) {
			orders |= 1 << order
		}
	}
	return orders
}

func formatAdvice(kind vector.Kind) string {
	if kind == vector.Timestamp {
		return timestampAdvice
	}
	return dateAdvice
}

func (e *Evidence) date() Verdict {
	switch kind, orders := e.dateKind(), e.orders(); {
	case e.has(isVague):
		return nearly(kind, e.first[isVague], "a year of two digits needs %y; "+strings.Replace(formatAdvice(kind), "%Y", "%y", 1)+", or give a list of formats")
	case e.has(isInexact):
		return nearly(kind, e.first[isInexact], finerAdvice)
	case orders == 0:
		return nearly(kind, later(e.first[isNotDayFirst], e.first[isNotMonthFirst]), formatAdvice(kind))
	case orders == bothOrders && e.has(isTwoDates):
		v := nearly(kind, e.first[isTwoDates], "the day or the month may come first; "+formatAdvice(kind))
		v.unsettled = true
		return v
	default:
		return Verdict{Reading: Reading{Type: kind.Type(), orders: orders, Dressed: e.has(isDressed)}, Guessed: true}
	}
}

// obey gives a column the user's type. The cells still show how its values are spelled.
func (e *Evidence) obey(rules *Rules, declared *Declaration) Verdict {
	if declared.Type.Kind == vector.Varchar {
		return Verdict{Reading: Reading{Type: declared.Type, Declared: true}, Example: e.text().Example}
	}
	r := Reading{Type: declared.Type, Declared: true, openScale: declared.openScale, orders: e.orders()}
	if r.orders == 0 {
		r.orders = bothOrders
	}
	if r.style, _ = e.ownStyle(rules); r.style == nil {
		r.style = rules.usual
	}
	if r.style == nil {
		r.style = &style{'.', wholeStyle.thousands}
	}
	if r.openScale {
		_, scale := e.digits(rules, r.style)
		r.Type = vector.DecimalType(min(scale, decimal.MaxDigits))
	}
	return Verdict{Reading: r, Guessed: r.openScale}
}
