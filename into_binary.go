package mrql

import (
	"bufio"
	"cmp"
	"encoding/gob"
	"fmt"
	"io"
	"math"
	"os"

	"github.com/mrql/mrql/exec"
	"github.com/mrql/mrql/plan"
	"github.com/mrql/mrql/vector"
)

// writeBinary runs a plan into Parquet files or workbooks.
func (q *query) writeBinary(p *plan.Plan, options exec.Options, w *partWriter) error {
	w.tables = w.format.Tables(w.columns, options.Workers, q.options.TempDir)
	run := func(write func(*exec.Chunk) error) error {
		return q.execute(p, options, exec.Sink{Write: func(c *exec.Chunk) error {
			return write(&exec.Chunk{Partition: c.Partition, Len: c.Len, Rows: &vector.Batch{Columns: c.Rows.Pick(nil, w.places), Len: c.Len}})
		}})
	}
	observe := w.tables.Observer()
	if observe == nil {
		return run(w.write)
	}
	// The schema depends on every value, so the rows wait in a file until it is known.
	spool, err := newSpool(q.options.TempDir)
	if err != nil {
		return err
	}
	defer spool.close()
	err = run(func(c *exec.Chunk) error {
		observe(c.Rows)
		return spool.add(c)
	})
	for err == nil && spool.chunks > 0 {
		var c *exec.Chunk
		if c, err = spool.next(); err == nil {
			err = cmp.Or(q.ctx.Err(), w.write(c))
		}
	}
	return err
}

// A spool keeps chunks in a temporary file, to give them back in order once all are in.
type spool struct {
	file    *os.File
	buffer  *bufio.Writer
	encoder *gob.Encoder
	decoder *gob.Decoder
	chunks  int // yet to be given back
}

func newSpool(tempDir string) (*spool, error) {
	file, err := os.CreateTemp(tempDir, "mrql-result-")
	if err != nil {
		return nil, spoolError(err)
	}
	_ = os.Remove(file.Name()) // close tries again
	buffer := bufio.NewWriter(file)
	return &spool{file: file, buffer: buffer, encoder: gob.NewEncoder(buffer)}, nil
}

func (s *spool) add(c *exec.Chunk) error {
	s.chunks++
	// A copy has only its own rows' text.
	return spoolError(s.encoder.Encode(exec.Chunk{Partition: c.Partition, Len: c.Len, Rows: c.Rows.Clone()}))
}

func (s *spool) next() (*exec.Chunk, error) {
	if s.decoder == nil {
		if err := s.buffer.Flush(); err != nil {
			return nil, spoolError(err)
		}
		s.decoder = gob.NewDecoder(io.NewSectionReader(s.file, 0, math.MaxInt64))
	}
	s.chunks--
	c := new(exec.Chunk)
	return c, spoolError(s.decoder.Decode(c))
}

func (s *spool) close() {
	_ = s.file.Close()           // nothing in it is needed any more
	_ = os.Remove(s.file.Name()) // needed only where an open file cannot be unlinked
}

func spoolError(err error) error {
	if err != nil {
		return fmt.Errorf("cannot keep the result in a temporary file: %w", err)
	}
	return nil
}
