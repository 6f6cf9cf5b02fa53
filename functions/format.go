package functions

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/mrql/mrql/vector"
)

func textFormatScalars() []Scalar {
	return []Scalar{{
		Doc: Doc{
			Name: "printf", Signature: "printf(format, x, ...)",
			Help:    "Formats values as C does: `%s`, `%d`, `%f`, `%e`, `%g`, `%x`, `%o`, `%b` and `%c`, with flags, width and precision. The flag `,` groups thousands.",
			Example: "printf('%s: %,.2f', 'total', 1234.5)", Result: "total: 1,234.50",
		},
		Bind: bindFormat(printfPlaceholder, printfField),
	}, {
		Doc: Doc{
			Name: "format", Signature: "format(format, x, ...)",
			Help:    "Formats values as Python does: `{}`, `{1}` for the second, or with a specification, as in `{:>8}` and `{:,.2f}`.",
			Example: "format('{} is {:.1f}% full', 'disk', 71.26)", Result: "disk is 71.3% full",
		},
		Bind: bindFormat(bracePlaceholder, braceField),
	}}
}

// formatField is some literal text and the placeholder that follows it, if any.
type formatField struct {
	before    string
	argument  int    // from 1; 0 if there is no placeholder
	verb      byte   // 0 to go by the value's type
	flags     uint64 // of flagBit
	fill      []byte
	align     byte // <, > or ^; 0 to go by the value's type
	width     int
	precision int  // -1 if not given
	unsigned  bool // in another base than 10, a negative number shows its 64 bits
}

// Each pattern also matches a doubled or stray delimiter, with no group.
const (
	printfPlaceholder = `%%|%(?:(\d+)\$)?([-+ #0,]*)(\d*)(\.\d*)?[hl]*([sdiufFeEgGxXobc])|%`
	bracePlaceholder  = `\{\{|\}\}|\{(\d*)(?::(?:([^{}])?([<>^]))?([-+ ]?#?0?)(\d*)(,?)(\.\d+)?([sdfFeEgGxXobc]?))?\}|[{}]`
)

// formatNumber reads a width, precision or position. One that is too large fails later.
func formatNumber(digits string, absent int) int {
	if digits == "" {
		return absent
	}
	n, _ := strconv.ParseUint(strings.TrimPrefix(digits, "."), 10, 30)
	return int(n)
}

func printfField(groups []string, next int) formatField {
	field := formatField{
		argument: formatNumber(groups[1], next), flags: flagBits(groups[2]), fill: []byte{' '}, align: '>', unsigned: true,
		width: formatNumber(groups[3], 0), precision: formatNumber(groups[4], -1), verb: groups[5][0],
	}
	if field.has('-') {
		field.align = '<'
	}
	if field.verb == 'i' || field.verb == 'u' {
		field.verb = 'd'
	}
	return field
}

func braceField(groups []string, next int) formatField {
	return formatField{
		argument: formatNumber(groups[1], next-1) + 1, flags: flagBits(groups[4] + groups[6]),
		fill: []byte(cmp.Or(groups[2], " ")), align: cmp.Or(groups[3], "\x00")[0],
		width: formatNumber(groups[5], 0), precision: formatNumber(groups[7], -1), verb: cmp.Or(groups[8], "\x00")[0],
	}
}

// maxFormatWidth limits a width or precision.
const maxFormatWidth = 10_000

func compileFormat(format string, values int, placeholder *regexp.Regexp, newField func([]string, int) formatField) ([]formatField, error) {
	var fields []formatField
	rest, next := format, 1
	for groups := placeholder.FindStringSubmatch(rest); groups != nil; groups = placeholder.FindStringSubmatch(rest) {
		before, after, _ := strings.Cut(rest, groups[0])
		field := formatField{before: before + groups[0][:1]}
		if len(groups[0]) == 1 {
			return nil, fmt.Errorf("cannot read the format %s from %s on; write %s for that character itself", showText(format), showText(groups[0]+after), groups[0]+groups[0])
		}
		if groups[0][0] != groups[0][1] {
			field, next = newField(groups, next), next+1
			field.before = before
			if field.argument < 1 || field.argument > values {
				return nil, fmt.Errorf("the format %s has no value for %s", showText(format), showText(groups[0]))
			}
			if max(field.width, field.precision) > maxFormatWidth {
				return nil, fmt.Errorf("the format %s has a width or precision above %d", showText(format), maxFormatWidth)
			}
		}
		fields, rest = append(fields, field), after
	}
	return append(fields, formatField{before: rest}), nil
}

func bindFormat(pattern string, newField func(groups []string, next int) formatField) binder {
	placeholder := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
	return func(args []Arg) (Bound, error) {
		if len(args) == 0 {
			return Bound{}, ErrArguments
		}
		bound := Bound{Params: typesOf(args), Result: vector.Varchar.Type()}
		bound.Params[0] = bound.Result
		formats, err := compileArg(args[0], func(format string) ([]formatField, error) {
			return compileFormat(format, len(args)-1, placeholder(), newField)
		})
		var writer fieldWriter
		bound.Kernel = buildLongTexts(func(dst []byte, args []*vector.Vector, i int, out *vector.Vector) ([]byte, error) {
			fields, err := formats.at(args[0], i, out.Meter())
			for n := 0; err == nil && n < len(fields) && !out.Exceeds(len(dst)); n++ {
				field := &fields[n]
				if dst = append(dst, field.before...); field.argument != 0 {
					dst, err = writer.append(dst, field, args[field.argument], i, out)
				}
			}
			return dst, err
		})
		return bound, err
	}
}
