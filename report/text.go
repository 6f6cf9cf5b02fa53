package report

import (
	"bytes"
	"slices"
	"strings"

	"github.com/clipperhouse/displaywidth"

	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/internal/messages/escape"
)

// cutMark stands where text or columns are cut.
const cutMark = "…"

// widthOf returns the terminal columns that printable text takes. Colours take none.
func widthOf(text string) int { return displaywidth.Options{ControlSequences: true}.String(text) }

func widest(texts ...string) (width int) {
	for _, text := range texts {
		width = max(width, widthOf(text))
	}
	return width
}

// cut fits printable text in a width. It never parts a letter from its accents.
func cut(text string, width int) string {
	room, used, end := width-widthOf(cutMark), 0, 0
	for characters := displaywidth.StringGraphemes(text); characters.Next(); {
		switch used += widthOf(characters.Value()); {
		case used > width:
			return text[:end] + cutMark
		case used <= room:
			end += len(characters.Value())
		}
	}
	return text
}

// cutEach cuts some labels. If that would make two alike, it cuts them all in the middle.
func cutEach(labels []string, width int) []string {
	distinct := func(texts []string) int { return len(slices.Compact(slices.Sorted(slices.Values(texts)))) }
	short := lists.Map(labels, func(label string) string { return cut(label, width) })
	if distinct(short) == distinct(labels) {
		return short
	}
	return lists.Map(labels, func(label string) string {
		if widthOf(label) <= width {
			return label
		}
		tail := label
		for characters := displaywidth.StringGraphemes(label); widthOf(tail) > width/2 && characters.Next(); {
			tail = tail[len(characters.Value()):]
		}
		return cut(label, width-widthOf(tail)) + tail
	})
}

func spaces(n int) string { return strings.Repeat(" ", max(n, 0)) }

func alignLeft(text string, width int) string  { return text + spaces(width-widthOf(text)) }
func alignRight(text string, width int) string { return spaces(width-widthOf(text)) + text }

// appendAligned appends text with some spaces before or after it.
func appendAligned(dst, text []byte, padding int, right bool) []byte {
	if !right {
		dst, text = append(dst, text...), nil
	}
	for range padding {
		dst = append(dst, ' ')
	}
	return append(dst, text...)
}

// wrap breaks printable text between words, unless width is 0.
func wrap(text string, width int) (lines []string) {
	if width == 0 {
		return []string{text}
	}
	start, end, used := 0, 0, 0
	for word := range strings.SplitAfterSeq(text, " ") {
		if used > 0 && used+widthOf(strings.TrimSuffix(word, " ")) > width {
			lines = append(lines, strings.TrimRight(text[start:end], " "))
			start, used = end, 0
		}
		end, used = end+len(word), used+widthOf(word)
	}
	return append(lines, text[start:])
}

// printableLines returns the lines of a text, whichever way they end.
func printableLines(text string) []string {
	return printableEach(strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n"))
}

func printableEach(texts []string) []string { return lists.Map(texts, escape.Printable) }

// cutLine parts text at its first line break, of either kind.
func cutLine(text []byte) (line, rest []byte, found bool) {
	if line, rest, found = bytes.Cut(text, []byte("\n")); found {
		line = bytes.TrimSuffix(line, []byte("\r"))
	}
	return line, rest, found
}
