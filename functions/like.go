package functions

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mrql/mrql/internal/kernels/simd"
	"github.com/mrql/mrql/internal/system/interrupt"
	"github.com/mrql/mrql/vector"
)

func textOperators() []Scalar {
	return []Scalar{{
		Doc: Doc{
			Name: "||", Signature: "x || y", Help: "Joins two lists, or else two values as text; NULL if either is NULL.",
			Example: "'row ' || 7", Result: "row 7",
		},
		Bind: listsOrText(bindListConcat, orBlobs(vector.Blob, takes(vector.Varchar, concatenate, vector.Varchar, vector.Varchar))),
	}, {
		Doc: Doc{
			Name: "like", Signature: "text [NOT] LIKE pattern [ESCAPE character]",
			Help:    "Whether the whole text fits the pattern, in which `%` stands for any text and `_` for one character.",
			Example: "'50% off' LIKE '__!%%' ESCAPE '!'", Result: "true",
		},
		Bind: bindLike(false),
	}, {
		Doc: Doc{
			Name: "ilike", Signature: "text [NOT] ILIKE pattern [ESCAPE character]",
			Help: "LIKE that ignores case.", Example: "'École' ILIKE 'éc%'", Result: "true",
		},
		Bind: bindLike(true),
	}, globOperator()}
}

func bindLike(ignoreCase bool) binder {
	return optionalLast(2, vector.Boolean, func(args []Arg) (Kernel, error) {
		escape, err := likeEscape(args)
		if err != nil {
			return nil, err
		}
		patterns, err := compileArg(args[1], func(text string) (likePattern, error) { return compileLike(text, escape, ignoreCase) })
		var lowered []byte
		var required []byte
		var onlyContains bool
		if err == nil && patterns.constant != nil {
			required, onlyContains = patterns.constant.required(ignoreCase)
		}
		return func(args []*vector.Vector, out *vector.Vector) error {
			if len(required) > 0 && simd.Screen(out.Ints, args[0], required, ignoreCase) && onlyContains {
				return nil
			}
			for i := range out.Ints {
				if len(required) > 0 && out.Ints[i] == 0 {
					continue
				}
				pattern, err := patterns.at(args[1], i, out.Meter())
				if err != nil {
					return err
				}
				text := args[0].Text(i)
				if ignoreCase {
					lowered = slices.Grow(appendInPieces(lowered[:0], text, out.Meter(), math.MaxInt, appendLower), simd.BlockSize)
					text = lowered
				}
				out.Ints[i] = vector.Bit(pattern.matches(text, out.Meter()))
			}
			return nil
		}, err
	}, vector.Varchar, vector.Varchar, vector.Varchar)
}

func likeEscape(args []Arg) (string, error) {
	if len(args) < 3 {
		return "", nil
	}
	if args[2].Constant == nil || utf8.RuneCountInString(args[2].Constant.Text) > 1 {
		return "", errors.New("ESCAPE takes one character in quotes")
	}
	return args[2].Constant.Text, nil
}

// likePattern is the segments of a pattern between its % signs.
type likePattern []likeSegment

// likeSegment is the literal texts of a segment between its _ signs.
type likeSegment [][]byte

func compileLike(text, escape string, ignoreCase bool) (likePattern, error) {
	// A pattern may come with each row, so all its literals share one buffer, and all its segments one list.
	percents := strings.Count(text, "%")
	pattern, literals := make(likePattern, 0, percents+1), make([][]byte, 0, percents+strings.Count(text, "_")+1)
	literal, escaped := make([]byte, 0, len(text)+8), false
	endLiteral := func() { literals, literal = append(literals, literal), literal[len(literal):] }
	for rest := text; rest != ""; {
		_, size := utf8.DecodeRuneInString(rest)
		character := rest[:size]
		rest = rest[size:]
		switch {
		case !escaped && character == escape:
			escaped = true
		case !escaped && character[0] == '%':
			endLiteral()
			pattern, literals = append(pattern, literals), literals[len(literals):]
		case !escaped && character[0] == '_':
			endLiteral()
		case ignoreCase:
			literal, escaped = appendLower(literal, []byte(character)), false
		default:
			literal, escaped = append(literal, character...), false
		}
	}
	if escaped {
		return nil, fmt.Errorf("the LIKE pattern %s ends with its escape character", showText(text))
	}
	endLiteral()
	return append(pattern, literals), nil
}

// required returns the longest text that a match must hold, and whether the pattern asks for nothing more.
func (p likePattern) required(ignoreCase bool) (longest []byte, only bool) {
	for _, literal := range slices.Concat(p...) {
		// Characters beyond ASCII have i and k as their lower case too.
		for run := range bytes.FieldsFuncSeq(literal, func(r rune) bool { return ignoreCase && (r >= utf8.RuneSelf || r == 'i' || r == 'k') }) {
			if len(run) > len(longest) {
				longest = run
			}
		}
	}
	return longest, len(p) == 3 && p[0].isEmpty() && len(p[1]) == 1 && p[2].isEmpty()
}

// matches pins the first and last segments to the ends, and takes the leftmost
// place for each between, which never needs undoing.
func (p likePattern) matches(text []byte, meter *interrupt.Meter) bool {
	ok := true
	if !p[0].isEmpty() {
		text, ok = p[0].cutFromStart(text)
	}
	if !ok || len(p) == 1 {
		return ok && len(text) == 0
	}
	if last := p[len(p)-1]; !last.isEmpty() {
		if text, ok = last.cutFromEnd(text); !ok {
			return false
		}
	}
	for _, segment := range p[1 : len(p)-1] {
		if text, ok = segment.cutThrough(text, meter); !ok {
			return false
		}
	}
	return true
}

func (s likeSegment) isEmpty() bool { return len(s) == 1 && len(s[0]) == 0 }

func (s likeSegment) cutFromStart(text []byte) (rest []byte, ok bool) {
	rest, ok = bytes.CutPrefix(text, s[0])
	for _, literal := range s[1:] {
		if !ok || len(rest) == 0 {
			return nil, false
		}
		rest, ok = bytes.CutPrefix(rest[characterSize(rest):], literal)
	}
	return rest, ok
}

func (s likeSegment) cutFromEnd(text []byte) (rest []byte, ok bool) {
	rest, ok = bytes.CutSuffix(text, s[len(s)-1])
	for i := len(s) - 2; i >= 0; i-- {
		if !ok || len(rest) == 0 {
			return nil, false
		}
		_, size := utf8.DecodeLastRune(rest)
		rest, ok = bytes.CutSuffix(rest[:len(rest)-size], s[i])
	}
	return rest, ok
}

// cutThrough returns what follows the leftmost match.
func (s likeSegment) cutThrough(text []byte, meter *interrupt.Meter) ([]byte, bool) {
	for {
		at := simd.Index(text, s[0])
		if at < 0 {
			return nil, false
		}
		if text = text[at:]; len(s) == 1 {
			return text[len(s[0]):], true
		}
		if rest, ok := s.cutFromStart(text); ok || len(text) == 0 {
			return rest, ok
		}
		meter.Spend(len(s) + len(s[0]))
		text = text[characterSize(text):]
	}
}
