package functions

import (
	"crypto/md5"
	"encoding/binary"
	"math"

	"github.com/mrql/mrql/internal/kernels/md5batch"
	"github.com/mrql/mrql/internal/values/decimal"
	"github.com/mrql/mrql/vector"
)

func hashScalars() []Scalar {
	return []Scalar{{
		Doc: Doc{
			Name: "hash", Signature: "hash(x, ...)",
			Help:    "An integer from 0 to 2^64 - 1 that equal values of one type share, NULLs too. It is for samples and buckets, and hides nothing.",
			Example: "hash('a') % 100", Result: "35",
		},
		Bind: bindHash,
	}, {
		Doc: Doc{
			Name: "md5_number_upper", Signature: "md5_number_upper(text)", Help: "The first eight bytes of the MD5 digest, as a little-endian integer.",
			Example: "md5_number_upper('a')", Result: "12157170054180749580",
		},
		Bind: bindMD5Half(0),
	}, {
		Doc: Doc{
			Name: "md5_number_lower", Signature: "md5_number_lower(text)", Help: "The last eight.",
			Example: "md5_number_lower('a')", Result: "7000413967451013937",
		},
		Bind: bindMD5Half(md5.Size / 2),
	}}
}

func bindMD5Half(start int) binder {
	return orBlobs(vector.Decimal, prepares(vector.Decimal, func([]Arg) (Kernel, error) {
		var sums [][md5.Size]byte
		return func(args []*vector.Vector, out *vector.Vector) error {
			sums = vector.Resize(sums, out.Len())
			md5batch.Sums(sums, args[0], out.Meter())
			for i := range sums {
				out.SetDecimal(i, decimal.Int{Lo: binary.LittleEndian.Uint64(sums[i][start:])})
			}
			return nil
		}, nil
	}, vector.Varchar))
}

// These constants are those of DuckDB 1.5, so that a sample by hash has the same rows in both.
const (
	hashFactor       = 0xd6e8feb86659fd93
	hashOfNull       = 0xbf58476d1ce4e5b9
	hashSeed         = 0xe17a1465
	hashLengthFactor = 0xc6a4a7935bd1e995
)

func bindHash(args []Arg) (Bound, error) {
	if len(args) == 0 {
		return Bound{}, ErrArguments
	}
	var key []byte
	return Bound{Params: typesOf(args), Result: vector.DecimalType(0), SeesNulls: true, Kernel: func(args []*vector.Vector, out *vector.Vector) error {
		clear(out.Ints)
		out.High = vector.Extend(out.High, len(out.Ints)) // so that the top bit is no sign
		for _, arg := range args {
			isWord := arg.Type.Kind == vector.BigInt && !arg.HasNulls()
			for i, before := range out.Ints {
				hash := (uint64(before) ^ uint64(before)>>32) * hashFactor
				if isWord {
					out.Ints[i] = int64(hash ^ hashWord(uint64(arg.Ints[i])))
				} else {
					out.Ints[i] = int64(hash ^ hashValue(arg, i, &key))
				}
			}
		}
		return nil
	}}, nil
}

func hashValue(v *vector.Vector, i int, key *[]byte) uint64 {
	switch kind := v.Type.Kind; {
	case v.IsNull(i):
		return hashOfNull
	case kind.NeedsSortKeys() || kind == vector.Interval:
		*key = v.AppendSortKey((*key)[:0], i)
		return hashBytes(*key)
	case kind.HasBytes():
		return hashBytes(v.Text(i))
	case kind == vector.Double:
		return hashDouble(v.Floats[i])
	case kind == vector.Decimal && v.Type.Scale > 0: // DuckDB reads a file's decimals as doubles
		return hashDouble(v.Decimal(i).Float(int(v.Type.Scale)))
	case kind == vector.Decimal:
		x := v.Decimal(i)
		return hashWord(x.Lo) ^ hashWord(uint64(x.Hi-int64(x.Lo)>>63))
	case kind == vector.Date:
		return hashWord(uint64(uint32(v.Ints[i])))
	}
	return hashWord(uint64(v.Ints[i]))
}

func hashWord(x uint64) uint64 {
	x = (x ^ x>>32) * hashFactor
	x = (x ^ x>>32) * hashFactor
	return x ^ x>>32
}

func hashDouble(x float64) uint64 {
	const quietNaN = 0x7ff8 << 48
	if math.IsNaN(x) {
		return hashWord(quietNaN)
	}
	return hashWord(math.Float64bits(x + 0)) // adding 0 turns -0 into 0
}

func hashBytes(data []byte) uint64 {
	hash := hashSeed ^ uint64(len(data))*hashLengthFactor
	for ; len(data) >= 8; data = data[8:] {
		hash = (hash ^ binary.LittleEndian.Uint64(data)) * hashFactor
	}
	if len(data) > 0 {
		hash = (hash ^ firstWord(data)&(1<<(8*len(data))-1)) * hashFactor
	}
	return hashWord(hash)
}
