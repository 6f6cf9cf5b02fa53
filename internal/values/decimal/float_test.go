package decimal

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/mrql/mrql/internal/testing/testenv"
)

func TestPlainFloatsAgreeWithStrconv(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	for range testenv.Pick(2_000, 10_000) {
		x := r.NormFloat64() * math.Pow10(r.IntN(20)-5)
		shortest, anyLength := strconv.FormatFloat(x, 'f', -1, 64), strconv.FormatFloat(x, 'f', r.IntN(27), 64)
		changed := anyLength[:len(anyLength)-1] + strconv.Itoa(r.IntN(10))
		for _, text := range []string{shortest, anyLength, changed} {
			want, _ := strconv.ParseFloat(text, 64)
			got, origin, ok := ParsePlainFloat(append([]byte(text), strings.Repeat("7", r.IntN(40))...)[:len(text)])
			_, fraction, _ := strings.Cut(text, ".")
			digits := strings.TrimLeft(strings.NewReplacer("-", "", ".", "").Replace(text), "0")
			if ok && math.Float64bits(got) != math.Float64bits(want) || !ok && len(digits) <= 18 && len(fraction) <= 24 {
				t.Fatalf("%s gives %v, %v", text, got, ok)
			}
			if text == shortest && fraction != "" && ok && origin == FromDecimal {
				t.Fatalf("%s is how a double prints", text)
			}
			// A number that is nearly halfway between two may pass for the double's, so one more digit is compared.
			if own, _ := strconv.ParseFloat(lastDigits(strconv.FormatFloat(want, 'f', len(fraction)+1, 64), 4), 64); origin == FromDouble {
				written, _ := strconv.ParseFloat(lastDigits(text+"0", 4), 64)
				if math.Abs(math.Remainder(own-written, 1e4)) > 6 {
					t.Fatalf("%s is not how %v prints", text, want)
				}
			}
		}
	}
}

func lastDigits(text string, n int) string { return text[max(len(text)-n, 0):] }

func TestParsePlainFloatRefusesOtherSpellings(t *testing.T) {
	for _, text := range strings.Split("|-|.5|5.|01|+1|1e3|1.5e3|1,5|1.2.3|1.23456789x|1.2345678912345678x|--1|1 |99999999999.999999999", "|") {
		if f, _, ok := ParsePlainFloat([]byte(text)); ok {
			t.Errorf("%q gives %v", text, f)
		}
	}
}
