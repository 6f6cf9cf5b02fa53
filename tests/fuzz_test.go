package tests

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/mrql/mrql"
	"github.com/mrql/mrql/functions/reference"
	"github.com/mrql/mrql/internal/testing/testenv"
	"github.com/mrql/mrql/parser"
)

// A fuzzWorld is the input files and the queries of one file of testdata/queries.
type fuzzWorld struct {
	files   map[string]string
	stdin   string
	queries []string
	folder  string // holds the files for the scripts that write nothing
}

func fuzzWorlds(f *testing.F) (worlds []*fuzzWorld) {
	paths, _ := filepath.Glob("../testdata/queries/*.txt")
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		w := &fuzzWorld{files: map[string]string{}, folder: f.TempDir()}
		for _, block := range strings.Split(string(text), "\n== ")[1:] {
			title, body, _ := strings.Cut(strings.TrimRight(block, "\n")+"\n", "\n")
			switch name, isFile := strings.CutPrefix(title, "file "); {
			case title == "stdin":
				w.stdin = body
			case !isFile:
				query, _, _ := strings.Cut(body, "----\n")
				w.queries = append(w.queries, query)
			case !strings.HasSuffix(name, ".gz") && !strings.HasSuffix(name, " quoted"):
				w.files[name] = body
			}
		}
		worlds = append(worlds, w)
	}
	return worlds
}

// FuzzScript takes any text as SQL.
func FuzzScript(f *testing.F) {
	worlds := fuzzWorlds(f)
	for i, w := range worlds {
		for n := 0; n < len(w.queries); n += testenv.Pick(25, 1) {
			f.Add(uint8(i), w.queries[n])
		}
	}
	f.Add(uint8(0), "SELECT 1 AS k, 2 AS n PARTITION BY k INTO '\xffarts/'; FROM '\xffarts/'")
	f.Fuzz(func(t *testing.T, world uint8, script string) { worlds[int(world)%len(worlds)].try(t, script) })
}

var (
	fuzzWord = regexp.MustCompile(`'[^']*'|"[^"]*"|[\w.]+|[-+*/%<>=!|:]+|\S`)
	// fuzzValues lie at the edges of their types.
	fuzzValues = []string{
		"NULL", "0", "1", "-1", "2", "0.0", "0.5", "1e308", "'nan'::DOUBLE", "-0e0", "9223372036854775807", "(-9223372036854775807 - 1)",
		"99999999999999999999999999999999999999", "0.00000000000000000000000000000000000001", "''", "'a'", "'é😀'", "'%'", "'(a)|'", "true",
		"DATE '0001-01-01'", "DATE '9999-12-31'", "TIMESTAMP '9999-12-31 23:59:59.999999'", "INTERVAL 1 MONTH", "INTERVAL 2000000000 DAY",
		`'{"a":[1,null]}'::JSON`, "(SELECT NULL)", "(SELECT 1 WHERE false)", "count(*)", "row_number() OVER ()",
	}
)

// FuzzEdits changes the words of a query, which gets past the parser far more often than changing its bytes.
func FuzzEdits(f *testing.F) {
	worlds := fuzzWorlds(f)
	examples := &fuzzWorld{folder: f.TempDir()}
	for _, section := range reference.Sections() {
		for _, doc := range section.Docs() {
			examples.queries = append(examples.queries, "SELECT "+doc.Example+" FROM "+reference.ExampleTable)
		}
	}
	worlds = append(worlds, examples, examples, examples)
	for seed := range testenv.Pick[uint64](20, 100) {
		f.Add(strconv.FormatUint(seed, 10))
	}
	f.Fuzz(func(t *testing.T, seed string) {
		var key [32]byte
		for i := range len(seed) {
			key[i%len(key)] += seed[i]
		}
		r := rand.New(rand.NewChaCha8(key))
		w := worlds[r.IntN(len(worlds))]
		for range 20 {
			if script := w.edit(r); fuzzParses(script) {
				w.try(t, script)
				return
			}
		}
	})
}

func fuzzParses(script string) bool {
	_, err := parser.Parse(script)
	return err == nil
}

func (w *fuzzWorld) edit(r *rand.Rand) string {
	pick := func() []string { return fuzzWord.FindAllString(w.queries[r.IntN(len(w.queries))], -1) }
	words := pick()
	for range 1 + r.IntN(3) {
		other := append(pick(), "")
		at, from := r.IntN(len(words)+1), r.IntN(len(other))
		next, value := min(at+1, len(words)), fuzzValues[r.IntN(len(fuzzValues))]
		switch r.IntN(8) {
		case 0, 1, 2:
			words = slices.Replace(words, at, next, value)
		case 3:
			words = slices.Replace(words, at, next, other[from])
		case 4:
			words = slices.Replace(words, at, min(at+r.IntN(6), len(words)), other[from:min(from+r.IntN(12), len(other))]...)
		case 5:
			words = slices.Concat(words[:at], other[from:])
		case 6:
			words = slices.Replace(words, at, next, "("+strings.Join(other, " ")+")")
		default:
			forms := []string{"SELECT DISTINCT * FROM (%s)", "WITH w AS (%s) FROM w a NATURAL FULL JOIN w b", "(%s) EXCEPT ALL (%[1]s LIMIT 1)", "SUMMARIZE (%s)"}
			words = fuzzWord.FindAllString(fmt.Sprintf(forms[r.IntN(len(forms))], strings.Join(words, " ")), -1)
		}
	}
	return strings.Join(words, " ")
}

// FuzzFile takes any text as a file.
func FuzzFile(f *testing.F) {
	readers := []string{
		"read_csv('f')", "read_json('f')", "read_pairs('f')", "read_access_log('f')", "read_log('f')", "read_fixed('f')",
		"read_csv('f', ignore_errors => true, null_padding => true)", "read_json('f', ignore_errors => true)",
	}
	worlds := fuzzWorlds(f)
	for _, w := range testenv.Pick(worlds[:8], worlds) {
		for _, name := range slices.Sorted(maps.Keys(w.files)) {
			f.Add(uint8(strings.Count(name, ".json")), w.files[name])
		}
	}
	f.Fuzz(func(t *testing.T, reader uint8, content string) {
		w := &fuzzWorld{files: map[string]string{"f": content}, folder: t.TempDir()}
		w.try(t, "FROM "+readers[int(reader)%len(readers)])
	})
}

// fuzzPaths returns the paths that a syntax tree reads and writes. One that is computed counts as the root.
func fuzzPaths(v reflect.Value) (read, written []string) {
	var children []reflect.Value
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		children = append(children, v.Elem())
	case reflect.Slice:
		for i := range v.Len() {
			children = append(children, v.Index(i))
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if v.Type().Field(i).IsExported() {
				children = append(children, v.Field(i))
			}
		}
		switch node := v.Interface().(type) {
		case parser.Into:
			written = append(written, node.Path)
		case parser.TablePath:
			read = append(read, node.Path)
		case parser.TableName:
			read = append(read, node.Name)
		case parser.TableCall:
			for _, argument := range node.Args[:min(len(node.Args), 1)] {
				items := []parser.Expr{argument}
				if list, ok := argument.(*parser.List); ok {
					items = list.Items
				}
				for _, item := range items {
					path := "/"
					if literal, ok := item.(*parser.Literal); ok {
						path = literal.Text
					}
					read = append(read, path)
				}
			}
		}
	default:
	}
	for _, child := range children {
		r, w := fuzzPaths(child)
		read, written = append(read, r...), append(written, w...)
	}
	return read, written
}

// fuzzVaries matches what may differ from run to run.
var fuzzVaries = regexp.MustCompile(`(?i)explain|now|current_|today|localtime|approx_`)

// try runs a script under every Tuning, unless it names a path outside its folder.
func (w *fuzzWorld) try(t *testing.T, script string) {
	statements, err := parser.Parse(script)
	if err != nil {
		_ = (&mrql.ScriptError{Script: script, Err: err}).Report()
		return
	}
	read, written := fuzzPaths(reflect.ValueOf(statements))
	if slices.ContainsFunc(append(read, written...), func(path string) bool {
		return !filepath.IsLocal(path) || strings.Contains(path, "..") || path[0] == '~'
	}) {
		return
	}
	leavesNoGoroutine(t)
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Second)
	defer cancel()
	var first string
	for i, tuning := range Tunings {
		folder := w.folder
		if len(written) > 0 {
			folder = t.TempDir()
		}
		if entries, _ := os.ReadDir(folder); len(entries) == 0 {
			for name, content := range w.files {
				putFile(t, filepath.Join(folder, name), content)
			}
		}
		t.Chdir(folder)
		printed := new(fuzzOutput)
		out, _ := mrql.NewTextOutput(printed, "csv")
		// Never with AllowCommands: the seeds have TRANSFORM, and an edited command could do anything.
		err := runInto(ctx, out, mrql.Options{Stdin: strings.NewReader(w.stdin)}, tuning, script)
		if failure, ok := errors.AsType[*mrql.ScriptError](err); ok && strings.Contains(failure.Report(), "internal error: ") {
			t.Fatalf("%s\n%s: %v", script, tuning.Name, err)
		}
		if ctx.Err() != nil || errors.Is(err, errFuzzOutput) || err != nil && strings.Contains(err.Error(), "--memory") {
			return
		}
		// Which of two errors comes first may vary, and so may the order of rows.
		got := "an error"
		if err == nil {
			got = strings.Join(slices.Sorted(strings.Lines(printed.String())), "")
		}
		if err == nil && len(written) > 0 {
			noError(t, filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
				got += path + "\n"
				return err
			}))
		}
		if i == 0 {
			first = got
		} else if got != first && !fuzzVaries.MatchString(script) {
			t.Fatalf("%s\ngives by default\n%s\nbut with %s (error %v)\n%s", script, first, tuning.Name, err, got)
		}
	}
}

var errFuzzOutput = errors.New("too much output")

type fuzzOutput struct{ strings.Builder }

func (o *fuzzOutput) Write(p []byte) (int, error) {
	if o.Len()+len(p) > 1<<20 {
		return 0, errFuzzOutput
	}
	return o.Builder.Write(p)
}
