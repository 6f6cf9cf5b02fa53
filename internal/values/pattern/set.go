package pattern

import (
	"slices"
	"strings"

	"github.com/mrql/mrql/vector"
)

// Set gives patterns to columns by their names, in any case. A nil Set has none.
type Set struct {
	rules []*Rule
	seen  []string
}

// A Rule is the pattern of the columns of one name.
type Rule struct {
	Column  string
	Pattern *Pattern // nil takes an earlier one back
	Used    bool     // a result has had a number of that name
}

// Add puts a rule in the place of any other for its column.
func (s *Set) Add(rule *Rule) { s.rules = append(s.rules, rule) }

// For returns the pattern of each column. It is nil where there is none, and for all but numbers.
func (s *Set) For(columns []vector.Column) []*Pattern {
	patterns := make([]*Pattern, len(columns))
	if s == nil || len(s.rules) == 0 {
		return patterns
	}
	for i, column := range columns {
		// A file without rows gives its columns no type.
		if !column.Type.Kind.IsNumber() && column.Type.Kind != vector.Null {
			continue
		}
		if !slices.Contains(s.seen, column.Name) {
			s.seen = append(s.seen, column.Name)
		}
		for _, rule := range slices.Backward(s.rules) {
			if strings.EqualFold(rule.Column, column.Name) {
				patterns[i], rule.Used = rule.Pattern, true
				break
			}
		}
	}
	return patterns
}

// Seen returns the names of the numeric columns that For has had since the first rule.
func (s *Set) Seen() []string { return s.seen }
