package logs

import (
	"bytes"
	"unicode"

	"github.com/mrql/mrql/vector"
)

// The columns of an application's log.
const (
	eventTime = iota
	eventLevel
	eventThread
	eventLogger
	eventMessage
	eventColumns
)

var applicationNames = []string{"time", "level", "thread", "logger", "message"}

// applicationLayout is the header of an event, as application_layout.go learns it from a file's first lines. The header has
// a timestamp, a level or both among its first fields. Which of the text after those is still header is told by Steps.
type applicationLayout struct {
	Stamp    stampShape
	StampAt  int  // the number of fields before the timestamp
	LevelBy  int  // the most fields before the level, the timestamp among them
	AnyCase  bool // a level outside brackets may be in lower case
	Yearless bool // a date may lack its year
	Glog     bool // the line starts as I0131 09:30:00.000000
	TwoLines bool // the level and the message are on the next line, as java.util.logging writes them
	Steps    []step

	ShortYearFirst bool
	AsWritten      bool // the user gives the format of the timestamp
}

func (l applicationLayout) newSyntax() syntax { return &applicationSyntax{applicationLayout: l} }
func (applicationLayout) width() int          { return eventColumns }

type applicationSyntax struct {
	applicationLayout
	cursor
	time    stamp
	levelAt int // the number of fields before the level
	words   int // and how many of those are bare words
}

func (*applicationSyntax) describe() string        { return "the layout of the log's events" }
func (*applicationSyntax) messageColumn() int      { return eventMessage }
func (*applicationSyntax) mayContinue([]byte) bool { return true }

func (s *applicationSyntax) match(spans []vector.Span, data []byte, line vector.Span) bool {
	if !s.header(spans, data, line) {
		return false
	}
	for _, step := range s.Steps {
		if spans[eventLevel] == absent && s.LevelBy > s.StampAt+1 {
			break
		}
		if field, ok := s.step(step.Kind); ok && step.Column >= 0 && field.Len() > 0 {
			spans[step.Column] = field
		}
	}
	s.skipPadding()
	spans[eventMessage] = s.rest()
	return true
}

// finishHeader takes the second line of java.util.logging's header, whose level may be in any language.
func (s *applicationSyntax) finishHeader(spans []vector.Span, data []byte, line vector.Span) bool {
	if !s.TwoLines || spans[eventLevel] != absent {
		return false
	}
	level, message, ok := cutLevel(data, line)
	if ok {
		s.reset(data, spans[eventMessage])
		spans[eventLevel], spans[eventLogger], spans[eventMessage] = level, s.word(), message
	}
	return ok
}

// cutLevel cuts a line such as "SEVERE: Failed".
func cutLevel(data []byte, line vector.Span) (level, message vector.Span, ok bool) {
	var c cursor
	c.reset(data, line)
	if level = c.word(); level.Len() < 2 || data[level.End-1] != ':' {
		return absent, absent, false
	}
	level.End--
	c.take(' ')
	return level, c.rest(), !bytes.ContainsFunc(c.text(level), unicode.IsLower)
}

// header takes the fields as far as the timestamp and the level, and reports whether the line starts an event.
func (s *applicationSyntax) header(spans []vector.Span, data []byte, line vector.Span) bool {
	for s.reset(data, line); s.takeColour(); {
	}
	spans[eventTime], spans[eventLevel], spans[eventThread], spans[eventLogger] = absent, absent, absent, absent
	if s.words = 0; isBlank(s.peek(0)) && (s.Stamp != noStamp && s.StampAt == 0 || s.peek(0) == '\t' || isBlank(s.peek(1))) {
		return false // but a level may be padded on its left
	}
	if s.Glog {
		return s.glog(spans)
	}
	field, open := 0, false // a bracket is open
	if s.Stamp != noStamp {
		for ; field < s.StampAt; field++ {
			s.field(spans, field)
		}
		if field > 0 {
			s.skipSeparators()
		}
		open = s.take('[')
		start := s.at
		if !s.stamp(&s.time) || s.time.shape != s.Stamp && (s.time.shape != dated || s.Stamp == clockOnly) || s.time.lacksYear() && !s.Yearless {
			return false
		}
		spans[eventTime], open, field = span(start, s.at), open && !s.take(']'), field+1
	}
	afterStamp, thread, logger := s.at, spans[eventThread], spans[eventLogger]
	for ; spans[eventLevel] == absent && field <= s.LevelBy && !s.done(); field++ {
		s.field(spans, field)
	}
	if spans[eventLevel] == absent {
		s.at, spans[eventThread], spans[eventLogger] = afterStamp, thread, logger
		return s.Stamp != noStamp
	}
	if open && bytes.IndexByte(s.data[afterStamp:s.at], ']') < 0 {
		s.closeBracket(spans)
	}
	return s.Stamp != noStamp || s.levelAt == s.LevelBy && s.words == 0
}

// closeBracket takes what follows the level within the brackets of the timestamp, as in [... INFO/MainProcess].
func (s *applicationSyntax) closeBracket(spans []vector.Span) {
	if length := bytes.IndexByte(s.data[s.at:], ']'); length >= 0 {
		column, end := eventLogger, s.at+length
		if s.take('/') {
			column = eventThread
		}
		if name := s.trim(span(s.at, end)); name.Len() > 0 {
			spans[column] = name
		}
		s.at = end + 1
	}
}

func (s *applicationSyntax) skipSeparators() {
	for {
		switch s.peek(0) {
		case ' ', '\t', '|', '-', ':', ']':
			s.at++
		default:
			if !s.takeColour() {
				return
			}
		}
	}
}

// field takes one that comes before the timestamp or the level, or is the level.
func (s *applicationSyntax) field(spans []vector.Span, number int) {
	s.skipSeparators()
	if inside, ok := s.bracketed(); ok {
		s.bracketedField(spans, number, inside)
		return
	}
	start := s.at
	name := s.letters()
	if s.peek(0) == '.' && spans[eventLevel] == absent && spans[eventLogger] == absent { // Monolog's production.ERROR:
		c := cursor{data: s.data, at: s.at + 1}
		if level := c.letters(); c.peek(0) == ':' && isLevel(c.text(level), false) {
			spans[eventLogger], spans[eventLevel], s.levelAt, s.at = name, level, number, c.at
			return
		}
	}
	if b := s.peek(0); spans[eventLevel] == absent && (s.isOwnLevel(s.text(name), s.AnyCase) || s.Stamp != noStamp && s.isPostgresLevel(name)) {
		if (b == '+' || b == '-') && isDigit(s.peek(1)) { // slog's INFO+2
			s.at++
			s.digits()
			b = s.peek(0)
		}
		if endsStamp(b) || b == '/' {
			spans[eventLevel], s.levelAt = span(start, s.at), number
			return
		}
	}
	byColons := start > 0 && s.data[start-1] == ':' // as in Python's time:name:LEVEL:message
	for b := s.peek(0); !isBlank(b) && b != '|' && (b != ':' || !byColons && !isBlank(s.peek(1))); b = s.peek(0) {
		s.at++
	}
	switch word := s.data[start:s.at]; {
	case len(word) == 0 || isDigit(word[0]) || word[0] == '#' || len(word) == 2 && word[1] == ',': // a process's number, or Ruby's "I,"
	case spans[eventThread] == absent && (string(word) == "main" || bytes.Contains(word, []byte("Thread"))):
		spans[eventThread], s.words = span(start, s.at), s.words+1
	case spans[eventLogger] == absent:
		spans[eventLogger], s.words = span(start, s.at), s.words+1
	case int(spans[eventLogger].End) == start-1 && bytes.HasSuffix(s.data[:spans[eventLogger].Start], []byte(" - ")): // a name with a space
		spans[eventLogger].End, s.words = uint32(s.at), s.words+1
	default:
		s.words++
	}
}

func (s *applicationSyntax) bracketedField(spans []vector.Span, number int, inside vector.Span) {
	text := s.text(inside)
	// The level may follow a name, as in [core:error] and [Server thread/INFO].
	start := len(text)
	for start > 0 && isLetter(text[start-1]) {
		start--
	}
	if level := text[start:]; spans[eventLevel] == absent && (start == 0 || text[start-1] == ':' || text[start-1] == '/') && s.isOwnLevel(level, start == 0 || text[start-1] == ':') {
		spans[eventLevel], s.levelAt = span(int(inside.Start)+start, int(inside.End)), number
		inside.End = inside.Start + uint32(max(start-1, 0))
	}
	column := eventThread
	if isDottedName(s.text(inside)) {
		column = eventLogger
	}
	if inside.Len() > 0 && spans[column] == absent {
		spans[column] = inside
	}
}

// bracketed takes a field in square brackets, which may hold more of them, or in braces. It returns what is inside, without padding.
func (c *cursor) bracketed() (inside vector.Span, ok bool) {
	opener := c.peek(0)
	if opener != '[' && opener != '{' {
		return absent, false
	}
	closer, depth := opener+2, 0
	for i, b := range c.data[c.at:] {
		switch b {
		case opener:
			depth++
		case closer:
			if depth--; depth == 0 {
				inside, c.at = c.trim(span(c.at+1, c.at+i)), c.at+i+1
				return inside, true
			}
		}
	}
	return absent, false
}

// isDottedName holds for the name of a class or a source file, maybe with a line's number.
func isDottedName(text []byte) bool {
	dotted := false
	for i, b := range text {
		if b == '.' {
			dotted = dotted || i+1 < len(text) && isLetter(text[i+1])
		} else if !isLetter(b) && b != '_' && (i == 0 || !isDigit(b) && b != '$' && b != ':' && b != '/') {
			return false
		}
	}
	return dotted
}

// isOwnLevel is isLevel for the word before the cursor, except for one that also names loggers and has a level after it.
func (s *applicationSyntax) isOwnLevel(word []byte, anyCase bool) bool {
	switch string(word) {
	case "audit", "Audit", "AUDIT", "config", "Config", "CONFIG", "alert", "log":
		after := applicationSyntax{cursor: s.cursor}
		after.skipSeparators()
		if after.take('['); isLevel(after.text(after.letters()), false) {
			return false
		}
	}
	return isLevel(word, anyCase)
}

// postgresMark follows each of PostgreSQL's levels.
const postgresMark = ":  "

// isPostgresLevel holds for the words that PostgreSQL has in a level's place on the lines after an error.
func (c *cursor) isPostgresLevel(word vector.Span) bool {
	switch string(c.text(word)) {
	case "STATEMENT", "DETAIL", "HINT", "CONTEXT", "QUERY", "LOCATION":
		return bytes.HasPrefix(c.data[word.End:], []byte(postgresMark))
	}
	return false
}

func isLevel(word []byte, anyCase bool) bool {
	var upper [len("INFORMATION")]byte
	if len(word) < 3 || len(word) > len(upper) {
		return false
	}
	if anyCase {
		for i, b := range word {
			upper[i] = b &^ 0x20
		}
		word = upper[:len(word)]
	}
	switch string(word) {
	case "INFO", "DEBUG", "WARN", "ERROR", "WARNING", "TRACE", "FATAL", "CRITICAL", "SEVERE", "NOTICE", "CONFIG", "FINE", "FINER", "FINEST",
		"PANIC", "DPANIC", "CRIT", "ALERT", "EMERG", "VERBOSE", "SUCCESS", "AUDIT", "LOG", "NOTE", "INFORMATION",
		"INF", "DBG", "WRN", "ERR", "FTL", "TRC", "VRB", "ERRO", "DEBU", "FATA", "PANI", "TRAC":
		return true
	}
	return false
}

// glog takes a header such as "I0131 09:30:00.000000     123 main.go:12]", which Kubernetes writes.
func (s *applicationSyntax) glog(spans []vector.Span) bool {
	level := s.at
	if b := s.peek(0); b != 'I' && b != 'W' && b != 'E' && b != 'F' {
		return false
	}
	if s.at++; !s.glogStamp(&s.time) {
		return false
	}
	spans[eventLevel], spans[eventTime] = span(level, level+1), span(level+1, s.at)
	s.skipBlanks()
	spans[eventThread] = s.before(" ")
	spans[eventLogger] = s.before("]")
	return !s.failed
}

func (c *cursor) glogStamp(s *stamp) bool {
	date := c.digits()
	s.shape, s.year, s.month, s.day = dated, absent, vector.Span{Start: date.Start, End: date.Start + 2}, vector.Span{Start: date.Start + 2, End: date.End}
	return date.Len() == 4 && c.take(' ') && c.clock(s)
}

func (s *applicationSyntax) rewriter(column int, years *years) func(dst, cell []byte) []byte {
	switch {
	case column != eventTime || s.AsWritten:
		return nil
	case s.Glog:
		return stampRewriter(years, false, (*cursor).glogStamp)
	}
	return stampRewriter(years, s.ShortYearFirst, (*cursor).stamp)
}
