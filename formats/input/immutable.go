package input

import (
	"cmp"
	"errors"
	"io/fs"

	"github.com/mrql/mrql/storage"
)

// detectContent finds an immutable file's content, unless that is known. It waits for
// the sample, since a pass of its own over many files would fetch each start once more.
func (f *File) detectContent() error {
	if !f.undetected {
		return nil
	}
	handle, err := f.openHandle(storage.Sampling)
	if err != nil {
		return f.WrapError(err)
	}
	defer handle.Close()
	start := make([]byte, min(f.Size, startSize))
	if _, err := handle.readImmutable(start, 0); err != nil {
		return f.WrapError(err)
	}
	f.undetected = false
	f.noteStart(start, 0)
	return nil
}

// IsRemote reports whether each read of the file is a request to a server.
func (f *File) IsRemote() bool {
	if a := f.Archive(); a != nil {
		return a.File.IsRemote() && !a.Compressed
	}
	return f.immutable && !f.IsLeftOut()
}

// LeastRead returns how many bytes are worth a read of their own, to a reader
// that holds that many for each of its columns. It is 0 for a file on disk.
func (f *File) LeastRead() int {
	const most, share = 4 << 20, 512
	if !f.IsRemote() {
		return 0
	}
	return int(min(cmp.Or(f.Memory/share, most), most))
}

// readImmutable leaves it to the store to notice a change, and reports that as for any other file.
func (h *Handle) readImmutable(p []byte, offset int64) (int, error) {
	switch err := readAt(h.raw, p, offset); {
	case errors.Is(err, storage.ErrChanged):
		return 0, errReplaced
	case errors.Is(err, fs.ErrNotExist):
		return 0, errVanished
	case err != nil:
		return 0, &fs.PathError{Op: "read", Path: h.file.Path, Err: err}
	}
	h.file.record(p, offset)
	return len(p), nil
}

// LeftOut returns an empty stand-in for an immutable file that no scan is going to read.
func LeftOut(reader storage.Reader) *File {
	return &File{Path: reader.Info().Path, reader: leftOut{reader}, immutable: true, snapshot: new(snapshot)}
}

type leftOut struct{ storage.Reader }

func (leftOut) Close() {}

// IsLeftOut reports whether the file is such a stand-in.
func (f *File) IsLeftOut() bool {
	_, is := f.reader.(leftOut)
	return is
}
