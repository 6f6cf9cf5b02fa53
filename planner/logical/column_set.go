package logical

import (
	"math/bits"
	"slices"

	"github.com/mrql/mrql/expr"
)

// A ColumnSet holds the numbers of columns, as the words of a bitmap that are not zero, in order. It never changes.
type ColumnSet struct{ words []columnWord }

// A columnWord has a bit for each of the 64 columns from 64 times its number on.
type columnWord struct {
	number int
	bits   uint64
}

// Referenced returns the columns that expressions refer to.
func Referenced(exprs ...*expr.Expr) (set ColumnSet) {
	for _, e := range exprs {
		e.Walk(func(e *expr.Expr) {
			if e.Op != expr.Column {
				return
			}
			i, found := set.search(e.Column / 64)
			if !found {
				set.words = slices.Insert(set.words, i, columnWord{number: e.Column / 64})
			}
			set.words[i].bits |= 1 << (e.Column % 64)
		})
	}
	return set
}

// Has reports whether e is a column of the set.
func (s ColumnSet) Has(e *expr.Expr) bool {
	i, found := s.search(e.Column / 64)
	return e.Op == expr.Column && found && s.words[i].bits>>(uint(e.Column)%64)&1 != 0
}

// search returns the place of a word, or where it would be.
func (s ColumnSet) search(number int) (place int, found bool) {
	if len(s.words) > 0 { // most sets have a run of words
		if guess := number - s.words[0].number; uint(guess) < uint(len(s.words)) && s.words[guess].number == number {
			return guess, true
		}
	}
	for end := len(s.words); place < end; {
		if middle := (place + end) / 2; s.words[middle].number < number {
			place = middle + 1
		} else {
			end = middle
		}
	}
	return place, place < len(s.words) && s.words[place].number == number
}

// Union returns the columns of both sets.
func (s ColumnSet) Union(other ColumnSet) ColumnSet {
	if other.IsEmpty() {
		return s
	}
	all := make([]columnWord, 0, len(s.words)+len(other.words))
	for _, word := range other.words {
		i, found := s.search(word.number)
		if all, s.words = append(all, s.words[:i]...), s.words[i:]; found {
			word.bits, s.words = word.bits|s.words[0].bits, s.words[1:]
		}
		all = append(all, word)
	}
	return ColumnSet{append(all, s.words...)}
}

// CountShared returns how many columns both sets have.
func (s ColumnSet) CountShared(other ColumnSet) (count int) {
	for _, word := range other.words {
		if i, found := s.search(word.number); found {
			count += bits.OnesCount64(word.bits & s.words[i].bits)
		}
	}
	return count
}

// IsEmpty reports whether the set has no column.
func (s ColumnSet) IsEmpty() bool { return len(s.words) == 0 }

// Numbers returns those of the columns, in order.
func (s ColumnSet) Numbers() (numbers []int) {
	for _, word := range s.words {
		for rest := word.bits; rest != 0; rest &= rest - 1 {
			numbers = append(numbers, 64*word.number+bits.TrailingZeros64(rest))
		}
	}
	return numbers
}

// Overlaps reports whether e refers to a column of the set.
func (s ColumnSet) Overlaps(e *expr.Expr) bool { return e.Contains(s.Has) }

// Covers reports whether e refers to no column outside the set.
func (s ColumnSet) Covers(e *expr.Expr) bool {
	return !e.Contains(func(e *expr.Expr) bool { return e.Op == expr.Column && !s.Has(e) })
}

// ReadIn reports whether any step of a tree refers to a column of the set.
func (s ColumnSet) ReadIn(n *Node) bool {
	return slices.ContainsFunc(Reads(n.Op), s.Overlaps) || slices.ContainsFunc(n.Inputs, s.ReadIn)
}

// ReadBy returns the expressions of every step of a tree.
func ReadBy(n *Node) (exprs []*expr.Expr) {
	for steps := []*Node{n}; len(steps) > 0; steps = append(steps[1:], steps[0].Inputs...) {
		exprs = append(exprs, Reads(steps[0].Op)...)
	}
	return exprs
}
