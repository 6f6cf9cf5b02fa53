package govalue

import (
	"database/sql"
	"errors"
	"fmt"
	"math/big"
	"reflect"
	"time"

	"github.com/mrql/mrql/vector"
)

// driverValue returns a row as one of database/sql's values. A DECIMAL is its exact text, and so are a TIME,
// an INTERVAL and a nested value.
func driverValue(v *vector.Vector, row int) any {
	if v.IsNull(row) {
		return nil
	}
	switch v.Type.Kind {
	case vector.Boolean:
		return v.Ints[row] != 0
	case vector.BigInt:
		return v.Ints[row]
	case vector.Double:
		return v.Floats[row]
	case vector.Varchar, vector.JSON:
		return string(v.Text(row))
	case vector.Blob:
		return append([]byte{}, v.Text(row)...)
	}
	if v.Type.Kind.HasDate() {
		return timeAt(v, row)
	}
	var buffer [48]byte
	return string(v.AppendText(buffer[:0], row))
}

// A Scanner copies the rows of one column to where pointers point. It looks
// into a pointer's type only when that changes. The zero Scanner is ready.
type Scanner struct {
	pointer reflect.Type
	codec   *codec // nil for an sql.Scanner, or a pointer to one

	texts   textBlock
	ints    valueBlock[int64]
	floats  valueBlock[float64]
	strings valueBlock[string]
	times   valueBlock[time.Time]
	scratch []byte
}

// Value is driverValue, for many rows.
func (s *Scanner) Value(v *vector.Vector, row int) any {
	switch kind := v.Type.Kind; {
	case v.IsNull(row):
		return nil
	case kind == vector.BigInt:
		return s.ints.anyOf(v.Ints[row])
	case kind == vector.Double:
		return s.floats.anyOf(v.Floats[row])
	case kind == vector.Varchar:
		return s.strings.anyOf(s.texts.stringOf(v.Text(row)))
	case kind == vector.Decimal:
		s.scratch = v.AppendText(s.scratch[:0], row)
		return s.strings.anyOf(s.texts.stringOf(s.scratch))
	case kind.HasDate():
		return s.times.anyOf(timeAt(v, row))
	}
	return driverValue(v, row)
}

// Scan copies a row into *destination.
func (s *Scanner) Scan(v *vector.Vector, row int, destination any) error {
	switch d := destination.(type) {
	case *any:
		if d != nil {
			*d = s.Value(v, row)
			return nil
		}
	case *int64:
		if d != nil && v.Type.Kind == vector.BigInt && !v.IsNull(row) {
			*d = v.Ints[row]
			return nil
		}
	case *float64:
		if d != nil && v.Type.Kind == vector.Double && !v.IsNull(row) {
			*d = v.Floats[row]
			return nil
		}
	case *string:
		if d != nil && v.Type.Kind == vector.Varchar && !v.IsNull(row) {
			*d = s.texts.stringOf(v.Text(row))
			return nil
		}
	}
	return s.scanByType(v, row, destination)
}

func (s *Scanner) scanByType(v *vector.Vector, row int, destination any) error {
	pointer := reflect.ValueOf(destination)
	if pointer.Kind() != reflect.Pointer || pointer.IsNil() {
		return fmt.Errorf("the destination must be a pointer that is not nil, but is %T", destination)
	}
	if pointer.Type() != s.pointer {
		if err := s.prepare(pointer.Type()); err != nil {
			return err
		}
	}
	if s.codec != nil {
		return s.codec.read(v, row, pointer.UnsafePointer())
	}
	if variable := pointer.Elem(); variable.Kind() == reflect.Pointer {
		if variable.SetZero(); v.IsNull(row) {
			return nil
		}
		variable.Set(reflect.New(variable.Type().Elem()))
		destination = variable.Interface()
	}
	if r, ok := destination.(*big.Rat); ok {
		return scanRat(v, row, r)
	}
	return destination.(sql.Scanner).Scan(s.Value(v, row))
}

func (s *Scanner) prepare(pointer reflect.Type) error {
	c, err := codecOf(pointer.Elem())
	inner := pointer
	if pointer.Elem().Kind() == reflect.Pointer {
		inner = pointer.Elem()
	}
	switch {
	case inner == reflect.TypeFor[*big.Rat](), inner.Implements(reflect.TypeFor[sql.Scanner]()) && (err != nil || inner.Elem().PkgPath() != "database/sql"):
		s.codec = nil
	case err != nil:
		return err
	default:
		s.codec = &c
	}
	s.pointer = pointer
	return nil
}

func scanRat(v *vector.Vector, row int, r *big.Rat) error {
	if v.IsNull(row) {
		return errors.New("a big.Rat cannot hold NULL")
	}
	if v.Type.Kind.IsNumber() {
		if _, ok := r.SetString(string(v.AppendText(nil, row))); ok {
			return nil
		}
	}
	return fmt.Errorf("a big.Rat cannot hold %.80s", v.Value(row).String())
}
