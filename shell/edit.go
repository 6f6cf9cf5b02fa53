package shell

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// noteDraft finds the text for a .edit in an input: an unfinished statement that it follows, or else
// the last input with SQL. It returns the input without such a statement.
func (s *Shell) noteDraft(input string, history []string) string {
	steps := (&Script{Text: input}).steps()
	if n := len(steps); n > 1 && steps[n-2].open && strings.EqualFold(strings.TrimRight(steps[n-1].text(), "; "), ".edit") {
		s.draft = input[:steps[n-1].start]
		return steps[n-1].text()
	}
	for _, entry := range slices.Backward(history) {
		if slices.ContainsFunc((&Script{Text: entry}).steps(), func(s *step) bool { return !s.isCommand() }) {
			s.draft = entry
			break
		}
	}
	return input
}

func (c *checker) editCommand(string) (func() error, error) {
	if !c.interactive {
		return nil, errors.New(".edit is for the REPL")
	}
	return func() error {
		before := strings.TrimSpace(c.draft)
		after, err := c.edit(before)
		if err == nil && after != "" {
			c.keys.Type(after, after != before && isWhole(after)) // to leave without saving must not run it again
		}
		return err
	}, nil
}

// edit returns text as the user's editor has saved it.
func (s *Shell) edit(text string) (string, error) {
	folder, err := os.MkdirTemp("", "mrql-") // private, as are the editor's backups in it
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(folder) //nolint:errcheck // nothing depends on it
	path := filepath.Join(folder, "query.sql")
	if err := os.WriteFile(path, []byte(strings.TrimLeft(text+"\n", "\n")), 0o600); err != nil {
		return "", err
	}
	usual := "vi"
	if runtime.GOOS == "windows" {
		usual = "notepad"
	}
	line := cmp.Or(strings.TrimSpace(os.Getenv("VISUAL")), strings.TrimSpace(os.Getenv("EDITOR")), usual)
	command, restore := usersProgram(s.life, line, path) // Ctrl-C is the editor's to answer
	if s.console.Out.Kind != Terminal {
		command.Stdout = os.Stderr
	}
	err = command.Run()
	if restore(); err != nil {
		return "", fmt.Errorf("the editor %s failed, so nothing was run: %w", line, err)
	}
	saved, err := ReadScript(s.life, path)
	return strings.TrimSpace(strings.TrimPrefix(saved.Text, "\uFEFF")), err
}
