package source

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/mrql/mrql/formats/format"
)

const mostAlternatives = 10_000

// cutBraces finds the first {a,b} of a path, and returns the choices in it, or none.
func cutBraces(path string) (before string, choices []string, after string) {
	depth, open, start := 0, 0, 0
	for i := range len(path) {
		switch c := path[i]; {
		case c == '{':
			if depth++; depth == 1 {
				open, start = i, i+1
			}
		case c == ',' && depth == 1:
			choices, start = append(choices, path[start:i]), i+1
		case c == '}' && depth > 0:
			if depth--; depth == 0 {
				return path[:open], append(choices, path[start:i]), path[i+1:]
			}
		}
	}
	return path, nil, ""
}

// appendAlternatives adds the paths without braces that a path stands for. It stops at one too many.
func appendAlternatives(paths []string, path string) []string {
	before, choices, after := cutBraces(path)
	if choices == nil {
		return append(paths, path)
	}
	for i := 0; i < len(choices) && len(paths) <= mostAlternatives; i++ {
		paths = appendAlternatives(paths, before+choices[i]+after)
	}
	return paths
}

// findAlternatives is find for a path that may have braces. As in Hadoop, it is no error if only some choices match.
func (l *lister) findAlternatives() error {
	err := l.find()
	before, choices, _ := cutBraces(l.path)
	if _, none := errors.AsType[nothingFound](err); choices == nil || !none && !errors.Is(err, fs.ErrPermission) {
		return err
	}
	paths := appendAlternatives(nil, l.path)
	if len(paths) > mostAlternatives {
		return fmt.Errorf("the braces in %s stand for more than %d paths", format.Literal(l.path), mostAlternatives)
	}
	top := l.store.Join(cmp.Or(before[:strings.LastIndexAny(before, `/\`)+1], "."), "")
	for _, path := range slices.DeleteFunc(paths, func(path string) bool { return path == "" }) {
		one := &lister{ctx: l.ctx, store: l.store, path: path, notice: l.notice}
		err := one.find()
		if _, none := errors.AsType[nothingFound](err); err != nil && !none {
			return err
		}
		for _, file := range one.files {
			if !file.Type.IsRegular() {
				return unnamedPipe(file.Path)
			}
			if _, seen := l.folders[file.Path]; !seen {
				l.files, l.folders[file.Path] = append(l.files, file), l.foldersFrom(top, file.Path, one.folders[file.Path])
			}
		}
	}
	if len(l.files) == 0 {
		return noMatch(l.path)
	}
	return nil
}

// foldersFrom returns the names of the folders from top down to a file, as a wildcard there would find them.
// It returns those that are known if they are more, or if the file is not below top.
func (l *lister) foldersFrom(top, file string, known []string) (names []string) {
	for folder, _ := l.store.Split(file); ; {
		parent, name := l.store.Split(folder)
		switch names = slices.Insert(names, 0, name); {
		case folder == top && len(names) > len(known):
			return names
		case folder == top || parent == folder:
			return known
		}
		folder = parent
	}
}
