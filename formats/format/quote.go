package format

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mrql/mrql/vector"
)

// Quote returns the start of a text from a file in quotes, safe for a terminal.
func Quote(text string) string {
	const longest = 80
	if utf8.RuneCountInString(text) > longest {
		return fmt.Sprintf("%.*q...", longest, text)
	}
	return strconv.Quote(text)
}

// Printable returns a name as it is, unless a terminal would not show it so.
func Printable(name string) string {
	if utf8.ValidString(name) && !strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsGraphic(r) }) {
		return name
	}
	return strconv.Quote(name)
}

// Literal returns a text as SQL writes it.
func Literal(text string) string { return vector.TextValue(Printable(text)).String() }
