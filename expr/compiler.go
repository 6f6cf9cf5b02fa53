package expr

import (
	"github.com/mrql/mrql/internal/kernels/hashtable"
	"github.com/mrql/mrql/internal/kernels/primitive"
	"github.com/mrql/mrql/internal/system/interrupt"
	"github.com/mrql/mrql/vector"
)

// buffers is what one term works in.
type buffers struct {
	out vector.Vector

	repeats        *Expr // the constant that repeated holds
	repeated, view vector.Vector

	open, settled subset
	probe         hashtable.Probe

	// For hiding NULLs from a kernel.
	marked  primitive.Mask
	present []int32
	dense   vector.Batch
	padded  vector.Vector
}

// A compiler hands out the buffers of one expression as a stack.
type compiler struct {
	meter     *interrupt.Meter
	stack     []*buffers
	used      int
	memoizing bool // the term is part of one that is memoized
	memos     int
}

func (c *compiler) take() *buffers {
	if c.used++; c.used > len(c.stack) {
		c.stack = append(c.stack, new(buffers))
	}
	return c.stack[c.used-1]
}

// compileSequential compiles terms whose result is consumed before the next runs. They
// share their buffers, so that a chain of thousands stays in the cache.
func (c *compiler) compileSequential(terms []*Expr) []Evaluator {
	used := c.used
	return compileEach(terms, func(e *Expr) Evaluator {
		defer func() { c.used = used }()
		return c.compile(e)
	})
}
