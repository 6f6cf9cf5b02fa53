package xlsx

import (
	"bytes"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/mrql/mrql/internal/values/calendar"
)

// display is what a cell's format makes of its number.
type display uint8

const (
	asNumber  display = iota
	asBoolean         // as LibreOffice may save one
	asText
	asDate
	asTimestamp
	asClock   // a time of day
	asMinutes // and seconds, without hours
	asElapsed // hours, without a limit
)

const booleanCode = `"TRUE";"TRUE";"FALSE"`

func builtInDisplay(id int) display {
	within := func(first, last int) bool { return id >= first && id <= last }
	switch {
	case id == 49:
		return asText
	case id == 22 || id == 77:
		return asTimestamp
	case id == 46 || id == 79:
		return asElapsed
	case id == 45 || id == 47 || id == 78 || id == 80:
		return asMinutes
	case within(18, 21), within(32, 35), within(55, 56), within(75, 76):
		return asClock
	case within(14, 17), within(27, 36), within(50, 58), within(71, 81):
		return asDate
	}
	return asNumber
}

// customDisplay goes by the letters of a format code that are not literal text.
func customDisplay(code string) display {
	var letters []byte
	code = strings.ToLower(code)
	for i := 0; i < len(code) && code[i] != ';'; i++ {
		switch code[i] {
		case '\\', '_', '*':
			i++
		case '"':
			text, _, _ := strings.Cut(code[i+1:], `"`)
			i += len(text) + 1
		case '[':
			inside, _, _ := strings.Cut(code[i+1:], "]")
			if i += len(inside) + 1; inside != "" && strings.Trim(inside, "hms") == "" {
				return asElapsed
			}
		default:
			letters = append(letters, code[i])
		}
	}
	has := func(some string) bool { return strings.ContainsAny(string(letters), some) }
	switch clock := has("hs"); {
	case strings.EqualFold(code, booleanCode):
		return asBoolean
	case code == "@":
		return asText
	case has("#?") || has("0") && !strings.Contains(string(letters), "s.0"): // digits, beside a unit that lacks its quotes
		return asNumber
	case has("yd") && clock:
		return asTimestamp
	case has("h"):
		return asClock
	case clock:
		return asMinutes
	case has("ymd"):
		return asDate
	}
	return asNumber
}

const (
	// excelDigits is how many digits of a number Excel keeps.
	excelDigits = 15
	// A number that is this short once rounded to those was typed so, and the rest is binary noise.
	typedDigits = 12

	dayMillis = calendar.Day / 1000
	// The dates of serial number 0. Excel counts a 29 February 1900, so its first two months are a day off.
	epoch1900, epoch1904 = -25569, -24107
	falseLeapDay         = 60
	longestClockSum      = 366 // in days
)

// appendStored appends a stored number as SQL would write the value that it stands for.
func appendStored(dst, stored []byte, d display, is1904 bool) ([]byte, traits) {
	if d <= asText {
		if spelled, ok := appendPlain(dst, stored); ok {
			return spelled, isNumber
		}
	} else if days, rest, ok := cutNumber(stored); ok && len(rest) == 0 && d == asDate {
		if spelled, ok := appendMoment(dst, float64(days), d, is1904); ok {
			return spelled, 0
		}
	}
	return appendParsed(dst, stored, d, is1904)
}

// appendParsed is appendStored without its fast paths.
func appendParsed(dst, stored []byte, d display, is1904 bool) ([]byte, traits) {
	x, err := strconv.ParseFloat(string(stored), 64)
	if err != nil || math.IsInf(x, 0) || math.IsNaN(x) {
		return append(dst, stored...), 0
	}
	if d > asText {
		// A format of the clock alone also shows sums of times, and timestamps.
		if d == asMinutes && x < longestClockSum || d == asClock && (x < 0 || x > 1) && x < longestClockSum {
			d = asElapsed
		}
		if spelled, ok := appendMoment(dst, x, d, is1904); ok {
			return spelled, isDuration.when(d == asElapsed)
		}
	}
	if len(bytes.Trim(stored, "-0123456789")) == 0 && stored[0] != '0' {
		return append(dst, stored...), isNumber // programs write integers that are longer than a spreadsheet would keep
	}
	if len(stored) <= excelDigits && !bytes.ContainsAny(stored, "eE") {
		return strconv.AppendFloat(dst, x, 'f', -1, 64), isNumber
	}
	return appendDenoised(dst, x), isNumber
}

// appendPlain spells a number from its digits alone, if it is short or clearly ends in noise.
func appendPlain(dst, stored []byte) (_ []byte, ok bool) {
	unsigned, _ := cutPrefix(stored, "-")
	point := len(unsigned)
	for i, b := range unsigned {
		if b == '.' && point == len(unsigned) {
			point = i
		} else if b-'0' > 9 {
			return dst, false
		}
	}
	if point == 0 || point > 1 && unsigned[0] == '0' {
		return dst, false
	}
	if len(stored) <= excelDigits {
		return append(dst, stored...), point == len(unsigned) || stored[len(stored)-1] > '0'
	}
	end := typedDigits + len(".") // of the digits that may have been typed
	if unsigned[0] == '0' {
		end = len(unsigned) - len(bytes.TrimLeft(unsigned, "0.")) + typedDigits
	}
	if point >= end || end > 20 || end+4 > len(unsigned) {
		return dst, false
	}
	// The nearest double is within two in the sixteenth digit.
	typed, noise := stored[:len(stored)-len(unsigned)+end], unsigned[end:end+4]
	if string(noise) <= "0002" {
		return append(dst, bytes.TrimSuffix(bytes.TrimRight(typed, "0"), []byte("."))...), true
	}
	typed = bytes.TrimRight(typed, "9")
	last := len(typed) - 1
	return append(append(dst, typed[:last]...), typed[last]+1), string(noise) >= "9997" && typed[last] != '.'
}

func appendDenoised(dst []byte, x float64) []byte {
	digits := digitsOf(x)
	if digits > excelDigits {
		var buffer [32]byte
		rounded, _ := strconv.ParseFloat(string(strconv.AppendFloat(buffer[:0], x, 'e', excelDigits-1, 64)), 64)
		if fewer := digitsOf(rounded); fewer <= typedDigits && !math.IsInf(rounded, 0) {
			x, digits = rounded, fewer
		}
	}
	// An exponent makes the column DOUBLE, as suits the results of division.
	if size := math.Abs(x); digits > excelDigits || size >= 1e21 || size < 1e-9 && x != 0 {
		return strconv.AppendFloat(dst, x, 'e', -1, 64)
	}
	return strconv.AppendFloat(dst, x, 'f', -1, 64)
}

func digitsOf(x float64) int {
	var buffer [32]byte
	mantissa := bytes.IndexByte(strconv.AppendFloat(buffer[:0], math.Abs(x), 'e', -1, 64), 'e')
	return max(mantissa-len("."), 1)
}

// appendISO spells a date or time in ISO 8601, as strict workbooks have them, like one that is stored as a number.
func appendISO(dst, stored []byte, d display) []byte {
	if t, err := time.Parse(time.TimeOnly, string(stored)); err == nil {
		return calendar.Interval{Micros: t.Round(time.Millisecond).UnixMicro() - t.Truncate(24*time.Hour).UnixMicro()}.Append(dst)
	}
	t, err := time.Parse("2006-01-02T15:04:05", string(stored))
	if err != nil {
		return append(dst, stored...)
	}
	micros := t.Round(time.Millisecond).UnixMicro()
	switch date, clock := calendar.Split(micros); {
	case d == asDate && clock == 0:
		return calendar.AppendDate(dst, date)
	case d == asClock && (date == epoch1900 || date == epoch1900+1):
		return calendar.Interval{Micros: clock}.Append(dst)
	}
	return calendar.AppendTimestamp(dst, micros)
}

// appendMoment spells a number of days to the millisecond, which is as fine as Excel goes.
func appendMoment(dst []byte, days float64, d display, is1904 bool) (_ []byte, ok bool) {
	if math.Abs(days) > calendar.MaxDate-epoch1900+1 {
		return dst, false
	}
	micros := int64(math.Round(days*dayMillis)) * 1000
	serial, clock := calendar.Split(micros)
	date := serial + epoch1900
	switch {
	case d == asElapsed, d == asClock && micros <= calendar.Day, serial == 0 && clock != 0 && !is1904:
		return calendar.Interval{Micros: micros}.Append(dst), true
	case is1904:
		date = serial + epoch1904
	case serial == falseLeapDay:
		return append(dst, "1900-02-29"...), true
	case serial > 0 && serial < falseLeapDay:
		date++
	case serial == 0:
		return dst, false
	}
	if date < calendar.MinDate || date > calendar.MaxDate {
		return dst, false
	}
	if d == asDate && clock == 0 {
		return calendar.AppendDate(dst, date), true
	}
	return calendar.AppendTimestamp(dst, date*calendar.Day+clock), true
}
