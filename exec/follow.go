package exec

import (
	"context"
	"slices"

	"github.com/mrql/mrql/formats/source"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/plan"
	"github.com/mrql/mrql/vector"
)

// OnlyMaps reports whether a plan does no more than filter and compute the rows of followed tables.
func OnlyMaps(p *plan.Plan) bool {
	stage := p.Last()
	return len(p.Stages) == 1 && stage.Partitioner == nil && stage.Limit == nil && p.Partitioning == nil && len(p.DefaultOrder) == 0 &&
		!slices.ContainsFunc(stage.Inputs, func(in *plan.Input) bool {
			return in.Scan == nil || !in.Scan.Table.IsFollowed() || !operators.IsPure(in.Mapper)
		})
}

// RunNew is Run for a plan that OnlyMaps, and the rows beyond some offsets. It also returns the offsets after those. Each input has its own.
func RunNew(ctx context.Context, p *plan.Plan, options Options, sink Sink, before []source.Offsets) (_ []*Stats, after []source.Offsets, _ error) {
	stats, err := runJob(ctx, p, options, sink, func(j *job, sink Sink) error {
		stage, o := p.Last(), j.newOutput(p, sink)
		for i, input := range stage.Inputs {
			var offsets source.Offsets
			if i < len(before) {
				offsets = before[i]
			}
			j.warnings[input] = new(source.Warnings)
			offsets, err := input.Scan.Table.ReadNew(input.Scan.Files, offsets, func(split source.InputSplit, skip int64, warnings *source.Warnings) (int64, error) {
				defer func() { j.warnings[input].Add(*warnings) }()
				return j.mapAfter(input, source.ScanOptions{InputSplit: split, Warnings: warnings}, skip, consumer{open: o.open, deliver: o.accept})
			})
			if after = append(after, offsets); err != nil {
				return err
			}
		}
		defer j.tellWarnings(p)
		return j.withSlot(o.finish)
	})
	return stats, after, err
}

// mapAfter maps the rows of a split after the first few, and returns how many it has in all.
func (j *job) mapAfter(input *plan.Input, options source.ScanOptions, skip int64, c consumer) (int64, error) {
	stats, counted := j.statsOf(j.plan.Last()), &Stats{Counters: new(operators.Counters)}
	p := j.scanPipeline(input, stats, options)
	p.steps = []step{{mapper: &skipMapper{left: skip}, stats: counted}, {mapper: input.Mapper, stats: stats}}
	if start := p.start; skip > 0 {
		p.start = func(ctx context.Context, inOrder bool) (*tasks, error) {
			t, err := start(ctx, inOrder)
			if err == nil {
				t.workers = 1
			}
			return t, err
		}
	}
	err := j.runPipeline(p, c)
	return counted.MapInputRecords.Load(), err
}

// A skipMapper drops the first rows of one worker, which may open it more than once.
type skipMapper struct{ left int64 }

func (*skipMapper) String() string { return "skipMapper" }

func (m *skipMapper) OpenMapper(ctx *operators.Context, emit operators.Emit) operators.Emit {
	rest := operators.LimitMapper{Offset: m.left, Count: operators.Unlimited}.OpenMapper(ctx, emit)
	return func(b *vector.Batch) error {
		if m.left > 0 {
			m.left = max(m.left-int64(b.Len), 0)
		}
		return rest(b)
	}
}
