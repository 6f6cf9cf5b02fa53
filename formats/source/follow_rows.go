package source

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/mrql/mrql/formats/follow"
	"github.com/mrql/mrql/formats/input"
)

// IsFollowed reports whether the table's rows come from a Follower's files.
func (t *Table) IsFollowed() bool { return t.follower != nil }

// KeepTypes has the table open from now on with the types that it has needed so far. Rows that have been given out are not read again, so they would not widen them.
func (t *Table) KeepTypes() { t.follower.inferred[t.Name] = t.inferred }

// restoreTypes is the other half of KeepTypes.
func (t *Table) restoreTypes(ctx context.Context) (err error) {
	if t.follower != nil && len(t.follower.inferred[t.Name]) > 0 {
		_, err = t.InferSchema(ctx, t.follower.inferred[t.Name], 1)
	}
	return err
}

// checkFollowed notes whether a query's scan reads lines that it has had before, and refuses that if they are gone.
func (t *Table) checkFollowed(options ScanOptions) error {
	if t.follower == nil || options.Sample {
		return nil
	}
	// An audit of CSV may read the whole file at any time.
	if !options.Resumes || t.Format == "csv" {
		t.follower.needsOld.Store(true)
	}
	for _, file := range t.Inputs {
		if !options.Resumes && file.Gap().To > 0 {
			return file.WrapError(follow.ErrDropped)
		}
	}
	return nil
}

// DropRead frees the copies of the lines that each of some scans has read, unless a later refresh may need them.
func (f *Follower) DropRead(scans []Offsets) {
	for _, columns := range f.inferred {
		if len(columns) > 0 {
			return
		}
	}
	least := map[string]int64{}
	for _, offsets := range scans {
		for id, at := range offsets {
			if other, seen := least[id]; !seen || at.bytes < other {
				least[id] = at.bytes
			}
		}
	}
	for _, p := range f.paths {
		if p.files != nil && !f.needsOld.Load() {
			p.files.DropBefore(least)
		}
	}
}

// Offsets say how far each file of a followed table has been read.
type Offsets map[string]offset

type offset struct{ bytes, rows int64 }

// A SplitReader takes the rows of a split after the first few, and returns how many it has in all.
type SplitReader func(split InputSplit, skip int64, warnings *Warnings) (rows int64, err error)

// LastRecordWait is how long a file must be quiet for a record that may go on, such as an event with a stack trace, to be whole.
const LastRecordWait = 300 * time.Millisecond

// ReadNew reads what some files, or all if that is nil, have beyond some offsets. It returns the offsets after that.
func (t *Table) ReadNew(files []int, before Offsets, read SplitReader) (_ Offsets, err error) {
	after, extents := Offsets{}, t.Extents()
	for i, file := range t.Inputs {
		id := fmt.Sprint(file.Path, file.Size, file.Modified().UnixNano(), file.Version())
		if file.AppendOnly != nil {
			id = file.AppendOnly.ID
		}
		at := before[id]
		switch _, listed := slices.BinarySearch(files, i); {
		case at.bytes == file.Size || files != nil && !listed:
		case file.AppendOnly != nil && extents[i].Lines:
			at.bytes, err = t.readNewLines(i, at.bytes, read)
		default: // it can only be read from its start
			at.bytes = file.Size
			at.rows, err = read(InputSplit{Files: []int{i}}, at.rows, new(Warnings))
		}
		if after[id] = at; err != nil {
			return nil, err
		}
	}
	return after, nil
}

func (t *Table) readNewLines(file int, from int64, read SplitReader) (end int64, err error) {
	var warnings Warnings
	split := InputSplit{Files: []int{file}, From: from, To: t.Files[file].Size, Growing: true, Resumes: true}
	if _, err = read(split, 0, &warnings); err != nil || warnings.Unused == 0 {
		return split.To, err
	}
	split.From, split.Growing = split.To-warnings.Unused, false
	goesOn := !t.follower.HasEnded()
	if goesOn && time.Since(t.Inputs[file].Modified()).Abs() < LastRecordWait {
		t.follower.Held = true
		return split.From, nil
	}
	if _, err = read(split, 0, new(Warnings)); goesOn && errors.Is(err, input.ErrCutShort) {
		return split.From, nil
	}
	return split.To, err
}
