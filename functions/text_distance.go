package functions

import (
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
		Bind: prepares(vector.BigInt, comparesTexts((*textPair).setEditDistance), text, text),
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
