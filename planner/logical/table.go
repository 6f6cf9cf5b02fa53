package logical

import (
	"slices"

	"github.com/mrql/mrql/formats/source"
)

// A Table is an open source, and what the latest plan does with it.
type Table struct {
	*source.Table
	Request         string   // identifies what was opened
	Paths           []string // as they were written
	Used            []int    // the columns that the plan reads
	NeedsAllColumns bool     // a key that the sample lacks would change the answer
	NeedsAllFields  []int    // the nested columns of which that is true
	NamesUsed       bool     // the query calls a column by its name in the header
	// SpelledOnce has the columns that were read whole, and found to spell no number in two ways.
	SpelledOnce []int
}

// HeaderInDoubt reports whether neither the files nor the query have shown that the first row holds names.
func (t *Table) HeaderInDoubt() bool {
	return len(t.Columns) > 0 && t.Columns[0].NameMayBeValue && !t.NamesUsed
}

// TellAssumptions tells the user what a finished plan takes for granted about the files.
func (t *Table) TellAssumptions() {
	var notices []string
	if t.HeaderInDoubt() {
		notices = append(notices, "the first row of "+t.Name+" may hold names or values, and was read as the header; header => false reads it as a row")
	}
	if t.OpenedFiles() < len(t.Files) && slices.ContainsFunc(t.Used, func(column int) bool { return column < t.DatasetColumns }) {
		notices = append(notices, "the columns and types of "+t.Name+" come from only the objects that are fetched, not from all its partitions")
	}
	t.Tell(source.Warnings{Notices: notices})
}

// IsInferred reports whether reading the whole table could change what is known of a column.
func (t *Table) IsInferred(column int) bool {
	if column == source.LateColumns {
		return t.MayGrow()
	}
	return t.Columns[column].Inferred || t.Columns[column].Provisional || slices.Contains(t.Verified, column) || t.HasSampledFields(column)
}
