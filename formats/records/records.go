// Package records is the record splitter: it makes a dataset of text files whose
// records end with lines. It cuts the text into windows of whole lines, which
// workers claim in order, and a format's Parser cuts each window into rows.
//
// A record may span lines, so no worker can know where its first record starts
// without reading all before it. Each therefore parses its window speculatively,
// as if the first line started a record, and the window before it then confirms that.
//
// Invariants:
//  1. The rows, and the first error, are those of a sequential read.
//  2. A window emits no row until the one before it has handed over the bytes that
//     it left unused. If there are any, the two are joined and parsed again.
//  3. A split that is claimed is read, or the scan fails. None is dropped in silence.
//  4. A batch borrows its window's bytes until emit returns.
package records

import (
	"bytes"
	"fmt"
	"unicode/utf8"

	"github.com/mrql/mrql/formats/infer"
	"github.com/mrql/mrql/internal/kernels/simd"
	"github.com/mrql/mrql/internal/system/interrupt"
	"github.com/mrql/mrql/vector"
)

// Window is some whole lines of a file.
type Window struct {
	Data   []byte // ends with a line end, and has infer.Spare bytes of room after it
	File   int
	Offset int64
	Final  bool // nothing follows in the file
	BOM    bool // a byte order mark came just before
	// Directive is the last line before the window that starts with the part's Directive.
	Directive string
	// Reread has another parser read the whole file. It is nil outside a scan.
	Reread func(Parser) error
	// Meter counts the steps of a parser whose time may grow faster than its text.
	Meter *interrupt.Meter

	line int64 // of the first byte; 0 if it would take reading the file again
}

// Parser cuts windows into rows for one goroutine.
type Parser interface {
	// Parse replaces the parser's rows with those of a window.
	Parse(w Window) Result
	// Start returns where in the window a row starts.
	Start(row int) int
	// Cells makes dst a column's cells in the listed rows.
	Cells(column int, rows []int32, dst *infer.Texts)
}

// ValueParser is a Parser with more columns after those of the Spec, which it converts itself.
type ValueParser interface {
	Parser
	// Values makes dst the listed rows of one of those columns, counted from 0.
	Values(column int, rows []int32, dst *vector.Vector) *Fault
}

// Result is what a parser found in a window.
type Result struct {
	Rows int
	Used int // the bytes after these belong with the next window
	// Fault is the malformed record that ended the rows.
	Fault *Fault
	// Skipped counts the malformed records that were passed over instead.
	Skipped      int
	FirstSkipped *Fault
	// Notices tell of lines that were left out.
	Notices []string
	// Open may describe the record after Used, if it is at least HeldRecord long.
	Open *OpenQuote
}

// HeldRecord is how much of a record is kept in memory before its end has been seen.
const HeldRecord = 2 << 20

// OpenQuote is a record that is a fault unless a quote in it is closed.
type OpenQuote struct {
	Closes func(lines []byte) bool
	Within int // bytes
	// The faults if the file ends, or Within passes. They are placed from the record's start.
	AtEnd, TooFar *Fault
}

// Fault is what is wrong with the record at a place in a window.
type Fault struct {
	At     int
	Err    error
	Advice string // what to do about it, when it is not skipped
}

// Advised returns the fault's error with its advice.
func (f *Fault) Advised() error {
	if f.Advice == "" {
		return f.Err
	}
	return fmt.Errorf("%w; %s", f.Err, f.Advice)
}

// Reject records a malformed record, and reports whether to go on past it.
// describe is called only if the fault will be shown.
func (r *Result) Reject(ignoreErrors bool, describe func() *Fault) (goOn bool) {
	if !ignoreErrors {
		r.Fault = describe()
	} else if r.Skipped++; r.Skipped == 1 {
		r.FirstSkipped = describe()
	}
	return ignoreErrors
}

// Null is how text without quotes spells NULL, as in Hive and Hadoop Streaming.
const Null = `\N`

// BOM is UTF-8's byte order mark.
const BOM = "\xef\xbb\xbf"

// prepare makes the window what parsers expect.
func (w *Window) prepare() {
	if w.Offset == 0 && bytes.HasPrefix(w.Data, []byte(BOM)) {
		w.Data, w.Offset, w.BOM = w.Data[len(BOM):], int64(len(BOM)), true
	}
	if n := len(w.Data); n > 0 && !IsLineEnd(w.Data[n-1]) {
		w.Data = append(w.Data, '\n')
	}
	w.Data = withRoom(w.Data, infer.Spare)
}

func withRoom(data []byte, room int) []byte {
	if cap(data)-len(data) >= room {
		return data
	}
	return append(make([]byte, 0, len(data)+max(room, len(data)/2)), data...)
}

// IsLineEnd reports whether a byte is LF or CR. Lines end with LF, CRLF or CR.
func IsLineEnd(b byte) bool { return b == '\n' || b == '\r' }

// CutLine returns the length of the first line, and where the next starts, or -1 for both.
func CutLine(data []byte) (length, next int) {
	// Short steps keep a file with only one kind of line end from being searched to its end each time.
	const step = 512
	for from := 0; from < len(data); from += step {
		part := data[from:min(from+step, len(data))]
		lf := bytes.IndexByte(part, '\n')
		if lf >= 0 {
			part = part[:lf]
		}
		cr := bytes.IndexByte(part, '\r')
		switch end := from + cr; {
		case cr >= 0 && end+1 < len(data) && data[end+1] == '\n':
			return end, end + 2
		case cr >= 0:
			return end, end + 1
		case lf >= 0:
			return from + lf, from + lf + 1
		}
	}
	return -1, -1
}

// wholeLines returns the length of the lines that are sure to be complete,
// which one that ends with CR is not until the next byte is known.
func wholeLines(data []byte) int {
	end := len(data)
	if end > 0 && data[end-1] == '\r' {
		end--
	}
	for end > 0 && !IsLineEnd(data[end-1]) {
		end--
	}
	return end
}

var lf, cr = simd.NewSet('\n'), simd.NewSet('\r')

// CountLines returns the number of line ends.
func CountLines(data []byte) int64 {
	count := bytes.Count(data, []byte{'\n'})
	if bytes.IndexByte(data, '\r') < 0 {
		return int64(count)
	}
	var lfs, crs [64]uint64
	for ; len(data) > 0; data = data[min(len(data), 63*simd.BlockSize):] {
		// The last block only tells what follows the one before it.
		part := data[:min(len(data), len(lfs)*simd.BlockSize)]
		clear(lfs[:])
		simd.AnyOf(lfs[:0], part, lf)
		lone := simd.AnyOf(crs[:0], part[:min(len(part), 63*simd.BlockSize)], cr)
		for i := range lone {
			lone[i] &^= lfs[i]>>1 | lfs[i+1]<<63
		}
		count += simd.Count(lone)
	}
	return int64(count)
}

// EncodingFault returns the fault for the first bytes from a place on that are not UTF-8.
func EncodingFault(data []byte, at int) *Fault {
	for {
		r, size := utf8.DecodeRune(data[at:])
		if r == utf8.RuneError && size <= 1 {
			return &Fault{at, fmt.Errorf("the byte 0x%02X is not UTF-8", data[at]), "name the file's encoding, as in encoding => 'windows-1252'"}
		}
		at += size
	}
}
