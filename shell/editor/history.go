package editor

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/mrql/mrql/internal/messages/redact"
)

const (
	historyLimit = 1000    // entries that can be recalled
	historyBytes = 1 << 20 // the size at which the file becomes the older of two
)

// History keeps entries in a file, one to a line and quoted as in Go, so that printing it is harmless.
//
// Processes share the file without a lock: each entry is one write to its end,
// and no file is ever rewritten. A full one is renamed, over the one before it.
type History struct {
	path    string
	Entries []string // oldest first
}

// OpenHistory reads the entries at path, which may be empty for none. The History works even if that fails.
func OpenHistory(path string) (*History, error) {
	h := &History{path: path}
	if path == "" {
		return h, nil
	}
	for _, name := range []string{h.olderPath(), path} {
		text, err := os.ReadFile(name)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			h.path = ""
			return h, err
		}
		for line := range bytes.Lines(text) {
			if entry, err := strconv.Unquote(strings.TrimSpace(string(line))); err == nil { // else a full disk cut it short
				h.remember(entry)
			}
		}
	}
	return h, nil
}

func (h *History) olderPath() string { return h.path + ".1" }

func (h *History) remember(entry string) bool {
	if entry == "" || len(h.Entries) > 0 && h.Entries[len(h.Entries)-1] == entry {
		return false
	}
	h.Entries = append(h.Entries[max(0, len(h.Entries)+1-historyLimit):], entry)
	return true
}

// Add keeps an entry, unless it repeats the last. The file gets it without the credentials in its URLs.
// After an error, entries are kept only in memory.
func (h *History) Add(entry string) error {
	if !h.remember(entry) || h.path == "" {
		return nil
	}
	err := h.append(strconv.Quote(redact.URLs(entry)) + "\n")
	if err != nil {
		h.path = ""
	}
	return err
}

func (h *History) append(line string) error {
	if err := os.MkdirAll(filepath.Dir(h.path), 0o700); err != nil {
		return err
	}
	h.rotate()
	file, err := os.OpenFile(h.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		_ = file.Chmod(0o600) // some file systems have no modes
	}
	_, err = file.WriteString(line)
	return errors.Join(err, file.Close())
}

// rotate retires a full file. If that fails, it just grows.
func (h *History) rotate() {
	isFull := func() bool {
		info, err := os.Lstat(h.path)
		return err == nil && info.Size() >= historyBytes
	}
	if !isFull() {
		return
	}
	// Only the process that makes the mark may rename, or a second would retire the new file too.
	mark := h.path + ".full"
	if err := os.Mkdir(mark, 0o700); err == nil && isFull() {
		_ = os.Rename(h.path, h.olderPath())
	} else if info, statErr := os.Stat(mark); err != nil && (statErr != nil || time.Since(info.ModTime()) < time.Minute) {
		return
	}
	_ = os.Remove(mark)
}
