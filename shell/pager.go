package shell

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/clipperhouse/displaywidth"
)

const (
	// leastPaged is the fewest lines that go to a pager. A table that is cut to the usual number of rows has fewer.
	leastPaged = 50
	// pagerPatience is how long output is held in case more follows, and how long a query may take to end after the pager has.
	pagerPatience = 300 * time.Millisecond
)

// defaultPager is empty if there is none, or if $PAGER is set to nothing.
func defaultPager() string {
	if line, set := os.LookupEnv("PAGER"); set {
		return strings.TrimSpace(line)
	}
	for _, name := range []string{"less", "more"} {
		if _, err := exec.LookPath(name); err == nil {
			return name
		}
	}
	return ""
}

func (c *checker) pagerCommand(argument string) (func() error, error) {
	return func() error {
		switch strings.ToLower(argument) {
		case "":
			return c.show(cmp.Or(c.pager, "off") + "\n")
		case "off":
			c.pager = ""
		case "on":
			c.pager = cmp.Or(defaultPager(), "less")
		default:
			c.pager = strings.TrimSpace(unquote(argument))
		}
		return nil
	}, nil
}

var errPagerQuit = errors.New("the pager was quit")

// paged runs a step of the REPL, and sends its output to the pager once that is longer than the screen.
func (s *Shell) paged(run func() error) error {
	console := s.console
	if !s.interactive || s.pager == "" || console.Out.Kind != Terminal || console.Dumb {
		return run()
	}
	ctx, stop := context.WithCancelCause(s.running)
	defer stop(nil)
	width, height := console.Out.size()
	p := &pager{console: console, line: s.pager, life: s.life, ctx: ctx, stop: stop, width: cmp.Or(width, 80), room: max(height-1, leastPaged)}
	s.running, s.out = ctx, p
	err := run()
	s.out = console
	if err != nil && errors.Is(context.Cause(ctx), errPagerQuit) {
		s.dropUnfinished()
		err = nil
		console.Note([]string{"Stopped before the last row, so _ is as it was."})
	}
	return cmp.Or(p.close(), err)
}

// A pager takes the output of one step.
type pager struct {
	console   *Console
	line      string
	life, ctx context.Context // of the REPL and of the step
	stop      context.CancelCauseFunc

	mutex       sync.Mutex // guards the rest
	width, room int        // the terminal's columns, and the lines that may yet go to it
	held        []byte
	patience    *time.Timer
	bypassed    bool // the program could not be started
	pipe        *os.File
	ended       chan error
}

func (p *pager) Write(text []byte) (int, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	switch {
	case p.bypassed:
		return p.console.Write(text)
	case p.pipe != nil:
		p.send(text)
		return len(text), p.ctx.Err()
	}
	for line := range bytes.Lines(text) {
		if p.room -= 1 + max(displaywidth.Options{ControlSequences: true}.Bytes(line)-1, 0)/p.width; p.room < 0 {
			break
		}
	}
	if p.held = append(p.held, text...); p.room >= 0 {
		if p.patience == nil {
			p.patience = time.AfterFunc(pagerPatience, func() { _ = p.release() }) // a later write fails too
		}
		return len(text), nil
	}
	held := p.held
	p.held = nil
	if err := p.start(); err != nil {
		p.bypassed = true
		p.console.Tell(p.failure(err).Error())
		_, err = p.console.Write(held)
		return len(text), err
	}
	p.send(held)
	return len(text), p.ctx.Err()
}

// release shows what is held.
func (p *pager) release() (err error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.patience != nil {
		p.patience.Stop()
	}
	if len(p.held) > 0 {
		_, err = p.console.Write(p.held)
	}
	p.held, p.patience = nil, nil
	return err
}

func (p *pager) start() error {
	from, to, err := os.Pipe()
	if err != nil {
		return err
	}
	defer from.Close() //nolint:errcheck // the program has its own
	command, restore := usersProgram(p.life, p.line)
	if command.Stdin = from; os.Getenv("LESS") == "" {
		command.Env = append(os.Environ(), "LESS=FKX") // leave the text on the screen, and quit at Ctrl-C
	}
	p.console.lend()
	if err := command.Start(); err != nil {
		p.console.takeBack()
		return errors.Join(err, to.Close())
	}
	p.pipe, p.ended = to, make(chan error, 1)
	context.AfterFunc(p.ctx, func() { _ = to.Close() }) // which ends a write that waits
	go func() {
		err := command.Wait()
		restore()
		// A query that ends in time still has a whole result, to be kept as _.
		time.AfterFunc(pagerPatience, func() { p.stop(errPagerQuit) })
		p.ended <- err
	}()
	return nil
}

var colourSequence = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("\x1b\\[[0-9;]*m") })

// send leaves out our colours, which not every pager shows. Any escape of the data's is text by now.
func (p *pager) send(text []byte) {
	if bytes.IndexByte(text, '\x1b') >= 0 {
		text = colourSequence().ReplaceAllLiteral(text, nil)
	}
	_, _ = p.pipe.Write(text) // it fails once the reader has seen enough
}

// close waits until the user has left the pager.
func (p *pager) close() error {
	if err := p.release(); err != nil || p.pipe == nil {
		return err
	}
	_ = p.pipe.Close() // an interrupt has done so already
	err := <-p.ended
	p.console.takeBack()
	const lessInterrupted, shellInterrupted = 2, 130
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && (!exit.Exited() || exit.ExitCode() == lessInterrupted || exit.ExitCode() == shellInterrupted) {
		return context.Canceled
	} else if err != nil {
		return p.failure(err)
	}
	return nil
}

func (p *pager) failure(err error) error {
	return fmt.Errorf("the pager %s failed: %w; .pager off does without one", p.line, err)
}
