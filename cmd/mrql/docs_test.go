package main

import (
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/mrql/mrql/shell"
)

var updateDocs = flag.Bool("update", false, "rewrite the output shown in the README and docs")

var (
	consoleBlock = regexp.MustCompile("(?ms)^```console\n.*?^```$")
	// A command runs from its prompt to the first line break outside quotes that no backslash precedes.
	promptedCommand = regexp.MustCompile(`(?s)^\$ ((?:"(?:[^"\\]|\\.)*"|'[^']*'|\\.|[^\n])*)\n`)
	shellWord       = regexp.MustCompile(`(?s)"(?:[^"\\]|\\.)*"|'[^']*'|\S+`)
	catInWord       = regexp.MustCompile(`\$\(cat ([^)]+)\)`)
	measurement     = regexp.MustCompile(`\d+\.\d{3} s|up to \d+ workers?|Shuffled bytes=\d+`)
)

// TestDocsShowWhatRuns replays the console blocks of each page, as at a
// terminal in the repository's root. It runs mrql, cat and find, and passes over other commands.
func TestDocsShowWhatRuns(t *testing.T) {
	root, err := filepath.Abs("../..")
	noError(t, err)
	pages, err := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	noError(t, err)
	readme, err := filepath.Glob(filepath.Join(root, "README.md"))
	noError(t, err)
	commands := ""
	for _, path := range append(pages, readme...) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			page, err := os.ReadFile(path)
			noError(t, err)
			t.Chdir(t.TempDir())
			noError(t, os.CopyFS("examples", os.DirFS(filepath.Join(root, "examples"))))
			text := strings.ReplaceAll(string(page), "\r\n", "\n")
			stale := func(command, got string) {
				if !*updateDocs {
					t.Errorf("the output shown is stale; go test ./cmd/mrql -run Docs -update rewrites it:\n%s%s", command, got)
				}
			}
			fresh := consoleBlock.ReplaceAllStringFunc(text, func(block string) string {
				commands += block
				return "```console\n" + replayConsole(t, block[len("```console\n"):len(block)-len("```")], stale) + "```"
			})
			if *updateDocs && fresh != text {
				noError(t, os.WriteFile(path, []byte(fresh), 0o666))
			}
		})
	}
	scripts, err := filepath.Glob(filepath.Join(root, "examples", "*.sql"))
	if err != nil || len(scripts) == 0 {
		t.Fatalf("found no examples (error %v)", err)
	}
	for _, script := range scripts {
		if !strings.Contains(commands, "-f examples/"+filepath.Base(script)) {
			t.Errorf("no page runs %s", script)
		}
	}
}

// replayConsole returns a transcript with today's output, and reports each command for which that differs.
func replayConsole(t *testing.T, transcript string, differs func(command, got string)) (fresh string) {
	for transcript != "" {
		command := promptedCommand.FindStringSubmatch(transcript)
		if command == nil {
			t.Fatalf("a console block starts with a prompt:\n%s", transcript)
		}
		rest := transcript[len(command[0]):]
		shown := rest
		if next := strings.Index("\n"+rest, "\n$ "); next >= 0 {
			shown = rest[:next]
		}
		transcript = rest[len(shown):]
		got, ran := runShown(t, command[1])
		if ran && measurement.ReplaceAllString(got, "") != measurement.ReplaceAllString(shown, "") {
			shown = got
			differs(command[0], got)
		}
		fresh += command[0] + shown
	}
	return fresh
}

func runShown(t *testing.T, command string) (output string, ran bool) {
	command = strings.Replace(command, "go run ./cmd/mrql ", "mrql ", 1)
	switch program, argument, _ := strings.Cut(command, " "); program {
	case "mrql":
		var printed strings.Builder
		run(t.Context(), splitWords(t, argument), streams{in: strings.NewReader(""), out: shell.Stream{Writer: &printed, Kind: shell.Terminal}, err: shell.Stream{Writer: &printed}})
		return printed.String(), true
	case "cat":
		return readText(t, argument), true
	case "find":
		noError(t, fs.WalkDir(os.DirFS("."), strings.TrimSuffix(argument, " -type f | sort"), func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				output += path + "\n"
			}
			return err
		}))
		return output, true
	}
	return "", false
}

func readText(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	noError(t, err)
	return string(text)
}

// splitWords knows as much of a shell as the pages use: quotes, and $(cat FILE).
func splitWords(t *testing.T, line string) (words []string) {
	unescape := strings.NewReplacer(`\"`, `"`, `\\`, `\`, `\$`, `$`)
	for _, word := range shellWord.FindAllString(strings.ReplaceAll(line, "\\\n", ""), -1) {
		switch {
		case word[0] == '\'':
			word = word[1 : len(word)-1]
		case word[0] == '"':
			word = catInWord.ReplaceAllStringFunc(unescape.Replace(word[1:len(word)-1]), func(call string) string {
				return readText(t, catInWord.FindStringSubmatch(call)[1])
			})
		case strings.ContainsAny(word, `|<>&;*$"'`):
			t.Fatalf("cannot replay %q in %s; show it in an sh block", word, line)
		}
		words = append(words, word)
	}
	return words
}
