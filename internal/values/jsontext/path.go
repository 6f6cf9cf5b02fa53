package jsontext

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mrql/mrql/internal/system/interrupt"
)

// Path selects parts of a value. The zero Path selects the value itself.
type Path []Step

// Step selects a member, an element, or with Wildcard all members or elements.
type Step struct {
	Key               string
	Index             int64 // from 0, or from -1 at the end
	OfObject, OfArray bool  // a number in a JSON pointer is of both
	Wildcard          bool
	Recursive         bool // it applies at every depth
}

// ParsePath reads a JSONPath, which starts with $, or a JSON pointer, which starts with /. Any other text is a key.
func ParsePath(text string) (path Path, _ error) {
	switch {
	case text == "":
		return nil, nil
	case text[0] == '/':
		return parsePointer(text), nil
	case text[0] != '$':
		return Path{{Key: text, OfObject: true}}, nil
	}
	for rest := text[1:]; rest != ""; {
		step, after, ok := cutStep(rest)
		if !ok {
			return nil, fmt.Errorf("the JSON path %.80q is malformed at %.20q; a path looks like $.items[0].sku", text, rest)
		}
		path, rest = append(path, step), after
	}
	return path, nil
}

func parsePointer(text string) (path Path) {
	for token := range strings.SplitSeq(text[1:], "/") {
		index, err := strconv.ParseInt(token, 10, 64)
		key := strings.ReplaceAll(strings.ReplaceAll(token, "~1", "/"), "~0", "~")
		path = append(path, Step{Key: key, OfObject: true, Index: index, OfArray: err == nil && index >= 0 && strconv.FormatInt(index, 10) == token})
	}
	return path
}

func cutStep(text string) (step Step, rest string, ok bool) {
	if rest, step.Recursive = strings.CutPrefix(text, ".**"); step.Recursive {
		text = rest
		if text == "" {
			text = ".*"
		}
	} else if step.Recursive = strings.HasPrefix(text, ".."); step.Recursive {
		if text = text[1:]; strings.HasPrefix(text, ".[") {
			text = text[1:]
		}
	}
	if text[0] == '[' {
		inside, after, closed := strings.Cut(text[1:], "]")
		return step, after, step.setIndex(inside) && closed
	}
	if step.OfObject = true; text[0] != '.' {
		return step, "", false
	}
	step.Key, rest, ok = cutKey(text[1:])
	step.Wildcard = step.Key == "*"
	step.OfArray = step.Wildcard && step.Recursive
	return step, rest, ok
}

func (s *Step) setIndex(text string) (ok bool) {
	s.OfArray, s.Wildcard = text != "#", text == "*" // [#] is the place after the last element
	if strings.HasPrefix(text, "#-") {
		text = text[1:]
	}
	var err error
	if s.Index, err = strconv.ParseInt(text, 10, 64); err != nil {
		return s.Wildcard || !s.OfArray
	}
	return text[0] != '+'
}

func cutKey(text string) (key, rest string, ok bool) {
	if !strings.HasPrefix(text, `"`) {
		end := strings.IndexAny(text+".", ".[")
		return text[:end], text[end:], end > 0
	}
	var unquoted []byte
	for at := 1; at < len(text); at++ {
		if text[at] == '"' {
			return string(unquoted), text[at+1:], true
		}
		if next := text[at+1:]; text[at] == '\\' && (strings.HasPrefix(next, `"`) || strings.HasPrefix(next, `\`)) {
			at++
		}
		unquoted = append(unquoted, text[at])
	}
	return "", "", false
}

// SelectsMany reports whether the path may select more than one part.
func (p Path) SelectsMany() bool {
	return slices.ContainsFunc(p, func(s Step) bool { return s.Wildcard || s.Recursive })
}

// Find returns the part of a valid value that a path without wildcards selects, or nil.
func (p Path) Find(value []byte) []byte {
	for i := 0; i < len(p) && value != nil; i++ {
		value = p[i].find(value)
	}
	return value
}

func (s *Step) find(value []byte) []byte {
	switch {
	case s.OfObject && value[0] == '{':
		return Lookup(value, s.Key)
	case s.OfArray:
		return Element(value, s.Index)
	}
	return nil
}

// AppendAll appends the parts of a valid value that the path selects. A recursive step goes level by level.
// It reports false if it has given up, as it does with more than most parts in dst or on its way.
func (p Path) AppendAll(dst [][]byte, value []byte, most int, meter *interrupt.Meter) (_ [][]byte, ok bool) {
	start := len(dst)
	dst = append(dst, value)
	for _, step := range p {
		end := len(dst)
		for i := start; i < end; i++ {
			if dst, ok = step.appendAll(dst, dst[i], most+end-start, meter); !ok {
				return dst, false
			}
		}
		dst = slices.Delete(dst, start, end)
	}
	return dst, true
}

func (s *Step) appendAll(dst [][]byte, value []byte, most int, meter *interrupt.Meter) (_ [][]byte, ok bool) {
	for queue := [][]byte{value}; len(queue) > 0; queue = queue[1:] {
		if value = queue[0]; s.Recursive {
			queue = appendItems(queue, value, most, meter)
		}
		if meter.Spend(len(value)); !s.Wildcard {
			if found := s.find(value); found != nil {
				dst = append(dst, found)
			}
		} else if s.OfObject && value[0] == '{' || s.OfArray && value[0] == '[' {
			dst = appendItems(dst, value, most, meter)
		}
		if max(len(dst), len(queue)) > most {
			return dst, false
		}
	}
	return dst, true
}

func appendItems(dst [][]byte, container []byte, most int, meter *interrupt.Meter) [][]byte {
	add := func(item []byte) bool {
		meter.Spend(1)
		dst = append(dst, item)
		return len(dst) <= most
	}
	Elements(container)(add)
	Members(container)(func(_, value []byte) bool { return add(value) })
	return dst
}
