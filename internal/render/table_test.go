package render

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/mrql/mrql/vector"
)

var nameAndCount = []vector.Column{{Name: "user_id", Type: vector.Varchar.Type()}, {Name: "count(*)", Type: vector.BigInt.Type()}}

// batchOf numbers the names from 1. The name "?" stands for a row of NULLs.
func batchOf(names ...string) *vector.Batch {
	texts, counts := vector.New(vector.Varchar.Type(), len(names)), vector.New(vector.BigInt.Type(), len(names))
	for i, name := range names {
		texts.SetText(i, []byte(name))
		counts.Ints[i] = int64(i + 1)
		if name == "?" {
			texts.SetNull(i)
			counts.SetNull(i)
		}
	}
	return &vector.Batch{Columns: []*vector.Vector{texts, counts}, Len: len(names)}
}

// draw prints batches and section titles.
func draw(t *testing.T, columns []vector.Column, steps ...any) string {
	t.Helper()
	var out strings.Builder
	table := NewTable(&out, columns)
	var err error
	for _, step := range steps {
		if batch, ok := step.(*vector.Batch); ok {
			err = errors.Join(err, table.Rows(batch))
			clear(batch.Columns[0].Data) // it was only borrowed
		} else {
			err = errors.Join(err, table.Section(step.(string)))
		}
	}
	if err := errors.Join(err, table.Close()); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func expect(t *testing.T, got, want string) {
	t.Helper()
	if want = strings.TrimPrefix(want, "\n"); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

var awkward = []string{"  padded ", "", "?", "日本語", "e\u0301", "a\tb\nc", "\x1b[31m", "   "}

func TestCellsAreShownAsTheyAre(t *testing.T) {
	expect(t, draw(t, nameAndCount, batchOf(awkward...)), `
┌───────────┬──────────┐
│ user_id   │ count(*) │
├───────────┼──────────┤
│   padded  │        1 │
│           │        2 │
│ NULL      │     NULL │
│ 日本語    │        4 │
│ `+"e\u0301"+`         │        5 │
│ a\tb\nc   │        6 │
│ \x1b[31m  │        7 │
│           │        8 │
└───────────┴──────────┘
8 rows
`)
}

func TestBlankRowsAndNamesAreKept(t *testing.T) {
	expect(t, draw(t, []vector.Column{{Type: vector.Varchar.Type()}}, batchOf("", " ", "")), `
┌───┐
│   │
├───┤
│   │
│   │
│   │
└───┘
3 rows
`)
}

func TestHeaderWithoutRows(t *testing.T) {
	expect(t, draw(t, nameAndCount), `
┌─────────┬──────────┐
│ user_id │ count(*) │
└─────────┴──────────┘
0 rows
`)
}

func TestSections(t *testing.T) {
	expect(t, draw(t, nameAndCount, "region=\x1bnorth", batchOf("a long name"), "region=south"), `
region=\x1bnorth
┌─────────────┬──────────┐
│ user_id     │ count(*) │
├─────────────┼──────────┤
│ a long name │        1 │
└─────────────┴──────────┘
1 row

region=south
┌─────────┬──────────┐
│ user_id │ count(*) │
└─────────┴──────────┘
0 rows

1 row in 2 partitions
`)
}

func TestLongTableLooksLikeShortOne(t *testing.T) {
	short := strings.SplitAfter(draw(t, nameAndCount, batchOf(awkward...)), "\n")
	header, rows, bottom := short[:3], short[3:3+len(awkward)], short[3+len(awkward)]
	var steps []any
	for range pageRows/len(awkward) + 1 {
		steps = append(steps, batchOf(awkward...))
	}
	want := fmt.Sprintf("%s%s%s%d rows\n", strings.Join(header, ""), strings.Repeat(strings.Join(rows, ""), len(steps)), bottom, len(steps)*len(rows))
	if got := draw(t, nameAndCount, steps...); got != want {
		t.Errorf("got\n%.1000s\nwant\n%.1000s", got, want)
	}
}

func TestWiderPageStartsNewGrid(t *testing.T) {
	got := draw(t, nameAndCount, batchOf(make([]string, pageRows)...), batchOf("a longer name"))
	expect(t, got[strings.Index(got, "│         │    10000"):], `
│         │    10000 │
└─────────┴──────────┘
┌───────────────┬──────────┐
│ user_id       │ count(*) │
├───────────────┼──────────┤
│ a longer name │        1 │
└───────────────┴──────────┘
10001 rows
`)
}

func TestLongValuesAreNotCut(t *testing.T) {
	for _, words := range []int{maxWidth / 5, 100_000} {
		text := strings.Repeat("word ", words)
		got := draw(t, nameAndCount, batchOf(text, "b"))
		if !strings.Contains(got, "│ "+text+" │        1 │\n") || len(got) > len(text)+15*maxWidth {
			t.Errorf("%d words gave %d bytes: %.200s", words, len(got), got)
		}
	}
}

type brokenPipe struct{}

func (brokenPipe) Write([]byte) (int, error) { return 0, io.ErrClosedPipe }

func TestRowsAreWrittenBeforeCloseAndFailuresReported(t *testing.T) {
	table := NewTable(brokenPipe{}, nameAndCount)
	if err := table.Rows(batchOf(make([]string, pageRows+1)...)); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("Rows: %v", err)
	}
	if err := NewTable(brokenPipe{}, nameAndCount).Close(); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("Close: %v", err)
	}
}

func TestPrintable(t *testing.T) {
	for text, want := range map[string]string{
		`plain C:\dir é 日本 🚢`:         `plain C:\dir é 日本 🚢`,
		"\ufffd":                      "\ufffd",
		"a\r\n\tb\x00\x7f":            `a\r\n\tb\x00\x7f`,
		"\x1b]0;title\a":              `\x1b]0;title\x07`,
		"\u009b2J\u0085":              `\u009b2J\u0085`,
		"\u202egpj\u2066\u200f\u2028": `\u202egpj\u2066\u200f\u2028`,
		"caf\xe9\x9b\xe6\x97":         `caf\xe9\x9b\xe6\x97`,
	} {
		if got := Printable(text); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func BenchmarkMillionRows(b *testing.B) {
	for _, name := range []string{"Lisbon", "São Paulo"} {
		batch := batchOf(strings.Split(strings.Repeat(name+",", 999)+name, ",")...)
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				table := NewTable(io.Discard, nameAndCount)
				for range 1000 {
					_ = table.Rows(batch)
				}
				_ = table.Close()
			}
		})
	}
}
