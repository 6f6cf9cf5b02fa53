package functions

import (
	"math/bits"

	"github.com/mrql/mrql/internal/kernels/regex"
	"github.com/mrql/mrql/internal/kernels/simd"
	"github.com/mrql/mrql/vector"
)

func listTextScalars() []Scalar {
	const text = vector.Varchar
	return []Scalar{{
		Doc: Doc{
			Name: "string_split", Aliases: []string{"str_split", "split", "string_to_array"}, Signature: "string_split(text, separator)",
			Help:    "The list of the pieces between separators. An empty separator gives the characters, and NULL the whole text.",
			Example: "string_split('a,b,', ',')", Result: `["a","b",""]`,
		},
		Bind: nullWithFirst(givesList(takes(text, splitAtText, text, text))),
	}, {
		Doc: Doc{
			Name: "string_split_regex", Aliases: []string{"str_split_regex", "regexp_split_to_array"}, Signature: "string_split_regex(text, regex [, options])",
			Help: "Like string_split, at each match of a [regular expression](#regular-expressions).", Example: `string_split_regex('a, b;c', '[,;] *')`, Result: `["a","b","c"]`,
		},
		Bind: nullWithFirst(givesList(optionalLast(2, text, newRegexpSplit, text, text, text))),
	}, {
		Doc: Doc{
			Name: "array_to_string", Aliases: []string{"array_to_string_comma_default"}, Signature: "array_to_string(list [, separator])",
			Help:    "Joins the elements as text, by default with commas. It skips NULLs, and is NULL if there are only those. Text is parsed as JSON, and JSON that is no array gives NULL.",
			Example: "array_to_string([1, NULL, 2], '-')", Result: "1-2",
		},
		Bind: overloads(takesArray(text.Type(), joinElements, text), func(args []Arg) (Bound, error) {
			bound, err := takesList(1, always(text.Type()), stateless(joinTexts), text)(args)
			if err == nil {
				bound.Params[0] = textList()
			}
			return bound, err
		}),
	}}
}

func textList() vector.Type { return vector.ListType(vector.Varchar.Type()) }

// splitEach makes each list of out the parts of its text that cut appends.
func splitEach(texts, out *vector.Vector, cut func(dst []vector.Span, i int) ([]vector.Span, error)) (err error) {
	pieces := out.Elements()
	pieces.Borrow(texts.Data)
	for i := range out.Spans {
		start := len(pieces.Spans)
		if texts.IsNull(i) {
			continue
		}
		if pieces.Spans, err = cut(pieces.Spans, i); err != nil {
			return err
		} else if hasTooMany(out, len(pieces.Spans)) {
			return &vector.RowError{Row: i, Err: vector.ErrTooLarge}
		}
		out.Spans[i] = vector.Span{Start: uint32(start), End: uint32(len(pieces.Spans))}
	}
	return nil
}

// appendPieces appends the parts of a text between separators. For find, a negative start stands for none.
func appendPieces(dst []vector.Span, data []byte, rest vector.Span, out *vector.Vector, find func(text []byte) (start, end int)) []vector.Span {
	for rest.Len() > 0 && !hasTooMany(out, len(dst)) {
		text := data[rest.Start:rest.End]
		start, end := find(text)
		if end == 0 && start == 0 { // an empty separator stands between characters
			if start = characterSize(text); start == len(text) {
				break
			}
			end = start
		} else if start < 0 {
			break
		}
		dst = append(vector.Reserve(dst, 2), vector.Span{Start: rest.Start, End: rest.Start + uint32(start)})
		rest.Start += uint32(end)
	}
	return append(dst, rest)
}

// appendPiecesAtByte is appendPieces for a separator of one byte. It tests a word at a time, since pieces are mostly short.
func appendPiecesAtByte(dst []vector.Span, data []byte, rest vector.Span, separator byte) []vector.Span {
	const ones, low = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f
	for at, end := int(rest.Start), int(rest.End); at < end; at += 8 {
		x := firstWord(data[at:]) ^ ones*uint64(separator)
		for found := ^(x&low + low | x | low) & (1<<(8*min(end-at, 8)) - 1); found != 0; found &= found - 1 {
			position := uint32(at + bits.TrailingZeros64(found)/8)
			dst, rest.Start = append(dst, vector.Span{Start: rest.Start, End: position}), position+1
		}
	}
	return append(dst, rest)
}

func splitAtText(args []*vector.Vector, out *vector.Vector) error {
	return splitEach(args[0], out, func(dst []vector.Span, i int) ([]vector.Span, error) {
		separator := args[1].Text(i)
		if args[1].IsNull(i) {
			return append(dst, args[0].Spans[i]), nil
		} else if len(separator) == 1 && args[0].Spans[i].Len() <= pieceBytes {
			return appendPiecesAtByte(dst, args[0].Data, args[0].Spans[i], separator[0]), nil
		}
		return appendPieces(dst, args[0].Data, args[0].Spans[i], out, func(text []byte) (start, end int) {
			start = simd.Index(text, separator)
			return start, start + len(separator)
		}), nil
	})
}

func newRegexpSplit(args []Arg) (Kernel, error) {
	patterns, err := newRegexpArg(args, 2, "", regex.Compile)
	var match []int
	return func(args []*vector.Vector, out *vector.Vector) error {
		return splitEach(args[0], out, func(dst []vector.Span, i int) ([]vector.Span, error) {
			if args[1].IsNull(i) {
				return append(dst, args[0].Spans[i]), nil
			}
			pattern, err := patterns.at(args[1], i, out)
			if err != nil {
				return nil, err
			}
			return appendPieces(dst, args[0].Data, args[0].Spans[i], out, func(text []byte) (start, end int) {
				if match = pattern.Find(match, text, 0); len(match) == 0 {
					return -1, -1
				}
				return match[0], match[1]
			}), nil
		})
	}, err
}

func joinTexts(args []*vector.Vector, out *vector.Vector) error {
	texts, separator := args[0].Elements(), []byte{','}
	for i, list := range args[0].Spans {
		if len(args) == 2 {
			separator = args[1].Text(i)
		}
		joined, found := out.Data, false
		for at := int(list.Start); at < int(list.End); at++ {
			if texts.IsNull(at) {
				continue
			}
			if found {
				joined = appendShort(joined, separator)
			}
			if joined, found = appendShort(joined, texts.Text(at)), true; out.Exceeds(len(joined)) {
				return &vector.RowError{Row: i, Err: vector.ErrTooLarge}
			}
		}
		if out.EndText(i, joined); !found && list.Len() > 0 {
			out.SetNull(i)
		}
	}
	return nil
}

// appendShort is append without a call, for a short text that has room after it.
func appendShort(dst, text []byte) []byte {
	const size = 16
	if n := len(dst); len(text) <= size && cap(text) >= size && cap(dst)-n >= size {
		*(*[size]byte)(dst[n : n+size]) = [size]byte(text[:size])
		return dst[:n+len(text)]
	}
	return append(dst, text...)
}
