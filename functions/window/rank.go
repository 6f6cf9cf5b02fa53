package window

import (
	"fmt"

	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/vector"
)

var rankWindows = []Function{
	{
		Doc: functions.Doc{
			Name: "row_number", Signature: "row_number()", Help: "The row's number in its partition, from 1.",
			Example: "row_number() OVER (PARTITION BY region ORDER BY price)", Result: "1, 2, 2, 1",
		},
		Bind: rankingWindow(vector.BigInt, Reach{}, func(out *vector.Vector, run *peerRun) {
			for row := run.start; row < run.end; row++ {
				out.Ints[row] = int64(run.index + int(row-run.start) + 1)
			}
		}),
	},
	{
		Doc: functions.Doc{
			Name: "rank", Signature: "rank()", Help: "The row's rank, from 1. Ties share a rank and leave a gap after it.",
			Example: "rank() OVER (ORDER BY qty)", Result: "2, 1, 2, 4",
		},
		Bind: rankingWindow(vector.BigInt, Reach{Ranks: true}, func(out *vector.Vector, run *peerRun) {
			fillRowRange(out.Ints, run.rowRange, int64(run.peers.start+1))
		}),
	},
	{
		Doc: functions.Doc{
			Name: "dense_rank", Aliases: []string{"rank_dense"}, Signature: "dense_rank()", Help: "The row's rank, from 1, without gaps.",
			Example: "dense_rank() OVER (ORDER BY qty)", Result: "2, 1, 2, 3",
		},
		Bind: rankingWindow(vector.BigInt, Reach{Ranks: true}, func(out *vector.Vector, run *peerRun) {
			fillRowRange(out.Ints, run.rowRange, run.number)
		}),
	},
	{
		Doc: functions.Doc{
			Name: "percent_rank", Signature: "percent_rank()", Help: "The share of the partition's other rows that rank before this one.",
			Example: "percent_rank() OVER (PARTITION BY region ORDER BY qty)", Result: "1.0, 0.0, 0.0, 1.0",
		},
		Bind: rankingWindow(vector.Double, Reach{Ranks: true, Length: true}, func(out *vector.Vector, run *peerRun) {
			fillRowRange(out.Floats, run.rowRange, float64(run.peers.start)/float64(max(run.partitionLen-1, 1)))
		}),
	},
	{
		Doc: functions.Doc{
			Name: "cume_dist", Signature: "cume_dist()", Help: "The share of the partition's rows that rank before this one or tie with it.",
			Example: "cume_dist() OVER (ORDER BY qty)", Result: "0.75, 0.25, 0.75, 1.0",
		},
		Bind: rankingWindow(vector.Double, Reach{Peers: true, Length: true}, func(out *vector.Vector, run *peerRun) {
			fillRowRange(out.Floats, run.rowRange, float64(run.peers.end)/float64(run.partitionLen))
		}),
	},
	{
		Doc: functions.Doc{
			Name: "ntile", Signature: "ntile(n)", Help: "The row's bucket, from 1, when the partition is cut into n of nearly equal size, larger ones first.",
			Example: "ntile(3) OVER (ORDER BY id)", Result: "1, 1, 2, 3",
		},
		Bind: bindNtile,
	},
}

// peerRun is some rows that tie.
type peerRun struct {
	rowRange                   // in the result
	index        int           // of the first of them in the partition
	peers        externalRange // all that tie with them, in the partition
	number       int64         // within the partition, from 1
	partitionLen int
}

func fillRowRange[T any](values []T, rows rowRange, value T) {
	for row := rows.start; row < rows.end; row++ {
		values[row] = value
	}
}

func rankingWindow(result vector.Kind, reach Reach, set func(out *vector.Vector, run *peerRun)) func([]functions.Arg) (Bound, error) {
	return func(args []functions.Arg) (Bound, error) {
		if len(args) != 0 {
			return Bound{}, functions.ErrArguments
		}
		out, run := new(vector.Vector), new(peerRun)
		external := func(c *externalCall) batches {
			peers := c.peers()
			return c.withArgs(func(from, to int, _ []*vector.Vector) *vector.Vector {
				out.Reset(result.Type(), to-from)
				for row := from; row < to; row = peers.end {
					peers.moveTo(row)
					rows := rowRange{int32(row - from), int32(min(peers.end, to) - from)}
					*run = peerRun{rows, row, peers.externalRange, int64(peers.number), c.inputs.Len}
					set(out, run)
				}
				return out
			})
		}
		placed := placedFunction{ties: reach.Ranks || reach.Peers, countsTies: reach.Peers, number: func(out *vector.Vector, _ []*vector.Vector, row int, place framePlace) error {
			place = place.withOwnRow()
			*run = peerRun{rowRange: rowRange{int32(row), int32(row + 1)}, index: place.before, peers: externalRange{place.before, place.through}, partitionLen: place.rows}
			set(out, run)
			return nil
		}}
		return Bound{Result: result.Type(), Reach: fixedReach(reach), external: external, placed: placed, Evaluate: func(in *Input) (*vector.Vector, error) {
			out.Reset(result.Type(), in.Len)
			peers := in.Peers
			for p := 1; p < len(in.Partitions); p++ {
				start, end := in.Partitions[p-1], in.Partitions[p]
				at := in.place(rowRange{start, end})
				first, shift := at.FirstPeer, at.Before-int(start)
				for run.number, run.partitionLen = int64(at.RunsBefore)+1, at.PartitionLen; peers[0] < end; peers, run.number = peers[1:], run.number+1 {
					run.rowRange, run.index = rowRange{peers[0], peers[1]}, int(peers[0])+shift
					run.peers = externalRange{first, int(peers[1]) + shift}
					first = run.peers.end
					set(out, run)
				}
			}
			return out, nil
		}}, nil
	}
}

func bindNtile(args []functions.Arg) (Bound, error) {
	if len(args) != 1 || !functions.Accepts(vector.BigInt, args[0]) {
		return Bound{}, functions.ErrArguments
	}
	out, integer := new(vector.Vector), vector.BigInt.Type()
	return Bound{
		Params: []vector.Type{integer}, Result: integer, Reach: fixedReach(Reach{Length: true}),
		Evaluate: func(in *Input) (_ *vector.Vector, err error) {
			out.Reset(integer, in.Len)
			for p := 1; p < len(in.Partitions) && err == nil; p++ {
				rows := rowRange{in.Partitions[p-1], in.Partitions[p]}
				at := in.place(rows)
				err = setNtiles(out, in.Args[0], rows, at.Before, at.PartitionLen)
			}
			return out, err
		},
		placed: placedFunction{number: func(out *vector.Vector, args []*vector.Vector, row int, place framePlace) error {
			return setNtiles(out, args[0], rowRange{int32(row), int32(row + 1)}, place.before, place.withOwnRow().rows)
		}},
		external: func(c *externalCall) batches {
			return c.withArgs(func(from, to int, args []*vector.Vector) *vector.Vector {
				out.Reset(integer, to-from)
				check(setNtiles(out, args[0], rowRange{0, int32(to - from)}, from, c.inputs.Len))
				return out
			})
		},
	}, nil
}

// setNtiles sets some rows of out, the first of which has an index in its partition.
func setNtiles(out, buckets *vector.Vector, rows rowRange, index, partitionLen int) error {
	for row := int(rows.start); row < int(rows.end); row, index = row+1, index+1 {
		switch n := buckets.Ints[row]; {
		case buckets.IsNull(row):
			out.SetNull(row)
		case n <= 0:
			return &vector.RowError{Row: row, Err: fmt.Errorf("ntile needs at least one bucket, not %d", n)}
		default:
			out.Ints[row] = ntileBucket(int64(index), int64(partitionLen), n)
		}
	}
	return nil
}

func ntileBucket(index, rows, buckets int64) int64 {
	size, larger := rows/buckets, rows%buckets
	if index < larger*(size+1) {
		return index/(size+1) + 1
	}
	return (index-larger)/size + 1
}
