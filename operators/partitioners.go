package operators

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/internal/kernels/hashtable"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/internal/values/calendar"
	"github.com/mrql/mrql/vector"
)

// SinglePartitioner sends every row to one partition.
type SinglePartitioner struct{}

func (SinglePartitioner) String() string { return "SinglePartitioner" }

// Partitions implements Partitioner.
func (SinglePartitioner) Partitions() int { return 1 }

// OpenPartitioner implements Partitioner.
func (SinglePartitioner) OpenPartitioner(context.Context) Assign {
	return func(_ *vector.Batch, partitions []uint32) error {
		clear(partitions)
		return nil
	}
}

// HashPartitioner spreads rows by a hash of Keys. The hash is Hadoop's, bit for
// bit on one text or integer key, unless Internal asks for a faster and more even one.
type HashPartitioner struct {
	Keys     []*expr.Expr
	Count    int
	Internal bool
	Salt     uint64 // gives another internal hash, to divide a partition further
	// SetKeys, in place of Keys, has the number of columns that are the key of each set of a
	// GroupingSetsReducer. Each set then gets Count partitions, in turn with the others.
	SetKeys []int
}

func (p HashPartitioner) String() string {
	if len(p.SetKeys) > 0 {
		return "HashPartitioner(set, its keys)"
	}
	if p.Internal {
		return "HashPartitioner(" + expr.List(p.Keys) + ")"
	}
	return fmt.Sprintf("HashPartitioner(%s) into %d, by Hadoop's hash", expr.List(p.Keys), p.Count)
}

// Partitions implements Partitioner.
func (p HashPartitioner) Partitions() int { return p.Count * p.Sets() }

// Sets returns the number of grouping sets that share the shuffle, which is at least one.
func (p HashPartitioner) Sets() int { return max(len(p.SetKeys), 1) }

// OpenPartitioner implements Partitioner.
func (p HashPartitioner) OpenPartitioner(ctx context.Context) Assign {
	var (
		load   = expr.CompileList(ctx, p.Keys)
		hasher hashtable.Hasher
		text   []byte
	)
	return func(b *vector.Batch, partitions []uint32) error {
		keys, err := load(b, nil)
		if err != nil {
			return err
		}
		if p.Internal {
			set, sets := 0, uint32(p.Sets())
			if len(p.SetKeys) > 0 {
				set = setNumberOf(b)
				keys = b.Columns[:p.SetKeys[set]]
			}
			for i, hash := range hasher.Hash(keys, b.Len, p.Salt) {
				partitions[i] = uint32(hash>>32*uint64(p.Count)>>32)*sets + uint32(set)
			}
			return nil
		}
		keys = lists.Map(keys, inUTC)
		for i := range partitions {
			var hash int32
			for _, key := range keys {
				hash = 31*hash + hadoopHash(key, i, &text)
			}
			partitions[i] = uint32(hash&math.MaxInt32) % uint32(p.Count)
		}
		return nil
	}
}

// inUTC returns a key whose text does not depend on the session's zone. An instant is hashed as its TIMESTAMP in UTC.
func inUTC(key *vector.Vector) *vector.Vector {
	kind := key.Type.Kind
	if !kind.IsInstant() && !kind.IsNested() {
		return key
	}
	v := new(vector.Vector)
	v.Share(key)
	if v.SetZone(calendar.UTC); kind.IsInstant() {
		v.Type.Kind = vector.TimestampKind(false, kind.HasNanos())
	}
	return v
}

// hadoopHash is NullWritable's, LongWritable's, or else Text's hash of the value as it is written.
func hadoopHash(v *vector.Vector, row int, text *[]byte) int32 {
	switch {
	case v.IsNull(row):
		return 0
	case v.Type.IsInteger():
		return int32(v.Ints[row])
	}
	*text = v.AppendText((*text)[:0], row)
	hash := int32(1)
	for _, c := range *text {
		hash = 31*hash + int32(int8(c))
	}
	return hash
}

// ExpressionPartitioner takes the partition from the BIGINT Expr. A number
// outside the partitions is an error, which shows the columns that gave it.
type ExpressionPartitioner struct {
	Expr  *expr.Expr
	Count int
}

func (p ExpressionPartitioner) String() string {
	return fmt.Sprintf("ExpressionPartitioner(%s) into %d", p.Expr, p.Count)
}

// Partitions implements Partitioner.
func (p ExpressionPartitioner) Partitions() int { return p.Count }

// OpenPartitioner implements Partitioner.
func (p ExpressionPartitioner) OpenPartitioner(ctx context.Context) Assign {
	evaluate := expr.Compile(ctx, p.Expr)
	return func(b *vector.Batch, partitions []uint32) error {
		numbers, err := evaluate(b, nil)
		if err != nil {
			return err
		}
		for i, number := range numbers.Ints {
			if numbers.IsNull(i) || number < 0 || number >= int64(p.Count) {
				return &vector.RowError{Row: i, Err: p.outOfRange(b, i, numbers.Value(i))}
			}
			partitions[i] = uint32(number)
		}
		return nil
	}
}

func (p ExpressionPartitioner) outOfRange(b *vector.Batch, row int, number vector.Value) error {
	var key []string
	p.Expr.Walk(func(e *expr.Expr) {
		if e.Op != expr.Column {
			return
		}
		if part := e.Name + " = " + b.Columns[e.Column].Value(row).String(); !slices.Contains(key, part) {
			key = append(key, part)
		}
	})
	where := ""
	if len(key) > 0 {
		where = " for " + strings.Join(key, ", ")
	}
	return fmt.Errorf("PARTITION BY %s gives %s%s, but the partitions are 0 to %d", p.Expr, number, where, p.Count-1)
}
