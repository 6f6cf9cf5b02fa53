package format

import (
	"context"
	"fmt"
)

// Piece is the share of a dataset that one task of a cluster reads: some whole
// files, or the records that start within a range of one file.
type Piece struct {
	Files    []int // nil for all
	From, To int64 // To is 0 for whole files
	// Doubted says that From may lie inside a record. A fault then goes without
	// its line, which would take reading all that comes before it.
	Doubted bool
}

// Extent is the size of a file, and whether a Piece may be a range of it.
type Extent struct {
	Size     int64
	Cuttable bool
}

// Cuttable is a Dataset of which some files can be read in ranges.
type Cuttable interface {
	Extents() []Extent
}

// Pieces shares out the listed files, or all if that is nil, in pieces of about a size.
func Pieces(extents []Extent, files []int, size int64) (pieces []Piece) {
	// A small file costs more than its bytes, most of all in an object store.
	const leastCost = 256 << 10
	room := int64(0) // in the last piece
	add := func(file int) {
		e := extents[file]
		if ranges := (e.Size + size/2) / size; e.Cuttable && ranges > 1 {
			step := (e.Size + ranges - 1) / ranges
			for from := int64(0); from < e.Size; from += step {
				pieces = append(pieces, Piece{Files: []int{file}, From: from, To: min(from+step, e.Size)})
			}
			room = 0
			return
		}
		cost := max(e.Size, leastCost)
		if room < cost/2 {
			pieces, room = append(pieces, Piece{}), size
		}
		last := &pieces[len(pieces)-1]
		last.Files, room = append(last.Files, file), room-cost
	}
	for _, file := range files {
		add(file)
	}
	for file := 0; files == nil && file < len(extents); file++ {
		add(file)
	}
	return pieces
}

// Remarks is what a scan has to tell when it ends.
type Remarks struct {
	Notices      []string
	Skipped      int // malformed rows
	FirstSkipped string
	// Unused is the number of bytes before the end of a range at which the next
	// must start, since a record crosses that end.
	Unused int64
}

// Add appends the remarks of a later piece.
func (r *Remarks) Add(later Remarks) {
	if r.Skipped == 0 {
		r.FirstSkipped = later.FirstSkipped
	}
	r.Notices, r.Skipped = append(r.Notices, later.Notices...), r.Skipped+later.Skipped
}

// Tell passes the remarks to the user.
func (r *Remarks) Tell(notice func(string)) {
	for _, text := range r.Notices {
		notice(text)
	}
	if r.Skipped == 1 {
		notice("skipped 1 malformed row; the first is " + r.FirstSkipped)
	} else if r.Skipped > 1 {
		notice(fmt.Sprintf("skipped %d malformed rows; the first is %s", r.Skipped, r.FirstSkipped))
	}
}

// Inquiry is a reading of a whole dataset to settle its types, which can be done in pieces.
type Inquiry interface {
	Cuttable
	// Observe returns what the part that options choose holds.
	Observe(ctx context.Context, options ScanOptions) (findings any, err error)
}

// Delegate has an Inquiry done elsewhere, and returns the findings of its pieces.
type Delegate func(context.Context, Inquiry) ([]any, error)

// Inquire returns the findings of an Inquiry. A nil Delegate does it here, with some workers.
func (d Delegate) Inquire(ctx context.Context, inquiry Inquiry, workers int) ([]any, error) {
	if d != nil {
		return d(ctx, inquiry)
	}
	findings, err := inquiry.Observe(ctx, ScanOptions{Replay: true, Workers: workers, Remarks: new(Remarks)})
	return []any{findings}, err
}
