// Package editor reads whole statements from a terminal.
//
// Readline keeps the text and does the editing, recall and search. It can draw
// only one line, though, and would print control characters as they are, so it
// is told that it has no terminal: its filter adds the keys that several lines
// need, and its listener draws the text after each key.
package editor

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/chzyer/readline"

	"github.com/mrql/mrql/internal/messages/escape"
)

// ErrInterrupt says that Ctrl-C gave up the text.
var ErrInterrupt = readline.ErrInterrupt

// Config gives an Editor its terminal and its language. Positions are byte offsets.
type Config struct {
	Out  io.Writer
	Size func() (width, height int)
	// The prompts of the first and of later lines.
	Prompt, Continued string
	// Styled allows colour and emphasis.
	Styled bool
	// IsWhole reports whether Enter ends the text, and does not just start a line.
	IsWhole func(text string) bool
	// Unfinished is shown below a text that is not whole, after a second Enter.
	Unfinished string
	// Ending is called for the key that ends a text, before Ctrl-C is a signal again.
	Ending func()
	// Colours returns the spans to colour, in order.
	Colours func(text string) []Span
	// Complete returns what may replace text[start:cursor].
	Complete func(text string, cursor int) (start int, choices []Choice)
}

// A Span is some text with its colour, as the parameters of an SGR sequence.
type Span struct {
	Start, End int
	Style      string
}

// Editor edits one statement at a time. While Read waits, its state belongs to readline's goroutine.
type Editor struct {
	Config
	line     *readline.Instance
	keyboard *keyboard
	screen   screen

	text        []rune
	cursor      int
	killed      string
	menu        *menu
	searching   bool
	sought      []rune // in the history; readline keeps its copy to itself
	hasHistory  bool
	closedQuote bool // the last key completed a path, with a quote that may be typed out of habit
	recalled    bool // the last key fetched the text from the history

	// What the filter tells the listener of the key between them.
	edited bool // readline has yet to learn of the change
	ending bool // Read is returning
}

// New returns an Editor of standard input, which ends when ctx does.
func New(ctx context.Context, config Config) (e *Editor, err error) {
	e = &Editor{Config: config, keyboard: newKeyboard(readline.Stdin, ctx.Done())}
	e.screen.Config = &e.Config
	e.line, err = readline.NewEx(&readline.Config{
		Stdin: e.keyboard, Stdout: io.Discard, Stderr: io.Discard,
		HistoryLimit: historyLimit + 1, DisableAutoSaveHistory: true, HistorySearchFold: true,
		FuncIsTerminal:      func() bool { return false },
		FuncGetWidth:        func() int { return 80 }, // for what it draws and nobody sees
		FuncOnWidthChanged:  func(func()) {},
		FuncFilterInputRune: e.filter,
		Listener:            readline.FuncListener(e.changed),
	})
	return e, err
}

// Read returns the next text, ErrInterrupt or io.EOF. The history can be recalled meanwhile.
// The terminal is in its usual mode between calls.
func (e *Editor) Read(history []string) (string, error) {
	e.line.ResetHistory()
	for _, entry := range history {
		if err := e.line.SaveHistory(entry); err != nil {
			return "", err
		}
	}
	e.text, e.cursor, e.hasHistory = nil, 0, len(history) > 0
	text, err := e.line.Readline()
	e.screen.bracketPastes(false)
	if errors.Is(err, ErrInterrupt) {
		e.screen.leave(string(e.text) + "^C")
	} else {
		e.screen.leave(text)
	}
	return text, err
}

// DropKeys forgets what was typed or pasted ahead, as a terminal does at Ctrl-C.
func (e *Editor) DropKeys() { e.keyboard.buffer = nil }

// Type puts a text at the next prompt as if it were pasted, and perhaps presses Enter.
func (e *Editor) Type(text string, enter bool) {
	keys := pasteStart + strings.ReplaceAll(text, pasteEnd, escape.Printable(pasteEnd)) + pasteEnd
	if enter {
		keys += "\r"
	}
	e.keyboard.buffer = append([]byte(keys), e.keyboard.buffer...)
}

// filter sees each key first, and returns the key that readline should handle.
func (e *Editor) filter(key rune) (rune, bool) {
	if key != readline.CharTab && key != keyBackTab {
		e.menu = nil
	}
	e.edited, e.ending = false, false
	switch {
	case !e.line.Operation.IsSearchMode():
		e.sought = nil
	case key == readline.CharTab:
		key = keyEscape
	case key == readline.CharInterrupt:
		e.line.Operation.ExitSearchMode(true)
	case key == keyPaste:
		for _, r := range <-e.keyboard.pasted {
			e.sought = append(e.sought, r)
			e.line.Operation.SearchChar(r)
		}
		e.line.Operation.SearchChar(' ') // since some key must go on to readline
		return readline.CharBackspace, true
	case key == readline.CharBackspace || key == readline.CharCtrlH:
		e.sought = e.sought[:max(0, len(e.sought)-1)]
		return key, true
	case key >= ' ' && !isExtraKey(key):
		e.sought = append(e.sought, key)
		return key, true
	}
	if e.ending = e.ends(key); e.ending {
		e.Ending()
		return key, true
	}
	e.edited = e.edit(key)
	e.searching = !e.edited && (key == readline.CharBckSearch || key == readline.CharFwdSearch)
	e.recalled = !e.edited && (key == readline.CharPrev || key == readline.CharNext)
	if e.edited {
		return readline.CharLineEnd, true // which only moves the cursor, and ends a search
	}
	return key, true
}

// ends reports whether readline will return from key.
func (e *Editor) ends(key rune) bool {
	switch key {
	case 0: // the terminal has gone, and readline would pass on half a statement
		e.line.Operation.SetBuffer("")
		return true
	case readline.CharEnter, readline.CharCtrlJ:
		return e.IsWhole(string(e.text))
	case readline.CharDelete:
		return len(e.text) == 0 && e.line.Operation.IsNormalMode()
	}
	return key == readline.CharInterrupt
}

// changed is called before the first key, without a text, and after each key.
func (e *Editor) changed(text []rune, cursor int, _ rune) ([]rune, int, bool) {
	switch {
	case text == nil:
		e.screen.bracketPastes(true)
		e.screen.draw("", 0, nil)
		return nil, 0, false
	case e.ending:
		return nil, 0, false
	case !e.edited:
		e.text, e.cursor = text, cursor
	}
	if !e.keyboard.waiting.Load() {
		e.screen.draw(string(e.text), len(string(e.text[:e.cursor])), e.footer())
	}
	return append(text[:0:0], e.text...), e.cursor, e.edited
}

// footer returns the lines below the text.
func (e *Editor) footer() []string {
	switch {
	case e.menu != nil:
		return e.menu.lines(&e.Config)
	case !e.searching && strings.HasSuffix(string(e.text), "\n\n") && !e.IsWhole(string(e.text)):
		return []string{e.Unfinished}
	case !e.searching:
		return nil
	case !strings.Contains(strings.ToLower(string(e.text)), strings.ToLower(string(e.sought))):
		return []string{"not in the history: " + escape.Printable(string(e.sought))}
	}
	return []string{"search the history: " + escape.Printable(string(e.sought))}
}
