package functions

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/mrql/mrql/internal/kernels/simd"
	"github.com/mrql/mrql/internal/system/interrupt"
	"github.com/mrql/mrql/vector"
)

func textBuildScalars() []Scalar {
	return []Scalar{{
		Doc:  Doc{Name: "concat", Signature: "concat(x, ...)", Help: "Joins lists, or else values as text, skipping NULLs.", Example: "concat('a', NULL, 1)", Result: "a1"},
		Bind: listsOrText(seeingNulls(bindListConcat), bindManyTexts(1, concatenate)),
	}, {
		Doc: Doc{
			Name: "concat_ws", Signature: "concat_ws(separator, x, ...)", Help: "Joins values with a separator, skipping NULLs.",
			Example: "concat_ws('-', 'a', NULL, 'b')", Result: "a-b",
		},
		Bind: bindManyTexts(2, concatenateSeparated),
	}, {
		Doc: Doc{
			Name: "replace", Signature: "replace(text, old, new)", Help: "Replaces every occurrence of old.",
			Example: "replace('1,234,567', ',', '')", Result: "1234567",
		},
		Bind: takes(vector.Varchar, buildLongTexts(appendReplaced), vector.Varchar, vector.Varchar, vector.Varchar),
	}, {
		Doc: Doc{
			Name: "translate", Signature: "translate(text, from, to)",
			Help:    "Replaces each character of from with the one at its place in to, or removes it if to is shorter.",
			Example: "translate('1.234,5', ',.', '.')", Result: "1234.5",
		},
		Bind: prepares(vector.Varchar, newTranslate, vector.Varchar, vector.Varchar, vector.Varchar),
	}, {
		Doc: Doc{Name: "repeat", Signature: "repeat(text, n)", Help: "The text, or the elements of a list, n times.", Example: "repeat('ab', 3)", Result: "ababab"},
		Bind: nestedOrText(takesList(2, sameType, selects(selectRepeated), vector.BigInt),
			orBlobs(vector.Blob, takes(vector.Varchar, buildLongTexts(appendRepeated), vector.Varchar, vector.BigInt))),
	}, {
		Doc: Doc{
			Name: "lpad", Signature: "lpad(text, length [, padding])",
			Help:    "Brings the text to a length by padding its start, by default with spaces, or by cutting its end.",
			Example: "lpad(7, 3, '0')", Result: "007",
		},
		Bind: bindPad(true),
	}, {
		Doc:  Doc{Name: "rpad", Signature: "rpad(text, length [, padding])", Help: "Like lpad, but pads the end.", Example: "rpad('ab', 5, '.')", Result: "ab..."},
		Bind: bindPad(false),
	}, {
		Doc:  Doc{Name: "chr", Signature: "chr(n)", Help: "The character with a code point.", Example: "chr(233)", Result: "é"},
		Bind: takes(vector.Varchar, buildEachText(appendCodePoint), vector.BigInt),
	}}
}

// textBuilder appends the result for row i.
type textBuilder func(dst []byte, args []*vector.Vector, i int) ([]byte, error)

func buildEachText(build textBuilder) Kernel {
	return buildLongTexts(func(dst []byte, args []*vector.Vector, i int, _ *vector.Vector) ([]byte, error) {
		return build(dst, args, i)
	})
}

// buildLongTexts is buildEachText for a builder that can take long, or multiply the size of one row. It may give up once dst exceeds out's limit.
func buildLongTexts(build func(dst []byte, args []*vector.Vector, i int, out *vector.Vector) ([]byte, error)) Kernel {
	return func(args []*vector.Vector, out *vector.Vector) error {
		for i := range out.Spans {
			extended, err := build(out.Data, args, i, out)
			if err != nil || out.Exceeds(len(extended)) {
				return &vector.RowError{Row: i, Err: cmp.Or(vector.Unnumber(err), vector.ErrTooLarge)}
			}
			out.EndText(i, extended)
		}
		return nil
	}
}

// pieceBytes is how much of a long text is worked on between two looks at the limit and the meter.
const pieceBytes = 1 << 16

// appendInPieces is change(dst, text), for a change that takes each character alone. It gives up once dst is longer than limit.
// The first piece tells how much room the result needs, so that it is not copied as it grows.
func appendInPieces(dst, text []byte, meter *interrupt.Meter, limit int, change func(dst, text []byte) []byte) []byte {
	for start, isFirst := len(dst), true; len(text) > pieceBytes+utf8.UTFMax; isFirst = false {
		end := pieceBytes
		for end < pieceBytes+utf8.UTFMax-1 && !utf8.RuneStart(text[end]) {
			end++
		}
		meter.Spend(end)
		if dst, text = change(dst, text[:end]), text[end:]; len(dst) > limit {
			return dst
		} else if isFirst {
			dst = slices.Grow(dst, min((len(dst)-start)*(len(text)/end+2), limit))
		}
	}
	return change(dst, text)
}

func bindManyTexts(fewest int, kernel Kernel) binder {
	return func(args []Arg) (Bound, error) {
		if len(args) < fewest {
			return Bound{}, ErrArguments
		}
		text := vector.Varchar.Type()
		return Bound{Params: slices.Repeat([]vector.Type{text}, len(args)), Result: text, Kernel: kernel, SeesNulls: true}, nil
	}
}

// reserveJoined makes room to join the texts of one row, unless they are too long. Those of more rows have been measured.
func reserveJoined(args []*vector.Vector, out *vector.Vector, separators int) error {
	if out.Len() != 1 {
		return nil
	}
	size := separators * args[0].Spans[0].Len()
	for _, arg := range args {
		size += arg.Spans[0].Len()
	}
	if size > out.Limit() {
		return &vector.RowError{Err: vector.ErrTooLarge}
	}
	out.Data = slices.Grow(out.Data, size)
	return nil
}

func concatenate(args []*vector.Vector, out *vector.Vector) error {
	if err := reserveJoined(args, out, 0); err != nil {
		return err
	}
	for i := range out.Spans {
		joined := out.Data
		for _, arg := range args {
			if !arg.IsNull(i) {
				joined = append(joined, arg.Text(i)...)
			}
		}
		out.EndText(i, joined)
	}
	return nil
}

func concatenateSeparated(args []*vector.Vector, out *vector.Vector) error {
	if err := reserveJoined(args, out, max(len(args)-3, 0)); err != nil {
		return err
	}
	for i := range out.Spans {
		if args[0].IsNull(i) {
			out.SetNull(i)
			continue
		}
		joined, separator := out.Data, []byte(nil)
		for _, arg := range args[1:] {
			if !arg.IsNull(i) {
				joined, separator = append(append(joined, separator...), arg.Text(i)...), args[0].Text(i)
			}
		}
		out.EndText(i, joined)
	}
	return nil
}

func appendReplaced(dst []byte, args []*vector.Vector, i int, out *vector.Vector) ([]byte, error) {
	text, old, replacement := args[0].Text(i), args[1].Text(i), args[2].Text(i)
	for dst = slices.Grow(dst, len(text)); len(old) > 0; {
		at := simd.Index(text, old)
		if at < 0 {
			break
		}
		if dst, text = append(append(dst, text[:at]...), replacement...), text[at+len(old):]; out.Exceeds(len(dst)) {
			return nil, vector.ErrTooLarge
		}
	}
	return append(dst, text...), nil
}

// A translation knows what becomes of each character of ASCII, while its two arguments stay the same.
type translation struct {
	meter    *interrupt.Meter
	from, to []byte
	ascii    [utf8.RuneSelf][]byte // nil until the character is met
}

func newTranslate([]Arg) (Kernel, error) { return buildLongTexts(new(translation).build), nil }

func (t *translation) build(dst []byte, args []*vector.Vector, i int, out *vector.Vector) ([]byte, error) {
	if from, to := args[1].Text(i), args[2].Text(i); !bytes.Equal(from, t.from) || !bytes.Equal(to, t.to) {
		*t = translation{from: append(t.from[:0], from...), to: append(t.to[:0], to...)}
	}
	t.meter = out.Meter()
	return appendInPieces(dst, args[0].Text(i), t.meter, out.Limit(), t.append), nil
}

func (t *translation) append(dst, text []byte) []byte {
	for len(text) > 0 {
		c := text[0]
		switch {
		case c >= utf8.RuneSelf:
			size := characterSize(text)
			dst, text = append(dst, t.of(text[:size])...), text[size:]
		case len(t.ascii[c]) == 1:
			dst, text = append(dst, t.ascii[c][0]), text[1:]
		case t.ascii[c] != nil:
			dst, text = append(dst, t.ascii[c]...), text[1:]
		default:
			t.ascii[c] = append([]byte{}, t.of(text[:1])...)
		}
	}
	return dst
}

func (t *translation) of(character []byte) []byte {
	t.meter.Spend(len(t.from))
	if n := indexOfCharacter(t.from, character); n >= 0 {
		start, end := cutCharacter(t.to, n+1)
		return t.to[start:end]
	}
	return character
}

func appendRepeated(dst []byte, args []*vector.Vector, i int, out *vector.Vector) ([]byte, error) {
	return appendCopiesWithin(dst, args[0].Text(i), args[1].Ints[i], out.Limit())
}

func appendCopiesWithin(dst, text []byte, n int64, limit int) ([]byte, error) {
	if n > 0 && len(text) > 0 && (n > int64(limit) || n*int64(len(text)) > int64(limit-len(dst))) {
		return nil, vector.ErrTooLarge
	}
	return appendCopies(dst, text, n), nil
}

func appendCopies(dst, text []byte, n int64) []byte {
	if len(text) == 0 || n <= 0 {
		return dst
	}
	start, size := len(dst), int(n)*len(text)
	dst = append(slices.Grow(dst, size), text...)
	for done := len(text); done < size; done *= 2 {
		dst = append(dst, dst[start:start+min(done, size-done)]...)
	}
	return dst
}

func bindPad(atStart bool) binder {
	space := []byte{' '}
	pad := func(dst []byte, args []*vector.Vector, i int, out *vector.Vector) ([]byte, error) {
		text, length, padding := args[0].Text(i), max(args[1].Ints[i], 0), space
		missing := length - countCharacters(text)
		if missing <= 0 {
			return append(dst, text[:skipCharacters(text, length)]...), nil
		}
		if len(args) == 3 {
			padding = args[2].Text(i)
		}
		each := countCharacters(padding)
		if each == 0 {
			return nil, fmt.Errorf("cannot pad %s with empty text", showText(text))
		}
		if missing > int64(out.Limit()) {
			return nil, vector.ErrTooLarge
		}
		if dst = slices.Grow(dst, len(text)+int(missing)); !atStart {
			dst, text = append(dst, text...), nil
		}
		dst, err := appendCopiesWithin(dst, padding, missing/each, out.Limit())
		return append(append(dst, padding[:skipCharacters(padding, missing%each)]...), text...), err
	}
	return optionalLast(2, vector.Varchar, stateless(buildLongTexts(pad)), vector.Varchar, vector.BigInt, vector.Varchar)
}

func appendCodePoint(dst []byte, args []*vector.Vector, i int) ([]byte, error) {
	n := args[0].Ints[i]
	if n != int64(rune(n)) || !utf8.ValidRune(rune(n)) {
		return nil, fmt.Errorf("chr(%d): Unicode has no such character", n)
	}
	return utf8.AppendRune(dst, rune(n)), nil
}
