package xlsx

import (
	"github.com/mrql/mrql/formats/csv"
	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/infer"
	"github.com/mrql/mrql/vector"
)

// settings are the options that say which cells make the table.
type settings struct {
	sheet             *vector.Value
	table, merged     string
	names             []string
	trim, trustZeros  bool
	hasTable, allText bool

	rules                         *infer.Rules
	grid                          *csv.Grid
	skip                          int
	hasHeader, hasSkip, hasFooter bool
}

// The values of the option merged.
const mergedFirst, mergedRepeat = "first", "repeat"

func readSettings(options *format.Options) *settings {
	o := &settings{grid: csv.NewGrid(options), names: options.Texts("names")}
	_, o.hasHeader = options.Bool("header")
	o.skip, o.hasSkip = options.Count("skip")
	_, o.hasFooter = options.Count("footer")
	o.table, o.hasTable = options.Text("table")
	o.trustZeros, _ = options.Bool("trust_zeros")
	o.allText, _ = options.Bool("all_varchar")
	trim, given := options.Bool("trim")
	o.trim = trim || !given
	if o.merged, given = options.Text("merged"); given && o.merged != mergedFirst && o.merged != mergedRepeat {
		options.Reject("merged", "takes '%s' or '%s', not %s", mergedFirst, mergedRepeat, format.Literal(o.merged))
	}
	if option, given := options.Get("sheet"); given {
		if _, isText := option.Text(); !isText && (option.Value.Type.Kind != vector.BigInt || option.Value.Int < 1) {
			options.Reject("sheet", "takes a sheet's name, or its number from 1, not %s", option)
		}
		o.sheet = &option.Value
	}
	for _, name := range []string{"decimal_separator", "thousands"} {
		if _, given := options.Get(name); given {
			options.Reject(name, "is for text files; a workbook's numbers have no separators")
		}
	}
	o.rules = format.NewRules(options)
	o.rules.Commas = infer.AmbiguousComma
	return o
}

func field(name string, value vector.Value) format.Field {
	return format.Field{Name: name, Value: format.Option{Value: value}}
}
