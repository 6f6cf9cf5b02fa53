package follow

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/mrql/mrql/formats/input"
	"github.com/mrql/mrql/storage"
)

func isLog(path string) bool { return input.Extension(path) == ".log" }

func isSame(a, b storage.Info) bool {
	return os.SameFile(a.Identity, b.Identity) && a.Size == b.Size && a.Time.Equal(b.Time)
}

// originOf returns the followed path of which a path is a rotated name, as a.log.1 and a.log-20260131.gz are of a.log.
func originOf(path string, followed map[string]*tail) (origin string, ok bool) {
	plain := input.WithoutCompression(path)
	for end := len(strings.TrimRight(plain, ".-_0123456789")); end <= len(plain); end++ {
		if origin = plain[:end]; origin != path && followed[origin] != nil && isRotationSuffix(origin, plain[end:]) {
			return origin, true
		}
	}
	return "", false
}

// isRotationSuffix reports whether some digits and marks are what rotation adds to a path. Of any but a log, -1 and _1 number parts.
func isRotationSuffix(origin, suffix string) bool {
	if suffix == "" || suffix[0] == '.' {
		return true
	}
	isDate := len(suffix) > len("202601") && suffix[1] != '0'
	return (suffix[0] == '-' || suffix[0] == '_') && (isDate || isLog(origin))
}

// latest returns the latest generation at each path that has been followed.
func (f *Files) latest() map[string]*tail {
	latest := map[string]*tail{}
	for _, t := range f.tails {
		if t.content() != nil {
			latest[t.Path] = t
		}
	}
	return latest
}

// siblings returns the files with rotated names that are beside the followed ones, and are not listed. The oldest is first.
func (f *Files) siblings(ctx context.Context, listed map[string]bool) (found []Listed) {
	followed, searched := f.latest(), map[string]bool{}
	for path := range followed {
		folder, name := f.Store.Split(path)
		prefix := strings.TrimSuffix(path, name) // as the path spells it
		if searched[prefix] {
			continue
		}
		searched[prefix] = true
		listing, err := f.Store.List(ctx, folder, "", false)
		for i := 0; err == nil && i < len(listing.Entries); i++ {
			sibling := prefix + listing.Entries[i].Name
			if _, ok := originOf(sibling, followed); !ok || listed[sibling] {
				continue
			}
			if info, err := f.Store.Stat(ctx, sibling); err == nil && info.Type.IsRegular() {
				found = append(found, Listed{Info: info})
			}
		}
	}
	slices.SortFunc(found, func(a, b Listed) int { return a.Time.Compare(b.Time) })
	return found
}

// match finds what each file is: a generation that is being read, a copy of one, or new.
func (f *Files) match(ctx context.Context, listed []Listed, alone bool) error {
	isListed := map[string]bool{}
	for _, l := range listed {
		isListed[l.Path] = true
	}
	if !f.polled {
		f.waiting = map[string]storage.Info{}
		for _, l := range listed {
			if err := f.start(ctx, l, nil, alone); err != nil {
				return err
			}
		}
		listed = nil
	}
	unknown := f.identify(slices.Concat(f.siblings(ctx, isListed), listed))
	passed, latest := map[string]storage.Info{}, f.latest()
	var fresh []Listed
	for _, l := range unknown {
		origin, isRotated := originOf(l.Path, latest)
		var done bool
		var err error
		switch {
		case isSame(f.passed[l.Path], l.Info):
			done = true
		case !f.polled: // it is older than the query, and so is any copy of it
			head, _ := f.headOf(ctx, l.Info)
			f.tails, done = append(f.tails, &tail{Listed: l, now: l.Info, head: head, complete: true}), true
		case isRotated || input.WithoutCompression(l.Path) != l.Path:
			var isCopy bool
			if isCopy, done, err = f.readCopy(ctx, l, latest[origin]); !isCopy && isListed[l.Path] && (!isRotated || !latest[origin].truncated && latest[origin].offset > 0) {
				fresh = append(fresh, l)
			} else if !isCopy && isRotated {
				done, err = true, f.readMissed(ctx, l, latest[origin])
			}
		case isListed[l.Path]:
			fresh = append(fresh, l)
		}
		if err != nil {
			return err
		} else if done {
			passed[l.Path] = l.Info
		}
	}
	if err := f.readAll(ctx, true); err != nil {
		return err
	}
	f.passed, fresh, f.restarted = passed, append(fresh, f.restarted...), nil
	for _, l := range fresh {
		before := latest[l.Path]
		if before != nil && before.whole && before.rotated {
			before = nil
		}
		if err := f.start(ctx, l, before, alone); err != nil {
			return err
		}
	}
	return nil
}

// identify notes where each open file is now, and returns the files that are none of those.
func (f *Files) identify(files []Listed) (unknown []Listed) {
	at := map[string]*tail{}
	for _, t := range f.tails {
		if t.handle != nil && f.polled {
			if t.missed++; at[t.now.Path] == nil || t.missed == 1 {
				at[t.now.Path] = t
			}
		}
	}
	for _, l := range files {
		if t := at[l.Path]; t != nil && os.SameFile(t.now.Identity, l.Identity) {
			t.missed = 0
		} else {
			unknown = append(unknown, l)
		}
	}
	for _, t := range at {
		if t.missed == 1 {
			t.changed = time.Now()
		}
	}
	return slices.DeleteFunc(unknown, func(l Listed) bool {
		i := slices.IndexFunc(f.tails, func(t *tail) bool { return t.handle != nil && os.SameFile(t.now.Identity, l.Identity) })
		if i >= 0 && f.tails[i].missed > 0 {
			t := f.tails[i]
			t.missed, t.now.Path, t.rotated = 0, l.Path, l.Path != t.Path
		}
		return i >= 0
	})
}

// openText opens a file, and takes off its compression.
func (f *Files) openText(ctx context.Context, info storage.Info) (io.ReadCloser, error) {
	file, err := input.New(f.Store.Open(ctx, info)[0], f.TempDir, nil)
	if err != nil {
		return nil, err
	}
	return file.Open(ctx, false)
}

// headOf returns the first bytes of a file's text, and whether it has been written so far that no more can be needed.
func (f *Files) headOf(ctx context.Context, info storage.Info) (head []byte, sure bool) {
	text, err := f.openText(ctx, info)
	if err != nil {
		return nil, false
	}
	defer text.Close() //nolint:errcheck // it is only read
	head, err = io.ReadAll(io.LimitReader(text, endSize))
	return head, err == nil && info.Size > 0
}

// readCopy reports whether a file is, or may become, a copy of a generation, and whether it has no more to give.
// It reads from it what a truncation has hidden. live, which may be nil, is at the path of which its own is a rotated name.
func (f *Files) readCopy(ctx context.Context, l Listed, live *tail) (isCopy, done bool, err error) {
	head, sure := f.headOf(ctx, l.Info)
	latest, compressed := f.latest(), input.WithoutCompression(l.Path) != l.Path
	if live != nil && live.offset == 0 && live.handle != nil && live.startsWith(head) {
		return true, false, nil // of lines that have yet to be read
	}
	var original *tail
	for _, t := range f.tails {
		origin, _ := originOf(t.Path, latest)
		related := live != nil && (t.Path == live.Path || origin == live.Path) || compressed && (t.now.Path == input.WithoutCompression(l.Path) || t.missed > 0)
		n := min(len(head), len(t.head))
		switch {
		case !related || len(t.head) == 0 || !bytes.Equal(head[:n], t.head[:n]):
		case t == live && !compressed && !t.rotated && t.missed == 0 && t.isUnchangedWithout(head, l.Time):
		case n < len(t.head): // it is still being written, or lines came between the copy and the truncation
			isCopy, t.rotated = true, t.rotated || sure && t.truncated
		case original == nil || len(t.head) >= len(original.head):
			original = t
		}
	}
	if live != nil && original == live && live.handle != nil && live.isShort() && !live.rotated && live.missed == 0 && !live.startsWith(head) {
		live.close()
		live.truncated, f.restarted = true, append(f.restarted, Listed{live.now, live.Folders})
	}
	switch {
	case original == nil:
		return isCopy || !sure && live != nil, false, nil
	case !original.truncated || original.complete && !os.SameFile(original.now.Identity, l.Identity):
		// A file that goes on under its name may yet be truncated.
		done = original.handle == nil || original.rotated || original.missed > 0
		original.rotated = original.rotated || done
		return true, done, nil
	}
	original.rotated = true
	text, err := f.openText(ctx, l.Info)
	if err != nil {
		return true, false, ctx.Err()
	}
	defer text.Close() //nolint:errcheck // it is only read
	if _, err := io.CopyN(io.Discard, text, original.offset); err != nil {
		return true, errors.Is(err, io.EOF), ctx.Err()
	}
	err = f.takeAll(original, unfailing{text, &original.complete})
	return true, original.complete, err
}

// unfailing ends a text at an error, as of a compressed file that is still being written, and notes whether it was complete.
type unfailing struct {
	io.Reader
	complete *bool
}

func (u unfailing) Read(p []byte) (int, error) {
	n, err := u.Reader.Read(p)
	if *u.complete = errors.Is(err, io.EOF); err != nil {
		err = io.EOF
	}
	return n, err
}

// readMissed reads a generation that came and went between two polls. A file is one only if the log has rotated meanwhile.
func (f *Files) readMissed(ctx context.Context, l Listed, live *tail) error {
	if live.offset > 0 && !live.truncated && !live.rotated && live.missed == 0 || live.whole {
		return nil
	}
	text, err := f.openText(ctx, l.Info)
	if err != nil {
		return ctx.Err()
	}
	defer text.Close() //nolint:errcheck // it is only read
	// To the rest it is a generation that was truncated, so that any later lines are read from it as from a copy.
	t := &tail{Listed: live.Listed, now: l.Info, after: live.content(), rotated: true, truncated: true}
	if live.truncated || live.offset == 0 { // a line may go on from one to the next
		t.partial = live.partial
		defer func() { live.partial, t.partial = t.partial, nil }()
	}
	f.tails = slices.Insert(f.tails, slices.Index(f.tails, live), t)
	return f.takeAll(t, unfailing{text, new(bool)})
}
