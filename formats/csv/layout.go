package csv

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/records"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/internal/messages/plural"
	"github.com/mrql/mrql/internal/system/interrupt"
)

// layout is the shape of one file.
type layout struct {
	dialect
	Path      string
	Notice    string // a guess that the user should know of
	Skipped   int64  // lines before the header, or before the first row if there is none
	HasHeader bool
	DataStart int64 // of the first row
	Lines     int64 // before the first row
	Names     []string
	AllNamed  bool // the user gave every name
	Fields    format.FieldMap

	// A row has width values. Separators at its end may add empty fields: it
	// usually has stride fields, and at most widest.
	Width, Stride, Widest int

	Footer                    int
	KeepFooter                bool
	NullPadding, IgnoreErrors bool
	Piped                     bool
	EmptyIsText               bool // as in Hive, which writes \N for NULL

	// strayQuotes says that a quote may be text, as in TSV, and unquoted that no field of the head is in quotes.
	StrayQuotes, Unquoted bool
	// assumedHeader says that the first row is the header only because files mostly have one.
	AssumedHeader bool
	LikeTheRows   bool // and nothing about it is like names

	// What tells the rows that are not data.
	Extras        string // the option extra_rows
	Columns       []column
	HeaderLine    []byte
	HeaderDiffers bool // from the values below it
	ProseHeader   bool
	TitleRows     int // above the header, that are padded to its width
	Ruled         bool
	HeedsGaps     bool // blank lines are rare enough to mean something
	GuessComments bool
	CommentMark   string // other than #, that the lines above the header start with
	Commented     bool   // the head has comments
	HashValues    bool   // the head has values that start with #

	Findings  []finding // all before auditedTo
	AuditedTo int64
	Watch     *watch
	Full      *fullAudit
}

// isEnough reports whether the head of a file reaches a few lines past the header.
func (s *settings) isEnough(head []byte) bool {
	wanted := 8
	for line := 0; len(head) > 0 && wanted > 0; line++ {
		length, next := records.CutLine(head)
		if line >= s.skip && length > 0 && !s.isComment(head) && !looksLikeComment(head) {
			wanted--
		}
		head = head[next:]
	}
	return wanted == 0
}

// sniff finds the layout of a file from its head. sibling is that of an earlier file, or nil.
func (s *settings) sniff(path string, head records.Window, sibling *layout) (_ *layout, err error) {
	defer interrupt.Recover(&err)
	data, at := head.Data, 0
	given := s.Delimiter
	if delimiter, next := separatorLine(data); delimiter != "" {
		if at = next; given == "" {
			given = delimiter
		}
	}
	for line, from := 0, 0; line < s.skip; line++ {
		if from == len(data) {
			if head.Final && from > 0 {
				return nil, format.OptionErrorf("skip", "the option skip passes over %d lines, but %s has %d", s.skip, format.Printable(path), line)
			}
			break
		}
		from = nextLine(data, from)
		at = max(at, from)
	}
	if name := otherText(data); name != "" && given == "" && s.skip == 0 {
		return nil, fmt.Errorf("%s is %s, not a table; read_lines reads it as text", format.Printable(path), name)
	}
	s = s.forFile(path, data)
	s.meter = head.Meter
	s.familiar = sibling != nil && (!head.Final || records.CountLines(data) > manyRows) && sibling.startsAsHeader(data[at:]) && records.IsLineEnd(data[min(at+len(sibling.HeaderLine), len(data)-1)]) &&
		!slices.ContainsFunc([]byte(`"'#`), func(b byte) bool { return bytes.IndexByte(data, b) >= 0 })
	comments := at
	shape, at := s.shapeBelowComments(path, given, data, at, head.Final, sibling)
	// Our own output, or a file whose every type is known, was written by a program and has only rows.
	s.mrqlPart = s.mrqlPart && len(shape.rows) > 0 && shape.startsAsWritten()
	l := &layout{
		dialect: shape.dialect, Path: path, Width: 1, Stride: 1, Widest: 1, Extras: s.extras, GuessComments: s.guessComments, Commented: at > comments,
		Footer: s.footer, NullPadding: s.nullPadding, IgnoreErrors: s.ignoreErrors, EmptyIsText: s.byHive && !s.nullPadding,
	}
	fault := func(f *records.Fault) error {
		return &format.DataError{File: path, Line: 1 + records.CountLines(data[:f.At]), Err: f.Advised()}
	}
	if len(shape.rows) == 0 {
		if shape.flaw != sound {
			return nil, fault(shape.flaw.fault(data, shape.flawAt))
		}
		if !head.Final {
			return nil, fmt.Errorf("%s: no row ends within the first %d MB of the file", format.Printable(path), records.LongestHead>>20)
		}
		l.DataStart = head.Offset + int64(len(data))
		return l, nil
	}
	top := shape.rows[shape.top]
	if len(top.fields) > format.MaxColumns {
		return nil, fault(&records.Fault{At: top.start, Err: format.ErrTooManyColumns})
	}
	if text := data[top.start:top.next]; !utf8.Valid(text) && (shape.header || !s.ignoreErrors) {
		return nil, fault(records.EncodingFault(data, top.start))
	} else if 3*bytes.Count(text, []byte{0}) > len(text) {
		return nil, fault(&records.Fault{At: top.start, Err: errZeros})
	}
	first := top.start
	if l.HasHeader = shape.header; l.HasHeader {
		first = top.next
	}
	l.DataStart, l.Lines, l.Skipped = head.Offset+int64(first), records.CountLines(data[:first]), records.CountLines(data[:top.start])
	if shape.top > 0 || l.Commented {
		above := "first row"
		if l.HasHeader {
			above = "header"
		}
		_, line := lastLine(data[:nextLine(data, len(data)-len(bytes.TrimLeft(data[comments:], "\r\n")))])
		l.Notice = fmt.Sprintf("skipped %s above the %s, starting with %s; the option skip sets how many",
			plural.Count(int(l.Skipped), "line"), above, format.Quote(string(line)))
	} else {
		l.Notice = s.guessNotice(shape)
	}
	if err := s.measure(l, shape, head.Final); err != nil {
		return nil, err
	}
	exact := s.isExact(shape)
	ambiguity := shape.ambiguity
	if shape.top == 0 && !exact && ambiguity == nil && !shape.repeats(sibling, 0) {
		ambiguity = s.checkFirstRow(shape)
	}
	if ambiguity != nil {
		return nil, &format.DataError{File: path, Line: l.Skipped + 1, Err: ambiguity}
	}
	if exact && l.Extras == "" {
		l.Extras = keepExtras
	}
	l.KeepFooter = s.footer == 0 && (s.hasFooter || l.Extras == keepExtras)
	if l.Delimiter == "\t" && l.Quote == '"' && l.Escape == '"' && l.Width > 1 && !s.hasQuote && !s.mrqlPart {
		_, needed := shape.weighQuotes(l.Stride)
		l.StrayQuotes, l.Unquoted = !exact || !needed, !exact && !slices.ContainsFunc(shape.rows, row.hasQuotes)
	}
	l.profile(shape)
	l.AssumedHeader = l.HasHeader && !s.hasHeader && !s.mrqlPart && shape.top == 0 && !top.ruled &&
		!slices.ContainsFunc(l.Columns, func(c column) bool { return c.HoldsValues }) && !shape.standsOut(0)
	l.LikeTheRows = l.AssumedHeader && s.names == nil && s.declaredTypes == 0 && shape.isLikeTheRows()
	return l, s.checkUsed(l, shape, head)
}

// otherText names what a failed download or checkout leaves under a table's name, or returns "".
func otherText(data []byte) string {
	switch start := strings.ToLower(string(bytes.TrimSpace(data[:min(len(data), 64)]))); {
	case strings.HasPrefix(start, "<!doctype html"), strings.HasPrefix(start, "<html"):
		return "an HTML page"
	case strings.HasPrefix(start, "<?xml "):
		return "an XML document"
	case strings.HasPrefix(start, "version https://git-lfs.github.com/spec/"):
		return "a Git LFS pointer"
	}
	return ""
}

// isExact reports whether a file can only be rows: it is our own output, or its every type is known.
func (s *settings) isExact(shape *shape) bool { return s.mrqlPart || s.declaredTypes >= shape.width }

// shapeBelowComments returns the likeliest reading of the lines below any comments at the start, and where those end.
func (s *settings) shapeBelowComments(path, delimiter string, data []byte, at int, whole bool, sibling *layout) (*shape, int) {
	var starts []int
	end := at
	for s.guessComments && !s.hasSkip && s.extras != keepExtras && end < len(data) && (data[end] == '#' || records.IsLineEnd(data[end])) {
		if data[end] == '#' {
			starts = append(starts, end)
		}
		end = nextLine(data, end)
	}
	if starts != nil {
		// The last of them may be rows, such as #fff,white, or the header.
		below := s.bestShape(path, delimiter, data, end, whole, sibling)
		for i := len(starts) - 1; i >= 0 && len(below.rows) > 0 && below.continuesUp(starts[i], i == len(starts)-1); i-- {
			if end = starts[i]; i == 0 {
				end = at
			}
		}
		if len(below.rows) > 0 {
			at = end
		} else if i := slices.IndexFunc(starts, func(start int) bool { return !looksLikeComment(data[start:]) }); i > 0 {
			at = starts[i]
		}
	}
	return s.bestShape(path, delimiter, data, at, whole, sibling), at
}

// continuesUp reports whether a line that starts with # belongs to the table below it.
func (s *shape) continuesUp(at int, adjacent bool) bool {
	fields, _, flaw := s.cut(nil, s.data, at)
	count, _ := filled(fields)
	if flaw != sound || len(fields) != s.width {
		return false
	}
	return !looksLikeComment(s.data[at:]) || adjacent && s.width > 1 && count == s.width && !s.headsValues(s.top) && !s.hasUsualName(s.top) &&
		s.isProse(row{fields: fields}) == s.isProse(s.rows[s.top])
}

var errZeros = errors.New("the line is full of zero bytes; if the file is text, name its encoding, as in encoding => 'utf-16le'")

// separatorLine reads a first line such as sep=; with which Excel is told the delimiter.
func separatorLine(data []byte) (delimiter string, next int) {
	length, next := records.CutLine(data)
	line := bytes.Trim(data[:max(length, 0)], `"`)
	if n := len("sep="); len(line) > n && bytes.EqualFold(line[:n], []byte("sep=")) && strings.IndexByte(",;|\t:^~", line[n]) >= 0 &&
		len(bytes.Trim(line[n+1:], ` ",;`+"\t")) == 0 {
		return string(line[n]), next
	}
	return "", 0
}

// measure sets a layout's widths and names.
func (s *settings) measure(l *layout, shape *shape, whole bool) error {
	top, body := shape.rows[shape.top], shape.body()
	if shape.namesRows() {
		top.fields, top.reach = append([]field{{}}, top.fields...), top.reach+1
	}
	written := len(top.fields)
	l.Width = max(top.reach, 1)
	if !l.HasHeader && (!whole || s.byJob) {
		l.Width = written
	}
	if l.Width < written && len(body) > 0 {
		l.Width = max(l.Width, min(shape.reach(body[0].start), written))
	}
	if s.allNamed && len(s.names) < l.Width {
		return format.OptionErrorf("columns", "the option columns has %d, but %s has %d", len(s.names), format.Printable(l.Path), l.Width)
	}
	if len(s.names) > l.Width {
		if l.Width = len(s.names); l.Width > max(written, shape.width) && !s.nullPadding {
			return format.OptionErrorf("names", "the option names lists %d names, but %s has %s", l.Width, format.Printable(l.Path), plural.Count(written, "column"))
		}
	}
	padded := 0
	for _, r := range body {
		if len(r.fields) == shape.width && r.reach <= l.Width {
			padded++
		}
	}
	// A field beyond the header's more often comes from a stray separator, so nearly every row must have it.
	if l.Stride = l.Width; 4*padded > 3*len(body) || padded > 0 && shape.width <= written {
		l.Stride = max(l.Width, shape.width)
	}
	l.Widest = max(l.Stride, written)
	names := make([]string, l.Width)
	for i := 0; l.HasHeader && i < min(l.Width, written); i++ {
		names[i] = shape.text(top.fields[i])
	}
	if s.allNamed && isReordering(names, s.names) {
		return format.OptionErrorf("columns", "%s has these columns in another order, and they would be taken by position: list them as (%s)",
			format.Printable(l.Path), format.Printable(strings.Join(names, ", ")))
	}
	l.AllNamed = copy(names, s.names) == l.Width
	l.Names = format.DistinctNames(names)
	return nil
}

func isReordering(a, b []string) bool {
	a, b = lists.Map(a, strings.ToLower), lists.Map(b, strings.ToLower)
	return !slices.Equal(a, b) && slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}
