package expr

import (
	"github.com/mrql/mrql/internal/kernels/hashtable"
	"github.com/mrql/mrql/internal/kernels/primitive"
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
	*Budget
	stack            []*buffers
	used             int
	sized, mostSized int  // the terms whose values may have any size, now and at most
	memoizing        bool // the term is part of one that is memoized
	memos            int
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
	used, sized := c.used, c.sized
	return compileEach(terms, func(e *Expr) Evaluator {
		defer func() { c.used, c.sized = used, sized }()
		return c.compileMeasured(e)
	})
}

// compileApart compiles a term with buffers of its own, as one that is evaluated for other rows needs.
func (c *compiler) compileApart(e *Expr) Evaluator {
	return c.Budget.compile(e, (*compiler).compileMeasured)
}
