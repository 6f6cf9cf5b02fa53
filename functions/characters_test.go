package functions

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func TestCharactersAgreeWithDecodingEach(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := strings.Fields("a z A Z @ [ ` { 0 plain-ASCII-Words é É ß İ ı ɐ Ж ж 世 \u212A 𐐀 \xff \xc3 \x96")
	for range 20_000 {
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
		text = append(text, "Aé-Bç-Cd"...)[: len(text) : len(text)+random.IntN(9)]
		if !slices.Equal(appendLower(nil, text), lower) || !slices.Equal(appendUpper(nil, text), upper) {
			t.Fatalf("%q gives %q and %q", text, appendLower(nil, text), appendUpper(nil, text))
		}
		if got, want := countCharacters(text), utf8.RuneCount(text); got != int64(want) {
			t.Fatalf("%q has %d characters, want %d", text, got, want)
		}
	}
}
