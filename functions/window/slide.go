package window

import (
	"errors"
	"math"

	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/functions/aggregate"
	"github.com/mrql/mrql/vector"
)

// frameSlider evaluates one aggregate over overlapping frames, by adding and removing rows.
// It is not given the rows whose first argument is NULL, unless the aggregate keeps those.
type frameSlider interface {
	// slide returns a row for each frame, valid until the next call.
	slide(frames frameList, args []*vector.Vector) (*vector.Vector, error)
}

// sliderFor returns the frameSlider for an accumulator, or nil if it has none.
func sliderFor(accumulator functions.Accumulator, result vector.Type) frameSlider {
	switch a := accumulator.(type) {
	case *aggregate.Count:
		return new(countSlider)
	case *aggregate.Mode:
		return new(modeSlider)
	case *aggregate.Entropy:
		return new(entropySlider)
	case *aggregate.MostFrequent:
		if !aggregate.PrintsSeveralWays(result) { // otherwise the spelling that it lists depends on the frame
			return &topSlider{k: a.K}
		}
	case *aggregate.Quantile:
		return &quantileSlider{Quantile: a}
	case *aggregate.Collector:
		return &collectSlider{Collector: a}
	}
	return nil
}

// countSlider counts the rows of each frame.
type countSlider struct{ out vector.Vector }

func (c *countSlider) slide(frames frameList, _ []*vector.Vector) (*vector.Vector, error) {
	c.out.Reset(vector.BigInt.Type(), frames.len())
	for f := range c.out.Ints {
		c.out.Ints[f] = int64(frames.at(f).len())
	}
	return &c.out, nil
}

// collectSlider makes each frame a list of the rows where they lie.
type collectSlider struct {
	*aggregate.Collector
	spans    []vector.Span
	gathered vector.Vector
}

func (c *collectSlider) slide(frames frameList, args []*vector.Vector) (*vector.Vector, error) {
	c.spans = vector.Resize(c.spans, len(frames.ranges))
	for f, frame := range frames.ranges {
		c.spans[f] = vector.Span{Start: uint32(frame.start), End: uint32(frame.end)}
	}
	if frames.parts == 1 && c.Overlaps() {
		return c.Overlapping(c.Elements(args), c.spans), nil
	} else if frames.parts == 1 {
		return c.Results(c.Elements(args), c.spans), nil
	}
	joined, end := make([]vector.Span, frames.len()), 0
	for f := range joined {
		start := end
		if end += frames.at(f).len(); end > math.MaxInt32 {
			return nil, errors.New("the lists of a window with EXCLUDE have too many elements")
		}
		joined[f] = vector.Span{Start: uint32(start), End: uint32(end)}
	}
	c.gathered.GatherRanges(c.Elements(args), c.spans)
	return c.Results(&c.gathered, joined), nil
}
