// Package logs reads a row from each line or event of a log: by a regular
// expression, or in one of the common formats, which it recognises.
package logs

import (
	"context"
	"slices"
	"strings"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/infer"
	"github.com/mrql/mrql/formats/records"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/vector"
)

// CodecTypes lists the types that a dataset holds in interfaces, for the codec.
func CodecTypes() []any {
	return []any{
		parsers{}, events{}, accessLayout{}, regexLayout{}, syslogLayout{}, applicationLayout{},
		keyedParsers{}, (*keyedDataset)(nil), keyJob{}, []lateKey{}, (*Dataset)(nil),
	}
}

// newSpec reads the options that every reader of logs has.
func newSpec(call format.Call, rules *infer.Rules) (records.Spec, error) {
	spec := records.Spec{Rules: rules, Notice: call.Notice, InferenceRunner: call.InferenceRunner}
	spec.IgnoreErrors, _ = call.Options.Bool("ignore_errors")
	call.ApplyEncoding()
	return spec, call.Options.Err()
}

// openSpec samples files that all have one layout.
func openSpec(ctx context.Context, call format.Call, rules *infer.Rules, l layout) (records.Spec, error) {
	spec, err := newSpec(call, rules)
	sampler := records.Sampler{Suffices: hasLine}
	for i := 0; i < len(call.Files) && err == nil; i++ {
		var part records.Part
		part, _, err = sampler.Sample(ctx, call.Files[i], func([]byte) bool { return true })
		spec.Parts = append(spec.Parts, part)
	}
	setLayouts(&spec, slices.Repeat([]layout{l}, len(spec.Parts)), make([]dating, len(spec.Parts)))
	return spec, err
}

func hasLine(head []byte) bool { return slices.Contains(head, '\n') }

func setLayouts(spec *records.Spec, layouts []layout, datings []dating) {
	spec.Parsers = parsers{layouts, datings, spec.IgnoreErrors}
	for i, l := range layouts {
		if i > 0 && sameLayout(l, layouts[i-1]) {
			spec.Parts[i].Events = spec.Parts[i-1].Events
		} else if _, ok := l.newSyntax().(eventSyntax); ok {
			spec.Parts[i].Events = events{l}
		}
	}
}

func newDataset(ctx context.Context, spec records.Spec, names []string) (records.Dataset, error) {
	spec.Columns = lists.Map(names, func(name string) format.Column { return format.Column{Name: name} })
	return records.New(ctx, spec)
}

// inferred stands for the kind of a column whose cells decide it.
const inferred = vector.JSON

// declare gives the columns that the user has given no type their kinds, and VARCHAR to those that have none.
func declare(rules *infer.Rules, names []string, kinds map[string]vector.Kind) {
	given := rules.Declared
	for i, name := range names {
		kind, ok := kinds[name]
		if !ok || rules.AllText {
			kind = vector.Varchar
		}
		byPosition := i < len(given) && given[i].Column == ""
		if kind != inferred && !byPosition && !slices.ContainsFunc(given, func(d infer.Declaration) bool { return strings.EqualFold(d.Column, name) }) {
			rules.Declared = append(rules.Declared, infer.Declaration{Column: name, Type: kind.Type()})
		}
	}
}
