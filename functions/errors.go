package functions

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/mrql/mrql/vector"
)

// errorAt returns an error about one row.
func errorAt(row int, format string, args ...any) error {
	return &vector.RowError{Row: row, Err: fmt.Errorf(format, args...)}
}

// An AmbiguityError says that a value could be meant in two ways. try does not catch it.
type AmbiguityError struct{ error }

func ambiguityAt(row int, format string, args ...any) error {
	return &vector.RowError{Row: row, Err: AmbiguityError{fmt.Errorf(format, args...)}}
}

// showValue returns row i as an error shows it.
func showValue(v *vector.Vector, i int) string {
	if v.Type.Kind == vector.Varchar {
		return showText(v.Text(i))
	}
	var short vector.Vector
	short.SetLimit(maxShownCharacters * utf8.UTFMax)
	switch kind := v.Type.Kind; {
	case kind == vector.Blob:
		blob := vector.Value{Type: v.Type, Text: string(v.Text(i)[:min(v.Spans[i].Len(), short.Limit())])}
		return "BLOB " + showText(blob.Repeat(1).AppendText(nil, 0))
	case kind.HasAnySize() && v.RangeSize(i, i+1) > 4*short.Limit():
		return showText(v.AppendJSONFor(&short, nil, i))
	}
	return v.Value(i).String()
}

// maxShownCharacters keeps an error about a huge cell to one line.
const maxShownCharacters = 60

// showText quotes text, shortened, with escapes for whatever a terminal would obey or hide.
func showText[T string | []byte](text T) string {
	rest := string(text[:min(len(text), (maxShownCharacters+1)*utf8.UTFMax)])
	var shown strings.Builder
	for n := 0; rest != "" && n < maxShownCharacters; n++ {
		r, size := utf8.DecodeRuneInString(rest)
		switch {
		case r == '\'':
			shown.WriteString("''")
		case strconv.IsPrint(r) && r != utf8.RuneError:
			shown.WriteRune(r)
		default:
			shown.WriteString(strings.Trim(strconv.Quote(rest[:size]), `"`))
		}
		rest = rest[size:]
	}
	if rest != "" {
		shown.WriteString("...")
	}
	return "'" + shown.String() + "'"
}

// An OverflowError says that a result does not fit its type.
type OverflowError struct{ Message string }

func (e *OverflowError) Error() string { return e.Message }

func overflowAt(row int, format string, args ...any) error {
	return &vector.RowError{Row: row, Err: &OverflowError{fmt.Sprintf(format, args...)}}
}

// MayOverflow reports whether a function with a name and a result can give an OverflowError.
func MayOverflow(name string, result vector.Type) bool {
	switch name {
	case "+", "-", "*", "/", "//", "<<", "abs", "gcd", "lcm", "round", "round_even", "trunc":
		return result.Kind != vector.Double
	}
	return result.Kind.HasDate() || result.Kind == vector.Interval
}

// operatorOverflow is the error of a binary operator whose result does not fit its type.
func operatorOverflow(symbol string, args []*vector.Vector, out *vector.Vector, i int) error {
	return overflowAt(i, "%s %s %s %s", showValue(args[0], i), symbol, showValue(args[1], i), beyondRange(out.Type))
}

// callOverflow is the error of a function whose result does not fit its type.
func callOverflow(name string, args []*vector.Vector, out *vector.Vector, i int) error {
	return overflowAt(i, "%s %s", showCall(name, args, i), beyondRange(out.Type))
}

func showCall(name string, args []*vector.Vector, i int) string {
	shown := make([]string, len(args))
	for n, arg := range args {
		shown[n] = showValue(arg, i)
	}
	return name + "(" + strings.Join(shown, ", ") + ")"
}

const nanosRange = ", which holds the years 1678 to 2261"

func beyondRange(t vector.Type) string {
	switch t.Kind {
	case vector.TimestampNS, vector.TimestampTZNS:
		return "overflows " + t.String() + nanosRange
	case vector.Date, vector.Timestamp, vector.TimestampTZ:
		return "overflows " + t.String() + ", which holds the years 1 to 9999"
	case vector.BigInt:
		return "overflows BIGINT; cast to DECIMAL or DOUBLE for larger numbers"
	case vector.Decimal:
		return "overflows " + t.String() + "; cast to DOUBLE for larger numbers"
	}
	return "overflows " + t.String()
}
