package parser

import (
	"strings"
	"testing"
)

func TestTokens(t *testing.T) {
	for text, want := range map[string]string{
		"select t.from, 1.5e3 -- ;\n;":    "K(select) N(t) O(.) N(from) O(,) 1(1.5e3) C(-- ;) O(;)",
		`'a;''b' "c;" $x $1 ? /* ; */ ::`: `S('a;''b') N("c;") P($x) P($1) P(?) C(/* ; */) O(::)`,
		"a 'b;":                           "N(a) S('b;)...",
		`"" "a`:                           `N("") N("a)...`,
		"/* /* */ ;":                      "C(/* /* */ ;)...",
		"10k ‘ $ \xff":                    "1(10) N(k) O(‘) O($) O(\xff)",
	} {
		var got []string
		for _, token := range Tokens(text) {
			shown := string("KNS1PCO"[token.Kind]) + "(" + text[token.Start:token.End] + ")"
			if token.Open {
				shown += "..."
			}
			got = append(got, shown)
		}
		if got := strings.Join(got, " "); got != want {
			t.Errorf("%q gave %s, want %s", text, got, want)
		}
	}
}

func TestParametersAreNumberedAndPrinted(t *testing.T) {
	statements, err := Parse("SET VARIABLE a TO ?; FROM ? SELECT POSITION(? IN ?), INTERVAL $n DAY, DATE $d INTO ?")
	if err != nil {
		t.Fatal(err)
	}
	const want = "SET VARIABLE a = $1; SELECT strpos($4, $3), INTERVAL $n DAY, CAST($d AS DATE) FROM $2 INTO $5"
	if got := Format(statements[0]) + "; " + Format(statements[1]); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
