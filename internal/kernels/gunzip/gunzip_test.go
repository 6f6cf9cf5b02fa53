package gunzip

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/iotest"

	"github.com/mrql/mrql/internal/testing/testenv"
)

var levels = []int{gzip.NoCompression, gzip.HuffmanOnly, gzip.BestSpeed, gzip.DefaultCompression}

// compress returns one member, with a flush after each text but the last.
func compress(t testing.TB, level int, header gzip.Header, texts ...[]byte) []byte {
	t.Helper()
	var data bytes.Buffer
	w, err := gzip.NewWriterLevel(&data, level)
	w.Header = header
	for i, text := range texts {
		if i > 0 {
			err = errors.Join(err, w.Flush())
		}
		_, failed := w.Write(text)
		err = errors.Join(err, failed)
	}
	if err = errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	return data.Bytes()
}

// randomText mixes literals, some of them rare enough for long codes, with matches of every length and distance.
func randomText(random *rand.Rand, size int) []byte {
	text, spread, repeats := make([]byte, 0, size), 1+40*random.Float64(), random.Float64()/2
	for len(text) < size {
		if len(text) == 0 || random.Float64() > repeats {
			text = append(text, byte(int(spread*random.ExpFloat64())))
			continue
		}
		distance := 1 + random.IntN(min(len(text), 1<<random.IntN(16)))
		for range 3 + random.IntN(1<<random.IntN(10)) {
			text = append(text, text[len(text)-distance])
		}
	}
	return text[:size]
}

// trickle gives pieces of random sizes.
type trickle struct {
	io.Reader
	random *rand.Rand
}

func (t trickle) Read(p []byte) (int, error) {
	return t.Reader.Read(p[:min(len(p), 1+t.random.IntN(1<<t.random.IntN(12)))])
}

func readAll[R io.Reader](r R, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	if own, ok := any(r).(*Reader); ok {
		defer own.Close() //nolint:errcheck // the next case gets a reader that has been used
	}
	return io.ReadAll(r)
}

func isCorrupt(err error) bool {
	_, corrupt := errors.AsType[flate.CorruptInputError](err)
	return corrupt
}

// agree holds the reader to compress/gzip, however the data arrives.
func agree(t *testing.T, data []byte) {
	t.Helper()
	want, wantErr := readAll(gzip.NewReader(bytes.NewReader(data)))
	for _, source := range []io.Reader{bytes.NewReader(data), iotest.DataErrReader(iotest.OneByteReader(bytes.NewReader(data)))} {
		got, err := readAll(NewReader(source))
		switch {
		case errors.Is(wantErr, io.ErrUnexpectedEOF) && (isCorrupt(err) || errors.Is(err, wantErr)):
			// compress/flate reads a few bits ahead, so it misses the last symbols before the end.
			got = got[:min(len(got), len(want))]
		case !errors.Is(err, wantErr) && (!isCorrupt(err) || !isCorrupt(wantErr)):
			t.Fatalf("the error is %v, want %v, for %x", err, wantErr, data)
		}
		if !bytes.Equal(got, want) {
			t.Fatalf("got %d bytes that differ from the %d wanted, for %x", len(got), len(want), data)
		}
	}
}

func TestReadsWhatWasWritten(t *testing.T) {
	for seed := range testenv.Pick[uint64](8, 24) {
		random := rand.New(rand.NewPCG(seed, 0))
		var want, data []byte
		for range 1 + random.IntN(3) {
			texts := make([][]byte, 1+random.IntN(3))
			for i := range texts {
				texts[i] = randomText(random, random.IntN(1<<(5*random.IntN(5))))
			}
			want = append(want, slices.Concat(texts...)...)
			data = append(data, compress(t, levels[random.IntN(len(levels))], gzip.Header{}, texts...)...)
		}
		for _, source := range []io.Reader{bytes.NewReader(data), trickle{bytes.NewReader(data), random}} {
			r, err := NewReader(source)
			if got, err := readAll(trickle{r, random}, err); err != nil || !bytes.Equal(got, want) {
				t.Errorf("seed %d: got %d bytes and %v, want %d bytes", seed, len(got), err, len(want))
			}
		}
	}
}

func TestFarthestMatchesSurviveSliding(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	period := make([]byte, historySize)
	for i := range period {
		period[i] = byte(random.Uint32())
	}
	want := bytes.Repeat(period, 3*outputSize/historySize)
	data := compress(t, gzip.BestCompression, gzip.Header{}, want)
	if len(data) > len(want)/4 {
		t.Fatal("the writer found no matches")
	}
	if got, err := readAll(NewReader(bytes.NewReader(data))); err != nil || !bytes.Equal(got, want) {
		t.Errorf("got %d bytes and %v, want %d bytes", len(got), err, len(want))
	}
}

// samples are small files with every kind of block and header field.
func samples(t testing.TB) (files [][]byte) {
	t.Helper()
	random := rand.New(rand.NewPCG(2, 0))
	var rows []byte
	for i := range 80 {
		rows = fmt.Appendf(rows, "%d,row,%d\n", i, random.IntN(50))
	}
	for _, level := range levels {
		files = append(files, compress(t, level, gzip.Header{}, rows))
	}
	described := compress(t, gzip.BestCompression, gzip.Header{Name: "a.csv", Comment: "rows", Extra: []byte("BC\x00\x00")}, []byte("abcabcabc"), nil)
	return append(files, slices.Concat(described, compress(t, gzip.BestSpeed, gzip.Header{}), described))
}

func TestTruncatedData(t *testing.T) {
	for _, data := range samples(t) {
		for size := 0; size < len(data); size += 1 + size%3 {
			_, want := readAll(gzip.NewReader(bytes.NewReader(data[:size])))
			if _, err := readAll(NewReader(bytes.NewReader(data[:size]))); !errors.Is(err, want) {
				t.Fatalf("the error is %v, want %v, for %x", err, want, data[:size])
			}
		}
	}
}

func TestDamagedData(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 0))
	for _, data := range samples(t) {
		for _, trailing := range []string{"", "\n", "\x1f\x8b", "more bytes than a header has", string(make([]byte, 512)) + "x"} {
			agree(t, append(slices.Clone(data), trailing...))
		}
		for range testenv.Pick(60, 300) {
			damaged := slices.Clone(data)
			damaged[random.IntN(len(data))] ^= 1 << random.IntN(8)
			agree(t, damaged)
		}
	}
}

func TestZerosMayFollowTheLastMember(t *testing.T) {
	for _, zeros := range []int{1, 512, 3 * inputSize} {
		data := append(compress(t, gzip.BestSpeed, gzip.Header{}, []byte("text")), make([]byte, zeros)...)
		if got, err := readAll(NewReader(bytes.NewReader(data))); err != nil || string(got) != "text" {
			t.Errorf("%d zeros: got %q, %v", zeros, got, err)
		}
	}
}

func TestMatchMayNotReachIntoEarlierMember(t *testing.T) {
	text := randomText(rand.New(rand.NewPCG(4, 0)), 4000)
	first := compress(t, gzip.BestCompression, gzip.Header{}, text)
	const headerSize, trailerSize = 10, 8
	second := bytes.NewBuffer(slices.Clone(first[:headerSize]))
	w, _ := flate.NewWriterDict(second, flate.BestCompression, text)
	if _, err := w.Write(text); errors.Join(err, w.Close()) != nil {
		t.Fatal("cannot compress")
	}
	data := slices.Concat(first, second.Bytes(), first[len(first)-trailerSize:], first)
	if got, err := readAll(NewReader(bytes.NewReader(data))); !isCorrupt(err) || !bytes.Equal(got, text) {
		t.Errorf("got %d bytes and %v, want the first member and an error", len(got), err)
	}
}

func TestGivesTextBeforeWaitingForMore(t *testing.T) {
	text := bytes.Repeat([]byte("a line that was flushed\n"), 100)
	for _, level := range levels {
		data := compress(t, level, gzip.Header{}, text, nil)
		const flushMark = "\x00\x00\xff\xff"
		rest := bytes.NewReader(data[bytes.Index(data, []byte(flushMark))+len(flushMark):])
		r, err := NewReader(io.MultiReader(bytes.NewReader(data[:len(data)-rest.Len()]), rest))
		if got, err := readAll(io.LimitReader(r, int64(len(text))), err); err != nil || !bytes.Equal(got, text) || int64(rest.Len()) != rest.Size() {
			t.Errorf("level %d: got %d bytes and %v, with %d of %d later bytes unread", level, len(got), err, rest.Len(), rest.Size())
		}
	}
}

func TestPassesOnErrorsOfTheSource(t *testing.T) {
	broken := errors.New("broken")
	for _, data := range samples(t) {
		for _, size := range []int{0, 5, 20, len(data) / 2, len(data) - 1, len(data)} {
			if _, err := readAll(NewReader(io.MultiReader(bytes.NewReader(data[:size]), iotest.ErrReader(broken)))); !errors.Is(err, broken) {
				t.Errorf("after %d of %d bytes, the error is %v", size, len(data), err)
			}
		}
	}
}

func FuzzReader(f *testing.F) {
	for _, data := range samples(f) {
		f.Add(data)
	}
	f.Fuzz(agree)
}
