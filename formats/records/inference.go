package records

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/infer"
	"github.com/mrql/mrql/formats/input"
	"github.com/mrql/mrql/internal/system/interrupt"
	"github.com/mrql/mrql/vector"
)

// The sizes of samples.
const (
	// SampleSize bytes from the start of each file suggest the types, until SampleBudget is spent.
	SampleSize   = 128 << 10
	SampleBudget = 512 << 10
	// GlanceSize is enough to find the header of most files.
	GlanceSize = 8 << 10
	// LongestHead is how far a sample grows in search of the first rows.
	LongestHead = 32 << 20
)

// Sampler reads the starts of a dataset's files, in order.
type Sampler struct {
	// Suffices, if set, tells whether a slow pipe has given enough.
	Suffices func(head []byte) bool
	spent    int
}

// IsSpent reports whether no more heads are kept. Calls of Sample may then overlap.
func (s *Sampler) IsSpent() bool { return s.spent >= SampleBudget }

// Sample returns a file as a Part, and the whole lines at its start, without a
// byte order mark. They are more than the Part keeps once the budget is spent,
// and grow until they are enough.
func (s *Sampler) Sample(ctx context.Context, file *input.File, enough func(head []byte) bool) (Part, Window, error) {
	size, keep := GlanceSize, !s.IsSpent()
	if keep {
		size = SampleSize
	}
	for ; ; size *= 4 {
		head, whole, err := file.HeadUntil(ctx, size, s.Suffices)
		if err != nil {
			return Part{}, Window{}, err
		}
		// A pipe that gave less than was asked for has stalled.
		stalled := len(head) < size
		if !whole {
			head = slices.Clip(head[:wholeLines(head)])
		}
		w := Window{Data: head, Final: whole, Meter: interrupt.NewMeter(ctx)}
		w.prepare()
		if whole || stalled || size >= LongestHead || enough(w.Data) {
			if !keep {
				return Part{File: file}, w, nil
			}
			s.spent += len(head)
			return Part{File: file, Head: head, Whole: whole}, w, nil
		}
	}
}

// sample gathers the evidence of every column from the heads of the files.
func (d *dataset) sample(ctx context.Context) (evidence []infer.Evidence, complete bool, err error) {
	defer interrupt.Recover(&err)
	evidence, complete = make([]infer.Evidence, len(d.Schema)), true
	parser, texts := d.Spec.Parsers.NewParser(), newTexts()
	var rows []int32
	for file, part := range d.Spec.Parts {
		complete = complete && part.Whole
		if int64(len(part.Head)) <= part.Start {
			continue
		}
		w := part.Sample(file)
		w.Meter = interrupt.NewMeter(ctx)
		result := parser.Parse(w)
		if fault := result.Fault; fault != nil {
			// Of several files, the query may never read this one.
			if complete = false; len(d.Spec.Parts) == 1 {
				return nil, false, d.located(ctx, w.place(fault.At), fault.Advised())
			}
		}
		d.SampledRows, d.SampledBytes = d.SampledRows+int64(result.Rows), d.SampledBytes+int64(len(part.Head))-part.Start
		rows = vector.Sequence(rows, 0, result.Rows)
		fields := format.FieldMap{Count: len(evidence)}
		if sparse, ok := d.Spec.Parsers.(Sparse); ok {
			fields = sparse.FieldsOf(file)
		}
		for column := range fields.All() {
			parser.Cells(column, rows, texts)
			evidence[column].Observe(texts, d.Spec.Rules, file, func(row int) infer.Place { return w.place(parser.Start(row)) })
		}
	}
	return evidence, complete, nil
}

func (d *dataset) InferSchema(ctx context.Context, columns []int, workers int) (changed bool, err error) {
	d.mu.Lock()
	columns = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(columns))), func(column int) bool { return d.Settled[column] })
	d.mu.Unlock()
	if d.Spec.Rules == nil || len(columns) == 0 {
		return false, nil
	}
	all, err := d.observeAll(ctx, inferenceJob{d, columns, true}, workers)
	for i := range all {
		d.decide(ctx, columns[i], &all[i], !Stalled(d.Spec.Parts))
	}
	return err == nil, err
}

// Stalled reports whether the latest scan that was SoFar left some of a pipe unread.
func Stalled(parts []Part) bool {
	return slices.ContainsFunc(parts, func(p Part) bool { return p.Stalled() })
}

// observeAll gathers the evidence of all the cells of some columns.
func (d *dataset) observeAll(ctx context.Context, job inferenceJob, workers int) ([]infer.Evidence, error) {
	findings, err := d.Spec.InferenceRunner.RunInference(ctx, job, workers)
	if err != nil {
		return nil, err
	}
	all := make([]infer.Evidence, len(job.Wanted))
	for _, found := range findings {
		mergeEvidence(all, found.([]infer.Evidence))
	}
	return all, nil
}

func mergeEvidence(all, more []infer.Evidence) {
	for i := range all {
		all[i].Merge(&more[i])
	}
}

// Boundaries returns an inference job for no column, which still finds where records end.
func (d *dataset) Boundaries() format.InferenceJob { return inferenceJob{Dataset: d} }

// inferenceJob gathers the evidence of some columns.
type inferenceJob struct {
	Dataset *dataset
	Wanted  []int
	SoFar   bool
}

func (q inferenceJob) Extents() []format.Extent { return q.Dataset.Extents() }

func (q inferenceJob) Observe(ctx context.Context, options format.ScanOptions) (any, error) {
	options.SoFar = q.SoFar
	s := q.Dataset.newScan(ctx, options, q.Dataset.Spec.Parsers.NewParser)
	evidence := make([][]infer.Evidence, max(options.Workers, 1))
	err := ReadAll(len(evidence), func(worker int) (format.Reader, func(int, vector.Loader) error) {
		r, found := s.newReader(), make([]infer.Evidence, len(q.Wanted))
		evidence[worker] = found
		return r, func(int, vector.Loader) error {
			for i, column := range q.Wanted {
				r.parser.Cells(column, r.batch, r.texts)
				found[i].Observe(r.texts, r.Spec.Rules, r.window.File, func(row int) infer.Place { return r.place(r.batch[row]) })
			}
			return nil
		}
	})
	all := make([]infer.Evidence, len(q.Wanted))
	for _, found := range evidence {
		mergeEvidence(all, found)
	}
	s.tally.skipped = 0 // the scan that follows will tell of them
	return all, cmp.Or(err, s.Close())
}

// ReadAll reads every split of a scan with some workers, and returns the error of the lowest split that failed.
// open gives each worker's reader, and what takes its batches.
func ReadAll(workers int, open func(worker int) (format.Reader, func(int, vector.Loader) error)) error {
	type outcome struct {
		split int
		err   error
	}
	outcomes := make([]outcome, workers)
	var running sync.WaitGroup
	for worker := range outcomes {
		r, emit := open(worker)
		running.Go(func() {
			defer r.Close()
			for o, more := &outcomes[worker], true; more && o.err == nil; {
				if o.split, _, more = r.Next(); more {
					_, o.err = r.Read(emit)
				}
			}
		})
	}
	running.Wait()
	outcomes = slices.DeleteFunc(outcomes, func(o outcome) bool { return o.err == nil })
	if len(outcomes) == 0 {
		return nil
	}
	return slices.MinFunc(outcomes, func(a, b outcome) int { return cmp.Compare(a.split, b.split) }).err
}
