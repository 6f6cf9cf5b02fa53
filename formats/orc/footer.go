package orc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/input"
)

const (
	magic = "ORC"
	// maxStripeRows keeps sums of rows far from overflow.
	maxStripeRows = 1 << 36
	// A chunk's header has 23 bits for its length.
	defaultChunkSize, maxChunkSize = 256 << 10, 1 << 23
)

var (
	errBadFooter = damaged("its footer cannot be decoded")
	errNoEnd     = errors.New("it is truncated, or still being written: it does not end as ORC does")
)

func damaged(fault string, args ...any) error {
	return fmt.Errorf("the ORC data is damaged: "+fault, args...)
}

// file is one ORC file, as its footer describes it.
type file struct {
	*input.File
	Codec     codec
	ChunkSize int   // the most that a chunk gives
	Stride    int64 // the rows of each entry of a row index; 0 without one
	ByJava    bool  // Apache's Java library wrote it
	Version   int64 // of that library's writer, which counts the bugs that were fixed
	Hybrid    bool  // dates before 15 October 1582 are Julian
	Stripes   []stripe
	Fields    []*node         // its own columns
	Places    format.FieldMap // of the Fields in the dataset
	size      int             // about how many bytes all this takes
}

type stripe struct {
	First, Rows int64
	// The streams lie from Start to FooterAt.
	Start, FooterAt, End int64
	Statistics           []message // for each of the file's Fields, or nil
}

func openFile(ctx context.Context, in *input.File, rebaseMode string) (*file, error) {
	r, err := in.OpenRandom(ctx)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	f := &file{File: in}
	if err := f.readTail(&source{file: f, open: r}); err != nil {
		return nil, in.WrapError(err)
	}
	if rebaseMode != "" {
		f.Hybrid = rebaseMode == format.LegacyMode
	}
	return f, nil
}

// readPostScript returns the one part that is never compressed, and where it starts.
func readPostScript(r *input.Random) (_ message, at int64, _ error) {
	if err := r.RefuseOthers(input.ORC); err != nil {
		return nil, 0, err
	}
	start, end := make([]byte, min(r.Size(), int64(len(magic)))), make([]byte, min(r.Size(), 256))
	if len(start) == 0 {
		return nil, 0, errors.New("it is empty")
	}
	if err := readAt(r, start, 0); err != nil {
		return nil, 0, err
	}
	if string(start) != magic {
		return nil, 0, errors.New("it is not an ORC file")
	}
	if err := readAt(r, end, r.Size()-int64(len(end))); err != nil {
		return nil, 0, err
	}
	size := int(end[len(end)-1])
	if size >= len(end) {
		return nil, 0, errNoEnd
	}
	script := message(end[len(end)-1-size : len(end)-1])
	// Hive 0.11 did not repeat the magic.
	if again := script.part(8000); !script.valid() || !script.has(1) || again != nil && string(again) != magic {
		return nil, 0, errNoEnd
	}
	return script, r.Size() - 1 - int64(size), nil
}

func (f *file) readTail(s *source) error {
	script, scriptAt, err := readPostScript(s.open)
	if err != nil {
		return err
	}
	footerAt := scriptAt - script.count(1)
	metadataAt, chunkSize := footerAt-script.count(5), cmp.Or(script.count(3), defaultChunkSize)
	switch version := script.counts(4); {
	case metadataAt < int64(len(magic)):
		return errNoEnd
	case len(version) > 1 && version[0] > 0:
		return fmt.Errorf("mrql cannot read version %d.%d of ORC", version[0], version[1])
	case script.count(2) > int64(lastCodec):
		return fmt.Errorf("mrql cannot read the ORC compression with the number %d", script.count(2))
	}
	f.Codec, f.ChunkSize, f.Version = codec(script.count(2)), int(min(chunkSize, maxChunkSize)), script.count(6)
	footer, err := s.message(footerAt, scriptAt, true)
	switch {
	case err != nil:
		return err
	case footer.has(10):
		return errors.New("it is encrypted, which mrql cannot read")
	}
	const julianGregorian = 1
	f.Stride, f.ByJava = footer.count(8), footer.count(9) == 0
	f.Hybrid = footer.count(11) == julianGregorian || footer.count(11) == 0 && f.ByJava
	if f.Fields, err = readSchema(footer.parts(4)); err != nil {
		return err
	}
	metadata, err := s.message(metadataAt, footerAt, false)
	if err == nil {
		err = f.readStripes(footer, metadata.parts(1), metadataAt)
	}
	const nodeSize, stripeSize = 200, 24 // for each node
	f.size = cap(footer) + cap(metadata) + len(footer.parts(4))*(nodeSize+len(f.Stripes)*stripeSize)
	f.weigh(footer.parts(7), footer.count(6))
	return err
}

func (f *file) readStripes(footer message, statistics []message, limit int64) error {
	entries, rows, end := footer.parts(3), int64(0), int64(len(magic))
	for i, entry := range entries {
		s := stripe{First: rows, Rows: entry.count(5), Start: entry.count(1)}
		s.FooterAt = s.Start + entry.count(2) + entry.count(3)
		s.End = s.FooterAt + entry.count(4)
		if !entry.valid() || s.Start < end || s.End > limit || s.Rows > maxStripeRows {
			return damaged("the footer's entry for stripe %d makes no sense", i+1)
		}
		if len(statistics) == len(entries) {
			s.Statistics = f.ofFields(statistics[i].parts(1))
		}
		if rows, end = rows+s.Rows, s.End; s.Rows > 0 {
			f.Stripes = append(f.Stripes, s)
		}
	}
	switch {
	case rows != footer.count(6):
		return damaged("its footer counts %d rows, and its stripes %d", footer.count(6), rows)
	case end != limit && !f.isTransactional(): // those may keep the footers of earlier commits
		return damaged("its footer leaves out %d bytes, as it would if several files were joined into one", limit-end)
	}
	return nil
}

// ofFields picks the statistics of the file's own columns from those of all nodes.
func (f *file) ofFields(all []message) (picked []message) {
	for _, n := range f.Fields {
		if n.ID >= len(all) {
			return nil
		}
		picked = append(picked, all[n.ID])
	}
	return picked
}

// isTransactional reports whether the rows are the events of a Hive table that has transactions.
func (f *file) isTransactional() bool {
	return slices.EqualFunc(f.Fields, []string{"operation", "originalTransaction", "bucket", "rowId", "currentTransaction", "row"},
		func(n *node, name string) bool { return strings.EqualFold(n.Name, name) })
}

// column returns the node of one of the dataset's columns, or nil if the file lacks it.
func (f *file) column(column int) *node {
	if field := f.Places.Field(column); field >= 0 {
		return f.Fields[field]
	}
	return nil
}
