package input

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/mrql/mrql/internal/cache"
	"github.com/mrql/mrql/internal/codec"
	"github.com/mrql/mrql/internal/system/fileinfo"
	"github.com/mrql/mrql/storage"
)

// notes are what opening a table has read of one version of a file. With them a later statement
// infers the same layout and types, and gives the same notices, without opening the file.
type notes struct {
	Start    []byte
	EndsHash uint64
	Heads    map[string]notedHead // by the size that was asked for, and the encoding
	Ranges   map[[2]int64][]byte  // of a binary format, by their offset and length
	Lines    map[int64]int64      // the numbers of some lines, by their offsets
	Verified map[uint64]bool      // the digests of the Checksums that this version has passed

	mu      sync.Mutex `codec:"-"`
	changed bool       `codec:"-"`
}

type notedHead struct {
	Text  []byte
	Whole bool
}

// maxNoted bounds the samples and footers that are noted of one file.
const maxNoted = 2 << 20

// Version returns a text that differs after any change of a file, or nothing if its store cannot promise one.
func Version(info storage.Info) string {
	switch {
	case info.Immutable && info.Version != "":
		return fmt.Sprintf("%q %q %d %d", info.Path, info.Version, info.Size, info.Time.UnixNano())
	case info.Immutable || info.Identity == nil || !info.Type.IsRegular() || info.Size == 0: // as the files of /proc claim to be
		return ""
	}
	if stamp := fileinfo.Stamp(info.Identity, time.Now()); stamp != "" {
		return fmt.Sprintf("%q %s", info.Path, stamp)
	}
	return ""
}

func notesKey(version string) cache.Key { return sha256.Sum256([]byte("notes " + version)) }

// loadNotes gives a snapshot the version that the file has, and what the cache has of that.
func (s *snapshot) loadNotes(store cache.Store, info storage.Info) {
	if store == nil {
		return
	}
	s.version, s.notes = Version(info), new(notes)
	if s.version == "" || codec.New().Unpack(store.Get(notesKey(s.version)), s.notes) != nil {
		s.notes = newNotes()
	}
}

func newNotes() *notes {
	return &notes{Heads: map[string]notedHead{}, Ranges: map[[2]int64][]byte{}, Lines: map[int64]int64{}, Verified: map[uint64]bool{}}
}

func (f *File) saveNotes() {
	if f.snapshot == nil || f.snapshot.version == "" || f.cache == nil {
		return
	}
	f.snapshot.notes.with(func(n *notes) {
		if n.changed {
			data, _ := codec.New().Pack(n) // it is plain data
			f.cache.Put(notesKey(f.snapshot.version), data)
		}
		n.changed = false
	})
}

// with calls use under the lock, unless there are no notes.
func (n *notes) with(use func(*notes)) {
	if n != nil {
		n.mu.Lock()
		defer n.mu.Unlock()
		use(n)
	}
}

// add makes a change that takes some bytes, if there is room.
func (n *notes) add(size int, change func(*notes)) {
	n.with(func(n *notes) {
		for _, head := range n.Heads {
			size += len(head.Text)
		}
		for _, data := range n.Ranges {
			size += len(data)
		}
		if size <= maxNoted {
			change(n)
			n.changed = true
		}
	})
}

// notedHead is head, for a file that may have notes.
func (f *File) notedHead(pipe *cursor, size int) (text []byte, whole bool, err error) {
	if f.IsPipe() {
		return f.head(pipe, size)
	}
	key, noted := fmt.Sprint(size, f.Coding()), false
	f.snapshot.notes.with(func(n *notes) {
		var head notedHead
		head, noted = n.Heads[key]
		text, whole = bytes.Clone(head.Text), head.Whole
	})
	if noted {
		return text, whole, nil
	}
	if text, whole, err = f.head(pipe, size); err == nil && (!whole || f.AppendOnly == nil) {
		f.snapshot.notes.add(len(text), func(n *notes) { n.Heads[key] = notedHead{bytes.Clone(text), whole} })
	}
	return text, whole, err
}

// LineBefore returns the last place up to an offset of the text whose line is known.
func (f *File) LineBefore(offset int64) (at, line int64) {
	if line = 1; 0 < f.Gap().To && f.Gap().To <= offset {
		at, line = f.Gap().To, f.Gap().Line
	}
	if !f.IsPipe() {
		f.snapshot.notes.with(func(n *notes) {
			for known, number := range n.Lines {
				if at < known && known <= offset {
					at, line = known, number
				}
			}
		})
	}
	return at, line
}

// NoteLine saves counting the lines up to an offset again.
func (f *File) NoteLine(offset, line int64) {
	const mostLines = 4096
	if at, _ := f.LineBefore(offset); at != offset && !f.IsPipe() {
		f.snapshot.notes.add(0, func(n *notes) {
			if len(n.Lines) == mostLines {
				clear(n.Lines)
			}
			n.Lines[offset] = line
		})
	}
}

// noteStart is what takeSnapshot and detectContent learn from a file's bytes.
func (f *File) noteStart(start []byte, endsHash uint64) {
	s := f.snapshot
	f.content, s.window, s.startHash, s.endsHash = contentOf(f.Path, start), WindowOf(start), xxhash.Sum64(start), endsHash
	if s.version != "" && s.notes.Start == nil {
		s.notes.add(0, func(n *notes) { n.Start, n.EndsHash = bytes.Clone(start), endsHash })
	}
}

// Coding describes how the file's bytes become its text.
func (f *File) Coding() string {
	var content string
	if f.content != nil {
		content = f.content.name
	}
	return fmt.Sprintf("%s/%v/%t", content, f.encoding, f.declared)
}

// notedRanges reads a binary format while its table is being opened. It opens the file only for what the notes lack.
type notedRanges struct {
	file   *File
	random *Random
}

func (r notedRanges) ReadAt(p []byte, offset int64) (n int, err error) {
	key, known := [2]int64{offset, int64(len(p))}, r.file.snapshot.notes
	if known.with(func(known *notes) { n = copy(p, known.Ranges[key]) }); n == len(p) {
		return n, nil
	}
	if r.random.handle == nil {
		if r.random.handle, err = r.file.openHandle(storage.Random); err != nil {
			return 0, err
		}
	}
	if n, err = r.random.handle.ReadAt(p, offset); err == nil && r.file.opening.Load() && r.file.Budget.Keep(n) {
		known.add(n, func(known *notes) { known.Ranges[key] = bytes.Clone(p) })
	}
	return n, err
}

func (f *File) openNoted() *Random {
	r := new(Random)
	r.SectionReader = io.NewSectionReader(notedRanges{f, r}, 0, f.Size)
	return r
}

// Opening has the reads of a file noted and checksummed, until its table is open.
func (f *File) Opening() (opened func()) {
	if f.cache == nil || f.IsPipe() {
		return func() {}
	}
	f.opening.Store(true)
	recording := f.Record()
	return func() {
		f.opening.Store(false)
		recording.Stop()
	}
}
