package source

import "github.com/mrql/mrql/formats/format"

// Condition is a test of one column against constants, by which a scan may skip rows.
type Condition = format.Condition

// RowGroups returns how many row groups a scan would read, and how many its files have: 0 in most formats.
func (t *Table) RowGroups(options ScanOptions) (read, all int) {
	if grouped, ok := t.dataset.(format.Grouped); ok {
		return grouped.RowGroups(options)
	}
	return 0, 0
}
