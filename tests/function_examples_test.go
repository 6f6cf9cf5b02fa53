package tests

import (
	"slices"
	"strings"
	"testing"

	"github.com/mrql/mrql"
	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/functions/reference"
	"github.com/mrql/mrql/vector"
)

func TestEveryFunctionExample(t *testing.T) {
	for _, section := range reference.Sections() {
		for i, doc := range section.Docs() {
			query := "SELECT " + doc.Example
			if slices.ContainsFunc(section.Aggregates, func(f functions.Aggregate) bool { return f.Name == doc.Name }) {
				query += " FROM " + reference.ExampleTable
			}
			if len(section.Windows) > 0 {
				query += " FROM " + reference.ExampleTable + " ORDER BY id"
			}
			for _, tuning := range inTurn(Tunings, i) {
				var column firstColumn
				err := runInto(t.Context(), &column, mrql.Options{}, tuning, query)
				if got := strings.Join(column, ", "); err != nil || got != doc.Result {
					t.Errorf("%s: %s gives %s (error %v), want %s", tuning.Name, query, got, err, doc.Result)
					break
				}
			}
		}
	}
}

// firstColumn is an Output that keeps the text of each row's first value.
type firstColumn []string

func (*firstColumn) Start([]vector.Column) error { return nil }
func (*firstColumn) Partition(string) error      { return nil }
func (*firstColumn) Finish() error               { return nil }
func (*firstColumn) Plan([]string) error         { return nil }

func (c *firstColumn) Rows(rows *vector.Batch) error {
	for row := range rows.Len {
		text := "NULL"
		if v := rows.Columns[0]; !v.IsNull(row) {
			text = string(v.AppendText(nil, row))
		}
		*c = append(*c, text)
	}
	return nil
}
