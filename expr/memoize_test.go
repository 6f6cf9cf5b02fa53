package expr

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/mrql/mrql/internal/testing/testenv"
	"github.com/mrql/mrql/internal/testing/vectortest"
	"github.com/mrql/mrql/vector"
)

func TestCodesChangeNoResult(t *testing.T) {
	r, text := rand.New(rand.NewPCG(1, 1)), NewColumn(0, "text", varchar)
	// No row has the last entry, on which the cast would fail.
	entries := []any{"1", "22", nil, "-3", "404", "bad"}
	for _, e := range []*Expr{
		form(Cast, bigint, text),
		function("upper", varchar, text),
		form(Coalesce, varchar, text, NewConstant(vector.TextValue("none"))),
		function("string_split", vector.ListType(varchar), text, NewConstant(vector.TextValue("0"))),
	} {
		evaluate, number, coded := Compile(t.Context(), e), uint64(0), 0
		for round := range testenv.Pick(100, 300) {
			if round%5 == 0 {
				number = vector.NewDictionary()
				r.Shuffle(len(entries)-1, func(i, j int) { entries[i], entries[j] = entries[j], entries[i] })
			}
			v, codes := new(vector.Vector), make([]int32, 4)
			for i := range codes {
				codes[i] = r.Int32N(int32(len(entries) - 1))
			}
			v.Gather(vectortest.Column(entries...), codes)
			rows := [][]int32{nil, {1, 3}}[r.IntN(2)]
			want, err := Compile(t.Context(), e)(vectortest.Batch(v), rows)
			if err != nil {
				t.Fatal(err)
			}
			if round%150 != 100 {
				v.DictionaryEncoding = &vector.DictionaryEncoding{Dictionary: number, Size: len(entries), Rows: 100, Codes: codes}
			}
			got, err := evaluate(vectortest.Batch(v), rows)
			if err != nil || !slices.Equal(vectortest.Rows(vectortest.Batch(got)), vectortest.Rows(vectortest.Batch(want))) {
				t.Fatalf("%s, round %d: got %v, %v, want %v", e, round, got, err, want)
			}
			coded += int(vector.Bit(got.DictionaryEncoding != nil))
		}
		if coded < 100 {
			t.Errorf("%s: only %d results had codes", e, coded)
		}
	}
}
