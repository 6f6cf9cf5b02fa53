package format

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/mrql/mrql/formats/infer"
	"github.com/mrql/mrql/internal/messages/suggest"
	"github.com/mrql/mrql/internal/values/calendar"
	"github.com/mrql/mrql/internal/values/decimal"
	"github.com/mrql/mrql/vector"
)

// TypeOptions are the names of the options that give columns their types.
var TypeOptions = []string{"types", "dtypes", "column_types", "columns"}

// NewRules reads the options that concern values.
func NewRules(options *Options) *infer.Rules {
	r := &infer.Rules{Zone: options.Zone, Nulls: options.Texts("nullstr", "null")}
	r.AllText, _ = options.Bool("all_varchar")
	r.DateFormats, r.TimestampFormats = formatOption(options, "dateformat", "date_format"), formatOption(options, "timestampformat", "timestamp_format")
	r.Style = styleOption(options)
	types, given := options.Get("types", TypeOptions[1:]...)
	fields := types.Fields
	for _, item := range types.List {
		fields = append(fields, Field{Value: item})
	}
	if given && fields == nil {
		options.Reject("types", "takes {name: 'TYPE', ...} or ['TYPE', ...], not %s", types)
	}
	for _, field := range fields {
		name, _ := field.Value.Text()
		declaration, ok := declare(name)
		if !ok {
			options.Reject("types", "has the type %s; a column can be 'BOOLEAN', 'BIGINT', 'DECIMAL', 'DECIMAL(38,2)', 'DOUBLE', 'VARCHAR', 'DATE', 'TIME', 'TIMESTAMP', 'TIMESTAMPTZ', 'TIMESTAMP_NS', 'BLOB', 'UUID', or a list, struct or map such as 'BIGINT[]'", field.Value)
		}
		declaration.Column = field.Name
		r.Declared = append(r.Declared, declaration)
	}
	return r
}

var typeName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([A-Z][A-Z0-9_ ]*?) *(\( *\d+ *(?:, *(\d\d?) *)?\))?$`)
})

func declare(name string) (d infer.Declaration, ok bool) {
	parts := typeName().FindStringSubmatch(strings.ToUpper(strings.TrimSpace(name)))
	if parts == nil {
		return d, false
	}
	if parts[1] == "HUGEINT" {
		parts[1], parts[2] = "DECIMAL", "(38)"
	}
	d.Type.Kind, ok = vector.KindNamed(parts[1])
	if d.Type.Kind == vector.Decimal {
		scale, _ := strconv.Atoi(parts[3])
		d.Type.Scale, d.OpenScale, ok = uint8(scale), parts[2] == "", scale <= decimal.MaxDigits
	}
	return d, ok && d.Type.Kind != vector.Interval
}

func formatOption(options *Options, name, alias string) (formats []calendar.Format) {
	for _, text := range options.Texts(name, alias) {
		format, unknown := calendar.CompileFormat(text)
		if unknown != "" {
			options.Reject(name, "has the unknown specifier %s; a format looks like '%%d/%%m/%%Y %%H:%%M:%%S'", Quote(unknown))
		}
		if conflict := format.Conflict(); conflict != "" {
			options.Reject(name, "cannot be read: %s", conflict)
		}
		if format != nil {
			formats = append(formats, format)
		}
	}
	return formats
}

func styleOption(options *Options) *decimal.Style {
	point, hasPoint := options.Text("decimal_separator")
	thousands, hasThousands := options.Text("thousands")
	if !hasPoint && !hasThousands {
		return nil
	}
	s := decimal.PointStyle
	switch {
	case point == "," || !hasPoint && thousands == ".":
		s = decimal.CommaStyle
	case hasPoint && point != ".":
		options.Reject("decimal_separator", "takes '.' or ',', not %s", Literal(point))
	}
	if hasThousands {
		if utf8.RuneCountInString(thousands) > 1 || strings.ContainsAny(thousands, "0123456789"+string(s.Point)) {
			options.Reject("thousands", "takes one character that is no digit and not the decimal separator, not %s", Literal(thousands))
		}
		if s.Thousands = thousands; thousands == " " {
			s.Thousands += decimal.ThinSpaces
		}
	}
	return &s
}

// MatchTypes returns the type that the user gave to each of a file's columns, or nil.
func MatchTypes(r *infer.Rules, names []string, path string) ([]*infer.Declaration, error) {
	declared := make([]*infer.Declaration, len(names))
	for i, declaration := range r.Declared {
		if name := declaration.Column; name != "" {
			if i = slices.IndexFunc(names, func(other string) bool { return strings.EqualFold(name, other) }); i < 0 {
				i = slices.IndexFunc(names, func(other string) bool { return name == NormalName(other) })
			}
			if i < 0 {
				return nil, UnknownColumn(name, names, path)
			}
		} else if i >= len(names) {
			return nil, OptionErrorf("types", "the option types lists more types than the %d columns of %s", len(names), Printable(path))
		}
		declared[i] = &declaration
	}
	return declared, nil
}

// UnknownColumn is the error for a name in the option types that is none of a file's.
func UnknownColumn(name string, names []string, path string) error {
	hint := ""
	if nearest := suggest.Nearest(name, names); nearest != "" {
		hint = "; did you mean " + Quote(nearest) + "?"
	}
	return OptionErrorf("types", "the option types names %s, which is not a column of %s%s", Quote(name), Printable(path), hint)
}

// CheckFormats fails if dateformat or timestampformat fits no cell of a table that has some.
func CheckFormats(r *infer.Rules, columns []infer.Evidence, path string) error {
	option, example := r.UnusedFormat(columns)
	if option == "" {
		return nil
	}
	if example == nil {
		return OptionErrorf(option, "the option %s fits no cell of %s", option, Printable(path))
	}
	return OptionErrorf(option, "the option %s fits no cell of %s, which has %s", option, Printable(path), Quote(example.Text))
}
