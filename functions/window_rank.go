package functions

import "github.com/mrql/mrql/vector"

var rankWindows = []Window{
	{
		Doc: Doc{
			Name: "row_number", Signature: "row_number()", Help: "The row's number in its partition, from 1.",
			Example: "row_number() OVER (PARTITION BY region ORDER BY price)", Result: "1, 2, 2, 1",
		},
		Bind: rankingWindow(vector.BigInt, func(out *vector.Vector, run peerRun) {
			for row := run.start; row < run.end; row++ {
				out.Ints[row] = int64(row - run.partition.start + 1)
			}
		}),
	},
	{
		Doc: Doc{
			Name: "rank", Signature: "rank()", Help: "The row's rank, from 1. Ties share a rank and leave a gap after it.",
			Example: "rank() OVER (ORDER BY qty)", Result: "2, 1, 2, 4",
		},
		Bind: rankingWindow(vector.BigInt, func(out *vector.Vector, run peerRun) {
			fillRowRange(out.Ints, run.rowRange, int64(run.start-run.partition.start+1))
		}),
	},
	{
		Doc: Doc{
			Name: "dense_rank", Aliases: []string{"rank_dense"}, Signature: "dense_rank()", Help: "The row's rank, from 1, without gaps.",
			Example: "dense_rank() OVER (ORDER BY qty)", Result: "2, 1, 2, 3",
		},
		Bind: rankingWindow(vector.BigInt, func(out *vector.Vector, run peerRun) {
			fillRowRange(out.Ints, run.rowRange, run.number)
		}),
	},
	{
		Doc: Doc{
			Name: "percent_rank", Signature: "percent_rank()", Help: "The share of the partition's other rows that rank before this one.",
			Example: "percent_rank() OVER (PARTITION BY region ORDER BY qty)", Result: "1.0, 0.0, 0.0, 1.0",
		},
		Bind: rankingWindow(vector.Double, func(out *vector.Vector, run peerRun) {
			fillRowRange(out.Floats, run.rowRange, float64(run.start-run.partition.start)/float64(max(run.partition.len()-1, 1)))
		}),
	},
	{
		Doc: Doc{
			Name: "cume_dist", Signature: "cume_dist()", Help: "The share of the partition's rows that rank before this one or tie with it.",
			Example: "cume_dist() OVER (ORDER BY qty)", Result: "0.75, 0.25, 0.75, 1.0",
		},
		Bind: rankingWindow(vector.Double, func(out *vector.Vector, run peerRun) {
			fillRowRange(out.Floats, run.rowRange, float64(run.end-run.partition.start)/float64(run.partition.len()))
		}),
	},
	{
		Doc: Doc{
			Name: "ntile", Signature: "ntile(n)", Help: "The row's bucket, from 1, when the partition is cut into n of nearly equal size, larger ones first.",
			Example: "ntile(3) OVER (ORDER BY id)", Result: "1, 1, 2, 3",
		},
		Bind: bindNtileWindow,
	},
}

// peerRun is some rows that tie.
type peerRun struct {
	rowRange
	partition rowRange
	number    int64 // within the partition, from 1
}

func fillRowRange[T any](values []T, rows rowRange, value T) {
	for row := rows.start; row < rows.end; row++ {
		values[row] = value
	}
}

func rankingWindow(result vector.Kind, set func(out *vector.Vector, run peerRun)) func([]Arg) (BoundWindow, error) {
	return func(args []Arg) (BoundWindow, error) {
		if len(args) != 0 {
			return BoundWindow{}, ErrArguments
		}
		out := new(vector.Vector)
		return BoundWindow{Result: result.Type(), Evaluate: func(in *WindowInput) (*vector.Vector, error) {
			out.Reset(result.Type(), in.Len)
			peers := in.Peers
			for p := 1; p < len(in.Partitions); p++ {
				run := peerRun{partition: rowRange{in.Partitions[p-1], in.Partitions[p]}}
				for ; peers[0] < run.partition.end; peers = peers[1:] {
					run.rowRange, run.number = rowRange{peers[0], peers[1]}, run.number+1
					set(out, run)
				}
			}
			return out, nil
		}}, nil
	}
}

func bindNtileWindow(args []Arg) (BoundWindow, error) {
	if len(args) != 1 || !kindAccepts(vector.BigInt, args[0]) {
		return BoundWindow{}, ErrArguments
	}
	out, integer := new(vector.Vector), vector.BigInt.Type()
	return BoundWindow{Params: []vector.Type{integer}, Result: integer, Evaluate: func(in *WindowInput) (*vector.Vector, error) {
		out.Reset(integer, in.Len)
		for p := 1; p < len(in.Partitions); p++ {
			start, end := int(in.Partitions[p-1]), int(in.Partitions[p])
			for row := start; row < end; row++ {
				switch buckets := in.Args[0].Ints[row]; {
				case in.Args[0].IsNull(row):
					out.SetNull(row)
				case buckets <= 0:
					return nil, errorAt(row, "ntile needs at least one bucket, not %d", buckets)
				default:
					out.Ints[row] = ntileBucket(int64(row-start), int64(end-start), buckets)
				}
			}
		}
		return out, nil
	}}, nil
}

func ntileBucket(index, rows, buckets int64) int64 {
	size, larger := rows/buckets, rows%buckets
	if index < larger*(size+1) {
		return index/(size+1) + 1
	}
	return (index-larger)/size + 1
}
