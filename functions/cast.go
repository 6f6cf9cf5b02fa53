package functions

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"strconv"

	"github.com/mrql/mrql/formats/infer"
	"github.com/mrql/mrql/internal/values/calendar"
	"github.com/mrql/mrql/internal/values/decimal"
	"github.com/mrql/mrql/vector"
)

// CastOptions are the parts of a cast that its types do not tell.
type CastOptions struct {
	Try         bool        // a value that cannot be cast becomes NULL
	Precision   int         // the p of DECIMAL(p,s); 0 stands for 38
	Exact       bool        // text or a DOUBLE is not rounded to a DECIMAL's scale, but gives a ScaleError
	Style       infer.Style // how the column that the text comes from writes numbers or dates
	ExtraKeys   bool        // a JSON object may have keys that the STRUCT lacks
	MissingKeys bool        // and lack some that it has
	InUTC       bool        // a TIMESTAMP holds UTC, whatever the zone of the instant that it becomes
	// Written marks a value that a text function takes. The planner replaces the cast of a cell with its text.
	Written bool
}

// ScaleError says that an exact cast needs a DECIMAL of a larger scale.
type ScaleError struct{ Scale int }

func (e *ScaleError) Error() string {
	return fmt.Sprintf("a value has %d digits after the point; cast to DECIMAL(38,%d) to keep them", e.Scale, e.Scale)
}

// rowCast sets row i of out from row i of in, and reports whether it could.
type rowCast func(in, out *vector.Vector, i int) bool

// Cast returns the conversion from one type to another, and whether there is one.
func Cast(from, to vector.Type, options CastOptions) (Bound, bool) {
	kernel := castKernel(from, to, options)
	return Bound{Params: []vector.Type{from}, Result: to, Kernel: kernel}, kernel != nil
}

func castKernel(from, to vector.Type, options CastOptions) Kernel {
	precision := min(cmp.Or(options.Precision, decimal.MaxDigits), decimal.MaxDigits)
	exactNumber := from.Kind == vector.Boolean || from.Kind == vector.BigInt || from.Kind == vector.Decimal
	switch {
	case from.Kind == vector.Null:
		return setAllNull
	case from == to && precision == decimal.MaxDigits, options.InUTC && to.Kind == vector.TimestampTZ:
		return copyFirstArgument
	case to.Kind == vector.JSON:
		return castToJSON(from, options.Try)
	case from.Kind == vector.JSON:
		return castFromJSON(to, options)
	case to.Kind == vector.Varchar:
		return buildLongTexts(appendAsText)
	case to.Kind.IsNested():
		return castToNested(from, to, options)
	case exactNumber && to.Kind == vector.Double:
		return castExactToDouble
	case from.Kind.HasDate() && to.Kind.HasDate(), from.Kind.IsTimestamp() && to.Kind == vector.Time:
		return castTimestamps(from, to, options.Try)
	case from.Kind == vector.Time && to.Kind == vector.Interval:
		return castTimeToInterval
	}
	if point := options.Style.Point; point != 0 && from.Kind == vector.Varchar && to.Kind.IsNumber() {
		options.Style.Point = 0
		return withPlainNumbers(point, castKernel(from, to, options))
	}
	convert := rowCastBetween(from, to, precision, options.Style.Order)
	if convert == nil {
		return nil
	}
	target := to.String()
	if to.Kind == vector.Decimal {
		target = fmt.Sprintf("DECIMAL(%d,%d)", precision, to.Scale)
	}
	kernel := castEachRow(convert, target, options.Try)
	switch {
	case exactNumber && to.Kind == vector.Decimal:
		return withSmallRescale(int(to.Scale)-int(from.Scale), precision, kernel)
	case exactNumber && to.Kind == vector.BigInt:
		return withSmallRescale(-int(from.Scale), decimal.MaxDigits, kernel)
	case from.Kind == vector.Varchar && to.Kind.HasDate() && options.Style.Order == 0:
		return withPlainDates(convert, kernel)
	case options.Exact && to.Kind == vector.Decimal:
		return castWithoutRounding(precision, target, options.Try)
	}
	return kernel
}

func castEachRow(convert rowCast, target string, try bool) Kernel {
	return func(args []*vector.Vector, out *vector.Vector) error {
		for i := range out.Len() {
			switch out.Meter().Spend(1); {
			case convert(args[0], out, i):
			case try:
				out.SetNull(i)
			case args[0].Type.Kind == vector.Varchar:
				return errorAt(i, "cannot cast %s to %s%s", showValue(args[0], i), target, castAdvice(args[0].Text(i), out.Type))
			default:
				return errorAt(i, "cannot cast %s to %s", showValue(args[0], i), target)
			}
		}
		return nil
	}
}

// castAdvice returns what to add to the error about a text that is no value of a type.
func castAdvice(text []byte, to vector.Type) string {
	space := bytes.LastIndexByte(text, ' ')
	switch d := calendar.Scan(text[:max(space, 0)]); {
	case to.Kind == vector.Blob:
		return `; write other bytes than ASCII, and a backslash, as in \x5C, or use encode(text)`
	case !to.Kind.HasDate():
	case to.Kind.HasNanos() && calendar.Scan(text).ISO:
		return nanosRange
	case d.HasDate && d.HasClock && !d.IsInstant && d.Separator == 0:
		if _, err := ZoneNamed(string(text[space+1:])); err != nil {
			return ": " + err.Error()
		}
	case bytes.ContainsRune(text, '/'):
		return "; strptime(text, '%d/%m/%Y') takes a format"
	}
	return ""
}

// withPlainNumbers spells numbers such as $1,200 as SQL does, for a cast that follows.
func withPlainNumbers(point byte, cast Kernel) Kernel {
	style, plain := decimal.PointStyle, []*vector.Vector{new(vector.Vector)}
	if point == ',' {
		style = decimal.CommaStyle
	}
	var n decimal.Number
	return func(args []*vector.Vector, out *vector.Vector) error {
		plain[0].Reset(args[0].Type, out.Len())
		for i := range out.Len() {
			text := args[0].Text(i)
			if n.Scan(bytes.TrimSpace(text), style) {
				text = n.Plain
			}
			plain[0].SetText(i, text)
		}
		return cast(plain, out)
	}
}

func setAllNull(_ []*vector.Vector, out *vector.Vector) error {
	for i := range out.Len() {
		out.SetNull(i)
	}
	return nil
}

func copyFirstArgument(args []*vector.Vector, out *vector.Vector) error {
	result := out.Type
	out.Share(args[0])
	out.Type = result
	return nil
}

func appendAsText(dst []byte, args []*vector.Vector, i int, out *vector.Vector) ([]byte, error) {
	return appendTextFor(out, dst, args[0], i), nil
}

// appendTextFor is AppendText, but gives up on a nested value once dst exceeds the limit of out.
func appendTextFor(out *vector.Vector, dst []byte, v *vector.Vector, i int) []byte {
	if v.Type.Kind.IsNested() {
		return v.AppendJSONFor(out, dst, i)
	}
	return v.AppendText(dst, i)
}

func castExactToDouble(args []*vector.Vector, out *vector.Vector) error {
	in, scale := args[0], int(args[0].Type.Scale)
	// While both operands are exact as doubles, the division rounds once.
	if !in.IsWide() && (scale == 0 || scale <= 22 && magnitudeBound(in.Ints) <= 1<<53) {
		divisor := math.Pow10(scale)
		for i, x := range in.Ints {
			out.Floats[i] = float64(x) / divisor
		}
		return nil
	}
	for i := range out.Floats {
		out.Floats[i] = in.Decimal(i).Float(scale)
	}
	return nil
}

// withSmallRescale adds or drops digits after the point in 64 bits, where a whole batch allows it.
func withSmallRescale(places, precision int, general Kernel) Kernel {
	room := min(precision-places, decimal.MaxSmallPower-max(places, 0))
	if room < 0 || -places > decimal.MaxSmallPower {
		return general
	}
	factor, limit := decimal.SmallPowers[max(places, -places)], uint64(decimal.SmallPowers[room])
	if places < 0 {
		limit -= min(uint64(factor), limit) // rounding may add a digit
	}
	return func(args []*vector.Vector, out *vector.Vector) error {
		switch {
		case args[0].IsWide() || magnitudeBound(args[0].Ints) >= limit:
			return general(args, out)
		case places < 0:
			halfAway.divide(out.Ints, args[0].Ints, factor)
		default:
			for i, x := range args[0].Ints {
				out.Ints[i] = x * factor
			}
		}
		return nil
	}
}

func castWithoutRounding(precision int, target string, try bool) Kernel {
	var needed, firstRow int
	kernel := castEachRow(func(in, out *vector.Vector, i int) bool {
		var buffer [32]byte
		x, scale, ok := decimal.Parse(numeralAt(buffer[:0], in, i))
		if ok && scale > int(out.Type.Scale) {
			if needed == 0 {
				firstRow = i
			}
			needed = max(needed, scale)
			return true
		}
		x, fits := x.Shift(int(out.Type.Scale) - scale)
		out.SetDecimal(i, x)
		return ok && fits && x.Fits(precision)
	}, target, try)
	return func(args []*vector.Vector, out *vector.Vector) error {
		needed = 0
		if err := kernel(args, out); err != nil || needed == 0 {
			return err
		}
		return &vector.RowError{Row: firstRow, Err: &ScaleError{needed}}
	}
}

// numeralAt returns the digits of text, or the fewest that identify a DOUBLE.
func numeralAt(buffer []byte, in *vector.Vector, i int) []byte {
	if in.Type.Kind == vector.Double {
		return strconv.AppendFloat(buffer, in.Floats[i], 'e', -1, 64)
	}
	return bytes.TrimSpace(in.Text(i))
}

func rowCastBetween(from, to vector.Type, precision int, order calendar.Order) rowCast {
	number := from.Kind == vector.Boolean || from.Kind.IsNumber()
	switch text := from.Kind == vector.Varchar; {
	case (text || number) && to.Kind == vector.Decimal:
		digits := digitsReader(from, int(to.Scale))
		return func(in, out *vector.Vector, i int) bool {
			x, ok := digits(in, i)
			out.SetDecimal(i, x)
			return ok && x.Fits(precision)
		}
	case from.Kind == vector.Double && to.Kind == vector.BigInt:
		return castDoubleToBigInt
	case (text || number) && to.Kind == vector.BigInt:
		digits := digitsReader(from, 0)
		return func(in, out *vector.Vector, i int) (fits bool) {
			if text && in.Spans[i].Len() <= decimal.MaxSmallPower {
				if value, end := decimal.ReadDigits(in.Text(i), 0, 0); end > 0 && end == in.Spans[i].Len() {
					out.Ints[i] = int64(value)
					return true
				}
			}
			x, ok := digits(in, i)
			if !ok && text {
				x, ok = parsePrefixed(bytes.TrimSpace(in.Text(i)))
			}
			out.Ints[i], fits = x.Small()
			return ok && fits
		}
	case from.Kind == vector.UUID && to.Kind == vector.Blob:
		return castUUIDToBlob
	case from.Kind == vector.Blob && to.Kind == vector.UUID:
		return castBlobToUUID
	case text && (to.Kind.HasDate() || to.Kind == vector.Time):
		return textCastToTime(to, order)
	case text:
		return textCastTo(to.Kind)
	case number && to.Kind == vector.Boolean:
		return castNumberToBoolean
	}
	return nil
}

// parsePrefixed reads an integer in hexadecimal after 0x, or in binary after 0b.
func parsePrefixed(text []byte) (decimal.Int, bool) {
	if len(text) < 3 || text[0] != '0' || text[1]|0x20 != 'x' && text[1]|0x20 != 'b' {
		return decimal.Int{}, false
	}
	n, err := strconv.ParseInt(string(text), 0, 64)
	return decimal.From(n), err == nil
}

// digitsReader reads a number or text as a DECIMAL's digits, rounded half away from zero.
func digitsReader(from vector.Type, scale int) func(in *vector.Vector, i int) (decimal.Int, bool) {
	switch from.Kind {
	case vector.Varchar:
		return func(in *vector.Vector, i int) (decimal.Int, bool) {
			return decimal.ParseRounded(bytes.TrimSpace(in.Text(i)), scale)
		}
	case vector.Double:
		factor := math.Pow10(scale)
		return func(in *vector.Vector, i int) (decimal.Int, bool) {
			// Past 15 digits, the product would show digits that the double never had.
			if scaled := math.Round(in.Floats[i] * factor); math.Abs(scaled) < 1e15 {
				return decimal.From(int64(scaled)), true
			}
			var buffer [32]byte
			return decimal.ParseRounded(numeralAt(buffer[:0], in, i), scale)
		}
	}
	return func(in *vector.Vector, i int) (decimal.Int, bool) {
		return in.Decimal(i).Shift(scale - int(from.Scale))
	}
}

func castDoubleToBigInt(in, out *vector.Vector, i int) bool {
	f := math.RoundToEven(in.Floats[i])
	out.Ints[i] = int64(f)
	return -(1<<63) <= f && f < 1<<63
}

func castNumberToBoolean(in, out *vector.Vector, i int) bool {
	if in.Type.Kind == vector.Double {
		out.Ints[i] = vector.Bit(in.Floats[i] != 0)
	} else {
		out.Ints[i] = vector.Bit(in.Decimal(i) != decimal.Int{})
	}
	return true
}

func textCastTo(to vector.Kind) rowCast {
	switch to {
	case vector.Boolean:
		return castTextToBoolean
	case vector.Double:
		return func(in, out *vector.Vector, i int) (ok bool) {
			out.Floats[i], ok = decimal.ParseFloat(bytes.TrimSpace(in.Text(i)))
			return ok
		}
	case vector.Blob, vector.UUID:
		return castTextToBinary
	case vector.Interval:
		return func(in, out *vector.Vector, i int) bool {
			interval, ok := calendar.ParseInterval(in.Text(i))
			out.SetInterval(i, interval)
			return ok
		}
	}
	return nil
}

func castTextToBoolean(in, out *vector.Vector, i int) bool {
	var buffer [8]byte
	switch string(appendLower(buffer[:0], bytes.TrimSpace(in.Text(i)))) {
	case "true", "t", "yes", "y", "1":
		out.Ints[i] = 1
	case "false", "f", "no", "n", "0":
		out.Ints[i] = 0
	default:
		return false
	}
	return true
}

func castTextToBinary(in, out *vector.Vector, i int) bool { return out.ParseBinary(i, in.Text(i)) }

func castUUIDToBlob(in, out *vector.Vector, i int) bool {
	out.EndText(i, vector.AppendUUIDBytes(out.Data, in.Text(i)))
	return true
}

func castBlobToUUID(in, out *vector.Vector, i int) bool {
	ok := len(in.Text(i)) == 16
	if ok {
		out.EndText(i, vector.AppendUUID(out.Data, in.Text(i)))
	}
	return ok
}
