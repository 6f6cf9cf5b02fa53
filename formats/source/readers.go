package source

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mrql/mrql/formats"
	"github.com/mrql/mrql/formats/csv"
	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/input"
	"github.com/mrql/mrql/formats/json"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/internal/messages/suggest"
	"github.com/mrql/mrql/vector"
)

// Readers returns the names of the table functions that Open knows.
func Readers() []string {
	return lists.Map(formats.Registry, func(r *formats.Entry) string { return r.Reader })
}

func readerNamed(name string) (*formats.Entry, error) {
	if i := slices.Index(Readers(), strings.ToLower(name)); i >= 0 {
		return formats.Registry[i], nil
	}
	if nearest := suggest.Nearest(name, Readers()); nearest != "" {
		return nil, fmt.Errorf("there is no reader %s; did you mean %s?", format.Printable(name), nearest)
	}
	return nil, fmt.Errorf("there is no reader %s; there are %s", format.Printable(name), strings.Join(Readers(), ", "))
}

// chooseReader goes by the first file's bytes, and for other text than JSON by the names.
// A reader refuses any later file of another kind when it comes to it, so none is fetched for this.
func chooseReader(ctx context.Context, files []*input.File) (*formats.Entry, error) {
	first := files[max(0, slices.IndexFunc(files, func(file *input.File) bool { return file.Size != 0 }))]
	content, err := first.Content(ctx)
	extension := extensionOf(first.Path)
	switch named := readerFor(extension); {
	case err != nil:
		return nil, err
	case readerOf(content) != nil:
		return readerOf(content), nil
	case content == input.Zip && named != nil && named.Reader == "read_xlsx":
		return readerNamed("read_xlsx")
	case named != nil && named.Reader != "read_csv" && named.Reader != "read_pairs":
		return byLogOrExtension(ctx, first, files)
	}
	// Hive's text may start with JSON, and Sqoop and old versions of Spark name its files as Hadoop does.
	if !first.IsPipe() && (extension == "" || extension == formats.HadoopPart) {
		head, _, err := first.Head(ctx, 4<<10)
		if key, _, isPair := bytes.Cut(head, []byte{'\t'}); err == nil && csv.StartsAsHiveText(head) && (extension == "" || !isPair || bytes.Contains(key, []byte{'\n'})) {
			return readerNamed("read_csv")
		}
	}
	isJSON, err := json.Recognize(ctx, first)
	// Against a name that says otherwise, it takes a whole record.
	if isJSON && extension != "" {
		_, _, err = first.Head(ctx, 64<<10)
		isJSON = first.HoldsObjects()
	}
	switch {
	case err != nil:
		return nil, err
	case isJSON:
		return readerNamed("read_json")
	}
	return byLogOrExtension(ctx, first, files)
}

func readerFor(extension string) *formats.Entry {
	if i := slices.IndexFunc(formats.Registry, func(r *formats.Entry) bool { return slices.Contains(r.Extensions, extension) }); i >= 0 {
		return formats.Registry[i]
	}
	return nil
}

func readerOf(content *input.Content) *formats.Entry {
	if i := slices.IndexFunc(formats.Registry, func(r *formats.Entry) bool { return content != nil && r.Content == content }); i >= 0 {
		return formats.Registry[i]
	}
	return nil
}

func byLogOrExtension(ctx context.Context, first *input.File, files []*input.File) (*formats.Entry, error) {
	if isLog, err := areUnnamedLogs(ctx, first, files); err != nil {
		return nil, err
	} else if isLog {
		return readerNamed("read_log")
	}
	return byExtension(ctx, files)
}

func byExtension(ctx context.Context, files []*input.File) (chosen *formats.Entry, err error) {
	for _, file := range files {
		switch r := readerFor(extensionOf(file.Path)); {
		case r == nil:
			err = fmt.Errorf("the extension of %s is not that of a known format; pass the path to one of %s",
				format.Literal(file.Path), strings.Join(Readers(), ", "))
		case chosen != nil && chosen != r:
			err = mixOfFormats(files[0], chosen.Reader, file, r.Reader)
		default:
			chosen = r
			continue
		}
		// It is of no use to name a reader for a file that none can read.
		if content, _ := file.Content(ctx); readerOf(content) == nil {
			_, _, refusal := file.Head(ctx, 1)
			err = cmp.Or(refusal, err)
		}
		return nil, err
	}
	return chosen, nil
}

// refuseJSON looks for JSON among files that were taken for CSV, and have been sampled.
func refuseJSON(files []*input.File) error {
	if i := slices.IndexFunc(files, (*input.File).HoldsObjects); i >= 0 {
		return mixOfFormats(files[0], "read_csv", files[i], "read_json")
	}
	return nil
}

func mixOfFormats(a *input.File, readerOfA string, b *input.File, readerOfB string) error {
	return fmt.Errorf("the files are a mix of formats: %s is for %s and %s for %s; narrow the path, or name a reader",
		format.Literal(a.Path), readerOfA, format.Literal(b.Path), readerOfB)
}

func extensionOf(path string) string {
	extension := input.Extension(path)
	name, _, _ := strings.Cut(filepath.Base(path), ".")
	prefix := strings.TrimRight(name, "0123456789")
	if extension == "" && prefix != name && slices.Contains([]string{"part-r-", "part-m-", "part-empty-", "part-"}, prefix) {
		return formats.HadoopPart
	}
	return extension
}

func readerArguments(r *formats.Entry, values []vector.Value) ([]string, error) {
	var texts []string
	for _, value := range values {
		if text, ok := (Option{Value: value}).Text(); ok {
			texts = append(texts, text)
		}
	}
	if len(values) != len(r.Parameters) || len(texts) != len(values) {
		return nil, fmt.Errorf("%s takes the strings (%s), and then only options written name => value",
			r.Reader, strings.Join(append([]string{"path"}, r.Parameters...), ", "))
	}
	return texts, nil
}
