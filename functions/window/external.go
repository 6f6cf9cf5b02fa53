package window

import (
	"cmp"
	"slices"

	"github.com/mrql/mrql/internal/spill"
	"github.com/mrql/mrql/vector"
)

// ExternalPartition evaluates windows over one partition that does not fit in memory. It stores the rows in pages.
type ExternalPartition struct {
	*scratch
	rows       *spill.Pages
	peerStarts *records // the first row of each run of peers
	calls      []*externalCall
}

// externalCall is one call over rows in pages, which are numbered from 0.
type externalCall struct {
	*scratch
	window Bound
	spec   Input        // for its Frame, Distinct and Descending
	arity  int          // the columns of inputs that are arguments
	inputs *spill.Pages // the arguments, then the FILTER if there is one
	// openFrames returns a function that gives each frame in turn, valid until its next call.
	openFrames func() func() externalFrame
	frameCount int

	// Only in an ExternalPartition:
	keys       *spill.Pages // Key, StartKey and EndKey, if the frame needs them
	peerStarts *records
}

// NewExternalPartition returns a partition without rows, which keeps to the sorter's memory.
func NewExternalPartition(sorter *spill.Sorter, windows []Bound) *ExternalPartition {
	s := &scratch{Sorter: sorter}
	p := &ExternalPartition{scratch: s, rows: s.newPages(), peerStarts: s.newRecords(1)}
	for _, window := range windows {
		c := &externalCall{scratch: s, window: window, inputs: s.newPages(), keys: s.newPages(), peerStarts: p.peerStarts}
		c.openFrames, p.calls = c.partitionFrames, append(p.calls, c)
	}
	return p
}

// Add appends rows, with each window's input for them, whose Len, Partitions
// and Peers are not read. newPeers marks the rows that do not tie with the one before.
func (p *ExternalPartition) Add(rows *vector.Batch, newPeers []bool, inputs []Input) error {
	return guard(func() {
		for i, starts := range newPeers {
			if row := p.rows.Len + i; starts || row == 0 {
				p.peerStarts.add(row)
			}
		}
		check(p.rows.Add(rows))
		for i, in := range inputs {
			c := p.calls[i]
			c.add(&in, rows.Len)
			if key := cmp.Or(in.Key, in.StartKey, in.EndKey); key != nil {
				check(c.keys.Add(batchOf(key, cmp.Or(in.StartKey, key), cmp.Or(in.EndKey, key))))
			}
			c.frameCount = p.rows.Len
		}
	})
}

func (c *externalCall) add(in *Input, rows int) {
	c.spec, c.arity = Input{Frame: in.Frame, Distinct: in.Distinct && len(in.Args) > 0, Descending: in.Descending}, len(in.Args)
	b := &vector.Batch{Columns: slices.Clip(in.Args), Len: rows}
	if in.Filter != nil {
		b = with(b, in.Filter)
	}
	check(c.inputs.Add(b))
}

// Evaluate passes the rows to emit, with one more column for each window.
func (p *ExternalPartition) Evaluate(emit func(*vector.Batch) error) error {
	return guard(func() {
		results := make([]column, len(p.calls))
		for i, c := range p.calls {
			results[i].source = c.window.external(c)
		}
		zip(p.each(p.rows), results, func(b *vector.Batch) { check(b.Slices(p.BatchSize, emit)) })
	})
}

func (c *externalCall) filters() bool { return len(c.inputs.Empty().Columns) > c.arity }

// filter returns the FILTER of some inputs, or nil.
func (c *externalCall) filter(inputs *vector.Batch) *vector.Vector {
	if len(inputs.Columns) > c.arity {
		return inputs.Columns[c.arity]
	}
	return nil
}

// withArgs returns the results that evaluate gives for each page of inputs in turn.
func (c *externalCall) withArgs(evaluate func(from, to int, args []*vector.Vector) *vector.Vector) batches {
	return func(take func(*vector.Batch)) {
		from := 0
		c.each(c.inputs)(func(b *vector.Batch) {
			take(batchOf(evaluate(from, from+b.Len, b.Columns)))
			from += b.Len
		})
	}
}
