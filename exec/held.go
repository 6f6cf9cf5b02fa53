package exec

import (
	"github.com/mrql/mrql/internal/spill"
	"github.com/mrql/mrql/vector"
)

// heldChunks keeps copies of chunks until they may be written. An encoded one is stored as a single text.
type heldChunks struct {
	store  *spill.Store
	writer *spill.Writer
	chunks []heldChunk
}

type heldChunk struct {
	Chunk   // without its rows or text
	encoded bool
	block   spill.Block
}

func (h *heldChunks) add(c *Chunk) (err error) {
	held, rows := heldChunk{Chunk: Chunk{Partition: c.Partition, Len: c.Len}, encoded: c.Rows == nil}, c.Rows
	if held.encoded {
		text := &vector.Vector{Type: vector.Varchar.Type(), Spans: []vector.Span{{End: uint32(len(c.Text))}}, Data: c.Text}
		rows = &vector.Batch{Columns: []*vector.Vector{text}, Len: 1}
	}
	held.block, err = h.writer.Keep(rows)
	h.chunks = append(h.chunks, held)
	return err
}

func (h *heldChunks) release(write func(*Chunk) error) error {
	var reader spill.Reader
	for _, held := range h.chunks {
		rows, err := reader.Read(held.block)
		if err != nil {
			return err
		}
		if held.Rows = rows; held.encoded {
			held.Rows, held.Text = nil, rows.Columns[0].Text(0)
		}
		if err := write(&held.Chunk); err != nil {
			return err
		}
		h.store.Free(spill.List{held.block})
	}
	h.chunks = nil
	h.writer.Close()
	return nil
}
