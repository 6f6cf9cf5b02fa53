package functions

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mrql/mrql/internal/kernels/regex"
	"github.com/mrql/mrql/vector"
)

func regexpScalars() []Scalar {
	const text = vector.Varchar
	return []Scalar{{
		Doc: Doc{
			Name: "regexp_matches", Signature: "regexp_matches(text, regex [, options])",
			Help: "Whether any part of the text matches.", Example: `regexp_matches('Error 503', 'error 5\d\d', 'i')`, Result: "true",
		},
		Bind: optionalLast(2, vector.Boolean, newRegexpTest(regex.Compile), text, text, text),
	}, {
		Doc: Doc{
			Name: "regexp_full_match", Signature: "regexp_full_match(text, regex [, options])",
			Help: "Whether the whole text matches.", Example: `regexp_full_match('12a', '\d+')`, Result: "false",
		},
		Bind: optionalLast(2, vector.Boolean, newRegexpTest(regex.CompileWhole), text, text, text),
	}, {
		Doc: Doc{
			Name: "regexp_extract", Signature: "regexp_extract(text, regex [, group [, options]])",
			Help:    "The first match, or that group of it; empty text if there is none. A list of names in place of the group gives a struct of the groups.",
			Example: `regexp_extract('GET /home 200', '(\S+) (\d+)', 1)`, Result: "/home",
		},
		Bind: overloads(extractsGroups(false), optionalLast(2, text, newRegexpExtract, text, text, vector.BigInt, text)),
	}, {
		Doc: Doc{
			Name: "regexp_extract_all", Signature: "regexp_extract_all(text, regex [, group [, options]])",
			Help:    "A list with what regexp_extract gives for each match. A group that takes no part in a match is NULL.",
			Example: `regexp_extract_all('a=1 b=2', '(\w)=(\d)', 2)`, Result: `["1","2"]`,
		},
		Bind: overloads(extractsGroups(true), givesList(optionalLast(2, text, newRegexpExtractAll, text, text, vector.BigInt, text))),
	}, {
		Doc: Doc{
			Name: "regexp_replace", Signature: "regexp_replace(text, regex, replacement [, options])",
			Help:    "Replaces the first match, or every match with the option `g`. In the replacement, `\\0` is the match, `\\1` to `\\9` are its groups and `\\\\` is a backslash.",
			Example: `regexp_replace('a=1 b=2', '(\w)=(\d)', '\2\1', 'g')`, Result: "1a 2b",
		},
		Bind: optionalLast(3, text, newRegexpReplace, text, text, text, text),
	}, {
		Doc: Doc{
			Name: "regexp_escape", Signature: "regexp_escape(text)", Help: "A regular expression that matches the text itself.",
			Example: "regexp_escape('1+1')", Result: `1\+1`,
		},
		Bind: bindTextToText(appendRegexpEscaped),
	}}
}

type regexpCompiler = func(pattern string) (*regex.Regex, error)

// A regexpArg holds the patterns of a function's second argument, with the letters of its options.
type regexpArg struct {
	*compiledText[*regex.Regex]
	options string
}

// newRegexpArg finds the options at a place in args, if the call has any. They may have some more letters than usual.
func newRegexpArg(args []Arg, optionsAt int, more string, compile regexpCompiler) (r regexpArg, err error) {
	if optionsAt < len(args) {
		if args[optionsAt].Constant == nil {
			return r, errors.New("the options of a regular expression must be a constant, such as 'i'")
		}
		r.options = args[optionsAt].Constant.Text
	}
	// The letters m, n and p are DuckDB's for the default, in which a dot stops at a line break.
	allowed, options := more+"cilsmnp", r.options
	for _, letter := range options {
		if !strings.ContainsRune(allowed, letter) {
			return r, fmt.Errorf("%s is not an option of this function; it takes letters of '%s'", showText(string(letter)), allowed)
		}
	}
	r.compiledText, err = compileArg(args[1], func(pattern string) (*regex.Regex, error) {
		if strings.Contains(options, "l") {
			pattern = regexp.QuoteMeta(pattern)
		}
		if strings.LastIndex(options, "i") > strings.LastIndex(options, "c") {
			pattern = "(?i)" + pattern
		}
		if strings.LastIndex(options, "s") > strings.LastIndexAny(options, "mnp") {
			pattern = "(?s)" + pattern
		}
		return compile(pattern)
	})
	return r, err
}

// at returns the pattern of row i, which counts its steps for out.
func (r regexpArg) at(patterns *vector.Vector, i int, out *vector.Vector) (*regex.Regex, error) {
	pattern, err := r.compiledText.at(patterns, i, out.Meter())
	if err == nil {
		pattern.SetMeter(out.Meter())
	}
	return pattern, err
}

// starts returns, in dst's memory, where to look for each text's first match, or regex.NoMatch.
func (r regexpArg) starts(dst []int64, texts, out *vector.Vector) []int64 {
	if dst = vector.Resize(dst, texts.Len()); r.constant == nil {
		clear(dst)
	} else {
		(*r.constant).SetMeter(out.Meter())
		(*r.constant).Starts(dst, texts)
	}
	return dst
}

func newRegexpTest(compile regexpCompiler) kernelMaker {
	return func(args []Arg) (Kernel, error) {
		patterns, err := newRegexpArg(args, 2, "", compile)
		return func(args []*vector.Vector, out *vector.Vector) error {
			if patterns.constant != nil {
				(*patterns.constant).SetMeter(out.Meter())
				(*patterns.constant).MatchAll(out.Ints, args[0])
				return nil
			}
			for i := range out.Ints {
				pattern, err := patterns.at(args[1], i, out)
				if err != nil {
					return err
				}
				out.Ints[i] = vector.Bit(pattern.Match(args[0].Text(i)))
			}
			return nil
		}, err
	}
}

type regexpReplacer struct {
	patterns regexpArg
	global   bool
	starts   []int64
	match    []int
}

func newRegexpReplace(args []Arg) (Kernel, error) {
	patterns, err := newRegexpArg(args, 3, "g", regex.Compile)
	r := &regexpReplacer{patterns: patterns, global: strings.Contains(patterns.options, "g")}
	build := buildLongTexts(r.appendReplaced)
	return func(args []*vector.Vector, out *vector.Vector) error {
		r.starts = patterns.starts(r.starts, args[0], out)
		return build(args, out)
	}, err
}

func (r *regexpReplacer) appendReplaced(dst []byte, args []*vector.Vector, i int, out *vector.Vector) ([]byte, error) {
	pattern, err := r.patterns.at(args[1], i, out)
	if err != nil {
		return nil, err
	}
	text := args[0].Text(i)
	copied, limit := 0, out.Limit()
	dst = slices.Grow(dst, len(text))
	replacement := args[2].Text(i)
	isLiteral := bytes.IndexByte(replacement, '\\') < 0
	for from, first := int(r.starts[i]), true; from != regex.NoMatch && (first || r.global); first = false {
		if r.match = pattern.Find(r.match, text, from); len(r.match) == 0 {
			break
		}
		start, end := r.match[0], r.match[1]
		// An empty match does not count right after another match.
		if first || end > copied {
			dst, copied = append(dst, text[copied:start]...), end
			if isLiteral && len(dst) <= limit {
				dst = append(dst, replacement...)
			} else if dst, err = appendReplacement(dst, replacement, text, r.match, limit); err != nil {
				return nil, err
			}
		}
		if from = end; start == end {
			from += max(characterSize(text[end:]), 1)
		}
	}
	return append(dst, text[copied:]...), nil
}

func appendReplacement(dst, replacement, text []byte, match []int, limit int) ([]byte, error) {
	for rest := replacement; len(dst) <= limit; rest = rest[1:] {
		literal, after, found := bytes.Cut(rest, []byte{'\\'})
		dst, rest = append(dst, literal...), after
		switch {
		case !found:
			return dst, nil
		case len(rest) > 0 && rest[0] == '\\':
			dst = append(dst, '\\')
		case len(rest) == 0 || rest[0]-'0' > 9:
			return nil, fmt.Errorf("in the replacement %s, a backslash must be followed by a digit or another backslash", showText(replacement))
		case 2*int(rest[0]-'0') >= len(match):
			return nil, fmt.Errorf("the replacement %s uses group %c, which the regular expression lacks", showText(replacement), rest[0])
		default:
			if group := match[2*(rest[0]-'0'):]; group[0] >= 0 {
				dst = append(dst, text[group[0]:group[1]]...)
			}
		}
	}
	return nil, vector.ErrTooLarge
}

func appendRegexpEscaped(dst, text []byte) []byte {
	for _, c := range text {
		switch {
		case c == 0:
			dst = append(dst, `\x00`...)
		case c < utf8.RuneSelf && c != '_' && !isLetterOrDigit(c):
			dst = append(dst, '\\', c)
		default:
			dst = append(dst, c)
		}
	}
	return dst
}
