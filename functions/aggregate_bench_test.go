package functions

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/mrql/mrql/vector"
)

var aggBenchmarkCalls = []struct {
	name string
	of   vector.Kind
}{
	{"count", vector.BigInt}, {"sum", vector.BigInt}, {"sum", vector.Double}, {"min", vector.BigInt}, {"max", vector.Varchar},
	{"stddev", vector.Double}, {"median", vector.BigInt}, {"mode", vector.BigInt}, {"first", vector.BigInt}, {"approx_count_distinct", vector.BigInt},
}

const aggBenchmarkRows = 1 << 20

func aggBenchmarkInput(b *testing.B, name string, of vector.Kind) (BoundAggregate, *vector.Vector) {
	bound, err := AggregateNamed(name).Bind([]Arg{{Type: of.Type()}})
	if err != nil {
		b.Fatal(err)
	}
	r, values := rand.New(rand.NewPCG(1, 2)), vector.New(of.Type(), aggBenchmarkRows)
	for i := range aggBenchmarkRows {
		switch x := r.Int64N(100000); of {
		case vector.Double:
			values.Floats[i] = float64(x) / 100
		case vector.Varchar:
			values.SetText(i, fmt.Append(nil, x))
		default:
			values.Ints[i] = x
		}
	}
	return bound, values
}

func aggReportPerRow(b *testing.B) {
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/aggBenchmarkRows, "ns/row")
}

func BenchmarkAggregates(b *testing.B) {
	const size, batch = 1000, 2048
	r, groups, order := rand.New(rand.NewPCG(3, 4)), make([]uint32, aggBenchmarkRows), aggPositions(aggBenchmarkRows)
	for i := range groups {
		groups[i] = r.Uint32N(size)
	}
	for _, c := range aggBenchmarkCalls {
		b.Run(fmt.Sprint(c.name, "/", c.of), func(b *testing.B) {
			bound, values := aggBenchmarkInput(b, c.name, c.of)
			accumulator := bound.New()
			for b.Loop() {
				accumulator.Clear()
				accumulator.Grow(size)
				for at := 0; at < len(groups); at += batch {
					args := []*vector.Vector{values.Slice(at, at+batch)}
					if bound.Ordered {
						args = append(args, order.Slice(at, at+batch))
					}
					if err := accumulator.Update(groups[at:at+batch], args); err != nil {
						b.Fatal(err)
					}
				}
				if _, err := accumulator.Finish(0, size); err != nil {
					b.Fatal(err)
				}
			}
			aggReportPerRow(b)
		})
	}
}

func BenchmarkAggregateWindows(b *testing.B) {
	for _, c := range aggBenchmarkCalls {
		for _, shape := range []struct {
			name      string
			partition int
			frame     Frame
		}{
			{"whole", 100, Frame{End: FrameBound{Kind: UnboundedFollowing}}},
			{"running", aggBenchmarkRows, Frame{End: FrameBound{Kind: CurrentRow}}},
			{"narrow", 100, Frame{Start: FrameBound{Preceding, 6}, End: FrameBound{Kind: CurrentRow}}},
			{"wide", aggBenchmarkRows, Frame{Start: FrameBound{Preceding, 10000}, End: FrameBound{Following, 10000}}},
		} {
			b.Run(fmt.Sprint(c.name, "/", c.of, "/", shape.name), func(b *testing.B) {
				bound, values := aggBenchmarkInput(b, c.name, c.of)
				in := &WindowInput{Len: aggBenchmarkRows, Peers: vector.Sequence(nil, 0, aggBenchmarkRows+1), Args: []*vector.Vector{values}, Frame: shape.frame}
				for start := 0; start < in.Len+shape.partition; start += shape.partition {
					in.Partitions = append(in.Partitions, int32(min(start, in.Len)))
				}
				window := bound.Over()
				for b.Loop() {
					if _, err := window.Evaluate(in); err != nil {
						b.Fatal(err)
					}
				}
				aggReportPerRow(b)
			})
		}
	}
}
