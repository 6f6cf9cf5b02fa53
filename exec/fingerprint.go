package exec

import (
	"crypto/sha256"

	"github.com/mrql/mrql/formats/input"
	"github.com/mrql/mrql/internal/codec"
	"github.com/mrql/mrql/plan"
)

// Fingerprint identifies a task, or a part of one, across the processes and runs of one build.
type Fingerprint [sha256.Size]byte

// A Fingerprinter hashes the encoding of tasks: their stages and inputs, their tables as they were opened, and their input ranges.
// A file is its path, size, time of change, and its version or the hash of its ends.
// What cannot be sent to a cluster, such as a pipe or a Go function, has no fingerprint.
type Fingerprinter struct {
	codec *codec.Codec
	known map[any]Fingerprint // of stages and inputs, which many tasks share
}

// NewFingerprinter returns a Fingerprinter for the tasks of one job.
func NewFingerprinter() *Fingerprinter {
	f := &Fingerprinter{NewCodec(), map[any]Fingerprint{}}
	codec.Via(f.codec, func(s *plan.Stage) (Fingerprint, error) { return f.shared(s) }, nil)
	codec.Via(f.codec, func(in *plan.Input) (Fingerprint, error) { return f.shared(in) }, nil)
	codec.Via(f.codec, func(file *input.File) (input.Portable, error) {
		portable, err := file.Portable()
		portable.Memory, portable.MayGrow = 0, false
		return portable, err
	}, nil)
	return f
}

// Task returns the fingerprint of a task. Where an Executor keeps its blocks is no part of it.
func (f *Fingerprinter) Task(t Task) (Fingerprint, error) {
	t.Shuffle, t.Size = 0, 0
	return f.of(&t)
}

func (f *Fingerprinter) of(pointer any) (Fingerprint, error) {
	data, err := f.codec.Pack(pointer)
	return sha256.Sum256(data), err
}

func (f *Fingerprinter) shared(pointer any) (sum Fingerprint, err error) {
	sum, ok := f.known[pointer]
	if !ok {
		if sum, err = f.of(pointer); err == nil {
			f.known[pointer] = sum
		}
	}
	return sum, err
}
