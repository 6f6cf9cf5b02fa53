package logical

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mrql/mrql/formats/format"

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
	// NamesUsed says that the query calls a column by its name in the header, and NamesShown that it has * for them.
	NamesUsed, NamesShown bool
	// SpelledOnce has the columns that were read whole, and found to spell no number in two ways.
	SpelledOnce []int
}

// HeaderInDoubt reports whether neither the files nor the query have shown that the first row holds names.
func (t *Table) HeaderInDoubt() bool {
	return len(t.Columns) > 0 && t.Columns[0].NameMayBeValue && !t.NamesUsed
}

// CheckHeader refuses a query that would lose such a row unseen, unless it is in lower case, as names mostly are.
func (t *Table) CheckHeader() error {
	if !t.HeaderInDoubt() {
		return nil
	}
	doubt := fmt.Sprintf("the first row of %s may hold names or values", t.Name)
	if name := t.Columns[0].Name; !t.NamesShown && name != strings.ToLower(name) {
		return fmt.Errorf("%s; say header => true if %s names a column, and else header => false", doubt, format.Printable(t.Columns[0].Name))
	}
	t.Tell(source.Warnings{Notices: []string{doubt + ", and was read as the header; header => false reads it as a row"}})
	return nil
}

// IsInferred reports whether reading the whole table could change what is known of a column.
func (t *Table) IsInferred(column int) bool {
	if column == source.LateColumns {
		return t.MayGrow()
	}
	return t.Columns[column].Inferred || t.Columns[column].Provisional || slices.Contains(t.Verified, column) || t.HasSampledFields(column)
}
