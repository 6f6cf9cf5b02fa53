package source

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/mrql/mrql/formats/infer"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/storage/hive"
	"github.com/mrql/mrql/vector"
)

// addPerFile adds a column with a value for each file, unless its name is taken.
func (t *Table) addPerFile(column Column, values, texts *vector.Vector) {
	if !slices.ContainsFunc(t.Columns, func(other Column) bool { return strings.EqualFold(other.Name, column.Name) }) {
		column.Type, column.PerFile = values.Type, true
		t.Columns, t.FileValues, t.FileTexts = append(t.Columns, column), append(t.FileValues, values), append(t.FileTexts, texts)
	}
}

func (t *Table) addFilename(name string, hidden bool) {
	paths := lists.Map(t.Files, func(f File) string { return f.Path })
	t.addPerFile(Column{Name: name, Hidden: hidden, Profile: infer.Profile{Known: true}}, infer.TextsOf(paths...).Vector, nil)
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
			// Only mrql spells empty text so. In the files of any other program it is a value.
			if strings.HasSuffix(folder, hive.Empty) && !null && value == "" && !strings.HasPrefix(filepath.Base(entry.path), "part-r-") {
				value = hive.Empty
			}
			i := slices.IndexFunc(columns, func(c folderColumn) bool { return strings.EqualFold(c.name, name) })
			if i < 0 {
				i, columns = len(columns), append(columns, folderColumn{name, make([]string, len(files)), make([]bool, len(files))})
			}
			columns[i].values[file], columns[i].given[file] = value, !null
		}
	}
	for _, c := range columns {
		t.addPerFile(t.typeFolders(c))
	}
}

// typeFolders gives folders' values a type, if that keeps them all and keeps them apart.
func (t *Table) typeFolders(c folderColumn) (_ Column, values, written *vector.Vector) {
	texts := infer.TextsOf(c.values...)
	for file, given := range c.given {
		if !given {
			texts.SetNull(file)
		}
	}
	if t.common.foldersAsText || slices.ContainsFunc(t.common.textFolders, func(name string) bool { return strings.EqualFold(name, c.name) }) {
		return Column{Name: c.name, Profile: infer.Profile{Known: true}}, texts.Vector, texts.Vector
	}
	var evidence infer.Evidence
	rules := &infer.Rules{Zone: t.Zone}
	evidence.Observe(texts, rules, 0, func(file int) infer.Place { return infer.Place{File: file} })
	verdict, values := evidence.Decide(rules, nil, true), texts.Vector
	if verdict.Type.Kind != vector.Varchar {
		values = new(vector.Vector)
		verdict.Convert(values, texts, func(int) bool { return true })
	}
	if verdict.Type.Kind != vector.Varchar && (evidence.IsFormatted() || !c.isKeptBy(values)) {
		verdict, values = evidence.DecideText(rules, true), texts.Vector
	}
	for _, example := range verdict.Examples() {
		example.Path = t.Files[example.File].Path
	}
	return Column{Name: c.name, Profile: verdict.Profile}, values, texts.Vector
}

// isKeptBy reports whether some values stand for the folders one to one. A folder has its
// own way to say NULL, so NA is text, and so are 1.1 beside 1.10, and true beside TRUE.
func (c folderColumn) isKeptBy(values *vector.Vector) bool {
	spellings := map[vector.Value]string{}
	for file, given := range c.given {
		if !given {
			continue
		}
		value := values.Value(file)
		if other, seen := spellings[value]; value.Null || seen && other != c.values[file] {
			return false
		}
		spellings[value] = c.values[file]
	}
	return true
}
