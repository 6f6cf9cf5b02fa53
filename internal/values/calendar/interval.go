package calendar

import (
	"math"
	"math/bits"
	"strconv"
	"strings"

	"github.com/mrql/mrql/internal/values/decimal"
)

// Interval is a length of time. Months stand apart because their length varies.
type Interval struct {
	Months, Days int32
	Micros       int64
}

// Length returns the microseconds by which intervals compare, at 30 days a month.
func (i Interval) Length() decimal.Int {
	days := int64(i.Months)*30 + int64(i.Days)
	hi, lo := bits.Mul64(uint64(days), Day)
	lo, carry := bits.Add64(lo, uint64(i.Micros), 0)
	return decimal.Int{Lo: lo, Hi: int64(hi+carry) - days>>63&Day + i.Micros>>63}
}

// Unit returns one of the named unit, such as "day", "hours" or "ms".
func Unit(name string) (Interval, bool) {
	switch strings.ToLower(name) {
	case "millennium", "millennia", "millenniums":
		return Interval{Months: 12000}, true
	case "century", "centuries":
		return Interval{Months: 1200}, true
	case "decade", "decades":
		return Interval{Months: 120}, true
	case "year", "years", "yr", "yrs", "y":
		return Interval{Months: 12}, true
	case "quarter", "quarters":
		return Interval{Months: 3}, true
	case "month", "months", "mon", "mons":
		return Interval{Months: 1}, true
	case "week", "weeks", "w":
		return Interval{Days: 7}, true
	case "day", "days", "d":
		return Interval{Days: 1}, true
	case "hour", "hours", "hr", "hrs", "h":
		return Interval{Micros: Hour}, true
	case "minute", "minutes", "min", "mins", "m":
		return Interval{Micros: Minute}, true
	case "second", "seconds", "sec", "secs", "s":
		return Interval{Micros: Second}, true
	case "millisecond", "milliseconds", "msec", "msecs", "ms":
		return Interval{Micros: 1000}, true
	case "microsecond", "microseconds", "usec", "usecs", "us":
		return Interval{Micros: 1}, true
	}
	return Interval{}, false
}

// Plus returns i + j*times, and whether it fits an Interval.
func (i Interval) Plus(j Interval, times int64) (Interval, bool) {
	// Most sums are too small to overflow on the way.
	if max(times, -times)>>24 == 0 && max(j.Micros, -j.Micros)>>38 == 0 && max(i.Micros, -i.Micros)>>62 == 0 {
		months, days := int64(i.Months)+int64(j.Months)*times, int64(i.Days)+int64(j.Days)*times
		return Interval{int32(months), int32(days), i.Micros + j.Micros*times}, max(months, -months, days, -days) <= math.MaxInt32
	}
	fits := true
	field := func(a, b, limit int64) int64 {
		product, _ := decimal.From(b).Mul(decimal.From(times))
		sum, _ := product.Add(decimal.From(a))
		small, ok := sum.Small()
		fits = fits && ok && -limit <= small && small <= limit
		return small
	}
	sum := Interval{
		Months: int32(field(int64(i.Months), int64(j.Months), math.MaxInt32)),
		Days:   int32(field(int64(i.Days), int64(j.Days), math.MaxInt32)),
		Micros: field(i.Micros, j.Micros, math.MaxInt64),
	}
	return sum, fits
}

// After returns the timestamp that lies i after another, and whether there is
// one. Adding months keeps the day, or takes the last of a shorter month.
func (i Interval) After(timestamp int64) (int64, bool) {
	date, clock := Split(timestamp)
	if i.Months != 0 {
		year, month, day := Civil(date)
		months := year*12 + month - 1 + int(i.Months)
		year, month = months/12, months%12+1
		var ok bool
		if date, ok = Date(year, month, min(day, DaysInMonth(year, month))); !ok {
			return 0, false
		}
	}
	date += int64(i.Days) + i.Micros/Day
	if date < MinDate-1 || date > MaxDate+1 {
		return 0, false
	}
	timestamp = date*Day + clock + i.Micros%Day
	return timestamp, ValidTimestamp(timestamp)
}

// ParseInterval reads amounts with units and an optional clock time, as in
// "1 year 2 months", "1h30m", "3 days 04:05:06" or "2 weeks ago".
func ParseInterval(text []byte) (total Interval, ok bool) {
	const longest = 256
	if len(text) > longest {
		return total, false
	}
	words, sign := strings.Fields(string(spacedUnits(make([]byte, 0, 2*longest), text))), int64(1)
	if last := len(words) - 1; last > 0 && strings.EqualFold(words[last], "ago") {
		words, sign = words[:last], -1
	}
	for i := 0; i < len(words); i++ {
		var part Interval
		if strings.Contains(words[i], ":") {
			part, ok = parseClock(words[i])
		} else {
			amount := strings.TrimRightFunc(words[i], func(r rune) bool { return r > '9' })
			unit := words[i][len(amount):]
			if unit == "" && i+1 < len(words) {
				i++
				unit = words[i]
			}
			part, ok = parseAmount(amount, unit)
		}
		if ok {
			total, ok = total.Plus(part, sign)
		}
		if !ok {
			return Interval{}, false
		}
	}
	return total, ok
}

// spacedUnits appends 1h30m and "1 day, 2:03:04" as words.
func spacedUnits(dst, text []byte) []byte {
	for i, b := range text {
		if b == ',' && i > 0 && text[i-1] > ':' { // after a digit, it starts a fraction
			b = ' '
		} else if isDigit(b) && i > 0 && text[i-1] > ':' && text[i-1]|0x20 != 'e' {
			dst = append(dst, ' ')
		}
		dst = append(dst, b)
	}
	return dst
}

func parseClock(word string) (Interval, bool) {
	s := scanner{text: []byte(word)}
	negative := s.skipAny("-") != 0
	micros := s.duration(9)
	if negative {
		micros = -micros
	}
	return Interval{Micros: micros}, s.done()
}

func parseAmount(amount, unitName string) (Interval, bool) {
	unit, known := Unit(unitName)
	count, isNumber := decimal.ParseFloat([]byte(amount))
	if !known || !isNumber {
		return Interval{}, false
	}
	if math.Abs(count) >= 1<<53 { // a DOUBLE has lost digits
		digits, isExact := decimal.ParseRounded([]byte(amount), 0)
		whole, isSmall := digits.Small()
		interval, fits := Interval{}.Plus(unit, whole)
		return interval, fits && isExact && isSmall
	}
	return unit.Times(count)
}

// Times returns i multiplied by factor, and whether it fits. A fraction of a
// month carries into days, at 30 a month, and a fraction of a day into time.
func (i Interval) Times(factor float64) (Interval, bool) {
	if factor == math.Trunc(factor) && math.Abs(factor) < 1<<63 {
		return Interval{}.Plus(i, int64(factor))
	}
	months, monthRest := math.Modf(float64(i.Months) * factor)
	days, dayRest := math.Modf(math.Round((float64(i.Days)*factor+monthRest*30)*Day) / Day)
	micros := math.Round(float64(i.Micros)*factor + dayRest*Day)
	fits := math.Abs(months) <= math.MaxInt32 && math.Abs(days) <= math.MaxInt32 && math.Abs(micros) < 1<<63
	return Interval{int32(months), int32(days), int64(micros)}, fits
}

// Append writes i as ParseInterval reads it.
func (i Interval) Append(dst []byte) []byte {
	start := len(dst)
	space := func() {
		if len(dst) > start {
			dst = append(dst, ' ')
		}
	}
	amount := func(n int32, unit string) {
		if n == 0 {
			return
		}
		space()
		dst = append(strconv.AppendInt(dst, int64(n), 10), unit...)
		if n != 1 && n != -1 {
			dst = append(dst, 's')
		}
	}
	amount(i.Months/12, " year")
	amount(i.Months%12, " month")
	amount(i.Days, " day")
	if i.Micros == 0 && len(dst) > start {
		return dst
	}
	space()
	if i.Micros < 0 {
		return appendClock(append(dst, '-'), uint64(-i.Micros))
	}
	return appendClock(dst, uint64(i.Micros))
}
