package report

import (
	"strings"

	"github.com/mrql/mrql/internal/messages/escape"
)

// blocks writes plain text in blocks that blank lines keep apart.
type blocks struct {
	out   output
	begun bool
}

func (b *blocks) block(lines ...string) {
	if b.begun {
		b.lines("")
	}
	b.begun = true
	b.lines(lines...)
}

func (b *blocks) lines(lines ...string) {
	for _, line := range lines {
		b.write([]byte(line + "\n"))
	}
}

func (b *blocks) write(text []byte) { _, _ = b.out.Write(text) }

func (b *blocks) end() {}

// Escape sequences.
const (
	bold   = "\x1b[1m"
	faint  = "\x1b[2m"
	italic = "\x1b[3m"
	plain  = "\x1b[0m"
)

func (s Style) paint(sequence, text string) string {
	if !s.Colour || text == "" {
		return text
	}
	return sequence + text + plain
}

// terminal is the table format.
type terminal struct {
	blocks
	style Style
}

func (t *terminal) title(text string, level int) {
	lines := t.wrapped(text)
	rule := "═"
	if level > 1 {
		rule = "─"
	}
	rule = strings.Repeat(rule, widest(lines...))
	for i, line := range lines {
		lines[i] = t.style.paint(bold, line)
	}
	t.block(append(lines, rule)...)
}

func (t *terminal) heading(partition string) {
	t.block(t.style.paint(bold, escape.Printable(partition)))
	t.begun = false // it sits right on its table
}

func (t *terminal) paragraph(text string) {
	if text != "" {
		t.block(t.wrapped(text)...)
	}
}

func (t *terminal) wrapped(text string) (lines []string) {
	for _, line := range printableLines(text) {
		lines = append(lines, wrap(line, t.style.Width)...)
	}
	return lines
}

func (t *terminal) plan(lines []string) { t.block(printableEach(lines)...) }
func (t *terminal) chart(p *plot)       { t.block(textChart(p, t.style)...) }
