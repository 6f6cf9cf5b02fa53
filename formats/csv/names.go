package csv

import (
	"strconv"
	"strings"

	"github.com/mrql/mrql/formats/format"
)

func positionalName(i int) string { return "column" + strconv.Itoa(i) }

// distinct fills in empty names and numbers repeated ones. Case is ignored,
// and a name that the file has is never taken for a made-up one.
func distinct(names []string) []string {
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
			name = positionalName(i)
		}
		for result[i] = name; taken[strings.ToLower(result[i])]; {
			repeats[name]++
			result[i] = name + "_" + strconv.Itoa(repeats[name])
		}
		taken[strings.ToLower(result[i])] = true
	}
	return result
}

// columnSet is the columns of several files, in the order in which they first appear.
type columnSet struct {
	columns []format.Column
	index   map[string]int
}

// add takes a file's names, and returns the file's field for each column so far, or -1.
func (c *columnSet) add(names []string) (fields []int) {
	if c.index == nil {
		c.index = make(map[string]int, len(names))
	}
	for range c.columns {
		fields = append(fields, -1)
	}
	for field, name := range names {
		key := strings.ToLower(name)
		if column, known := c.index[key]; known {
			fields[column] = field
		} else {
			c.index[key], c.columns, fields = len(c.columns), append(c.columns, format.Column{Name: name}), append(fields, field)
		}
	}
	return fields
}
