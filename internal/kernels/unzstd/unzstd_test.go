package unzstd

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/iotest"

	"github.com/klauspost/compress/zstd"

	"github.com/mrql/mrql/internal/testing/testenv"
)

// randomText has literals and repeats of every length and distance.
func randomText(r *rand.Rand, size int) []byte {
	text, letters, lengths, back := []byte{0}, 1+r.IntN(1<<r.IntN(9)), 2+r.IntN(10), 1
	for len(text) < size {
		n := 1 + r.IntN(1<<r.IntN(lengths))
		if r.IntN(3) > 0 {
			back = 1 + r.IntN(min(len(text), 1<<r.IntN(21)))
		}
		if r.IntN(5000) == 0 {
			n *= 1000
		}
		for isLiteral := r.IntN(2) == 0; n > 0; n-- {
			if text = append(text, text[len(text)-back]); isLiteral {
				text[len(text)-1] = byte(r.IntN(letters))
			}
		}
	}
	return text[:size]
}

func randomFrame(r *rand.Rand, text []byte) []byte {
	var frame bytes.Buffer
	w, _ := zstd.NewWriter(&frame, zstd.WithEncoderLevel(zstd.EncoderLevel(1+r.IntN(3))), zstd.WithWindowSize(1<<(10+r.IntN(11))),
		zstd.WithEncoderCRC(r.IntN(3) == 0), zstd.WithZeroFrames(true), zstd.WithEncoderConcurrency(1))
	if r.IntN(2) == 0 {
		return w.EncodeAll(text, nil)
	}
	_, _ = w.Write(text)
	_ = w.Close()
	return frame.Bytes()
}

func readAll(source io.Reader) ([]byte, error) {
	r := NewReader(source)
	defer r.Close() //nolint:errcheck // it cannot fail
	return io.ReadAll(io.LimitReader(r, 1<<23))
}

func TestGivesWhatWasCompressed(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for round := range testenv.Pick(20, 44) {
		var text, frames []byte
		for range 1 + r.IntN(2) {
			part := randomText(r, r.IntN(1<<(round%22)))
			text, frames = append(text, part...), append(frames, randomFrame(r, part)...)
		}
		whole := make([]byte, len(text))
		if err := Decode(whole, frames); err != nil || !bytes.Equal(whole, text) {
			t.Fatalf("round %d: the whole differs: %v", round, err)
		}
		if got, err := readAll(iotest.HalfReader(bytes.NewReader(frames))); err != nil || !bytes.Equal(got, text) {
			t.Fatalf("round %d: the stream differs: %v", round, err)
		}
	}
}

func TestEnds(t *testing.T) {
	text := randomText(rand.New(rand.NewPCG(2, 2)), 5000)
	w, _ := zstd.NewWriter(nil)
	frame, zeros := w.EncodeAll(text, nil), make([]byte, 9000)
	for name, c := range map[string]struct {
		data, want []byte
		err        error
	}{
		"two frames and zeros":   {slices.Concat(frame, frame, zeros), slices.Concat(text, text), nil},
		"a frame to skip":        {slices.Concat([]byte("P*M\x18\x01\x00\x00\x00x"), frame), text, nil},
		"zeros between frames":   {slices.Concat(frame, zeros, frame), text, ErrNoFrame},
		"other bytes after it":   {slices.Concat(frame, []byte("no frame")), text, ErrNoFrame},
		"a wrong checksum":       {slices.Concat(frame[:len(frame)-1], []byte{^frame[len(frame)-1]}), nil, ErrChecksum},
		"cut short":              {frame[:len(frame)/2], nil, io.ErrUnexpectedEOF},
		"cut in the next header": {slices.Concat(frame, frame[:3]), text, io.ErrUnexpectedEOF},
		"nothing":                {nil, nil, io.ErrUnexpectedEOF},
		"a window of 2 GB":       {[]byte("\x28\xb5\x2f\xfd\x00\xa8\x09\x00\x00x"), []byte("x"), nil},
		"a window of 4 GB":       {[]byte("\x28\xb5\x2f\xfd\x00\xb0\x01\x00\x00"), nil, ErrLongWindow},
		"a dictionary":           {[]byte("\x28\xb5\x2f\xfd\x01\x00\x07\x01\x00\x00"), nil, ErrDictionary},
	} {
		if got, err := readAll(iotest.OneByteReader(bytes.NewReader(c.data))); !errors.Is(err, c.err) || !bytes.Equal(got, c.want) {
			t.Errorf("%s gives %d bytes and %v", name, len(got), err)
		}
	}
}

// checkFrame requires that what is accepted is the library's text, and that the size which is given is kept to.
func checkFrame(t *testing.T, library *zstd.Decoder, frame []byte) {
	want, wantErr := library.DecodeAll(frame, nil)
	if errors.Is(wantErr, zstd.ErrDecoderSizeExceeded) || errors.Is(wantErr, zstd.ErrWindowSizeExceeded) {
		return
	}
	got, err := readAll(bytes.NewReader(frame))
	guarded := make([]byte, len(want)+slack)
	whole := guarded[:len(want):len(want)]
	wholeErr := Decode(whole, frame)
	if err == nil && (!bytes.Equal(got, want) && wantErr == nil || len(got) == len(whole) && (wholeErr != nil || !bytes.Equal(whole, got))) || err != nil && wholeErr == nil {
		t.Fatalf("%x: got %v and %v, and the library %v", frame, err, wholeErr, wantErr)
	}
	if !bytes.Equal(guarded[len(want):], make([]byte, slack)) {
		t.Fatalf("%x wrote beyond its result", frame)
	}
}

func newLibrary() *zstd.Decoder {
	library, _ := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(1<<22), zstd.WithDecoderConcurrency(1))
	return library
}

func TestDamage(t *testing.T) {
	r, library := rand.New(rand.NewPCG(3, 3)), newLibrary()
	for range 40 {
		frame := randomFrame(r, randomText(r, 1+r.IntN(4000)))
		for range 100 {
			damaged := slices.Clone(frame)
			damaged[r.IntN(len(frame))] ^= 1 << r.IntN(8)
			checkFrame(t, library, damaged)
		}
	}
}

func FuzzDecode(f *testing.F) {
	r, library := rand.New(rand.NewPCG(4, 4)), newLibrary()
	for range 8 {
		f.Add(randomFrame(r, randomText(r, 3000)))
	}
	f.Fuzz(func(t *testing.T, frame []byte) { checkFrame(t, library, frame) })
}

func TestWindowGrowsWithTheText(t *testing.T) {
	start := make([]byte, 4096)
	_, _ = rand.NewChaCha8([32]byte{}).Read(start) // it cannot fail
	text := slices.Concat(start, make([]byte, firstRing+4*maxBlock), start)
	var frame bytes.Buffer
	w, _ := zstd.NewWriter(&frame, zstd.WithWindowSize(16<<20), zstd.WithEncoderConcurrency(1))
	_, _ = w.Write(text) // a buffer cannot fail
	_ = w.Close()
	if got, err := io.ReadAll(NewReader(bytes.NewReader(frame.Bytes()))); err != nil || !bytes.Equal(got, text) {
		t.Errorf("it gives %d bytes and %v", len(got), err)
	}
	r := NewReader(&frame)
	r.LongestWindow = firstRing
	if _, err := io.Copy(io.Discard, r); !errors.Is(err, ErrLongWindow) {
		t.Errorf("with less room it gives %v", err)
	}
}
