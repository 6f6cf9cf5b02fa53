package xlsx

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
)

// sheetNames counts the uses of each name, in folded case.
type sheetNames map[string]int

// take returns a name that Excel allows and no other sheet has, as close to a title as can be.
func (taken *sheetNames) take(title string, number int) string {
	const longest = 31
	if *taken == nil {
		*taken = sheetNames{folded("History"): 1} // Excel keeps it for itself
	}
	words := strings.Fields(strings.Map(nameCharacter, title))
	base := shortened(strings.Join(words, " "), longest)
	if base == "" {
		base = "Sheet" + strconv.Itoa(number)
	}
	name := base
	for (*taken)[folded(name)] > 0 {
		(*taken)[folded(base)]++
		suffix := " (" + strconv.Itoa((*taken)[folded(base)]) + ")"
		name = shortened(base, longest-len(suffix)) + suffix
	}
	(*taken)[folded(name)]++
	return name
}

func folded(name string) string { return strings.ToLower(strings.ToUpper(name)) }

func nameCharacter(r rune) rune {
	switch {
	case r == '/' || r == '\\' || r == ':':
		return '-'
	case r == '[':
		return '('
	case r == ']':
		return ')'
	case r == '?' || r == '*' || unicode.IsControl(r) || r == 0xFFFE || r == 0xFFFF:
		return ' '
	}
	return r
}

// shortened cuts a name to some of Excel's characters. An apostrophe may not be at either end.
func shortened(name string, longest int) string {
	name = strings.TrimLeft(name, "' ")
	for i, r := range name {
		if longest -= utf16.RuneLen(r); longest < 0 {
			name = name[:i]
			break
		}
	}
	return strings.TrimRight(name, "' ")
}
