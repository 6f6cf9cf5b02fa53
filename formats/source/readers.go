package source

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mrql/mrql/formats/csv"
	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/input"
	"github.com/mrql/mrql/formats/json"
	"github.com/mrql/mrql/formats/lines"
	"github.com/mrql/mrql/formats/logs"
	"github.com/mrql/mrql/formats/parquet"
	"github.com/mrql/mrql/formats/xlsx"
	"github.com/mrql/mrql/internal/suggest"
	"github.com/mrql/mrql/vector"
)

// reader is a format as SQL calls it.
type reader struct {
	name       string
	parameters []string // after the path
	extensions []string
	open       func(context.Context, format.Call) (format.Dataset, error)
}

// hadoopPart stands for the extension of a file such as part-r-00000, which has none.
const hadoopPart = "part"

// readers has an entry for each format. Standard input and files without an extension are CSV, unless they hold JSON.
var readers = []*reader{
	{name: "read_csv", extensions: []string{".csv", ".tsv", ".tab", ".psv", ".dat", ".data", ""}, open: csv.Open},
	{name: "read_parquet", extensions: []string{".parquet", ".parq", ".pq"}, open: parquet.Open},
	{name: "read_json", extensions: []string{".json", ".jsonl", ".ndjson", ".geojson"}, open: json.Open},
	{name: "read_xlsx", extensions: []string{".xlsx", ".xlsm"}, open: xlsx.Open},
	{name: "read_lines", extensions: []string{".txt", ".log"}, open: lines.Open},
	{name: "read_pairs", extensions: []string{hadoopPart}, open: lines.OpenPairs},
	{name: "read_regex", parameters: []string{"pattern"}, open: logs.OpenRegex},
	{name: "read_access_log", open: logs.OpenAccess},
}

// Readers returns the names of the table functions that Open knows.
func Readers() []string {
	names := make([]string, len(readers))
	for i, r := range readers {
		names[i] = r.name
	}
	return names
}

func chooseReader(name string, files []entry) (*reader, error) {
	if name != "" {
		if i := slices.Index(Readers(), strings.ToLower(name)); i >= 0 {
			return readers[i], nil
		}
		if nearest := suggest.Nearest(name, Readers()); nearest != "" {
			return nil, fmt.Errorf("there is no reader %s; did you mean %s?", format.Printable(name), nearest)
		}
		return nil, fmt.Errorf("there is no reader %s; there are %s", format.Printable(name), strings.Join(Readers(), ", "))
	}
	var chosen *reader
	for _, file := range files {
		extension := extensionOf(file.path)
		i := slices.IndexFunc(readers, func(r *reader) bool { return slices.Contains(r.extensions, extension) })
		switch {
		case i < 0:
			return nil, fmt.Errorf("the extension of %s is not that of a known format; pass the path to one of %s",
				format.Literal(file.path), strings.Join(Readers(), ", "))
		case chosen != nil && chosen != readers[i]:
			return nil, fmt.Errorf("the files are a mix of formats: %s is for %s and %s for %s; narrow the path, or name a reader",
				format.Literal(files[0].path), chosen.name, format.Literal(file.path), readers[i].name)
		}
		chosen = readers[i]
	}
	return chosen, nil
}

// byContent returns the reader of Parquet or JSON instead of the chosen one if no name tells the format and the first file holds that.
func byContent(ctx context.Context, chosen *reader, files []*input.File) (*reader, error) {
	if slices.ContainsFunc(files, func(file *input.File) bool { return extensionOf(file.Path) != "" }) {
		return chosen, nil
	}
	if parquet.Recognize(ctx, files[0]) {
		return chooseReader("read_parquet", nil)
	}
	if isJSON, err := json.Recognize(ctx, files[0]); !isJSON {
		return chosen, err
	}
	return chooseReader("read_json", nil)
}

func extensionOf(path string) string {
	extension := input.Extension(path)
	name, _, _ := strings.Cut(filepath.Base(path), ".")
	prefix := strings.TrimRight(name, "0123456789")
	if extension == "" && prefix != name && slices.Contains([]string{"part-r-", "part-m-", "part-"}, prefix) {
		return hadoopPart
	}
	return extension
}

func (r *reader) arguments(values []vector.Value) ([]string, error) {
	var texts []string
	for _, value := range values {
		if text, ok := (Option{Value: value}).Text(); ok {
			texts = append(texts, text)
		}
	}
	if len(values) != len(r.parameters) || len(texts) != len(values) {
		return nil, fmt.Errorf("%s takes the strings (%s), and then only options written name => value",
			r.name, strings.Join(append([]string{"path"}, r.parameters...), ", "))
	}
	return texts, nil
}
