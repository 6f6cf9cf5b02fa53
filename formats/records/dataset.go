package records

import (
	"context"
	"runtime"
	"slices"
	"sync"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/infer"
	"github.com/mrql/mrql/formats/input"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/internal/system/interrupt"
	"github.com/mrql/mrql/vector"
)

// Part is one file of a dataset.
type Part struct {
	*input.File
	Start int64 // where the first record starts
	Lines int64 // the number of lines before that

	Head  []byte `codec:"-"` // the sample: whole lines from the start of the file
	Whole bool   // the sample is all of the file

	// Cutters is set if only reading from the start tells where records end. One reader then feeds the others.
	Cutters interface{ NewCutter() Cutter }
	Events  Events // nil if every line is a record
	// Directive, if set, starts the lines that say how to read those after them. One reader then feeds the others.
	Directive string
}

// Cutter returns the length of the whole records at the start of a text. Each
// call gets what the last one left over, and more.
type Cutter func(text []byte) (whole int)

// Seekable reports whether workers can read ranges of the part.
func (p *Part) Seekable() bool { return p.Cutters == nil && p.Directive == "" && p.File.Seekable() }

// Cutter returns a Cutter for one pass over the part.
func (p *Part) Cutter(meter *interrupt.Meter) Cutter {
	if p.Cutters != nil {
		return p.Cutters.NewCutter()
	}
	if p.Events != nil {
		return eventCutter(p.Events.NewStarts(meter))
	}
	searched := 0 // no line ends before it
	return func(text []byte) (whole int) {
		if n := wholeLines(text[searched:]); n > 0 {
			whole = searched + n
		}
		searched = max(len(text)-whole-1, 0)
		return whole
	}
}

// Sample returns the records of the part's head. file is the part's number.
func (p *Part) Sample(file int) Window {
	w := Window{Data: p.Head[p.Start:], File: file, Offset: p.Start, Final: p.Whole, line: p.Lines + 1}
	w.prepare()
	return w
}

// Dataset is a dataset whose scans can have parsers of their own.
type Dataset interface {
	format.Dataset
	format.Splittable
	Boundaries() format.InferenceJob
	Carries() bool
	ScanWith(ctx context.Context, options format.ScanOptions, newParser func() Parser) format.Scan
}

// Spec describes a dataset.
type Spec struct {
	Parts []Part
	// Columns need only names if there are Rules. Without Rules, a parser's
	// cells are the values.
	Columns         []format.Column
	Rules           *infer.Rules
	Parsers         Parsers
	Carries         bool // a parser may leave some of a window unused
	IgnoreErrors    bool // also skip the rows that a declared type refuses
	InferredOptions []format.Field
	Advice          map[string]string      // for a cell that its column's declared type refuses, if the usual is of no use
	Notice          func(string)           `codec:"-"`
	InferenceRunner format.InferenceRunner `codec:"-"`
}

// Parsers makes a format's parsers. It is plain data, so that a dataset can be sent to a cluster.
type Parsers interface{ NewParser() Parser }

// Sparse is Parsers whose files may each have few of the columns.
type Sparse interface {
	FieldsOf(file int) format.FieldMap
}

// CodecTypes lists the types that a dataset holds in interfaces, for the codec.
func CodecTypes() []any { return []any{(*dataset)(nil), inferenceJob{}, []infer.Evidence{}} }

type dataset struct {
	Spec         Spec
	Declared     []*infer.Declaration
	SampledRows  int64
	SampledBytes int64

	mu       sync.Mutex `codec:"-"`
	Schema   []format.Column
	Readings []infer.Reading
	Settled  []bool // the evidence covered every cell
}

// New returns a dataset, with its types guessed from the samples.
func New(ctx context.Context, spec Spec) (Dataset, error) {
	for _, part := range spec.Parts {
		if err := part.CheckText(); err != nil {
			return nil, err
		}
	}
	n := len(spec.Columns)
	d := &dataset{
		Spec: spec, Schema: spec.Columns,
		Declared: make([]*infer.Declaration, n), Readings: make([]infer.Reading, n), Settled: make([]bool, n),
	}
	if spec.Rules == nil {
		return d, nil
	}
	const columnSize = 1500 // mostly its evidence
	if err := spec.Parts[0].CheckColumns("inferring the types of", n, columnSize); err != nil {
		return nil, spec.Parts[0].WrapError(err)
	}
	var err error
	if d.Declared, err = format.MatchTypes(spec.Rules, lists.Map(d.Schema, func(c format.Column) string { return c.Name }), spec.Parts[0].Path); err != nil {
		return nil, err
	}
	evidence, complete, err := d.cachedSample(ctx)
	if err != nil {
		return nil, err
	}
	unused := format.CheckFormats(spec.Rules, evidence, spec.Parts[0].Path)
	if unused != nil && !complete {
		if evidence, err = d.observeAll(ctx, inferenceJob{Dataset: d, Wanted: format.Listed(nil, n)}, runtime.GOMAXPROCS(0)); err != nil {
			return nil, err
		}
		unused, complete = format.CheckFormats(spec.Rules, evidence, spec.Parts[0].Path), true
	}
	if unused != nil {
		return nil, unused
	}
	spec.Rules.Learn(evidence)
	for column := range evidence {
		d.decide(ctx, column, &evidence[column], complete)
	}
	return d, nil
}

func (d *dataset) path(file int) string { return format.Printable(d.Spec.Parts[file].Path) }

func (d *dataset) decide(ctx context.Context, column int, evidence *infer.Evidence, complete bool) {
	verdict := evidence.Decide(d.Spec.Rules, d.Declared[column], complete)
	for _, example := range verdict.Examples() {
		example.Path, example.Line = d.Spec.Parts[example.File].Path, d.line(ctx, example.Place)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.Schema[column] = format.Column{Name: d.Schema[column].Name, Type: verdict.Type, Inferred: verdict.Inferred, NameMayBeValue: d.Schema[column].NameMayBeValue, Profile: verdict.Profile}
	d.Readings[column], d.Settled[column] = verdict.Reading, complete
}

func (d *dataset) Columns() []format.Column {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.Schema)
}

func (d *dataset) InferredOptions() []format.Field {
	if d.Spec.Rules == nil || !d.Spec.Rules.HasDecimalCommas() {
		return d.Spec.InferredOptions
	}
	return append(slices.Clip(d.Spec.InferredOptions), format.Field{Name: "decimal_separator", Value: format.Option{Value: vector.TextValue(",")}})
}

func (d *dataset) Carries() bool { return d.Spec.Carries }

func (d *dataset) Extents() []format.Extent {
	extents := make([]format.Extent, len(d.Spec.Parts))
	for i, part := range d.Spec.Parts {
		extents[i] = format.Extent{Size: part.Size, Splittable: part.Seekable(), Lines: part.Seekable()}
	}
	return format.InArchives(extents, lists.Map(d.Spec.Parts, func(p Part) *input.File { return p.File }))
}

func (d *dataset) EstimatedRows() int64 {
	const usualRowSize = 80
	var size int64
	for _, part := range d.Spec.Parts {
		if part.Whole {
			size += int64(len(part.Head)) - part.Start
		} else {
			size += part.EstimatedSize()
		}
	}
	if d.SampledRows == 0 {
		return (size + usualRowSize - 1) / usualRowSize
	}
	return int64(float64(size)*float64(d.SampledRows)/float64(d.SampledBytes) + 0.5)
}

// line returns the number of the line at a place, or 0 if the file can no longer be read.
func (d *dataset) line(ctx context.Context, place infer.Place) int64 {
	if place.Line != 0 {
		return place.Line
	}
	var file rangeReader
	defer file.close()
	at, line := d.Spec.Parts[place.File].LineBefore(place.Offset)
	for ; at < place.Offset; at += int64(len(file.buffer)) {
		err := file.read(d.Spec.Parts[place.File].File, at, min(at+DefaultSplitSize, place.Offset))
		if err != nil || ctx.Err() != nil {
			return 0
		}
		// A CR at the end waits for the next round, where its LF may be.
		if n := len(file.buffer); file.buffer[n-1] == '\r' && at+int64(n) < place.Offset {
			file.buffer = file.buffer[:n-1]
		}
		line += CountLines(file.buffer)
	}
	d.Spec.Parts[place.File].NoteLine(place.Offset, line)
	return line
}

// located returns an error about a place, unless it names one already.
func (d *dataset) located(ctx context.Context, place infer.Place, err error) error {
	if placed, ok := err.(*format.DataError); ok { //nolint:errorlint // a wrapped one is about something else
		return placed
	}
	return &format.DataError{File: d.Spec.Parts[place.File].Path, Line: d.line(ctx, place), Err: err}
}

// place returns the place of a byte of the window.
func (w *Window) place(at int) infer.Place {
	place := infer.Place{File: w.File, Offset: w.Offset + int64(at)}
	if w.line != 0 {
		place.Line = w.line + CountLines(w.Data[:at])
	}
	return place
}

func newTexts() *infer.Texts { return &infer.Texts{Vector: new(vector.Vector)} }
