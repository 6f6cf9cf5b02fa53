package csv

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/records"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/internal/system/interrupt"
)

// settings is the options of read_csv that concern the shape of a file.
type settings struct {
	dialect                      // its delimiter is empty unless given
	hasQuote, hasEscape, hasTrim bool
	guessComments                bool
	header, hasHeader            bool
	skip                         int
	hasSkip                      bool
	footer                       int
	hasFooter                    bool
	extras                       string
	names                        []string
	allNamed                     bool // names must cover every column
	nullPadding, ignoreErrors    bool
	declaredTypes                int

	// What one file's name says.
	mrqlPart, hiveText bool
	byHive, byJob      bool // the latter is Hive or Spark
	familiar           bool // see familiarRows

	meter *interrupt.Meter // of one file's sniffing
}

func readDialectOptions(options *format.Options) (s settings) {
	delimiter, hasDelimiter := options.Text("delim", "sep", "delimiter")
	if s.Delimiter = Unescape(delimiter); s.Delimiter == delimiter && strings.Contains(delimiter, `\`) && delimiter != `\` {
		options.Reject("delim", `takes the escapes \t, \001, \x01, \u0001 and \\, not %s`, format.Literal(delimiter))
	}
	s.Quote, s.hasQuote = characterOption(options, "quote", '"')
	if s.Escape, s.hasEscape = characterOption(options, "escape", s.Quote); s.Escape == 0 {
		s.Escape = s.Quote
	} else if s.Quote == 0 {
		options.Reject("escape", "works within quotes, and so does nothing with quote => ''")
	}
	if hasDelimiter && (s.Delimiter == "" || strings.ContainsAny(s.Delimiter, "\r\n"+string(rune(s.Quote)))) {
		options.Reject("delim", "takes the text between fields, without a quote or line break, not %s", format.Literal(delimiter))
	}
	return s
}

func readSettings(options *format.Options) settings {
	s := readDialectOptions(options)
	comment, hasComment := options.Text("comment")
	if s.Comment, s.guessComments = comment, !hasComment; strings.ContainsAny(comment, "\r\n") {
		options.Reject("comment", "cannot hold a line break")
	}
	s.Trim, s.hasTrim = options.Bool("trim")
	s.Trim = s.Trim || !s.hasTrim
	s.readRowOptions(options)
	s.names = options.Texts("names", "column_names", "col_names")
	if columns, given := options.Get("columns"); given {
		if s.names != nil || columns.Fields == nil {
			options.Reject("columns", "takes {name: 'TYPE', ...} for every column, in place of names and types")
		}
		s.names, s.allNamed = lists.Map(columns.Fields, func(f format.Field) string { return f.Name }), true
	}
	if guess, given := options.Bool("auto_detect"); given && !guess {
		s.hasHeader = true
	}
	options.Ignore("sample_size", "files_to_sniff", "parallel", "buffer_size", "max_line_size", "maximum_line_size", "compression", "new_line", "strict_mode")
	s.nullPadding, _ = options.Bool("null_padding")
	s.ignoreErrors, _ = options.Bool("ignore_errors")
	return s
}

// readRowOptions reads the options that say which rows are data.
func (s *settings) readRowOptions(options *format.Options) {
	s.header, s.hasHeader = options.Bool("header")
	s.skip, s.hasSkip = options.Count("skip")
	s.footer, s.hasFooter = options.Count("footer")
	extras, given := options.Text("extra_rows")
	if s.extras = strings.ToLower(extras); given && s.extras != skipExtras && s.extras != keepExtras {
		options.Reject("extra_rows", "takes 'skip' or 'keep', not %s", format.Literal(extras))
	}
}

func characterOption(options *format.Options, name string, usual byte) (_ byte, given bool) {
	text, given := options.Text(name)
	switch {
	case !given:
		return usual, false
	case text == "":
		return 0, true
	case len(text) > 1 || text[0] <= ' ' || text[0] >= utf8.RuneSelf:
		options.Reject(name, "takes one ASCII character, or '' for none, not %s", format.Literal(text))
	}
	return text[0], true
}

// checkUsed refuses an option that the file shows to be a mistake. One that this
// file merely has no use for, such as comment, may serve tomorrow's.
func (s *settings) checkUsed(l *layout, shape *shape, head records.Window) error {
	text := head.Data[shape.rows[0].start:]
	if s.Delimiter != "" && !bytes.Contains(text, []byte(s.Delimiter)) && len(s.names) != 1 {
		free := *s
		free.Delimiter = ""
		if other := free.bestShape(l.Path, "", head.Data, shape.rows[0].start, head.Final, nil); other.splits() && len(other.rows) > 1 && other.evenness() == 1 {
			return format.OptionErrorf("delim", "the option delim is %s, but the fields of %s are parted by %s; to read whole lines, use read_lines",
				format.Quote(s.Delimiter), format.Printable(l.Path), format.Quote(other.Delimiter))
		}
	}
	if s.hasQuote && s.Quote != 0 && bytes.IndexByte(text, s.Quote) < 0 && s.Quote != '"' && slices.ContainsFunc(shape.rows, func(r row) bool {
		return !slices.ContainsFunc(r.fields, func(f field) bool { return !isWrapped(f.in(head.Data), '"') })
	}) {
		return format.OptionErrorf("quote", "the option quote is %s, but the fields of %s are in double quotes", format.Quote(string(s.Quote)), format.Printable(l.Path))
	}
	if body := head.Data[l.DataStart-head.Offset:]; head.Final && s.footer > 0 {
		if lacking := l.findTrailer(body).lacking; lacking > 0 && lacking < s.footer {
			return l.footerError()
		}
	}
	return nil
}

func (l *layout) footerError() error {
	return format.OptionErrorf("footer", "the option footer leaves out %d lines, but %s has fewer rows", l.Footer, format.Printable(l.Path))
}

// Unescape reads escapes such as \t and \001. Text that has any other backslash, such as \N, stays as it is.
func Unescape(text string) string {
	if unescaped, err := strconv.Unquote(`"` + text + `"`); err == nil {
		return unescaped
	}
	return text
}
