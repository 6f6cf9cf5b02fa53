package cells

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/internal/suggest"
)

// Match returns the type that the user gave to each of a file's columns, or nil.
func (r *Rules) Match(names []string, path string) ([]*Declaration, error) {
	declared := make([]*Declaration, len(names))
	for i, declaration := range r.declared {
		if name := declaration.Column; name != "" {
			if i = slices.IndexFunc(names, func(other string) bool { return strings.EqualFold(name, other) }); i < 0 {
				message := fmt.Sprintf("the option types names %s, which is not a column of %s", format.Quote(name), format.Printable(path))
				if nearest := suggest.Nearest(name, names); nearest != "" {
					message += "; did you mean " + format.Quote(nearest) + "?"
				}
				return nil, format.OptionErrorf("types", "%s", message)
			}
		} else if i >= len(names) {
			return nil, format.OptionErrorf("types", "the option types lists more types than the %d columns of %s", len(names), format.Printable(path))
		}
		declared[i] = &declaration
	}
	return declared, nil
}
