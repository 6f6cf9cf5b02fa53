package sqldriver

import (
	"cmp"
	"database/sql"
	"database/sql/driver"
	"fmt"
	"io"
	"reflect"
	"strings"

	"github.com/mrql/mrql/engine"
	"github.com/mrql/mrql/engine/govalue"
	"github.com/mrql/mrql/internal/values/jsontext"
	"github.com/mrql/mrql/vector"
)

type rows struct {
	result               *engine.Rows
	columns              []vector.Column
	intervals, fractions []int // the columns of INTERVAL, and of DECIMAL with places
}

func newRows(result *engine.Rows) *rows {
	r := &rows{result: result, columns: result.Columns()}
	for i, column := range r.columns {
		switch t := column.Type; {
		case t.Kind == vector.Interval:
			r.intervals = append(r.intervals, i)
		case t.Kind == vector.Decimal && t.Scale > 0:
			r.fractions = append(r.fractions, i)
		}
	}
	return r
}

func (r *rows) Close() error { return r.result.Close() }

func (r *rows) Columns() []string {
	names := make([]string, len(r.columns))
	for i, column := range r.columns {
		names[i] = column.Name
	}
	return names
}

func (r *rows) Next(values []driver.Value) error {
	if !r.result.Next() {
		return cmp.Or(r.result.Err(), io.EOF)
	}
	r.result.Values(values)
	for _, i := range r.intervals {
		if text, ok := values[i].(string); ok && !strings.Contains(text, "year") && !strings.Contains(text, "month") {
			values[i] = intervalText(text)
		}
	}
	// Package sql makes no integer of 3.00. A type of our own would do, but decimal packages take only a string.
	for _, i := range r.fractions {
		text, _ := values[i].(string)
		if whole, ok := strings.CutSuffix(strings.TrimRight(text, "0"), "."); ok {
			values[i] = whole
		}
	}
	return nil
}

func (r *rows) ColumnTypeDatabaseTypeName(column int) string {
	if t := r.columns[column].Type; t.Kind != vector.Decimal {
		return t.String()
	}
	return "DECIMAL"
}

func (*rows) ColumnTypeNullable(int) (nullable, ok bool) { return true, true }

func (r *rows) ColumnTypePrecisionScale(column int) (precision, scale int64, ok bool) {
	if t := r.columns[column].Type; t.Kind == vector.Decimal {
		return 38, int64(t.Scale), true
	}
	return 0, 0, false
}

func (r *rows) ColumnTypeScanType(column int) reflect.Type {
	switch r.columns[column].Type.Kind {
	case vector.Null:
		return reflect.TypeFor[any]()
	case vector.Boolean:
		return reflect.TypeFor[sql.NullBool]()
	case vector.BigInt:
		return reflect.TypeFor[sql.NullInt64]()
	case vector.Double:
		return reflect.TypeFor[sql.NullFloat64]()
	case vector.Blob:
		return reflect.TypeFor[[]byte]()
	case vector.Date, vector.Timestamp, vector.TimestampTZ, vector.TimestampNS, vector.TimestampTZNS:
		return reflect.TypeFor[sql.NullTime]()
	}
	return reflect.TypeFor[sql.NullString]()
}

// Nested returns a destination for Scan that fills a slice, array, map or struct from a LIST, MAP, STRUCT or JSON:
//
//	rows.Scan(&id, sqldriver.Nested(&tags))
func Nested(destination any) sql.Scanner { return nested{destination} }

type nested struct{ destination any }

func (n nested) Scan(source any) error {
	value := vector.NullValue(vector.JSONType())
	if source != nil {
		text, ok := source.(string)
		if !ok || jsontext.Check([]byte(text)) != nil {
			return fmt.Errorf("%.80q is not a list, map, struct or JSON", fmt.Sprint(source))
		}
		value.Null, value.Text = false, strings.TrimSpace(text)
	}
	return new(govalue.Scanner).Scan(value.Repeat(1), 0, n.destination)
}
