package infer

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/mrql/mrql/internal/testing/testenv"
	"github.com/mrql/mrql/internal/values/calendar"
	"github.com/mrql/mrql/vector"
)

func observe(rules *Rules, cells []string, firstRow int) *Evidence {
	e := new(Evidence)
	e.Observe(TextsOf(cells...), rules, 0, func(row int) Place { return Place{Offset: int64(firstRow + row)} })
	return e
}

// convert returns the values of some cells, or nil if any is refused.
func convert(r Reading, cells []string) (values []string) {
	texts, refused := TextsOf(cells...), false
	dst := texts.Vector
	if r.Type.Kind != vector.Varchar {
		dst = new(vector.Vector)
	}
	r.Convert(dst, texts, func(int) bool {
		refused = true
		return false
	})
	for i := 0; i < len(cells) && !refused; i++ {
		values = append(values, dst.Value(i).String())
	}
	return values
}

// checkGuesses checks that a sample's size never shows in the result.
func checkGuesses(t *testing.T, commas Commas, cells []string) {
	rules := &Rules{Commas: commas}
	full := observe(rules, cells, 0).Decide(rules, nil, true)
	want := convert(full.Reading, cells)
	if want == nil {
		t.Fatalf("%q are refused by the %s that they led to", cells, full.Type)
	}
	for sampled := range cells {
		sample := observe(rules, cells[:sampled], 0)
		guess := sample.Decide(rules, nil, false)
		if got := convert(guess.Reading, cells); got == nil && !guess.Inferred || got != nil && guess.Type.Kind != vector.Null && !slices.Equal(got, want) {
			t.Fatalf("a sample of %d of %q gives %s, and all of them %s", sampled, cells, got, want)
		}
		merged := observe(rules, cells[sampled:], sampled)
		if merged.Merge(sample); !reflect.DeepEqual(merged.Decide(rules, nil, true), full) {
			t.Fatalf("merging %q at %d changes the verdict", cells, sampled)
		}
	}
}

var families = [][]string{
	{"0", "7", "-12", "NA", "1.5", "1.234", "1,234", "1,5", "1.234,5", "1,234.5", "1 234", "$3", "€3", "(4)", "007", "+1", "+1.000", "+1,000", "0.000", "1e3", "nan", "x"},
	{"1", "0.5", "1e0", "9223372036854775808", "1234567890123456", "1234567890123456.5", "0." + strings.Repeat("1", 30), strings.Repeat("9", 39)},
	{"2026-01-02", "2026-01-02 03:04", "1/1/2026", "1/2/2026", "13/2/2026", "2/13/2026", "2/13/26", "3 Feb 2026", "2026-01-02 03:04:05.0000001", "NULL", "5"},
	{"9:05", "23:10", "1:02:15", "09:30:00", "9 PM", "36:00:00", "NA", "1.2.2026", "5.00-", "1e-612", "2026-01-02 04:00-05:00", "2026-01-02 09:00-11:30"},
	{"1", "0.5", "0.50", "1e-05", "0.30000000000000004", "0.30000000000000001", "0.12345678901234567891", "0.1234567891", "1234567.1234567892", "12345678901234.56", "+.5", "1,234.5"},
	{"true", "false", "TRUE", "False", "truer", "NA", "1"},
	{"2026-01-02 03:04:05", "2026-01-02T03:04:05.5Z", "2026-01-02", "2026-01-02 25:04:05", "344.8822301632264", "-0.0001234567890123456"},
}

func TestAGuessIsRightOrConflicts(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range testenv.Pick(800, 10000) {
		family := families[r.IntN(len(families))]
		cells := make([]string, 1+r.IntN(4))
		for i := range cells {
			cells[i] = family[r.IntN(len(family))]
		}
		checkGuesses(t, Commas(r.IntN(3)), cells)
	}
}

func FuzzCells(f *testing.F) {
	for i, family := range families {
		f.Add(strings.Join(family[:3], "|"), uint8(i))
		f.Add(strings.Join(family[3:], "|"), uint8(i))
	}
	f.Fuzz(func(t *testing.T, text string, commas uint8) {
		checkGuesses(t, Commas(commas%3), strings.SplitN(text, "|", 12))
	})
}

func TestValuesAgreeWithTheStandardLibrary(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	randomTime := func() time.Time { return time.UnixMicro(r.Int64N(3e17) - 6e16).UTC() }
	for kind, random := range map[vector.Kind]func() (string, vector.Value){
		vector.BigInt: func() (string, vector.Value) {
			n := int64(r.Uint64()) >> r.IntN(64)
			return strconv.FormatInt(n, 10), vector.Value{Int: n}
		},
		vector.Decimal: func() (string, vector.Value) {
			n := r.Int64() >> r.IntN(63)
			text := fmt.Sprintf("-%d.%03d", n/1000, n%1000)
			return strings.TrimSuffix(text, "0"), vector.Value{Int: -n, High: -n >> 63}
		},
		vector.Double: func() (string, vector.Value) {
			text := strconv.FormatFloat(r.NormFloat64()*1e4, "fe"[r.IntN(2)], r.IntN(18), 64)
			f, _ := strconv.ParseFloat(text, 64)
			return text, vector.Value{Float: f}
		},
		vector.Date: func() (string, vector.Value) {
			day := randomTime().Truncate(24 * time.Hour)
			return day.Format([]string{time.DateOnly, "2 Jan 2006", "02/01/2006"}[r.IntN(3)]), vector.Value{Int: day.Unix() / 86400}
		},
		vector.TimestampTZ: func() (string, vector.Value) {
			at := randomTime().Truncate([]time.Duration{time.Microsecond, time.Millisecond, time.Second}[r.IntN(3)])
			zone := time.FixedZone("", r.IntN(2)*(r.IntN(40)-20)*1800)
			return at.In(zone).Format([]string{time.RFC3339Nano, "1/2/2006 3:04:05.999999 PM -0700", "02/Jan/2006:15:04:05.999999 -0700"}[r.IntN(3)]), vector.Value{Int: at.UnixMicro()}
		},
	} {
		cells, want := make([]string, 5000), make([]vector.Value, 5000)
		for i := range cells {
			cells[i], want[i] = random()
		}
		rules := new(Rules)
		reading, got := observe(rules, cells, 0).Decide(rules, nil, true).Reading, new(vector.Vector)
		if reading.Type.Kind != kind {
			t.Fatalf("%s is read as %s", kind, reading.Type)
		}
		reading.Convert(got, TextsOf(cells...), func(int) bool { return true })
		for i := range cells {
			if want[i].Type = reading.Type; got.Value(i) != want[i] {
				t.Fatalf("%q gives %s, want %s", cells[i], got.Value(i), want[i])
			}
		}
	}
}

func TestIntegersOfNineteenDigits(t *testing.T) {
	for _, digits := range []string{"1000000000000000000", "9223372036854775807", "9223372036854775808", "9223372036854775809", "9999999999999999999", "18446744073709551617"} {
		for _, text := range []string{digits, "-" + digits} {
			want, err := strconv.ParseInt(text, 10, 64)
			got := make([]int64, 1)
			missed := decimals(got, []byte(text+strings.Repeat(" ", Spare)), []vector.Span{{End: uint32(len(text))}}, []int32{0}, 0, '.')
			if (len(missed) == 0) != (err == nil) || err == nil && got[0] != want {
				t.Errorf("%s gives %d, and misses %v", text, got[0], missed)
			}
		}
	}
}

func TestLongIntegersTakeOnlyPlainDigits(t *testing.T) {
	const digits = "92233720368547758079"
	for length := range len(digits) + 1 {
		texts := []string{digits[:length], digits[len(digits)-length:], strings.Repeat("9", length)}
		for at := range length {
			for _, other := range []string{"0", "/", ":", ".", "\xb0"} {
				texts = append(texts, digits[:at]+other+digits[at+1:length])
			}
		}
		for _, unsigned := range texts {
			for _, text := range []string{unsigned, "-" + unsigned} {
				want, err := strconv.ParseInt(text, 10, 64)
				plain := err == nil && length >= 9 && unsigned[0] != '0' && want != math.MinInt64
				got := make([]int64, 1)
				missed := longIntegers(got, []byte(text+strings.Repeat("7", Spare)), []vector.Span{{End: uint32(len(text))}}, []int32{0})
				if (len(missed) == 0) != plain || plain && got[0] != want {
					t.Errorf("%q gives %d, and misses %v", text, got[0], missed)
				}
			}
		}
	}
}

func TestImpossibleDates(t *testing.T) {
	rules := new(Rules)
	for _, good := range []string{"2026-01-31", "2026-01-31 09:30:00"} {
		reading := observe(rules, []string{good}, 0).Decide(rules, nil, false).Reading
		for _, bad := range []string{"0000-01-31", "2026-00-31", "2026-13-01", "2026-17-01", "2026-04-31", "2026-01-00", "1900-02-29", "2026-01+31", "2026-0a-31"} {
			if values := convert(reading, []string{bad + good[10:]}); values != nil {
				t.Errorf("%s gives %s", bad, values)
			}
		}
		for _, bad := range []string{" 24:00:00", " 09:60:00", " 09:30:60", " 09:30:00.", " 09:30:0Z", "x09:30:00", " 09:30:00.1x"} {
			if values := convert(reading, []string{good[:10] + bad}); values != nil {
				t.Errorf("%s gives %s", bad, values)
			}
		}
	}
}

func TestShortCutReadsTimestampsAsTheScannerDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	berlin, _ := calendar.ZoneNamed([]byte("Europe/Berlin"))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	taken := 0
	for range 50_000 {
		text := append(make([]byte, 0, 128), "2024-02-28T23:59:59"+pick("", ".5", ".123456", ".1234567", ".123456789", ".1234567891")+pick("", "Z", "+01", "-0530", "+05:45")...)
		for range random.IntN(3) {
			text[random.IntN(len(text))] = "0001234569: Tx+-."[random.IntN(17)]
		}
		kind, declared := vector.TimestampKind(random.IntN(2) == 0, random.IntN(2) == 0), random.IntN(2) == 0
		dst := vector.New(kind.Type().InZone(berlin), 1)
		ok := len(PlainDates(dst, text[:cap(text)], []vector.Span{{End: uint32(len(text))}}, []int32{0}, declared)) == 0
		got := dst.Ints[0]
		taken += int(vector.Bit(ok))
		if want, valid := DateTimeValue(new(calendar.Scan(text)), calendar.BothOrders, kind.Type().InZone(berlin), declared); ok && (!valid || got != want) {
			t.Fatalf("%s as %s gives %d, want %d and %t", text, kind, got, want, valid)
		}
	}
	if taken < 10_000 {
		t.Errorf("the short cut took only %d texts", taken)
	}
}

func TestTimesOfAWebServer(t *testing.T) {
	texts := TextsOf("31/Jan/2026:09:30:00 +0100", "31/Jan/2026:23:59:59 +0100", "31/Jan/2026:23:59:59 -0530", "31/Feb/2026:09:30:00 +0100", "31/Feb/2026:09:30:01 +0100", "01/Feb/2026:24:30:00 +0100")
	values := make([]int64, texts.Len())
	missed := logTimes(values, texts.Data[:cap(texts.Data)], texts.Spans, vector.Sequence(nil, 0, texts.Len()))
	for i := range values {
		want, err := time.Parse("02/Jan/2006:15:04:05 -0700", string(texts.Text(i)))
		if isMissed := slices.Contains(missed, int32(i)); isMissed != (err != nil) || !isMissed && values[i] != want.UnixMicro() {
			t.Errorf("%s gives %d; missed %v", texts.Text(i), values[i], missed)
		}
	}
}

// The alphabet may order only such cells as it orders by value.
func TestALayoutOrdersByValue(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	spellings := []func(n int) string{
		strconv.Itoa,
		func(n int) string { return strconv.Itoa(n - 50) },
		func(n int) string { return fmt.Sprintf("%03d", n*11) },
		func(n int) string { return strconv.FormatFloat(float64(n)/8, 'f', -1, 64) },
		func(n int) string { return strconv.FormatFloat(float64(n)/4, 'f', -1, 64) + "kg" },
		func(n int) string { return fmt.Sprintf("%d%%", n) },
		func(n int) string { return fmt.Sprintf("%d:%02d:00", n/2, n%2*30) },
	}
	for _, layout := range []string{"2006-01", "2006-1", "01/2006", "Jan 2006", "02.01.06", "2006-01-02 3:04 PM", "2 Jan 2006", time.RFC3339} {
		spellings = append(spellings, func(n int) string { return time.Date(2020, time.Month(n), 1+n%28, n, 0, 0, 0, time.UTC).Format(layout) })
	}
	trusted := 0
	for range testenv.Pick(1000, 5000) {
		spell, from, width := spellings[r.IntN(len(spellings))], 2*r.IntN(40), 2+r.IntN(20)
		cells := []string{spell(from), spell(from + width), spell(from + 2*width)}
		rules := new(Rules)
		if p := observe(rules, cells, 0).DecideText(rules, true).Ordering(); p.Mostly == vector.Null || p.Layout != "" {
			if trusted++; p.Mostly == vector.Null || !slices.IsSorted(cells) {
				t.Fatalf("%q may go by the alphabet", cells)
			}
		}
	}
	if trusted == 0 {
		t.Error("no cells may go by the alphabet")
	}
}

func TestWhatTheAlphabetMayOrder(t *testing.T) {
	for mayOrder, columns := range map[bool][]string{
		false: {
			"5V|12V|230V", "9 sq ft|120 sq ft", "90 m2|120 m2", "kr 95|kr 120", "5.00CR|12.00CR", "9,-|12,-", "–12|–5|3", "1_000|20_000", "+5|+12",
			"9.5 ± 0.1|12.3 ± 0.2", "95 (12%)|120 (15%)", "9 hours ago|10 days ago", "900K|12M", "3 cups|12 tbsp", "15 Million|2 Billion",
			"950|#DIV/0!|12000|#VALUE!", "950|dk|dk|skip|skip|12000|7", "2026-01-31|0000-00-00|2026-02-01",
		},
		true: {
			"12 Broadway|9 Kingsway", "12 High St|9 High St", "12B|14A|3K|9B", "12a|14b|9c", "123abc|45ef|9fed", "9.jpg|10.jpg", "1.9 Charges|1.10 Appeals",
			"10.0.0.9|10.0.0.10", "+12125550199|+442079460958", "2XL|10XL|S|M", "1.10.12|2.11.10", "1917|300|Heat|Up", "5 kg|7 kg",
			"15s|30s|45s", "1012 AB|3511 CE",
		},
	} {
		for _, column := range columns {
			rules := new(Rules)
			if p := observe(rules, strings.Split(column, "|"), 0).DecideText(rules, true).Ordering(); (p.Mostly == vector.Null || p.Layout != "") != mayOrder {
				t.Errorf("%s: mostly %s, with the layout %q", column, p.Mostly, p.Layout)
			}
		}
	}
}

func TestRememberedDatesAreThoseOfTheirTexts(t *testing.T) {
	var recent dateCache
	monthFirst, _ := calendar.CompileFormat("%m/%d/%Y")
	for _, rules := range []*Rules{{}, {DateFormats: []calendar.Format{monthFirst}}} {
		for i := range 30_000 {
			day := time.Date(2000, 1, 1+i%10_000, 0, 0, 0, 0, time.UTC)
			texts := TextsOf(day.Format([]string{"2/1/2006", "02 Jan 2006", "January 2, 2006"}[i/2%3]), strconv.Itoa(i))
			for range 2 {
				if text := texts.Text(0); recent.scan(text, rules) != rules.scanDate(text) {
					t.Fatalf("%s is remembered as another date", text)
				}
			}
		}
	}
}

func TestNumbersThatWereDoubles(t *testing.T) {
	for cells, want := range map[string]string{
		"0.5 0.30000000000000004":                    "DOUBLE",
		"7 0.10000000000000001":                      "DOUBLE",         // as %.17g prints 0.1
		"0.30000000000000004 0.30000000000000003":    "DECIMAL(38,17)", // these would be one DOUBLE
		"0.30000000000000004 2.50":                   "DECIMAL(38,17)",
		"0.30000000000000004 12345678901234567":      "DECIMAL(38,17)",
		"0.30000000000000004 0.12345678901234567891": "DECIMAL(38,20)",
		"0.5 12345678901234.56":                      "DECIMAL(38,2)",
		"0.5 0.123456789012345":                      "DECIMAL(38,15)",
	} {
		rules := new(Rules)
		if got := observe(rules, strings.Fields(cells), 0).Decide(rules, nil, true).Type.String(); got != want {
			t.Errorf("%s are %s, want %s", cells, got, want)
		}
	}
}
