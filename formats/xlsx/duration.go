package xlsx

import (
	"context"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/infer"
	"github.com/mrql/mrql/internal/values/calendar"
	"github.com/mrql/mrql/vector"
)

func isInterval(text []byte) bool {
	_, ok := calendar.ParseInterval(text)
	return ok
}

// typeDurations makes some columns of text INTERVAL, unless one of their cells is none.
func (d *dataset) typeDurations(ctx context.Context, columns map[int]bool) error {
	var intervals vector.Vector
	for _, t := range d.Tables {
		if len(columns) == 0 {
			break
		}
		columnOf := make([]int, len(t.Places))
		for column, field := range t.Fields.All() {
			columnOf[field] = column
		}
		_, err := t.eachColumn(ctx, false, func(cells *columnCells) {
			column := columnOf[cells.field]
			if !columns[column] {
				return
			}
			d.Readings[column].Convert(cells.Vector, &cells.Texts, nil)
			if row := convertDurations(&intervals, cells.Vector); row >= 0 {
				c := &d.Schema[column]
				c.Mostly, c.Example = vector.Interval, &infer.Example{Path: t.File.Path, Place: cells.place(row), Text: string(cells.Text(row))}
				delete(columns, column)
			}
		})
		if err != nil {
			return err
		}
	}
	for column := range columns {
		d.Schema[column] = format.Column{Name: d.Schema[column].Name, Type: vector.Interval.Type()}
	}
	return nil
}

// convertDurations returns the first row that is none, or -1.
func convertDurations(dst, texts *vector.Vector) int {
	dst.Reset(vector.Interval.Type(), texts.Len())
	for row := range texts.Len() {
		if interval, ok := calendar.ParseInterval(texts.Text(row)); ok && !texts.IsNull(row) {
			dst.SetInterval(row, interval)
		} else if texts.IsNull(row) || infer.LookOf(texts.Text(row)) == infer.Blank {
			dst.SetNull(row)
		} else {
			return row
		}
	}
	return -1
}
