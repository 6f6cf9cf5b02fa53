package sqldriver

import (
	"database/sql"
	"fmt"
	"strings"

	"github.com/mrql/mrql/engine/govalue"
	"github.com/mrql/mrql/internal/values/jsontext"
	"github.com/mrql/mrql/vector"
)

// Duration is a time.Duration that takes an INTERVAL without months, which package sql cannot convert from its text:
//
//	rows.Scan(&id, (*sqldriver.Duration)(&took))
//
// As an argument, or a field of a table, it is an INTERVAL too.
type Duration = govalue.Duration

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
