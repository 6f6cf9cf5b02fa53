package simd

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

func TestDates(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 3000 {
		texts := make([]string, r.IntN(40))
		for i := range texts {
			text := []byte(time.Date(r.IntN(10000), 1, 1+r.IntN(365), 0, 0, 0, 0, time.UTC).Format(time.DateOnly))
			for range r.IntN(3) {
				text[r.IntN(len(text))] = "0000112239-/:\x80"[r.IntN(14)]
			}
			texts[i] = [...]string{1: string(text[:9]), 2: string(text) + "0", 3: "", 19: ""}[r.IntN(20)]
			if texts[i] == "" && r.IntN(20) > 0 {
				texts[i] = string(text)
			}
		}
		data, spans := join(texts...)
		values := make([]int64, len(spans))
		missed := Dates(values, nil, data, spans)
		for i, text := range texts {
			want, err := time.Parse(time.DateOnly, text)
			if !slices.Contains(missed, int32(i)) && (err != nil || want.Year() == 0 || values[i] != want.Unix()/86400) {
				t.Fatalf("%q is read as day %d", text, values[i])
			}
		}
	}
}
