package report

import (
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldmarkhtml "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/net/html"

	"github.com/mrql/mrql/internal/testing/testenv"
	"github.com/mrql/mrql/vector"
)

var markup = []string{
	"a|b", `a\|b`, `end\`, "*a*", "**a**", "_a_", "a_b_c", "__a__", "~~a~~", "`a`", "```", "[a](b)", "![a](b)", "[a]: b", "[^1]",
	"<b>a</b>", "</title></svg></table><script>a</script>", `"><img src=a>`, "' onclick='a", "<!--", "&amp;", "&#65;", "%s%d", "$a$",
	"https://example.com/a_b", "www.example.com", "info@example.com", "_info@example.com_", "mailto:info@example.com", "@team",
	"# a", "a #", "- a", "+ a", "1. a", "2) a", "> a", "---", "===", "a\nb", "a\n\n# b", "a\n---", "日本語",
}

// markupAndMixes adds random joins of markup's parts to it.
func markupAndMixes() []string {
	texts, random := slices.Clone(markup), rand.New(rand.NewPCG(3, 4))
	for range testenv.Pick(30, 500) {
		text := ""
		for range 3 {
			part := []rune(markup[random.IntN(len(markup))])
			text += string(part[random.IntN(2)*random.IntN(len(part)):])
		}
		texts = append(texts, strings.TrimSpace(text))
	}
	return texts
}

func parse(t *testing.T, page string) *html.Node {
	root, err := html.Parse(strings.NewReader(page))
	noError(t, err)
	return root
}

func parseMarkdown(t *testing.T, text string) *html.Node {
	var page strings.Builder
	noError(t, goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(goldmarkhtml.WithUnsafe())).Convert([]byte(text), &page))
	return parse(t, page.String())
}

func elements(root *html.Node, names ...string) (found []*html.Node) {
	for node := range root.Descendants() {
		if node.Type == html.ElementNode && (names == nil || slices.Contains(names, node.Data)) {
			found = append(found, node)
		}
	}
	return found
}

func textsOf(root *html.Node, names ...string) (texts []string) {
	for _, element := range elements(root, names...) {
		text := ""
		for node := range element.Descendants() {
			if node.Type == html.TextNode {
				text += node.Data
			} else if node.Data == "br" {
				text += "\n"
			}
		}
		texts = append(texts, text)
	}
	return texts
}

func expectOnly(t *testing.T, root *html.Node, text, tags, attributes string) {
	t.Helper()
	for _, element := range elements(root) {
		if !slices.Contains(strings.Fields(tags), element.Data) {
			t.Errorf("%q made a <%s>", text, element.Data)
		}
		for _, attribute := range element.Attr {
			if !slices.Contains(strings.Fields(attributes), attribute.Key) {
				t.Errorf("%q made the attribute %s", text, attribute.Key)
			}
		}
	}
}

// everywhere puts a text in each place that can hold one.
func everywhere(text string) []any {
	s := sheetOf("a;b", row(text, 1), row(text, 2))
	s.columns[0].Name, s.columns[1].Name = text, text
	long := sheetOf("a;b;c", row(text, text, 1), row(text, "b", 2))
	long.columns[0].Name, long.columns[1].Name, long.columns[2].Name = text, text, text
	return []any{title(text), paragraph(text), partitioned(s, text), []string{text}, Bar, s, Line, s,
		Column, long, Area, long, Scatter, long, Heatmap, long, Chart{Kind: Bar, Stacked: true}, long}
}

func expectTextEverywhere(t *testing.T, root *html.Node, text string) {
	t.Helper()
	if got, want := textsOf(root, "h1", "p", "h3", "th", "td"), []string{text, text, text, text, text, text, "1", text, "2"}; !slices.Equal(got[:min(len(got), len(want))], want) {
		t.Errorf("%q is read back as %q", text, got)
	}
}

func TestDataStaysTextInMarkdown(t *testing.T) {
	for _, text := range markupAndMixes() {
		root := parseMarkdown(t, draw(t, "markdown", Style{}, everywhere(text)...))
		expectTextEverywhere(t, root, text)
		expectOnly(t, root, text, "html head body h1 h3 p table thead tbody tr th td pre code br", "class style")
	}
}

func TestDataStaysTextInHTML(t *testing.T) {
	for _, text := range markup {
		root := parse(t, draw(t, "html", Style{}, everywhere(text)...))
		expectTextEverywhere(t, root, text)
		expect(t, textsOf(root, "title")[0], text)
		expectOnly(t, root, text, "html head meta title style body main h1 h3 p div table thead tbody tr th td pre figure figcaption b i span data svg line rect circle path",
			"charset http-equiv name content class style scope title role aria-label width height x y x1 x2 y1 y2 cx cy r d tabindex viewBox preserveAspectRatio")
	}
}

func TestTilesAndPatternsStayText(t *testing.T) {
	for _, text := range markup {
		if strings.Contains(text, "\n") {
			continue
		}
		s := sheetOf("a;n", row(text, 1))
		s.columns[0].Name = text
		steps := []any{numbers{"n": `0"` + strings.ReplaceAll(text, `"`, `"\""`) + `"`}, Tiles, s, s}
		expect(t, strings.Join(textsOf(parse(t, draw(t, "html", Style{}, steps...)), "dt", "dd", "td", "script", "img"), "|"), strings.ReplaceAll("_|_|n|1_|_|1_", "_", text))
		root := parseMarkdown(t, draw(t, "markdown", Style{}, steps...))
		expect(t, strings.Join(textsOf(root, "td"), "|"), strings.ReplaceAll("_|1_|_|1_", "_", text))
		expectOnly(t, root, text, "html head body table thead tbody tr th td code strong", "style")
	}
}

func TestValuesInProseStayText(t *testing.T) {
	source := strings.ReplaceAll("# _\n_\n\n- _[a](https://example.com/_)\n\n> `_`\n```\n_\n```\n| a |\n|-|\n| _ |", "_", Placeholder(0))
	for _, text := range markupAndMixes() {
		if text == "" {
			continue
		}
		step := prosed(source, text)
		for _, root := range []*html.Node{parse(t, draw(t, "html", Style{}, step)), parseMarkdown(t, draw(t, "markdown", Style{}, step))} {
			expectOnly(t, root, text, "html head meta title style body main h1 p ul li a blockquote code pre br div table thead tbody tr th td", "charset http-equiv name content class href scope title")
			expect(t, textsOf(root, "h1")[0]+textsOf(root, "p")[0]+textsOf(root, "td")[0], text+text+text)
			links := elements(root, "a")
			if len(links) != 1 {
				t.Fatalf("%q makes %d links", text, len(links))
			}
			address, err := url.Parse(links[0].Attr[0].Val)
			noError(t, err)
			expect(t, address.Host+address.Path, "example.com/"+text)
		}
	}
}

func TestProse(t *testing.T) {
	step := prosed("## Notes\nSome *light* and **heavy**\nwords, `code`, <b>HTML</b> &amp; [a link](https://example.com/a) or [none](javascript:alert(1)).\n\n" +
		"3. one\n4. two\n   - inner\n\n> ![picture](p.png)\n\n---\n| a | b |\n|--|--|\n| x \\| y | *z* |\n")
	expect(t, draw(t, "table", Style{Width: 40}, step), `
Notes
─────

Some light and heavy words, code,
<b>HTML</b> & a link
(https://example.com/a) or none.

3. one
4. two
   • inner

│ picture (p.png)

───

a      b
x | y  z
`)
	const want = `<p>Some <em>light</em> and <strong>heavy</strong> words, <code>code</code>, &lt;b&gt;HTML&lt;/b&gt; &amp; <a href="https://example.com/a">a link</a> or none.</p>`
	var again strings.Builder
	noError(t, html.Render(&again, parseMarkdown(t, draw(t, "markdown", Style{}, step))))
	for _, page := range []string{draw(t, "html", Style{}, step), again.String()} {
		expectParts(t, page, ">Notes</h2>", want, `<ol start="3">`, "inner", `<a href="p.png">picture</a>`, "<hr", ">x | y</td>")
	}
}

func TestTiles(t *testing.T) {
	steps := []any{numbers{"share": "0.0%"}, Tiles, sheetOf("share;mean;top", row(0.4125, 2.0/3, nil))}
	expect(t, draw(t, "table", Style{Width: 24}, steps...), `
┌───────┐ ┌──────────┐
│ share │ │ mean     │
│ 41.3% │ │ 0.666667 │
└───────┘ └──────────┘
┌──────┐
│ top  │
│ NULL │
└──────┘
`)
	expectParts(t, failure(Chart{Kind: Tiles}, counting(2)), ".tiles shows one row")
	expect(t, draw(t, "markdown", Style{}, Tiles, sheetOf("n")), "No rows to show.\n")
}

func TestPatternsInTables(t *testing.T) {
	s := sheetOf("name;Price", row("a", 1234.5), row("b", nil), row("c", -0.125))
	for _, format := range append(formats, "line") {
		expectParts(t, draw(t, format, Style{}, numbers{"price": "#,##0.00 €;(0.00)", "name": "0"}, s), "1,234.50 €", "NULL", "(0.13)")
	}
}

func TestLongReportsHaveContents(t *testing.T) {
	steps := []any{title("Report"), title("A"), title("B"), title("C")}
	expect(t, strings.Join(textsOf(parse(t, draw(t, "html", Style{}, steps...)), "a"), ""), "")
	expectParts(t, draw(t, "html", Style{}, append(steps, prosed("## *D*"))...), `<h2 id="section-4">D</h2>`, `<a href="#section-4">D</a>`)
}

func TestNestedValuesStayText(t *testing.T) {
	const text = "<b>*x*</b>|"
	field := vector.NestedValue(vector.StructType(vector.Column{Name: `"><i>`, Type: vector.Varchar.Type()}), vector.TextValue(text))
	values := sheetOf("struct;json;blob", row(field, vector.Value{Type: vector.JSON.Type(), Text: `"` + text + `"`}, vector.Value{Type: vector.Blob.Type(), Text: text}))
	for _, root := range []*html.Node{parse(t, draw(t, "html", Style{}, values)), parseMarkdown(t, draw(t, "markdown", Style{}, values))} {
		expect(t, strings.Join(textsOf(root, "td", "b", "i", "em"), " "), `{"\"><i>":"<b>*x*</b>|"} "<b>*x*</b>|" <b>*x*</b>|`)
	}
}

func TestControlCharactersNeverPass(t *testing.T) {
	for _, format := range formats {
		got := draw(t, format, Style{}, everywhere("\x1b[2J\r\x00\u009b\u202e\xff")...)
		if strings.ContainsAny(got, "\x1b\r\x00\u009b\u202e") || !utf8.ValidString(got) {
			t.Errorf("%s: %q", format, got)
		}
	}
}

func TestStyleSheetAsksForNothing(t *testing.T) {
	if strings.Contains(styleSheet, "url(") || strings.Contains(styleSheet, "@import") {
		t.Error("the style sheet makes a request")
	}
}

var nulls = sheetOf("user_id;n", row(nil, 1), row("NULL", nil), row("", 1000))

func TestMarkdown(t *testing.T) {
	expect(t, draw(t, "markdown", Style{Width: 10, Colour: true}, title("Sales"), paragraph("In euros."), title("Users"), nulls, sheetOf("n")), `
# Sales

In euros.

## Users

| user_id |      n |
| ------- | -----: |
| *NULL*  |      1 |
| NULL    | *NULL* |
|         |   1000 |

|   n |
| --: |

0 rows
`)
}

func TestHTML(t *testing.T) {
	expectParts(t, draw(t, "html", Style{}, nulls, title("Users"), title("More")), "<title>Report</title>",
		`<tr><td class="text"><i>NULL</i></td><td class="number">1</td></tr>`,
		`<tr><td class="text">NULL</td><td class="number"><i>NULL</i></td></tr>`,
		"<h1>Users</h1>\n<h2 id=\"section-1\">More</h2>\n</main>\n</body>\n</html>\n")
}
