package aggregate

import "github.com/mrql/mrql/functions"

// Size returns about the bytes that an accumulator holds if its states may differ in size, and otherwise 0.
func Size(a functions.Accumulator) int {
	if sized, ok := a.(interface{ statesSize() int }); ok {
		return sized.statesSize()
	}
	return 0
}

func (p *rowPicker) statesSize() (bytes int) {
	for _, column := range p.held {
		bytes += 2 * column.Size() // with room to grow
	}
	return bytes
}

func (a *histogram) statesSize() int {
	const bytesPerValue = 64 // in the index, with room to grow
	return a.index.values.Size() + bytesPerValue*a.index.Len()
}

func (a *topRows) statesSize() int       { return a.rows.statesSize() }
func (p *orderedPicker) statesSize() int { return Size(p.Combinable) }
func (s step) statesSize() int           { return Size(s.Combinable) }

// SetLimit has an accumulator whose result holds every value return vector.ErrValueTooLarge for one of over some bytes.
func SetLimit(a functions.Accumulator, bytes int) {
	switch a := Unkeyed(a).(type) {
	case *Collector:
		a.out.SetLimit(bytes)
	case *histogram:
		a.out.SetLimit(bytes)
	case *partial:
		SetLimit(a.Combinable, bytes)
	case *final:
		SetLimit(a.Combinable, bytes)
	}
}
