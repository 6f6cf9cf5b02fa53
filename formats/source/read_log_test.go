package source

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/mrql/mrql/internal/testing/testenv"
	"github.com/mrql/mrql/vector"
)

var update = flag.Bool("update", false, "rewrite the results in testdata")

var fileTime = time.Date(2025, time.January, 2, 12, 0, 0, 0, time.UTC)

// readFile reads a text as a file of a fixed time, in several portions that must agree.
func readFile(t testing.TB, reader, text string, pairs ...any) result {
	t.Helper()
	write(t, "f", text)
	if err := os.Chtimes("f", fileTime, fileTime); err != nil {
		t.Fatal(err)
	}
	return selectEveryWay(t, Request{Reader: reader, Paths: []string{"f"}, Options: options(pairs...)}, "")
}

// A sampleCase is a block of a file in testdata: "== title", a text, "----", and what it gives.
type sampleCase struct{ title, text, want string }

func sampleCases(t testing.TB, path string) (cases []sampleCase) {
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for _, block := range strings.Split("\n"+string(content), "\n== ")[1:] {
		title, rest, _ := strings.Cut(block, "\n")
		text, want, _ := strings.Cut(rest, "\n----\n")
		cases = append(cases, sampleCase{title, strings.TrimSuffix(text, "\n----") + "\n", strings.TrimSuffix(want, "\n")})
	}
	return cases
}

// checkSamples also reads each text with CRLF and a byte order mark, and compressed, so that one reader feeds the others.
func checkSamples(t *testing.T, reader, path string) {
	var updated strings.Builder
	for _, c := range sampleCases(t, path) {
		t.Run(c.title, func(t *testing.T) {
			inFolder(t, nil)
			r := readFile(t, reader, c.text)
			got := strings.TrimSpace(strings.ReplaceAll(r.columns, " WITH TIME ZONE", "TZ") + "\n" + r.rows + r.notices + r.err)
			if fmt.Fprintf(&updated, "== %s\n%s----\n%s\n", c.title, c.text, got); got != c.want && !*update {
				t.Errorf("got\n%s\nwant\n%s", got, c.want)
			}
			variants := []string{"\ufeff" + strings.ReplaceAll(c.text, "\n", "\r\n"), gzipped(c.text), strings.TrimSuffix(c.text, "\n")}
			for _, text := range testenv.Pick(variants[len(c.text)%3:][:1], variants) {
				if other := readFile(t, reader, text); other != r {
					t.Errorf("%q gives\n%q\nin place of\n%q", text, other, r)
				}
			}
		})
	}
	if *update {
		write(t, path, updated.String())
	}
}

func TestFormatsOfLogs(t *testing.T) { checkSamples(t, "read_log", "testdata/logs.txt") }

func TestLevelOfPostgresClientAfterTheSample(t *testing.T) {
	inFolder(t, nil)
	text := strings.Repeat("2024-03-09 16:00:00 UTC [1] LOG:  checkpoint\n", 1001) + "2024-03-09 16:00:01 UTC [7] app@shop ERROR:  no\n"
	if r := readFile(t, "read_log", text); !strings.HasSuffix(r.rows, "|'ERROR'|'7'|'app@shop'|'no'\n") {
		t.Errorf("the rows end with %q; %s", r.rows[max(len(r.rows)-80, 0):], r.err)
	}
}

func TestALargeSyslogOfSeveralYears(t *testing.T) {
	inFolder(t, nil)
	var text strings.Builder
	for day := fileTime.AddDate(0, 0, -800); day.Before(fileTime); day = day.AddDate(0, 0, 8) {
		fmt.Fprintf(&text, "%s h a: %s\n", day.Format(time.Stamp), strings.Repeat("m", 11_000))
		text.WriteString(strings.Repeat(day.Format(time.Stamp)+" h a: m\n", 100))
	}
	write(t, "f", text.String())
	if err := os.Chtimes("f", fileTime, fileTime); err != nil {
		t.Fatal(err)
	}
	request := Request{Reader: "read_log", Paths: []string{"f"}}
	if r := selectAll(t, request, "", ScanOptions{}, 2); !strings.HasPrefix(r.rows, "2022-10-25") || !strings.HasSuffix(r.rows, "2024-12-25 12:00:00+00|'h'|'a'|NULL|'m'\n") {
		t.Errorf("the rows start with %.30q; %s", r.rows, r.err)
	}
	// The years of a pipe depend on the day of reading, so this one covers every day.
	text.Reset()
	for day := time.Now().AddDate(0, 0, -500); day.Before(time.Now()); day = day.AddDate(0, 0, 1) {
		if day.Month() != time.February {
			fmt.Fprintf(&text, "%s h a: %s\n", day.Format(time.Stamp), strings.Repeat("m", 400))
		}
	}
	request.Paths = []string{"-"}
	if r := selectAll(t, request, text.String(), ScanOptions{}, 2); !strings.Contains(r.err, "more than one") {
		t.Errorf("a pipe gives %.30q; %s", r.rows, r.err)
	}
}

func TestYearsOfSyslog(t *testing.T) {
	inFolder(t, nil)
	for _, c := range []struct {
		days, want string
		options    []any
	}{
		{"Dec 31,Jan  1,Jan  3", "2024-12-31,2025-01-01,2025-01-03", nil},
		{"Jan  1,Dec 31,Jan  2", "2025-01-01,2024-12-31,2025-01-02", nil},
		{"Dec 30,Jan  1,Jan  9", "2023-12-30,2024-01-01,2024-01-09", nil}, // a copy, made a year later
		{"Jan  3,Jun  1,Jan  1", "2024-01-03,2024-06-01,2025-01-01", nil},
		{"Mar  1,Aug  1,Dec 30,Feb  1,Jul  1,Jan  1", "2023-03-01,2023-08-01,2023-12-30,2024-02-01,2024-07-01,2025-01-01", nil},
		{"Mar  1,Aug  1,Dec 30,Mar  2,Jul  1", "2019-03-01,2019-08-01,2019-12-30,2020-03-02,2020-07-01", []any{"year", 2019}},
		{"Dec 31,Feb 29", "2019-12-31,2020-02-29", []any{"year", 2019}},
		{"Jan  1,Dec 31", "2019-01-01,2019-12-31", []any{"year", 2019}},
	} {
		text, want := strings.ReplaceAll(c.days+",", ",", " 10:00:00 h a: m\n"), strings.ReplaceAll(c.want+",", ",", " 10:00:00+00|'h'|'a'|NULL|'m'\n")
		check(t, readFile(t, "read_log", text, c.options...), result{rows: want})
	}
	unordered := readFile(t, "read_log", strings.ReplaceAll("Feb  1,Dec  1,Mar  1,Nov  1,Sep  1,Jun  1,", ",", " 10:00:00 h a: m\n"))
	if strings.Count(unordered.rows, "2024-") != 6 {
		t.Errorf("lines in no order give %q", unordered)
	}
	check(t, readFile(t, "read_log", "Feb 29 10:00:00 h a: m\n", "year", 2023), result{err: "line 1 ... year =>"})
	check(t, readFile(t, "read_log", "2024-02-29T10:00:00Z h a: m\n", "year", 2023), result{err: "year has no effect"})
}

func TestOnlyLogsAreTakenForLogs(t *testing.T) {
	for text, want := range map[string]string{
		"Mar  3 09:15:01 web1 sshd[812]: a, b\n":                         "log",
		"\tat a.B(B.java:1)\n2024-03-09 16:00:00,000 INFO a.B - x\n":     "log",
		"2009/11/10 23:00:00 a, b\n2009/11/10 23:00:01 c\n":              "log",
		"#Version: 1.0\n#Fields: a b\n1 2\n":                             "log",
		"a=1 b=2":                                                        "log",
		"2024-03-09 16:00:00,123,INFO\n":                                 "csv",
		"2024-03-09 16:00:00 UTC,ann\n2024-03-09 16:00:01 UTC,bob\n":     "csv",
		"2024-03-09 16:00:00 noon,1\n2024-03-09 16:00:01 later,2\n":      "csv",
		"2024-03-09 16:00:00\tINFO\ta b\n2024-03-09 16:00:00\tWARN\tc\n": "csv",
		"2024-03-09 16:00:00|INFO|a\n":                                   "csv",
		"2024-03-09 16:00:00\n2024-03-09 16:00:01\n":                     "csv",
		"line\n2024-03-09 16:00:00 INFO started\n":                       "csv",
		"at,what\n2024-03-09 16:00:00 INFO a,b\n":                        "csv",
		"INFO\nERROR\n": "csv",
		"a=1,b=2\n":     "csv",
	} {
		inFolder(t, map[string]string{"f": text})
		if got := open(t, paths("f"), Env{}).Format; got != want {
			t.Errorf("%q is read as %s, want %s", text, got, want)
		}
	}
}

func TestADirectiveThatIsNotUTF8StillHolds(t *testing.T) {
	inFolder(t, nil)
	check(t, readFile(t, "read_log", "#Fields: a\x84\n1\n", "ignore_errors", true), result{columns: "a\ufffd BIGINT", rows: "1\n"})
}

func TestMultilineRegex(t *testing.T) {
	read := func(pattern, text string) result {
		inFolder(t, map[string]string{"f": text})
		return selectEveryWay(t, Request{Reader: "read_regex", Paths: []string{"f"}, Args: []vector.Value{vector.TextValue(pattern)}, Options: options("multiline", true)}, "")
	}
	check(t, read(`^(?<n>\d+)(?: (?<text>.*))?`, "x\n1 a\n b\n\n c\n\n2\n d\n3\n"), result{rows: "1|'a\n b\n\n c'\n2|' d'\n3|NULL\n", notices: "skipped 1 ... line 1"})
	check(t, read(`^(?<msg>\w+) \((?<n>\d)\)`, "a (1)\n b"), result{rows: "'a\n b'|1\n"})
	check(t, read(`^(?<n>\d)`, "a\nb\n"), result{err: "no line of the file matches the pattern"})
}

func TestEventsLongerThanSplits(t *testing.T) {
	inFolder(t, nil)
	trace := strings.Repeat("\tat com.shop.Cart.add(Cart.java:12)\n", 20_000)
	text := strings.Repeat("2024-03-09 16:00:00 INFO a\n2024-03-09 16:00:00 ERROR b\n"+trace, 2)
	want := strings.Repeat("2024-03-09 16:00:00+00|'INFO'|NULL|NULL|'a'\n2024-03-09 16:00:00+00|'ERROR'|NULL|NULL|'b\n"+trace[:len(trace)-1]+"'\n", 2)
	for _, content := range []string{text, gzipped(text)} {
		write(t, "f", content)
		check(t, selectAll(t, paths("f"), "", ScanOptions{SplitSize: 5000}, 3), result{rows: want})
	}
}

func TestAResumedScanTellsOfLinesThatCameAfterTheirEvent(t *testing.T) {
	const read = "2024-03-09 16:00:00 ERROR a\n"
	text := read + " at b\n at c\n2024-03-09 16:00:01 INFO d\n"
	inFolder(t, map[string]string{"f": text})
	for _, size := range []int{0, 3} {
		how := ScanOptions{SplitSize: size, InputSplit: InputSplit{From: int64(len(read)), To: int64(len(text)), Resumes: true}}
		check(t, selectAll(t, paths("f"), "", how, 2), result{rows: "2024-03-09 16:00:01+00|'INFO'|NULL|NULL|'d'\n", notices: "skipped 2 ... line 2"})
	}
}

// fuzzReader checks that no text makes a reader panic, or gives other rows in other portions.
func fuzzReader(f *testing.F, reader, seeds, seedHas string, pairs ...any) {
	for _, c := range sampleCases(f, seeds) {
		if strings.Contains(c.want, seedHas) {
			f.Add(c.text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		inFolder(t, nil)
		readFile(t, reader, text, append(pairs, "ignore_errors", len(text)%2 == 0)...)
	})
}

func fuzzLog(f *testing.F, format, seedHas string) {
	fuzzReader(f, "read_log", "testdata/logs.txt", seedHas, "format", format)
}

func FuzzAccessLog(f *testing.F)      { fuzzLog(f, "access", "user_agent") }
func FuzzSyslog(f *testing.F)         { fuzzLog(f, "syslog", "pid ") }
func FuzzApplicationLog(f *testing.F) { fuzzLog(f, "application", "logger ") }
func FuzzLogfmt(f *testing.F)         { fuzzLog(f, "logfmt", "msg ") }
func FuzzW3C(f *testing.F)            { fuzzLog(f, "w3c", "date") }
func FuzzAnyLog(f *testing.F)         { fuzzReader(f, "", "testdata/logs.txt", "") }
func FuzzFixed(f *testing.F)          { fuzzReader(f, "read_fixed", "testdata/tables.txt", "") }
