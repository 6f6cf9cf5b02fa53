// Package json reads JSON Lines, arrays of records, and records that span
// lines. The keys of the records are the columns.
package json

import (
	"context"
	"runtime"
	"slices"
	"strings"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/infer"
	"github.com/mrql/mrql/formats/records"
	"github.com/mrql/mrql/internal/values/calendar"
	"github.com/mrql/mrql/vector"
)

// options is what the user has settled.
type options struct {
	Layout                layout
	HasLayout             bool
	AsRecords, HasRecords bool
	IgnoreErrors, AllText bool
	Zone                  calendar.Zone
	Types                 []format.Field
	MayLack               bool           // no record need have the keys of Types
	Spelling              []format.Field // how strings stand for other values
}

func readOptions(call format.Call) (o options, _ error) {
	given := call.Options
	o.Zone = given.Zone
	if name, ok := given.Text("format"); ok && !strings.EqualFold(name, "auto") {
		if strings.EqualFold(name, "nd") {
			name = layoutNames[inLines]
		}
		i := slices.Index(layoutNames, strings.ToLower(name))
		if o.Layout, o.HasLayout = layout(i), true; i < 0 {
			given.Reject("format", "takes '%s', not %s", strings.Join(layoutNames, "', '"), format.Literal(name))
		}
	}
	if value, _ := given.Get("records"); !strings.EqualFold(value.Value.Text, "auto") {
		o.AsRecords, o.HasRecords = given.Bool("records")
	}
	_, o.MayLack = given.Get("columns")
	if depth, ok := given.Get("maximum_depth"); ok && depth.Value.Int != -1 {
		given.Reject("maximum_depth", "can only be -1; types => {name: 'JSON'} keeps a value as JSON")
	}
	given.Ignore("auto_detect", "sample_size", "maximum_sample_files", "maximum_object_size", "compression")
	o.IgnoreErrors, _ = given.Bool("ignore_errors")
	o.AllText, _ = given.Bool("all_varchar")
	types, ok := given.Get("types", format.TypeOptions[1:]...)
	if o.Types = types.Fields; ok && o.Types == nil {
		given.Reject("types", "takes {name: 'TYPE', ...}, not %s", types)
	}
	for _, name := range []string{"nullstr", "dateformat", "timestampformat"} {
		if value, ok := given.Get(name, strings.Replace(name, "format", "_format", 1)); ok {
			o.Spelling = append(o.Spelling, format.Field{Name: name, Value: value})
		}
	}
	call.ApplyEncoding()
	return o, given.Err()
}

// Open returns a dataset of JSON files.
func Open(ctx context.Context, call format.Call) (format.Dataset, error) {
	o, err := readOptions(call)
	if err != nil {
		return nil, err
	}
	d := &dataset{options: o, inferenceRunner: call.InferenceRunner}
	if err := d.sample(ctx, call.Files); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(o.Types, func(f format.Field) bool { return d.find(f.Name) < 0 }) {
		if err := d.inferFromAll(ctx, runtime.GOMAXPROCS(0), false); err != nil {
			return nil, err
		}
	}
	if !d.Record.Inferred && d.Record.Type.Kind == vector.Null {
		call.Notice(format.Printable(d.Parts[0].Path) + " holds no values, so its columns are not known")
	}
	spec := records.Spec{Parts: d.Parts, Parsers: parsers{d}, IgnoreErrors: o.IgnoreErrors, Notice: call.Notice, InferenceRunner: call.InferenceRunner}
	if spec.Rules, err = d.chooseRuled(); err != nil {
		return nil, err
	}
	for _, name := range d.Ruled {
		spec.Columns = append(spec.Columns, format.Column{Name: name})
	}
	if d.Text, err = records.New(ctx, spec); err != nil {
		return nil, err
	}
	return d, nil
}

// chooseRuled picks the columns that options speak of, whose values are read as the cells of CSV are.
func (d *dataset) chooseRuled() (*infer.Rules, error) {
	var declared []format.Field
	for _, f := range d.Types {
		i := d.find(f.Name)
		if i < 0 && d.MayLack {
			continue
		} else if i < 0 {
			return nil, format.UnknownColumn(f.Name, d.Names, d.Parts[0].Path)
		}
		if name, _ := f.Value.Text(); strings.EqualFold(strings.TrimSpace(name), "JSON") {
			d.AsJSON = append(d.AsJSON, d.Fields[i].Name)
		} else {
			declared, d.Ruled = append(declared, f), append(d.Ruled, d.Fields[i].Name)
		}
	}
	for _, c := range d.Fields {
		isText := holdsScalars(c.Type) && (d.AllText || c.Type.Kind == vector.Varchar)
		if d.Spelling != nil && isText && indexOf(d.Ruled, c.Name) < 0 && indexOf(d.AsJSON, c.Name) < 0 {
			d.Ruled = append(d.Ruled, c.Name)
		}
	}
	given := append(slices.Clone(d.Spelling), format.Field{Name: "all_varchar", Value: format.Option{Value: vector.BoolValue(d.AllText)}})
	if declared != nil {
		given = append(given, format.Field{Name: "types", Value: format.Option{Fields: declared}})
	}
	options := format.NewOptions("read_json", given)
	options.Zone = d.Zone
	rules := format.NewRules(options)
	return rules, options.Err()
}

func indexOf(names []string, name string) int {
	return slices.IndexFunc(names, func(other string) bool { return strings.EqualFold(name, other) })
}
