package report

import (
	"bytes"
	"slices"
	"strings"

	"github.com/mrql/mrql/internal/messages/escape"
	"github.com/mrql/mrql/internal/values/pattern"
	"github.com/mrql/mrql/vector"
)

// markdown is GitHub's Markdown, with charts drawn in text.
type markdown struct{ blocks }

func (m *markdown) title(text string, level int) {
	m.block(strings.Repeat("#", level) + " " + markdownProse(text))
}

func (m *markdown) heading(partition string) { m.title(partition, 3) }

func (m *markdown) paragraph(text string) {
	if prose := markdownProse(text); prose != "" {
		m.block(prose)
	}
}

func (m *markdown) plan(lines []string) { m.block(fenced(printableEach(lines))...) }
func (m *markdown) chart(p *plot)       { m.block(fenced(textChart(p, Style{}))...) }

func fenced(lines []string) []string {
	text, fence := strings.Join(lines, "\n"), "```"
	for strings.Contains(text, fence) {
		fence += fence
	}
	return slices.Concat([]string{fence + "text"}, lines, []string{fence})
}

// maxMarkdownPadded is the widest cell that the others of its column are padded to match.
const maxMarkdownPadded = 60

// markdownTable is padded a page at a time, so that it reads well as text too.
type markdownTable struct {
	*markdown
	columns []vector.Column
	page    page
	widths  []int // nil until the header is written
}

func (m *markdown) table(columns []vector.Column, patterns []*pattern.Pattern) table {
	return &markdownTable{markdown: m, columns: columns, page: page{null: "*NULL*", escape: appendMarkdown, patterns: patterns}}
}

func (t *markdownTable) row(columns []*vector.Vector, row int) error {
	if t.page.isFull() {
		t.printPage()
	}
	t.page.add(columns, row)
	return nil
}

func (t *markdownTable) gap() { t.page.addGap(len(t.columns)) }

func (t *markdownTable) flush() error {
	if t.page.rows > 0 {
		t.printPage()
	}
	return nil
}

func (t *markdownTable) finish(rows tally) error {
	if t.printPage(); rows.needsCaption() {
		t.paragraph(rows.String())
	}
	return nil
}

func (t *markdownTable) abandon() {
	if t.widths != nil {
		t.paragraph(incomplete)
	}
}

func (t *markdownTable) printPage() {
	if t.page.alignNumbers(); t.widths == nil {
		t.printHeader()
	}
	for row := range t.page.rows {
		line := t.out.AvailableBuffer()
		for i, c := range t.page.row(row) {
			line = appendAligned(append(line, "| "...), t.page.textOf(c), t.widths[i]-c.width, t.columns[i].Type.Kind.IsNumber())
			line = append(line, ' ')
		}
		t.write(append(line, "|\n"...))
	}
	t.page.clear()
}

func (t *markdownTable) printHeader() {
	names, rules := make([]string, len(t.columns)), make([]string, len(t.columns))
	t.widths = make([]int, len(t.columns))
	t.page.widen(t.widths, maxMarkdownPadded)
	for i, column := range t.columns {
		name := markdownText(column.Name)
		t.widths[i] = max(t.widths[i], min(widthOf(name), maxMarkdownPadded), len("---"))
		names[i], rules[i] = alignLeft(name, t.widths[i]), strings.Repeat("-", t.widths[i])
		if column.Type.Kind.IsNumber() {
			names[i], rules[i] = alignRight(name, t.widths[i]), rules[i][1:]+":"
		}
	}
	t.block("| "+strings.Join(names, " | ")+" |", "| "+strings.Join(rules, " | ")+" |")
}

// markdownProse escapes the text of a heading or paragraph, which could also begin a list or a rule.
func markdownProse(text string) string {
	return withoutMarker(markdownText(strings.TrimSpace(text)))
}

func markdownText(text string) string { return string(appendMarkdown(nil, []byte(text))) }

// withoutMarker escapes what would make a list or a rule of a line.
func withoutMarker(prose string) string {
	rest := strings.TrimLeft(prose, "0123456789")
	number := prose[:len(prose)-len(rest)]
	markers := "-+"
	if number != "" {
		markers = ".)"
	}
	if rest != "" && strings.IndexByte(markers, rest[0]) >= 0 {
		return number + `\` + rest
	}
	return prose
}

// appendMarkdown appends text so that, within a line or a table's cell, it stays text.
func appendMarkdown(dst, text []byte) []byte {
	for {
		line, rest, more := cutLine(text)
		if !escape.IsPrintable(line) {
			line = escape.AppendPrintable(nil, line)
		}
		if dst = appendMarkdownLine(dst, line); !more {
			return dst
		}
		dst, text = append(dst, "<br>"...), rest
	}
}

func appendMarkdownLine(dst, line []byte) []byte {
	for afterSpace := true; len(line) > 0; {
		end := slices.IndexFunc(line, func(b byte) bool { return !isAlphanumeric(b) && strings.IndexByte("@.+-_", b) < 0 })
		if end < 0 {
			end = len(line)
		}
		// No escape keeps an address or a mention from becoming a link, but a code span does.
		if word := line[:end]; len(word) > 1 && bytes.IndexByte(word, '@') >= 0 {
			before, after := "`", "`"
			if !afterSpace { // an address may hold a backtick, but not the spaces that a span drops
				before, after = "` ", " `"
			}
			dst = append(append(append(dst, before...), word...), after...)
		} else {
			end = max(end, 1)
			for i := range end {
				if isMarkup(line, i) {
					dst = append(dst, '\\')
				}
				dst = append(dst, line[i])
			}
		}
		line, afterSpace = line[end:], line[0] == ' '
	}
	return dst
}

// isMarkup reports whether byte i of some text, which starts at a word's edge, needs a backslash.
func isMarkup(text []byte, i int) bool {
	switch text[i] {
	case '\\', '`', '*', '[', ']', '<', '>', '|', '&', '~', '$', '#':
		return true
	case '_':
		return i == 0 || i == len(text)-1 || !isAlphanumeric(text[i-1]) || !isAlphanumeric(text[i+1])
	case ':':
		return bytes.HasPrefix(text[i:], []byte("://"))
	case '.':
		return i >= 3 && bytes.EqualFold(text[i-3:i], []byte("www"))
	}
	return false
}

func isAlphanumeric(b byte) bool {
	return '0' <= b && b <= '9' || 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z'
}
