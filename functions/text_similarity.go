package functions

import (
	"math"
	"math/bits"
	"slices"
	"unicode/utf8"

	"github.com/mrql/mrql/internal/system/interrupt"
	"github.com/mrql/mrql/vector"
)

// textPair is the characters of two texts, and the memory to compare them in.
type textPair struct {
	meter   *interrupt.Meter
	a, b    []rune
	numbers []int
	matched []rune
	places  []uint64 // some bits for each character, all zeros between uses
	carries []uint8
}

// A textComparison sets row i of out.
type textComparison func(p *textPair, args []*vector.Vector, out *vector.Vector, i int) error

func comparesTexts(compare textComparison) kernelMaker {
	return func([]Arg) (Kernel, error) {
		p := &textPair{places: make([]uint64, utf8.RuneSelf)}
		return func(args []*vector.Vector, out *vector.Vector) error {
			p.meter = out.Meter()
			for i := range out.Len() {
				p.a, p.b = p.characters(p.a, args[0].Text(i)), p.characters(p.b, args[1].Text(i))
				if err := compare(p, args, out, i); err != nil {
					return err
				}
			}
			return nil
		}, nil
	}
}

// characters returns those of a text in dst's memory, and gives each its places.
func (p *textPair) characters(dst []rune, text []byte) []rune {
	const surrogates = 0xDC00 // which no character is, so they can stand for bytes that are not UTF-8
	dst = vector.Resize(dst, len(text))
	n := asciiPrefix(text)
	for at, c := range text[:n] {
		dst[at] = rune(c)
	}
	for text = text[n:]; len(text) > 0; n++ {
		r, size := utf8.DecodeRune(text)
		if r == utf8.RuneError && size == 1 {
			r = surrogates + rune(text[0])
		}
		if p.meter.Spend(1); int(r) >= len(p.places) {
			p.places = vector.Extend(p.places, int(r)+1)
		}
		dst[n], text = r, text[size:]
	}
	return dst[:n]
}

// setEditDistance is Myers's method, which keeps the differences between neighbouring distances as bits.
// It goes through the longer text once for each 64 characters of the shorter, and carries the last difference over to the next pass.
func (p *textPair) setEditDistance(_ []*vector.Vector, out *vector.Vector, i int) error {
	long, short := p.a, p.b
	if len(long) < len(short) {
		long, short = short, long
	}
	const rise, fall = 1, 2
	p.carries = vector.Resize(p.carries, len(long))
	carries, places, distance := p.carries, p.places, len(short)
	for n := range carries {
		carries[n] = rise
	}
	for block := range slices.Chunk(short, 64) {
		p.meter.Spend(len(long))
		for n, r := range block {
			places[r] |= 1 << (n & 63)
		}
		rises, falls, last := ^uint64(0), uint64(0), (len(block)-1)&63
		for n, r := range long {
			rose, fell := uint64(carries[n]&rise), uint64(carries[n]/fall)
			equal := places[r] | fell
			asDiagonal := ((equal&rises + rises) ^ rises) | equal | falls
			grown, shrunk := falls|^(asDiagonal|rises), rises&asDiagonal
			carries[n] = uint8(grown>>last&1*rise + shrunk>>last&1*fall)
			grown = grown<<1 | rose
			rises, falls = shrunk<<1|fell|^(asDiagonal|grown), grown&asDiagonal
		}
		for _, r := range block {
			places[r] = 0
		}
	}
	for _, carry := range carries {
		distance += int(carry&rise) - int(carry/fall)
	}
	out.Ints[i] = int64(distance)
	return nil
}

func (p *textPair) setJaccard(_ []*vector.Vector, out *vector.Vector, i int) error {
	const inA, inB = 1, 2
	var both, either int64
	for _, r := range p.a {
		either, p.places[r] = either+vector.Bit(p.places[r] == 0), inA
	}
	for _, r := range p.b {
		either, both, p.places[r] = either+vector.Bit(p.places[r] == 0), both+vector.Bit(p.places[r] == inA), inB
	}
	for _, text := range [...][]rune{p.a, p.b} {
		for _, r := range text {
			p.places[r] = 0
		}
	}
	out.Floats[i] = float64(both) / float64(max(either, 1))
	return nil
}

func (p *textPair) setMismatches(args []*vector.Vector, out *vector.Vector, i int) error {
	if len(p.a) != len(p.b) {
		return errorAt(i, "%s needs texts of one length; levenshtein takes any", showCall("hamming", args, i))
	}
	out.Ints[i] = 0
	for n, r := range p.a {
		out.Ints[i] += vector.Bit(r != p.b[n])
	}
	return nil
}

// setSwapDistance keeps three rows of the table of distances. That is enough since, of two characters
// that are swapped, a best way has them as neighbours in one text or the other.
func (p *textPair) setSwapDistance(_ []*vector.Vector, out *vector.Vector, i int) error {
	const far = math.MaxInt32
	a, b, width := p.a, p.b, len(p.b)+1
	p.numbers = vector.Resize(p.numbers, 4*width)
	older, last, row, swappedAbove := p.numbers[:width], p.numbers[width:2*width], p.numbers[2*width:3*width], p.numbers[3*width:]
	for y := range width {
		older[y], last[y], swappedAbove[y] = far, y, far
	}
	for x := 1; x <= len(a); x++ {
		p.meter.Spend(width)
		swappedLeft := far
		row[0] = x
		for y := 1; y < width; y++ {
			if a[x-1] == b[y-1] {
				if row[y], swappedLeft = last[y-1], older[y-1]-y; y > 1 {
					swappedAbove[y] = last[y-2] - x
				}
				continue
			}
			distance := 1 + min(last[y-1], last[y], row[y-1])
			if y > 1 && a[x-1] == b[y-2] {
				distance = min(distance, swappedAbove[y]+x)
			}
			if x > 1 && a[x-2] == b[y-1] {
				distance = min(distance, swappedLeft+y)
			}
			row[y] = distance
		}
		older, last, row = last, row, older
	}
	out.Ints[i] = int64(last[len(b)])
	return nil
}

// jaroWinkler rewards a shared start of up to some characters.
func jaroWinkler(longestStart int) textComparison {
	const fewestToRaise, perCharacter = 0.7, 0.1
	return func(p *textPair, args []*vector.Vector, out *vector.Vector, i int) error {
		similarity, start := p.jaro(), 0
		for start < min(longestStart, len(p.a), len(p.b)) && p.a[start] == p.b[start] {
			start++
		}
		if similarity > fewestToRaise {
			similarity += float64(float64(start) * perCharacter * (1 - similarity))
		}
		if out.Floats[i] = similarity; len(args) > 2 && similarity < args[2].Floats[i] {
			out.Floats[i] = 0
		}
		return nil
	}
}

func (p *textPair) jaro() float64 {
	match := p.matchAny
	if len(p.a) <= 64 {
		match = p.matchShort
	}
	p.matched = p.matched[:0]
	misplaced := match(max(max(len(p.a), len(p.b))/2-1, 0))
	if len(p.matched) == 0 {
		return 0
	}
	n := float64(len(p.matched))
	return (n/float64(len(p.a)) + n/float64(len(p.b)) + (n-float64(misplaced/2))/n) / 3
}

// matchAny pairs each character of b with the first free equal one of a within reach, and lists those in matched.
// It returns at how many places that list differs from the same characters in a's order.
func (p *textPair) matchAny(reach int) (misplaced int) {
	p.numbers = vector.Extend(p.numbers[:0], len(p.a))
	for y, r := range p.b {
		p.meter.Spend(reach)
		for x := max(y-reach, 0); x < min(y+reach+1, len(p.a)); x++ {
			if p.a[x] == r && p.numbers[x] == 0 {
				p.numbers[x], p.matched = 1, append(p.matched, r)
				break
			}
		}
	}
	n := 0
	for x, taken := range p.numbers {
		if taken != 0 {
			misplaced, n = misplaced+int(vector.Bit(p.a[x] != p.matched[n])), n+1
		}
	}
	return misplaced
}

// matchShort is matchAny with a bit for each character of a.
func (p *textPair) matchShort(reach int) (misplaced int) {
	for x, r := range p.a {
		p.places[r] |= 1 << (x & 63)
	}
	var taken uint64
	for y, r := range p.b {
		near := (uint64(1)<<(y+reach+1) - 1) &^ (uint64(1)<<max(y-reach, 0) - 1)
		if free := p.places[r] & near &^ taken; free != 0 {
			taken, p.matched = taken|free&-free, append(p.matched, r)
		}
	}
	for _, r := range p.matched {
		misplaced, taken = misplaced+int(vector.Bit(p.a[bits.TrailingZeros64(taken)] != r)), taken&(taken-1)
	}
	for _, r := range p.a {
		p.places[r] = 0
	}
	return misplaced
}
