package shell

import (
	"bytes"
	"context"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/internal/messages/escape"
	"github.com/mrql/mrql/internal/messages/redact"
)

// A Stream is standard output or standard error.
type Stream struct {
	io.Writer
	Kind StreamKind
	// Size, which a terminal may have, returns its columns and rows now, or zeros.
	Size func() (width, height int)
}

// StreamKind says where a Stream leads.
type StreamKind int

// The kinds of Stream.
const (
	Pipe StreamKind = iota // whose reader may write to the terminal
	File
	Terminal
)

func (s Stream) size() (width, height int) {
	if s.Size == nil {
		return 0, 0
	}
	return s.Size()
}

// Console shares a terminal between results, messages and the progress bar.
type Console struct {
	Out, Err Stream
	Colour   bool
	Dumb     bool // the terminal cannot redraw a line

	mutex       sync.Mutex // held while writing; guards the rest
	barShown    bool
	frame       string // the lines that the next redraw replaces
	lastWrite   time.Time
	midLine     bool   // the last text left a line unfinished
	wroteToPipe bool   // the running statement has written to a pipe
	lent        bool   // to a pager
	postponed   string // the messages since then
}

// Tell prints a message, which may quote a file's contents, on standard error.
func (c *Console) Tell(message string) { c.say("mrql: ", message) }

// Note prints lines on standard error.
func (c *Console) Note(lines []string) {
	c.writeErr(printableLines(strings.Join(lines, "\n")) + "\n")
}

func (c *Console) say(prefix, message string) {
	c.writeErr(prefix + strings.ReplaceAll(printableLines(redact.URLs(message)), "\n", "\n  ") + "\n")
}

// tellInterrupted writes over the ^C that the terminal has echoed.
func (c *Console) tellInterrupted() {
	if c.Err.Kind == Terminal && !c.Dumb {
		c.writeErr(eraseLine + "Interrupted.\n")
	} else {
		c.writeErr("Interrupted.\n")
	}
}

func (c *Console) writeErr(text string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.lent {
		c.postponed += text
		return
	}
	c.eraseBar()
	if c.midLine && c.Err.Kind == Terminal {
		text, c.midLine = "\n"+text, false
	}
	if c.frame != "" && c.Err.Kind == Terminal { // the message goes above
		text = c.overFrame() + "\x1b[J" + text + c.frame
	}
	_, _ = io.WriteString(c.Err, text) // there is nowhere else to complain
}

// Write writes to standard output, in place of the progress bar.
func (c *Console) Write(p []byte) (int, error) {
	if c.Out.Kind == File || len(p) == 0 {
		return c.Out.Write(p)
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.eraseBar()
	n, err := c.Out.Write(p)
	c.lastWrite, c.wroteToPipe = time.Now(), c.Out.Kind == Pipe
	c.midLine = c.Out.Kind == Terminal && p[len(p)-1] != '\n'
	return n, err
}

// lend leaves the terminal to another program, until takeBack.
func (c *Console) lend() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.eraseBar()
	c.lent = true
}

func (c *Console) takeBack() {
	c.mutex.Lock()
	postponed := c.postponed
	c.lent, c.postponed = false, ""
	c.mutex.Unlock()
	if postponed != "" {
		c.writeErr(postponed)
	}
}

const eraseLine = "\r\x1b[K"

func (c *Console) eraseBar() {
	if c.barShown {
		_, _ = io.WriteString(c.Err, eraseLine)
		c.barShown = false
	}
}

// paint colours text for a terminal.
func (c *Console) paint(on Stream, style, text string) string {
	if !c.Colour || on.Kind != Terminal {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}

func printableLines(text string) string {
	return strings.Join(lists.Map(strings.Split(text, "\n"), escape.Printable), "\n")
}

// An escapingWriter escapes the control characters in whole rows, other than the tabs and line ends that part them.
type escapingWriter struct {
	io.Writer
	running func() context.Context
}

// screenful is how much goes to a terminal, which may be slow, between two looks for an interrupt.
const screenful = 4096

func (h escapingWriter) Write(p []byte) (int, error) {
	var text []byte
	for rest := p; len(rest) > 0; {
		end := bytes.IndexAny(rest, "\t\n")
		if end < 0 {
			text, rest = append(text, escape.Printable(string(rest))...), nil
		} else {
			text, rest = append(append(text, escape.Printable(string(rest[:end]))...), rest[end]), rest[end+1:]
		}
		if len(text) < screenful && len(rest) > 0 {
			continue
		}
		if err := h.running().Err(); err != nil {
			return 0, err
		}
		if _, err := h.Writer.Write(text); err != nil {
			return 0, err
		}
		text = text[:0]
	}
	return len(p), nil
}
