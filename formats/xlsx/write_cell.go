package xlsx

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/mrql/mrql/internal/values/calendar"
	"github.com/mrql/mrql/vector"
)

// What a cell can hold.
const (
	maxCharacters        = 32767
	minNumber, maxNumber = 2.2251e-308, 9.99999999999999e307
	// Spreadsheets disagree on the dates before March 1900.
	firstDate = epoch1900 + falseLeapDay + 1
)

var errNotUTF8 = errors.New("is not UTF-8, as Excel requires; give the reader's option encoding")

// addCell completes a cell's open tag with a value, which is text if a number would not be exact, and widens its column to fit.
func (s *sheetWriter) addCell(column int, v *vector.Vector, row int) (err error) {
	const widestText = 60 // the rest is still in the cell, but a number that does not fit would show as ####
	var text []byte
	switch v.Type.Kind {
	case vector.Varchar:
		text = v.Text(row)
	case vector.Boolean:
		s.xml = append(strconv.AppendInt(append(s.xml, ` t="b"><v>`...), v.Ints[row], 10), "</v></c>"...)
		s.widths[column] = max(s.widths[column], textWidth([]byte("FALSE")))
		return nil
	default:
		start := append(s.xml, "><v>"...)
		if xml, exact := appendNumber(start, v, row); exact {
			s.widths[column] = max(s.widths[column], s.numberWidth(column, v, row, len(xml)-len(start)))
			s.xml = append(xml, "</v></c>"...)
			return nil
		}
		s.shown = v.AppendText(s.shown[:0], row)
		text = s.shown
	}
	if 2*len(text) > s.widths[column] && s.widths[column] < widestText {
		s.widths[column] = max(s.widths[column], min(textWidth(text), widestText))
	}
	s.xml, err = appendText(s.xml, text)
	return err
}

// numberWidth returns the characters that a number shows as, of which some are stored.
func (s *sheetWriter) numberWidth(column int, v *vector.Vector, row, stored int) int {
	switch kind := v.Type.Kind; {
	case s.patterns[column] != nil:
		s.shown = s.patterns[column].Append(s.shown[:0], v, row)
		return textWidth(s.shown)
	case kind == vector.Double:
		return min(stored, excelDigits+len("-0.")) // the format General rounds to fit
	case kind == vector.Interval:
		micros, _ := v.Interval(row).Length().Small()
		return len(strconv.AppendInt(s.shown[:0], micros/calendar.Hour, 10)) + len(":00:00")
	case kind.IsNumber():
		return stored
	}
	return len(formatCode(v.Type))
}

// textWidth returns about how many digits are as wide as a text.
func textWidth(text []byte) int {
	const firstWide = 0x2E80 // East Asian scripts and emoji follow
	thirds := 0
	for _, r := range string(text) {
		switch {
		case r >= firstWide:
			thirds += 6
		case 'A' <= r && r <= 'Z', r == 'm', r == 'w', r == '%', r == '@':
			thirds += 4
		default:
			thirds += 3
		}
	}
	return (thirds + 2) / 3
}

func appendNumber(dst []byte, v *vector.Vector, row int) (_ []byte, exact bool) {
	switch v.Type.Kind {
	case vector.BigInt, vector.Decimal:
		x := v.Decimal(row)
		return v.AppendText(dst, row), x.Fits(excelDigits) || significantDigits(x.Abs().Append(nil, 0), int(v.Type.Scale)) <= excelDigits
	case vector.Double:
		size := math.Abs(v.Floats[row])
		return strconv.AppendFloat(dst, v.Floats[row], 'G', -1, 64), size == 0 || size >= minNumber && size <= maxNumber
	case vector.Date:
		return strconv.AppendInt(dst, v.Ints[row]-epoch1900, 10), v.Ints[row] >= firstDate
	case vector.Timestamp, vector.TimestampTZ, vector.TimestampNS, vector.TimestampTZNS:
		// A cell has no zone, so it cannot tell apart the two times of an hour that repeats.
		instant, nanos := v.Type.Kind.Micros(v.Ints[row])
		micros := v.Type.Zone.Local(instant)
		return strconv.AppendFloat(dst, float64(micros/1000-epoch1900*dayMillis)/dayMillis, 'f', -1, 64),
			micros >= firstDate*calendar.Day && micros%1000 == 0 && nanos == 0 && v.Type.Zone.Instant(micros) == instant
	case vector.Time: // 24:00 would show as 00:00
		return strconv.AppendFloat(dst, float64(v.Ints[row])/calendar.Day, 'f', -1, 64), v.Ints[row] < calendar.Day && v.Ints[row]%1000 == 0
	case vector.Interval: // a negative one would show as ####
		x := v.Interval(row)
		micros, small := x.Length().Small()
		return strconv.AppendFloat(dst, float64(micros/1000)/dayMillis, 'f', -1, 64),
			x.Months == 0 && small && micros >= 0 && micros <= calendar.MaxDate*calendar.Day && micros%1000 == 0
	}
	return dst, false
}

// significantDigits counts some digits, without the zeros that end their fraction.
func significantDigits(digits []byte, scale int) int {
	return max(len(bytes.TrimRight(digits, "0")), len(digits)-scale)
}

func appendText(dst, text []byte) ([]byte, error) {
	if !utf8.Valid(text) {
		return dst, errNotUTF8
	}
	if len(text) > maxCharacters {
		length := 0
		for _, r := range string(text) {
			length += utf16.RuneLen(r)
		}
		if length > maxCharacters {
			return dst, fmt.Errorf("has %d characters, and an Excel cell holds %d; shorten it with left", length, maxCharacters)
		}
	}
	return append(appendEscaped(append(dst, ` t="inlineStr"><is><t xml:space="preserve">`...), text), "</t></is></c>"...), nil
}

// appendEscaped appends UTF-8 as the text of an element or an attribute.
func appendEscaped(dst, text []byte) []byte {
	from := 0
	for i, r := range string(text) {
		switch {
		case r == '<' || r == '>' || r == '&' || r == '"' || r == '\r':
			dst = append(strconv.AppendInt(append(append(dst, text[from:i]...), "&#"...), int64(r), 10), ';')
		case r < ' ' && r != '\t' && r != '\n', r == 0xFFFE || r == 0xFFFF, r == '_' && startsEscape(text[i:]):
			dst = fmt.Appendf(append(dst, text[from:i]...), "_x%04X_", r) // Excel's way to write what XML cannot hold
		default:
			continue
		}
		from = i + utf8.RuneLen(r)
	}
	return append(dst, text[from:]...)
}

func startsEscape(text []byte) bool {
	const size = len("_x0000")
	return len(text) > size && text[1] == 'x' && len(bytes.Trim(text[2:size], "0123456789abcdefABCDEF")) == 0
}
