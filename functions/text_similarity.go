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
	ascii   bool
	numbers []int
	matched []rune
	places  [utf8.RuneSelf]uint64 // all zeros between uses
}

// A textComparison sets row i of out.
type textComparison func(p *textPair, args []*vector.Vector, out *vector.Vector, i int) error

func comparesTexts(compare textComparison) kernelMaker {
	return func(args []Arg) (Kernel, error) {
		p := &textPair{meter: args[0].Meter}
		return func(args []*vector.Vector, out *vector.Vector) error {
			for i := range out.Len() {
				a, b := args[0].Text(i), args[1].Text(i)
				p.ascii = isASCII(a) && isASCII(b)
				p.a, p.b = p.characters(p.a, a), p.characters(p.b, b)
				if err := compare(p, args, out, i); err != nil {
					return err
				}
			}
			return nil
		}, nil
	}
}

// characters returns those of a text in dst's memory. A byte that is not UTF-8 is negative.
func (p *textPair) characters(dst []rune, text []byte) []rune {
	if dst = vector.Resize(dst, len(text)); p.ascii {
		for n, c := range text {
			dst[n] = rune(c)
		}
		return dst
	}
	for dst = dst[:0]; len(text) > 0; {
		r, size := utf8.DecodeRune(text)
		if r == utf8.RuneError && size == 1 {
			r = -rune(text[0])
		}
		dst, text = append(dst, r), text[size:]
	}
	return dst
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

func (p *textPair) setJaccard(_ []*vector.Vector, out *vector.Vector, i int) error {
	var both, either int
	if p.ascii {
		a, b := asciiSet(p.a), asciiSet(p.b)
		for word := range a {
			both, either = both+bits.OnesCount64(a[word]&b[word]), either+bits.OnesCount64(a[word]|b[word])
		}
	} else {
		slices.Sort(p.a)
		slices.Sort(p.b)
		a, b := slices.Compact(p.a), slices.Compact(p.b)
		for _, r := range a {
			_, found := slices.BinarySearch(b, r)
			both += int(vector.Bit(found))
		}
		either = len(a) + len(b) - both
	}
	out.Floats[i] = float64(both) / float64(max(either, 1))
	return nil
}

func asciiSet(text []rune) (set [2]uint64) {
	for _, r := range text {
		set[r>>6&1] |= 1 << (r & 63)
	}
	return set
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
	if p.ascii && len(p.a) <= 64 {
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
