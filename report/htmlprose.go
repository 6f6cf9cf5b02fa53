package report

import (
	"fmt"

	"github.com/yuin/goldmark/ast"
)

func htmlText(text string) string { return string(appendHTML(nil, []byte(text))) }

var htmlNotation = notation{
	text: htmlText,
	code: func(text string) string { return "<code>" + htmlText(text) + "</code>" },
	emphasis: func(inner string, level int) string {
		return fmt.Sprintf("<%s>%s</%[1]s>", []string{1: "em", 2: "strong"}[level], inner)
	},
	link: func(inner, address string) string { return `<a href="` + htmlText(address) + `">` + inner + "</a>" },
}

func (p *webPage) prose(from *prose, node ast.Node) {
	tag, attributes := "p", ""
	switch n := node.(type) {
	case *ast.CodeBlock, *ast.FencedCodeBlock:
		p.plan(from.code(n))
		return
	case *ast.ThematicBreak:
		p.printf("<hr>\n")
		return
	case *ast.Heading:
		tag = "h4"
	case *ast.Blockquote:
		tag = "blockquote"
	case *ast.ListItem:
		tag = "li"
	case *ast.List:
		if tag = "ul"; n.IsOrdered() {
			tag, attributes = "ol", fmt.Sprintf(` start="%d"`, n.Start)
		}
	}
	if !node.HasChildren() && tag != "li" { // as is what defined a link
		return
	}
	p.printf("<%s%s>", tag, []byte(attributes))
	if node.HasChildren() && node.FirstChild().Type() == ast.TypeInline {
		p.printf("%s", []byte(from.inline(node, htmlNotation)))
	} else {
		for child := node.FirstChild(); child != nil; child = child.NextSibling() {
			p.prose(from, child)
		}
	}
	p.printf("</%s>\n", tag)
}
