package source

import (
	"github.com/mrql/mrql/formats"
	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/records"
	"github.com/mrql/mrql/formats/temporary"
)

// CodecTypes lists the types that a table holds in interfaces, so that it can be sent to a cluster.
func CodecTypes() []any {
	types := append(records.CodecTypes(), Series{}, (*temporary.Dataset)(nil))
	for _, entry := range formats.Registry {
		types = append(types, entry.CodecTypes()...)
	}
	return types
}

// Extents says how the table's files can be cut into input splits.
func (t *Table) Extents() []format.Extent {
	if dataset, ok := t.Dataset.(format.Splittable); ok {
		return format.InArchives(dataset.Extents(), t.Inputs)
	}
	extents := make([]format.Extent, len(t.Files))
	for i, file := range t.Files {
		extents[i].Size = file.Size
	}
	return format.InArchives(extents, t.Inputs)
}

// Tell passes on the warnings of a scan that was done in input splits.
func (t *Table) Tell(warnings Warnings) { warnings.Tell(t.notice) }

// Boundaries returns an inference job that only finds where records end, for a table whose input splits have left bytes Unused.
func (t *Table) Boundaries() format.InferenceJob { return t.Dataset.(records.Dataset).Boundaries() }

// RecordsSpanLines reports whether an input split may start inside a record, which only Boundaries can tell.
func (t *Table) RecordsSpanLines() bool {
	dataset, ok := t.Dataset.(records.Dataset)
	return ok && dataset.Carries()
}

// fixedSplitSize is that of Hadoop's splits of local files.
const fixedSplitSize = 32 << 20

// FixedSplits cuts a split into those that depend only on the files: each is a file, or a range of a large one.
func FixedSplits(extents []format.Extent, whole InputSplit) (splits []InputSplit) {
	if whole.To > 0 {
		return []InputSplit{whole}
	}
	const mostPerFile = 1 << 16
	for _, file := range format.Listed(whole.Files, len(extents)) {
		splits = append(splits, format.InputSplits(extents, []int{file}, max(fixedSplitSize, extents[file].Size/mostPerFile))...)
	}
	return splits
}
