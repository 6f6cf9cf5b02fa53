package source

import (
	"fmt"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/vector"
)

// checkWidth refuses a scan of more columns than there is memory for.
func (t *Table) checkWidth(width int) error {
	const columnSize = 4 << 10 // in the plan and in each step that it passes, apart from its values
	if len(t.Inputs) == 0 {
		return nil
	}
	if err := t.Inputs[0].CheckColumns("reading", width, columnSize); err != nil {
		return fmt.Errorf("%s: %w; give that, or select fewer", t.Name, err)
	}
	return nil
}

// widthOf returns the number of vectors that a scan fills for each row.
func (t *Table) widthOf(options ScanOptions) int {
	width := len(options.Texts)
	for column := range options.UsedColumns().In(format.FieldMap{Count: len(t.Columns)}) {
		width += widthOf(options.Projections[column].Narrow(t.Columns[column].Type))
	}
	return width
}

func widthOf(t vector.Type) (width int) {
	if t.Kind == vector.Struct {
		for _, field := range t.All() {
			width += widthOf(field.Type)
		}
	}
	return width + 1
}
