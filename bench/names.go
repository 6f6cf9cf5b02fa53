package main

import (
	"math/rand/v2"
	"strings"
)

// distinct returns n different texts, asking for the i-th again until it is new.
func distinct(n int, candidate func(i int) string) []string {
	texts := make([]string, 0, n)
	seen := make(map[string]bool, n)
	for len(texts) < n {
		if text := candidate(len(texts)); !seen[text] {
			seen[text] = true
			texts = append(texts, text)
		}
	}
	return texts
}

// word makes a lower-case word of alternating consonants and vowels.
func word(r *rand.Rand, length int) string {
	alphabets := [2]string{"bcdfghjklmnprstvwz", "aeiouy"}
	first := r.IntN(2)
	letters := make([]byte, length)
	for i := range letters {
		alphabet := alphabets[(first+i)%2]
		letters[i] = alphabet[r.IntN(len(alphabet))]
	}
	return string(letters)
}

func name(r *rand.Rand, length int) string {
	text := word(r, length)
	return strings.ToUpper(text[:1]) + text[1:]
}

// stationName makes a place name of 3 to 26 bytes: mostly one short word, at
// times two or three, and now and then with a letter outside ASCII.
func stationName(r *rand.Rand) string {
	text := name(r, 3+r.IntN(5)+r.IntN(5))
	switch n := r.IntN(100); {
	case n < 3:
		return name(r, 10) + " " + word(r, 3) + " " + name(r, 5+r.IntN(7))
	case n < 16:
		text = name(r, 3+r.IntN(4)) + " " + text
	}
	if r.IntN(12) == 0 {
		at := 1 + r.IntN(2) // within the first word
		text = text[:at] + pick(r, []string{"é", "ü", "ã", "ø", "ń", "ş"}) + text[at+1:]
	}
	return text
}
