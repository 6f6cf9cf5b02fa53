// Package source turns paths and options into a table that workers scan in parallel, in any file format.
package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/mrql/mrql/formats"
	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/infer"
	"github.com/mrql/mrql/formats/input"
	"github.com/mrql/mrql/internal/cache"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/internal/messages/redact"
	"github.com/mrql/mrql/internal/values/calendar"
	"github.com/mrql/mrql/storage"
	"github.com/mrql/mrql/storage/stores"
	"github.com/mrql/mrql/vector"
)

type (
	// Option is a constant, a list [a, b] or a struct {name: value}.
	Option = format.Option
	// Field is a named option, or one member of a struct.
	Field = format.Field
	// Column is a column of a table.
	Column = format.Column
	// TypeError reports a value that conflicts with an inferred type. InferSchema resolves it.
	TypeError = format.TypeError
	// ScanOptions says what a scan reads, and in what portions.
	ScanOptions = format.ScanOptions
	// InputSplit is the share of a table that one task of a cluster reads.
	InputSplit = format.InputSplit
	// Warnings is what a scan has to tell when it ends.
	Warnings = format.Warnings
	// CellText is a column that holds the cells of another, as they are written.
	CellText = format.CellText
	// Projection is the parts of a nested value that a query uses.
	Projection = format.Projection
	// Stream is input that arrives once, and can be replayed from a copy.
	Stream = input.Stream
	// Pipes lets several tables read one <(command). The zero value is ready.
	Pipes = input.Pipes
	// Snapshots makes all the tables of one statement see a file alike. The zero value is ready.
	Snapshots = input.Snapshots
)

// ErrStartedGrowing says that a file must be read again, after Snapshots.ExpectGrowth.
const ErrStartedGrowing = input.ErrStartedGrowing

// LateColumns stands in a list of columns for any that the sample lacks.
const LateColumns = format.LateColumns

// NewStream returns a stream of r's bytes that keeps its copy in tempDir.
func NewStream(r io.Reader, tempDir string) *Stream { return input.NewStream(r, tempDir) }

// Request is what a query's FROM asks for.
type Request struct {
	Reader    string         // such as read_csv, or empty to go by the files' content and extension
	Paths     []string       // files, globs and folders; "-" is standard input
	Args      []vector.Value // the arguments after the path
	Options   []Field
	UserTable string // in place of all these, a key of Env.UserTables
	Series    Series // or this, unless it is zero
}

// Env is what a table needs from its session.
type Env struct {
	Stores     stores.Set
	Streams    map[string]*Stream   // each stands in for the file of its name
	UserTables map[string]UserTable // by lower-case name

	Stdin   *Stream
	Pipes   *Pipes // nil if no two tables will name the same pipe
	NoPipes string // if set, the reason to refuse them, as in "cannot be read here"
	TempDir string
	// DefersFiles lets a table leave out files until the caller asks for them, with Want and WithWanted.
	DefersFiles bool
	Zone        calendar.Zone // the session's
	Notice      func(string)  // tells the user of lines that were passed over

	InferenceRunner format.InferenceRunner // infers schemas from all rows; nil to do so here
	Snapshots       *Snapshots             // nil if no two tables will name the same file
	Memory          int64                  // the query's limit, of which one record may take a part; 0 for none
	Workers         int
	Cache           cache.Store  // may be nil
	Follower        *Follower    // nil unless the files are being followed
	CacheRangeSize  int64        // lets tests make the ranges that it keeps small
	BeforeRead      func() error // lets tests fail a read from disk

	budget *input.Budget // of the table that is being opened
	inPart bool          // some of its files are left out, so the others must stay one each
}

// File is a file of a table.
type File struct {
	Path string
	Size int64 // -1 for a pipe
}

// Table is some files with one set of columns: theirs, then those of their
// name=value folders, then filename.
type Table struct {
	Name    string // the paths as the query gave them
	Format  string
	Columns []Column
	Files   []File
	Zone    calendar.Zone // of every instant in the columns
	// Conditions are set in a view that Where returns.
	Conditions []format.Condition
	// Verified lists the columns whose Profile a plan relies on beyond the sample.
	// A scan fails with a TypeError at a cell for which that does not hold.
	Verified []int

	Inputs         []*input.File
	Dataset        format.Dataset
	DatasetColumns int
	FileValues     []*vector.Vector      // for each later column, its value in each file
	FileTexts      []*vector.Vector      // and that as it is written
	Profiles       map[int]infer.Profile // of the text columns that the dataset has not looked at

	// For planning only.
	budget    *input.Budget    `codec:"-"`
	entries   []entry          `codec:"-"`
	deletes   []*input.File    `codec:"-"` // the files that say which rows are deleted
	archives  []*input.Archive `codec:"-"`
	common    commonOptions    `codec:"-"`
	notice    func(string)     `codec:"-"`
	follower  *Follower        `codec:"-"`
	inferred  []int            `codec:"-"` // the columns that InferSchema has been asked for
	rangeSize int64            `codec:"-"`
	fruitless int              `codec:"-"` // see noteInference
	described map[int]Column   `codec:"-"` // the nested and JSON columns that the dataset does not describe
	chosen    bool             `codec:"-"` // the query names no reader
	deferral  *deferral        `codec:"-"` // nil if every file was opened at once
}

// Open lists the files of a request, and guesses their shape and types from a sample.
func Open(ctx context.Context, request Request, env Env) (_ *Table, err error) {
	if request.UserTable != "" {
		return env.UserTables[request.UserTable].Open(ctx, request.UserTable, env), nil
	}
	if request.Series != (Series{}) {
		return request.Series.open(env), nil
	}
	env.Notice = once(env.Notice)
	found, table, err := listOrFindTable(ctx, request, env)
	if err != nil {
		return nil, err
	}
	if env.DefersFiles && isWorthDeferring(found) {
		d := &deferral{request: request, env: env, listed: found}
		d.env.inPart = true
		if t := d.openLast(ctx); t != nil {
			return t, nil
		}
	}
	return openListed(ctx, request, found, table, env)
}

func openListed(ctx context.Context, request Request, found []entry, table *tableFolder, env Env) (_ *Table, err error) {
	env.budget = input.NewBudget(env.Memory)
	t := &Table{Name: nameOf(request.Paths), Zone: env.Zone, budget: env.budget, entries: found, notice: env.Notice, rangeSize: env.CacheRangeSize}
	defer func() {
		if err != nil {
			_ = t.Close() // the error that led here is the one to report
		}
	}()
	if table == nil {
		err = t.openFiles(ctx, request.Reader, env)
		table = tableInArchive(request, err)
	}
	if t.follower = env.Follower; table != nil {
		if t.follower = nil; env.Follower != nil { // only its log tells of a change
			env.Follower.Restless = true
		}
		err = t.openTable(ctx, request, table, env)
	} else if err == nil {
		err = t.openDataset(ctx, request, env)
	}
	if err != nil {
		return nil, err
	}
	if t.listColumns(); len(lists.Filter(t.Columns[:t.DatasetColumns], func(c Column) bool { return !c.Hidden })) > format.MaxColumns {
		return nil, fmt.Errorf("%s: %w", t.Name, format.ErrTooManyColumns)
	}
	if err := cmp.Or(t.checkCommonOptions(), t.restoreTypes(ctx)); err != nil {
		return nil, err
	}
	return t, nil
}

// fewFiles are cached at any memory limit.
const fewFiles = 1000

func (t *Table) openFiles(ctx context.Context, reader string, env Env) error {
	const notesSize = 12 << 10 // what a cache holds in memory of a file's start
	if err := t.budget.AddFiles(len(t.entries)); err != nil {
		return fmt.Errorf("%s: %w", t.Name, err)
	}
	if env.Cache != nil && len(t.entries) > fewFiles && !t.budget.Keep(len(t.entries)*notesSize) {
		env.Cache = nil
	}
	files := make([]*input.File, len(t.entries))
	err := storage.Each(len(files), func(i int) (err error) {
		files[i], err = t.entries[i].open(ctx, env)
		return err
	})
	if t.Inputs = slices.DeleteFunc(files, func(f *input.File) bool { return f == nil }); err != nil {
		return err
	}
	for _, file := range t.Inputs {
		env.adopt(file)
	}
	if !givesStoredBytes(reader) {
		err = t.refuseCopies()
	}
	if err == nil {
		err = t.openArchives(ctx, reader, env)
	}
	if err == nil && t.archives != nil && !givesStoredBytes(reader) { // now among their members
		err = t.refuseCopies()
	}
	if err != nil {
		return err
	}
	for _, file := range t.Inputs {
		t.Files = append(t.Files, File{file.Path, file.Size})
	}
	return nil
}

// adopt has a file read as the session's other files are.
func (env Env) adopt(file *input.File) {
	env.Snapshots.Share(file)
	file.Memory, file.Budget, file.Workers, file.TempDir, file.BeforeRead = env.Memory, env.budget, env.Workers, env.TempDir, env.BeforeRead
}

func (t *Table) openDataset(ctx context.Context, request Request, env Env) (err error) {
	for _, file := range t.Inputs {
		defer file.Opening()()
	}
	if t.IsCached() {
		env.InferenceRunner = t.inferWithCache
	}
	var reader *formats.Entry
	if t.chosen = request.Reader == ""; t.chosen {
		reader, err = chooseReader(ctx, t.Inputs)
	} else {
		reader, err = readerNamed(request.Reader)
	}
	if err != nil {
		return err
	}
	if reader.Open == nil {
		return fmt.Errorf("%s holds no table that %s reads; name the table's folder within the archive", t.Name, reader.Reader)
	}
	call := format.Call{Files: t.Inputs, Options: format.NewOptions(reader.Reader, request.Options), Notice: t.notice, InferenceRunner: env.InferenceRunner}
	call.Options.Zone = t.Zone
	t.readCommonOptions(call.Options)
	if call.Args, err = readerArguments(reader, request.Args); err != nil {
		return err
	}
	t.Format = strings.TrimPrefix(reader.Reader, "read_")
	if err := t.refuseTruncated(ctx, env); err != nil {
		return err
	}
	if t.Dataset, err = reader.Open(ctx, call); request.Reader == "" && reader.Reader == "read_csv" {
		return cmp.Or(refuseJSON(t.Inputs), err)
	}
	return err
}

func (t *Table) listColumns() {
	t.Columns, t.FileValues, t.FileTexts = t.Dataset.Columns(), nil, nil
	t.DatasetColumns = len(t.Columns)
	for column, profile := range t.Profiles {
		t.Columns[column].Profile = profile
	}
	t.zoneColumns()
	t.addFields()
	t.addOwnColumns()
}

// zoneColumns gives the session's zone to the instants of formats that know nothing of it. A scan does the same to their vectors.
func (t *Table) zoneColumns() {
	if t.Zone != calendar.UTC {
		t.Columns = slices.Clone(t.Columns)
		for i, c := range t.Columns {
			t.Columns[i].Type = c.Type.InZone(t.Zone)
		}
	}
}

func (e entry) open(ctx context.Context, env Env) (*input.File, error) {
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case env.NoPipes != "" && (e.reader == nil || !e.reader.Info().Type.IsRegular()):
		return nil, fmt.Errorf("%s is not an ordinary file, so it %s", nameOf([]string{e.path}), env.NoPipes)
	case e.leftOut:
		return input.LeftOut(e.reader), nil
	case env.Streams[e.path] != nil:
		return input.Named(e.path, env.Streams[e.path]), nil
	case e.path != stdinPath:
		return input.NewCached(e.reader, env.TempDir, env.Pipes, env.Cache, e.appendOnly)
	case env.Stdin == nil:
		return nil, errors.New("standard input is not available as a table here")
	}
	return input.Stdin(env.Stdin), nil
}

func nameOf(paths []string) string {
	names := make([]string, len(paths))
	for i, path := range paths {
		if names[i] = format.Literal(redact.URLs(path)); path == stdinPath {
			names[i] = "stdin"
		}
	}
	if len(names) == 1 {
		return names[0]
	}
	return fmt.Sprintf("[%s]", strings.Join(names, ", "))
}

// once returns a notice that says nothing twice, however often the table is scanned.
func once(notice func(string)) func(string) {
	var mu sync.Mutex
	said := map[string]bool{}
	return func(text string) {
		mu.Lock()
		defer mu.Unlock()
		if notice != nil && !said[text] {
			said[text] = true
			notice(text)
		}
	}
}

// Close releases the table's named pipes, and any rows that its dataset holds.
func (t *Table) Close() error {
	if own, ok := t.Dataset.(UserDataset); ok {
		return own.Close()
	}
	if held, ok := t.Dataset.(interface{ Free() }); ok {
		held.Free()
	}
	var err error
	for _, file := range slices.Concat(t.Inputs, t.deletes) {
		err = errors.Join(err, file.Close())
	}
	for _, a := range slices.Concat(t.archives, lists.Map(t.Inputs, (*input.File).Archive)) { // a task of a cluster knows only the latter
		if a != nil {
			err = errors.Join(err, a.Close())
		}
	}
	return err
}

// Splittable is false if some input is a pipe, compressed or not UTF-8, so that one reader feeds every core.
func (t *Table) Splittable() bool {
	if dataset, ok := t.Dataset.(interface{ Splittable() bool }); ok {
		return dataset.Splittable()
	}
	return !slices.ContainsFunc(t.Inputs, func(file *input.File) bool { return !file.Seekable() })
}

// Narrows reports whether a scan takes Projections.
func (t *Table) Narrows() bool {
	_, ok := t.Dataset.(format.Nested)
	return ok
}

// MayGrow reports whether the files may have columns that the sample lacks.
func (t *Table) MayGrow() bool {
	dataset, ok := t.Dataset.(format.Nested)
	return ok && dataset.MayGrow()
}

// Held returns about how many bytes the table holds for its files.
func (t *Table) Held() int64 { return t.budget.Held() }

// EstimatedRows guesses the number of rows from the sample.
func (t *Table) EstimatedRows() int64 { return t.Dataset.EstimatedRows() }

// InferredOptions returns the options that were not given but guessed, with their values for the first file.
func (t *Table) InferredOptions() []Field { return t.Dataset.InferredOptions() }

// FileValue returns what a PerFile column holds for every row of a file.
func (t *Table) FileValue(file, column int) vector.Value {
	if column >= t.DatasetColumns {
		return t.FileValues[column-t.DatasetColumns].Value(file)
	}
	value := t.Dataset.(format.Partitioned).FileValue(file, column)
	value.Type = t.Columns[column].Type // in the session's zone
	return value
}

// InferSchema reads everything and changes the listed columns so that every value
// fits. It may add columns. changed reports whether a query must be planned and run anew.
func (t *Table) InferSchema(ctx context.Context, columns []int, workers int) (changed bool, err error) {
	own := slices.DeleteFunc(slices.Clone(columns), func(column int) bool { return column >= t.DatasetColumns })
	for _, column := range own {
		if !slices.Contains(t.inferred, column) {
			t.inferred = append(t.inferred, column)
		}
		sampled := t.sampledFields(column)
		if t.Profiles[column].Sampled {
			sampled = []part{{Column: &t.Columns[column], column: column}}
		}
		for _, p := range sampled {
			if changed, err = true, t.profile(ctx, p, true); err != nil {
				return false, err
			}
		}
	}
	if err := t.awaitMore(ctx); err != nil {
		return false, err
	}
	before := t.Columns
	retyped, err := t.Dataset.InferSchema(ctx, own, workers)
	if err == nil {
		t.listColumns()
		t.noteInference(before)
	}
	return changed || retyped, err
}
