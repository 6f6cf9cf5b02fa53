package functions

import (
	"slices"

	"github.com/mrql/mrql/vector"
)

// CheckArguments returns ErrArguments unless each argument may be cast, unasked, to its parameter.
func CheckArguments(params []vector.Type, args []Arg) error {
	if !slices.EqualFunc(params, args, func(param vector.Type, arg Arg) bool { return kindAccepts(param.Kind, arg) }) {
		return ErrArguments
	}
	return nil
}
