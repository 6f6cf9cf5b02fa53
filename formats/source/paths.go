package source

import (
	"context"
	"errors"
	"io/fs"
)

// A nothingFound is an error that says only that a path leads to no file.
type nothingFound struct{ error }

func (nothingFound) Is(target error) bool { return target == fs.ErrNotExist }

// Paths returns the files that a path, glob or folder leads to, without opening any but the archives that it leads into.
func Paths(ctx context.Context, path string, env Env) (paths []string, err error) {
	if env.Notice == nil {
		env.Notice = func(string) {}
	}
	entries, err := list(ctx, []string{path}, env)
	if len(entries) > 0 && entries[0].inside != "" {
		t := &Table{entries: entries}
		defer t.Close() //nolint:errcheck // nothing was written
		err = t.openFiles(ctx, "read_blob", env)
		entries = t.entries
	}
	if _, none := errors.AsType[nothingFound](err); none {
		return nil, nil
	}
	for _, e := range entries {
		paths = append(paths, e.path)
	}
	return paths, err
}
