package functions

import (
	"bytes"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"hash"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/mrql/mrql/internal/kernels/md5batch"
	"github.com/mrql/mrql/internal/kernels/simd"
	"github.com/mrql/mrql/vector"
)

func textMeasureScalars() []Scalar {
	return []Scalar{{
		Doc: Doc{
			Name: "length", Aliases: []string{"len", "char_length", "character_length"}, Signature: "length(text)",
			Help: "The number of characters, or of the elements of a list or map.", Example: "length('naïve')", Result: "5",
		},
		Bind: overloads(bindCardinality, orArrayLength(bindTextToInt(countCharacters))),
	}, {
		Doc: Doc{
			Name: "strlen", Aliases: []string{"octet_length"}, Signature: "strlen(text)",
			Help: "The number of bytes.", Example: "strlen('naïve')", Result: "6",
		},
		Bind: orBlobs(vector.BigInt, bindTextToInt(func(text []byte) int64 { return int64(len(text)) })),
	}, {
		Doc:  Doc{Name: "bit_length", Signature: "bit_length(text)", Help: "The number of bits.", Example: "bit_length('é')", Result: "16"},
		Bind: orBlobs(vector.BigInt, bindTextToInt(func(text []byte) int64 { return 8 * int64(len(text)) })),
	}, {
		Doc: Doc{
			Name: "first_letter", Signature: "first_letter(text)",
			Help:    "1 to 26 if the first character in lower case is a to z, otherwise 0, for NULL too: a partition number for `PARTITIONS 27`.",
			Example: "first_letter('Cat')", Result: "3",
		},
		Bind: bindFirstLetter,
	}, {
		Doc:  Doc{Name: "ascii", Signature: "ascii(text)", Help: "The code point of the first character; 0 for empty text.", Example: "ascii('A')", Result: "65"},
		Bind: bindTextToInt(firstCodePointOr(0)),
	}, {
		Doc: Doc{
			Name: "unicode", Aliases: []string{"ord"}, Signature: "unicode(text)",
			Help: "The code point of the first character; -1 for empty text.", Example: "unicode('é')", Result: "233",
		},
		Bind: bindTextToInt(firstCodePointOr(-1)),
	}, {
		Doc:  Doc{Name: "contains", Signature: "contains(text, part)", Help: "Whether part occurs in the text, in a list or among a map's keys.", Example: "contains('haystack', 'st')", Result: "true"},
		Bind: nestedOrText(overloads(bindListContains, bindMapContains, bindStructContains), bindTextTest(simd.Contains)),
	}, {
		Doc: Doc{
			Name: "starts_with", Aliases: []string{"prefix"}, Signature: "starts_with(text, part)",
			Help: "Whether the text starts with part.", Example: "starts_with('/api/users', '/api/')", Result: "true",
		},
		Bind: bindTextTest(bytes.HasPrefix),
	}, {
		Doc: Doc{
			Name: "ends_with", Aliases: []string{"suffix"}, Signature: "ends_with(text, part)",
			Help: "Whether the text ends with part.", Example: "ends_with('photo.png', '.jpg')", Result: "false",
		},
		Bind: bindTextTest(bytes.HasSuffix),
	}, {
		Doc: Doc{
			Name: "strpos", Aliases: []string{"instr", "position"}, Signature: "strpos(text, part)",
			Help:    "Where part first occurs, counted from 1; 0 if it does not. Also written `position(part IN text)`.",
			Example: "strpos('naïve', 'v')", Result: "4",
		},
		Bind: takes(vector.BigInt, findPositions, vector.Varchar, vector.Varchar),
	}}
}

func textChangeScalars() []Scalar {
	return []Scalar{{
		Doc:  Doc{Name: "lower", Aliases: []string{"lcase"}, Signature: "lower(text)", Help: "The text in lower case.", Example: "lower('ÉCOLE')", Result: "école"},
		Bind: bindTextToText(appendLower),
	}, {
		Doc:  Doc{Name: "upper", Aliases: []string{"ucase"}, Signature: "upper(text)", Help: "The text in upper case.", Example: "upper('école')", Result: "ÉCOLE"},
		Bind: bindTextToText(appendUpper),
	}, {
		Doc: Doc{
			Name: "initcap", Signature: "initcap(text)", Help: "The text in lower case, but for the first character of each run of letters and digits.",
			Example: "initcap('NORTH-east 2ND')", Result: "North-East 2nd",
		},
		Bind: takes(vector.Varchar, buildLongTexts(appendCapitalized), vector.Varchar),
	}, {
		Doc:  Doc{Name: "reverse", Signature: "reverse(text)", Help: "The [graphemes](#graphemes-and-accents) in reverse order.", Example: "reverse('añb')", Result: "bña"},
		Bind: prepares(vector.Varchar, newReverse, vector.Varchar),
	}, {
		Doc: Doc{
			Name: "url_encode", Signature: "url_encode(text)", Help: "Writes every byte but letters, digits and `-_.~` as `%XX`.",
			Example: "url_encode('a b&c')", Result: "a%20b%26c",
		},
		Bind: bindTextToText(appendURLEncoded),
	}, {
		Doc: Doc{
			Name: "url_decode", Signature: "url_decode(text)", Help: "Turns each `%XX` into its byte, and leaves the rest as it is.",
			Example: "url_decode('caf%C3%A9')", Result: "café",
		},
		Bind: takes(vector.Varchar, buildEachText(func(dst []byte, args []*vector.Vector, i int) ([]byte, error) {
			return appendURLDecoded(dst, args[0].Text(i)), nil
		}), vector.Varchar),
	}, {
		Doc:  Doc{Name: "md5", Signature: "md5(text)", Help: "The MD5 digest in hexadecimal.", Example: "md5('abc')", Result: "900150983cd24fb0d6963f7d28e17f72"},
		Bind: orBlobs(vector.Varchar, prepares(vector.Varchar, newMD5, vector.Varchar)),
	}, {
		Doc:  Doc{Name: "sha1", Signature: "sha1(text)", Help: "The SHA-1 digest in hexadecimal.", Example: "left(sha1('abc'), 16)", Result: "a9993e364706816a"},
		Bind: bindDigest(sha1.New),
	}, {
		Doc:  Doc{Name: "sha256", Signature: "sha256(text)", Help: "The SHA-256 digest in hexadecimal.", Example: "left(sha256('abc'), 16)", Result: "ba7816bf8f01cfea"},
		Bind: bindDigest(sha256.New),
	}}
}

func newMD5([]Arg) (Kernel, error) {
	var sums [][md5.Size]byte
	return func(args []*vector.Vector, out *vector.Vector) error {
		sums = vector.Resize(sums, out.Len())
		md5batch.Sums(sums, args[0], out.Meter())
		for i := range sums {
			out.EndText(i, appendHex(out.Data, sums[i][:], 'a'))
		}
		return nil
	}, nil
}

func bindTextToInt(f func(text []byte) int64) binder {
	return takes(vector.BigInt, func(args []*vector.Vector, out *vector.Vector) error {
		for i := range out.Ints {
			out.Ints[i] = f(args[0].Text(i))
		}
		return nil
	}, vector.Varchar)
}

func bindTextTest(test func(text, part []byte) bool) binder {
	return takes(vector.Boolean, func(args []*vector.Vector, out *vector.Vector) error {
		for i := range out.Ints {
			out.Ints[i] = vector.Bit(test(args[0].Text(i), args[1].Text(i)))
		}
		return nil
	}, vector.Varchar, vector.Varchar)
}

// bindTextToText binds a change that takes each character alone.
func bindTextToText(change func(dst, text []byte) []byte) binder {
	return takes(vector.Varchar, func(args []*vector.Vector, out *vector.Vector) error {
		for i, limit := 0, out.Limit(); i < len(out.Spans); i++ {
			var extended []byte
			if text := args[0].Text(i); len(text) <= pieceBytes {
				extended = change(out.Data, text)
			} else {
				extended = appendInPieces(out.Data, text, out.Meter(), limit, change)
			}
			if len(extended) > limit {
				return &vector.RowError{Row: i, Err: vector.ErrTooLarge}
			}
			out.EndText(i, extended)
		}
		return nil
	}, vector.Varchar)
}

func bindDigest(newHash func() hash.Hash) binder {
	return orBlobs(vector.Varchar, prepares(vector.Varchar, func([]Arg) (Kernel, error) {
		digest, sum := newHash(), []byte(nil)
		return buildLongTexts(func(dst []byte, args []*vector.Vector, i int, out *vector.Vector) ([]byte, error) {
			digest.Reset()
			for piece := range slices.Chunk(args[0].Text(i), pieceBytes) {
				out.Meter().Spend(len(piece))
				digest.Write(piece)
			}
			sum = digest.Sum(sum[:0])
			return appendHex(dst, sum, 'a'), nil
		}), nil
	}, vector.Varchar))
}

// bindFirstLetter gives NULL a number too, since every key needs a partition.
func bindFirstLetter(args []Arg) (Bound, error) {
	bound, err := takes(vector.BigInt, func(args []*vector.Vector, out *vector.Vector) error {
		for i := range out.Ints {
			if out.Ints[i] = 0; !args[0].IsNull(i) {
				out.Ints[i] = firstLetterNumber(args[0].Text(i))
			}
		}
		return nil
	}, vector.Varchar)(args)
	bound.SeesNulls = true
	return bound, err
}

func firstLetterNumber(text []byte) int64 {
	r, _ := utf8.DecodeRune(text)
	if r = unicode.ToLower(r); 'a' <= r && r <= 'z' {
		return int64(r-'a') + 1
	}
	return 0
}

func firstCodePointOr(empty int64) func(text []byte) int64 {
	return func(text []byte) int64 {
		switch r, size := utf8.DecodeRune(text); size {
		case 0:
			return empty
		case 1:
			return int64(text[0])
		default:
			return int64(r)
		}
	}
}

func findPositions(args []*vector.Vector, out *vector.Vector) error {
	for i := range out.Ints {
		text := args[0].Text(i)
		out.Ints[i] = 0
		if at := simd.Index(text, args[1].Text(i)); at >= 0 {
			out.Ints[i] = countCharacters(text[:at]) + 1
		}
	}
	return nil
}

func appendCapitalized(dst []byte, args []*vector.Vector, i int, out *vector.Vector) ([]byte, error) {
	text, meter := args[0].Text(i), out.Meter()
	dst = slices.Grow(dst, len(text))
	for toCase := unicode.TitleCase; len(text) > 0; meter.Spend(1) {
		if c := text[0]; c < utf8.RuneSelf {
			if (c|0x20)-'a' < 26 {
				c = c&^0x20 | 0x20*byte(vector.Bit(toCase == unicode.LowerCase))
			}
			if dst, text, toCase = append(dst, c), text[1:], unicode.TitleCase; isLetterOrDigit(c) {
				toCase = unicode.LowerCase
			}
			continue
		}
		r, size := utf8.DecodeRune(text)
		if r == utf8.RuneError {
			dst = append(dst, text[:size]...)
		} else {
			dst = utf8.AppendRune(dst, unicode.To(toCase, r))
		}
		if text, toCase = text[size:], unicode.TitleCase; unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) {
			toCase = unicode.LowerCase
		}
	}
	return dst, nil
}

func appendURLEncoded(dst, text []byte) []byte {
	for _, c := range text {
		if isLetterOrDigit(c) || c == '-' || c == '_' || c == '.' || c == '~' {
			dst = append(dst, c)
		} else {
			dst = append(dst, '%', upperDigits[c>>4], upperDigits[c&15])
		}
	}
	return dst
}

func appendURLDecoded(dst, text []byte) []byte {
	for dst = slices.Grow(dst, len(text)); ; {
		at := bytes.IndexByte(text, '%')
		if at < 0 || at+2 >= len(text) {
			return append(dst, text...)
		}
		if high, low := digitValue(text[at+1]), digitValue(text[at+2]); high|low < 16 {
			dst, text = append(append(dst, text[:at]...), byte(high<<4|low)), text[at+3:]
		} else {
			dst, text = append(dst, text[:at+1]...), text[at+1:]
		}
	}
}
