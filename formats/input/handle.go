package input

import (
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"slices"
	"time"

	"github.com/mrql/mrql/storage"
)

// Handle is an open file that gives the bytes of its snapshot, or else an error.
type Handle struct {
	file  *File
	raw   storage.Handle
	fixed bool // its format cannot be appended to
}

// OpenHandle opens a file that is no pipe. The caller names the file in any error, with WrapError.
func (f *File) OpenHandle() (*Handle, error) { return f.openHandle(storage.Sequential) }

func (f *File) openHandle(access storage.Access) (*Handle, error) {
	raw, err := f.reader.Ranges(access)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errVanished
	}
	if err != nil {
		return nil, err
	}
	handle := &Handle{file: f, raw: raw, fixed: access == storage.Random}
	// With no identity to go by, the hash of its ends tells another file of the same length and time.
	if !f.immutable && f.snapshot != nil && f.snapshot.listed == nil {
		if err := handle.checkEnds(); err != nil {
			handle.Close()
			return nil, err
		}
	}
	return handle, nil
}

// Close releases the file.
func (h *Handle) Close() {
	_ = h.raw.Close() // it was only read
}

// ReadAt reads bytes within the file's Size.
func (h *Handle) ReadAt(p []byte, offset int64) (int, error) {
	if h.file.BeforeRead != nil {
		if err := h.file.BeforeRead(); err != nil {
			return 0, err
		}
	}
	if h.file.immutable {
		return h.readImmutable(p, offset)
	}
	err := readAt(h.raw, p, offset)
	// The check comes after the read, so that it also covers a change during it.
	if err == nil || errors.Is(err, io.EOF) {
		err = h.check(err != nil)
	}
	if err != nil {
		return 0, err
	}
	h.file.record(p, offset)
	if was := h.file.snapshot; was.mayGrow.Load() && !h.fixed && h.file.Size > 2*endSize {
		read := readSum{offset, uint32(len(p)), crc32.ChecksumIEEE(p)}
		was.mu.Lock()
		was.reads = append(was.reads, read)
		was.mu.Unlock()
	}
	return len(p), nil
}

// CheckReads returns an error if the file has grown, and no longer holds all that was read of it.
// Its time tells of any other edit, but not of one that came with an append.
func (f *File) CheckReads() error {
	if f.IsPipe() || !f.snapshot.grown.Load() {
		return nil
	}
	f.snapshot.mu.Lock()
	reads := slices.Clone(f.snapshot.reads)
	f.snapshot.mu.Unlock()
	handle, err := f.OpenHandle()
	if err != nil {
		return f.WrapError(err)
	}
	defer handle.Close()
	var buffer []byte
	for _, read := range reads {
		buffer = slices.Grow(buffer[:0], int(read.size))[:read.size]
		if err = readAt(handle.raw, buffer, read.offset); errors.Is(err, io.EOF) || err == nil && crc32.ChecksumIEEE(buffer) != read.sum {
			err = errRewritten
		}
		if err != nil {
			return f.WrapError(err)
		}
	}
	return nil
}

// check returns an error unless the file is as it was, or has only grown.
func (h *Handle) check(fellShort bool) error {
	was := h.file.snapshot
	for pause := time.Millisecond; ; pause *= 2 {
		now, err := h.raw.Stat()
		switch {
		case err != nil:
			return err
		case was.listed != nil && !was.listed.Info().SameFile(now):
			return errReplaced
		case fellShort || now.Size < h.file.Size:
			return errShrunk
		case now.Size > h.file.Size && h.fixed:
			return errRewritten
		case now.Size > h.file.Size && !was.mayGrow.Load():
			return ErrStartedGrowing
		case now.Size > h.file.Size:
			was.grown.Store(true)
			return h.checkEnds()
		case now.Time.Equal(was.time):
			return nil
		case pause > appendPatience:
			return errRewritten
		}
		time.Sleep(pause)
	}
}

func (h *Handle) checkEnds() error {
	endsHash, _, err := hashEnds(h.raw, h.file.Size)
	if errors.Is(err, io.EOF) || err == nil && endsHash != h.file.snapshot.endsHash {
		return errRewritten
	}
	return err
}
