package xlsx

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/input"
)

// A scanner reads the XML of cells, for which encoding/xml is twenty times too slow. It ignores namespaces.
//
// child enters an element, which the caller must then leave: by calling child until it
// returns false, or with skip or appendText. After an error, every element ends at once.
type scanner struct {
	source  io.Reader
	buffer  []byte
	at      int
	drained bool
	longest int // text or tag
	tooLong func() error
	err     error

	// Of the element that was just entered.
	name       []byte
	attributes []attribute
	isEmpty    bool // it has no end tag

	open   []byte // the names of the open elements
	starts []int  // of each of those
}

type attribute struct{ name, value []byte }

const (
	scannerSize = 128 << 10
	deepest     = 1000

	// In bytes. The last is for what is held whole, such as the styles.
	longestCell, longestRow, longestList = 8 << 20, 128 << 20, 1 << 30
)

// scan passes a part to use, unless there is no such part.
func (a *archive) scan(name string, use func(*scanner)) error {
	return a.read(name, func(part io.Reader) error {
		text, err := asUTF8(bufio.NewReader(part))
		if err != nil {
			return damaged(err)
		}
		s := &scanner{source: text, buffer: make([]byte, 0, min(a.sizeOf(name)+1, scannerSize))}
		s.longest, s.tooLong = a.file.Longest("a cell", longestCell)
		use(s)
		return s.err
	})
}

// asUTF8 decodes XML by its byte order mark or its declaration.
func asUTF8(r *bufio.Reader) (io.Reader, error) {
	const longestDeclaration = 100
	start, _ := r.Peek(longestDeclaration)
	if len(start) > 0 && start[0] >= 0xFE {
		return transform.NewReader(r, unicode.BOMOverride(transform.Nop)), nil
	}
	start, _, _ = bytes.Cut(start, []byte(">"))
	_, declared, _ := bytes.Cut(start, []byte("encoding"))
	words := bytes.FieldsFunc(declared, func(r rune) bool { return r <= ' ' || r == '=' || r == '"' || r == '\'' })
	if !bytes.HasPrefix(start, []byte("<?xml")) || len(words) == 0 {
		return r, nil
	}
	switch encoding, ok := input.Encoding(string(words[0])); {
	case !ok:
		return nil, fmt.Errorf("its XML has the unknown encoding %s", format.Quote(string(words[0])))
	case encoding != nil:
		return encoding.NewDecoder().Reader(r), nil
	}
	return r, nil
}

func (s *scanner) fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

func (s *scanner) malformed(at []byte) {
	const shown = 30
	s.fail(damaged(fmt.Errorf("its XML is malformed at %s", format.Quote(string(at[:min(len(at), shown)])))))
}

// fill reads more, since what is left of the buffer ends too soon.
func (s *scanner) fill() {
	rest := s.buffer[s.at:]
	switch {
	case s.drained:
		s.fail(damaged(io.ErrUnexpectedEOF))
		return
	case len(rest) > s.longest:
		s.fail(s.tooLong())
		return
	case 2*len(rest) > cap(s.buffer):
		s.buffer = make([]byte, 0, min(2*cap(s.buffer), s.longest+scannerSize))
	}
	s.buffer, s.at = append(s.buffer[:0], rest...), 0
	for len(s.buffer) < cap(s.buffer) && !s.drained {
		n, err := s.source.Read(s.buffer[len(s.buffer):cap(s.buffer)])
		if s.buffer, s.drained = s.buffer[:len(s.buffer)+n], err != nil; s.drained && !errors.Is(err, io.EOF) {
			s.fail(err)
		}
	}
}

// child enters the next element within the current one, or else leaves that.
func (s *scanner) child() bool { return s.next(nil) }

// skip leaves the current element.
func (s *scanner) skip() {
	for s.child() {
		s.skip()
	}
}

// appendText leaves the current element, and appends its text.
func (s *scanner) appendText(dst []byte) []byte {
	for s.next(&dst) {
		s.skip()
	}
	return dst
}

// attribute returns one of the element that was just entered, or nil.
func (s *scanner) attribute(name string) []byte {
	for _, a := range s.attributes {
		if string(a.name) == name {
			return a.value
		}
	}
	return nil
}

// next passes a tag, and reports whether it starts an element. It appends what comes before to text, unless that is nil.
func (s *scanner) next(text *[]byte) (entered bool) {
	if s.isEmpty {
		s.isEmpty = false
		return false
	}
	for s.err == nil {
		rest, size := s.buffer[s.at:], 0
		switch {
		case text != nil && len(*text) > s.longest:
			s.fail(s.tooLong())
		case len(rest) == 0 && s.drained && len(s.starts) == 0:
			return false
		case len(rest) > 0 && rest[0] != '<':
			if size = bytes.IndexByte(rest, '<'); size < 0 && text == nil {
				size = len(rest)
			} else if size > 0 && text != nil {
				*text = s.appendCharacters(*text, rest[:size], true)
			}
		case len(rest) < len("<a>"):
		case rest[1] == '!' || rest[1] == '?':
			size = s.otherMarkup(rest, text)
		default:
			if entered = rest[1] != '/'; entered {
				size = s.startTag(rest)
			} else {
				size = s.endTag(rest)
			}
			if size > 0 {
				s.at += size
				return entered
			}
		}
		if size > 0 {
			s.at += size
		} else if s.err == nil {
			s.fill()
		}
	}
	return false
}

// startTag, endTag and otherMarkup return the size of what some bytes start with, or 0 if it is incomplete or malformed.

func (s *scanner) startTag(tag []byte) int {
	at, local := 1, 1
	for ; at < len(tag) && tag[at] > ' ' && tag[at] != '>' && tag[at] != '/'; at++ {
		if tag[at] == ':' {
			local = at + 1
		}
	}
	name := tag[1:at]
	s.name, s.attributes = tag[local:at], s.attributes[:0]
	for at = afterSpace(tag, at); at < len(tag) && tag[at] != '>' && tag[at] != '/'; at = afterSpace(tag, at+1) {
		start := at
		for at < len(tag) && tag[at] > ' ' && tag[at] != '=' {
			at++
		}
		key, equals := tag[start:at], afterSpace(tag, at)
		quote := afterSpace(tag, equals+1)
		if quote >= len(tag) {
			return 0
		}
		if tag[equals] != '=' || tag[quote] != '"' && tag[quote] != '\'' || len(s.attributes) == deepest {
			s.malformed(tag)
			return 0
		}
		for at = quote + 1; at < len(tag) && tag[at] != tag[quote]; {
			at++
		}
		s.attributes = append(s.attributes, attribute{key, tag[quote+1 : at]})
	}
	isEmpty := at < len(tag) && tag[at] == '/'
	if isEmpty {
		at++
	}
	if at >= len(tag) {
		return 0
	}
	if tag[at] != '>' || len(name) == 0 || len(name) > deepest || len(s.starts) == deepest {
		s.malformed(tag)
		return 0
	}
	if s.isEmpty = isEmpty; !isEmpty {
		s.starts, s.open = append(s.starts, len(s.open)), append(s.open, name...)
	}
	return at + 1
}

func afterSpace(text []byte, at int) int {
	for at < len(text) && text[at] <= ' ' {
		at++
	}
	return at
}

func (s *scanner) endTag(tag []byte) int {
	last := len(s.starts) - 1
	if last < 0 {
		s.malformed(tag)
		return 0
	}
	name := s.open[s.starts[last]:]
	end := afterSpace(tag, len("</")+len(name))
	if end >= len(tag) {
		return 0
	}
	if tag[end] != '>' || !bytes.HasPrefix(tag[len("</"):], name) {
		s.malformed(tag)
		return 0
	}
	s.open, s.starts = s.open[:s.starts[last]], s.starts[:last]
	return end + 1
}

func (s *scanner) otherMarkup(markup []byte, text *[]byte) int {
	const literal = "<![CDATA["
	for _, marks := range [][2]string{{"<?", "?>"}, {"<!--", "-->"}, {literal, "]]>"}, {"<!DOCTYPE", ">"}} {
		if rest, ok := bytes.CutPrefix(markup, []byte(marks[0])); ok {
			inside, after, found := bytes.Cut(rest, []byte(marks[1]))
			if !found {
				return 0
			}
			if marks[0] == literal && text != nil {
				*text = s.appendCharacters(*text, inside, false)
			}
			return len(markup) - len(after)
		}
	}
	if len(markup) >= len(literal) {
		s.malformed(markup)
	}
	return 0
}

// appendCharacters appends what some XML stands for, in which every line ends with LF.
func (s *scanner) appendCharacters(dst, raw []byte, hasEntities bool) []byte {
	from := 0
	for i := 0; i < len(raw); i++ {
		switch b := raw[i]; {
		case b > '&':
		case b == '\r':
			if dst, from = append(dst, raw[from:i]...), i+1; from == len(raw) || raw[from] != '\n' {
				dst = append(dst, '\n')
			}
		case b == '&' && hasEntities:
			name, _, found := bytes.Cut(raw[i+1:], []byte(";"))
			r := entity(name)
			if !found || !utf8.ValidRune(r) {
				s.malformed(raw[i:])
				return dst
			}
			dst = utf8.AppendRune(append(dst, raw[from:i]...), r)
			i += len(name) + 1
			from = i + 1
		}
	}
	return append(dst, raw[from:]...)
}

// entity returns the character of a name such as amp or #38, or else -1.
func entity(name []byte) rune {
	switch string(name) {
	case "lt":
		return '<'
	case "gt":
		return '>'
	case "amp":
		return '&'
	case "quot":
		return '"'
	case "apos":
		return '\''
	}
	digits, isNumeric := bytes.CutPrefix(name, []byte("#"))
	base := 10
	if hex, ok := bytes.CutPrefix(digits, []byte("x")); ok {
		digits, base = hex, 16
	}
	if code, err := strconv.ParseUint(string(digits), base, 31); isNumeric && err == nil {
		return rune(code)
	}
	return -1
}

// appendRichText leaves the current element, and appends the text of its runs.
func (s *scanner) appendRichText(dst []byte) []byte {
	for s.child() {
		switch string(s.name) {
		case "t":
			dst = s.appendText(dst)
		case "rPh": // a reading aid
			s.skip()
		default:
			dst = s.appendRichText(dst)
		}
	}
	return dst
}

var errMalformedText = damaged(errors.New("a text in it is not UTF-8"))

// plain checks and unescapes a whole text.
func (s *scanner) plain(text []byte) []byte {
	if !utf8.Valid(text) {
		s.fail(errMalformedText)
	}
	return unescape(text)
}

// unescape replaces Excel's _x000D_ and the like within a text, which it takes over.
func unescape(text []byte) []byte {
	const size = len("_x0000_")
	if len(text) < size || bytes.IndexByte(text, '_') < 0 {
		return text
	}
	plain := text[:0]
	for len(text) > 0 {
		var units []uint16 // of which an emoji takes two
		for ; text[0] == '_' && startsEscape(text) && text[size-1] == '_'; text = text[size:] {
			unit, _ := strconv.ParseUint(string(text[len("_x"):size-1]), 16, 16)
			if units = append(units, uint16(unit)); len(text) == size {
				return append(plain, string(utf16.Decode(units))...)
			}
		}
		if units != nil {
			plain = append(plain, string(utf16.Decode(units))...)
		}
		plain, text = append(plain, text[0]), text[1:]
	}
	return plain
}
