package report

import (
	"bytes"
	_ "embed" // for the style sheet
	"fmt"
	"html"
	"math"
	"strings"
	"time"

	"github.com/mrql/mrql/internal/messages/escape"
	"github.com/mrql/mrql/internal/values/pattern"
	"github.com/mrql/mrql/vector"
)

//go:embed report.css
var styleSheet string

// The policy has a browser refuse any script or request, whatever the page holds.
const pageHead = `<!DOCTYPE html>
<html>
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<meta name="format-detection" content="telephone=no">
%s<title>%s</title>
<style>
%s</style>
</head>
<body>
<main>
`

// webPage is one HTML page that needs nothing else.
type webPage struct {
	out      output
	begun    bool
	reload   time.Duration
	sections []string // their titles
}

func (p *webPage) begin(title string) {
	if !p.begun {
		p.begun = true
		var reload string
		if p.reload > 0 {
			reload = fmt.Sprintf(`<meta http-equiv="refresh" content="%.0f">`+"\n", math.Ceil(p.reload.Seconds()))
		}
		_, _ = fmt.Fprintf(p.out, pageHead, reload, appendHTML(nil, []byte(title)), styleSheet)
	}
}

// printf writes markup. It escapes each string among the arguments.
func (p *webPage) printf(markup string, args ...any) {
	p.begin("Report")
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			args[i] = string(appendHTML(nil, []byte(text)))
		}
	}
	_, _ = fmt.Fprintf(p.out, markup, args...)
}

// appendHTML appends text for an element or a quoted attribute. Line breaks and tabs are kept.
func appendHTML(dst, text []byte) []byte {
	if escape.IsPrintable(text) && !bytes.ContainsAny(text, `<>&'"`) {
		return append(dst, text...)
	}
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	for {
		at := bytes.IndexAny(text, "\n\t")
		if at < 0 {
			return append(dst, html.EscapeString(escape.Printable(string(text)))...)
		}
		dst = append(append(dst, html.EscapeString(escape.Printable(string(text[:at])))...), text[at])
		text = text[at+1:]
	}
}

func (p *webPage) title(text string, level int) {
	if p.begin(text); level != 2 {
		p.printf("<h%d>%s</h%[1]d>\n", level, text)
		return
	}
	p.sections = append(p.sections, cut(text, maxLabel))
	p.printf(`<h2 id="section-%d">%s</h2>`+"\n", len(p.sections), text)
}

func (p *webPage) heading(partition string) { p.printf("<h3>%s</h3>\n", partition) }
func (p *webPage) note(text string)         { p.printf("<p class=\"note\">%s</p>\n", text) }
func (p *webPage) plan(lines []string)      { p.printf("<pre>%s</pre>\n", strings.Join(lines, "\n")) }

func (p *webPage) paragraph(text string) {
	if text != "" {
		p.printf("<p>%s</p>\n", text)
	}
}

// longReport is how many sections call for a table of contents.
const longReport = 4

// end writes the table of contents, which only now is known. The style sheet moves it up.
func (p *webPage) end() {
	if len(p.sections) >= longReport {
		p.printf(`<nav aria-label="Contents">` + "\n")
		for i, title := range p.sections {
			p.printf(`<a href="#section-%d">%s</a>`+"\n", i+1, title)
		}
		p.printf("</nav>\n")
	}
	if p.begun {
		p.printf("</main>\n</body>\n</html>\n")
	}
}

// htmlTable writes its rows a page at a time.
type htmlTable struct {
	*webPage
	starts []string // the tag that opens each column's cells
	page   page
}

func (p *webPage) table(columns []vector.Column, patterns []*pattern.Pattern) table {
	t := &htmlTable{webPage: p, page: page{null: "<i>NULL</i>", escape: appendHTML, patterns: patterns}}
	p.printf(`<div class="table"><table>` + "\n<thead><tr>")
	for _, column := range columns {
		class := "whole"
		switch {
		case column.Type.Kind.IsNumber():
			class = "number"
		case column.Type.Kind.PrintsAnyText():
			class = "text"
		}
		t.starts = append(t.starts, `<td class="`+class+`">`)
		p.printf(`<th scope="col" class="%s" title="%s">%s</th>`, class, column.Type.String(), column.Name)
	}
	p.printf("</tr></thead>\n<tbody>\n")
	return t
}

func (t *htmlTable) row(columns []*vector.Vector, row int) error {
	if t.page.isFull() {
		t.printPage()
	}
	t.page.add(columns, row)
	return nil
}

func (t *htmlTable) printPage() {
	defer t.page.clear()
	t.page.alignNumbers()
	for row := range t.page.rows {
		line := append(t.out.AvailableBuffer(), "<tr>"...)
		for i, c := range t.page.row(row) {
			line = append(append(append(line, t.starts[i]...), t.page.textOf(c)...), "</td>"...)
		}
		_, _ = t.out.Write(append(line, "</tr>\n"...))
	}
}

func (t *htmlTable) flush() error { t.printPage(); return nil }

func (t *htmlTable) gap() {
	t.printPage()
	t.printf(`<tr><td class="gap" colspan="%d">%s</td></tr>`+"\n", len(t.starts), gapMark)
}

func (t *htmlTable) finish(rows tally) error {
	if t.close(); rows.needsCaption() {
		t.note(rows.String())
	}
	return nil
}

func (t *htmlTable) abandon() {
	t.close()
	t.note(incomplete)
}

func (t *htmlTable) close() {
	t.printPage()
	t.printf("</tbody>\n</table></div>\n")
}
