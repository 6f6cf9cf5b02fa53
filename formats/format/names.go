package format

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/vector"
)

// MaxColumns is the most columns that a table may have.
const MaxColumns = 100_000

// ErrTooManyColumns is the error for more.
var ErrTooManyColumns = errors.New("there are more columns than the limit of " + strconv.Itoa(MaxColumns))

// PositionalName returns the name of a column that has none.
func PositionalName(i int) string { return "column" + strconv.Itoa(i) }

// DistinctNames fills in empty names and numbers repeated ones. Case is ignored,
// and a name that the file has is never taken for a made-up one.
func DistinctNames(names []string) []string {
	taken := make(map[string]bool, len(names))
	result := make([]string, len(names))
	for i, name := range names {
		if key := strings.ToLower(name); name != "" && !taken[key] {
			result[i], taken[key] = name, true
		}
	}
	repeats := map[string]int{}
	for i, name := range names {
		if result[i] != "" {
			continue
		}
		if name == "" {
			name = PositionalName(i)
		}
		for result[i] = name; taken[strings.ToLower(result[i])]; {
			repeats[name]++
			result[i] = name + "_" + strconv.Itoa(repeats[name])
		}
		taken[strings.ToLower(result[i])] = true
	}
	return result
}

// DistinctColumns numbers repeated names, for a format whose names must differ.
func DistinctColumns(columns []vector.Column) []vector.Column {
	columns = slices.Clone(columns)
	for i, name := range DistinctNames(lists.Map(columns, func(c vector.Column) string { return c.Name })) {
		columns[i].Name = name
	}
	return columns
}
