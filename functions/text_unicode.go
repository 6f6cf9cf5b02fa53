package functions

import (
	"encoding/binary"
	"slices"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/graphemes"
	"golang.org/x/text/unicode/norm"

	"github.com/mrql/mrql/internal/system/interrupt"
	"github.com/mrql/mrql/vector"
)

func unicodeScalars() []Scalar {
	const text, integer = vector.Varchar, vector.BigInt
	return []Scalar{{
		Doc: Doc{Name: "length_grapheme", Signature: "length_grapheme(text)", Help: "The number of graphemes.", Example: "length_grapheme('ok👍🏽')", Result: "3"},
		Bind: prepares(integer, func([]Arg) (Kernel, error) {
			var g graphemeCutter
			return func(args []*vector.Vector, out *vector.Vector) error {
				for i := range out.Ints {
					if out.Ints[i] = int64(args[0].Spans[i].Len()); !isASCII(args[0].Text(i)) {
						out.Ints[i] = int64(len(g.bounds(args[0].Text(i), out.Meter())) - 1)
					}
				}
				return nil
			}, nil
		}, text),
	}, {
		Doc:  Doc{Name: "left_grapheme", Signature: "left_grapheme(text, n)", Help: "Like left.", Example: "left_grapheme('👍🏽ok', 1)", Result: "👍🏽"},
		Bind: prepares(text, byGraphemes(cutLeft), text, integer),
	}, {
		Doc:  Doc{Name: "right_grapheme", Signature: "right_grapheme(text, n)", Help: "Like right.", Example: "right_grapheme('ok👍🏽', 2)", Result: "k👍🏽"},
		Bind: prepares(text, byGraphemes(cutRight), text, integer),
	}, {
		Doc:  Doc{Name: "substring_grapheme", Signature: "substring_grapheme(text, start [, length])", Help: "Like substr.", Example: "substring_grapheme('👍🏽ok', 2)", Result: "ok"},
		Bind: optionalLast(2, text, byGraphemes(cutSubstring), text, integer, integer),
	}, {
		Doc:  Doc{Name: "strip_accents", Signature: "strip_accents(text)", Help: "The text without accents and other marks.", Example: "strip_accents('Crème brûlée')", Result: "Creme brulee"},
		Bind: prepares(text, normalizes(true), text),
	}, {
		Doc: Doc{
			Name: "nfc_normalize", Signature: "nfc_normalize(text)", Help: "The text in Unicode's composed form, in which a letter and its accent are one character if they can be.",
			Example: "length(nfc_normalize('e' || chr(769)))", Result: "1",
		},
		Bind: prepares(text, normalizes(false), text),
	}}
}

func isASCII(text []byte) bool { return asciiPrefix(text) == len(text) }

// graphemeCutter is for text that is not all ASCII. In text that is, each byte counts alone, as in DuckDB.
type graphemeCutter struct {
	iterator *graphemes.Iterator[[]byte]
	found    []uint32
}

// bounds returns where each grapheme starts, and then the text's length.
func (g *graphemeCutter) bounds(text []byte, meter *interrupt.Meter) []uint32 {
	if g.iterator == nil {
		g.iterator = graphemes.FromBytes(nil)
	}
	g.found = append(g.found[:0], 0)
	for at := 0; at < len(text); {
		valid := validPrefix(text[at:])
		for g.iterator.SetText(text[at : at+valid]); g.iterator.Next(); meter.Spend(1) {
			g.found = append(vector.Reserve(g.found, 2), uint32(at+g.iterator.End()))
		}
		if at += valid + 1; at <= len(text) {
			g.found = append(g.found, uint32(at))
		}
	}
	return g.found
}

func validPrefix(text []byte) (n int) {
	if utf8.Valid(text) {
		return len(text)
	}
	for {
		r, size := utf8.DecodeRune(text[n:])
		if r == utf8.RuneError && size < 2 {
			return n
		}
		n += size
	}
}

// byGraphemes has a cut count graphemes, by showing it a text with one byte for each.
func byGraphemes(cut textCut) kernelMaker {
	return func([]Arg) (Kernel, error) {
		var g graphemeCutter
		var zeros []byte
		return func(args []*vector.Vector, out *vector.Vector) error {
			return cutEach(func(text []byte, args []*vector.Vector, i int) (start, end int) {
				if isASCII(text) {
					return cut(text, args, i)
				}
				bounds := g.bounds(text, out.Meter())
				zeros = vector.Extend(zeros[:0], len(bounds)-1)
				start, end = cut(zeros, args, i)
				return int(bounds[start]), int(bounds[end])
			})(args, out)
		}, nil
	}
}

func newReverse([]Arg) (Kernel, error) {
	var g graphemeCutter
	return func(args []*vector.Vector, out *vector.Vector) error {
		for i := range out.Spans {
			text, reversed := args[0].Text(i), slices.Grow(out.Data, args[0].Spans[i].Len())
			if isASCII(text) {
				out.EndText(i, appendReversedBytes(reversed, text))
				continue
			}
			bounds := g.bounds(text, out.Meter())
			for n := len(bounds) - 1; n > 0; n-- {
				reversed = append(reversed, text[bounds[n-1]:bounds[n]]...)
			}
			out.EndText(i, reversed)
		}
		return nil
	}, nil
}

func appendReversedBytes(dst, text []byte) []byte {
	for ; len(text) >= 8; text = text[:len(text)-8] {
		dst = binary.BigEndian.AppendUint64(dst, binary.LittleEndian.Uint64(text[len(text)-8:]))
	}
	for _, c := range slices.Backward(text) {
		dst = append(dst, c)
	}
	return dst
}

func normalizes(withoutMarks bool) kernelMaker {
	return func([]Arg) (Kernel, error) {
		var segments norm.Iter // unlike Form.Append, it allocates nothing
		var plain []byte
		return buildLongTexts(func(dst []byte, args []*vector.Vector, i int, out *vector.Vector) ([]byte, error) {
			text, meter := args[0].Text(i), out.Meter()
			if dst = slices.Grow(dst, len(text)); withoutMarks && !isASCII(text) {
				if stripped, ok := appendStrippedLetters(dst, text, meter); ok {
					return stripped, nil
				}
				plain = plain[:0]
				for segments.Init(norm.NFD, text); !segments.Done(); meter.Spend(1) {
					plain = appendUnmarked(plain, segments.Next())
				}
				text = plain
			}
			if isASCII(text) || len(text) <= pieceBytes && norm.NFC.QuickSpan(text) == len(text) {
				return append(dst, text...), nil
			}
			for segments.Init(norm.NFC, text); !segments.Done(); meter.Spend(1) {
				dst = append(dst, segments.Next()...)
			}
			return dst, nil
		}), nil
	}
}

// strippedLetters holds each character of up to two bytes without its marks. None of these combine once those are gone.
var strippedLetters = sync.OnceValue(func() *[twoByteEnd]string {
	var table [twoByteEnd]string
	for r := range table {
		table[r] = string(appendUnmarked(nil, norm.NFD.Bytes(utf8.AppendRune(nil, rune(r)))))
	}
	return &table
})

// appendStrippedLetters takes the marks off a text, and reports whether it has only such characters.
func appendStrippedLetters(dst, text []byte, meter *interrupt.Meter) ([]byte, bool) {
	for table := strippedLetters(); ; meter.Spend(1) {
		ascii := asciiPrefix(text)
		r, size := utf8.DecodeRune(text[ascii:])
		if dst = append(dst, text[:ascii]...); size != 2 {
			return dst, size == 0
		}
		dst, text = append(dst, table[r]...), text[ascii+size:]
	}
}

func appendUnmarked(dst, text []byte) []byte {
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		if size == 1 || !unicode.IsMark(r) {
			dst = append(dst, text[:size]...)
		}
		text = text[size:]
	}
	return dst
}
