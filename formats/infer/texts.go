// Package infer is the type inference of every reader. Evidence gathers what a
// column's cells look like, and Decide picks a Reading and a Profile from it.
// The Reading converts cells, refusing any that would have led to another
// choice. The Profile tells the planner which uses of the column are ambiguous.
package infer

import (
	"bytes"
	"slices"
	"unicode"

	"github.com/mrql/mrql/internal/values/calendar"
	"github.com/mrql/mrql/internal/values/decimal"
	"github.com/mrql/mrql/vector"
)

// Spare is the capacity that must follow the data of Texts, so that whole words can be read.
const Spare = 32

// Texts is the cells of a column as a file has them.
type Texts struct {
	*vector.Vector        // VARCHAR, and NULL where the file has nothing
	Quoted         []bool // empty if no cell was quoted

	// Memory for converting.
	rows   []int32
	number decimal.Number
	dates  dateCache
}

// TextsOf returns unquoted cells, for a few values that come from no file.
func TextsOf(values ...string) *Texts {
	t := &Texts{Vector: vector.New(vector.Varchar.Type(), len(values))}
	for i, value := range values {
		t.SetText(i, []byte(value))
	}
	t.Data = slices.Grow(t.Data, Spare)
	return t
}

func (t *Texts) isQuoted(i int) bool { return len(t.Quoted) != 0 && t.Quoted[i] }

// setNulls makes the cells that equal one of some words NULL.
func (t *Texts) setNulls(words []string, evenQuoted bool) {
	for _, word := range words {
		for i := range t.Spans {
			if string(t.Text(i)) == word && (evenQuoted || !t.isQuoted(i)) {
				t.SetNull(i)
			}
		}
	}
}

// spellsNull reports whether a cell is a usual way to write a missing number or date.
func spellsNull(text []byte) bool {
	return len(text) >= 2 && len(text) <= 4 &&
		(isWord(text, "na") || isWord(text, "n/a") || isWord(text, "null") || string(text) == `\N` || string(text) == "#N/A")
}

// spellsPlaceholder reports whether a cell is another way, too ambiguous to be taken for NULL unasked.
func spellsPlaceholder(text []byte) bool {
	if text[0] == '0' { // as MySQL writes no date
		return bytes.HasPrefix(text, []byte("0000-00-00"))
	}
	const longest = len("not applicable")
	if len(text) > longest {
		return false
	}
	if first := text[0] | 0x20; (first < 'a' || first > 'z') && text[0] != '#' {
		return !bytes.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
	}
	return slices.ContainsFunc(placeholders, func(word string) bool { return isWord(text, word) }) || len(bytes.Trim(text, "#")) == 0
}

var placeholders = []string{
	"none", "nil", "nat", "unknown", "missing", "undefined", "n.a.", "n.d.", "n/d", "tbd", "tba", "not available", "not applicable", "no data", "refused",
	"#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!",
}

func hasDigit(text []byte) bool { return slices.ContainsFunc(text, isDigit) }

// isWord compares a text with a lower-case word, ignoring case.
func isWord(text []byte, word string) bool {
	return len(text) == len(word) && text[0]|0x20 == word[0] && bytes.EqualFold(text, []byte(word))
}

func parseBool(text []byte) (value, ok bool) {
	value = isWord(text, "true")
	return value, value || isWord(text, "false")
}

func isDigit(b byte) bool { return b-'0' <= 9 }

// Look is what one cell seems to be, taken alone.
type Look uint8

// The looks of a cell.
const (
	Blank Look = iota // nothing, or a marker such as NA
	Word
	Number // codes with leading zeros too
	Date   // or a time of day
	Bool
)

// NumberOf returns about what a cell holds if it is a number with the given decimal separator and any unit, and how many digits follow that.
func NumberOf(text []byte, decimalComma bool) (value float64, scale int, ok bool) {
	s, point := decimal.PointStyle, byte('.')
	if decimalComma {
		s, point = decimal.CommaStyle, ','
	}
	if value, scale, ok = plainNumber(text, point); ok || !hasDigit(text) {
		return value, scale, ok
	}
	var n decimal.Number
	if !n.Scan(text, s) {
		var unit string
		if n, unit, ok = scanQuantity(text, s); !ok || !(units{}).has(unit, n.Marked) {
			return 0, 0, false
		}
	}
	value, ok = decimal.ParseFloat(n.Plain)
	return value, n.Scale, ok
}

// plainNumber quickly reads the usual spelling of a number that is not negative.
func plainNumber(text []byte, point byte) (value float64, scale int, ok bool) {
	if size := uint32(len(text)); size-1 < 8 && cap(text) >= 8 {
		if word := leading(digitsAt(text[:8], 0), size); decimal.NonDigits(word) == 0 {
			return float64(int64(decimal.JoinDigits(word))), 0, true
		}
	}
	digits, power := 0, 1
	for i, b := range text {
		if b == point && scale == 0 && i > 0 && i+1 < len(text) {
			scale = len(text) - 1 - i
			continue
		} else if b-'0' > 9 || i == 9 {
			return 0, 0, false
		}
		if digits = 10*digits + int(b-'0'); scale > 0 {
			power *= 10
		}
	}
	return float64(digits) / float64(power), scale, len(text) > 0 && len(text) < 10
}

// LookOf returns what a cell seems to be.
func LookOf(text []byte) Look {
	if len(text) == 0 || spellsNull(text) {
		return Blank
	}
	if _, ok := parseBool(text); ok {
		return Bool
	}
	if _, _, ok := plainNumber(text, '.'); ok {
		return Number
	}
	if !hasDigit(text) { // NaN and Inf are as likely to be names
		return Word
	}
	var n decimal.Number
	if n.Scan(text, decimal.PointStyle) || n.Scan(text, decimal.CommaStyle) {
		return Number
	}
	if calendar.Scan(text).Orders != 0 {
		return Date
	}
	return Word
}

// hasDouble reports whether some cell has all the digits of a DOUBLE.
func (t *Texts) hasDouble() bool {
	return slices.ContainsFunc(t.Spans, func(s vector.Span) bool {
		if s.Len() <= decimal.ExactDigits+1 {
			return false
		}
		// Counting the significant digits spares the numbers that R and Excel write a second parse.
		text := t.Data[s.Start:s.End]
		digits := bytes.TrimLeft(text, "-0.")
		return len(digits)-int(vector.Bit(bytes.IndexByte(digits, '.') >= 0)) > decimal.ExactDigits && !FitsOrigin(text, vector.Decimal)
	})
}
