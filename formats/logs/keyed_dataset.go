package logs

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/infer"
	"github.com/mrql/mrql/formats/records"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/vector"
)

// keyedDataset has a column for each key of the samples, and more once all lines have been searched.
type keyedDataset struct {
	records.Dataset
	Parsers keyedParsers
	Grows   bool

	spec records.Spec `codec:"-"`
}

func openKeyed(ctx context.Context, spec records.Spec, w3c bool) (format.Dataset, error) {
	d := &keyedDataset{Parsers: keyedParsers{W3C: w3c, IgnoreErrors: spec.IgnoreErrors}, spec: spec}
	p := d.Parsers.newSearcher()
	for file := range spec.Parts {
		part := &spec.Parts[file]
		if w3c {
			part.Directive = fieldsDirective
		}
		d.Grows = p.Parse(part.Sample(file)).Fault != nil || !part.Whole || d.Grows
	}
	d.addKeys(p.lateKeys())
	isUnknown := func(declared infer.Declaration) bool {
		return declared.Column != "" && !slices.ContainsFunc(d.Parsers.Keys, func(key string) bool { return strings.EqualFold(key, declared.Column) })
	}
	if slices.ContainsFunc(spec.Rules.Declared, isUnknown) {
		if err := d.findKeys(ctx, runtime.GOMAXPROCS(0), false); err != nil {
			return nil, err
		}
	}
	return d, d.open(ctx)
}

func (d *keyedDataset) open(ctx context.Context) (err error) {
	if d.spec.Parsers = d.Parsers; len(d.Parsers.Keys) > format.MaxColumns {
		return fmt.Errorf("%s: %w", format.Printable(d.spec.Parts[0].Path), format.ErrTooManyColumns)
	}
	d.Dataset, err = newDataset(ctx, d.spec, format.DistinctNames(d.Parsers.Keys))
	return err
}

// addKeys gives keys columns, in the order in which they first appear.
func (d *keyedDataset) addKeys(keys []lateKey) {
	d.Parsers.Keys = slices.Concat(d.Parsers.Keys, lists.Map(firstOfEach(keys), func(key lateKey) string { return key.Key }))
}

func firstOfEach(keys []lateKey) []lateKey {
	slices.SortFunc(keys, func(a, b lateKey) int { return a.Place.Compare(b.Place) })
	seen := map[string]bool{}
	return slices.DeleteFunc(keys, func(key lateKey) bool {
		again := seen[key.Key]
		seen[key.Key] = true
		return again
	})
}

func (d *keyedDataset) MayGrow() bool { return d.Grows }

func (d *keyedDataset) Scan(ctx context.Context, options format.ScanOptions) (format.Scan, error) {
	parsers, closed := d.Parsers, d.Grows && slices.Contains(options.Used, format.LateColumns)
	return d.ScanWith(ctx, options, func() records.Parser {
		p := parsers.newParser()
		p.closed = closed
		return p
	}), nil
}

func (d *keyedDataset) InferSchema(ctx context.Context, columns []int, workers int) (changed bool, err error) {
	known := len(d.Parsers.Keys)
	if changed = d.Grows && slices.Contains(columns, format.LateColumns); changed {
		if err := d.findKeys(ctx, workers, true); err != nil {
			return false, err
		}
	}
	columns = slices.DeleteFunc(slices.Clone(columns), func(column int) bool { return column == format.LateColumns })
	if len(d.Parsers.Keys) > known {
		if err := d.open(ctx); err != nil {
			return false, err
		}
		columns = format.Listed(nil, len(d.Parsers.Keys))
	}
	retyped, err := d.Dataset.InferSchema(ctx, columns, workers)
	return changed || retyped, err
}

// findKeys adds those of all lines, or of those that a slow pipe has given so far.
func (d *keyedDataset) findKeys(ctx context.Context, workers int, soFar bool) error {
	text, err := records.New(ctx, records.Spec{Parts: d.spec.Parts})
	if err != nil {
		return err
	}
	findings, err := d.spec.InferenceRunner.RunInference(ctx, keyJob{text, d.Parsers, soFar}, workers)
	if err != nil {
		return err
	}
	var keys []lateKey
	for _, found := range findings {
		keys = append(keys, found.([]lateKey)...)
	}
	d.addKeys(keys)
	d.Grows = soFar && records.Stalled(d.spec.Parts)
	return nil
}

func (k keyedParsers) newSearcher() *keyedParser {
	p := k.newParser()
	p.late = map[string]infer.Place{}
	return p
}

func (p *keyedParser) lateKeys() (keys []lateKey) {
	for key, place := range p.late {
		keys = append(keys, lateKey{key, place})
	}
	return keys
}

// keyJob finds the keys that have no column.
type keyJob struct {
	records.Dataset
	Parsers keyedParsers
	SoFar   bool
}

func (j keyJob) Observe(ctx context.Context, options format.ScanOptions) (any, error) {
	var searchers []*keyedParser
	options.SoFar = j.SoFar
	scan := j.ScanWith(ctx, options, func() records.Parser {
		searchers = append(searchers, j.Parsers.newSearcher())
		return searchers[len(searchers)-1]
	})
	err := records.ReadAll(max(options.Workers, 1), func(int) (format.Reader, func(int, vector.Loader) error) {
		return scan.NewReader(), func(int, vector.Loader) error { return nil }
	})
	keys := []lateKey{}
	for _, p := range searchers {
		keys = append(keys, p.lateKeys()...)
	}
	return keys, cmp.Or(err, scan.Close())
}
