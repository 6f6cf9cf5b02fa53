package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mrql/mrql"
)

// A Script is SQL statements and dot commands.
type Script struct {
	Name   string // for errors; empty if the text is at hand, as it is after -e
	Text   string
	file   os.FileInfo
	isInit bool // it is the start-up file
}

// ReadScript reads the script at a path.
func ReadScript(ctx context.Context, path string) (Script, error) {
	text, err := unlessCancelled(ctx, func() ([]byte, error) {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close() //nolint:errcheck // it is only read
		return readSQL(file)
	})
	if err != nil {
		return Script{}, err
	}
	info, err := os.Stat(path)
	return Script{Name: path, Text: text, file: info}, err
}

// ReadStdin reads the script on standard input.
func ReadStdin(ctx context.Context, in io.Reader) (script Script, err error) {
	script.Name = "standard input"
	if file, ok := in.(*os.File); ok {
		script.file, _ = file.Stat() // if it fails, so does the read
	}
	script.Text, err = unlessCancelled(ctx, func() ([]byte, error) { return readSQL(in) })
	return script, err
}

// readSQL reads no further than the limit, which a data file given as a script may be far beyond.
func readSQL(in io.Reader) ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(in, mrql.MaxSQL+1))
	if len(text) > mrql.MaxSQL {
		return nil, fmt.Errorf("the script is too long: the limit is %d MB; put long lists of values in a file", mrql.MaxSQL>>20)
	}
	return text, err
}

// unlessCancelled leaves a read from a pipe behind, since that cannot be cancelled.
func unlessCancelled(ctx context.Context, read func() ([]byte, error)) (string, error) {
	var text []byte
	done := make(chan error, 1)
	go func() {
		var err error
		text, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return string(text), err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// A step is one statement, with its semicolon, or one line that starts with a dot.
type step struct {
	*Script
	start, end int
	line       int
	tokens     []mrql.Token // of a statement, from its start and without comments; nil for a command
	open       bool         // it ends with the script, not with a semicolon
	err        error
}

func (s *step) text() string    { return s.Text[s.start:s.end] }
func (s *step) isCommand() bool { return s.tokens == nil }

// word returns the i-th token in upper case, or nothing if there is none.
func (s *step) word(i int) string { return strings.ToUpper(s.token(i)) }

func (s *step) token(i int) string {
	if i < 0 || i >= len(s.tokens) {
		return ""
	}
	return s.text()[s.tokens[i].Start:s.tokens[i].End]
}

// steps cuts a script up. It does not check the steps.
func (s *Script) steps() (steps []*step) {
	at := len(s.Text) - len(strings.TrimPrefix(s.Text, "\uFEFF"))
	if strings.HasPrefix(s.Text[at:], "#!") {
		at = s.lineEnd(at)
	}
	for at < len(s.Text) {
		steps, at = s.cut(steps, at)
	}
	line, counted := 1, 0
	for _, step := range steps {
		passed := s.Text[counted:step.start]
		line += strings.Count(passed, "\n") + strings.Count(passed, "\r") - strings.Count(passed, "\r\n")
		step.line, counted = line, step.start
	}
	return steps
}

// cut adds the steps from an offset on. It stops, and says where, at a command
// whose text spoils the tokens after it, as a lone quote does.
func (s *Script) cut(steps []*step, from int) ([]*step, int) {
	var current *step
	commandEnd := 0
	for _, token := range mrql.Tokens(s.Text[from:]) {
		start, end := from+token.Start, from+token.End
		switch {
		case start < commandEnd && end > commandEnd:
			return steps, commandEnd
		case start < commandEnd, token.Kind == mrql.CommentToken && !token.Open:
			continue
		case s.Text[start] == '.' && (current == nil || s.isCommandLine(start)):
			if current != nil {
				current.err = errors.New("this statement needs a ; before the dot command that follows it")
			}
			current, commandEnd = nil, s.lineEnd(start)
			command := &step{Script: s, start: start, end: commandEnd}
			command.takeProse()
			steps, commandEnd = append(steps, command), command.end
			continue
		case current == nil && s.Text[start] == ';':
			continue
		case current == nil:
			current = &step{Script: s, start: start, open: true}
			steps = append(steps, current)
		}
		token.Start, token.End = start-current.start, end-current.start
		current.tokens, current.end = append(current.tokens, token), end
		if s.Text[start] == ';' {
			current.open, current = false, nil
		}
	}
	return steps, len(s.Text)
}

// takeProse extends a .text command through the line that is .end.
func (s *step) takeProse() {
	if name, _ := cutWord(s.text()); !strings.EqualFold(name, ".text") {
		return
	}
	for s.end < len(s.Text) {
		from := s.end + 1
		if s.end = s.lineEnd(from); strings.EqualFold(strings.Trim(s.Text[from:s.end], " \t;"), ".end") {
			return
		}
	}
	s.open, s.err = true, errors.New(".text needs a line with .end after its prose")
}

func (s *Script) lineEnd(at int) int {
	if n := strings.IndexAny(s.Text[at:], "\r\n"); n >= 0 {
		return at + n
	}
	return len(s.Text)
}

// isCommandLine reports whether a dot within a statement is surely not the dot of table.column.
func (s *Script) isCommandLine(at int) bool {
	if s.Text[at-1] != '\n' && s.Text[at-1] != '\r' {
		return false
	}
	name, _ := cutWord(s.Text[at+1 : s.lineEnd(at)])
	return findCommand(name) != nil
}

func cutWord(text string) (word, rest string) {
	if end := strings.IndexFunc(text, unicode.IsSpace); end >= 0 {
		return text[:end], strings.TrimSpace(text[end:])
	}
	return text, ""
}

// padded returns the statement behind blanks, so that errors give its lines and columns in the script.
func (s *step) padded() string {
	before := strings.TrimPrefix(s.Text[strings.LastIndexAny(s.Text[:s.start], "\r\n")+1:s.start], "\uFEFF")
	return strings.Repeat("\n", s.line-1) + strings.Repeat(" ", utf8.RuneCountInString(before)) + s.text()
}

// asIfPadded moves the place of an error in the statement's own text. To pad each statement would take time by the square of their number.
func (s *step) asIfPadded(err error) error {
	at, ok := errors.AsType[*mrql.SyntaxError](err)
	if !ok || at.Line == 0 {
		return err
	}
	message, before, padding := err.Error(), at.Error(), len(s.padded())-len(s.text())
	if at.Line == 1 {
		at.Column += padding - (s.line - 1)
	}
	at.Line, at.Offset = at.Line+s.line-1, at.Offset+padding
	return &reworded{err, strings.Replace(message, before, at.Error(), 1)}
}

type reworded struct {
	error
	message string
}

func (e *reworded) Error() string { return e.message }
func (e *reworded) Unwrap() error { return e.error }

// A Failure is the error of a step.
type Failure struct {
	step *step
	err  error
}

func (s *step) failure(err error) error {
	if _, placed := errors.AsType[*Failure](err); placed || err == nil {
		return err
	}
	return &Failure{s, err}
}

func (f *Failure) Unwrap() error { return f.err }

// Error gives the script's name, the line, the message and, if the fault is in the SQL, a caret under the place.
func (f *Failure) Error() string {
	s, message := f.step, f.err.Error()
	at, inSQL := errors.AsType[*mrql.SyntaxError](f.err)
	switch {
	case inSQL && !s.isCommand():
		inScript := *at
		inScript.Offset += s.end - len(s.padded())
		if excerpt := inScript.Excerpt(s.Text); excerpt != "" {
			first, rest, _ := strings.Cut(message, "\n")
			message = strings.TrimSuffix(first+"\n"+excerpt+"\n"+rest, "\n")
		}
		if s.Name != "" {
			return s.Name + ", " + message
		}
		return message
	case inSQL: // in SQL that the command made up
		message = at.Message
	}
	if s.Name != "" {
		return fmt.Sprintf("%s, line %d: %s", s.Name, s.line, message)
	}
	return message
}
