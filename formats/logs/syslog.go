package logs

import (
	"bytes"
	"slices"

	"github.com/mrql/mrql/formats/records"
	"github.com/mrql/mrql/vector"
)

// The columns of syslog.
const (
	syslogTime = iota
	syslogHost
	syslogApp
	syslogPID
	syslogMessage
	syslogFacility
	syslogSeverity
	syslogMessageID
	syslogData
	syslogColumns
)

var (
	syslogNames = []string{"time", "host", "app", "pid", "message", "facility", "severity", "msgid", "structured_data"}
	severities  = []string{"emerg", "alert", "crit", "err", "warning", "notice", "info", "debug"}
	facilities  = []string{
		"kern", "user", "mail", "daemon", "auth", "syslog", "lpr", "news", "uucp", "cron", "authpriv", "ftp", "ntp", "audit", "alert", "clock",
		"local0", "local1", "local2", "local3", "local4", "local5", "local6", "local7",
	}
)

// syslogLayout is RFC 5424, or RFC 3164 with any kind of timestamp, as daemons and journalctl write them to files.
type syslogLayout struct{}

func (syslogLayout) newSyntax() syntax { return new(syslogSyntax) }
func (syslogLayout) width() int        { return syslogColumns }

type syslogSyntax struct {
	cursor
	time stamp
}

func (*syslogSyntax) describe() string   { return "syslog's format" }
func (*syslogSyntax) messageColumn() int { return syslogMessage }

// mayContinue holds for the later lines of a message, which journalctl indents.
func (*syslogSyntax) mayContinue(line []byte) bool { return isBlank(line[0]) }

// isRemark holds for what journalctl says of boots.
func (*syslogSyntax) isRemark(line []byte) bool {
	return bytes.HasPrefix(line, []byte("-- ")) && bytes.HasSuffix(line, []byte(" --"))
}

func (s *syslogSyntax) match(spans []vector.Span, data []byte, line vector.Span) bool {
	s.reset(data, line)
	s.time.shape = noStamp
	for i := range spans {
		spans[i] = absent
	}
	if start := s.at; s.digits().Len() > 0 && (!s.take(' ') || s.peek(0) != '<') { // the length that frames a message on TCP
		s.at = start
	}
	if s.take('<') {
		priority := s.digits()
		if priority.Len() == 0 || priority.Len() > 3 || number(s.text(priority)) >= len(facilities)*len(severities) || !s.take('>') {
			return false
		}
		spans[syslogFacility], spans[syslogSeverity] = priority, priority
	}
	if s.skip("1 ") {
		return s.matchRFC5424(spans)
	}
	start := s.at
	if !s.stamp(&s.time) || s.time.shape != dated {
		return false
	}
	spans[syslogTime] = span(start, s.at)
	if s.take(':'); !s.take(' ') {
		return false
	}
	// A program that writes to the local socket names no host.
	if host := s.word(); host.Len() == 0 {
		return false
	} else if last := data[host.End-1]; last == ':' && !isAddress(s.text(host)) || last == ']' {
		s.at = int(host.Start)
	} else {
		spans[syslogHost] = host
		s.take(' ')
		s.selector(spans)
	}
	s.tag(spans)
	spans[syslogMessage] = s.rest()
	return true
}

// selector takes the facility and severity as BusyBox writes them, as in daemon.info.
func (s *syslogSyntax) selector(spans []vector.Span) {
	word := s.word()
	text := s.text(word)
	if len(text) > 0 && text[len(text)-1] != ':' {
		facility, severity, _ := bytes.Cut(text, []byte("."))
		if slices.Contains(facilities, string(facility)) && (slices.Contains(severities, string(severity)) || string(severity) == "warn") {
			dot := int(word.Start) + len(facility)
			spans[syslogFacility], spans[syslogSeverity] = span(int(word.Start), dot), span(dot+1, s.at)
			s.take(' ')
			return
		}
	}
	s.at = int(word.Start)
}

// tag takes "sshd[812]: " or "kernel: ", if one comes next. A name may have spaces only before a process's number.
func (s *syslogSyntax) tag(spans []vector.Span) {
	const longest = 128
	start, spaced := s.at, false
	for end := min(len(s.data), start+longest); s.at < end; s.at++ {
		switch name := span(start, s.at); s.data[s.at] {
		case ' ':
			spaced = true
		case ':':
			if !isBlank(s.peek(1)) {
				continue
			}
			if s.at = end; !spaced && name.Len() > 0 {
				s.at, spans[syslogApp] = int(name.End)+1, name
				s.take(' ')
				return
			}
		case '[':
			s.at++
			if pid := s.digits(); pid.Len() > 0 && pid.Len() <= 10 && name.Len() > 0 && s.data[name.End-1] != ' ' && s.take(']') && (s.take(':') || !spaced && isBlank(s.peek(0))) {
				spans[syslogApp], spans[syslogPID] = name, pid
				s.take(' ')
				return
			}
			s.at = int(name.End)
		}
	}
	s.at = start
}

func (s *syslogSyntax) matchRFC5424(spans []vector.Span) bool {
	if start := s.at; s.stamp(&s.time) {
		spans[syslogTime] = span(start, s.at)
	} else {
		s.require("-")
	}
	for _, column := range [...]int{syslogHost, syslogApp, syslogPID, syslogMessageID} {
		s.require(" ")
		if word := s.word(); !s.is(word, "-") {
			spans[column] = word
		}
	}
	s.take(' ')
	start := s.at
	for s.element() {
	}
	// Some relays leave out the structured data, even its dash.
	switch {
	case s.at > start && isBlank(s.peek(0)):
		spans[syslogData] = span(start, s.at)
	case s.at == start && s.peek(0) == '-' && isBlank(s.peek(1)):
		s.at++
	default:
		s.at = start
	}
	if s.at == start && !s.done() || s.take(' ') {
		s.skip(records.BOM)
		spans[syslogMessage] = s.rest()
	}
	return !s.failed
}

// element takes one of structured data, such as [origin@1 job="a \] b"].
func (s *syslogSyntax) element() bool {
	c := s.cursor
	name := func() {
		start := c.at
		for b := c.peek(0); b > ' ' && b != '=' && b != ']' && b != '"'; b = c.peek(0) {
			c.at++
		}
		c.failed = c.failed || c.at == start
	}
	if !c.take('[') {
		return false
	}
	for name(); !c.failed && c.take(' '); c.quoted() {
		name()
		c.require(`="`)
	}
	if c.require("]"); !c.failed {
		s.at = c.at
	}
	return !c.failed
}

func (s *syslogSyntax) rewriter(column int, years *years) func(dst, cell []byte) []byte {
	if column == syslogTime {
		return stampRewriter(years, false, (*cursor).stamp)
	}
	if column != syslogFacility && column != syslogSeverity {
		return nil
	}
	return func(dst, cell []byte) []byte {
		switch {
		case !isDigit(cell[0]):
			return append(dst, cell...)
		case column == syslogFacility:
			return append(dst, facilities[number(cell)/len(severities)]...)
		}
		return append(dst, severities[number(cell)%len(severities)]...)
	}
}

// isSyslog is a stricter test than match, which also takes an application's line that starts with a timestamp.
func (s *syslogSyntax) isSyslog(spans []vector.Span, data []byte, line vector.Span) bool {
	if !s.match(spans, data, line) {
		return false
	}
	if spans[syslogFacility] != absent {
		return true
	}
	host, app := spans[syslogHost], spans[syslogApp]
	if app == absent || isLevel(s.text(app), false) {
		return spans[syslogTime] != absent && s.time.year == absent && bytes.HasPrefix(s.text(spans[syslogMessage]), []byte("last message repeated"))
	}
	if host == absent {
		return s.time.year == absent
	}
	isHostByte := func(r rune) bool {
		return r < 0x80 && (isLetter(byte(r)) || isDigit(byte(r)) || r == '.' || r == '-' || r == '_' || r == ':')
	}
	namesHost := !isLevel(s.text(host), true) && !bytes.ContainsFunc(s.text(host), func(r rune) bool { return !isHostByte(r) }) && !s.is(host, "-")
	return namesHost && (!isDigit(data[spans[syslogTime].Start]) || data[s.time.clock.Start-1] == 'T' && s.time.zone != absent || spans[syslogPID] != absent)
}
