package source

import (
	"fmt"

	"github.com/mrql/mrql/formats/format"
)

// Where returns a view of the table whose scans of some files (nil for all)
// may skip rows that fail a condition. Its Format tells how much is left.
func (t *Table) Where(files []int, conditions []format.Condition) *Table {
	grouped, ok := t.Dataset.(format.Grouped)
	if _, skips := t.Dataset.(format.Skipping); !ok && !skips || len(conditions) == 0 {
		return t
	}
	view := *t
	if view.Conditions = conditions; !ok {
		return &view
	}
	if read, all := grouped.RowGroups(ScanOptions{InputSplit: InputSplit{Files: files}, Conditions: conditions}); read < all {
		view.Format = fmt.Sprintf("%s, %d of %d row groups", t.Format, read, all)
	}
	return &view
}

// FilesWhere returns those of some files (nil for all) that a table's metadata does not rule out.
func (t *Table) FilesWhere(files []int, conditions []format.Condition) []int {
	if partitioned, ok := t.Dataset.(format.Partitioned); ok {
		return partitioned.FilesWhere(files, conditions)
	}
	return files
}
