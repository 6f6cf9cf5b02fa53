package expr

import (
	"errors"

	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/vector"
)

// maxKernelSteps is the bytes and elements that a kernel gets at once, unless one row has more. A batch
// can hold far more than its memory does, as when a long constant stands in every row.
const maxKernelSteps = 1 << 24

// steps estimates the bytes and elements in all the rows of some vectors.
func steps(vectors []*vector.Vector) (total int) {
	for _, v := range vectors {
		longest := len(v.Data)
		if v.Type.Kind == vector.Struct {
			total += steps(v.Children)
		} else if v.Type.Kind.HasElements() {
			longest = v.Elements().Len()
		}
		// The rows between two samples can hide only so much.
		stride := min(1+4*maxKernelSteps/(longest+1), 1+len(v.Spans)/8)
		for i := 0; i < len(v.Spans); i += stride {
			total += stride * v.Spans[i].Len()
		}
	}
	return total
}

// errLongResults ends the slicing of a batch. To join such results would copy what the kernel
// may only have borrowed, and the limits on what it may build bound its time.
var errLongResults = errors.New("the results are long too")

// apply runs the kernel, on a few rows at a time if they are long, so that the query can be cancelled in between.
func (c *call) apply(args []*vector.Vector, n int) error {
	const stepsPerCall = 64
	total := steps(args)
	if c.meter.Spend(stepsPerCall + n + total); total > maxKernelSteps && !c.isUDF {
		c.out.Reset(c.Result, n)
		size := max(n/(1+total/maxKernelSteps), 1)
		err := functions.Sliced(c.applyToSlice, func(_ []*vector.Vector, from, n int) int { return min(from+size, n) })(args, &c.out)
		if !errors.Is(err, errLongResults) {
			return err
		}
	}
	c.out.Reset(c.Result, n)
	return c.Kernel(args, &c.out)
}

func (c *call) applyToSlice(args []*vector.Vector, out *vector.Vector) error {
	c.meter.Spend(maxKernelSteps)
	err := c.Kernel(args, out)
	if err == nil && out != &c.out && steps([]*vector.Vector{out}) > maxKernelSteps/16 {
		return errLongResults
	}
	return err
}
