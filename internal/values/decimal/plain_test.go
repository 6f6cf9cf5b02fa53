package decimal

import (
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/mrql/mrql/internal/testing/testenv"
)

func TestLongNumbersAgreeWithBigRationals(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	digits := func(n int) string {
		alphabet := []string{"0123456789", "09", "0", "05"}[random.IntN(4)]
		text := make([]byte, n)
		for i := range text {
			text[i] = alphabet[random.IntN(len(alphabet))]
		}
		return string(text)
	}
	quick := 0
	for range testenv.Pick(10_000, 50_000) {
		text := []string{"", "-"}[random.IntN(2)] + []string{"0", "9" + digits(random.IntN(20)), "1" + digits(random.IntN(3))}[random.IntN(3)]
		written := random.IntN(23)
		if written > 0 {
			text += "." + digits(written)
		}
		// Digits in the spare capacity must not be read as part of the number.
		cell := []byte(text + "12345678")[: len(text) : len(text)+random.IntN(9)]
		want, _ := strconv.ParseFloat(text, 64)
		if got, ok := ParseFloat(cell); !ok || math.Float64bits(got) != math.Float64bits(want) {
			t.Fatalf("ParseFloat(%s) = %v, want %v", text, got, want)
		}
		scale := random.IntN(MaxDigits + 1)
		x, ok := ParsePlain(cell, '.', scale)
		if !ok {
			continue
		}
		quick++
		exact, _ := new(big.Rat).SetString(text)
		if got := string(x.Append(nil, scale)); scale < written || !x.Fits(MaxDigits) || got != exact.FloatString(scale) {
			t.Fatalf("%s at scale %d is %s", text, scale, got)
		}
		if got := x.Float(scale); got != want {
			t.Fatalf("%s at scale %d is the double %v, want %v", text, scale, got, want)
		}
	}
	if quick < testenv.Pick(3_500, 20_000) {
		t.Errorf("only %d numbers were plain", quick)
	}
}

func TestFloatRoundsTiesToEven(t *testing.T) {
	for text, want := range map[string]float64{
		"9007199254740993.00000000000000000000": 9007199254740992,
		"9007199254740993.00000000000000000001": 9007199254740994,
		"9007199254740995.00000000000000000000": 9007199254740996,
		"9007199254740994.99999999999999999999": 9007199254740994,
		"0.000000000000000000000000":            0,
	} {
		if x, scale, _ := Parse([]byte(text)); x.Float(scale) != want {
			t.Errorf("%s is %v, want %v", text, x.Float(scale), want)
		}
	}
}

func TestParsePlainRefusesOtherSpellings(t *testing.T) {
	for _, text := range append(strings.Fields("- +1 01 -01.5 1. .5 1e3 1.2.3 1,5 1.5x --1 1.-5"), "", " 1", "1 ") {
		if x, ok := ParsePlain(append(make([]byte, 0, 32), text...), '.', 5); ok {
			t.Errorf("%q is read as %v", text, x)
		}
	}
}
