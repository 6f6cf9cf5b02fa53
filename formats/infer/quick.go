package infer

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/mrql/mrql/internal/kernels/simd"
	"github.com/mrql/mrql/internal/values/calendar"
	"github.com/mrql/mrql/internal/values/decimal"
	"github.com/mrql/mrql/vector"
)

// The loops of this file convert the listed rows eight bytes at a time, and
// return, in the same memory, those that are not spelled in the plainest way.
// They read past the end of a cell, by less than Spare.

const (
	eachByte = 0x0101010101010101
	zeros    = '0' * eachByte
)

// digitsAt returns eight bytes with the first lowest, and each digit as its value.
func digitsAt(data []byte, at uint32) uint64 {
	return binary.LittleEndian.Uint64(data[at:uint(at)+8]) ^ zeros
}

// leading moves the first n of 1 to 8 bytes to the end, with zeros before them.
func leading(word uint64, n uint32) uint64 { return word << ((64 - 8*n) & 63) }

// signAt returns 1 if there is a minus sign, else 0.
func signAt(data []byte, at uint32) uint32 { return uint32(vector.Bit(data[at] == '-')) }

func signed(value int64, sign uint32) int64 { return (value ^ -int64(sign)) + int64(sign) }

func decimals(values []int64, data []byte, spans []vector.Span, rows []int32, scale uint32, point byte) []int32 {
	// An integer may have a 19th digit, and then its sign tells whether it has wrapped.
	missed, maxWhole := rows[:0], decimal.MaxSmallPower-scale+uint32(vector.Bit(scale == 0))
	for _, i := range rows {
		digits, written, ok := plainDecimal(data, spans[i], point, maxWhole)
		if ok && written <= scale && (digits == 0 || (digits < 0) == (data[spans[i].Start] == '-')) {
			values[i] = digits * decimal.SmallPowers[scale-written]
		} else {
			missed = append(missed, i)
		}
	}
	return missed
}

// longIntegers reads 9 to 19 digits, as identifiers and clocks have, as three words that do not wait for each other.
func longIntegers(values []int64, data []byte, spans []vector.Span, rows []int32) []int32 {
	missed := rows[:0]
	for _, i := range rows {
		start, end := spans[i].Start, spans[i].End
		sign := signAt(data, start)
		if start += sign; end-start-9 > 19-9 || data[start] == '0' {
			missed = append(missed, i)
			continue
		}
		middle := min(end-start-8, 8)
		first := digitsAt(data, start) << (64 - 8*(end-start-8-middle))
		second, third := leading(digitsAt(data, end-8-middle), middle), digitsAt(data, end-8)
		value := int64(decimal.JoinDigits(first)*1e16 + decimal.JoinDigits(second)*1e8 + decimal.JoinDigits(third))
		if values[i] = signed(value, sign); value < 0 || decimal.NonDigits(first)|decimal.NonDigits(second)|decimal.NonDigits(third) != 0 {
			missed = append(missed, i)
		}
	}
	return missed
}

// mostlySmallScale is the largest scale at which a column's values are likely to fit 64 bits.
const mostlySmallScale = 12

// longDecimals takes values of any size.
func longDecimals(dst *vector.Vector, data []byte, spans []vector.Span, rows []int32, point byte) []int32 {
	missed := rows[:0]
	for _, i := range rows {
		if x, ok := decimal.ParsePlain(data[spans[i].Start:spans[i].End], point, int(dst.Type.Scale)); ok {
			dst.SetDecimal(int(i), x)
		} else {
			missed = append(missed, i)
		}
	}
	return missed
}

// plainDecimal reads -123.45 as its digits and scale. The digits are right only if there are at most 18.
func plainDecimal(data []byte, span vector.Span, point byte, maxWhole uint32) (digits int64, scale uint32, ok bool) {
	if span.Start == span.End {
		return 0, 0, false
	}
	sign := signAt(data, span.Start)
	text := data[span.Start+sign : span.End]
	value, whole := decimal.ReadDigits(text, 0, 0)
	at := whole
	if at+1 < len(text) && text[at] == point {
		scale = uint32(len(text) - at - 1)
		value, at = decimal.ReadDigits(text, at+1, value)
	}
	return signed(int64(value), sign), scale, at == len(text) && uint32(whole-1) < maxWhole && (whole == 1 || text[0] != '0')
}

// plainDigits only counts the digits that plainDecimal would read, before and after a point.
func plainDigits(data []byte, span vector.Span) (whole, scale int, ok bool) {
	start := span.Start + signAt(data, span.Start)
	at := skipDigits(data, start, span.End)
	if whole = int(at - start); at+1 < span.End && data[at] == '.' {
		scale, at = int(span.End-at-1), skipDigits(data, at+1, span.End)
	}
	return whole, scale, at == span.End && whole >= 1 && whole <= decimal.ExactDigits && (whole == 1 || data[start] != '0')
}

// skipDigits takes 24 bytes at a time, so that no branch depends on the length of a usual number.
func skipDigits(data []byte, at, end uint32) uint32 {
	for {
		first := uint32(bits.TrailingZeros64(decimal.NonDigits(digitsAt(data, at)))) / 8
		second := uint32(bits.TrailingZeros64(decimal.NonDigits(digitsAt(data, at+8)))) / 8
		third := uint32(bits.TrailingZeros64(decimal.NonDigits(digitsAt(data, at+16)))) / 8
		n := first + first/8*(second+second/8*third)
		if at += n; n < 24 || at >= end {
			return min(at, end)
		}
	}
}

func doubles(values []float64, data []byte, spans []vector.Span, rows []int32, refuseDecimals bool) []int32 {
	missed := rows[:0]
	for _, i := range rows {
		f, origin, ok := decimal.ParsePlainFloat(data[spans[i].Start:spans[i].End])
		if values[i] = f; !ok || refuseDecimals && origin == decimal.FromDecimal || math.Abs(f) >= 1e15 { // which may be an identifier
			missed = append(missed, i)
		}
	}
	return missed
}

func booleans(values []int64, data []byte, spans []vector.Span, rows []int32) []int32 {
	missed := rows[:0]
	for _, i := range rows {
		var ok bool
		if values[i], ok = plainBool(data, spans[i]); !ok {
			missed = append(missed, i)
		}
	}
	return missed
}

// plainBool reads true or false, in any case. No branch depends on which.
func plainBool(data []byte, span vector.Span) (value int64, ok bool) {
	const yes, no = 't' | 'r'<<8 | 'u'<<16 | 'e'<<24, 'f' | 'a'<<8 | 'l'<<16 | 's'<<24 | 'e'<<32
	size := span.End - span.Start
	word := (binary.LittleEndian.Uint64(data[span.Start:]) | 0x20*eachByte) & (1<<(8*min(size, 8)) - 1)
	value = vector.Bit(word == yes)
	return value, value|vector.Bit(word == no) != 0
}

// pairs turns each digit and the one after it into their value, in the first one's byte.
func pairs(word uint64) uint64 { return word*10 + word>>8 }

// months has each month's length outside a leap year, and its first day counted from 1 March.
var months = [16]struct{ length, start uint16 }{
	1: {31, 306}, {28, 337}, {31, 0}, {30, 31}, {31, 61}, {30, 92}, {31, 122}, {31, 153}, {30, 184}, {31, 214}, {30, 245}, {31, 275},
}

// isoDate reads the ten bytes of 2026-01-31, unless they are a 29 February. No branch depends on the date.
func isoDate(data []byte, at uint32) (int64, bool) {
	const dashes, dashBytes = ('-' ^ '0') * (1<<32 | 1<<56), 0xFF * (1<<32 | 1<<56)
	const firstMarch = calendar.MinDate - 306 // of the year 0
	head, tail := digitsAt(data, at)^dashes, digitsAt(data, at+8)&0xFFFF
	misspelled := decimal.NonDigits(head) | decimal.NonDigits(tail) | head&dashBytes
	head = pairs(head)
	year, month, day := head&0xFF*100+head>>16&0xFF, head>>40&0xFF, pairs(tail)&0xFF-1
	m := months[month&15]
	years := uint32(year) - uint32(vector.Bit(month <= 2))
	date := int64(years*365+years/4-years/100+years/400) + int64(m.start) + int64(day) + firstMarch
	return date, misspelled|month>>4 == 0 && day < uint64(m.length) && year != 0
}

func dates(values []int64, data []byte, spans []vector.Span, rows []int32) []int32 {
	missed := rows[:0]
	for _, i := range rows {
		var ok bool
		if values[i], ok = isoDate(data, spans[i].Start); !ok || spans[i].End-spans[i].Start != uint32(len("2026-01-31")) {
			missed = append(missed, i)
		}
	}
	return missed
}

// isoClock reads the eight bytes of 09:30:00.
func isoClock(data []byte, at uint32) (int64, bool) {
	const colons, colonBytes = (':' ^ '0') * (1<<16 | 1<<40), 0xFF * (1<<16 | 1<<40)
	word := digitsAt(data, at) ^ colons
	clock := pairs(word)
	hour, minute, second := int64(byte(clock)), int64(byte(clock>>24)), int64(byte(clock>>48))
	return hour*calendar.Hour + minute*calendar.Minute + second*calendar.Second, decimal.NonDigits(word)|word&colonBytes == 0 && hour < 24 && minute < 60 && second < 60
}

func times(values []int64, data []byte, spans []vector.Span, rows []int32) []int32 {
	missed := rows[:0]
	for _, i := range rows {
		var ok bool
		if values[i], ok = isoClock(data, spans[i].Start); !ok || spans[i].End-spans[i].Start != uint32(len("09:30:00")) {
			missed = append(missed, i)
		}
	}
	return missed
}

// PlainDates is such a loop for all rows of dates or timestamps, which it reads as DateTimeValue would. Of rows it uses only the memory.
func PlainDates(dst *vector.Vector, data []byte, spans []vector.Span, rows []int32, declared bool) []int32 {
	if dst.Type.Kind == vector.Date {
		return dates(dst.Ints, data, spans, simd.Dates(dst.Ints, rows, data, spans))
	}
	return timestamps(dst.Ints, data, spans, vector.Sequence(rows, 0, len(spans)), dst.Type, declared)
}

func timestamps(values []int64, data []byte, spans []vector.Span, rows []int32, t vector.Type, declared bool) []int32 {
	missed, isInstant, hasNanos := rows[:0], t.Kind.IsInstant(), t.Kind.HasNanos()
	for _, i := range rows {
		value, nanos, zone, ok := isoTimestamp(data, spans[i].Start, spans[i].End)
		if isInstant && zone == 0 {
			value = t.Zone.Instant(value)
		}
		if hasNanos && ok {
			value, ok = calendar.JoinNanos(value, nanos)
		}
		if values[i] = value; !ok || (nanos != 0 && !hasNanos || zone != 0 && !isInstant) && !declared {
			missed = append(missed, i)
		}
	}
	return missed
}

// isoTimestamp reads 2026-01-31 09:30:00, with a T or a space, up to nine more digits,
// and maybe a zone, whose length it returns: Z, +01, +0100 or +01:00.
func isoTimestamp(data []byte, start, end uint32) (micros, nanos int64, zone uint32, ok bool) {
	at := start + uint32(len("2026-01-31 09:30:00"))
	if end < at {
		return 0, 0, 0, false
	}
	date, ok := isoDate(data, start)
	clock, isClock := isoClock(data, start+11)
	if !ok || !isClock || data[start+10] != ' ' && data[start+10] != 'T' {
		return 0, 0, 0, false
	}
	if micros = date*calendar.Day + clock; at < end && data[at] == '.' {
		digits, count := decimal.ReadDigits(data[at+1:end], 0, 0)
		fraction, places := int64(digits), uint32(count)
		switch {
		case places-1 < 6:
			micros += fraction * decimal.SmallPowers[6-places]
		case places-1 < 9:
			fraction *= decimal.SmallPowers[9-places]
			micros, nanos = micros+fraction/1000, fraction%1000
		default:
			return 0, 0, 0, false
		}
		at += 1 + places
	}
	if zone = end - at; zone == 0 || zone == 1 && data[at] == 'Z' {
		return micros, nanos, zone, true
	}
	offset, ok := isoOffset(data[at:end])
	return micros - offset, nanos, zone, ok && calendar.ValidTimestamp(micros-offset)
}

// isoOffset is the fast path of the scanner's offsets, as isoDate and isoClock are of its dates and times.
func isoOffset(text []byte) (micros int64, ok bool) {
	size := len(text)
	hasMinutes := size == len("+0100") || size == len("+01:00") && text[3] == ':'
	if size != len("+01") && !hasMinutes || text[0] != '+' && text[0] != '-' {
		return 0, false
	}
	digits := [4]byte{text[1] - '0', text[2] - '0'}
	if hasMinutes {
		digits[2], digits[3] = text[size-2]-'0', text[size-1]-'0'
	}
	hours, minutes := int64(digits[0])*10+int64(digits[1]), int64(digits[2])*10+int64(digits[3])
	return signed(hours*calendar.Hour+minutes*calendar.Minute, signAt(text, 0)), digits[1] <= 9 && digits[3] <= 9 && hours < 24 && minutes < 60
}

// logTimes reads 31/Jan/2026:09:30:00 +0100, as web servers write it. Lines in a row mostly differ
// only in their clocks, so the scanner reads just the first of them.
func logTimes(values []int64, data []byte, spans []vector.Span, rows []int32) []int32 {
	const clockAt, offsetAt, size = len("31/Jan/2026:"), len("31/Jan/2026:09:30:00"), len("31/Jan/2026:09:30:00 +0100")
	var date [clockAt]byte
	var offset [size - offsetAt]byte
	var midnight int64
	missed, known := rows[:0], false
	for _, i := range rows {
		text := data[spans[i].Start:spans[i].End]
		if len(text) != size || text[clockAt-1] != ':' {
			missed = append(missed, i)
			continue
		}
		clock, ok := isoClock(data, spans[i].Start+uint32(clockAt))
		if ok && ([clockAt]byte(text) != date || [size - offsetAt]byte(text[offsetAt:]) != offset) {
			d := calendar.Scan(text)
			date, offset, midnight = [clockAt]byte(text), [size - offsetAt]byte(text[offsetAt:]), d.Micros[0]-clock
			known = d.HasDate && d.IsInstant && d.Orders != 0 && d.Separator == 0 && !d.ShortYear
		}
		if values[i] = midnight + clock; !ok || !known || !calendar.ValidTimestamp(values[i]) {
			missed = append(missed, i)
		}
	}
	return missed
}
