package editor

import (
	"bytes"
	"io"
	"strings"
	"sync/atomic"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/chzyer/readline"
)

// The keys that readline lacks pass through it as Unicode's noncharacters, which no keyboard types.
const (
	keyUnknown rune = 0xfdd0 + iota
	keyPaste        // the text is in keyboard.pasted
	keyPastedTab
	keyBackTab
	keyDelete // readline takes it for Ctrl-D, and would leave on an empty line
	keyLineBreak
	keyEscape
)

const (
	pasteOn, pasteOff    = "\x1b[?2004h", "\x1b[?2004l"
	pasteStart, pasteEnd = "\x1b[200~", "\x1b[201~"

	// burstGap is the longest pause within an escape sequence or a paste. Nobody types this fast.
	burstGap = 25 * time.Millisecond
)

// sequences gives what readline should read for the keys that start with ESC.
var sequences = [...]struct{ sent, key string }{
	{"[A OA", "\x10"}, {"[B OB", "\x0e"}, {"[C OC", "\x06"}, {"[D OD", "\x02"},
	{"[H OH [1~ [7~", "\x01"}, {"[F OF [4~ [8~", "\x05"},
	{"b [1;5D [1;3D Od", "\x1bb"}, {"f [1;5C [1;3C Oc", "\x1bf"},
	{"d [3;5~", "\x1bd"}, {"\x7f \b", "\x1b\x7f"},
	{"[3~", string(keyDelete)}, {"[Z", string(keyBackTab)}, {"\r \n", string(keyLineBreak)},
}

// A keyboard hands readline one key at a time, and tells pasted text from typed keys.
type keyboard struct {
	in      io.Reader
	done    <-chan struct{} // closing it ends the input
	pasted  chan string
	waiting atomic.Bool // whether more keys have already come

	buffer      []byte
	reading     chan []byte // of a read that has not ended
	afterReturn bool
	filled      time.Time
	alone       bool // the last read gave one byte, after a pause
}

func newKeyboard(in io.Reader, done <-chan struct{}) *keyboard {
	// Readline reads at most one key ahead of the one that it handles.
	return &keyboard{in: in, done: done, pasted: make(chan string, 2)}
}

func (k *keyboard) Read(p []byte) (int, error) {
	if len(k.buffer) == 0 && !k.fill(nil) {
		return 0, io.EOF
	}
	key := k.next()
	k.waiting.Store(len(k.buffer) > 0)
	return copy(p, key), nil
}

func (k *keyboard) Close() error { return nil }

// fill adds to the buffer, unless the input or the timeout ends first.
func (k *keyboard) fill(timeout <-chan time.Time) bool {
	if k.reading == nil {
		k.reading = make(chan []byte, 1)
		go func(result chan<- []byte) { // a read from a terminal cannot be cancelled
			p := make([]byte, 4096)
			n, _ := io.ReadAtLeast(k.in, p, 1) // any error means that the terminal has gone
			result <- p[:n]
		}(k.reading)
	}
	select {
	case p := <-k.reading:
		k.buffer, k.reading = append(k.buffer, p...), nil
		k.alone, k.filled = len(p) == 1 && time.Since(k.filled) > burstGap, time.Now()
		return len(p) > 0
	case <-timeout:
	case <-k.done:
	}
	return false
}

// has reports whether the burst that is arriving holds n more bytes.
func (k *keyboard) has(n int) bool {
	for len(k.buffer) < n {
		if !k.fill(time.After(burstGap)) {
			return false
		}
	}
	return true
}

func (k *keyboard) take(n int) string {
	taken := string(k.buffer[:n])
	k.buffer = k.buffer[n:]
	return taken
}

func (k *keyboard) next() string {
	for !utf8.FullRune(k.buffer) && k.fill(nil) {
	}
	r, size := utf8.DecodeRune(k.buffer)
	k.take(size)
	secondHalf := k.afterReturn && r == '\n'
	k.afterReturn = r == '\r'
	switch {
	case secondHalf || r == 0 || isExtraKey(r): // readline takes NUL for the end of the input
		return string(keyUnknown)
	case r == readline.CharEsc:
		return k.sequence()
	case r == '\t' && !k.alone && k.textFollows(): // a typed Tab must not wait
		return string(keyPastedTab)
	}
	return string(r)
}

func isExtraKey(r rune) bool { return keyUnknown <= r && r <= keyEscape }

// textFollows reports whether a tab is inside text that a terminal pasted without brackets.
func (k *keyboard) textFollows() bool {
	for i := 0; k.has(i + 1); i++ {
		if c := k.buffer[i]; c != '\t' {
			return c == '\r' || c == '\n' || !unicode.IsControl(rune(c)) || c >= utf8.RuneSelf
		}
	}
	return false
}

// sequence reads what follows an ESC.
func (k *keyboard) sequence() string {
	if !k.has(1) || k.buffer[0] == readline.CharEsc || k.buffer[0] >= utf8.RuneSelf {
		return string(keyEscape)
	}
	n := 1
	if k.buffer[0] == '[' || k.buffer[0] == 'O' {
		for k.has(n + 1) {
			if n++; k.buffer[n-1] >= '@' || k.buffer[n-1] < ' ' {
				break
			}
		}
	}
	sent := k.take(n)
	if sent == pasteStart[1:] {
		k.pasted <- k.paste()
		return string(keyPaste)
	}
	for _, known := range sequences {
		if strings.Contains(" "+known.sent+" ", " "+sent+" ") {
			return known.key
		}
	}
	return string(keyUnknown)
}

// paste reads up to the closing bracket.
func (k *keyboard) paste() string {
	for searched := 0; ; {
		if at := bytes.Index(k.buffer[searched:], []byte(pasteEnd)); at >= 0 {
			text := k.take(searched + at)
			k.take(len(pasteEnd))
			return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
		}
		if searched = max(0, len(k.buffer)-len(pasteEnd)); !k.fill(nil) {
			k.buffer = nil
			return ""
		}
	}
}
