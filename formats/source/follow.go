package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/mrql/mrql/formats/follow"
	"github.com/mrql/mrql/formats/input"
	"github.com/mrql/mrql/internal/cache"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/storage/stores"
)

// Follower gives the tables of a query that is run again and again their files, and tells when those have changed.
// It belongs to one goroutine, and must be closed.
type Follower struct {
	// Restless says that the result may change without any sign in the files.
	Restless bool
	// Held says that a last record has been held back, and is due after LastRecordWait.
	Held bool
	// Ended gets a value when a pipe has ended.
	Ended chan struct{}

	ctx    context.Context
	stop   context.CancelFunc
	cache  cache.Store
	notice func(string)
	paths  []*followedPath
	// inferred has, for each table whose rows are given once, the columns whose types have needed all rows.
	inferred map[string][]int
	// needsOld says that some scan has read more than new lines.
	needsOld atomic.Bool
}

// A followedPath is a file, glob, folder or pipe.
type followedPath struct {
	path   string
	env    Env
	files  *follow.Files // nil if they are only listed again, as the objects of a store are
	isPipe bool

	listing string // tells one listing from another
	failure error  // of the latest
}

// NewFollower returns a Follower that keeps what comes from growing files in a cache.
func NewFollower(ctx context.Context, store cache.Store, notice func(string)) *Follower {
	f := &Follower{Ended: make(chan struct{}, 1), cache: store, notice: notice, inferred: map[string][]int{}}
	f.ctx, f.stop = context.WithCancel(ctx)
	return f
}

// Close releases the files and their copies.
func (f *Follower) Close() {
	f.stop()
	for _, p := range f.paths {
		if p.isPipe {
			_, _ = p.files.PollPipe(true) // it has been cancelled
		}
		if p.files != nil {
			p.files.Close()
		}
	}
}

// list is the function of that name, for the files as the last poll found them.
func (f *Follower) list(ctx context.Context, request Request, env Env) (entries []entry, _ error) {
	if f == nil || len(request.Paths) == 0 {
		return list(ctx, request.Paths, env)
	}
	for _, path := range request.Paths {
		p, err := f.follow(path, givesStoredBytes(request.Reader), env)
		if err != nil {
			return nil, err
		}
		if p.files == nil {
			listed, err := list(ctx, []string{path}, env)
			if err != nil {
				return nil, err
			}
			entries = append(entries, listed...)
			continue
		}
		files := p.files.List()
		if len(files) == 0 {
			return nil, cmp.Or(p.failure, noMatch(path))
		}
		for _, file := range files {
			entries = append(entries, entry{path: file.Reader.Info().Path, reader: file.Reader, folders: file.Folders, appendOnly: file.AppendOnly})
		}
	}
	return entries, nil
}

// follow starts to follow a path, unless it does already.
func (f *Follower) follow(path string, whole bool, env Env) (*followedPath, error) {
	for _, p := range f.paths {
		if p.path == path && (p.files == nil || p.isPipe || p.files.Whole == whole) {
			return p, nil
		}
	}
	p := &followedPath{path: path, env: env}
	p.env.Cache, p.env.Snapshots, p.env.Notice = nil, nil, f.notice
	listed, err := list(f.ctx, []string{path}, env)
	expanded, _ := env.Stores.Expand(path)
	store := env.Stores.For(expanded)
	if _, none := errors.AsType[nothingFound](err); none && !isPattern(path) && !strings.HasSuffix(path, "/") {
		if folder, _ := store.Stat(f.ctx, expanded); !folder.IsDir() {
			return nil, err
		}
	} else if err != nil && !none {
		return nil, err
	}
	files := &follow.Files{Options: follow.Options{Store: store, Cache: f.cache, TempDir: env.TempDir, Notice: f.notice, Whole: whole}}
	switch {
	case len(listed) == 1 && (listed[0].reader == nil || !listed[0].reader.Info().Type.IsRegular()):
		pipe, err := listed[0].open(f.ctx, p.env)
		if err != nil {
			return nil, err
		}
		p.files, p.isPipe, f.paths = files, true, append(f.paths, p)
		files.FollowPipe(f.ctx, pipe, pipe.Path, func() {
			select {
			case f.Ended <- struct{}{}:
			default:
			}
		})
		const firstLines = 100 * time.Millisecond
		select {
		case <-f.Ended:
		case <-time.After(firstLines):
		}
		_, err = files.PollPipe(false)
		return p, err
	case !stores.IsRemote(expanded) && lists.All(listed, entry.hasIdentity):
		p.files = files
	}
	f.paths = append(f.paths, p)
	_, err = f.poll(p)
	return p, err
}

func (e entry) hasIdentity() bool {
	return e.inside == "" && os.SameFile(e.reader.Info().Identity, e.reader.Info().Identity)
}

func (f *Follower) poll(p *followedPath) (changed bool, _ error) {
	listAgain := func() (files []follow.Listed, ok bool) {
		entries, err := list(f.ctx, []string{p.path}, p.env)
		for _, e := range entries {
			files = append(files, follow.Listed{Info: e.reader.Info(), Folders: e.folders})
			e.reader.Close()
		}
		_, none := errors.AsType[nothingFound](err)
		if p.failure = err; err != nil && !none && f.ctx.Err() == nil {
			p.env.Notice(err.Error() + "; trying again")
		}
		return files, err == nil || none
	}
	if p.files != nil {
		return p.files.Poll(f.ctx, listAgain, len(f.paths) == 1)
	}
	files, ok := listAgain()
	var listing strings.Builder
	for _, file := range files {
		fmt.Fprintln(&listing, file.Path, file.Size, file.Time.UnixNano(), file.Version)
	}
	if changed = ok && listing.String() != p.listing; changed {
		p.listing = listing.String()
	}
	return changed, nil
}

// Poll catches up with the files. It reports whether any has changed, and whether none ever will again.
func (f *Follower) Poll() (changed, ended bool, err error) {
	ended = f.HasEnded()
	for _, p := range f.paths {
		var more bool
		if p.isPipe {
			more, err = p.files.PollPipe(false)
		} else {
			more, err = f.poll(p)
		}
		if changed = changed || more; err != nil {
			return false, false, err
		}
	}
	return changed, ended, nil
}

// HasEnded reports whether the next Poll will tell that nothing more can come.
func (f *Follower) HasEnded() bool {
	return (!f.Restless || len(f.paths) > 0) && !slices.ContainsFunc(f.paths, func(p *followedPath) bool { return !p.isPipe || !p.files.HasEnded() })
}

// Awaits returns the path whose next rows may mend a query that has failed, or nothing.
func (f *Follower) Awaits(failure error) (path string) {
	_, none := errors.AsType[nothingFound](failure)
	for _, p := range f.paths {
		if p.files == nil && none && p.listing == "" || p.files != nil && (p.files.LacksRows() || errors.Is(failure, input.ErrCutShort)) {
			return nameOf([]string{p.path})
		}
	}
	return ""
}

// IsUnsettled reports whether a file has just been replaced, so that a failure may pass by itself.
func (f *Follower) IsUnsettled() bool {
	return slices.ContainsFunc(f.paths, func(p *followedPath) bool { return p.files != nil && p.files.IsUnsettled() })
}
