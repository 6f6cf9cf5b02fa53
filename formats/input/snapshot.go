package input

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/mrql/mrql/storage"
)

// A change is how a file has ceased to be the one that a query started on.
type change string

func (c change) Error() string { return "it " + string(c) + " while the query ran; run it again" }

const (
	errVanished  change = "was removed or renamed"
	errReplaced  change = "was replaced by another file"
	errShrunk    change = "got shorter"
	errRewritten change = "was rewritten"
)

// Vanished reports whether an error says that a file is no longer at its path.
func Vanished(err error) bool { return errors.Is(err, errVanished) }

const (
	// endSize bytes at each end of a file tell one that has grown from one that was written anew.
	endSize = 4 << 10
	// An append sets the time before the length, which gets about this long to follow.
	appendPatience = 50 * time.Millisecond
	// Checksums slow the quickest scans by a tenth, so only a file that is small or was just written to may grow.
	smallFile   = 1 << 20
	recentWrite = 10 * time.Second
)

// ErrStartedGrowing says that a file has grown of whose reads no checksums were kept. After ExpectGrowth, it can be read again.
const ErrStartedGrowing change = "was written to after a pause"

// A snapshot is a file as a statement first found it.
//
//  1. Every read of the statement gives the bytes that the file had then, or an error.
//  2. A file may grow, but the statement reads only up to the length that it first saw.
//  3. The store detects a change of an immutable file. Any other is checked after each read.
type snapshot struct {
	listed   storage.Reader // nil if it was taken on another machine, or of an immutable file
	time     time.Time
	endsHash uint64
	window   int64 // see WindowOf
	mayGrow  atomic.Bool

	deciding   sync.Once
	unfinished bool

	mu    sync.Mutex
	reads []readSum // of a file that endsHash does not cover
	grown atomic.Bool

	// These serve a cache.
	version      string
	notes        *notes // nil without one
	startHash    uint64
	recordings   atomic.Int32
	blocks       []Block // that were read while there were any, under mu
	dependsOnAll atomic.Bool
}

// A readSum is the checksum of some bytes that were read.
type readSum struct {
	offset    int64
	size, sum uint32
}

// takeSnapshot fixes the identity and length of a file that was listed, and reports whether it has a length.
func (f *File) takeSnapshot(listed storage.Info) (sized bool, err error) {
	s := new(snapshot)
	take := func(info storage.Info, start []byte, endsHash uint64) {
		f.Size, f.snapshot, s.listed, s.time = info.Size, s, f.reader, info.Time
		f.noteStart(start, endsHash)
		s.mayGrow.Store(f.Size <= smallFile || time.Since(info.Time) < recentWrite)
	}
	if s.loadNotes(f.cache, listed); s.version != "" && s.notes.Start != nil {
		take(listed, s.notes.Start, s.notes.EndsHash)
		return true, nil
	}
	handle, err := f.OpenHandle()
	if errors.Is(err, storage.ErrNotSeekable) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	defer handle.Close()
	info, err := handle.raw.Stat()
	switch {
	case err != nil:
		return false, err
	case !listed.SameFile(info):
		return false, errReplaced
	case info.Size == 0:
		// The files of /proc claim to be empty, and can only be read through.
		if f.hasFirstByte() {
			if info, err = handle.raw.Stat(); err != nil || info.Size == 0 {
				return false, err
			}
		}
	}
	endsHash, start, err := hashEnds(handle.raw, info.Size)
	if errors.Is(err, io.EOF) {
		err = errShrunk
	}
	if s.version != "" && (err != nil || Version(info) != s.version) {
		s.version, s.notes = "", newNotes()
	}
	take(info, start, endsHash)
	return true, err
}

func (f *File) hasFirstByte() bool {
	stream, err := f.reader.Stream()
	if err != nil {
		return false
	}
	defer stream.Close() //nolint:errcheck // it is only read
	n, _ := stream.Read(make([]byte, 1))
	return n > 0
}

// readAt fills p. A file of an fs.FS may report its end along with its last byte.
func readAt(file io.ReaderAt, p []byte, offset int64) error {
	if n, err := file.ReadAt(p, offset); n < len(p) {
		return err
	}
	return nil
}

// hashEnds returns a hash of both ends of a file's first bytes, and the start itself.
func hashEnds(file io.ReaderAt, size int64) (endsHash uint64, start []byte, err error) {
	ends := make([]byte, min(size, 2*endSize))
	half := len(ends)
	if size > 2*endSize {
		half = endSize
		err = readAt(file, ends[half:], size-endSize)
	}
	if err == nil {
		err = readAt(file, ends[:half], 0)
	}
	return xxhash.Sum64(ends), ends[:half], err
}

// Snapshots makes all the tables of one statement see a file alike. The zero value is ready.
type Snapshots struct {
	folder string
	first  map[string]*File
}

// ExpectGrowth has checksums kept of every file from now on, and reports whether that is a change.
func (s *Snapshots) ExpectGrowth() (changed bool) {
	for _, f := range s.first {
		changed = !f.snapshot.mayGrow.Swap(true) || changed
	}
	return changed
}

// Share gives a file the identity and length of the first with its path.
func (s *Snapshots) Share(f *File) {
	if s == nil || f.IsPipe() || f.IsLeftOut() || f.immutable && f.reader.Info().Private { // followed files may share a path
		return
	}
	if s.first == nil {
		s.first = map[string]*File{}
		s.folder, _ = os.Getwd() // without it, only relative and absolute spellings stay apart
	}
	path := filepath.Clean(f.Path)
	if f.immutable {
		path = f.Path
	} else if !filepath.IsAbs(path) {
		path = filepath.Join(s.folder, path)
	}
	if first := s.first[path]; first != nil {
		f.Size, f.content, f.snapshot = first.Size, first.content, first.snapshot
		if f.immutable && f.reader.Info().Version != first.reader.Info().Version {
			f.reader = first.reader
		}
	} else {
		s.first[path] = f
	}
}

// Unfinished reports whether the file has grown by more of the line that its
// Size ends in. Every pass gets the answer that the first one got.
func (f *File) Unfinished() bool {
	if f.IsPipe() {
		return false
	}
	f.snapshot.deciding.Do(func() { f.snapshot.unfinished = f.lineGoesOn() })
	return f.snapshot.unfinished
}

func (f *File) lineGoesOn() bool {
	if f.immutable {
		return false
	}
	handle, err := f.OpenHandle()
	if err != nil {
		return false
	}
	defer handle.Close()
	var next [1]byte
	n, _ := handle.raw.ReadAt(next[:], f.Size)
	return n == 1 && next[0] != '\n' && next[0] != '\r'
}

// finished returns the file's whole text without a line that is still being
// written. If none is yet, it leaves the question open for the first scan.
func (f *File) finished(text []byte) []byte {
	if end := bytes.LastIndexAny(text, "\r\n") + 1; end < len(text) && !f.IsPipe() && f.lineGoesOn() && f.Unfinished() {
		return text[:end]
	}
	return text
}
