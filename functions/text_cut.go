package functions

import (
	"bytes"
	"math"
	"unicode"
	"unicode/utf8"

	"github.com/mrql/mrql/internal/kernels/simd"
	"github.com/mrql/mrql/internal/system/interrupt"
	"github.com/mrql/mrql/vector"
)

func textCutScalars() []Scalar {
	return []Scalar{{
		Doc: Doc{
			Name: "substr", Aliases: []string{"substring"}, Signature: "substr(text, start [, length])",
			Help:    "The characters from start, counted from 1, or from the end if negative. A negative length takes those before start. Also written `substring(text FROM start FOR length)`.",
			Example: "substr('database', 5, 3)", Result: "bas",
		},
		Bind: bindTextCut(2, cutSubstring, vector.BigInt, vector.BigInt),
	}, {
		Doc:  Doc{Name: "left", Signature: "left(text, n)", Help: "The first n characters, or all but the last -n.", Example: "left('database', 4)", Result: "data"},
		Bind: bindTextCut(2, cutLeft, vector.BigInt),
	}, {
		Doc:  Doc{Name: "right", Signature: "right(text, n)", Help: "The last n characters, or all but the first -n.", Example: "right('database', 4)", Result: "base"},
		Bind: bindTextCut(2, cutRight, vector.BigInt),
	}, {
		Doc: Doc{
			Name: "split_part", Signature: "split_part(text, separator, n)",
			Help:    "The nth part between separators, counted from 1, or from the end if negative; empty text if there is none.",
			Example: "split_part('a,b,c', ',', -1)", Result: "c",
		},
		Bind: bindTextCut(3, cutPart, vector.Varchar, vector.BigInt),
	}, {
		Doc: Doc{
			Name: "trim", Signature: "trim(text [, characters])", Help: "Removes spaces, or any of the given characters, from both ends.",
			Example: "trim('--a-b--', '-')", Result: "a-b",
		},
		Bind: bindTrim(true, true),
	}, {
		Doc:  Doc{Name: "ltrim", Signature: "ltrim(text [, characters])", Help: "Like trim, at the start only.", Example: "ltrim('00120', '0')", Result: "120"},
		Bind: bindTrim(true, false),
	}, {
		Doc:  Doc{Name: "rtrim", Signature: "rtrim(text [, characters])", Help: "Like trim, at the end only.", Example: "rtrim('/docs/', '/')", Result: "/docs"},
		Bind: bindTrim(false, true),
	}}
}

// textCut returns the offsets of a part of text, which is row i of args[0].
type textCut func(text []byte, args []*vector.Vector, i int) (start, end int)

// bindTextCut binds a function whose result borrows its first argument's text.
func bindTextCut(required int, cut textCut, more ...vector.Kind) binder {
	return optionalLast(required, vector.Varchar, stateless(cutEach(cut)), append([]vector.Kind{vector.Varchar}, more...)...)
}

func cutEach(cut textCut) Kernel {
	return func(args []*vector.Vector, out *vector.Vector) error {
		in := args[0]
		out.Borrow(in.Data)
		for i, span := range in.Spans {
			start, end := cut(in.Data[span.Start:span.End], args, i)
			out.Spans[i] = vector.Span{Start: span.Start + uint32(start), End: span.Start + uint32(end)}
		}
		return nil
	}
}

func cutSubstring(text []byte, args []*vector.Vector, i int) (start, end int) {
	// Most calls take a short stretch of ASCII, whose bytes are its characters.
	if from := args[1].Ints[i]; len(args) == 3 && from >= 1 && from <= int64(len(text)) && args[2].Ints[i] >= 0 {
		if end = int(from - 1 + min(args[2].Ints[i], int64(len(text))-from+1)); asciiPrefix(text[:end]) == end {
			return int(from - 1), end
		}
	}
	const far = math.MaxInt64 / 4 // beyond every text, yet safe to add
	from := min(max(args[1].Ints[i], -far), far) - 1
	if from < -1 {
		from += countCharacters(text) + 1
	}
	if len(args) == 2 {
		return skipCharacters(text, from), len(text)
	}
	to := from + min(max(args[2].Ints[i], -2*far), 2*far)
	from, to = max(min(from, to), 0), max(from, to)
	start = skipCharacters(text, from)
	return start, start + skipCharacters(text[start:], to-from)
}

func cutLeft(text []byte, args []*vector.Vector, i int) (start, end int) {
	n := args[1].Ints[i]
	if n < 0 {
		n += countCharacters(text)
	}
	return 0, skipCharacters(text, n)
}

func cutRight(text []byte, args []*vector.Vector, i int) (start, end int) {
	n := args[1].Ints[i]
	if n < 0 {
		return skipCharacters(text, -max(n, -math.MaxInt64)), len(text)
	}
	if start = len(text) - int(min(n, int64(len(text)))); asciiPrefix(text[start:]) == len(text)-start {
		return start, len(text)
	}
	return skipCharacters(text, countCharacters(text)-n), len(text)
}

func cutPart(text []byte, args []*vector.Vector, i int) (start, end int) {
	separator, n := args[1].Text(i), args[2].Ints[i]
	if len(separator) == 0 {
		return cutCharacter(text, n)
	}
	if n < 0 {
		n += int64(bytes.Count(text, separator)) + 2
	}
	for ; n > 0; n-- {
		length := simd.Index(text[start:], separator)
		switch {
		case n == 1 && length < 0:
			return start, len(text)
		case n == 1:
			return start, start + length
		case length < 0:
			return 0, 0
		}
		start += length + len(separator)
	}
	return 0, 0
}

func cutCharacter(text []byte, n int64) (start, end int) {
	if n < 0 {
		n += countCharacters(text) + 1
	}
	if n <= 0 {
		return 0, 0
	}
	return skipCharacters(text, n-1), skipCharacters(text, n)
}

func bindTrim(left, right bool) binder {
	return optionalLast(1, vector.Varchar, stateless(func(args []*vector.Vector, out *vector.Vector) error {
		return cutEach(cutTrimmed(left, right, out.Meter()))(args, out)
	}), vector.Varchar, vector.Varchar)
}

func cutTrimmed(left, right bool, meter *interrupt.Meter) textCut {
	return func(text []byte, args []*vector.Vector, i int) (start, end int) {
		unwanted := func(r rune, character []byte) bool {
			if meter.Spend(1); len(args) == 1 {
				return r == ' ' || r >= utf8.RuneSelf && unicode.Is(unicode.Zs, r)
			}
			if meter.Spend(args[1].Spans[i].Len()); r < utf8.RuneSelf {
				return bytes.IndexByte(args[1].Text(i), byte(r)) >= 0
			}
			return indexOfCharacter(args[1].Text(i), character) >= 0
		}
		end = len(text)
		for left && start < end {
			r, size := utf8.DecodeRune(text[start:])
			if !unwanted(r, text[start:start+size]) {
				break
			}
			start += size
		}
		for right && start < end {
			r, size := utf8.DecodeLastRune(text[start:end])
			if !unwanted(r, text[end-size:end]) {
				break
			}
			end -= size
		}
		return start, end
	}
}
