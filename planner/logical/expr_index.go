package logical

import (
	"hash/maphash"

	"github.com/mrql/mrql/expr"
)

// An ExprIndex numbers distinct expressions, so that a query with thousands of
// columns does not compare each with all the others. The zero value is empty.
type ExprIndex struct {
	Exprs  []*expr.Expr
	byHash map[uint64]int        // a number, under its hash or the first free key after that
	hashes map[*expr.Expr]uint64 // so that looking up every part of an expression is linear
}

// fewExprs are quicker to compare than to hash.
const fewExprs = 8

var hashSeed = maphash.MakeSeed()

// NewExprIndex returns an index in which an expression's number is its first place in exprs.
func NewExprIndex(exprs []*expr.Expr) *ExprIndex {
	x := new(ExprIndex)
	for _, e := range exprs {
		x.append(e)
	}
	return x
}

// Find returns the number of an expression, which may be nil, or -1.
func (x *ExprIndex) Find(e *expr.Expr) int {
	if e == nil || x.byHash == nil {
		return IndexOf(x.Exprs, e)
	}
	number, _ := x.search(e)
	return number
}

// search returns the number of an expression, or -1 and its free key.
func (x *ExprIndex) search(e *expr.Expr) (number int, key uint64) {
	for key = x.hash(e); ; key++ {
		if i, taken := x.byHash[key]; !taken {
			return -1, key
		} else if expr.Equal(x.Exprs[i], e) {
			return i, key
		}
	}
}

// Add returns the number of an expression, and whether it is new.
func (x *ExprIndex) Add(e *expr.Expr) (number int, isNew bool) {
	if i := x.Find(e); i >= 0 {
		return i, false
	}
	x.append(e)
	return len(x.Exprs) - 1, true
}

func (x *ExprIndex) append(e *expr.Expr) {
	if x.Exprs = append(x.Exprs, e); len(x.Exprs) <= fewExprs {
		return
	}
	from := len(x.Exprs) - 1
	if x.byHash == nil {
		x.byHash, x.hashes, from = map[uint64]int{}, map[*expr.Expr]uint64{}, 0
	}
	for i := from; i < len(x.Exprs); i++ {
		if number, key := x.search(x.Exprs[i]); number < 0 {
			x.byHash[key] = i
		}
	}
}

func (x *ExprIndex) hash(e *expr.Expr) uint64 {
	switch e.Op {
	case expr.Column:
		return uint64(e.Column) << 16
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
