package source

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/mrql/mrql/internal/testing/testenv"
)

func pick(r *rand.Rand, from ...string) string { return from[r.IntN(len(from))] }

// randomCSV writes random values in a random style, and returns the rows that must come back.
func randomCSV(r *rand.Rand) (text, rows string, given []Field) {
	delimiter, width := pick(r, ",", ";", "\t", "|"), 2+r.IntN(3)
	ends := [][]string{{"\n"}, {"\r\n"}, {"\r"}, {"\n", "\r\n", "\r"}}[r.IntN(4)]
	pieces := []string{"a", "bc", "é", "7", "NA", strings.Repeat("x", 40), delimiter, `"`, "\n", "\r\n", "\r", " "}[:5+r.IntN(8)]
	untidy := r.IntN(3) == 0
	text = strings.Join([]string{"n", "a", "b", "c"}[:width], delimiter)
	for range r.IntN(12) {
		number := r.Int64N(2e12)>>r.IntN(42) - 5
		text, rows = text+pick(r, ends...)+fmt.Sprint(number), rows+fmt.Sprint(number)
		for range width - 1 {
			value := ""
			for range r.IntN(4) {
				value += pick(r, pieces...)
			}
			cell, want := value, "'"+value+"'"
			needsQuotes := strings.ContainsAny(value, delimiter+"\r\n") || value != strings.TrimSpace(value) || strings.HasPrefix(value, `"`)
			if needsQuotes || r.IntN(5) == 0 || !untidy && strings.Contains(value, `"`) {
				cell = `"` + strings.ReplaceAll(value, `"`, `""`) + `"`
			} else if value == "" {
				want = "NULL"
			}
			if untidy {
				cell = pick(r, "", " ") + cell + pick(r, "", "  ")
			}
			text, rows = text+delimiter+cell, rows+"|"+want
		}
		if rows += "\n"; untidy && r.IntN(4) == 0 {
			text += pick(r, ends...) + pick(r, "", " ")
		}
	}
	return text + pick(r, "", ends[0]), rows, append(options("types", []string{"BIGINT", "TEXT", "TEXT", "TEXT"}[:width]), options("quote", `"`)...)
}

func TestCSVReadsBackAtEverySplitSize(t *testing.T) {
	inFolder(t, nil)
	for seed := range testenv.Pick[uint64](10, 120) {
		r := rand.New(rand.NewPCG(seed, 1))
		text, rows, given := randomCSV(r)
		write(t, "f.csv", text)
		for _, path := range []string{"f.csv", "-"} {
			table := open(t, Request{Paths: []string{path}, Options: given}, Env{Stdin: NewStream(strings.NewReader(text), ".")})
			for size := 1; size <= len(text)+1; size += 1 + size/12 {
				got, err := scanRows(t.Context(), table, ScanOptions{SplitSize: size, BatchSize: r.IntN(4)}, 1+r.IntN(3))
				if got != rows || err != nil {
					t.Fatalf("seed %d, %s in splits of %d: %q gives %q, %v, want %q", seed, path, size, text, got, err, rows)
				}
			}
		}
	}
}

// linesByByte is the plain sequential reading of Hadoop's TextInputFormat.
func linesByByte(text string) (rows string) {
	start, pos := len(text)-len(strings.TrimPrefix(text, "\ufeff")), 0
	for at := start; start < len(text); at++ {
		if at < len(text) && text[at] != '\n' && text[at] != '\r' {
			continue
		}
		rows += fmt.Sprintf("%d|'%s'\n", pos, text[start:at])
		if strings.HasPrefix(text[at:], "\r\n") {
			at++
		}
		start, pos = at+1, at+1
	}
	return rows
}

func TestLinesAtEverySplitSize(t *testing.T) {
	inFolder(t, nil)
	for seed := range testenv.Pick[uint64](15, 100) {
		r := rand.New(rand.NewPCG(seed, 2))
		text := ""
		for range r.IntN(20) {
			text += pick(r, "a", "\n", "\r", "\r\n", "\ufeff", "\xff", "\f", strings.Repeat("x", 1500*(r.IntN(8)/7)))
		}
		write(t, "f.txt", text)
		for _, path := range []string{"f.txt", "-"} {
			table := open(t, Request{Reader: "read_lines", Paths: []string{path}}, Env{Stdin: NewStream(strings.NewReader(text), ".")})
			for size := 1 + len(text)/100; size <= len(text)+1; size += 1 + size/8 {
				if got, err := scanRows(t.Context(), table, ScanOptions{SplitSize: size}, 2); got != linesByByte(text) || err != nil {
					t.Fatalf("seed %d, %s in splits of %d: %q gives %q, %v", seed, path, size, text, got, err)
				}
			}
		}
	}
}

var fuzzOptions = [][]Field{
	nil, options("ignore_errors", true), options("footer", 1), options("null_padding", true, "header", false),
	options("escape", `\`, "comment", "#"), options("quote", "", "trim", false), options("delim", ";;", "skip", 1),
	options("types", []string{"DOUBLE"}, "nullstr", "a"),
}

// Any bytes give the same rows, or the same error, from a file and a pipe at any split size.
func FuzzCSV(f *testing.F) {
	for i, seed := range []string{
		"a,b\n1,\"x\ny\"\n2,z\n", "Title,,\n\na,b,c\r\n1,2.5,2026-01-31\r\n,,\r\n", "a;b\n1,5;\"\"\"\"\rTotal;3", "a\n\n1\n \n",
		"#c\na\tb\n\"x\\\"\t1e3\n", "\ufeffsep=|\n\"a|$1,200\n", "x\na;;b\n1/2/2026 1:00 PM;;(4)\n", "a,b,\nNaN,a,\n",
	} {
		f.Add(seed, uint8(i), uint8(i))
	}
	path := f.TempDir() + "/f"
	f.Fuzz(func(t *testing.T, text string, size, choice uint8) {
		write(t, path, text)
		request := Request{Paths: []string{path}, Options: fuzzOptions[int(choice)%len(fuzzOptions)]}
		want, how := selectAll(t, request, "", ScanOptions{}, 1), ScanOptions{SplitSize: 1 + int(size) + len(text)/200}
		if got := selectAll(t, request, "", how, 2); got != want {
			t.Fatalf("small splits give %q, and one %q", got, want)
		}
		request.Paths = []string{"-"}
		want.err, want.notices = strings.ReplaceAll(want.err, path, "stdin"), strings.ReplaceAll(want.notices, path, "stdin")
		if got := selectAll(t, request, text, how, 2); got != want {
			t.Fatalf("a pipe gives %q, and a file %q", got, want)
		}
	})
}

func FuzzLines(f *testing.F) {
	f.Add("\ufeffa\r\n\rb\n\nc", uint8(1))
	f.Add(accessLog, uint8(50))
	f.Fuzz(func(t *testing.T, text string, size uint8) {
		text = "x" + text // so that it is not taken for an archive
		how := ScanOptions{SplitSize: 1 + int(size) + len(text)/200}
		if got := selectAll(t, Request{Reader: "read_lines", Paths: []string{"-"}}, text, how, 2); got.rows != linesByByte(text) {
			t.Fatalf("got %q", got)
		}
		for _, request := range []Request{{Reader: "read_access_log"}, regexRequest(`(?<a>\d*)(?: (?<b>[a-z0-9.]+))?$`)} {
			request.Paths, request.Options = []string{"-"}, options("ignore_errors", true)
			if got, want := selectAll(t, request, text, how, 2), selectAll(t, request, text, ScanOptions{}, 1); got != want {
				t.Fatalf("small splits give %q, and one %q", got, want)
			}
		}
	})
}
