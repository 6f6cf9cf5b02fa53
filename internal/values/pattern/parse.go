// Package pattern writes numbers for people, by patterns in Excel's notation such as $#,##0.00.
package pattern

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/mrql/mrql/internal/messages/escape"
)

// Pattern is a parsed pattern.
type Pattern struct {
	text     string
	sections []section
}

// A section is one of the parts between semicolons.
type section struct {
	relation string // of its condition, such as >=, or empty
	bound    float64
	signed   bool // a negative number gets a minus
	coloured bool

	whole    string   // the placeholders before the point: 0, # or ?
	before   []string // the text before each of those
	fraction string   // the placeholders after the point
	suffix   string
	grouped  bool
	shift    int    // the power of ten that % and trailing commas multiply by
	exponent string // such as E+, or empty
	powers   int    // the least digits of the exponent
}

// String returns the pattern as it was written, which is how Excel takes it.
func (p *Pattern) String() string { return p.text }

// maxLength is Excel's limit.
const maxLength = 255

// Parse reads a pattern.
func Parse(text string) (*Pattern, error) {
	p := &Pattern{text: text}
	if err := p.parse(); err != nil {
		return nil, fmt.Errorf("%s is not a number pattern: %w", escape.Printable(text), err)
	}
	return p, nil
}

func (p *Pattern) parse() (err error) {
	switch {
	case !escape.IsPrintable([]byte(p.text)):
		return errors.New("it has a control character")
	case utf8.RuneCountInString(p.text) > maxLength:
		return fmt.Errorf("it is longer than %d characters", maxLength)
	}
	for rest, more := p.text, true; more; {
		if len(p.sections) == 4 {
			return errors.New("it has more than four sections")
		}
		var s section
		if rest, more, err = s.parse(rest, len(p.sections) == 3); err != nil {
			return err
		}
		if len(p.sections) == 3 && (s.relation != "" || s.hasDigits()) {
			return errors.New("its fourth section is for text, and takes no digits or condition")
		}
		p.sections = append(p.sections, s)
	}
	p.sections = p.sections[:min(len(p.sections), 3)] // the fourth is for text
	if !slices.ContainsFunc(p.sections, func(s section) bool { return s.hasDigits() }) {
		return errors.New("it has no 0 or # for the digits")
	}
	return p.assignNumbers()
}

func (s *section) hasDigits() bool { return s.whole != "" }

// literals returns the text around the digits, without spaces.
func (s *section) literals() string {
	return strings.ReplaceAll(strings.Join(s.before, "")+s.suffix, " ", "")
}

// assignNumbers gives each section but the last a condition, and settles who writes the minus.
func (p *Pattern) assignNumbers() error {
	conditional, last := false, len(p.sections)-1
	for i := range p.sections {
		s := &p.sections[i]
		conditional = conditional || s.relation != ""
		switch {
		case i == last && s.relation != "":
			return errors.New("it needs a last section without a condition, for all other numbers")
		case i == last || s.relation != "":
		case i == 1:
			s.relation = "<"
		case last == 1:
			s.relation = ">="
		default:
			s.relation = ">"
		}
		// Colours are not shown, so in 0;[Red]0 a minus must do their work.
		s.signed = i != 1 || (s.coloured || p.sections[0].coloured) && s.literals() == p.sections[0].literals()
		if conditional {
			s.signed = !s.hasDigits() || !strings.ContainsAny(s.before[0], "-−(")
		}
	}
	return nil
}

// parse reads up to a semicolon.
func (s *section) parse(text string, forText bool) (rest string, more bool, err error) {
	point, commas := false, 0 // the commas since the last placeholder
	for text != "" && !more {
		r, size := utf8.DecodeRuneInString(text)
		token := text[:size]
		text = text[size:]
		switch {
		case r == ';':
			more = true
		case r == '0' || r == '#' || r == '?':
			err = s.addPlaceholder(token, point, commas > 0)
			commas = 0
		case r == '.' && !point && s.exponent == "":
			if !s.hasDigits() {
				err = s.addPlaceholder("#", false, false)
			}
			point, s.shift, commas = true, s.shift-3*commas, 0
		case r == '.':
			err = errors.New("it has two points")
		case r == ',' && s.hasDigits() && s.suffix == "":
			commas++
		case r == '%':
			s.shift, s.suffix = s.shift+2, s.suffix+token
		case (r == 'E' || r == 'e') && s.hasDigits() && s.exponent == "" && s.suffix == "" && (strings.HasPrefix(text, "+0") || strings.HasPrefix(text, "-0")):
			s.exponent, text = token+text[:1], text[1:]
		case r == '"' || r == '[':
			text, err = s.addEnclosed(r, text)
		case r == '\\' || r == '_' || r == '*':
			_, size = utf8.DecodeRuneInString(text)
			switch {
			case size == 0:
				err = fmt.Errorf("a character must follow %c", r)
			case r == '\\':
				s.suffix += text[:size]
			}
			text = text[size:] // _ and * only align Excel's cells
		case r == '/' && s.hasDigits() && strings.IndexAny(text, "0123456789#?") == 0:
			err = errors.New("fractions are not supported")
		case r >= utf8.RuneSelf || strings.ContainsRune("$-+()/:!^&'~{}<>=, ", r) || r == '@' && forText:
			s.suffix += token
		default:
			err = fmt.Errorf(`%c means nothing there; put text in double quotes, as in 0.0 "kg"`, r)
		}
		if err != nil {
			return "", false, err
		}
	}
	s.shift -= 3 * commas
	return text, more, nil
}

func (s *section) addPlaceholder(token string, afterPoint, afterComma bool) error {
	switch {
	case afterPoint && afterComma:
		return errors.New("the point comes before the decimals, and commas group thousands, as in #,##0.00")
	case (afterPoint || s.exponent != "") && s.suffix != "":
		return errors.New("it has text among its decimals")
	case s.exponent != "":
		s.powers++
	case afterPoint:
		s.fraction += token
	default:
		s.whole, s.before, s.suffix = s.whole+token, append(s.before, s.suffix), ""
		s.grouped = s.grouped || afterComma
	}
	return nil
}

// addEnclosed reads what stands in quotes or brackets: text, a currency, a colour or a condition.
func (s *section) addEnclosed(opening rune, text string) (rest string, err error) {
	closing := `"`
	if opening == '[' {
		closing = "]"
	}
	inner, rest, closed := strings.Cut(text, closing)
	number := strings.TrimLeft(inner, "<=>")
	switch relation := inner[:len(inner)-len(number)]; {
	case !closed:
		return "", fmt.Errorf("a closing %s is missing", closing)
	case opening == '"':
		s.suffix += inner
	case strings.HasPrefix(inner, "$"):
		currency, locale, _ := strings.Cut(inner[1:], "-")
		if strings.ContainsAny(currency, `[;"`) || strings.Trim(strings.ToLower(locale), "abcdefghijklmnopqrstuvwxyz0123456789-") != "" {
			return "", fmt.Errorf("[%s] is no currency such as [$€-407]", inner)
		}
		s.suffix += currency
	case !s.coloured && slices.Contains(strings.Fields("black blue cyan green magenta red white yellow"), strings.ToLower(inner)):
		s.coloured = true
	default:
		s.bound, err = strconv.ParseFloat(number, 64)
		// Excel takes only plain numerals: no Inf, NaN, hexadecimal or underscores.
		if err != nil || strings.Trim(number, "0123456789.+-eE") != "" || s.relation != "" || !slices.Contains(strings.Fields("< <= = <> >= >"), relation) {
			return "", fmt.Errorf("[%s] is no colour, currency or condition", inner)
		}
		s.relation = relation
	}
	return rest, nil
}
