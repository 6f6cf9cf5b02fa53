package main

import (
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

// A page is what the tests check of a Markdown file.
type page struct {
	anchors, links []string
	blocks         map[string][]string // of code, by language
}

var notInAnchor = regexp.MustCompile(`[^\pL\pN_ -]`)

// readPages moves to the repository's root, and returns its pages by path.
func readPages(t *testing.T) map[string]page {
	t.Chdir("../..")
	pages := map[string]page{}
	for _, pattern := range []string{"*.md", "docs/*.md"} {
		paths, err := filepath.Glob(pattern)
		if err != nil || len(paths) == 0 {
			t.Fatalf("found no %s (error %v)", pattern, err)
		}
		for _, path := range paths {
			pages[path] = parsePage(t, []byte(strings.ReplaceAll(readText(t, path), "\r\n", "\n")))
		}
	}
	return pages
}

func parsePage(t *testing.T, source []byte) page {
	p := page{blocks: map[string][]string{}}
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	noError(t, ast.Walk(document, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch n := n.(type) {
		case *ast.Heading: // named as GitHub does
			title := strings.ToLower(string(n.Lines().Value(source)))
			p.anchors = append(p.anchors, strings.ReplaceAll(notInAnchor.ReplaceAllString(title, ""), " ", "-"))
		case *ast.Link:
			p.links = append(p.links, string(n.Destination))
		case *ast.Image:
			p.links = append(p.links, string(n.Destination))
		case *ast.FencedCodeBlock:
			language := string(n.Language(source))
			p.blocks[language] = append(p.blocks[language], string(n.Lines().Value(source)))
		}
		return ast.WalkContinue, nil
	}))
	return p
}

func TestDocsLinksLeadSomewhere(t *testing.T) {
	pages, linked := readPages(t), map[string]bool{"README.md": true}
	for path, p := range pages {
		for _, written := range p.links {
			link, err := url.Parse(written)
			noError(t, err)
			if link.IsAbs() {
				continue
			}
			target := path
			if link.Path != "" {
				target = filepath.Join(filepath.Dir(path), link.Path)
				linked[target] = true
			}
			if _, err := os.Stat(target); err != nil || link.Fragment != "" && !slices.Contains(pages[target].anchors, link.Fragment) {
				t.Errorf("%s links to %s, which does not exist", path, written)
			}
		}
	}
	for path := range pages {
		if !linked[path] {
			t.Errorf("no page links to %s", path)
		}
	}
}
