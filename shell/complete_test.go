package shell

import (
	"io"
	"os"
	"strings"
	"testing"

	"github.com/mrql/mrql"
	"github.com/mrql/mrql/planner/bind"
)

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newShell(t *testing.T) *Shell {
	t.Chdir(t.TempDir())
	noError(t, os.Mkdir("logs", 0o777))
	for name, text := range map[string]string{
		"sales.csv": "region,revenue,Unit Price,order\nnorth,1,2,3\n", "staff.tsv": "name\trank\nann\t1\n", "logs/a.txt": "INFO:root:x\n", ".hidden": "",
		"e.jsonl": `{"who":{"name":"a","home":{"city":"b"},"e mail":"c"},"items":[{"sku":1}]}`,
	} {
		noError(t, os.WriteFile(name, []byte(text), 0o666))
	}
	session := mrql.Open(mrql.Options{})
	t.Cleanup(func() { noError(t, session.Close()) })
	noError(t, session.AddTable("", "sales.csv"))
	s, err := New(session, &Console{Out: Stream{Writer: io.Discard}, Err: Stream{Writer: io.Discard}}, Options{})
	noError(t, err)
	return s
}

func TestComplete(t *testing.T) {
	s := newShell(t)
	noError(t, s.session.Exec(t.Context(), nil, "CREATE TABLE kept (weight INT); CREATE MACRO zap() AS 1; CREATE MACRO zoo() AS TABLE FROM kept"))
	// The cursor is at ‸, and what a choice replaces starts at «.
	for _, c := range [][2]string{
		{"«SE‸", "SELECT |SET "},
		{"SELECT 1; «descr‸", "describe "},
		{"SELECT * «FR‸", "FROM "},
		{"FROM sales «wh‸", "where "},
		{"FROM sales «gro‸", "group by "},
		{"FROM sales GROUP «by‸ region", "by|bytea"},
		{"SELECT «first_le‸", "first_letter"},
		{"SELECT «UPPE‸(region) FROM sales", "UPPER"},
		{"SELECT * FROM «SA‸", "sales"},
		{"SELECT * FROM sales, «st‸", "'staff.tsv'"},
		{"DESCRIBE «read_c‸", "read_csv|read_csv_auto"},
		{"SELECT «re‸ FROM sales", "region|revenue"},
		{"SELECT SUM(«‸) AS total FROM sales; FROM 'staff.tsv'", `region|revenue|"Unit Price"|"order"|total`},
		{`SELECT «"un‸ FROM sales`, `"Unit Price"`},
		{`SELECT «"un‸" FROM sales`, `"Unit Price`},
		{"SELECT «r‸\nFROM sales JOIN 'staff.tsv' ON true", "region|revenue|rank"},
		{"SELECT b.«‸ FROM sales a, 'staff.tsv' AS b", "name|rank"},
		{"FROM sales a JOIN 'staff.tsv' ON a.region = staff.«n‸", "name"},
		{"SELECT «li‸ FROM read_lines('logs/')", "line"},
		{"SELECT «l‸ FROM 'logs/a.txt'", "line|level|logger"},
		{"SELECT 1 AS one FROM sales ORDER BY «on‸", "one"},
		{"SELECT «r‸ FROM (SELECT revenue AS rev FROM sales)", "rev"},
		{"FROM sales WHERE region IN (SELECT «ra‸ FROM 'staff.tsv')", "rank"},
		{"WITH top AS (SELECT region AS place FROM sales) SELECT «pl‸ FROM top", "place"},
		{"WITH a AS (FROM 'staff.tsv'), b AS (SELECT «ra‸ FROM a", "rank"},
		{"WITH top AS (SELECT 1) FROM «t‸", "top"},
		{"SELECT x.«‸ FROM 'gone.csv' x", ""},
		{"FROM «'‸", "'e.jsonl'|'logs/|'sales.csv'|'staff.tsv'"},
		{"FROM «'.‸", "'.hidden'"},
		{"FROM read_lines(«'logs/‸')", "'logs/a.txt"},
		{"FROM sales WHERE region = «'s‸", ""},
		{"FROM sales -- re«‸", ""},
		{"INSERT INTO «ke‸", "kept"},
		{"DROP TABLE «ke‸", "kept"},
		{"UPDATE kept SET «wei‸", "weight"},
		{"DELETE FROM kept WHERE «wei‸", "weight"},
		{"SELECT «za‸", "zap"},
		{"FROM «zo‸", "zoo"},
		{"«.ta‸", ".table |.tables "},
		{".open «sa‸", "sales.csv"},
		{".open t=«sa‸", "sales.csv"},
		{".table t «'sa‸", "'sales.csv'"},
		{"«mer‸", "merge "},
		{"MERGE INTO kept USING sales ON true WHEN NOT MATCHED BY «sou‸", "source "},
		{"INSERT INTO kept VALUES (1) ON «confl‸", "conflict "},
		{"FROM sales «distr‸", "distribute "},
		{"SELECT who.«‸ FROM 'e.jsonl'", `name|home|"e mail"`},
		{"SELECT e.who.HOME.«c‸ FROM 'e.jsonl'", "city"},
		{"FROM 'e.jsonl' x WHERE x.items[len(items[1:2])].«‸", "sku"},
		{"SELECT items.«‸ FROM 'e.jsonl'", ""},
		{"SELECT m['a'].«‸ FROM (SELECT MAP {'a': {b: 1}} AS m)", "b"},
		{"SELECT ].«‸ FROM 'e.jsonl'", ""},
		{".mode «js‸", "json|jsonl"},
		{".help «first_le‸", "first_letter"},
		{".schema «s‸", "sales"},
		{".read «l‸", "logs/"},
	} {
		wantStart := strings.Index(c[0], "«")
		before, after, _ := strings.Cut(strings.Replace(c[0], "«", "", 1), "‸")
		start, choices := s.complete(t.Context(), before+after, len(before))
		var texts []string
		for _, choice := range choices {
			texts = append(texts, choice.Text)
		}
		if got := strings.Join(texts, "|"); got != c[1] || start != wantStart {
			t.Errorf("%s gives %q from %d, want %q", c[0], got, start, c[1])
		}
	}
}

// Every state of a text being typed, with the cursor anywhere, must be safe to cut up, colour and complete.
func TestHalfTypedText(t *testing.T) {
	s := newShell(t)
	const text = "WITH a(b) AS (FROM x) /* é */ SELECT a.\"b\", f($c)) FROM (a) JOIN '';\n.help it's\n(.5"
	for end := range text {
		for _, typed := range []string{text[:end], text[end:]} {
			isWhole(typed)
			at := 0
			for _, span := range colours(typed) {
				if span.Start < at || span.End > len(typed) {
					t.Fatalf("%q has the span %v", typed, span)
				}
				at = span.End
			}
			for _, cursor := range []int{0, len(typed)} {
				if start, _ := s.complete(t.Context(), typed, cursor); start < 0 || start > cursor {
					t.Fatalf("%q at %d is completed from %d", typed, cursor, start)
				}
			}
		}
		if start, _ := s.complete(t.Context(), text, end); start < 0 || start > end {
			t.Fatalf("the text at %d is completed from %d", end, start)
		}
	}
}

func TestEveryReaderOnOfferExists(t *testing.T) {
	s := newShell(t)
	for _, reader := range append(bind.TableFunctionNames(), "read_nothing") {
		_, err := s.session.Describe(t.Context(), reader+"('sales.csv')")
		if unknown := err != nil && strings.Contains(err.Error(), "there is no"); unknown != (reader == "read_nothing") {
			t.Errorf("%s gives %v", reader, err)
		}
	}
}

func TestTheOnlyTableLendsItsColumnsBeforeFrom(t *testing.T) {
	if _, choices := newShell(t).complete(t.Context(), "SELECT reg", len("SELECT reg")); len(choices) != 1 || choices[0].Text != "region" {
		t.Errorf("got %v", choices)
	}
}
