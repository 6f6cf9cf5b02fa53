package json

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"iter"
	"slices"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/infer"
	"github.com/mrql/mrql/formats/input"
	"github.com/mrql/mrql/formats/records"
	"github.com/mrql/mrql/vector"
)

// sample guesses the files' layouts and the records' types from their starts.
func (d *dataset) sample(ctx context.Context, files []*input.File) error {
	spent := 0
	for _, file := range files {
		part, layout, err := d.samplePart(ctx, file, spent < records.SampleBudget)
		if err != nil {
			return err
		}
		d.Parts, d.Layouts, spent = append(d.Parts, part), append(d.Layouts, layout), spent+len(part.Head)
	}
	var objects, values evidence
	balance, complete := 0, true
	p := &parser{reading: &reading{layouts: d.Layouts, ignoreErrors: d.IgnoreErrors, wants: newWants(false)}}
	for file, part := range d.Parts {
		w := part.Sample(file)
		complete = p.Parse(w).Fault == nil && part.Whole && complete
		for text, place := range p.records(w) {
			switch text[0] {
			case '{':
				objects.add(text, place)
				balance++
			case 'n':
			default:
				values.add(text, place)
				balance--
			}
		}
	}
	if !d.HasRecords {
		d.AsRecords = balance >= 0
	}
	if !d.AsRecords {
		objects.merge(&values)
	}
	return d.learn(ctx, &objects, complete)
}

// samplePart returns a file's layout, and if keep is set, the whole records at its start.
func (d *dataset) samplePart(ctx context.Context, file *input.File, keep bool) (records.Part, layout, error) {
	size := records.GlanceSize
	if keep {
		size = records.SampleSize
	}
	for ; ; size *= 4 {
		head, whole, err := file.Head(ctx, size)
		if err != nil {
			return records.Part{}, 0, err
		}
		layout, sure := d.Layout, d.HasLayout
		if !sure {
			layout, sure = guessLayout(head, whole)
		}
		part := records.Part{File: file}
		if layout != inLines {
			part.Cutters = layout
		}
		if keep {
			if part.Head, part.Whole = head, whole; !whole {
				part.Head = head[:part.Cutter(nil)(head)]
			}
			sure = sure && len(trimStart(part.Head)) > 0
		}
		// A pipe that gave less than was asked for has stalled.
		if sure || whole || len(head) < size || size >= records.LongestHead {
			return part, layout, nil
		}
	}
}

// records yields the rows of the window that was parsed last.
func (p *parser) records(w records.Window) iter.Seq2[[]byte, infer.Place] {
	return func(yield func([]byte, infer.Place) bool) {
		for row := range p.result.Rows {
			span := p.tables[0].row(row)[0]
			if !yield(p.text[span.Start:span.End], infer.Place{File: w.File, Offset: w.Offset + int64(span.Start)}) {
				return
			}
		}
	}
}

// inferenceWorker is a parser that takes in every record, and gives no rows.
type inferenceWorker struct {
	parser
	inference evidence
}

func (s *inferenceWorker) Parse(w records.Window) records.Result {
	result := s.parser.Parse(w)
	for text, place := range s.records(w) {
		s.inference.add(text, place)
	}
	result.Rows = 0
	return result
}

// inferFromAll replaces the guessed types with that of all the records, or those that a slow pipe has given so far.
func (d *dataset) inferFromAll(ctx context.Context, workers int, soFar bool) error {
	if !d.Record.Inferred {
		return nil
	}
	text, err := records.New(ctx, records.Spec{Parts: d.Parts})
	if err != nil {
		return err
	}
	findings, err := d.inferenceRunner.RunInference(ctx, inferenceJob{text, d.Layouts, soFar, d.options}, workers)
	if err != nil {
		return err
	}
	var all evidence
	for _, found := range findings {
		all.merge(found.(*evidence))
	}
	return d.learn(ctx, &all, !soFar || !records.Stalled(d.Parts))
}

// inferenceJob infers the types of records.
type inferenceJob struct {
	records.Dataset
	Layouts []layout
	SoFar   bool
	options
}

func (q inferenceJob) Observe(ctx context.Context, options format.ScanOptions) (any, error) {
	r := &reading{layouts: q.Layouts, ignoreErrors: q.IgnoreErrors, onlyObjects: q.AsRecords, wants: newWants(false)}
	var inferenceWorkers []*inferenceWorker
	options.SoFar = q.SoFar
	scan := q.ScanWith(ctx, options, func() records.Parser { return inferenceWorkers[len(inferenceWorkers)-1] })
	err := records.ReadAll(max(options.Workers, 1), func(int) (format.Reader, func(int, vector.Loader) error) {
		inferenceWorkers = append(inferenceWorkers, &inferenceWorker{parser: parser{reading: r}})
		return scan.NewReader(), func(int, vector.Loader) error { return nil }
	})
	all := new(evidence)
	for _, s := range inferenceWorkers {
		all.merge(&s.inference)
	}
	return all, cmp.Or(err, scan.Close())
}

// learn takes on the types that some evidence shows, once its examples name their files and lines.
func (d *dataset) learn(ctx context.Context, e *evidence, complete bool) error {
	d.setRecord(&e.Root, !complete)
	examples := appendExamples(nil, &d.Record)
	slices.SortFunc(examples, func(a, b *infer.Example) int { return a.Compare(b.Place) })
	for len(examples) > 0 {
		n := 1
		for n < len(examples) && examples[n].File == examples[0].File {
			n++
		}
		if err := locate(ctx, d.Parts[examples[0].File].File, examples[:n]); err != nil {
			return err
		}
		examples = examples[n:]
	}
	return nil
}

// locate counts a file's lines as far as some examples, which are in order.
func locate(ctx context.Context, file *input.File, examples []*infer.Example) error {
	examples = slices.DeleteFunc(slices.Clone(examples), func(example *infer.Example) bool {
		at, line := file.LineBefore(example.Offset)
		example.Path, example.Line = file.Path, line
		return at == example.Offset
	})
	if len(examples) == 0 {
		return nil
	}
	text, err := file.Open(ctx, true)
	if err != nil {
		return err
	}
	defer text.Close() //nolint:errcheck // it is only read
	buffered, at, line := bufio.NewReaderSize(text, records.GlanceSize), int64(0), int64(1)
	for _, example := range examples {
		if gap := file.Gap(); at < gap.To && gap.To <= example.Offset {
			handle, err := file.OpenHandle()
			if err != nil {
				return file.WrapError(err)
			}
			defer handle.Close()
			at, line = gap.To, gap.Line
			buffered.Reset(io.NewSectionReader(handle, at, file.Size-at))
		}
		for at < example.Offset {
			passed, err := buffered.Peek(int(min(example.Offset-at, records.GlanceSize)))
			if err != nil {
				return file.WrapError(err)
			}
			// A CR at the end waits for the next round, where its LF may be.
			if n := len(passed); passed[n-1] == '\r' && at+int64(n) < example.Offset {
				passed = passed[:n-1]
			}
			at, line = at+int64(len(passed)), line+records.CountLines(passed)
			_, _ = buffered.Discard(len(passed)) // they are in the buffer
		}
		example.Line = line
		file.NoteLine(at, line)
	}
	return nil
}
