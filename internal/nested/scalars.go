package nested

import (
	"bytes"
	"cmp"

	"github.com/mrql/mrql/internal/calendar"
	"github.com/mrql/mrql/internal/decimal"
	"github.com/mrql/mrql/vector"
)

// trait is something that a scalar can show. Those before isFloat exclude each other.
type trait uint8

const (
	isNumber trait = iota
	isBool
	isDate  // a string in ISO 8601
	isNamed // "NaN" or "Infinity", as valid JSON has to write them
	isText

	isFloat // an exponent, NaN or Infinity
	isLong  // an integer that a DOUBLE would round
	isHuge  // an integer of over 64 bits
	isVast  // beyond the range of a DOUBLE
	hasClock
	isInexact // finer than a microsecond
	traits
)

// exactDigits is how many digits a DOUBLE is sure to hold.
const exactDigits = 15

const (
	digitsAdvice = "no type holds all of these numbers exactly; a cast or types can make them DOUBLE"
	finerAdvice  = "a TIMESTAMP would drop digits after the microsecond; a cast or types can ask for that"
)

// scalars is what the scalars at one path have shown.
type scalars struct {
	count        [traits]int64
	first        [traits]*Example
	whole, scale int // the most digits before and after the point
}

func (s *scalars) has(t trait) bool { return s.count[t] > 0 }

func (s *scalars) total() int64 {
	return s.count[isNumber] + s.count[isBool] + s.count[isDate] + s.count[isNamed] + s.count[isText]
}

func (s *scalars) note(t trait, text []byte, at Place) {
	const longest = 400
	if s.count[t]++; s.count[t] == 1 {
		s.first[t] = &Example{Place: at, Text: string(text[:min(len(text), longest)])}
	}
}

func (s *scalars) addText(text []byte, at Place) {
	_, exact, ok := parseMoment(text)
	switch {
	case ok:
		if s.note(isDate, text, at); len(text) > dateLength {
			s.note(hasClock, text, at)
		}
		if !exact {
			s.note(isInexact, text, at)
		}
	case isNamedNumber(text):
		s.note(isNamed, text, at)
	default:
		s.note(isText, text, at)
	}
}

func (s *scalars) addNumber(text []byte, at Place) {
	s.note(isNumber, text, at)
	whole, scale, float := digitsOf(text)
	s.whole, s.scale = max(s.whole, whole), max(s.scale, scale)
	if float || whole > decimal.MaxDigits {
		if _, ok := decimal.ParseFloat(text); !ok {
			s.note(isVast, text, at)
		}
	}
	switch {
	case float:
		s.note(isFloat, text, at)
	case scale == 0 && whole > exactDigits:
		s.note(isLong, text, at)
		if _, ok := parseBigInt(text); !ok {
			s.note(isHuge, text, at)
		}
	}
}

// digitsOf counts the digits of a number before and after its point.
func digitsOf(number []byte) (whole, scale int, float bool) {
	start := int(vector.Bit(number[0] == '-'))
	end := skipDigits(number, start)
	if whole = end - start; peek(number, end) == '.' {
		scale = skipDigits(number, end+1) - end - 1
		end += scale + 1
	}
	return whole, scale, end < len(number)
}

func parseBigInt(number []byte) (int64, bool) {
	x, scale, ok := decimal.Parse(number)
	small, fits := x.Small()
	return small, ok && fits && scale == 0
}

func isNamedNumber(text []byte) bool {
	return string(text) == "NaN" || string(bytes.TrimPrefix(text, []byte("-"))) == "Infinity"
}

const dateLength = len("2026-01-31")

// parseMoment reads 2026-01-31, with or without a time after it.
func parseMoment(text []byte) (micros int64, exact, ok bool) {
	if len(text) < dateLength || text[4] != '-' || text[7] != '-' || !isDigit(text[0]) || !isDigit(text[9]) ||
		len(text) > dateLength && peek(text, dateLength+3) != ':' {
		return 0, false, false
	}
	if len(text) == len(plainMoment) || len(text) == len(plainMoment)+1 && text[len(plainMoment)] == 'Z' {
		if micros, ok = parsePlainMoment((*[len(plainMoment)]byte)(text)); ok {
			return micros, true, true
		}
	}
	return calendar.ParseTimestamp(text)
}

const plainMoment = "2026-01-31T09:30:00"

// parsePlainMoment is a short cut for the commonest timestamps.
func parsePlainMoment(text *[len(plainMoment)]byte) (micros int64, ok bool) {
	var highest byte
	pair := func(at int) int64 {
		tens, units := text[at]-'0', text[at+1]-'0'
		highest = max(highest, tens, units)
		return int64(tens)*10 + int64(units)
	}
	date, ok := calendar.Date(int(100*pair(0)+pair(2)), int(pair(5)), int(pair(8)))
	hour, minute, second := pair(11), pair(14), pair(17)
	return date*calendar.Day + hour*calendar.Hour + minute*calendar.Minute + second*calendar.Second,
		ok && highest <= 9 && hour < 24 && minute < 60 && second < 60 && (text[10] == 'T' || text[10] == ' ') && text[16] == ':'
}

func (s *scalars) merge(other *scalars) {
	for t := range traits {
		s.count[t] += other.count[t]
		s.first[t] = earliest(s.first[t], other.first[t])
	}
	s.whole, s.scale = max(s.whole, other.whole), max(s.scale, other.scale)
}

// Compare orders places as the input does.
func (p Place) Compare(other Place) int {
	return cmp.Or(cmp.Compare(p.File, other.File), cmp.Compare(p.Offset, other.Offset))
}

func earliest(examples ...*Example) (first *Example) {
	for _, example := range examples {
		if example != nil && (first == nil || example.Compare(first.Place) < 0) {
			first = example
		}
	}
	return first
}

// shape picks the narrowest type that holds every scalar.
func (s *scalars) shape() *Shape {
	dateKind := vector.Date
	if s.has(hasClock) {
		dateKind = vector.Timestamp
	}
	first := &s.first
	switch total := s.total(); {
	case total == 0:
		return Scalar(vector.Null.Type())
	case s.has(isNumber) && s.count[isNumber]+s.count[isNamed] == total:
		return s.numberShape()
	case s.count[isBool] == total:
		return Scalar(vector.Boolean.Type())
	case s.count[isDate] == total && s.has(isInexact):
		return texts(dateKind, first[isInexact], finerAdvice)
	case s.count[isDate] == total:
		return Scalar(dateKind.Type())
	case 2*s.count[isNumber] > total:
		kind := vector.BigInt
		if s.scale > 0 || s.has(isFloat) {
			kind = vector.Decimal
		}
		return texts(kind, earliest(first[isText], first[isBool], first[isDate]), "")
	case 2*s.count[isDate] > total:
		return texts(dateKind, earliest(first[isText], first[isBool], first[isNumber], first[isNamed]), "")
	}
	return texts(vector.Null, earliest(first[isText], first[isBool], first[isDate], first[isNamed]), "")
}

func (s *scalars) numberShape() *Shape {
	float := s.has(isFloat) || s.has(isNamed)
	switch tooLong := s.whole+s.scale > decimal.MaxDigits; {
	case tooLong && s.scale == 0 && !float:
		return texts(vector.Null, s.first[isHuge], digitsAdvice)
	case s.has(isVast), (tooLong || float) && s.has(isLong):
		return texts(vector.Double, earliest(s.first[isLong], s.first[isVast]), digitsAdvice)
	case tooLong || float:
		return Scalar(vector.Double.Type())
	case s.scale > 0 || s.has(isHuge):
		return Scalar(vector.DecimalType(s.scale))
	}
	return Scalar(vector.BigInt.Type())
}

func texts(mostly vector.Kind, example *Example, advice string) *Shape {
	return &Shape{Type: vector.Varchar.Type(), Mostly: mostly, Example: &Example{Place: example.Place, Text: example.Text, Advice: advice}}
}
