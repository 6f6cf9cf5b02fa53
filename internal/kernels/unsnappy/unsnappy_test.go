package unsnappy

import (
	"bytes"
	"io"
	"math/rand/v2"
	"testing"

	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/snappy"

	"github.com/mrql/mrql/internal/testing/testenv"
)

// randomText has literals and repeats of every length, up to some distance.
func randomText(r *rand.Rand, size, distance int) []byte {
	text, lengths := []byte{0}, 3+r.IntN(7)
	for len(text) < size {
		n, back := 1+r.IntN(1<<r.IntN(lengths)), 1+r.IntN(min(len(text), 1+distance>>r.IntN(18)))
		if r.IntN(2000) == 0 {
			n *= 1000
		}
		for isLiteral := r.IntN(2) == 0; n > 0; n-- {
			if text = append(text, text[len(text)-back]); isLiteral {
				text[len(text)-1] = byte(r.Uint32())
			}
		}
	}
	return text[:size]
}

func inParts(r *rand.Rand, reader *Reader, block []byte, size int) (all []byte, err error) {
	err = reader.Reset(io.NewSectionReader(bytes.NewReader(block), 0, int64(len(block))), size)
	for err == nil && len(all) < size {
		var part []byte
		n := min(1+r.IntN(1<<r.IntN(18)), size-len(all))
		if part, err = reader.Peek(n); err == nil {
			all = append(all, part[:n]...)
			reader.Discard(n)
		}
	}
	return all, err
}

func TestGivesWhatWasCompressed(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	var reader Reader
	for round := range testenv.Pick(42, 120) {
		text := randomText(r, r.IntN(1<<(round%21)), []int{history - 1, 1 << 20}[r.IntN(2)])
		block, whole := s2.EncodeSnappyBetter(nil, text), make([]byte, len(text))
		if err := Decode(whole, block); err != nil || !bytes.Equal(whole, text) {
			t.Fatalf("round %d: the whole differs: %v", round, err)
		}
		if round%3 == 0 {
			reader = Reader{} // with a small buffer
		}
		if got, err := inParts(r, &reader, block, len(text)); err != nil || !bytes.Equal(got, text) {
			t.Fatalf("round %d: the parts differ: %v", round, err)
		}
	}
}

func TestDamageIsTakenAsTheLibraryTakesIt(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	var reader Reader
	for range testenv.Pick(1000, 5000) {
		text := randomText(r, 1+r.IntN(3000), 1000)
		block := s2.EncodeSnappy(nil, text)
		block[r.IntN(len(block))] = byte(r.Uint32())
		block = block[:len(block)-r.IntN(len(block))*r.IntN(2)*r.IntN(2)]
		checkBlock(t, r, &reader, block, len(text))
	}
}

func FuzzDecode(f *testing.F) {
	r := rand.New(rand.NewPCG(3, 3))
	for _, distance := range []int{8, 100, 3000} {
		f.Add(s2.EncodeSnappy(nil, randomText(r, 3000, distance)))
	}
	f.Fuzz(func(t *testing.T, block []byte) {
		if size, _ := snappy.DecodedLen(block); size > 0 && size < 1<<20 {
			checkBlock(t, rand.New(rand.NewPCG(4, 4)), new(Reader), block, size)
		}
	})
}

// checkBlock holds both ways of decoding equal to the library.
func checkBlock(t *testing.T, r *rand.Rand, reader *Reader, block []byte, size int) {
	var want []byte
	if stated, _ := snappy.DecodedLen(block); stated == size {
		want, _ = snappy.DecodeStrict(nil, block)
	}
	guarded := make([]byte, size+slack)
	whole := guarded[:size:size]
	err := decodeWhole(whole, block)
	parts, partsErr := inParts(r, reader, block, size)
	if (err == nil) != (want != nil) || (partsErr == nil) != (want != nil) || want != nil && (!bytes.Equal(whole, want) || !bytes.Equal(parts, want)) {
		t.Fatalf("%x: got %v and %v, and the library %d bytes", block, err, partsErr, len(want))
	}
	if !bytes.Equal(guarded[size:], make([]byte, slack)) {
		t.Fatalf("%x wrote beyond its result", block)
	}
}
