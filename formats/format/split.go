package format

import (
	"context"
	"slices"

	"github.com/mrql/mrql/formats/input"
	"github.com/mrql/mrql/internal/messages/plural"
)

// InputSplit is the share of a dataset that one task of a cluster reads: some whole
// files, or the records that start within a range of one file.
type InputSplit struct {
	Files    []int // nil for all
	From, To int64 // To is 0 for whole files
	// Speculative says that From may lie inside a record. A fault then goes without
	// its line, which would take reading all that comes before it.
	Speculative bool
	// Growing says that more may follow the file's last byte. A line without its end, or a record
	// that may go on, is then left Unused. It is only for a range of an Extent with Lines.
	Growing bool
	// Resumes says that what lies before From has been read as if the file ended there. More lines of its last event are then skipped with a notice.
	Resumes bool
}

// Extent is the size of a file, and whether a InputSplit may be a range of it.
type Extent struct {
	Size       int64
	Splittable bool
	Lines      bool // and such a range may be Growing
	// Follows says that the task that reads the file before it should read this one too.
	Follows bool
}

// InArchives adjusts the extents of files so that no two tasks decompress the same bytes of an archive.
func InArchives(extents []Extent, files []*input.File) []Extent {
	for i := 0; i < len(files) && len(files) == len(extents); i++ {
		if a := files[i].Archive(); a != nil {
			extents[i].Splittable = extents[i].Splittable && !a.Compressed && !files[i].IsZipped()
			extents[i].Lines = false // a member does not grow
			extents[i].Follows = a.Compressed && i > 0 && files[i-1].Archive() == a
		}
	}
	return extents
}

// Splittable is a Dataset of which some files can be read in ranges.
type Splittable interface {
	Extents() []Extent
}

// InputSplits shares out the listed files, or all if that is nil, in splits of about a size.
func InputSplits(extents []Extent, files []int, size int64) (splits []InputSplit) {
	// A small file costs more than its bytes, most of all in an object store.
	const leastCost = 256 << 10
	room := int64(0) // in the last split
	add := func(file int) {
		e := extents[file]
		if ranges := (e.Size + size/2) / size; e.Splittable && ranges > 1 {
			step := (e.Size + ranges - 1) / ranges
			for from := int64(0); from < e.Size; from += step {
				splits = append(splits, InputSplit{Files: []int{file}, From: from, To: min(from+step, e.Size)})
			}
			room = 0
			return
		}
		cost := max(e.Size, leastCost)
		if room < cost/2 && !e.Follows || splits == nil || splits[len(splits)-1].To > 0 {
			splits, room = append(splits, InputSplit{}), size
		}
		last := &splits[len(splits)-1]
		last.Files, room = append(last.Files, file), room-cost
	}
	for _, file := range Listed(files, len(extents)) {
		add(file)
	}
	return splits
}

// Warnings is what a scan has to tell when it ends.
type Warnings struct {
	Notices      []string
	Skipped      int // malformed rows
	FirstSkipped string
	// Unused is the number of bytes before the end of a range at which the next
	// must start, since a record crosses that end.
	Unused int64
}

// Add appends the warnings of a later split.
func (r *Warnings) Add(later Warnings) {
	const ofOneFile = 64 // a notice names its file, so only the latest can come again
	if r.Skipped == 0 {
		r.FirstSkipped = later.FirstSkipped
	}
	for _, notice := range later.Notices {
		if !slices.Contains(r.Notices[max(len(r.Notices)-ofOneFile, 0):], notice) {
			r.Notices = append(r.Notices, notice)
		}
	}
	r.Skipped += later.Skipped
}

// Tell passes the warnings to the user.
func (r *Warnings) Tell(notice func(string)) {
	for _, text := range r.Notices {
		notice(text)
	}
	if r.Skipped > 0 {
		notice("skipped " + plural.Count(r.Skipped, "malformed row") + "; the first is " + r.FirstSkipped)
	}
}

// InferenceJob is a reading of a whole dataset to settle its types, which can be done in input splits.
type InferenceJob interface {
	Splittable
	// Observe returns what the part that options choose holds.
	Observe(ctx context.Context, options ScanOptions) (findings any, err error)
	// Merge adds later findings to some, and returns them.
	Merge(findings, later any) any
}

// InferenceRunner has an InferenceJob done elsewhere, and returns the findings of its input splits.
type InferenceRunner func(ctx context.Context, job InferenceJob, workers int) ([]any, error)

// RunInference returns the findings of an InferenceJob. A nil InferenceRunner does it here, with some workers.
func (d InferenceRunner) RunInference(ctx context.Context, inferenceJob InferenceJob, workers int) ([]any, error) {
	if d != nil {
		return d(ctx, inferenceJob, workers)
	}
	findings, err := inferenceJob.Observe(ctx, ScanOptions{Replay: true, Workers: workers, Warnings: new(Warnings)})
	return []any{findings}, err
}
