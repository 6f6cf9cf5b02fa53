package shell

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/mrql/mrql"
	"github.com/mrql/mrql/report"
	"github.com/mrql/mrql/shell/editor"
)

// Interact is the REPL on standard input. It ends with the input or with ctx, and never because a statement fails.
func (s *Shell) Interact(ctx context.Context, version string) error {
	s.interactive, s.life, s.pager = true, ctx, defaultPager()
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)
	lines, err := s.newEditor(ctx, interrupts)
	if err != nil {
		return s.end(ctx, err)
	}
	s.keys = lines
	if err := s.runInit(ctx, interrupts); isExit(err) {
		return s.end(ctx, err)
	}
	s.prompted = true
	s.greet(version)
	history, err := editor.OpenHistory(usersFile("XDG_STATE_HOME", "LocalAppData", ".local/state", "history"))
	s.warnOfHistory(err)
	for {
		text, err := lines.Read(history.Entries)
		switch {
		case errors.Is(err, editor.ErrInterrupt):
			continue
		case errors.Is(err, io.EOF):
			return s.end(ctx, ctx.Err())
		case err != nil:
			return s.end(ctx, err)
		}
		s.warnOfHistory(history.Add(strings.TrimSpace(text)))
		if word := strings.ToLower(strings.Trim(text, "; \t\n")); isBareCommand(word) {
			text = "." + word
		}
		if err = s.respond(ctx, Script{Text: s.noteDraft(text, history.Entries)}, interrupts); isExit(err) {
			return s.end(ctx, cmp.Or(ctx.Err(), err))
		} else if errors.Is(err, context.Canceled) {
			lines.DropKeys()
		}
	}
}

func drain(signals <-chan os.Signal) {
	select {
	case <-signals:
	default:
	}
}

func (s *Shell) newEditor(ctx context.Context, interrupts <-chan os.Signal) (*editor.Editor, error) {
	screen := s.console.Err
	if screen.Kind != Terminal && s.console.Out.Kind == Terminal {
		screen = s.console.Out
	}
	return editor.New(ctx, editor.Config{
		Out: screen, Prompt: "mrql> ", Continued: "  ... ", Styled: s.console.Colour,
		Size: func() (int, int) {
			width, height := screen.size()
			return max(cmp.Or(width, 80), 8), cmp.Or(height, 24)
		},
		// A signal that came while the statement was typed is not meant for it.
		Ending:     func() { drain(interrupts) },
		Unfinished: "End the statement with ; and close any quote, or drop it with Ctrl-C.",
		IsWhole:    isWhole, Colours: colours,
		Complete: func(text string, cursor int) (int, []editor.Choice) { return s.complete(ctx, text, cursor) },
	})
}

func (s *Shell) greet(version string) {
	lines := []string{"mrql " + version, "End statements with a semicolon. Tab completes, .help helps, Ctrl-D leaves."}
	var names []string
	for _, table := range s.session.Tables() {
		names = append(names, mrql.QuoteName(table.Name))
	}
	if most := 8; len(names) > most {
		names = append(names[:most], "…")
	}
	if len(names) > 0 {
		lines = append(lines, "Tables: "+strings.Join(names, ", "))
	}
	s.console.Note(lines)
}

// usersFile returns the path of a file in the folder that a variable names, or else in the usual one.
// It is empty if the user has no folder, and never depends on the working folder.
func usersFile(variable, windowsVariable, inHome, name string) string {
	folder := os.Getenv(variable)
	if !filepath.IsAbs(folder) && runtime.GOOS == "windows" {
		folder = os.Getenv(windowsVariable)
	} else if !filepath.IsAbs(folder) {
		folder = filepath.Join(os.Getenv("HOME"), inHome)
	}
	if !filepath.IsAbs(folder) {
		return ""
	}
	return filepath.Join(folder, "mrql", name)
}

// runInit runs the start-up file, if there is one, and reports its error. Flags overrule it.
func (s *Shell) runInit(ctx context.Context, interrupts <-chan os.Signal) error {
	path := usersFile("XDG_CONFIG_HOME", "AppData", ".config", "init.mrql")
	if path == "" || s.options.NoInit {
		return nil
	}
	script, err := ReadScript(ctx, path)
	if err == nil {
		script.isInit = true
		err = s.respond(ctx, script, interrupts)
	} else if !errors.Is(err, fs.ErrNotExist) {
		s.console.Tell("cannot read the start-up file: " + err.Error())
	}
	s.mode, s.noHeader = cmp.Or(s.options.Format, s.mode), s.options.NoHeader || s.noHeader
	return err
}

func (s *Shell) warnOfHistory(err error) {
	if err != nil {
		s.console.Tell("the history will not be saved: " + err.Error())
	}
}

// respond runs one input, which an interrupt cancels, and reports its error.
func (s *Shell) respond(ctx context.Context, script Script, interrupts <-chan os.Signal) error {
	ctx, cancel := context.WithCancel(mrql.WithMoreToCome(ctx))
	watching := make(chan struct{})
	go func() {
		defer close(watching)
		select {
		case <-interrupts:
			cancel()
		case <-ctx.Done():
		}
	}()
	defer func() { cancel(); <-watching }()
	s.main.touched = false
	if s.redirected != nil {
		s.redirected.touched = false
	}
	err := s.run(ctx, script)
	if err == nil && s.main.file == nil {
		err = s.main.close() // so that the next table fits the terminal as it is then
	}
	switch {
	case err == nil || isExit(err):
		return err
	case ctx.Err() != nil || errors.Is(err, context.Canceled): // a pager may have seen Ctrl-C first
		err = context.Canceled
		s.console.tellInterrupted()
	default:
		s.console.say(s.console.paint(s.console.Err, "1;31", "Error:")+" ", err.Error())
	}
	s.dropUnfinished()
	return err
}

// dropUnfinished gives up a file that holds part of a result.
func (s *Shell) dropUnfinished() {
	d := s.destination()
	if s.chart = (report.Chart{}); d.file == nil {
		d.abort()
		return
	}
	if !d.touched {
		return
	}
	d.abort()
	s.console.Note([]string{d.path + " would have held part of a result, so it stays as it was, and no more results go to it."})
	if s.redirected = nil; d == s.main {
		s.main = &destination{shell: s}
	}
}

// isBareCommand reports whether a word is what a newcomer types, not knowing of the dot.
func isBareCommand(word string) bool { return slices.Contains([]string{"help", "quit", "exit"}, word) }

// isWhole reports whether the last statement has ended.
func isWhole(text string) bool {
	steps := (&Script{Text: text}).steps()
	return len(steps) == 0 || !steps[len(steps)-1].open || isBareCommand(strings.ToLower(strings.TrimSpace(text)))
}

// colours uses the terminal's own palette, so that it suits a light or a dark one.
func colours(text string) (spans []editor.Span) {
	at := 0
	add := func(end int) {
		for _, token := range mrql.Tokens(text[at:end]) {
			spans = append(spans, editor.Span{Start: at + token.Start, End: at + token.End, Style: tokenStyle(token.Kind)})
		}
	}
	for _, step := range (&Script{Text: text}).steps() {
		if step.isCommand() {
			name, _ := cutWord(step.text())
			add(step.start)
			spans, at = append(spans, editor.Span{Start: step.start, End: step.start + len(name), Style: "36"}), step.end
		}
	}
	add(len(text))
	return spans
}

func tokenStyle(kind mrql.TokenKind) string {
	switch kind {
	case mrql.KeywordToken:
		return "1;34"
	case mrql.StringToken:
		return "32"
	case mrql.NumberToken:
		return "35"
	case mrql.ParameterToken:
		return "36"
	case mrql.CommentToken:
		return "2"
	}
	return ""
}
