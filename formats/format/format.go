// Package format is what a file format implements, so that package source can
// offer it as a table.
package format

import (
	"context"

	"github.com/mrql/mrql/formats/infer"
	"github.com/mrql/mrql/formats/input"
	"github.com/mrql/mrql/vector"
)

// Call is what a format is asked to open.
type Call struct {
	Files           []*input.File
	Args            []string // the arguments after the path
	Options         *Options
	Notice          func(string) // tells the user of rows that were passed over
	InferenceRunner InferenceRunner
}

// NoteEmpty tells the user of a file that is passed over for having no bytes.
func (c Call) NoteEmpty(file *input.File) {
	if !file.IsLeftOut() {
		c.Notice("skipped " + Printable(file.Path) + ", which is empty")
	}
}

// ApplyEncoding makes the files obey the option encoding.
func (c Call) ApplyEncoding() {
	name, given := c.Options.Text("encoding")
	if !given {
		return
	}
	encoding, ok := input.Encoding(name)
	if !ok {
		c.Options.Reject("encoding", "takes a name such as 'utf-8', 'utf-16', 'latin1' or 'shift_jis', not %s", Literal(name))
	}
	for _, file := range c.Files {
		file.Decode(encoding)
	}
}

// Dataset is some files of one format, with their columns matched up.
type Dataset interface {
	Columns() []Column
	// InferredOptions returns the options that the files were found to need.
	InferredOptions() []Field
	EstimatedRows() int64
	// InferSchema reads everything, and settles the types of the listed columns.
	InferSchema(ctx context.Context, columns []int, workers int) (changed bool, err error)
	// Scan starts a pass over the files.
	Scan(ctx context.Context, options ScanOptions) (Scan, error)
}

// BatchSize is the usual rows of a batch: a few columns of them fit the first-level cache.
const BatchSize = 2048

// ScanOptions says what a scan reads, and in what portions.
type ScanOptions struct {
	InputSplit
	SplitSize int  // in bytes, or 0 for the default
	BatchSize int  // in rows, or 0 for the constant BatchSize
	Replay    bool // keep a copy of a pipe, since it may be read again
	// SoFar ends the scan of a slow pipe with the records that have come, as the file's Stalled then tells.
	SoFar bool
	// Sample says that only the first batch of one column will be read. A text format gives the rows that it inferred the types from.
	Sample bool
	// Workers is how many readers will run at once, or 0 if that is not known.
	Workers int
	// Alone says that one reader reads the one file, so that it may be one split.
	Alone bool
	// InOrder says that the rows of a split wait for all splits before it, so that long splits would take turns.
	InOrder bool
	// Used lists the columns that will be loaded, unless it is nil. A Nested dataset gives no others.
	Used  []int
	Texts []CellText // more columns, after all the others
	// Projections narrows some nested columns: a scan gives column i in the type Projections[i].Narrow(its type).
	// Only a Nested dataset is asked to.
	Projections map[int]*Projection
	// Conditions are some that the query applies. A scan may leave out rows that fail one.
	Conditions []Condition
	// Warnings, if set, takes what the scan would tell the user when it is closed.
	Warnings *Warnings
}

// Nested is a Dataset of records that name their own values.
type Nested interface {
	Dataset
	// MayGrow reports whether inference from all rows may find more columns.
	MayGrow() bool
	// Splittable reports whether workers can read ranges of every file.
	Splittable() bool
}

// LateColumns stands in a list of columns for any that the sample lacks. A
// scan that uses it fails with a *TypeConflict when it meets one.
const LateColumns = -1

// CellText is a column that holds the cells of one that HasText, as they are written.
type CellText struct {
	vector.Column
	From int
}

// Scan is one pass over a dataset, shared by its readers.
type Scan interface {
	NewReader() Reader
	// Splits returns the number of splits, or -1 if only reading will tell.
	Splits() int
	Close() error
}

// Reader reads splits for one goroutine.
type Reader interface {
	// Next claims the next split, which lies within one file.
	Next() (split, file int, ok bool)
	// Read passes the claimed split to emit in batches, and returns its size.
	// It names the place of a *vector.RowError that emit returns.
	Read(emit func(rows int, loader vector.Loader) error) (bytes int64, err error)
	Close()
}

// Column is a column of a table.
type Column struct {
	Name     string
	Type     vector.Type
	Hidden   bool // left out of *
	PerFile  bool // the same for every row of a file
	Inferred bool // a later row may conflict with the type
	// NameMayBeValue says that nothing in the file shows whether the row with the name is a header. Only the first column has it.
	NameMayBeValue bool
	infer.Profile
	// Unmerged is set if the column repeats the number of a merged cell in each
	// of its rows. It names a hidden column that has it only in the first.
	Unmerged string
	// Fields describes the fields of a STRUCT, or alone the elements of a LIST or the values of a MAP. The latter have no name.
	// Of JSON it describes the keys of those values that are objects, and the elements of those that are arrays.
	Fields []Column
	// Spellings has the keys of JSON that a field stands for, if there are several that differ in letter case.
	Spellings []string
	// MixedScalars is set for a field of type JSON that has numbers or booleans among text.
	// Taken out of its nested value it is VARCHAR, as such a column is, and the Profile is that of the text.
	MixedScalars bool
}
