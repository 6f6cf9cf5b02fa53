package main

import (
	"os"
	"strings"
	"testing"

	"github.com/mrql/mrql/parser"
)

// A long run has TestDocsBlocksRun, which makes the files that the other blocks name.
func TestDocsSQLBlocks(t *testing.T) {
	pages, folder := readPages(t), t.TempDir()
	noError(t, os.CopyFS(folder+"/examples", os.DirFS("examples")))
	t.Chdir(folder)
	for path, p := range pages {
		for _, block := range p.blocks["sql"] {
			if !strings.Contains(block, "'examples/") {
				if _, err := parser.Parse(block); err != nil {
					t.Errorf("%s: %v in\n%s", path, err, block)
				}
				continue
			}
			noError(t, os.WriteFile("block.sql", []byte(block), 0o666))
			if got := invoke(t.Context(), atATerminal, "-f", "block.sql"); got.status != 0 {
				t.Errorf("%s: %s in\n%s", path, got.err, block)
			}
		}
	}
}

func TestDocsGoBlocksAreCompiled(t *testing.T) {
	words := func(code string) string { return strings.Join(strings.Fields(code), " ") }
	var compiled string
	for _, path := range []string{"docs_snippets_test.go", "../../example_test.go", "../../example_job_test.go", "../../example_service_test.go", "../../sqldriver/example_test.go"} {
		compiled += words(readText(t, path))
	}
	for path, p := range readPages(t) {
		for _, block := range p.blocks["go"] {
			for paragraph := range strings.SplitSeq(block, "\n\n") {
				if !strings.Contains(compiled, words(paragraph)) {
					t.Errorf("%s shows code that neither an example nor docs_snippets_test.go has:\n%s", path, paragraph)
				}
			}
		}
	}
}
