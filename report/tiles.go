package report

import (
	"errors"
	"strings"

	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/vector"
)

// A tile is a headline figure. Its texts are printable.
type tile struct {
	name, value string
	isNumber    bool
}

// tileRow is the section of Tiles.
type tileRow struct {
	format  format
	columns []column
	rows    int
}

func (*tileRow) abandon() {}

func (t *tileRow) add(batch *vector.Batch) error {
	if t.rows += batch.Len; t.rows > 1 {
		return errors.New(".tiles shows one row, but the result has more; aggregate them, or give each its own tiles with PARTITION BY")
	}
	for i, c := range t.columns {
		c.hold(batch.Columns[i])
	}
	return nil
}

func (t *tileRow) finish() error {
	if t.rows == 0 {
		t.format.paragraph("No rows to show.")
	} else {
		t.format.tiles(lists.Map(t.columns, func(c column) tile { return tile{c.name, c.value(0, shortDigits), c.Type.Kind.IsNumber()} }))
	}
	return nil
}

func (p *webPage) tiles(tiles []tile) {
	p.printf(`<dl class="tiles">` + "\n")
	for _, t := range tiles {
		class := "large"
		if widthOf(t.value) > 14 {
			class = "small"
		}
		p.printf(`<div><dt>%s</dt><dd class="%s">%s</dd></div>`+"\n", t.name, class, t.value)
	}
	p.printf("</dl>\n")
}

func (m *markdown) tiles(tiles []tile) {
	row := func(cell func(tile) string) string { return "| " + strings.Join(lists.Map(tiles, cell), " | ") + " |" }
	m.block(row(func(t tile) string { return markdownText(t.name) }), row(func(tile) string { return ":-:" }),
		row(func(t tile) string { return emphasized(markdownText(t.value), 2) }))
}

// tiles draws boxes side by side, as many as fit.
func (t *terminal) tiles(tiles []tile) {
	width := t.style.chartWidth()
	var lines []string
	for _, tile := range tiles {
		name, value := cut(tile.name, width-4), tile.value
		if !tile.isNumber { // a number that is cut reads as another
			value = cut(value, width-4)
		}
		inner := widest(name, value)
		edge, rule := t.style.paint(faint, "│"), strings.Repeat("─", inner+2)
		box := []string{t.style.paint(faint, "┌"+rule+"┐"), edge + " " + alignLeft(name, inner) + " " + edge,
			edge + " " + t.style.paint(bold, alignLeft(value, inner)) + " " + edge, t.style.paint(faint, "└"+rule+"┘")}
		if lines == nil || widthOf(lines[len(lines)-1])+1+inner+4 > width {
			lines = append(lines, box...)
			continue
		}
		for i, line := range box {
			lines[len(lines)-len(box)+i] += " " + line
		}
	}
	t.block(lines...)
}
