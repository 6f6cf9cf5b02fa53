package functions

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"github.com/mrql/mrql/vector"
)

func filePathScalars() []Scalar {
	const text = vector.Varchar
	return []Scalar{{
		Doc: Doc{
			Name: "parse_path", Signature: "parse_path(path [, separator])",
			Help:    "The list of a path's root, folders and file. The separator is `'both_slash'`, `'forward_slash'` or `'backslash'`.",
			Example: "parse_path('/logs/a.gz')", Result: `["/","logs","a.gz"]`,
		},
		Bind: givesList(optionalLast(1, text, stateless(splitPaths), text, text)),
	}, {
		Doc: Doc{
			Name: "parse_filename", Signature: "parse_filename(path [, trim_extension] [, separator])", Help: "What follows the last separator.",
			Example: "parse_filename('/logs/a.csv.gz', true)", Result: "a.csv",
		},
		Bind: overloads(
			func(args []Arg) (Bound, error) {
				if len(args) == 2 && args[1].Type.Kind != vector.Varchar {
					return Bound{}, ErrArguments
				}
				return optionalLast(1, text, cutsPaths(cutFileName), text, text)(args)
			},
			optionalLast(2, text, cutsPaths(cutFileName), text, vector.Boolean, text),
		),
	}, {
		Doc: Doc{
			Name: "parse_dirpath", Signature: "parse_dirpath(path [, separator])", Help: "What comes before the last separator.",
			Example: "parse_dirpath('logs/2024/a.gz')", Result: "logs/2024",
		},
		Bind: optionalLast(1, text, cutsPaths(func(path []byte, separators string, _ bool) (start, end int) {
			if end = bytes.LastIndexAny(path, separators); len(path) == 1 {
				return 0, end + 1
			}
			return 0, max(end, 0)
		}), text, text),
	}, {
		Doc: Doc{
			Name: "parse_dirname", Signature: "parse_dirname(path [, separator])", Help: "The first folder, or the root.",
			Example: "parse_dirname('logs/2024/a.gz')", Result: "logs",
		},
		Bind: optionalLast(1, text, cutsPaths(func(path []byte, separators string, _ bool) (start, end int) {
			if end = bytes.IndexAny(path, separators); end < 0 {
				return 0, 0
			}
			return 0, max(end, 1)
		}), text, text),
	}}
}

func cutsPaths(cut func(path []byte, separators string, trims bool) (start, end int)) kernelMaker {
	return stateless(func(args []*vector.Vector, out *vector.Vector) (failure error) {
		err := cutEach(func(path []byte, args []*vector.Vector, i int) (start, end int) {
			separators, err := pathSeparators(args, i)
			failure = cmp.Or(failure, err)
			return cut(path, separators, len(args) > 1 && args[1].Type.Kind == vector.Boolean && args[1].Ints[i] != 0)
		})(args, out)
		return cmp.Or(failure, err)
	})
}

func cutFileName(path []byte, separators string, trims bool) (start, end int) {
	start = bytes.LastIndexAny(path, separators) + 1
	if dot := bytes.LastIndexByte(path, '.'); trims && dot >= start {
		return start, dot
	}
	return start, len(path)
}

func splitPaths(args []*vector.Vector, out *vector.Vector) error {
	return splitEach(args[0], out, func(dst []vector.Span, i int) ([]vector.Span, error) {
		separators, err := pathSeparators(args, i)
		for rest, isRoot := args[0].Spans[i], true; rest.Len() > 0 && !hasTooMany(out, len(dst)); isRoot = false {
			length := bytes.IndexAny(args[0].Data[rest.Start:rest.End], separators)
			if length < 0 {
				return append(dst, rest), err
			}
			if length > 0 || isRoot {
				dst = append(dst, vector.Span{Start: rest.Start, End: rest.Start + uint32(max(length, 1))})
			}
			rest.Start += uint32(length) + 1
		}
		return dst, err
	})
}

func pathSeparators(args []*vector.Vector, i int) (string, error) {
	name := args[len(args)-1]
	if len(args) == 1 || name.Type.Kind != vector.Varchar {
		return `/\`, nil
	}
	switch strings.ToLower(string(name.Text(i))) {
	case "both_slash", "default":
		return `/\`, nil
	case "forward_slash", "system": // the machine must not matter
		return "/", nil
	case "backslash":
		return `\`, nil
	}
	return "", &vector.RowError{Row: i, Err: fmt.Errorf("%s is not a separator of paths: write 'both_slash', 'forward_slash' or 'backslash'", showValue(name, i))}
}
