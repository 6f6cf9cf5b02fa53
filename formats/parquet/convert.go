package parquet

import (
	"encoding/binary"
	"math"
	"time"

	meta "github.com/parquet-go/parquet-go/format"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/internal/kernels/primitive"
	"github.com/mrql/mrql/internal/kernels/simd"
	"github.com/mrql/mrql/internal/values/calendar"
	"github.com/mrql/mrql/internal/values/decimal"
	"github.com/mrql/mrql/internal/values/jsontext"
	"github.com/mrql/mrql/vector"
)

type reading = format.Reading

func (c *converter) truncates() bool { return c.reading.Declared && !c.reading.Type.Kind.HasBytes() }

// converter gives the physical values of a leaf a column's type.
type converter struct {
	leaf    *leaf
	reading reading
	own     vector.Vector // the values in the leaf's own type
	text    []byte
	within  primitive.Mask
}

// convert makes dst the values, with NULL for each that the type cannot hold exactly. dst may borrow them.
func (c *converter) convert(dst *vector.Vector, v values) {
	c.convertInUTC(dst, v)
	if c.leaf.isLocalAs(dst.Type.Kind) {
		format.ToInstants(dst, c.leaf.Zone)
	}
}

// onlyCopies reports whether converting a value takes about as long as moving it.
func (c *converter) onlyCopies() bool {
	l := c.leaf
	return c.reading.Type == l.sqlType() && (l.Physical == meta.Double || l.isInteger() && (l.Meaning == isSigned || l.Meaning == isDecimal))
}

// isLocalAs reports whether the leaf's values need the session's zone to be of a kind.
func (l *leaf) isLocalAs(kind vector.Kind) bool {
	return l.Zone != calendar.UTC && kind.IsInstant() && !l.Instant
}

func (c *converter) convertInUTC(dst *vector.Vector, v values) {
	t, own, meaning := c.reading.Type, c.leaf.sqlType(), c.leaf.Meaning
	switch {
	case (meaning == isText || meaning == isUnmarkedText) && t.Kind == vector.Blob:
		dst.Reset(t, v.len())
		borrow(dst, v)
		return
	case c.reading.Declared && (meaning == isUnmarkedText || meaning == isJSON):
	case t == own, meaning == isTimestamp && t.Kind.IsTimestamp():
		c.convertOwn(dst, t, v)
		return
	}
	c.convertOwn(&c.own, own, v)
	dst.Reset(t, v.len())
	if t.Kind.HasBytes() {
		c.spellAll(dst, v)
		return
	}
	for i := range v.len() {
		if c.own.IsNull(i) || !format.Widen(dst, &c.own, i) {
			dst.SetNull(i)
		}
	}
}

// convertOwn gives values the leaf's own type, or a timestamp any kind of timestamp.
func (c *converter) convertOwn(dst *vector.Vector, t vector.Type, v values) {
	l := c.leaf
	dst.Reset(t, v.len())
	switch l.Meaning {
	case isBoolean:
		for i, b := range v.data {
			dst.Ints[i] = int64(b)
		}
	case isSigned:
		readSigned(dst.Ints, v)
	case isUnsigned:
		readUnsigned(dst, v)
	case isFloat:
		readFloats(dst.Floats, v)
		for i := 0; l.Widened && v.width == 4 && i < len(dst.Floats); i++ {
			dst.Floats[i] = float64(float32(dst.Floats[i]))
		}
	case isDecimal:
		c.readDecimals(dst, v)
	case isDate:
		readSigned(dst.Ints, v)
		for i := 0; l.Calendar != proleptic && i < len(dst.Ints); i++ {
			dst.Ints[i] = l.rebase(dst.Ints[i])
		}
		c.refuseOutside(dst, calendar.MinDate, calendar.MaxDate)
	case isClock:
		c.readTimes(dst, v)
	case isTimestamp:
		c.readTimestamps(dst, v)
	case isInterval, isIntervalText:
		readIntervals(dst, v)
	case isDuration:
		c.readDurations(dst, v)
	case isMonths:
		for i := range dst.Ints {
			dst.SetInterval(i, calendar.Interval{Months: int32(signed(v.at(i)))})
		}
	case isText, isBinary:
		borrow(dst, v)
	case isUnmarkedText:
		borrow(dst, v)
		for i := range dst.Spans {
			if !isPlainText(dst.Text(i)) {
				dst.SetNull(i)
			}
		}
	case isJSON:
		readJSON(dst, v)
	case isUUID:
		c.spellEach(dst, v)
	case isNothing:
	}
}

func readSigned(dst []int64, v values) {
	if v.width == 4 {
		simd.Int32s(dst, v.data)
	} else {
		simd.Int64s(dst, v.data)
	}
}

func readUnsigned(dst *vector.Vector, v values) {
	readSigned(dst.Ints, v)
	for i, x := range dst.Ints {
		if v.width == 4 {
			dst.Ints[i] = int64(uint32(x))
		} else if x < 0 {
			dst.High = vector.Extend(dst.High, len(dst.Ints))
			return
		}
	}
}

func readFloats(dst []float64, v values) {
	switch data := v.data; v.width {
	case 8:
		simd.Float64s(dst, data)
	case 4:
		for i := 0; i < len(dst) && len(data) >= 4; i, data = i+1, data[4:] {
			dst[i] = decimal.AsPrinted(math.Float32frombits(binary.LittleEndian.Uint32(data)))
		}
	default:
		for i := range dst {
			dst[i] = halfFloat(binary.LittleEndian.Uint16(v.at(i)))
		}
	}
}

// halfFloat returns the value of a float with 5 bits of exponent and 10 of fraction.
func halfFloat(bits uint16) float64 {
	sign, exponent, fraction := 1-2*float64(bits>>15), int(bits>>10&0x1f), float64(bits&0x3ff)
	switch {
	case exponent == 0:
		return sign * math.Ldexp(fraction, -24)
	case exponent < 0x1f:
		return sign * math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		return math.Inf(int(sign))
	}
	return math.NaN()
}

func (c *converter) readDecimals(dst *vector.Vector, v values) {
	switch {
	case dst.Type.Kind.HasBytes():
		c.spellEach(dst, v)
	case c.leaf.isInteger():
		readSigned(dst.Ints, v)
	default:
		for i := range dst.Ints {
			if x, ok := decimal.FromBigEndian(v.at(i)); ok {
				dst.SetDecimal(i, x)
			} else {
				dst.SetNull(i)
			}
		}
	}
}

func (c *converter) refuseOutside(dst *vector.Vector, least, most int64) {
	if c.within.MarkBetween(dst.Ints, least, most); c.within.Count() == len(dst.Ints) {
		return
	}
	for i, x := range dst.Ints {
		if x < least || x > most {
			dst.SetNull(i)
		}
	}
}

func (c *converter) readTimes(dst *vector.Vector, v values) {
	readSigned(dst.Ints, v)
	last := int64(24 * time.Hour / c.leaf.Tick)
	for i, ticks := range dst.Ints {
		nanos := ticks * int64(c.leaf.Tick)
		if dst.Ints[i] = nanos / 1000; ticks < 0 || ticks > last || nanos%1000 != 0 && !c.truncates() {
			dst.SetNull(i)
		}
	}
}

func (c *converter) readTimestamps(dst *vector.Vector, v values) {
	inNanos, isPlain := dst.Type.Kind.HasNanos(), c.leaf.Physical == meta.Int64 && c.leaf.Calendar == proleptic
	switch {
	case isPlain && inNanos && c.leaf.Tick == time.Nanosecond:
		readSigned(dst.Ints, v)
		c.refuseOutside(dst, -math.MaxInt64+1, math.MaxInt64-1) // the extremes stand for infinity
		return
	case isPlain && !inNanos && c.leaf.Tick == time.Microsecond:
		readSigned(dst.Ints, v)
		c.refuseOutside(dst, calendar.MinDate*calendar.Day, (calendar.MaxDate+1)*calendar.Day-1)
		return
	}
	for i := range dst.Ints {
		date, nanos := c.leaf.dateAndNanos(v.at(i))
		ticks, fits := dst.Type.Kind.FromMicros(date*calendar.Day+nanos/1000, nanos%1000)
		exact := inNanos || nanos%1000 == 0 || c.truncates()
		if dst.Ints[i] = ticks; !fits || !exact || date < calendar.MinDate || date > calendar.MaxDate || c.leaf.isInfinity(v.at(i)) {
			dst.SetNull(i)
		}
	}
}

func (l *leaf) isInfinity(timestamp []byte) bool {
	return l.Width == 8 && (signed(timestamp) == math.MaxInt64 || signed(timestamp) == -math.MaxInt64)
}

// dateAndNanos returns the date of a timestamp, and its nanoseconds since midnight.
func (l *leaf) dateAndNanos(raw []byte) (date, nanos int64) {
	const julianEpoch = 2440588 // 1970-01-01
	const day = int64(24 * time.Hour)
	ticks := int64(binary.LittleEndian.Uint64(raw))
	switch {
	case l.Physical == meta.Int96:
		// Spark's microseconds wrap around in the largest years, and wrap back here.
		micros := (int64(int32(binary.LittleEndian.Uint32(raw[8:])))-julianEpoch)*calendar.Day + ticks/1000
		date, nanos = micros/calendar.Day, micros%calendar.Day*1000+ticks%1000
	case l.Tick == time.Nanosecond: // a constant divisor is much the quicker
		date, nanos = ticks/day, ticks%day
	default:
		perDay := day / int64(l.Tick)
		date, nanos = ticks/perDay, ticks%perDay*int64(l.Tick)
	}
	if nanos < 0 {
		date, nanos = date-1, nanos+day
	}
	return l.rebase(date), nanos
}

func (c *converter) readDurations(dst *vector.Vector, v values) {
	perTick := int64(c.leaf.Tick / time.Microsecond)
	for i := range dst.Ints {
		ticks := signed(v.at(i))
		micros, exact := ticks/1000, ticks%1000 == 0 || c.truncates()
		if perTick > 0 {
			micros = ticks * perTick
			exact = micros/perTick == ticks
		}
		if dst.SetInterval(i, calendar.Interval{Micros: micros}); !exact || micros == math.MinInt64 {
			dst.SetNull(i)
		}
	}
}

func readIntervals(dst *vector.Vector, v values) {
	for i := range dst.Ints {
		raw := v.at(i)
		if v.width != 0 {
			months, days, millis := binary.LittleEndian.Uint32(raw), binary.LittleEndian.Uint32(raw[4:]), binary.LittleEndian.Uint32(raw[8:])
			dst.SetInterval(i, calendar.Interval{Months: int32(months), Days: int32(days), Micros: int64(millis) * 1000})
		} else if interval, ok := calendar.ParseInterval(raw); ok {
			dst.SetInterval(i, interval)
		} else {
			dst.SetNull(i)
		}
	}
}

func borrow(dst *vector.Vector, v values) {
	if dst.Borrow(v.data); v.width == 0 {
		copy(dst.Spans, v.spans)
		return
	}
	for i := range dst.Spans {
		dst.Spans[i] = vector.Span{Start: uint32(i * v.width), End: uint32((i + 1) * v.width)}
	}
}

// readJSON guards the functions on JSON, which take its syntax on trust.
func readJSON(dst *vector.Vector, v values) {
	for i := range dst.Spans {
		if jsontext.Check(v.at(i)) == nil {
			dst.EndText(i, jsontext.AppendCompact(dst.Data, v.at(i)))
		} else {
			dst.SetNull(i)
		}
	}
}
