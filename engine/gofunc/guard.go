// Package gofunc makes a program's Go functions into SQL's.
package gofunc

import (
	"context"
	"fmt"
	"runtime/debug"

	"github.com/mrql/mrql/internal/system/interrupt"
	"github.com/mrql/mrql/vector"
)

// PanicError is a panic in a program's own function, which ends only its query.
type PanicError struct {
	Function string
	Value    any
	Stack    []byte
}

func (e *PanicError) Error() string { return fmt.Sprintf("%s panicked: %v", e.Function, e.Value) }

// Unwrap returns the value if it is an error.
func (e *PanicError) Unwrap() error {
	err, _ := e.Value.(error)
	return err
}

// Guard calls do, and turns its panic into an error.
func Guard(function string, do func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = &PanicError{function, value, debug.Stack()}
		}
	}()
	return do()
}

// EachRow calls do for the rows from 0 up to n, under one Guard and until ctx ends. Its error names the function and tells the row.
func EachRow(ctx context.Context, function string, n int, do func(row int) error) error {
	row := 0
	err := Guard(function, func() error {
		for ; row < n; row++ {
			if err := interrupt.AtRow(ctx, row); err != nil {
				return err
			}
			if err := do(row); err != nil {
				return fmt.Errorf("%s: %w", function, err)
			}
		}
		return nil
	})
	if err != nil {
		return &vector.RowError{Row: row, Err: err}
	}
	return nil
}
