package shell

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/mrql/mrql"
	"github.com/mrql/mrql/engine"
	"github.com/mrql/mrql/internal/messages/plural"
	"github.com/mrql/mrql/parser"
)

// A follower takes what each refresh writes to the main destination.
type follower struct {
	every time.Duration
	shown bool // a refresh has been
	last  uint64
	file  *os.File // that of -o, once new rows are appended to it

	// Of the current refresh.
	newRows bool
	text    bytes.Buffer // for standard output, until it is known to have changed
	digest  xxhash.Digest
}

// Follow runs scripts again whenever their tables have changed, until ctx ends or their pipes have.
func Follow(ctx context.Context, session *mrql.Session, console *Console, options Options, every time.Duration, scripts ...Script) (err error) {
	f := &follower{every: every}
	defer func() {
		if console.keepFrame(); f.file != nil {
			err = cmp.Or(err, f.file.Close())
		}
	}()
	return session.Watch(ctx, every, func(ctx context.Context, session *mrql.Session) error {
		s, err := New(session, console, options)
		if err != nil {
			return err
		}
		s.main.follower, f.newRows = f, false
		f.text.Reset()
		if f.digest.Reset(); s.main.takesNewRows(scripts) {
			ctx = mrql.WithNewRows(ctx, func() { f.newRows = true })
		}
		if err = s.Run(ctx, scripts...); err != nil && !isExit(err) {
			return err
		}
		return cmp.Or(f.show(s.main), err)
	})
}

// takesNewRows reports whether some scripts have one result and nothing around it, and more rows can be appended to that.
func (d *destination) takesNewRows(scripts []Script) bool {
	results := 0
	for _, script := range scripts {
		for _, step := range script.steps() {
			if step.isCommand() && !strings.HasPrefix(strings.ToLower(step.text()), ".mode") {
				return false
			} else if statements, _ := parser.Parse(step.text()); slices.ContainsFunc(statements, engine.HasResult) {
				results++
			}
		}
	}
	if d.file == nil {
		return results == 1
	}
	plain := slices.Contains([]string{".csv", ".tsv", ".jsonl", ".ndjson"}, strings.ToLower(filepath.Ext(d.path))) && !strings.Contains(d.path, "://")
	return results == 1 && plain && slices.Contains([]string{"csv", "tsv", "jsonl"}, d.format())
}

func (f *follower) write(d *destination, p []byte) (_ int, err error) {
	_, _ = f.digest.Write(p) // it cannot fail
	switch {
	case d.file == nil && f.newRows:
		return d.shell.console.Write(p)
	case d.file == nil:
		return f.text.Write(p)
	case !f.newRows || !f.shown:
		return d.file.Write(p)
	case f.file == nil:
		if f.file, err = os.OpenFile(expandHome(d.path), os.O_WRONLY|os.O_APPEND, 0); err != nil {
			return 0, err
		}
	}
	return f.file.Write(p)
}

// isNew reports whether the refresh has more to show than it has written already. What a table file holds is not known here.
func (f *follower) isNew(d *destination) bool {
	return !f.shown || !f.newRows && (f.digest.Sum64() != f.last || !d.touched)
}

func (f *follower) show(d *destination) (err error) {
	console := d.shell.console
	switch {
	case d.file != nil || f.newRows || !f.isNew(d):
	case isForTerminal(d.format()) && d.isTerminal() && !console.Dumb:
		err = console.redraw(f.text.String())
	case f.shown && isDocument(d.format()):
		_, err = console.Write(append([]byte{'\n'}, f.text.Bytes()...))
	default:
		_, err = console.Write(f.text.Bytes())
	}
	f.shown, f.last = true, f.digest.Sum64()
	return err
}

// redraw puts some lines in the place of the last ones, cut to the height of the terminal.
func (c *Console) redraw(text string) error {
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	if _, height := c.Out.size(); height > 2 && len(lines) >= height {
		lines = append(lines[:height-2], "… "+plural.Count(len(lines)-height+2, "more line"))
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.eraseBar()
	erase := c.overFrame()
	// Each line is written over the old one, since to erase all first would flicker. One that wrapped would spoil the count.
	c.frame, c.lastWrite = "\x1b[?7l\x1b[2K"+strings.Join(lines, "\n\x1b[2K")+"\n\x1b[?7h\x1b[J", time.Now()
	_, err := fmt.Fprint(c.Out, erase+c.frame)
	return err
}

// overFrame returns what moves the cursor to the start of the lines that are redrawn.
func (c *Console) overFrame() string {
	if c.frame == "" {
		return ""
	}
	return fmt.Sprintf("\r\x1b[%dA", strings.Count(c.frame, "\n"))
}

// keepFrame leaves the last lines on the screen.
func (c *Console) keepFrame() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.frame = ""
}
