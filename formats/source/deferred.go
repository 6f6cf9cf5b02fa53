package source

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/mrql/mrql/formats/input"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/storage"
)

// A deferral keeps a partitioned table in an object store from fetching the files that a query rules out.
// Those then have no say in its columns and types.
//
// The query is first planned with only the last file. That tells which files it wants,
// and it is planned again with those as well. The dataset takes the others for empty.
type deferral struct {
	request Request
	env     Env
	listed  []entry
	last    int
	wanted  []bool // by any plan so far; nil until one has said
	opened  []bool // nil while only the last file is
}

// isWorthDeferring is false on a file system, which archives nothing, so that there every file has a say in the columns.
func isWorthDeferring(found []entry) bool {
	isPartitioned := func(e entry) bool { return strings.Contains(strings.Join(e.folders, "/"), "=") }
	isOneObject := func(e entry) bool {
		return e.store != nil && !(*e.store).HasFolders() && e.reader.Info().Immutable && e.inside == "" && !input.IsArchiveName(e.path)
	}
	return len(found) > 1 && slices.ContainsFunc(found, isPartitioned) && lists.All(found, isOneObject)
}

// openLast returns nil if neither the last file nor any of the newest few, which are the least likely to be archived, can be read.
// It tells the user nothing of a file, which the query may not read.
func (d *deferral) openLast(ctx context.Context) *Table {
	const mostTried = 8
	var files []int
	for i, e := range slices.Backward(d.listed) {
		if e.reader.Info().Size > 0 {
			files = append(files, i)
		}
	}
	slices.SortStableFunc(files[min(len(files), 1):], func(a, b int) int { return d.listed[b].reader.Info().Time.Compare(d.listed[a].reader.Info().Time) })
	env := d.env
	env.Notice, env.Snapshots = func(string) {}, nil
	for _, d.last = range files[:min(len(files), mostTried)] {
		if t, err := d.open(ctx, env); err == nil || errors.Is(err, storage.ErrTransient) {
			return t
		}
	}
	return nil
}

// open gives the last and the wanted files readers of their own, since a store fetches ahead from each file into the next.
func (d *deferral) open(ctx context.Context, env Env) (*Table, error) {
	entries, chosen := slices.Clone(d.listed), map[*storage.Store][]int{}
	for i, e := range entries {
		if entries[i].leftOut = i != d.last && (d.wanted == nil || !d.wanted[i]); !entries[i].leftOut {
			chosen[e.store] = append(chosen[e.store], i)
		}
	}
	for store, places := range chosen {
		files := make([]storage.Info, len(places))
		for i, place := range places {
			files[i] = entries[place].reader.Info()
		}
		for i, reader := range (*store).Open(ctx, files...) {
			entries[places[i]].reader = reader
		}
	}
	t, err := openListed(ctx, d.request, entries, nil, env)
	if err == nil {
		t.deferral = d
	}
	return t, err
}

// Want notes that a plan depends on some files, or with nil all.
func (t *Table) Want(files []int) {
	d := t.deferral
	if d == nil {
		return
	}
	if d.wanted == nil {
		d.wanted = make([]bool, len(d.listed))
	}
	for i := 0; files == nil && i < len(d.wanted); i++ {
		d.wanted[i] = true
	}
	for _, file := range files {
		d.wanted[file] = true
	}
}

// DefersFiles reports whether the table opens only the files that are wanted.
func (t *Table) DefersFiles() bool { return t.deferral != nil }

// IsUnwanted reports whether the table lacks files, and no plan has said which it scans.
func (t *Table) IsUnwanted() bool { return t.deferral != nil && t.deferral.wanted == nil }

// WithWanted returns a table of all the files that are wanted, which the caller takes in this one's place, or nil if this is one.
func (t *Table) WithWanted(ctx context.Context) (*Table, error) {
	d := t.deferral
	if d == nil || !slices.Contains(d.wanted, true) || slices.Equal(d.wanted, d.opened) {
		return nil, nil
	}
	wider, err := d.open(ctx, d.env)
	if err != nil {
		return nil, err
	}
	d.opened = slices.Clone(d.wanted)
	return wider, t.Close()
}

// OpenedFiles returns how many of the Files the dataset's estimates are of.
func (t *Table) OpenedFiles() int {
	n := len(t.Files)
	for _, e := range t.entries {
		if e.leftOut {
			n--
		}
	}
	return n
}
