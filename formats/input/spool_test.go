package input

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"testing"
)

func TestCopyOfAPipeIsChecked(t *testing.T) {
	data := make([]byte, keptInMemory+5*pipeReadSize+7)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data) // it cannot fail
	for name, damage := range map[string]func(*os.File) error{
		"cut short": func(f *os.File) error { return f.Truncate(spoolBlock) },
		"changed": func(f *os.File) error {
			_, err := f.WriteAt([]byte("damage"), 3*spoolBlock+1)
			return err
		},
	} {
		s := NewStream(io.MultiReader(bytes.NewReader(data[:keptInMemory+9]), bytes.NewReader(data[keptInMemory+9:])), t.TempDir())
		read := func() ([]byte, error) { return io.ReadAll(&cursor{ctx: t.Context(), stream: s, keep: true}) }
		for range 2 {
			if got, err := read(); err != nil || !bytes.Equal(got, data) {
				t.Fatalf("read %d bytes of %d: %v", len(got), len(data), err)
			}
		}
		if err := damage(s.spool.file); err != nil {
			t.Fatal(err)
		}
		if _, err := read(); !errors.Is(err, errSpoolDamaged) {
			t.Errorf("%s: got the error %v", name, err)
		}
		if err := s.Close(); err != nil {
			t.Error(err)
		}
	}
}
