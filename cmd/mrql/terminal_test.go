//go:build linux || darwin

package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/clipperhouse/displaywidth"
	"github.com/creack/pty"
)

// A terminal is mrql at a pseudo-terminal, and what that would show.
type terminal struct {
	*process
	t       *testing.T
	pty     *os.File
	changed chan struct{} // closed when the process has let go of the terminal

	mutex sync.Mutex
	raw   string
	width int
}

// folderWith makes a folder with some files, given as names and contents in turn.
func folderWith(t *testing.T, files ...string) string {
	folder := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(folder, files[i])
		noError(t, os.MkdirAll(filepath.Dir(path), 0o777))
		noError(t, os.WriteFile(path, []byte(files[i+1]), 0o666))
	}
	return folder
}

// atTerminal prepares a process that works and keeps its history in folder.
func atTerminal(t *testing.T, folder string, args ...string) *terminal {
	p := newProcess(t, args...)
	p.Dir, p.Stdout, p.Stderr = folder, nil, nil
	p.Env = append(p.Env, "TERM=xterm", "NO_COLOR=", "PAGER=", "VISUAL=", "LESS=", "XDG_CONFIG_HOME="+filepath.Join(folder, ".config"),
		"XDG_STATE_HOME="+filepath.Join(folder, ".state"))
	return &terminal{process: p, t: t, changed: make(chan struct{}, 1), width: 80}
}

func (term *terminal) start() *terminal {
	var err error
	term.pty, err = pty.StartWithSize(term.Cmd, &pty.Winsize{Cols: uint16(term.width), Rows: 50})
	noError(term.t, err)
	term.t.Cleanup(func() {
		_ = term.Process.Signal(syscall.SIGKILL)
		_ = term.Wait()
		_ = term.pty.Close()
	})
	go func() {
		defer close(term.changed)
		for p := make([]byte, 1<<16); ; {
			n, err := term.pty.Read(p)
			if err != nil {
				return
			}
			term.mutex.Lock()
			term.raw += string(p[:n])
			term.mutex.Unlock()
			select {
			case term.changed <- struct{}{}:
			default:
			}
		}
	}()
	return term
}

func startREPL(t *testing.T, folder string, args ...string) *terminal {
	term := atTerminal(t, folder, args...).start()
	term.endsWith("mrql> ‸")
	return term
}

func (term *terminal) send(keys string) {
	_, err := term.pty.WriteString(keys)
	noError(term.t, err)
}

// press sends keys, and waits until the screen ends with want, in which ‸ is the cursor.
func (term *terminal) press(keys, want string) {
	term.t.Helper()
	term.send(keys)
	term.endsWith(want)
}

func (term *terminal) endsWith(want string) {
	term.t.Helper()
	term.await(want, func(screen string) bool { return strings.HasSuffix(screen, want) })
}

func (term *terminal) shows(pattern string) {
	term.t.Helper()
	term.await(pattern, regexp.MustCompile(pattern).MatchString)
}

func (term *terminal) await(want string, holds func(screen string) bool) {
	term.t.Helper()
	for open, timeout := true, time.After(30*time.Second); !holds(term.screen()); {
		if !open {
			term.t.Fatalf("waited for\n%s\nbut the screen shows\n%s", want, term.screen())
		}
		select {
		case _, open = <-term.changed:
		case <-timeout:
			open = false
		}
	}
}

// ends waits for the process to end with a status.
func (term *terminal) ends(status int) {
	term.t.Helper()
	for range term.changed {
	}
	if got := term.finish(term.t); got.status != status {
		term.t.Errorf("the status is %d, want %d; the screen shows\n%s", got.status, status, term.screen())
	}
}

func (term *terminal) resize(width int) {
	noError(term.t, pty.Setsize(term.pty, &pty.Winsize{Cols: uint16(width), Rows: 50}))
	term.mutex.Lock()
	defer term.mutex.Unlock()
	term.width = width
}

func (term *terminal) received() string {
	term.mutex.Lock()
	defer term.mutex.Unlock()
	return term.raw
}

var controlSequence = regexp.MustCompile(`^\x1b\[\??([0-9;]*)([A-Za-z])`)

// screen plays back all that was received, on a terminal of endless height.
func (term *terminal) screen() string {
	term.mutex.Lock()
	raw, width := term.raw, term.width
	term.mutex.Unlock()
	rows, x, y := [][]string{nil}, 0, 0 // x is width while a wrap is due
	reach := func(columns int) {
		for len(rows) <= y {
			rows = append(rows, nil)
		}
		for len(rows[y]) < columns {
			rows[y] = append(rows[y], " ")
		}
	}
	for raw != "" {
		r, size := utf8.DecodeRuneInString(raw)
		switch cells := displaywidth.Rune(r); {
		case r == '\x1b' && controlSequence.MatchString(raw):
			m := controlSequence.FindStringSubmatch(raw)
			n, _ := strconv.Atoi(m[1])
			switch size = len(m[0]); m[2] {
			case "A":
				y = max(0, y-n)
			case "C":
				x += n
			case "H":
				rows, x, y = [][]string{nil}, 0, 0
			case "J":
				rows = rows[:y+1]
				fallthrough
			case "K":
				if n == 2 {
					rows[y] = nil
				}
				rows[y] = rows[y][:min(x, len(rows[y]))]
			}
		case r == '\r':
			x = 0
		case r == '\n':
			y++
		case cells > 0:
			if x+cells > width {
				x, y = 0, y+1
			}
			reach(x + cells)
			copy(rows[y][x:x+cells], []string{string(r), ""})
			x += cells
		}
		reach(0)
		raw = raw[size:]
	}
	reach(x + 1)
	rows[y][x] = "‸" + rows[y][x]
	var lines []string
	for _, row := range rows {
		lines = append(lines, strings.TrimRight(strings.Join(row, ""), " "))
	}
	return strings.TrimRight(strings.Join(lines, "\n"), "\n")
}
