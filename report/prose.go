package report

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/internal/values/pattern"
	"github.com/mrql/mrql/vector"
)

// prose is Markdown that was parsed with placeholders for its values, so that no value can become markup.
type prose struct {
	source         []byte
	inText, inLink *strings.Replacer
}

// Placeholder returns what stands for the i-th value in the Markdown of [Document.Text].
func Placeholder(i int) string { return fmt.Sprintf("\ue000%d\ue001", i) }

// Text adds prose in CommonMark. HTML in it is shown as text.
func (d *Document) Text(markdown string, values []string) error {
	d.abandon()
	var inText, inLink []string
	for i, value := range values {
		inText = append(inText, Placeholder(i), value)
		inLink = append(inLink, Placeholder(i), strings.ReplaceAll(url.QueryEscape(value), "+", "%20"))
	}
	p := &prose{inText: strings.NewReplacer(inText...), inLink: strings.NewReplacer(inLink...)}
	for node := p.parse(markdown).FirstChild(); node != nil; node = node.NextSibling() {
		if heading, ok := node.(*ast.Heading); ok {
			d.title(p.inline(node, plainNotation), heading.Level)
		} else if rows := p.pipeTable(node); rows == nil {
			d.format.prose(p, node)
		} else if err := d.proseTable(rows); err != nil {
			return err
		}
	}
	return d.out.Flush()
}

func (p *prose) parse(markdown string) ast.Node {
	isHTML := func(v util.PrioritizedValue) bool {
		return v.Value == parser.NewHTMLBlockParser() || v.Value == parser.NewRawHTMLParser()
	}
	p.source = []byte(strings.ReplaceAll(strings.ReplaceAll(markdown, "\r\n", "\n"), "\r", "\n"))
	return parser.NewParser(
		parser.WithBlockParsers(slices.DeleteFunc(parser.DefaultBlockParsers(), isHTML)...),
		parser.WithInlineParsers(slices.DeleteFunc(parser.DefaultInlineParsers(), isHTML)...),
		parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...),
	).Parse(text.NewReader(p.source))
}

// pipeTable returns the plain cells of a paragraph that is one of GitHub's tables, or nil.
// The parser's own extension for them would compile its patterns at each start of the program.
func (p *prose) pipeTable(node ast.Node) (rows [][]string) {
	if node.Kind() != ast.KindParagraph {
		return nil
	}
	lines := strings.Split(strings.TrimSpace(string(node.Lines().Value(p.source))), "\n")
	if len(lines) < 2 || !strings.Contains(lines[1], "|") || !strings.Contains(lines[1], "-") || strings.Trim(lines[1], "|-: \t") != "" {
		return nil
	}
	for _, line := range slices.Delete(lines, 1, 2) {
		line = strings.ReplaceAll(strings.TrimSpace(line), `\|`, "&#124;")
		rows = append(rows, lists.Map(strings.Split(strings.TrimSuffix(strings.TrimPrefix(line, "|"), "|"), "|"), func(cell string) string {
			inCell := *p // a letter in front keeps the cell from starting a list or a heading
			return strings.TrimSpace(inCell.inline(inCell.parse("x "+cell), plainNotation)[1:])
		}))
	}
	return rows
}

func (d *Document) proseTable(rows [][]string) error {
	for i, row := range rows {
		if len(row) > len(rows[0]) {
			return errors.New(`a row of a table in .text has more cells than its header; write \| for a | within a cell`)
		}
		rows[i] = append(row, make([]string, len(rows[0])-len(row))...)
	}
	// On a terminal, a result's table would have types and a count.
	if t, ok := d.format.(interface{ textTable([][]string) }); ok {
		t.textTable(rows)
		return nil
	}
	columns := lists.Map(rows[0], func(name string) vector.Column { return vector.Column{Name: name, Type: vector.Varchar.Type()} })
	t := d.format.table(columns, make([]*pattern.Pattern, len(columns)))
	for _, cells := range rows[1:] {
		if err := t.row(lists.Map(cells, func(cell string) *vector.Vector { return vector.TextValue(cell).Repeat(1) }), 0); err != nil {
			return err
		}
	}
	return t.finish(tally{len(rows) - 1, len(rows) - 1})
}

func (t *terminal) textTable(rows [][]string) {
	rows, lines := lists.Map(rows, printableEach), make([]string, len(rows))
	for column := range rows[0] {
		width := widest(lists.Map(rows, func(row []string) string { return row[column] })...)
		for i, row := range rows {
			lines[i] += alignLeft(row[column], width+2)
		}
	}
	lines = lists.Map(lines, func(line string) string { return strings.TrimRight(line, " ") })
	t.block(append([]string{t.style.paint(bold, lines[0])}, lines[1:]...)...)
}

// A notation is how a format writes the parts of a paragraph. text and code are given raw text, and escape it.
type notation struct {
	text, code func(string) string
	emphasis   func(inner string, level int) string
	link       func(inner, address string) string
}

func same(text string) string { return text }

var plainNotation = notation{same, same, func(inner string, _ int) string { return inner }, func(inner, _ string) string { return inner }}

func unescaped(text []byte) string {
	return string(util.UnescapePunctuations(util.ResolveEntityNames(util.ResolveNumericReferences(text))))
}

// inline writes a node's children. An image becomes a link, since a report fetches nothing.
func (p *prose) inline(parent ast.Node, m notation) (written string) {
	pending := "" // neighbouring texts are escaped as one, since together they may spell markup
	add := func(markup string) { written, pending = written+m.text(p.inText.Replace(pending))+markup, "" }
	link := func(inner, address string) {
		address = p.inLink.Replace(address)
		if parsed, err := url.Parse(address); err == nil && slices.Contains([]string{"", "http", "https", "mailto"}, parsed.Scheme) {
			inner = m.link(inner, string(util.URLEscape([]byte(address), false)))
		}
		add(inner)
	}
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch n := node.(type) {
		case *ast.Text:
			if n.IsRaw() {
				pending += strings.ReplaceAll(string(n.Value(p.source)), "\n", " ")
			} else if pending += unescaped(n.Value(p.source)); n.HardLineBreak() {
				pending += "\n"
			} else if n.SoftLineBreak() {
				pending += " "
			}
		case *ast.CodeSpan:
			add(m.code(p.inline(n, plainNotation)))
		case *ast.Emphasis:
			add(m.emphasis(p.inline(n, m), n.Level))
		case *ast.Link:
			link(p.inline(n, m), unescaped(n.Destination))
		case *ast.Image:
			link(p.inline(n, m), unescaped(n.Destination))
		case *ast.AutoLink:
			address := string(n.URL(p.source))
			if n.AutoLinkType == ast.AutoLinkEmail {
				address = "mailto:" + address
			}
			link(m.text(p.inText.Replace(string(n.Label(p.source)))), address)
		default:
			add(p.inline(n, m))
		}
	}
	add("")
	return written
}

func (p *prose) code(block ast.Node) []string {
	return printableLines(strings.ReplaceAll(p.inText.Replace(strings.TrimSuffix(string(block.Lines().Value(p.source)), "\n")), "\t", "    "))
}
