package logs

import (
	"slices"
	"testing"
	"time"

	"github.com/mrql/mrql/formats/infer"
	"github.com/mrql/mrql/formats/records"
	"github.com/mrql/mrql/vector"
)

// FuzzScanners tries far more texts a second than the targets of package source, which read files. No cell may lie outside its text.
func FuzzScanners(f *testing.F) {
	f.Add("2024-03-09 16:00:00,000 +0100 [main] INFO  a.B (x) - m\n\tat a\n[Sat Mar 09 4:00:00 PM CET 2024: WARN/x] {a.py:1} in b: m\n")
	f.Add("INFO:root:m\nI0309 16:00:00.1 1 a.go:1] m\n24/03/09 16:00:00 INFO 1 --- [a] A: m\n09-Mar-2024 16:00:00Z|x|ERROR|m\n")
	f.Add("9 <34>1 2025-03-01T10:00:00Z h a 1 - [a b=\"\\]\"] m\n<1>Feb 29 09:15:01 h user.info a b[1]: m\n")
	f.Add("a=1 \"b c\"=\"\\u00e9\\x\" d e=\n#Fields: a b\n1 \"x\"\"\"\n")
	f.Add(`a:1 ::1 - u [20/Jan/2026:10:00:01 +0000] "GET / HTTP/1.1" 200 5 "-" "c"`)
	f.Fuzz(func(t *testing.T, text string) {
		data := slices.Grow([]byte(text+"\n"), infer.Spare)
		s := sampleOf(data, sampledLines)
		s.isLog()
		learned, _, _ := learnApplication(s)
		all := []records.Parser{
			keyedParsers{Keys: []string{"a", "b c"}, IgnoreErrors: true}.newSearcher(), keyedParsers{W3C: true, Keys: []string{"a", "b"}, IgnoreErrors: true}.newSearcher(),
		}
		widths := []int{2, 2}
		years := fitYears(s.survey(syslogLayout{}, make([]bool, syslogColumns)).dates, time.Unix(1e9, 0), 0)
		for _, l := range []layout{accessLayout{}, syslogLayout{}, learned} {
			all, widths = append(all, parsers{[]layout{l}, []dating{{Years: years}}, true}.NewParser()), append(widths, l.width())
		}
		cells := &infer.Texts{Vector: new(vector.Vector)}
		for i, p := range all {
			rows := vector.Sequence(nil, 0, p.Parse(records.Window{Data: data, Final: true}).Rows)
			for column := range widths[i] {
				p.Cells(column, rows, cells)
				if slices.ContainsFunc(cells.Spans, func(s vector.Span) bool { return s.Start > s.End || int(s.End) > len(cells.Data) }) {
					t.Fatalf("parser %d, column %d: %v", i, column, cells.Spans)
				}
			}
		}
	})
}
