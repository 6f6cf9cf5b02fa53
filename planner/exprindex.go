package planner

import (
	"hash/maphash"

	"github.com/mrql/mrql/expr"
)

// An exprIndex numbers distinct expressions, so that a query with thousands of
// columns does not compare each with all the others. The zero value is empty.
type exprIndex struct {
	exprs  []*expr.Expr
	byHash map[uint64][]int
	hashes map[*expr.Expr]uint64 // so that looking up every part of an expression is linear
}

var hashSeed = maphash.MakeSeed()

// newIndex returns an index in which an expression's number is its first place in exprs.
func newIndex(exprs []*expr.Expr) *exprIndex {
	x := new(exprIndex)
	for _, e := range exprs {
		x.append(e)
	}
	return x
}

// find returns the number of an expression, which may be nil, or -1.
func (x *exprIndex) find(e *expr.Expr) int {
	if e == nil || len(x.exprs) == 0 {
		return -1
	}
	for _, i := range x.byHash[x.hash(e)] {
		if expr.Equal(x.exprs[i], e) {
			return i
		}
	}
	return -1
}

// add returns the number of an expression, and whether it is new.
func (x *exprIndex) add(e *expr.Expr) (number int, isNew bool) {
	if i := x.find(e); i >= 0 {
		return i, false
	}
	x.append(e)
	return len(x.exprs) - 1, true
}

func (x *exprIndex) append(e *expr.Expr) {
	if x.byHash == nil {
		x.byHash, x.hashes = map[uint64][]int{}, map[*expr.Expr]uint64{}
	}
	hash := x.hash(e)
	x.byHash[hash], x.exprs = append(x.byHash[hash], len(x.exprs)), append(x.exprs, e)
}

func (x *exprIndex) hash(e *expr.Expr) uint64 {
	switch e.Op {
	case expr.Column:
		return uint64(e.Column)
	case expr.Constant:
		return maphash.Comparable(hashSeed, e.Value)
	}
	hash, known := x.hashes[e]
	if !known {
		hash = maphash.String(hashSeed, e.Name) + uint64(e.Op)
		for _, arg := range e.Args {
			hash = maphash.Comparable(hashSeed, [2]uint64{hash, x.hash(arg)})
		}
		x.hashes[e] = hash
	}
	return hash
}
