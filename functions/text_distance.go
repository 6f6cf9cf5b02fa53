package functions

import (
	"unicode/utf8"

	"github.com/mrql/mrql/vector"
)

func textDistanceScalars() []Scalar {
	const text = vector.Varchar
	return []Scalar{{
		Doc: Doc{
			Name: "levenshtein", Aliases: []string{"editdist3"}, Signature: "levenshtein(text, other)",
			Help:    "The fewest characters to insert, delete or change to turn one text into the other.",
			Example: "levenshtein('kitten', 'sitting')", Result: "3",
		},
		Bind: prepares(vector.BigInt, newEditDistance, text, text),
	}, {
		Doc: Doc{
			Name: "damerau_levenshtein", Signature: "damerau_levenshtein(text, other)", Help: "Like levenshtein, but to swap two neighbours counts as one.",
			Example: "damerau_levenshtein('form', 'from')", Result: "1",
		},
		Bind: prepares(vector.BigInt, comparesTexts((*textPair).setSwapDistance), text, text),
	}, {
		Doc: Doc{
			Name: "hamming", Aliases: []string{"mismatches"}, Signature: "hamming(text, other)", Help: "The places at which two texts of one length differ.",
			Example: "hamming('karolin', 'kathrin')", Result: "3",
		},
		Bind: prepares(vector.BigInt, comparesTexts((*textPair).setMismatches), text, text),
	}, {
		Doc: Doc{
			Name: "jaccard", Signature: "jaccard(text, other)", Help: "The share of the distinct characters of either text that both have.",
			Example: "jaccard('duck', 'luck')", Result: "0.6",
		},
		Bind: prepares(vector.Double, comparesTexts((*textPair).setJaccard), text, text),
	}, {
		Doc: Doc{
			Name: "jaro_similarity", Signature: "jaro_similarity(text, other [, cutoff])", Help: "Jaro's similarity, from 0 to 1, or 0 if it is below the cutoff.",
			Example: "round(jaro_similarity('martha', 'marhta'), 3)", Result: "0.944",
		},
		Bind: optionalLast(2, vector.Double, comparesTexts(jaroWinkler(0)), text, text, vector.Double),
	}, {
		Doc: Doc{
			Name: "jaro_winkler_similarity", Signature: "jaro_winkler_similarity(text, other [, cutoff])", Help: "The same, raised for texts that start alike.",
			Example: "round(jaro_winkler_similarity('martha', 'marhta'), 3)", Result: "0.961",
		},
		Bind: optionalLast(2, vector.Double, comparesTexts(jaroWinkler(4)), text, text, vector.Double),
	}}
}

func newEditDistance(args []Arg) (Kernel, error) {
	meter := args[0].Meter
	var distances []int64 // from what has been read of the first text to each prefix of the second
	var places [256]uint64
	return func(args []*vector.Vector, out *vector.Vector) error {
		for i := range out.Ints {
			a, b := args[0].Text(i), args[1].Text(i)
			if len(a) < len(b) {
				a, b = b, a
			}
			if len(b) > 0 && len(b) <= 64 && asciiPrefix(b) == len(b) {
				out.Ints[i] = shortEditDistance(&places, a, b)
				continue
			}
			distances = vector.Resize(distances, int(countCharacters(b))+1)
			for n := range distances {
				distances[n] = int64(n)
			}
			for len(a) > 0 {
				meter.Spend(len(distances))
				size := characterSize(a)
				advanceEditDistances(distances, a[:size], b)
				a = a[size:]
			}
			out.Ints[i] = distances[len(distances)-1]
		}
		return nil
	}, nil
}

func advanceEditDistances(distances []int64, character, other []byte) {
	diagonal := distances[0]
	distances[0]++
	for n := 1; n < len(distances); n++ {
		size := characterSize(other)
		changed := diagonal + vector.Bit(string(other[:size]) != string(character))
		diagonal, other = distances[n], other[size:]
		distances[n] = min(changed, distances[n]+1, distances[n-1]+1)
	}
}

// shortEditDistance is Myers's method, which keeps the differences between neighbouring distances as bits.
// short is 1 to 64 bytes of ASCII. places is all zeros, before and after.
func shortEditDistance(places *[256]uint64, text, short []byte) int64 {
	for n, c := range short {
		places[c] |= 1 << (n & 63)
	}
	distance, last := int64(len(short)), (len(short)-1)&63
	rises, falls := ^uint64(0), uint64(0)
	for at := 0; at < len(text); at++ {
		equal := places[text[at]]
		if text[at] >= utf8.RuneSelf {
			at += characterSize(text[at:]) - 1
		}
		asDiagonal := ((equal&rises + rises) ^ rises) | equal | falls
		grown, shrunk := falls|^(asDiagonal|rises), rises&asDiagonal
		distance += int64(grown>>last&1) - int64(shrunk>>last&1)
		grown = grown<<1 | 1
		rises, falls = shrunk<<1|^(asDiagonal|grown), grown&asDiagonal
	}
	for _, c := range short {
		places[c] = 0
	}
	return distance
}
