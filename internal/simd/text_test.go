package simd

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func TestIndexAgreesWithTheLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 50_000 {
		letters := 1 + random.IntN(6)
		buffer := make([]byte, 1+random.IntN(200))
		for i := range buffer {
			buffer[i] = 'a' + byte(random.IntN(letters))
		}
		// The part may lie in the spare capacity, or reach into it.
		text, from := buffer[:random.IntN(len(buffer)+1)], random.IntN(len(buffer))
		part := bytes.Clone(buffer[from:min(from+random.IntN(12), len(buffer))])
		if len(part) > 0 && random.IntN(3) == 0 {
			part[random.IntN(len(part))]++
		}
		if got, want := Index(text, part), bytes.Index(text, part); got != want {
			t.Fatalf("Index(%q, %q) = %d, want %d", text, part, got, want)
		}
		if bytes.Contains(text, part) && !MayContainInAnyCase(text, bytes.ToUpper(part)) {
			t.Fatalf("%q is not seen in %q in another case", part, text)
		}
	}
}
