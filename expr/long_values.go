package expr

import (
	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/vector"
)

// maxKernelSteps is the bytes and elements that a kernel gets at once, unless one row has more. A batch
// can hold far more than its memory does, as when a long constant stands in every row.
const maxKernelSteps = 1 << 24

// steps estimates the bytes and elements in all the rows of some vectors.
func steps(vectors []*vector.Vector) (total int) {
	for _, v := range vectors {
		longest, weight := len(v.Data), 1
		if v.Type.Kind == vector.Struct {
			total += steps(v.Children)
		} else if v.Type.Kind.HasElements() {
			// Long elements count for more. Their bytes take less time than an element does.
			longest = v.Elements().Len()
			weight += steps(v.Children) / (longest + 1) / 16
		}
		// The rows between two samples can hide only so much.
		stride := min(1+4*maxKernelSteps/(longest*weight+1), 1+len(v.Spans)/8)
		for i := 0; i < len(v.Spans); i += stride {
			total += weight * stride * v.Spans[i].Len()
		}
	}
	return total
}

// apply runs the kernel, on a few rows at a time if they are long, so that the query can be cancelled in between.
func (c *call) apply(args []*vector.Vector, n int) error {
	const stepsPerCall = 64
	total := steps(args)
	c.out.Reset(c.Result, n)
	if c.meter.Spend(stepsPerCall + n + total); total > maxKernelSteps && !c.isUDF {
		size := max(n/(1+total/maxKernelSteps), 1)
		return functions.Sliced(c.applyToSlice, func(_ []*vector.Vector, from, n int) int { return min(from+size, n) })(args, &c.out)
	}
	return c.Kernel(args, &c.out)
}

func (c *call) applyToSlice(args []*vector.Vector, out *vector.Vector) error {
	c.meter.Spend(maxKernelSteps)
	return c.Kernel(args, out)
}
