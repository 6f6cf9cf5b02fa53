package cells

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/internal/decimal"
	"github.com/mrql/mrql/vector"
)

// Commas is what a comma in a number can be in some files.
type Commas uint8

// A comma-separated file was not saved where commas are decimal, and a
// semicolon-separated one may well have been. Other files give no sign.
const (
	ThousandsComma Commas = iota // 1,234 is a thousand
	DoubtfulComma                // 1,234 is ambiguous, and 1,5 is text
	DecimalComma                 // 1,234 and 1.234 are ambiguous, and 1,5 is a number
)

// Rules is what holds for all the cells of a table. The zero value reads numbers as SQL writes them.
type Rules struct {
	Commas Commas

	allText    bool
	nulls      []string
	style      *style // given by the user
	usual      *style // shown by other columns
	dates      []pattern
	timestamps []pattern
	declared   []Declaration
}

// Declaration is a type that the user gave to a column.
type Declaration struct {
	Column    string // empty if it goes by position
	Type      vector.Type
	openScale bool // a bare DECIMAL, whose scale the data decides
}

// NewRules reads the options that concern values.
func NewRules(options *format.Options) *Rules {
	r := &Rules{nulls: options.Texts("nullstr")}
	r.allText, _ = options.Bool("all_varchar")
	r.dates, r.timestamps = patternOption(options, "dateformat"), patternOption(options, "timestampformat")
	r.style = styleOption(options)
	types, given := options.Get("types")
	fields := types.Fields
	for _, item := range types.List {
		fields = append(fields, format.Field{Value: item})
	}
	if given && fields == nil {
		options.Reject("types", "takes {name: 'TYPE', ...} or ['TYPE', ...], not %s", types)
	}
	for _, field := range fields {
		name, _ := field.Value.Text()
		declaration, ok := declare(name)
		if !ok {
			options.Reject("types", "has the type %s; a column can be 'BOOLEAN', 'BIGINT', 'DECIMAL', 'DECIMAL(38,2)', 'DOUBLE', 'VARCHAR', 'DATE' or 'TIMESTAMP'", field.Value)
		}
		declaration.Column = field.Name
		r.declared = append(r.declared, declaration)
	}
	return r
}

// FixedRules returns the rules of a format whose columns always have these kinds.
func FixedRules(kinds []vector.Kind) *Rules {
	r := new(Rules)
	for _, kind := range kinds {
		r.declared = append(r.declared, Declaration{Type: kind.Type()})
	}
	return r
}

// Declarations returns the types that the user gave.
func (r *Rules) Declarations() []Declaration { return r.declared }

var typeName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([A-Z][A-Z0-9 ]*?) *(\( *\d+ *(?:, *(\d\d?) *)?\))?$`)
})

func declare(name string) (d Declaration, ok bool) {
	parts := typeName().FindStringSubmatch(strings.ToUpper(strings.TrimSpace(name)))
	if parts == nil {
		return d, false
	}
	d.Type.Kind, ok = vector.KindNamed(parts[1])
	if d.Type.Kind == vector.Decimal {
		scale, _ := strconv.Atoi(parts[3])
		d.Type.Scale, d.openScale, ok = uint8(scale), parts[2] == "", scale <= decimal.MaxDigits
	}
	return d, ok && d.Type.Kind != vector.Interval
}

func patternOption(options *format.Options, name string) (patterns []pattern) {
	for _, text := range options.Texts(name) {
		p, unknown := newPattern(text)
		if unknown != "" {
			options.Reject(name, "has the unknown specifier %s; a format looks like '%%d/%%m/%%Y %%H:%%M:%%S'", format.Quote(unknown))
		}
		if p != "" {
			patterns = append(patterns, p)
		}
	}
	return patterns
}

func (r *Rules) formatted() bool { return len(r.dates)+len(r.timestamps) > 0 }

func styleOption(options *format.Options) *style {
	point, hasPoint := options.Text("decimal_separator")
	thousands, hasThousands := options.Text("thousands")
	if !hasPoint && !hasThousands {
		return nil
	}
	s := pointStyle
	switch {
	case point == "," || !hasPoint && thousands == ".":
		s = commaStyle
	case hasPoint && point != ".":
		options.Reject("decimal_separator", "takes '.' or ',', not %s", format.Literal(point))
	}
	if hasThousands {
		if utf8.RuneCountInString(thousands) > 1 || strings.ContainsAny(thousands, "0123456789"+string(s.point)) {
			options.Reject("thousands", "takes one character that is no digit and not the decimal separator, not %s", format.Literal(thousands))
		}
		if s.thousands = thousands; thousands == " " {
			s.thousands += thinSpaces
		}
	}
	return &s
}

// styles returns the ways in which the table's numbers might be written, the likelier first.
func (r *Rules) styles() []*style {
	switch {
	case r.style != nil:
		return []*style{r.style}
	case r.Commas == ThousandsComma:
		return allStyles[:1]
	}
	return allStyles
}

var allStyles = []*style{&pointStyle, &commaStyle}

// Learn lets the columns that admit one style of numbers settle those that admit both.
func (r *Rules) Learn(columns []Evidence) {
	var shown []*style
	for i := range columns {
		if e := &columns[i]; e.onlyNumbers() {
			if s, _ := e.ownStyle(r); s != nil && (len(shown) == 0 || shown[0] != s) {
				shown = append(shown, s)
			}
		}
	}
	if len(shown) == 1 {
		r.usual = shown[0]
	}
}

// Guesses returns the options that the table's numbers were found to need.
func (r *Rules) Guesses() []format.Field {
	if r.style != nil || r.usual != &commaStyle {
		return nil
	}
	return []format.Field{{Name: "decimal_separator", Value: format.Option{Value: vector.TextValue(",")}}}
}

// moment reads a date or timestamp. A format from the user rules out the other spellings but ISO's.
func (r *Rules) moment(text []byte) moment {
	for _, p := range r.dates {
		if m := p.parse(text); m.fits != 0 {
			return m
		}
	}
	for _, p := range r.timestamps {
		if m := p.parse(text); m.fits != 0 {
			m.clock = true
			return m
		}
	}
	m := parseMoment(text)
	if m.dressed && (m.clock && len(r.timestamps) > 0 || !m.clock && len(r.dates) > 0) {
		return moment{}
	}
	return m
}
