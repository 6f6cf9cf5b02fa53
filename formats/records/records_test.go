package records

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestLineEnds(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		data, sparse := make([]byte, r.IntN(13000)), r.IntN(2)*500
		for i := range data {
			data[i] = "\r\nx"[min(r.IntN(3+sparse), 2)]
		}
		want := int64(strings.Count(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)), "\n"))
		var cut int64
		for rest := data; ; cut++ {
			_, next := CutLine(rest)
			if next < 0 {
				break
			}
			rest = rest[next:]
		}
		if counted := CountLines(data); counted != want || cut != want {
			t.Fatalf("counted %d lines and cut %d, want %d", counted, cut, want)
		}
	}
}
