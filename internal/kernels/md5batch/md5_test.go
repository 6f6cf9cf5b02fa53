package md5batch

import (
	"crypto/md5"
	"math/rand/v2"
	"testing"

	"github.com/mrql/mrql/vector"
)

func TestSumsAgreeWithTheLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, rows := range []int{0, 1, 16, 17, 700} {
		texts := vector.New(vector.Varchar.Type(), rows)
		for i, size := range random.Perm(700)[:rows] {
			text := make([]byte, size)
			for at := range text {
				text[at] = byte(random.Uint32())
			}
			texts.SetText(i, text)
		}
		sums := make([][md5.Size]byte, rows)
		Sums(sums, texts, nil)
		for i, sum := range sums {
			if want := md5.Sum(texts.Text(i)); sum != want {
				t.Fatalf("a text of %d bytes gives %x, want %x", len(texts.Text(i)), sum, want)
			}
		}
	}
}
