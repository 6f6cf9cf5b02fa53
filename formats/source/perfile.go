package source

import (
	"slices"
	"strings"

	"github.com/mrql/mrql/formats/cells"
	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/internal/hive"
	"github.com/mrql/mrql/vector"
)

// addPerFile adds a column with a value for each file, unless its name is taken.
func (t *Table) addPerFile(column Column, values *vector.Vector) {
	if !slices.ContainsFunc(t.Columns, func(other Column) bool { return strings.EqualFold(other.Name, column.Name) }) {
		column.Type, column.PerFile = values.Type, true
		t.Columns, t.fileValues = append(t.Columns, column), append(t.fileValues, values)
	}
}

func (t *Table) addFilename() {
	var paths []string
	for _, file := range t.Files {
		paths = append(paths, file.Path)
	}
	t.addPerFile(Column{Name: "filename", Hidden: true}, cells.TextsOf(paths...).Vector)
}

// folderColumn is the values that folders give to one name.
type folderColumn struct {
	name   string
	values []string
	given  []bool
}

func (t *Table) addFolderColumns(files []entry) {
	var columns []folderColumn
	for file, entry := range files {
		for _, folder := range entry.folders {
			name, value, null, ok := hive.Parse(folder)
			if !ok {
				continue
			}
			i := slices.IndexFunc(columns, func(c folderColumn) bool { return strings.EqualFold(c.name, name) })
			if i < 0 {
				i, columns = len(columns), append(columns, folderColumn{name, make([]string, len(files)), make([]bool, len(files))})
			}
			columns[i].values[file], columns[i].given[file] = value, !null
		}
	}
	for _, c := range columns {
		column, values := t.typeFolders(c)
		t.addPerFile(column, values)
	}
}

// typeFolders gives folders' values a type if SQL would have spelled them all so.
func (t *Table) typeFolders(c folderColumn) (Column, *vector.Vector) {
	texts := cells.TextsOf(c.values...)
	for file, given := range c.given {
		if !given {
			texts.SetNull(file)
		}
	}
	var evidence cells.Evidence
	rules := new(cells.Rules)
	evidence.Observe(texts, rules, func(file int) cells.Place { return cells.Place{File: file} })
	verdict := evidence.Decide(c.name, rules, nil, true)
	column := Column{Name: c.name}
	if example := verdict.Example; example != nil {
		column.Example = &format.Cell{File: t.Files[example.File].Path, Column: c.name, Text: example.Text}
	}
	if verdict.Type.Kind == vector.Varchar || verdict.Dressed {
		return column, texts.Vector
	}
	values := new(vector.Vector)
	verdict.Convert(values, texts, func(int) bool { return true })
	spellings := map[string]string{}
	for file, given := range c.given {
		if !given {
			continue
		}
		// A folder has its own way to say NULL, so NA and the empty string are text.
		if values.IsNull(file) {
			return column, texts.Vector
		}
		// The partitions 1.1 and 1.10 were written from text, and must stay two.
		value := string(values.AppendText(nil, file))
		if other, seen := spellings[value]; seen && other != c.values[file] && verdict.Type.Kind.IsNumber() {
			return column, texts.Vector
		}
		spellings[value] = c.values[file]
	}
	return column, values
}
