package pattern

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/mrql/mrql/internal/values/decimal"
	"github.com/mrql/mrql/vector"
)

func parsed(t *testing.T, text string) *Pattern {
	t.Helper()
	p, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestPatterns(t *testing.T) {
	for text, cases := range map[string]map[float64]string{
		`$#,##0.00`:                             {1234567.891: "$1,234,567.89", -0.5: "-$0.50", 0: "$0.00", -0.001: "$0.00", 999.995: "$1,000.00", 2.675: "$2.68"},
		`0.0%`:                                  {0.1234: "12.3%", 1: "100.0%", 0.0005: "0.1%", 1e-9: "0.0%"},
		`0`:                                     {0.5: "1", 0.4: "0", 0.05: "0", -2.5: "-3", 1e21: "1000000000000000000000"},
		`#,##0.##`:                              {1000: "1,000", 0.5: "0.5", 1.239: "1.24"},
		`.00`:                                   {0.5: ".50", 12: "12.00"},
		`000-0000`:                              {12345: "001-2345", 123456789: "12345-6789"},
		`#,##0;(#,##0);–`:                       {1500: "1,500", -1500: "(1,500)", 0: "–"},
		`+0.0%;-0.0%`:                           {0.05: "+5.0%", -0.05: "-5.0%", 0: "+0.0%"},
		`0.0,,"M"`:                              {1250000: "1.3M", -40000: "0.0M"},
		`#,##0, \k`:                             {1234567: "1,235 k"},
		`0.00E+00`:                              {12345: "1.23E+04", 0.00099999: "1.00E-03", 0: "0.00E+00", -1e300: "-1.00E+300"},
		`##0.0e-0`:                              {12345: "12.3e3", 0.01: "10.0e-3", 999999: "1.0e6"},
		`#,##0 €;[Red]-0`:                       {1000: "1,000 €", -7: "-7"},
		`$#,##0.00_);[Red]$#,##0.00`:            {5.5: "$5.50", -5.5: "-$5.50"},
		`0;[Red](0)`:                            {-5: "(5)"},
		`0;0`:                                   {-5: "5"},
		`[$CHF-807] 0";"`:                       {3: "CHF 3;"},
		`[>=1000000]0.0,,"M";[>=1000]0.0,"k";0`: {2.5e6: "2.5M", 1000: "1.0k", 999: "999", -5: "-5"},
		`[<0](0);0`:                             {-5: "(5)", 5: "5"},
		`[>100]"many";0`:                        {101: "many", -5: "-5"},
		`_($* #,##0.00_);_($* (#,##0.00);_($* "-"??_);_(@_)`: {5: "$5.00", -5: "$(5.00)", 0: "$-"},
	} {
		for value, want := range cases {
			p, v := parsed(t, text), vector.Value{Type: vector.Double.Type(), Float: value}.Repeat(1)
			if got := string(p.Append(nil, v, 0)); got != want || p.Format(fmt.Sprint(value)) != want {
				t.Errorf("%s of %v is %s and %s, want %s", text, value, got, p.Format(fmt.Sprint(value)), want)
			}
		}
	}
	if got := parsed(t, "$0").Append(nil, vector.Value{Type: vector.Double.Type(), Float: math.Inf(-1)}.Repeat(1), 0); string(got) != "-inf" {
		t.Errorf("infinity is %s", got)
	}
}

func TestDecimalsAreExact(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		digits := make([]byte, 1+random.IntN(decimal.MaxDigits))
		for i := range digits {
			digits[i] = "0459912"[random.IntN(7)]
		}
		x, _, _ := decimal.Parse(digits)
		scale, places := random.IntN(len(digits)), 1+random.IntN(6)
		v := vector.New(vector.DecimalType(scale), 1)
		v.SetDecimal(0, x)
		exact, _ := new(big.Rat).SetString(string(v.AppendText(nil, 0)))
		got := parsed(t, "#,##0."+strings.Repeat("0", places)).Append(nil, v, 0)
		if want := exact.FloatString(places); strings.ReplaceAll(string(got), ",", "") != want {
			t.Fatalf("%s to %d places is %s, want %s", v.AppendText(nil, 0), places, got, want)
		}
	}
}

func TestTicksHaveThePlacesOfTheirStep(t *testing.T) {
	for _, c := range []struct {
		pattern     string
		value, step float64
		want        string
	}{
		{"$#,##0.00", 15000, 5000, "$15,000"}, {"0%", 0.015, 0.005, "1.5%"}, {"0.0%", 0.30000000000000004, 0.1, "30%"},
		{`0,,"M"`, 1e6, 5e5, "1.0M"}, {"0E+0", 15000, 5000, "1.5E+4"}, {"#,###", 0, 10, "0"}, {"0;(0)", -2, 1, "(2)"},
	} {
		if got := parsed(t, c.pattern).Tick(c.value, c.step); got != c.want {
			t.Errorf("%v gives %s", c, got)
		}
	}
}

func TestBadPatterns(t *testing.T) {
	for text, want := range map[string]string{
		"": "no 0 or #", `"x"`: "no 0 or #", "yyyy-mm": "y means nothing", "0 kg": "double quotes", "%.2f": "2 means nothing",
		"0.0.0": "two points", "#.##0,00": "commas group thousands", `0"a`: `closing " is missing`, "[Pink]0": "no colour", "# ?/?": "fractions",
		"0;0;0;@;0": "four sections", `0\`: "must follow", "[>5]0": "last section", "0\x1b": "control", "0.0 0": "among its decimals",
		"[>Inf]0;0": "no colour", "[>0x1p4]0;0": "no colour", "[>1_0]0;0": "no colour", "[Red][Blue]0": "no colour", `[$a;"b]0`: "no currency", "0;0;0;[>1]0": "for text",
		strings.Repeat("0", 256): "longer",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %s", text, err, want)
		}
	}
}
