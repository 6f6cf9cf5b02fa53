package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/mrql/mrql/formats/archive"
	"github.com/mrql/mrql/formats/input"
	"github.com/mrql/mrql/storage"
)

// deepestArchive is how many archives may lie in one another. One can hold itself.
const deepestArchive = 3

// archiveEnds yields the lengths of those starts of a path that may name an archive with more to follow.
func archiveEnds(path string, from int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for end := from; end < len(storage.WithoutQuery(path)); end++ {
			if os.IsPathSeparator(path[end]) && input.IsArchiveName(path[:end]) && !yield(end) {
				return
			}
		}
	}
}

func mayLieInArchive(path string) bool {
	for range archiveEnds(storage.WithoutQuery(path)+"/", 0) {
		return true
	}
	return false
}

// findOrEnter runs find. If that fails and the path leads into archives, it finds those,
// and returns the rest of the path from its separator on. Only archives after an offset count.
func (l *lister) findOrEnter(find func(*lister) error, from int) (inside string, err error) {
	whole := l.path
	if err = find(l); err == nil {
		return "", nil
	}
	bare := storage.WithoutQuery(whole)
	for end := range archiveEnds(whole, from) {
		outer := &lister{ctx: l.ctx, store: l.store, path: whole[:end] + whole[len(bare):], notice: func(string) {}}
		if _, none := errors.AsType[nothingFound](err); !none && !errors.Is(err, syscall.ENOTDIR) && !errors.Is(err, fs.ErrPermission) || find(outer) != nil {
			continue
		}
		// Those of a folder with such a name lie deeper.
		outer.files = slices.DeleteFunc(outer.files, func(file storage.Info) bool {
			return !input.IsArchiveName(file.Path) || !isPattern(outer.path) && outer.folders[file.Path] != nil && !strings.Contains(outer.path, "{")
		})
		if len(outer.files) > 0 {
			*l = *outer
			return filepath.ToSlash(bare[end:]), nil
		}
	}
	return "", err
}

// entries returns the files that the lister has found, in name order.
func (l *lister) entries(inside string) []entry {
	entries := make([]entry, 0, len(l.files))
	slices.SortFunc(l.files, func(a, b storage.Info) int { return comparePaths(a.Path, b.Path) })
	for i, reader := range l.store.Open(l.ctx, l.files...) {
		entries = append(entries, entry{path: l.files[i].Path, reader: reader, store: &l.store, folders: l.folders[l.files[i].Path], inside: inside})
	}
	return entries
}

// archiveOpener puts the members of archives in the place of those among a table's files.
type archiveOpener struct {
	ctx    context.Context
	env    Env
	table  *Table
	reader string // that the query names
	alone  bool   // the table has one file

	entries []entry
	files   []*input.File
	noMatch error // of an archive in which a path found nothing
}

func (t *Table) openArchives(ctx context.Context, reader string, env Env) error {
	o := archiveOpener{ctx: ctx, env: env, table: t, reader: strings.ToLower(reader), alone: len(t.Inputs) == 1}
	o.entries = make([]entry, 0, len(t.entries))
	for i, file := range t.Inputs {
		if err := o.add(t.entries[i], file, 0); err != nil {
			return err
		}
	}
	if len(o.files) == 0 {
		return o.noMatch
	}
	t.entries, t.Inputs = o.entries, o.files
	return nil
}

// folderOf returns nil for a file that is no archive. Where that would cost a request or decompressing, the name must suggest one.
func (o *archiveOpener) folderOf(e entry, file *input.File, depth int) (*archive.Folder, error) {
	named, byName := input.IsArchiveName(file.Path), readerFor(input.Extension(file.Path))
	unknown := o.alone && depth == 0 && (byName == nil || input.Extension(file.Path) == "")
	switch {
	case e.inside != "":
	case givesStoredBytes(o.reader):
		return nil, nil
	case named:
	case o.reader == "read_xlsx" || byName != nil && byName.Reader == "read_xlsx" || depth > 0 || o.env.inPart || file.IsRemote() && !o.alone,
		// A reader that needs no sample does not wait for a pipe yet.
		file.IsPipe() && (!o.alone || !slices.Contains([]string{"", "read_csv", "read_json"}, o.reader)),
		file.IsRemote() && o.reader != "" && !unknown:
		return nil, nil
	}
	a, content, err := file.AsArchive(o.ctx, named || unknown)
	switch {
	case err == nil && a == nil && (e.inside != "" || named && file.Size == 0):
		return nil, file.WrapError(errors.New("it is not a zip or tar archive"))
	case err != nil || a == nil:
		return nil, err
	case depth == deepestArchive:
		return nil, file.WrapError(fmt.Errorf("more than %d archives lie in one another", deepestArchive))
	}
	o.table.archives = append(o.table.archives, a)
	folder, err := archive.Open(o.ctx, a, content, o.env.Notice)
	if err != nil || e.inside == "" && folder.IsDocument() {
		return nil, err
	}
	return folder, nil
}

func (o *archiveOpener) add(e entry, file *input.File, depth int) error {
	folder, err := o.folderOf(e, file, depth)
	if folder == nil {
		o.entries, o.files = append(o.entries, e), append(o.files, file)
		return err
	}
	l := &lister{ctx: o.ctx, store: folder, path: folder.Root + e.inside, notice: o.env.Notice}
	inside, err := l.findOrEnter((*lister).findAlternatives, len(folder.Root)+1)
	if table, ok := errors.AsType[*tableFolder](err); ok && o.alone && depth == 0 && table.path == l.path {
		table.archive, table.path = folder, folder.Join(l.path, "")
	}
	if _, none := errors.AsType[nothingFound](err); none && (isPattern(e.inside) || e.inside == "") {
		o.noMatch, err = cmp.Or(o.noMatch, err), nil
	}
	if err != nil {
		return err
	}
	if err := o.table.budget.AddFiles(len(l.files)); err != nil {
		return file.WrapError(err)
	}
	for _, member := range l.entries(inside) {
		member.folders = slices.Concat(e.folders, member.folders)
		file, err := input.New(member.reader, o.env.TempDir, nil)
		if err == nil {
			o.env.adopt(file)
			err = o.add(member, file, depth+1)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
