package functions

import (
	"slices"
	"sync"
)

// Section is a group of functions that the reference lists together.
type Section struct {
	Title      string
	Intro      string // what holds for the whole group
	Syntax     bool   // these are written as their signatures show, not called by name
	Scalars    []Scalar
	Aggregates []Aggregate
	Forms      []Doc // what the planner evaluates itself
	Windows    []Doc // the help of package window's functions
}

// Docs returns the help of everything in the section.
func (s Section) Docs() []*Doc {
	var docs []*Doc
	for i := range s.Forms {
		docs = append(docs, &s.Forms[i])
	}
	for i := range s.Scalars {
		docs = append(docs, &s.Scalars[i].Doc)
	}
	for i := range s.Aggregates {
		docs = append(docs, &s.Aggregates[i].Doc)
	}
	for i := range s.Windows {
		docs = append(docs, &s.Windows[i])
	}
	return docs
}

// Sections returns the scalar functions, operators and forms, in the order of the reference.
var Sections = sync.OnceValue(func() []Section {
	return []Section{{
		Title: "Operators", Syntax: true,
		Intro:   "Integers and decimals are exact, and a result that does not fit is an error. Mixed numbers meet in the wider type: BIGINT, then DECIMAL, then DOUBLE.",
		Scalars: slices.Concat(arithmeticOperators(), bitOperators(), comparisonOperators(), textOperators()), Forms: operatorForms(),
	}, {
		Title: "Conditions and types", Scalars: conditionalScalars(), Forms: conditionalForms(),
	}, {
		Title: "Numbers", Scalars: slices.Concat(roundingScalars(), mathScalars(), trigonometricScalars(), binScalars()),
	}, {
		Title:   "Text",
		Intro:   "A value of any type is taken as its text, and a cell of a file [as it is written](files.md#a-cell-keeps-its-text). Positions and lengths count Unicode code points; a byte that is not UTF-8 counts as one and is kept.",
		Scalars: slices.Concat(textMeasureScalars(), textCutScalars(), textChangeScalars(), textBuildScalars(), textFormatScalars(), numberTextScalars(), filePathScalars(), hashScalars()),
	}, {
		Title: "Graphemes and accents", Scalars: unicodeScalars(),
		Intro: "A grapheme is what shows as one character, such as a letter with its accent, a flag, or an emoji with its skin tone.",
	}, {
		Title: "Similarity of text", Scalars: textDistanceScalars(), Intro: "These compare characters, and tell upper from lower case.",
	}, {
		Title: "URLs and addresses", Scalars: slices.Concat(urlScalars(), addressScalars()),
		Intro: "A URL may be relative, as the `path` of an [access log](logs.md#access-logs) is. Any text is taken for one.",
	}, {
		Title: "Regular expressions", Scalars: regexpScalars(),
		Intro: "Patterns have [RE2's syntax](https://github.com/google/re2/wiki/Syntax), and a search takes time linear in the text. " +
			"Options are letters: `i` ignores case, `s` lets `.` match a line break, and `l` takes the pattern as plain text.",
	}, {
		Title:   "Dates and times",
		Intro:   "A `time` is a DATE, a timestamp of any kind, or a constant string that spells one. The parts of a TIMESTAMPTZ are those in [the session's zone](time.md). A fraction in an interval is kept: `INTERVAL 1.5 DAY` is 36 hours.",
		Scalars: slices.Concat(timePartScalars(), timeSpanScalars(), timeZoneScalars(), timeTextScalars(), timeMakeScalars()), Forms: timeForms(),
	}, {
		Title: "BLOBs and UUIDs", Scalars: binaryScalars(),
		Intro: "`||`, `repeat`, `octet_length`, `md5`, `sha1` and `sha256` also take the bytes of a BLOB. Other text functions take its printed form.",
	}, {
		Title: "Lists", Scalars: slices.Concat(listBuildScalars(), listRangeScalars(), listCutScalars(), listSearchScalars(), listSetScalars(), listSortScalars(), listTextScalars(), listDistanceScalars()),
		Intro: "Positions count from 1. JSON is taken as a list of JSON values, and must then be an array. " +
			"A list has [a largest size](limits.md#limits), and an element takes at least 8 bytes of it. See also the [aggregates of lists](#aggregates-of-lists).",
	}, {
		Title: "Structs", Scalars: structScalars(),
	}, {
		Title: "Maps", Scalars: mapScalars(),
		Intro: "A map keeps its entries in order. A key that is NULL or repeated is an error.",
	}, {
		Title: "JSON", Scalars: slices.Concat(jsonPathScalars(), jsonValueScalars(), hiveJSONScalars()), Forms: jsonForms(),
		Intro: "Where these take JSON, text is parsed, and a list, struct or map is taken as it prints. [nested.md](nested.md#json) describes paths, `json_each` and `json_tree`.",
	}, {
		Title: "Random values", Forms: randomForms(), Intro: "[sql.md](sql.md#samples-and-random-values) says when they repeat.",
	}, {
		Title: "Lambdas", Forms: lambdaForms(),
		Intro: "A [lambda](nested.md#lambdas) may also be written `x -> value` or `(x, i) -> value`.",
	}, {
		Title: "Generators", Forms: generatorForms(),
		Intro: "A generator gives one row for each value that it yields. It may stand inside any select expression, and WHERE and GROUP BY can use its alias. Those of text run before them, and `unnest` [only if it must](nested.md#unnest).",
	}}
})

// internalScalars are what the planner builds other things from. Users do not see them.
func internalScalars() []Scalar {
	return []Scalar{
		{Doc: Doc{Name: "to_interval", Signature: "INTERVAL number unit"}, Bind: bindToInterval},
		{Doc: Doc{Name: SortedPosition}, Bind: bindSortedPosition},
		{Doc: Doc{Name: "frame_offset", Signature: "a frame's offset"}, Bind: bindFrameOffset},
		{Doc: Doc{Name: "sort_key", Signature: "sort_key(value, flags, ...)"}, Bind: bindSortKey},
	}
}

var scalarsByName = sync.OnceValue(func() map[string]*Scalar {
	tables := [][]Scalar{internalScalars(), pathScalars(), randomScalars(), readingScalars()}
	for _, section := range Sections() {
		tables = append(tables, section.Scalars)
	}
	return ByName(tables...)
})

// ByName indexes the entries of some tables by their names and aliases.
func ByName[T interface{ Names() []string }](tables ...[]T) map[string]*T {
	index := map[string]*T{}
	for _, table := range tables {
		for i := range table {
			for _, name := range table[i].Names() {
				index[name] = &table[i]
			}
		}
	}
	return index
}

// ScalarNamed returns the scalar function or operator with a lower-case name, or nil.
func ScalarNamed(name string) *Scalar { return scalarsByName()[name] }
