package functions

import (
	"encoding/binary"

	"github.com/cespare/xxhash/v2"

	"github.com/mrql/mrql/vector"
)

// A random value is a function of a seed and of what identifies its row, so a task that runs again gives the same rows.
const (
	RandomBits   = "random_bits"   // of a seed and any values: 64 bits, as a BIGINT
	RandomDouble = "random_double" // of such bits
	RandomUUID   = "random_uuid"   // of two such words and, for version 7, the milliseconds since 1970
)

func randomForms() []Doc {
	return []Doc{{
		Name: "random", Signature: "random()", Help: "A DOUBLE from 0 up to 1, drawn once for each row.", Example: "random() < 1", Result: "true",
	}, {
		Name: "uuid", Aliases: []string{"uuidv4", "gen_random_uuid"}, Signature: "uuid()", Help: "A random UUID for each row. It is not fit to be a secret.",
		Example: "uuid_extract_version(uuid())", Result: "4",
	}, {
		Name: "uuidv7", Signature: "uuidv7()", Help: "A random UUID that starts with the time of the query.", Example: "uuid_extract_version(uuidv7())", Result: "7",
	}, {
		Name: "setseed", Signature: "setseed(x)", Help: "Makes the session's random values and samples repeatable, from a constant between -1 and 1.",
		Example: "setseed(0.5)", Result: "NULL",
	}}
}

func randomScalars() []Scalar {
	const word = vector.BigInt
	return []Scalar{
		{Doc: Doc{Name: RandomBits}, Bind: bindRandomBits},
		{Doc: Doc{Name: RandomDouble}, Bind: takes(vector.Double, bitsToDouble, word)},
		{Doc: Doc{Name: RandomUUID}, Bind: optionalLast(2, vector.UUID, stateless(buildEachText(appendRandomUUID)), word, word, word)},
	}
}

// NextRandom returns output number n of the SplitMix64 generator with a seed.
func NextRandom(seed, n int64) int64 {
	x := uint64(seed) + uint64(n+1)*0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return int64(x ^ x>>31)
}

func bindRandomBits(args []Arg) (Bound, error) {
	var key []byte
	return Bound{Params: typesOf(args), Result: vector.BigInt.Type(), SeesNulls: true, Kernel: func(args []*vector.Vector, out *vector.Vector) error {
		copy(out.Ints, args[0].Ints)
		for _, v := range args[1:] {
			if v.Type.Kind == vector.BigInt && !v.HasNulls() {
				for i, n := range v.Ints {
					out.Ints[i] = NextRandom(out.Ints[i], n)
				}
				continue
			}
			for i, seed := range out.Ints {
				if v.Type.Kind == vector.BigInt && !v.IsNull(i) {
					out.Ints[i] = NextRandom(seed, v.Ints[i])
					continue
				}
				key = appendSortKeyPart(key[:0], v, i, 0)
				out.Ints[i] = NextRandom(seed, int64(xxhash.Sum64(key)))
			}
		}
		return nil
	}}, nil
}

func bitsToDouble(args []*vector.Vector, out *vector.Vector) error {
	for i, bits := range args[0].Ints {
		out.Floats[i] = float64(int64(uint64(bits)>>11)) / (1 << 53)
	}
	return nil
}

func appendRandomUUID(dst []byte, args []*vector.Vector, i int) ([]byte, error) {
	high, low, version := uint64(args[0].Ints[i]), uint64(args[1].Ints[i]), uint64(4)
	if len(args) == 3 {
		high, version = uint64(args[2].Ints[i])<<16|high&0xffff, 7
	}
	const variant = 2
	var raw [16]byte
	binary.BigEndian.PutUint64(raw[:], high&^0xf000|version<<12)
	binary.BigEndian.PutUint64(raw[8:], low>>2|variant<<62)
	return vector.AppendUUID(dst, raw[:]), nil
}
