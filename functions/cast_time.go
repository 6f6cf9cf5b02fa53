package functions

import (
	"bytes"
	"slices"
	"time"

	"github.com/mrql/mrql/formats/infer"
	"github.com/mrql/mrql/internal/values/calendar"
	"github.com/mrql/mrql/vector"
)

// castTimestamps converts among dates and timestamps, and from a timestamp to its TIME.
// An instant and a local time meet in the instant's zone.
func castTimestamps(from, to vector.Type, try bool) Kernel {
	if from.Kind == to.Kind {
		return copyFirstArgument
	}
	return func(args []*vector.Vector, out *vector.Vector) error {
		values, micros := args[0].Ints, args[0].Ints
		if from.Kind == vector.Date || from.Kind.HasNanos() {
			micros = out.Ints
			for i, value := range values {
				micros[i], _ = from.Kind.Micros(value)
			}
		}
		switch {
		case from.Kind.IsInstant() == to.Kind.IsInstant():
			copy(out.Ints, micros)
		case from.Kind.IsInstant():
			from.Zone.Locals(out.Ints, micros)
		default:
			to.Zone.Instants(out.Ints, micros)
		}
		switch {
		case to.Kind == vector.Date:
			for i, timestamp := range out.Ints {
				out.Ints[i] = dateOf(timestamp)
			}
		case to.Kind == vector.Time:
			for i, timestamp := range out.Ints {
				out.Ints[i] = clockOf(timestamp)
			}
		case to.Kind.HasNanos():
			for i, timestamp := range out.Ints {
				_, nanos := from.Kind.Micros(values[i])
				var ok bool
				if out.Ints[i], ok = calendar.JoinNanos(timestamp, nanos); !ok && !try {
					return errorAt(i, "%s %s", showValue(args[0], i), beyondRange(to))
				} else if !ok {
					out.SetNull(i)
				}
			}
		}
		return nil
	}
}

// withPlainDates reads ISO dates and timestamps as the readers do. It leaves a batch with a text that does not convert to the general kernel.
func withPlainDates(convert rowCast, general Kernel) Kernel {
	var others []int32
	var padded vector.Vector
	return func(args []*vector.Vector, out *vector.Vector) error {
		in := args[0]
		if in.Len() > pieceBytes || in.RangeSize(0, in.Len()) > vector.BatchBytes {
			return general(args, out)
		}
		if len(in.Data) > cap(in.Data)-infer.Spare {
			padded.Reset(in.Type, 0)
			padded.Append(in, nil)
			padded.Data, in = slices.Grow(padded.Data, infer.Spare), &padded
		}
		if data := in.Data[:cap(in.Data)]; out.Type.Kind != vector.Date || in.Len() == 0 || in.Spans[0].Len() <= len(time.DateOnly) {
			others = infer.PlainDates(out, data, in.Spans, others, true)
		} else {
			others = infer.PlainDates(&vector.Vector{Type: vector.Timestamp.Type(), Ints: out.Ints}, data, in.Spans, others, true)
			for i, timestamp := range out.Ints {
				out.Ints[i] = dateOf(timestamp)
			}
		}
		for _, i := range others {
			if !convert(in, out, int(i)) {
				return general(args, out)
			}
		}
		return nil
	}
}

func textCastToTime(to vector.Type, order calendar.Order) rowCast {
	return func(in, out *vector.Vector, i int) bool {
		d, micros, ok := calendar.Parse(bytes.TrimSpace(in.Text(i)), order)
		switch {
		case !ok:
		case to.Kind != vector.Time:
			out.Ints[i], ok = to.FromDateTime(&d, micros)
			return ok && d.HasDate
		case d.HasDate:
			micros = clockOf(micros)
		}
		out.Ints[i] = micros
		return ok && d.HasClock
	}
}

func castTimeToInterval(args []*vector.Vector, out *vector.Vector) error {
	for i, micros := range args[0].Ints {
		out.SetInterval(i, calendar.Interval{Micros: micros})
	}
	return nil
}
