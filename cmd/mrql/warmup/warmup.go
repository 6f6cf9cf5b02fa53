// Package warmup builds the grammar rules and functions that nearly every query needs, as a side effect of being imported.
// It has few imports, so that this runs beside the init functions of the remote stores and the reading of flags.
package warmup

import (
	"github.com/mrql/mrql/functions/reference"
	"github.com/mrql/mrql/parser"
)

func init() {
	go func() {
		_, _ = parser.Parse("SELECT f(x) FROM t") // it is valid
		reference.Named("")
	}()
}
