package functions

import (
	"bytes"
	"encoding/hex"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/mrql/mrql/internal/values/decimal"
	"github.com/mrql/mrql/vector"
)

func TestRemainderIsMod(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	values := []float64{0, math.Copysign(0, -1), math.NaN(), math.Inf(1), math.MaxFloat64, math.SmallestNonzeroFloat64}
	for range 100 {
		values = append(values, float64(random.IntN(200)-100)/10, math.Ldexp(random.NormFloat64(), random.IntN(120)-60))
	}
	for _, x := range values {
		for _, y := range values {
			if got, want := remainder(x, y), math.Mod(x, y); math.Float64bits(got) != math.Float64bits(want) {
				t.Fatalf("%v %% %v is %v, want %v", x, y, got, want)
			}
		}
	}
}

func TestTextsByWordsAgreeWithTextsByCharacters(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text := func(longest int, characters ...string) (text []byte) {
		for range 1 + random.IntN(longest) {
			text = append(text, characters[random.IntN(len(characters))]...)
		}
		return text
	}
	levenshtein, _ := comparesTexts((*textPair).setEditDistance)(nil)
	for range 500 {
		a, b := text(1+random.IntN(200), "a", "a", "a", "Z", "Z", "Z", "\x00", "é"), text(1+random.IntN(200), "a", "Z", "\x00", "é")
		distance := vector.New(vector.BigInt.Type(), 1)
		if err := levenshtein([]*vector.Vector{vector.TextValue(string(a)).Repeat(1), vector.TextValue(string(b)).Repeat(1)}, distance); err != nil || distance.Ints[0] != editDistance(a, b) {
			t.Fatalf("%q and %q are %d apart, want %d (error %v)", a, b, distance.Ints[0], editDistance(a, b), err)
		}
		reversed := slices.Clone(a)
		slices.Reverse(reversed)
		if !bytes.Equal(appendReversedBytes(nil, a), reversed) || !bytes.Equal(appendLower(nil, a), bytes.ToLower(a)) ||
			string(appendHex(nil, slices.Clip(a), 'a')) != hex.EncodeToString(a) {
			t.Fatalf("%q is wrong in reverse, lower case or hexadecimal", a)
		}
		var less [1]int64
		relation{less: true}.ofTexts(vector.TextValue(string(a)).Repeat(1), vector.TextValue(string(b)).Repeat(1), less[:])
		if less[0] != vector.Bit(string(a) < string(b)) {
			t.Fatalf("%q < %q gives %d", a, b, less[0])
		}
	}
}

// editDistance fills the whole table of distances, a row at a time.
func editDistance(a, b []byte) int64 {
	others := []rune(string(b))
	row := make([]int64, len(others)+1)
	for n := range row {
		row[n] = int64(n)
	}
	for _, r := range string(a) {
		diagonal := row[0]
		row[0]++
		for n, other := range others {
			diagonal, row[n+1] = row[n+1], min(diagonal+vector.Bit(r != other), row[n+1]+1, row[n]+1)
		}
	}
	return row[len(others)]
}

func TestDigitsAreDroppedAlikeIn64And128Bits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	rules := []rounding{halfAway, {away: func(half int, odd, _ bool) bool { return half > 0 || half == 0 && odd }},
		{away: func(int, bool, bool) bool { return false }}, {away: func(_ int, _, negative bool) bool { return negative }}}
	for places, unit := range decimal.SmallPowers {
		xs := []int64{0, math.MaxInt64, math.MinInt64}
		for range 100 {
			xs = append(xs, int64(random.Uint64())>>random.IntN(64)/unit*unit/2+random.Int64N(3)-1)
		}
		for n, rule := range rules {
			got := make([]int64, len(xs))
			rule.divide(got, xs, unit)
			for i, x := range xs {
				if want := rule.drop(decimal.From(x), places); decimal.From(got[i]) != want {
					t.Fatalf("rule %d makes %d of %d / %d, want %v", n, got[i], x, unit, want)
				}
			}
		}
	}
}
