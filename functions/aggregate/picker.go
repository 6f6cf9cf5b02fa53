package aggregate

import (
	"bytes"
	"math"
	"slices"

	"github.com/mrql/mrql/internal/kernels/simd"
	"github.com/mrql/mrql/vector"
)

// A Picker is a Combinable whose state is one of its rows.
type Picker interface {
	// AsStates returns rows of arguments as the states of a group each, without copying them, or nil if it cannot.
	AsStates(args []*vector.Vector) []*vector.Vector
}

// rowPicker keeps the row of each group whose first column, the key, is
// smallest or largest. Ties go to the row that is smaller in the later
// columns, of which the last is the result. A row with a NULL key is ignored.
type rowPicker struct {
	nullFilter
	best     []valueColumn
	held     []*vector.Vector // the vectors of best
	sign     int              // -1 to keep the largest key, else 1
	exported []*vector.Vector

	candidates, winners []int32 // rows of a batch
	winnerOf            []int32 // for each group, its place in winners plus one; 0 between batches
	loses               []bool
}

func newRowPicker(types []vector.Type, largest bool) *rowPicker {
	p := &rowPicker{best: make([]valueColumn, len(types)), sign: 1, exported: make([]*vector.Vector, len(types))}
	if largest {
		p.sign = -1
	}
	for c, t := range types {
		p.best[c].Type, p.held = t, append(p.held, &p.best[c].Vector)
	}
	return p
}

func (p *rowPicker) Grow(n int) {
	for c := range p.best {
		p.best[c].grow(n)
	}
}

func (p *rowPicker) Clear() {
	for c := range p.best {
		p.best[c].clear()
	}
}

func (p *rowPicker) prefetch(groups []uint32) {
	simd.Prefetch(p.winnerOf, 1, groups, math.MaxUint32)
	for c := range p.best {
		p.best[c].prefetch(groups)
	}
}

func (p *rowPicker) Update(groups []uint32, args []*vector.Vector) error {
	return p.Merge(groups, args)
}

func (p *rowPicker) AsStates(args []*vector.Vector) []*vector.Vector { return args }

// Merge finds each group's best row in the batch before it copies any, and then copies a column at a time.
func (p *rowPicker) Merge(groups []uint32, columns []*vector.Vector) error {
	groups, columns = p.present(groups, columns, 1)
	rows, empty, winners := p.contenders(groups, columns[0]), p.held[0].Nulls, p.winners[:0]
	if p.sign < 0 { // where keys rise, as positions do, the first row to be met then stays the best
		slices.Reverse(rows)
	}
	p.winnerOf = vector.Extend(p.winnerOf, len(empty))
	for _, row := range rows {
		switch g := groups[row]; {
		case p.winnerOf[g] != 0:
			if winner := &winners[p.winnerOf[g]-1]; p.compare(columns, int(row), columns, int(*winner)) < 0 {
				*winner = row
			}
		case empty[g] || p.compare(columns, int(row), p.held, int(g)) < 0:
			winners = append(winners, row)
			p.winnerOf[g] = int32(len(winners))
		}
	}
	for _, row := range winners {
		p.winnerOf[groups[row]] = 0
	}
	for c, column := range columns {
		p.best[c].replaceAll(groups, column, winners)
	}
	p.winners = winners
	return nil
}

// contenders lists the rows, less those whose numbers plainly lose, which is usually most of them.
func (p *rowPicker) contenders(groups []uint32, keys *vector.Vector) []int32 {
	best := p.held[0]
	p.candidates, p.loses = vector.Sequence(p.candidates, 0, len(groups)), vector.Resize(p.loses, len(groups))
	loses, empty := p.loses, best.Nulls
	switch {
	case keys.Type.Kind == vector.Double:
		sign := float64(p.sign)
		for i, g := range groups {
			loses[i] = vector.Bit(keys.Floats[i]*sign > best.Floats[g]*sign) > vector.Bit(empty[g])
		}
	case len(keys.Ints) > 0 && !keys.IsWide() && !best.IsWide():
		flip := int64(p.sign >> 1)
		for i, g := range groups {
			loses[i] = vector.Bit(keys.Ints[i]^flip > best.Ints[g]^flip) > vector.Bit(empty[g])
		}
	default:
		return p.candidates
	}
	return DropMarked(p.candidates, loses)
}

func (p *rowPicker) keep(g int, columns []*vector.Vector, i int) {
	for c, column := range columns {
		p.best[c].replace(g, column, i)
	}
}

// compare is negative if row i of a beats row j of b.
func (p *rowPicker) compare(a []*vector.Vector, i int, b []*vector.Vector, j int) (order int) {
	switch {
	case a[0].Type.Kind == vector.Varchar:
		order = bytes.Compare(a[0].Text(i), b[0].Text(j))
	case len(a) == 1:
		order = compareFully(a[0], i, b[0], j)
	default:
		order = a[0].Compare(i, b[0], j)
	}
	order *= p.sign
	for c := 1; order == 0 && c < len(a); c++ {
		order = compareFully(a[c], i, b[c], j)
	}
	return order
}

func (p *rowPicker) Width() int { return len(p.best) }

func (p *rowPicker) Export(from, to int) []*vector.Vector {
	for c := range p.best {
		p.exported[c] = p.best[c].view(from, to)
	}
	return p.exported
}

func (p *rowPicker) Finish(from, to int) (*vector.Vector, error) {
	return p.best[len(p.best)-1].view(from, to), nil
}
