package report

import (
	"fmt"
	"strings"

	"github.com/yuin/goldmark/ast"

	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/internal/messages/escape"
)

// A proseLayout writes blocks as lines of text: on a terminal, or as Markdown again.
type proseLayout struct {
	paragraph           func(node ast.Node, width int) []string
	code                func(lines []string) []string
	bullet, quote, rule string
}

func (l proseLayout) lines(from *prose, node ast.Node, width int) (lines []string) {
	inside := func(parent ast.Node, first, others string) {
		start := len(lines)
		for child := parent.FirstChild(); child != nil; child = child.NextSibling() {
			if len(lines) > start && child.PreviousSibling().Kind() != ast.KindTextBlock {
				lines = append(lines, "")
			}
			lines = append(lines, l.lines(from, child, max(width-widthOf(first), min(width, 1)))...)
		}
		for i := start; i < len(lines); i, first = i+1, others {
			lines[i] = strings.TrimRight(first+lines[i], " ")
		}
	}
	switch n := node.(type) {
	case *ast.CodeBlock, *ast.FencedCodeBlock:
		return l.code(from.code(n))
	case *ast.ThematicBreak:
		return []string{l.rule}
	case *ast.Blockquote:
		inside(n, l.quote, l.quote)
	case *ast.List:
		for item, number := n.FirstChild(), n.Start; item != nil; item, number = item.NextSibling(), number+1 {
			marker := l.bullet
			if n.IsOrdered() {
				marker = fmt.Sprintf("%d. ", number)
			}
			inside(item, marker, spaces(widthOf(marker)))
		}
	default:
		if n.HasChildren() {
			return l.paragraph(n, width)
		}
	}
	return lines
}

// emphasized keeps spaces outside the asterisks, which would otherwise show.
func emphasized(inner string, level int) string {
	core := strings.TrimSpace(inner)
	if core == "" {
		return inner
	}
	marks := strings.Repeat("*", level)
	return strings.Replace(inner, core, marks+core+marks, 1)
}

var markdownNotation = notation{
	text: func(text string) string {
		if before, found := strings.CutSuffix(text, "!"); found { // which would make an image of a link after it
			return markdownText(before) + `\!`
		}
		return markdownText(text)
	},
	code: func(text string) string {
		if text = escape.Printable(text); strings.TrimSpace(text) == "" {
			return text
		} else if !strings.Contains(text, "`") {
			return "`" + text + "`"
		}
		fence := strings.Repeat("`", strings.Count(text, "`")+1)
		return fence + " " + text + " " + fence
	},
	emphasis: emphasized,
	link:     func(inner, address string) string { return "[" + inner + "](<" + address + ">)" },
}

func (m *markdown) prose(from *prose, node ast.Node) {
	layout := proseLayout{code: fenced, bullet: "- ", quote: "> ", rule: "***", paragraph: func(node ast.Node, _ int) []string {
		return []string{withoutMarker(strings.TrimSpace(from.inline(node, markdownNotation)))}
	}}
	if lines := layout.lines(from, node, 0); lines != nil {
		m.block(lines...)
	}
}

func (t *terminal) prose(from *prose, node ast.Node) {
	printable := func(text string) string { return strings.Join(printableLines(text), "\n") }
	styled := notation{
		text:     printable,
		code:     func(text string) string { return t.style.paint(seriesColours[0], printable(text)) },
		emphasis: func(inner string, level int) string { return t.style.paint([]string{1: italic, 2: bold}[level], inner) },
		link: func(inner, address string) string {
			if inner == strings.TrimPrefix(address, "mailto:") {
				return inner
			}
			return inner + " (" + address + ")"
		},
	}
	layout := proseLayout{bullet: "• ", quote: "│ ", rule: "───",
		code: func(lines []string) []string {
			return lists.Map(lines, func(line string) string { return "    " + line })
		},
		paragraph: func(node ast.Node, width int) (lines []string) {
			for line := range strings.SplitSeq(from.inline(node, styled), "\n") {
				lines = append(lines, wrap(line, width)...)
			}
			return lines
		},
	}
	if lines := layout.lines(from, node, t.style.Width); lines != nil {
		t.block(lines...)
	}
}
