package report

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/mrql/mrql/internal/testing/testenv"
)

var awkward = sheetOf("user_id;count(*)", row("  padded ", 1), row("", -20), row(nil, nil), row("NULL", 3),
	row("日本語", 4), row("e\u0301", 5), row("a\tb\nc", 6), row("\x1b[31m", 7), row("   ", 8))

func TestCellsAreShownAsTheyAre(t *testing.T) {
	expect(t, draw(t, "table", Style{}, awkward), `
┌───────────┬──────────┐
│ user_id   │ count(*) │
│ VARCHAR   │   BIGINT │
├───────────┼──────────┤
│   padded  │        1 │
│           │      -20 │
│ NULL      │     NULL │
│ 'NULL'    │        3 │
│ 日本語    │        4 │
│ `+"e\u0301"+`         │        5 │
│ a\tb\nc   │        6 │
│ \x1b[31m  │        7 │
│           │        8 │
└───────────┴──────────┘
9 rows
`)
}

func TestBlankRowsAndNamesAreKept(t *testing.T) {
	expect(t, draw(t, "table", Style{}, sheetOf("", row(""), row(" ")), sheetOf("n")), `
┌─────────┐
│         │
│ VARCHAR │
├─────────┤
│         │
│         │
└─────────┘
2 rows

┌────────┐
│      n │
│ BIGINT │
└────────┘
0 rows
`)
}

func TestColourChangesNothingElse(t *testing.T) {
	steps := []any{title("Title"), awkward, counting(101), Bar, awkward, Line, awkward}
	coloured := draw(t, "table", Style{Colour: true}, steps...)
	expectParts(t, coloured, faint+"NULL ", bold+"user_id")
	expect(t, regexp.MustCompile("\x1b\\[\\d+m").ReplaceAllString(coloured, ""), draw(t, "table", Style{}, steps...))
}

func TestSections(t *testing.T) {
	const grid = "┌────────┐\n│      n │\n│ BIGINT │\n├────────┤\n│      1 │\n└────────┘\n1 row\n"
	both := "Sales\n═════\n\nk = \\x1b\n" + grid + "\nk = b\n" + grid
	expect(t, draw(t, "table", Style{}, title("Sales"), partitioned(counting(1), "k = \x1b", "k = b")), both+"\n2 rows in 2 partitions\n")
	expect(t, draw(t, "table", Style{MaxRows: 2}, title("Sales"), partitioned(counting(1), "k = \x1b", "k = b", "k = c")),
		both+"\n3 rows in 3 partitions (the first 2 shown)\n")
}

func TestProseWraps(t *testing.T) {
	expect(t, draw(t, "table", Style{Width: 9}, paragraph("one two three 日本語 x\r\nfour\a")), "one two\nthree\n日本語 x\nfour\\x07\n")
}

func TestLongTableLooksLikeShortOne(t *testing.T) {
	for _, style := range []Style{{}, {Width: 24, Colour: true}} {
		n, times := len(awkward.rows), pageRows/len(awkward.rows)+1
		short := strings.SplitAfter(draw(t, "table", style, awkward), "\n")
		want := fmt.Sprintf("%s%s%s%d rows\n", strings.Join(short[:4], ""), strings.Repeat(strings.Join(short[4:4+n], ""), times), short[4+n], times*n)
		expect(t, draw(t, "table", style, sheet{awkward.columns, slices.Repeat(awkward.rows, times)}), want)
	}
}

func TestWiderPageStartsNewGrid(t *testing.T) {
	s := counting(pageRows)
	s.rows = append(s.rows, row(12345678))
	expectParts(t, draw(t, "table", Style{}, s), `
│  10000 │
└────────┘
┌──────────┐
│        n │
│   BIGINT │
├──────────┤
│ 12345678 │
└──────────┘
10001 rows
`)
}

func TestNothingIsCutWithoutAWidth(t *testing.T) {
	for _, words := range []int{maxPadded / 5, 100_000} {
		text := strings.Repeat("word ", words)
		got := draw(t, "table", Style{}, sheetOf("a;n", row(text, 1), row("b", 2)))
		if !strings.Contains(got, "│ "+text+" │      1 │\n") || len(got) > len(text)+15*maxPadded {
			t.Errorf("%d words gave %d bytes: %.200s", words, len(got), got)
		}
	}
}

func TestTextIsCutBeforeColumnsAre(t *testing.T) {
	s := sheetOf("text;a;b;total", row("日本語の長い文章がここにあります", 1, 2, 123456789012))
	expect(t, draw(t, "table", Style{Width: 52}, s), `
┌─────────────────┬────────┬────────┬──────────────┐
│ text            │      a │      b │        total │
│ VARCHAR         │ BIGINT │ BIGINT │       BIGINT │
├─────────────────┼────────┼────────┼──────────────┤
│ 日本語の長い文… │      1 │      2 │ 123456789012 │
└─────────────────┴────────┴────────┴──────────────┘
1 row
`)
	expect(t, draw(t, "table", Style{Width: 37}, s), `
┌────────────────┬───┬──────────────┐
│ text           │ … │        total │
│ VARCHAR        │   │       BIGINT │
├────────────────┼───┼──────────────┤
│ 日本語の長い…  │ … │ 123456789012 │
└────────────────┴───┴──────────────┘
1 row, 4 columns (2 shown)
`)
	expectParts(t, draw(t, "table", Style{Width: 5}, sheetOf("n", row(123456789012))), "│ 123456789012 │")
}

func TestTablesFitAndEveryCutIsMarked(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range testenv.Pick(50, 200) {
		var names []string
		var values []any
		for i := range 1 + random.IntN(12) {
			names = append(names, strconv.Itoa(i)+"_"+strings.Repeat("n", random.IntN(20)))
			values = append(values, []any{random.Int() >> random.IntN(64), strings.Repeat("é日x", random.IntN(30))}[random.IntN(2)])
		}
		width := 28 + random.IntN(100)
		got := draw(t, "table", Style{Width: width}, sheetOf(strings.Join(names, ";"), values))
		expectWithin(t, got, width)
		lines := strings.Split(got, "\n")
		headers, cells := strings.Split(strings.Trim(lines[1], "│"), "│"), strings.Split(strings.Trim(lines[4], "│"), "│")
		if hides := slices.Contains(headers, " … "); hides != (len(headers) <= len(names) && strings.Contains(got, "shown)")) || !hides && len(headers) != len(names) {
			t.Fatalf("hidden columns are not marked:\n%s", got)
		}
		for i, header := range headers {
			number, _, _ := strings.Cut(strings.TrimSpace(header), "_")
			if column, err := strconv.Atoi(number); err == nil {
				shown, isCut := strings.CutSuffix(strings.TrimSpace(cells[i]), cutMark)
				if text, isText := values[column].(string); isCut && (!isText || !strings.HasPrefix(text, shown)) || !isCut && shown != fmt.Sprint(values[column]) {
					t.Fatalf("%v is shown as %s:\n%s", values[column], cells[i], got)
				}
			}
		}
	}
}

func TestFirstAndLastRows(t *testing.T) {
	cells := regexp.MustCompile(`(?m)^(?:[│|] +|<tr><td[^>]*>)(\d+|⋮)`)
	for _, format := range formats {
		for _, c := range []struct {
			rows, limit int
			want        string
		}{{4, 4, "1 2 3 4"}, {3, 4, "1 2 3"}, {5, 4, "1 2 ⋮ 4 5"}, {100, 5, "1 2 3 ⋮ 99 100"}, {99, 6, "1 2 3 ⋮ 97 98 99"}, {9, 1, "1 ⋮"}} {
			got := draw(t, format, Style{MaxRows: c.limit}, counting(c.rows))
			var shown []string
			for _, match := range cells.FindAllStringSubmatch(got, -1) {
				shown = append(shown, match[1])
			}
			expect(t, strings.Join(shown, " "), c.want)
			if c.rows > c.limit {
				expectParts(t, got, fmt.Sprintf("%d rows (%d shown)", c.rows, c.limit))
			}
		}
	}
}

func TestRowsLeftOutAreNotKept(t *testing.T) {
	d := NewDocument(io.Discard, "table", Style{MaxRows: 40})
	noError(t, d.Start(awkward.columns))
	batch := awkward.batch(awkward.rows)
	for range 10_000 {
		noError(t, d.Rows(batch))
	}
	e, held := d.result.section.(*excerpt), 0
	for _, v := range append(e.tail.Columns, e.spare.Columns...) {
		held += cap(v.Nulls) + 8*(cap(v.Ints)+cap(v.High)+cap(v.Floats)+cap(v.Spans)) + cap(v.Data)
	}
	if held > 16<<10 {
		t.Errorf("holds %d bytes", held)
	}
}

func TestFailedResultIsClosed(t *testing.T) {
	long := counting(pageRows + 1)
	failed := func(d *Document) error { return errors.Join(d.Start(long.columns), long.send(d)) }
	expectParts(t, draw(t, "table", Style{}, failed, paragraph("next")), "│  10000 │\n└────────┘\n\nnext\n")
	expectParts(t, draw(t, "markdown", Style{}, failed), "| 10000 |\n\n"+incomplete)
	expectParts(t, draw(t, "html", Style{}, failed), "</table></div>\n<p class=\"note\">"+incomplete)
}

type brokenPipe struct{}

func (brokenPipe) Write([]byte) (int, error) { return 0, io.ErrClosedPipe }

func TestRowsAreWrittenBeforeTheEndAndFailuresReported(t *testing.T) {
	long := counting(pageRows + 1)
	for _, format := range formats {
		d := NewDocument(brokenPipe{}, format, Style{})
		noError(t, d.Start(long.columns))
		for _, err := range []error{long.send(d), d.Finish(), d.Title("a"), d.Close()} {
			if !errors.Is(err, io.ErrClosedPipe) {
				t.Errorf("%s: %v", format, err)
			}
		}
	}
}

type wholeCharacters struct{ *testing.T }

func (w wholeCharacters) Write(text []byte) (int, error) {
	if !utf8.Valid(text) {
		w.Error("a write splits a character")
	}
	return len(text), nil
}

func TestWritesEndBetweenCharacters(t *testing.T) {
	s := sheetOf("a", slices.Repeat([][]any{row(strings.Repeat("語", 50))}, 3000)...)
	for _, format := range formats {
		d := NewDocument(wholeCharacters{t}, format, Style{})
		noError(t, errors.Join(d.Start(s.columns), d.Rows(s.batch(s.rows)), d.Finish()))
	}
}

func BenchmarkMillionRows(b *testing.B) {
	for _, format := range formats {
		for _, name := range []string{"Lisbon", "São Paulo"} {
			s := sheetOf("city;n", slices.Repeat([][]any{row(name, 1234)}, 1000)...)
			batch := s.batch(s.rows)
			b.Run(format+"/"+name, func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					d := NewDocument(io.Discard, format, Style{})
					_ = d.Start(s.columns)
					for range 1000 {
						_ = d.Rows(batch)
					}
					_ = d.Finish()
				}
			})
		}
	}
}

func TestJoinedEmojiKeepTheRulesInLine(t *testing.T) {
	drawn := draw(t, "table", Style{}, sheetOf("note", row("👨\u200d👩\u200d👧 ok"), row("é")))
	for line := range strings.Lines(strings.TrimSuffix(drawn, "2 rows\n")) {
		if widthOf(strings.TrimSpace(line)) != len("| VARCHAR |") {
			t.Fatal(drawn)
		}
	}
}
