package parser

import (
	_ "embed" // for the keywords
	"strings"
)

// keywords has a line of the words that start a statement, and then all words. A test derives it from this package's code.
//
//go:embed keywords.txt
var keywords string

// Keywords returns the words of the grammar, reserved or not, in order.
func Keywords() []string {
	_, all, _ := strings.Cut(keywords, "\n")
	return strings.Fields(all)
}

// FirstWords returns the keywords that a statement may start with, in order.
func FirstWords() []string {
	first, _, _ := strings.Cut(keywords, "\n")
	return strings.Fields(first)
}
