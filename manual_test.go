package mrql_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestTheManualQuotesTheExamples(t *testing.T) {
	oneLine := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	var examples string
	for _, path := range slices.Concat(must(filepath.Glob("example*_test.go")), must(filepath.Glob("sqldriver/example*_test.go"))) {
		examples += oneLine(string(must(os.ReadFile(path))))
	}
	blocks := regexp.MustCompile("(?s)```go\r?\n(.*?)```").FindAllStringSubmatch(string(must(os.ReadFile("docs/embedding.md"))), -1)
	for _, block := range blocks {
		if !strings.Contains(examples, oneLine(block[1])) {
			t.Errorf("no example has this code of docs/embedding.md:\n%s", block[1])
		}
	}
	if len(blocks) == 0 {
		t.Error("found no code in docs/embedding.md")
	}
}
