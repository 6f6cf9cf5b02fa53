package input

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/cespare/xxhash/v2"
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

const (
	// markSize bytes at each end of a file tell one that has grown from one that was written anew.
	markSize = 4 << 10
	// An append sets the time before the length, which gets this long to follow.
	appendPatience = 100 * time.Millisecond
)

// A snapshot is a file as a statement first found it.
type snapshot struct {
	info fs.FileInfo
	mark uint64

	deciding   sync.Once
	unfinished bool
}

// takeSnapshot fixes the identity and length of a file that was listed, and reports whether it has a length.
func (f *File) takeSnapshot(listed fs.FileInfo) (sized bool, err error) {
	disk, err := f.OpenDisk()
	if err != nil {
		return false, err
	}
	defer disk.Close()
	info, err := disk.handle.Stat()
	switch {
	case err != nil:
		return false, err
	case !os.SameFile(listed, info):
		return false, errReplaced
	case info.Size() == 0:
		// The files of /proc claim to be empty, and can only be read through.
		if n, _ := disk.handle.Read(make([]byte, 1)); n > 0 {
			if info, err = disk.handle.Stat(); err != nil || info.Size() == 0 {
				return false, err
			}
		}
	}
	mark, start, err := markOf(disk.handle, info.Size())
	if errors.Is(err, io.EOF) {
		err = errShrunk
	}
	f.Size, f.codec, f.snapshot = info.Size(), codecOf(f.Path, start), &snapshot{info: info, mark: mark}
	return true, err
}

// markOf returns a hash of both ends of a file's first bytes, and the start itself.
func markOf(file io.ReaderAt, size int64) (mark uint64, start []byte, err error) {
	ends := make([]byte, min(size, 2*markSize))
	half := len(ends)
	if size > 2*markSize {
		half = markSize
		_, err = file.ReadAt(ends[half:], size-markSize)
	}
	if err == nil {
		_, err = file.ReadAt(ends[:half], 0)
	}
	return xxhash.Sum64(ends), ends[:half], err
}

// Snapshots makes all the tables of one statement see a file alike. The zero value is ready.
type Snapshots struct {
	folder string
	first  map[string]*File
}

// Share gives a file the identity and length of the first with its path.
func (s *Snapshots) Share(f *File) {
	if s == nil || f.IsPipe() {
		return
	}
	if s.first == nil {
		s.first = map[string]*File{}
		s.folder, _ = os.Getwd() // without it, only relative and absolute spellings stay apart
	}
	path := filepath.Clean(f.Path)
	if !filepath.IsAbs(path) {
		path = filepath.Join(s.folder, path)
	}
	if first := s.first[path]; first != nil {
		f.Size, f.codec, f.snapshot = first.Size, first.codec, first.snapshot
	} else {
		s.first[path] = f
	}
}

// Disk is an open file that gives the bytes of its snapshot, or else an error.
type Disk struct {
	file   *File
	handle *os.File
}

// OpenDisk opens a file that is no pipe. The caller names the file in any error, with Fault.
func (f *File) OpenDisk() (*Disk, error) {
	handle, err := os.Open(f.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errVanished
	}
	if err != nil {
		return nil, err
	}
	return &Disk{f, handle}, nil
}

// Close releases the file.
func (d *Disk) Close() {
	_ = d.handle.Close() // it was only read
}

// ReadAt reads bytes within the file's Size.
func (d *Disk) ReadAt(p []byte, offset int64) (int, error) {
	if d.file.BeforeRead != nil {
		if err := d.file.BeforeRead(); err != nil {
			return 0, err
		}
	}
	_, err := d.handle.ReadAt(p, offset)
	// Only a check after the read vouches for it.
	if err == nil || errors.Is(err, io.EOF) {
		err = d.check(err != nil)
	}
	if err != nil {
		return 0, err
	}
	return len(p), nil
}

// check returns an error unless the file is as it was, or has only grown.
func (d *Disk) check(fellShort bool) error {
	was := d.file.snapshot
	for waited := time.Duration(0); ; waited += time.Millisecond {
		now, err := d.handle.Stat()
		switch {
		case err != nil:
			return err
		case !os.SameFile(was.info, now):
			return errReplaced
		case fellShort || now.Size() < d.file.Size:
			return errShrunk
		case now.Size() > d.file.Size:
			return d.checkMark()
		case now.ModTime().Equal(was.info.ModTime()):
			return nil
		case waited >= appendPatience:
			return errRewritten
		}
		time.Sleep(time.Millisecond)
	}
}

func (d *Disk) checkMark() error {
	mark, _, err := markOf(d.handle, d.file.Size)
	if errors.Is(err, io.EOF) || err == nil && mark != d.file.snapshot.mark {
		return errRewritten
	}
	return err
}

// Unfinished reports whether the file has grown by more of the line that its
// Size ends in. Every pass gets the answer that the first one got.
func (f *File) Unfinished() bool {
	if f.IsPipe() {
		return false
	}
	f.snapshot.deciding.Do(func() {
		var next [1]byte
		disk, err := f.OpenDisk()
		if err != nil {
			return
		}
		defer disk.Close()
		n, _ := disk.handle.ReadAt(next[:], f.Size)
		f.snapshot.unfinished = n == 1 && next[0] != '\n' && next[0] != '\r'
	})
	return f.snapshot.unfinished
}
