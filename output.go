package mrql

import (
	"io"

	"github.com/mrql/mrql/engine"
	"github.com/mrql/mrql/vector"
)

// Output takes the results of statements. Calls never overlap.
//
// If it also has a method Affected(rows int64), that is told after each statement how many rows it stored, changed, deleted or wrote.
// If it has a method Flush() error, that is called when the query waits for a slow pipe, so that it can show the rows that it holds.
type Output interface {
	// Start begins a result. A query that fails early does not get this far.
	Start(columns []vector.Column) error
	// Partition names the partition of the rows that follow, under PARTITION BY.
	Partition(name string) error
	// Rows takes some rows, which it only borrows.
	Rows(*vector.Batch) error
	// Finish ends a result that is complete.
	Finish() error
	// Plan takes the lines of EXPLAIN.
	Plan(lines []string) error
}

// NewTextOutput returns an Output that writes csv, tsv, jsonl or json to w. Every worker shares in the formatting.
func NewTextOutput(w io.Writer, format string) (Output, error) {
	return engine.NewTextOutput(w, format)
}

// FormatOf returns the format that a file's name asks for, or "" if it asks for none.
// It is one for NewTextOutput, or else parquet, avro, sequence or xlsx, for [File.Table].
func FormatOf(path string) (string, error) { return engine.FormatOf(path) }

// File is a file that appears whole or not at all. The caller must end it with Commit or Abort.
type File struct{ file *engine.File }

// CreateFile starts a file for the results of statements, compressed if its name
// ends in .gz or .zst. Until it ends, a statement that names that path fails,
// and then Commit does too, so that a result never replaces its own input. A file of a named table is refused at once.
func (s *Session) CreateFile(path string) (*File, error) {
	file, err := s.engine().CreateFile(path)
	if err != nil {
		return nil, err
	}
	return &File{file}, nil
}

func (f *File) Write(p []byte) (int, error) { return f.file.Write(p) }

// Table returns an Output that fills the file with one result if its name asks for a binary format, or
// a workbook with a sheet for each result, and else nil. Call it once, and pass the Output itself to Exec.
func (f *File) Table() Output { return f.file.Table() }

// Commit puts the file in the place of any old one.
func (f *File) Commit() error { return f.file.Commit() }

// Abort leaves any old file as it was. After Commit it does nothing.
func (f *File) Abort() { f.file.Abort() }
