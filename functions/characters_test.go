package functions

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/mrql/mrql/internal/testing/testenv"
	"github.com/mrql/mrql/vector"
)

func TestCharactersAgreeWithDecodingEach(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := strings.Fields("a z A Z @ [ ` { 0 plain-ASCII-Words é É ß İ ı ɐ Ж ж 世 \u212A 𐐀 \xff \xc3 \x96")
	for range testenv.Pick(4_000, 20_000) {
		var text, lower, upper []byte
		for range random.IntN(30) {
			text = append(text, pieces[random.IntN(len(pieces)-3*random.IntN(2))]...)
		}
		for at, r := range string(text) {
			if r == utf8.RuneError {
				lower, upper = append(lower, text[at]), append(upper, text[at])
			} else {
				lower, upper = utf8.AppendRune(lower, unicode.ToLower(r)), utf8.AppendRune(upper, unicode.ToUpper(r))
			}
		}
		upper = bytes.ReplaceAll(upper, []byte("ß"), []byte("ẞ"))
		text = append(text, "Aé-Bç-Cd"...)[: len(text) : len(text)+random.IntN(9)]
		if !slices.Equal(appendLower(nil, text), lower) || !slices.Equal(appendUpper(nil, text), upper) {
			t.Fatalf("%q gives %q and %q", text, appendLower(nil, text), appendUpper(nil, text))
		}
		if got, want := countCharacters(text), utf8.RuneCount(text); got != int64(want) {
			t.Fatalf("%q has %d characters, want %d", text, got, want)
		}
	}
}

func TestLikeWithAConstantPatternAgreesWithAnyOther(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	some := func(most int, pieces string) (text string) {
		for range random.IntN(most) {
			text += strings.Split(pieces, " ")[random.IntN(strings.Count(pieces, " ")+1)]
		}
		return text
	}
	texts := vector.New(vector.Varchar.Type(), 60)
	for i := range texts.Spans {
		texts.SetText(i, []byte(some(1+i, "a b A B i k İ \u212A é É @ `")))
	}
	for range 1000 {
		pattern, bind := vector.TextValue(some(7, "% % _ a B ab i K é @")), bindLike(random.IntN(2) == 0)
		var results [2][]int64
		for i, constant := range []*vector.Value{&pattern, nil} {
			bound, err := bind([]Arg{{Type: texts.Type}, {Type: texts.Type, Constant: constant}})
			out := vector.New(bound.Result, texts.Len())
			if err != nil || bound.Kernel([]*vector.Vector{texts, pattern.Repeat(texts.Len())}, out) != nil {
				t.Fatal(pattern, err)
			}
			results[i] = out.Ints
		}
		if !slices.Equal(results[0], results[1]) {
			t.Fatalf("%s gives %v as a constant, and otherwise %v", pattern, results[0], results[1])
		}
	}
}
