package format

import "fmt"

// DataError is a fault at a place in a file.
type DataError struct {
	File string
	Line int64 // from 1; 0 if it is unknown, or the format has no lines
	Row  int64 // from 1, in a format without lines
	Err  error

	ofCell bool // Err shows a cell, and so names the place itself
}

func (e *DataError) Error() string {
	switch {
	case e.ofCell:
		return e.Err.Error()
	case e.Row > 0:
		return fmt.Sprintf("%s, row %d: %v", Printable(e.File), e.Row, e.Err)
	}
	return fmt.Sprintf("%s: %v", linePlace(e.File, e.Line), e.Err)
}

func (e *DataError) Unwrap() error { return e.Err }

// Errorf returns a DataError that shows the cell, and goes on with a text.
func (c Cell) Errorf(rest string, args ...any) error {
	return &DataError{File: c.File, Line: c.Line, Err: fmt.Errorf("%s%s", c, fmt.Sprintf(rest, args...)), ofCell: true}
}

// Unwrap gives the place of the cell.
func (e *TypeError) Unwrap() error { return e.Cell.Errorf(" does not fit the type %s", e.Guess) }
