package input

import (
	"cmp"
	"errors"
	"io/fs"

	"github.com/mrql/mrql/internal/s3"
)

// Object returns an object in S3 as a file.
func Object(object *s3.Reader) (*File, error) {
	f := &File{Path: object.URL, Size: object.Size, object: object, snapshot: &snapshot{time: object.Time}}
	start := make([]byte, min(f.Size, longestMagic))
	if _, err := f.readObject(start, 0, s3.Sampling); err != nil {
		object.Close()
		return nil, f.Fault(err)
	}
	f.codec = codecOf(f.Path, start)
	return f, nil
}

// LeastRead returns how many bytes are worth a read of their own, to a reader
// that holds that many for each of its columns. It is 0 for a file on disk.
func (f *File) LeastRead() int {
	const most, share = 4 << 20, 512
	if f.object == nil {
		return 0
	}
	return int(min(cmp.Or(f.Memory/share, most), most))
}

// readObject fails as a read from disk would.
func (f *File) readObject(p []byte, offset int64, access s3.Access) (int, error) {
	switch err := f.object.ReadAt(p, offset, access); {
	case errors.Is(err, s3.ErrChanged):
		return 0, errReplaced
	case errors.Is(err, s3.ErrNoObject):
		return 0, errVanished
	case err != nil:
		return 0, &fs.PathError{Op: "read", Path: f.Path, Err: err}
	}
	return len(p), nil
}
