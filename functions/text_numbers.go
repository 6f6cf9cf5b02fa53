package functions

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"unicode/utf8"

	"github.com/mrql/mrql/internal/values/decimal"
	"github.com/mrql/mrql/vector"
)

func numberTextScalars() []Scalar {
	const text, integer, double = vector.Varchar, vector.BigInt, vector.Double
	return []Scalar{{
		Doc: Doc{
			Name: "bar", Signature: "bar(x, min, max [, width])", Help: "A bar that grows from min to max, padded with spaces to the width, by default 80.",
			Example: "bar(5.5, 0, 6, 3)", Result: "██▊",
		},
		Bind: optionalLast(3, text, stateless(buildEachText(appendBar)), double, double, double, double),
	}, {
		Doc: Doc{
			Name: "to_base", Signature: "to_base(n, base [, length])", Help: "An integer that is not negative in a base from 2 to 36, padded with zeros to a length.",
			Example: "to_base(255, 16, 4)", Result: "00FF",
		},
		Bind: optionalLast(2, text, stateless(buildEachText(appendInBase)), integer, integer, integer),
	}, {
		Doc: Doc{
			Name: "format_bytes", Aliases: []string{"formatreadablesize", "pg_size_pretty"}, Signature: "format_bytes(n)",
			Help: "A number of bytes in units of 1024, cut to one decimal place.", Example: "format_bytes(1600)", Result: "1.5 KiB",
		},
		Bind: bindByteSize(1024, " KiB", " MiB", " GiB", " TiB", " PiB"),
	}, {
		Doc: Doc{
			Name: "formatreadabledecimalsize", Signature: "formatReadableDecimalSize(n)",
			Help: "The same in units of 1000.", Example: "formatReadableDecimalSize(1600)", Result: "1.6 kB",
		},
		Bind: bindByteSize(1000, " kB", " MB", " GB", " TB", " PB"),
	}, {
		Doc: Doc{
			Name: "parse_formatted_bytes", Signature: "parse_formatted_bytes(text)",
			Help: "The bytes in a size with a unit of either kind.", Example: "parse_formatted_bytes('1.5 KiB')", Result: "1536",
		},
		Bind: takes(integer, parseByteSizes, text),
	}}
}

func appendBar(dst []byte, args []*vector.Vector, i int) ([]byte, error) {
	const widest = 1000
	x, low, high, width := args[0].Floats[i], args[1].Floats[i], args[2].Floats[i], 80.0
	if len(args) > 3 {
		width = args[3].Floats[i]
	}
	if !(1 <= width && width <= widest) {
		return nil, fmt.Errorf("the width of a bar must be from 1 to %d, but is %s", widest, showValue(args[3], i))
	}
	length := width
	if !(x >= high) {
		length = width * (x - low) / (high - low)
	}
	eighths := 0
	if x > low && length > 0 {
		eighths = int(min(length, width) * 8)
	}
	for range eighths / 8 {
		dst = append(dst, "█"...)
	}
	if eighths%8 > 0 {
		dst = utf8.AppendRune(dst, '▏'+1-rune(eighths%8))
	}
	return appendCopies(dst, []byte{' '}, int64(int(width)-(eighths+7)/8)), nil
}

func appendInBase(dst []byte, args []*vector.Vector, i int) ([]byte, error) {
	var buffer [64]byte
	n, base, length := args[0].Ints[i], args[1].Ints[i], int64(0)
	if len(args) > 2 {
		length = args[2].Ints[i]
	}
	if n < 0 || base < 2 || base > 36 || length < 0 || length > int64(len(buffer)) {
		return nil, fmt.Errorf("%s needs a number that is not negative, a base from 2 to 36 and a length of up to 64", showCall("to_base", args, i))
	}
	digits := strconv.AppendInt(buffer[:0], n, int(base))
	return appendUpper(appendCopies(dst, []byte{'0'}, length-int64(len(digits))), digits), nil
}

func bindByteSize(step uint64, units ...string) binder {
	return takes(vector.Varchar, buildEachText(func(dst []byte, args []*vector.Vector, i int) ([]byte, error) {
		size := args[0].Decimal(i).Abs().Lo
		if args[0].Ints[i] < 0 {
			dst = append(dst, '-')
		}
		if size == 1 {
			return append(dst, "1 byte"...), nil
		} else if size < step {
			return append(strconv.AppendUint(dst, size, 10), " bytes"...), nil
		}
		unit := 0
		for ; size/step >= step && unit < len(units)-1; unit++ {
			size /= step
		}
		return append(decimal.AppendShort(dst, int64(size*10/step), 1), units[unit]...), nil
	}), vector.BigInt)
}

func parseByteSizes(args []*vector.Vector, out *vector.Vector) error {
	var lower []byte
	for i := range out.Ints {
		lower = appendLower(lower[:0], bytes.TrimSpace(args[0].Text(i)))
		digits := bytes.TrimRight(lower, "abcdefghijklmnopqrstuvwxyz")
		number, isNumber := decimal.ParseFloat(bytes.TrimSpace(digits))
		size := number * byteUnit(lower[len(digits):])
		if !isNumber || !(0 <= size && size < math.MaxInt64) {
			return errorAt(i, "%s is not a size, such as '512 bytes', '1.5 MB' or '2 GiB'", showValue(args[0], i))
		}
		out.Ints[i] = int64(size)
	}
	return nil
}

// byteUnit returns the bytes in a unit that is in lower case, or NaN.
func byteUnit(name []byte) float64 {
	if string(name) == "b" || string(name) == "byte" || string(name) == "bytes" {
		return 1
	}
	for n, prefix := range [...]string{"kilo", "mega", "giga", "tera", "peta"} {
		if len(name) == 0 || name[0] != prefix[0] {
			continue
		}
		switch string(name[1:]) {
		case "ib":
			return math.Ldexp(1, 10*(n+1))
		case "", "b", prefix[1:] + "byte", prefix[1:] + "bytes":
			return math.Pow10(3 * (n + 1))
		}
	}
	return math.NaN()
}
