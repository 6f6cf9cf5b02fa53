package aggregate

import (
	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/internal/system/interrupt"
	"github.com/mrql/mrql/vector"
)

// unwrapped returns the accumulator that holds the states of another.
func unwrapped(a functions.Accumulator) functions.Accumulator {
	if wrapper, ok := a.(interface{ unwrap() functions.Accumulator }); ok {
		return unwrapped(wrapper.unwrap())
	}
	return a
}

// SetLimits has an accumulator return vector.ErrValueTooLarge once the values that it holds for one result
// take over some bytes. It also counts its steps on a meter, so the caller of Finish must defer interrupt.Recover.
func SetLimits(a functions.Accumulator, meter *interrupt.Meter, bytes int) {
	if limited, ok := unwrapped(a).(interface{ setLimits(*interrupt.Meter, int) }); ok {
		limited.setLimits(meter, bytes)
	}
}

func (a *groupStates[S]) setLimits(meter *interrupt.Meter, bytes int) {
	a.meter = meter
	a.out.SetLimit(bytes)
}

func (l *rowLog) setLimits(meter *interrupt.Meter, bytes int) {
	l.sorter.Meter = meter
	l.out.SetLimit(bytes)
}

// Size returns about the bytes that an accumulator holds if its states may differ in size, and otherwise 0.
func Size(a functions.Accumulator) int {
	if sized, ok := unwrapped(a).(interface{ statesSize() int }); ok {
		return sized.statesSize()
	}
	return 0
}

func (p *rowPicker) statesSize() int {
	return 2 * (&vector.Batch{Columns: p.held}).Size() // with room to grow
}

func (a *topRows) statesSize() int { return a.rows.statesSize() }

func (a *histogram) statesSize() int {
	const bytesPerValue = 64 // in the index, with room to grow
	return a.index.values.Size() + bytesPerValue*a.index.Len()
}
