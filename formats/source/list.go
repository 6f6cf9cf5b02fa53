package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/input"
	"github.com/mrql/mrql/internal/messages/redact"
	"github.com/mrql/mrql/internal/messages/suggest"
	"github.com/mrql/mrql/storage"
	"github.com/mrql/mrql/storage/stores"
)

const (
	stdinPath = "-"
	// unfinishedMarker is the file that marks a folder whose output is not complete.
	unfinishedMarker = "_UNFINISHED"
	// A rotation while a folder is listed could hide a file, so one that changes is listed again.
	listAttempts = 3
	// If a pattern matches more than fewFolders, one recursive listing is quicker than one of each.
	fewFolders = 8
)

// entry is a file that a path led to.
type entry struct {
	path       string
	reader     storage.Reader    // nil for a stream
	folders    []string          // those at or below the named path, from the top
	inside     string            // if the path goes on into this archive, the rest of it
	store      *storage.Store    // the same for the files of one path
	leftOut    bool              // see deferral
	appendOnly *input.AppendOnly // of a file that is being followed
}

// list returns the files of each path in turn, those of one path in name order.
func list(ctx context.Context, paths []string, env Env) (entries []entry, err error) {
	if len(paths) == 0 {
		return nil, errors.New("the list of paths is empty")
	}
	for _, path := range paths {
		if path == stdinPath || env.Streams[path] != nil {
			entries = append(entries, entry{path: path})
			continue
		}
		expanded, err := env.Stores.Expand(path)
		if err != nil {
			return nil, fmt.Errorf("cannot read %s: %w", format.Literal(redact.URLs(path)), err)
		}
		l, find := &lister{ctx: ctx, store: env.Stores.For(expanded), path: expanded, notice: env.Notice, budget: input.NewBudget(env.Memory)}, (*lister).findAlternatives
		if stores.IsWeb(expanded) {
			find = (*lister).findOne
		}
		inside, err := l.findOrEnter(find, 0)
		if err != nil {
			return nil, err
		} else if l.excess > 0 {
			return nil, fmt.Errorf("%s: %w", nameOf([]string{path}), l.budget.AddFiles(len(l.files)+l.excess))
		}
		entries = append(entries, l.entries(inside)...)
	}
	return entries, nil
}

// comparePaths orders paths name by name, so a separator sorts before any other character.
func comparePaths(a, b string) int {
	for i := range min(len(a), len(b)) {
		switch {
		case a[i] == b[i]:
		case os.IsPathSeparator(a[i]):
			return -1
		case os.IsPathSeparator(b[i]):
			return 1
		default:
			return cmp.Compare(a[i], b[i])
		}
	}
	return cmp.Compare(len(a), len(b))
}

// A lister finds the files of one path, glob or folder in any store.
//
//  1. A name that exists is taken literally, even if it looks like a pattern.
//  2. No file is taken from a folder that is marked unfinished, from a partition
//     of one, or from a transactional table, unless the path names that very file.
//  3. It asks the store for no more of a folder than the pattern could match.
type lister struct {
	ctx    context.Context
	store  storage.Store
	path   string
	notice func(string)
	budget *input.Budget

	files     []storage.Info
	folders   map[string][]string // of each file that a walk found
	above     []storage.Info      // the folders being walked, to which a link may lead back
	unchecked map[string]bool     // the folders whose marker the listings could have missed
	tables    tableFinder
	globbing  bool // the rest of the path is known not to be literal
	excess    int  // the files beyond the budget, which are only counted
	changed   bool // a folder changed while it was walked
}

// findOne takes the path for that of a file, whatever signs it holds.
func (l *lister) findOne() error {
	file, err := l.store.Stat(l.ctx, l.path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nothingFound{l.explain(l.path, err)}
	case err != nil:
		return l.explain(l.path, err)
	}
	l.files = append(l.files, file)
	return nil
}

// find lists the path, and again if a folder changed meanwhile.
func (l *lister) find() (err error) {
	for range listAttempts {
		*l = lister{ctx: l.ctx, store: l.store, path: l.path, notice: l.notice, budget: l.budget, folders: map[string][]string{}, unchecked: map[string]bool{}}
		l.tables.names = l.names
		if err = l.run(); !l.changed {
			break
		}
	}
	return err
}

func (l *lister) run() error {
	// Without folders, the listing that a pattern needs anyway shows whether it is a literal name.
	hasFolders := l.store.HasFolders()
	root, notFound := storage.Info{}, fs.ErrNotExist
	if l.globbing = hasFolders; hasFolders || !isPattern(l.path) && !strings.HasSuffix(l.path, "/") {
		root, notFound = l.store.Stat(l.ctx, l.path)
	}
	if notFound == nil && !hasFolders && root.Size == 0 { // it may only mark a folder of its name
		if below, err := l.names(l.path+"/", ""); err != nil {
			return err
		} else if len(below) > 0 {
			notFound = fs.ErrNotExist
		}
	}
	var pattern []string
	switch {
	case notFound == nil && !root.IsDir():
		l.files = append(l.files, root)
		return nil
	case notFound == nil:
	case !l.isAbsent(notFound) || hasFolders && !isPattern(l.path):
		return l.explain(l.path, notFound)
	default:
		var err error
		if root, pattern, err = l.splitPattern(); err != nil && stores.IsRemote(l.path) && !errors.Is(err, fs.ErrNotExist) {
			return l.explain(l.path, err)
		} else if !root.IsDir() {
			return noMatch(l.path)
		}
	}
	listing, err := l.list(root.Path, pattern)
	if err == nil && len(pattern) == 0 {
		err = l.tables.refuseTable(l.path, listing)
	}
	if err == nil {
		err = l.walkRoot(root, listing, pattern)
	}
	switch {
	case err != nil || len(l.files) > 0:
		return err
	case notFound != nil && isPattern(l.path):
		return noMatch(l.path)
	case errors.Is(notFound, fs.ErrPermission):
		return l.explain(l.path, notFound)
	case notFound == nil || len(listing.Entries) > 0:
		return nothingFound{fmt.Errorf("the folder %s holds no files, other than any whose names start with _ or a dot, so it has no columns", format.Literal(l.path))}
	}
	return nothingFound{fmt.Errorf("there is no such object or folder as %s", format.Literal(l.path))}
}

// splitPattern returns the folder that a glob starts from, and its remaining elements.
func (l *lister) splitPattern() (root storage.Info, pattern []string, _ error) {
	for path := l.store.Join(l.path, ""); ; {
		if l.store.HasFolders() {
			if root, err := l.store.Stat(l.ctx, path); err == nil || !isPattern(path) {
				return root, pattern, err
			}
		} else if !isPattern(path) {
			return storage.Info{Path: path, Type: fs.ModeDir}, pattern, nil
		}
		parent, name := l.store.Split(path)
		path, pattern = parent, slices.Insert(pattern, 0, name)
	}
}

// list lists no more of a folder than a pattern could match.
func (l *lister) list(dir string, pattern []string) (*storage.Listing, error) {
	if len(pattern) == 0 || pattern[0] == "**" {
		return l.listPrefix(dir, "", true)
	}
	return l.listPrefix(dir, literalStart(pattern[0]), false)
}

func (l *lister) listPrefix(dir, prefix string, recursive bool) (*storage.Listing, error) {
	listing, err := l.store.List(l.ctx, dir, prefix, recursive)
	if err != nil {
		return nil, l.explain(dir, err)
	}
	if listing.Partial {
		l.unchecked[dir] = true
	}
	return listing, nil
}

// walkRoot is walk for the folder that the path names, with the checks of what lies above it.
func (l *lister) walkRoot(root storage.Info, listing *storage.Listing, pattern []string) error {
	_, name := l.store.Split(root.Path)
	if err := l.walk(root, listing, []string{name}, pattern); err != nil {
		return err
	}
	if err := l.checkMarkers(root); err != nil || l.tables.tableFiles == 0 {
		return err
	}
	return l.tables.refuseAbove(l.store.Resolve(root.Path))
}

// walk adds the files of a folder that match a pattern, or all if it has run out. listing may be nil.
func (l *lister) walk(dir storage.Info, listing *storage.Listing, folders, pattern []string) (err error) {
	if slices.ContainsFunc(l.above, func(other storage.Info) bool { return os.SameFile(dir.Identity, other.Identity) }) {
		return nil
	}
	l.above = append(l.above, dir)
	defer l.leave(dir)
	if listing == nil {
		if listing, err = l.list(dir.Path, pattern); err != nil {
			return err
		}
	}
	children, err := l.matching(dir.Path, listing, pattern)
	if err == nil && !listing.Recursive && countFolders(children) > fewFolders && !l.store.HasFolders() {
		if listing, err = l.listPrefix(dir.Path, literalStart(pattern[0]), true); err == nil {
			children, err = l.matching(dir.Path, listing, pattern)
		}
	}
	if err != nil {
		return err
	}
	before := l.tables
	for _, c := range children {
		if c.skipped {
			l.notice(skippedWarning(l.store.Join(dir.Path, c.Name)))
		}
		for _, rest := range c.rests {
			if err := l.addChild(dir.Path, c.Entry, folders, rest); err != nil {
				return err
			}
		}
	}
	path := strings.TrimSuffix(filepath.ToSlash(dir.Path), "/") + "/"
	if err := l.tables.refuse(path, namesIn(listing, ""), before); err != nil || !listing.Partial {
		return err
	}
	return l.tables.refuseUnlisted(path, before)
}

// leave ends the walk of a folder, and notes whether it has changed meanwhile.
func (l *lister) leave(dir storage.Info) {
	if l.above = l.above[:len(l.above)-1]; dir.Identity != nil || dir.Version != "" {
		now, err := l.store.Stat(l.ctx, dir.Path)
		l.changed = l.changed || err != nil || !now.Time.Equal(dir.Time) || now.Version != dir.Version
	}
}

// A child is an entry of a folder that a pattern matches, or that deserves a warning.
type child struct {
	storage.Entry
	rests   [][]string // what remains of the pattern, for each way that it matches
	skipped bool
}

func isKnownFolder(e storage.Entry) bool { return e.Info != nil && e.Info.IsDir() }

func countFolders(children []child) (n int) {
	for _, c := range children {
		if isKnownFolder(c.Entry) {
			n++
		}
	}
	return n
}

// matching returns the children of a folder that a pattern matches.
func (l *lister) matching(dir string, listing *storage.Listing, pattern []string) (children []child, err error) {
	if slices.ContainsFunc(listing.Entries, func(e storage.Entry) bool { return e.Name == unfinishedMarker && !isKnownFolder(e) }) {
		return nil, unfinishedFolder(dir)
	}
	if !l.globbing && len(pattern) > 0 {
		isNamed := func(e storage.Entry) bool { return e.Name == pattern[0] && (isKnownFolder(e) || len(pattern) == 1) }
		if i := slices.IndexFunc(listing.Entries, isNamed); i >= 0 {
			return []child{{Entry: listing.Entries[i], rests: [][]string{pattern[1:]}}}, nil
		}
	}
	l.globbing = true
	for _, e := range listing.Entries {
		c := child{Entry: e, skipped: !isKnownFolder(e) && isSkippedData(pattern, e.Name)}
		if c.rests, err = match(pattern, e.Name); err != nil {
			return nil, err
		}
		if len(c.rests) > 0 || c.skipped {
			children = append(children, c)
		}
	}
	return children, nil
}

func (l *lister) addChild(dir string, e storage.Entry, folders, pattern []string) error {
	if e.Info == nil {
		path := l.store.Join(dir, e.Name)
		info, err := l.store.Stat(l.ctx, path)
		if err != nil && len(pattern) == 0 {
			return l.explain(path, err)
		} else if err != nil {
			return nil // a broken link is no folder to look in
		}
		e.Info = &info
	}
	switch info := *e.Info; {
	case info.IsDir():
		return l.walk(info, e.Listing, append(slices.Clip(folders), e.Name), pattern)
	case len(pattern) > 0 || l.folders[info.Path] != nil || isAuxiliary(e.Name):
	case !info.Type.IsRegular():
		return unnamedPipe(info.Path)
	case !l.budget.HasRoom(len(l.files) + 1):
		l.excess++
	default:
		l.tables.count(e.Name)
		l.files, l.folders[info.Path] = append(l.files, info), folders
	}
	return nil
}

// checkMarkers looks for the markers that the listings could have missed: that of the
// output to which a named partition belongs, or one that came to a root whose changes leave cannot see.
func (l *lister) checkMarkers(root storage.Info) error {
	if root.Identity == nil {
		l.unchecked[root.Path] = true
	}
	for dir, name := l.store.Split(root.Path); strings.Contains(name, "="); dir, name = l.store.Split(dir) {
		l.unchecked[dir] = true
	}
	dirs := slices.Sorted(maps.Keys(l.unchecked))
	return storage.Each(len(dirs), func(i int) error {
		switch _, err := l.store.Stat(l.ctx, l.store.Join(dirs[i], unfinishedMarker)); {
		case err == nil:
			return unfinishedFolder(dirs[i])
		case l.isAbsent(err):
			return nil
		default:
			return l.explain(dirs[i], err)
		}
	})
}

// names returns those in a folder that start with a prefix, or none if it is absent.
func (l *lister) names(dir, prefix string) ([]string, error) {
	switch listing, err := l.store.List(l.ctx, dir, prefix, false); {
	case err == nil:
		return namesIn(listing, prefix), nil
	case l.isAbsent(err):
		return nil, nil
	default:
		return nil, l.explain(dir, err)
	}
}

func namesIn(listing *storage.Listing, prefix string) (names []string) {
	for _, e := range listing.Entries {
		if strings.HasPrefix(e.Name, prefix) {
			names = append(names, e.Name)
		}
	}
	return names
}

// isAbsent reports whether an error may only mean that nothing is at a path. An object store
// may deny that a key is missing, and a disk has many errors for a path that leads nowhere.
func (l *lister) isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) || !stores.IsRemote(l.path)
}

func noMatch(path string) error {
	return nothingFound{fmt.Errorf("no file matches %s", format.Literal(path))}
}

func unnamedPipe(path string) error {
	return fmt.Errorf("%s is a pipe or a device, which could keep the query waiting; name it by itself to read it, or narrow the path", format.Literal(path))
}

func unfinishedFolder(path string) error {
	return fmt.Errorf("the folder %s is marked %s: a job is still writing it, or was stopped", format.Literal(path), unfinishedMarker)
}

// explain says why a path cannot be read. Where folders do not exist, it names the user's path instead.
func (l *lister) explain(path string, err error) error {
	switch {
	case errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded):
		return err
	case !l.store.HasFolders():
		path = l.path
	case errors.Is(err, fs.ErrNotExist):
		return l.noSuchFile(path)
	}
	if e, ok := errors.AsType[*fs.PathError](err); ok && l.store.HasFolders() {
		err = e.Err
	}
	return fmt.Errorf("cannot read %s: %w", format.Literal(path), err)
}

// noSuchFile suggests a similar name from the same folder.
func (l *lister) noSuchFile(path string) error {
	dir, name := filepath.Split(strings.TrimRight(path, "/"))
	names, _ := l.names(dir, "")
	names = slices.DeleteFunc(names, func(other string) bool { return other == name })
	nearest := suggest.Nearest(name, names)
	if i := slices.IndexFunc(names, func(other string) bool { return strings.HasPrefix(other, name+".") }); i >= 0 {
		nearest = names[i]
	}
	if nearest != "" && name != "" {
		return nothingFound{fmt.Errorf("there is no such file as %s; did you mean %s?", format.Literal(path), format.Literal(dir+nearest))}
	}
	return nothingFound{fmt.Errorf("there is no such file as %s", format.Literal(path))}
}
