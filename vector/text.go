package vector

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/mrql/mrql/internal/values/calendar"
	"github.com/mrql/mrql/internal/values/decimal"
	"github.com/mrql/mrql/internal/values/jsontext"
)

// String returns the value as SQL would write it.
func (value Value) String() string {
	if value.Null {
		return "NULL"
	}
	if value.Type.Kind.IsNested() {
		return value.nestedLiteral()
	}
	text := string(value.Repeat(1).AppendText(nil, 0))
	switch kind := value.Type.Kind; {
	case kind == Boolean || kind.IsNumber():
		return text
	case kind == Varchar:
		return quote(text)
	case kind == TimestampTZ:
		return "TIMESTAMPTZ " + quote(text)
	}
	return value.Type.String() + " " + quote(text)
}

func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

func (value Value) nestedLiteral() string {
	var items []string
	fields := value.Type.Fields()
	for i, c := range value.Children() {
		item := c.String()
		if value.Type.Kind == Map {
			item = c.Children()[0].String() + ": " + c.Children()[1].String()
		} else if value.Type.Kind == Struct && fields[i].Name != "" {
			item = quote(fields[i].Name) + ": " + item
		}
		items = append(items, item)
	}
	form := "{%s}"
	switch {
	case value.Type.Kind == List:
		form = "[%s]"
	case value.Type.Kind == Map:
		form = "MAP {%s}"
	case len(fields) > 0 && fields[0].Name == "":
		form = "row(%s)"
	}
	return fmt.Sprintf(form, strings.Join(items, ", "))
}

// PrintsAnyText reports whether values of the kind may print with characters that need quotes or escapes.
func (k Kind) PrintsAnyText() bool { return k == Varchar || k == Blob || k == JSON || k.IsNested() }

// Printed returns a vector whose Text is what AppendText writes: v itself if it can be, and otherwise a new one.
func (v *Vector) Printed() *Vector {
	if v.Type.Kind == Varchar || v.Type.Kind == JSON {
		return v
	}
	printed := New(Varchar.Type(), v.Len())
	for i := range printed.Spans {
		if v.IsNull(i) {
			printed.SetNull(i)
		} else {
			printed.EndText(i, v.AppendText(printed.Data, i))
		}
	}
	return printed
}

// AppendText writes row i, which is not NULL, as a cast to VARCHAR would.
func (v *Vector) AppendText(dst []byte, i int) []byte {
	switch v.Type.Kind {
	case Varchar, UUID, JSON:
		return append(dst, v.Text(i)...)
	case Boolean:
		return strconv.AppendBool(dst, v.Ints[i] != 0)
	case Decimal:
		return v.Decimal(i).Append(dst, int(v.Type.Scale))
	case Double:
		return decimal.AppendFloat(dst, v.Floats[i])
	case Date:
		return calendar.AppendDate(dst, v.Ints[i])
	case Timestamp:
		return calendar.AppendTimestamp(dst, v.Ints[i])
	case TimestampTZ, TimestampNS, TimestampTZNS:
		return v.Type.appendTimestamp(dst, v.Ints[i])
	case Time:
		return calendar.AppendTime(dst, v.Ints[i])
	case Interval:
		return v.Interval(i).Append(dst)
	case Blob:
		return appendBlob(dst, v.Text(i))
	case List, Map, Struct:
		return v.AppendJSON(dst, i)
	}
	return decimal.AppendInteger(dst, v.Ints[i])
}

// AppendJSON writes row i as JSON.
func (v *Vector) AppendJSON(dst []byte, i int) []byte { return v.AppendJSONFor(nil, dst, i) }

// AppendJSONFor is AppendJSON, but gives up once dst Exceeds the limit of a result, unless that is nil.
func (v *Vector) AppendJSONFor(result *Vector, dst []byte, i int) []byte {
	switch kind := v.Type.Kind; {
	case v.IsNull(i):
		return append(dst, "null"...)
	case kind == JSON:
		return append(dst, v.Text(i)...)
	case kind == Varchar:
		return jsontext.AppendString(dst, v.Text(i))
	case kind == Double && math.IsNaN(v.Floats[i]):
		return append(dst, `"NaN"`...)
	case kind == Double && math.IsInf(v.Floats[i], 1):
		return append(dst, `"Infinity"`...)
	case kind == Double && math.IsInf(v.Floats[i], -1):
		return append(dst, `"-Infinity"`...)
	case kind == Boolean || kind.IsNumber():
		return v.AppendText(dst, i)
	case kind.IsNested():
		return v.appendNested(result, dst, i)
	case kind == Blob:
		return jsontext.AppendString(dst, appendBlob(nil, v.Text(i)))
	}
	return append(v.AppendText(append(dst, '"'), i), '"')
}

func (v *Vector) appendNested(result *Vector, dst []byte, i int) []byte {
	start, brackets := len(dst), "{}"
	switch v.Type.Kind {
	case Struct:
		for k, field := range v.Type.All() {
			if k == 0 && field.Name == "" { // an object's keys must differ
				brackets = "[]"
			}
			if dst = append(dst, ','); brackets == "{}" {
				dst = append(jsontext.AppendString(dst, []byte(field.Name)), ':')
			}
			dst = v.Children[k].AppendJSONFor(result, dst, i)
		}
	case Map:
		keys, values := v.Elements().Children[0], v.Elements().Children[1]
		for at := int(v.Spans[i].Start); at < int(v.Spans[i].End) && (result == nil || !result.Exceeds(len(dst))); at++ {
			dst = values.AppendJSONFor(result, append(keys.appendJSONKey(append(dst, ','), at), ':'), at)
		}
	default:
		brackets = "[]"
		for at := int(v.Spans[i].Start); at < int(v.Spans[i].End) && (result == nil || !result.Exceeds(len(dst))); at++ {
			dst = v.Elements().AppendJSONFor(result, append(dst, ','), at)
		}
	}
	return jsontext.Close(dst, start, brackets)
}

// appendJSONKey writes row i as a string, which is all that a JSON object takes as a key.
func (v *Vector) appendJSONKey(dst []byte, i int) []byte {
	start := len(dst)
	if dst = v.AppendJSON(dst, i); dst[start] == '"' {
		return dst
	}
	quoted := jsontext.AppendString(dst, dst[start:])
	return append(quoted[:start], quoted[len(dst):]...)
}
