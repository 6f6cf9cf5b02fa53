package input

import (
	"github.com/mrql/mrql/internal/spill"
	"github.com/mrql/mrql/internal/system/tempfile"
)

// Overflow keeps the middle of a record whose end is still being looked for. It
// uses the disk if it can, so that a record that never ends takes little memory.
type Overflow struct {
	file  *File
	spool spool
	held  []byte // what came after the disk refused
}

// NewOverflow returns an empty Overflow, which the caller must Close.
func (f *File) NewOverflow() *Overflow { return &Overflow{file: f} }

// Len returns the number of bytes.
func (o *Overflow) Len() int { return int(o.spool.size) + len(o.held) }

// Add copies some bytes.
func (o *Overflow) Add(data []byte) {
	if o.held != nil || o.spool.add(data, o.file.TempDir) != nil {
		o.held = append(o.held, data...)
	}
}

// MoveTo appends the bytes to dst, and closes o.
func (o *Overflow) MoveTo(dst []byte) ([]byte, error) {
	defer o.Close()
	start := len(dst)
	dst = append(dst, make([]byte, o.spool.size)...)
	for at := 0; start+at < len(dst); {
		n, err := o.spool.read(dst[start+at:], int64(at))
		if at += n; err != nil {
			return nil, o.file.WrapError(err)
		}
	}
	return append(dst, o.held...), nil
}

// Close empties o, which may be used again.
func (o *Overflow) Close() {
	_ = o.spool.close() // nothing in it is wanted
	o.held = nil
}

// NewSpillFile makes a temporary file for what a reader cannot hold.
func (f *File) NewSpillFile() (spill.File, error) { return tempfile.Create(f.TempDir) }
