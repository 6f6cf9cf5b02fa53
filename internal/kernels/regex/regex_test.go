package regex

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/mrql/mrql/internal/testing/testenv"
	"github.com/mrql/mrql/vector"
)

const (
	logPattern = `"(\w+) (\S+) [^"]*" (\d+) (\d+)`
	logLine    = `203.0.113.54 - - [01/Mar/2025:00:00:00 +0000] "POST /docs/getting-started HTTP/1.1" 301 34857 "-" "Mozilla/5.0 (X11; Linux x86_64)"`
)

func mustCompile(t testing.TB, pattern string) *Regex {
	t.Helper()
	r, err := Compile(pattern)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func pick(random *rand.Rand, choices ...string) string { return choices[random.IntN(len(choices))] }

func randomPattern(random *rand.Rand, depth int) string {
	var pattern strings.Builder
	for range 1 + random.IntN(4) {
		switch n := random.IntN(10); {
		case n == 0:
			pattern.WriteString(pick(random, `^`, `$`, `\b`, `\B`, `(?m:^)`, `(?m:$)`))
			continue
		case n < 4 && depth > 0:
			pattern.WriteString(pick(random, "(", "(", "(?:", "(?i:", "(?s:") + randomPattern(random, depth-1))
			if random.IntN(2) == 0 {
				pattern.WriteString("|" + pick(random, "", randomPattern(random, depth-1), randomPattern(random, 0)))
			}
			pattern.WriteString(")")
		default:
			pattern.WriteString(pick(random, "a", "b", "k", "ab", "aba", "(?i:aab)", "(?:abk|bab)", " ", "é", "世", `\x{FFFD}`, `\x{D800}`, ".", `\w`, `\W`, `\d`, `\S`,
				`\s`, "[ab]", "[^a]", "[^é]", "[aé]", `\p{Han}`, `[^\s\S]`))
		}
		pattern.WriteString(pick(random, "", "", "", "", "*", "+", "?", "*?", "+?", "??", "{2}", "{1,3}", "{2,}"))
	}
	return pattern.String()
}

func randomText(random *rand.Rand) []byte {
	text := make([]byte, 0, 100*random.IntN(2)) // with room, vector instructions search it
	for range random.IntN(12) {
		text = append(text, pick(random, "a", "a", "b", "ab", "A", "k", "\u212A", "1", " ", "\n", "é", "É", "世", "\uFFFD", "\xff", "\xc3", "\x96")...)
	}
	return text
}

// findAll steps through the text by regexp's rule for successive matches.
func findAll(r *Regex, text []byte) (all [][]int) {
	for from, previousEnd := 0, -1; ; {
		match := r.Find(nil, text, from)
		if len(match) == 0 {
			return all
		}
		if match[1] != previousEnd {
			all = append(all, match)
		}
		if previousEnd = match[1]; match[1] > from {
			from = match[1]
		} else {
			_, size := utf8.DecodeRune(text[from:])
			from += max(size, 1)
		}
	}
}

func TestAgreesWithRegexp(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	patterns := testenv.Pick(400, 1500)
	backtracked := 0
	for range patterns {
		pattern := randomPattern(random, 2)
		want, whole := regexp.MustCompile(pattern), regexp.MustCompile(`()\A(?:`+pattern+`)\z`)
		fast := mustCompile(t, pattern)
		fastWhole, err := CompileWhole(pattern)
		if err != nil {
			t.Fatal(err)
		}
		slow := *fast
		slow.fast = nil
		if fast.fast != nil {
			backtracked++
		}
		for range 12 {
			text := randomText(random)
			matches := want.FindAllSubmatchIndex(text, -1)
			if got := fast.automaton().search(text, 0, nil); got == undecided || (got == matched) != (matches != nil) {
				t.Fatalf("%#q in %q: the automaton gives %d, and regexp %v", pattern, text, got, matches)
			}
			for _, r := range []*Regex{fast, &slow} {
				if got := findAll(r, text); !slices.EqualFunc(got, matches, slices.Equal) {
					t.Fatalf("%#q in %q (backtracker: %t): found %v, want %v", pattern, text, r.fast != nil, got, matches)
				}
				if r.Match(text) != (matches != nil) || fastWhole.Match(text) != whole.Match(text) || r.Groups() != want.NumSubexp() {
					t.Fatalf("%#q in %q (backtracker: %t): Match, CompileWhole or Groups differs from regexp", pattern, text, r.fast != nil)
				}
			}
		}
	}
	if backtracked < patterns/2 {
		t.Errorf("only %d of %d patterns reached the backtracker", backtracked, patterns)
	}
}

func TestBatchesAgreeWithRegexp(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	texts := vector.New(vector.Varchar.Type(), 70)
	for i := range texts.Spans {
		text := randomText(random)
		for range random.IntN(3) * random.IntN(30) {
			text = slices.Insert(text, 0, "abk1 \n--"[random.IntN(8)])
		}
		texts.SetText(i, text)
	}
	starts, matches, skipped := make([]int64, texts.Len()), make([]int64, texts.Len()), 0
	for range testenv.Pick(120, 600) {
		pattern := randomPattern(random, 2) + pick(random, "", "", "$")
		want, r := regexp.MustCompile(pattern), mustCompile(t, pattern)
		if random.IntN(2) == 0 {
			r.fast = nil // which leaves every batch to the automaton
		}
		r.MatchAll(matches, texts)
		r.Starts(starts, texts)
		for i, start := range starts {
			var got []int
			if start != NoMatch {
				got = r.Find(nil, texts.Text(i), int(start))
			}
			if match := want.FindSubmatchIndex(texts.Text(i)); !slices.Equal(got, match) || matches[i] != vector.Bit(match != nil) {
				t.Fatalf("%#q in %q: found %v from %d and MatchAll gives %d, want %v", pattern, texts.Text(i), got, start, matches[i], match)
			}
			skipped += int(max(start, 0))
		}
	}
	if skipped == 0 {
		t.Error("no search started within its text")
	}
}

func TestCostlySearchesGoToRegexp(t *testing.T) {
	for _, c := range []struct {
		pattern, text string
		want          []int
	}{
		{`(?:a+)+b|c`, strings.Repeat("a", 200) + "c", []int{200, 201}},
		{`a.*a.*a.*b|c`, strings.Repeat("a", 2000) + "c", []int{2000, 2001}},
		{`(?:ab|\w\w)+`, strings.Repeat("ab", maxRetries), []int{0, 2 * maxRetries}},
	} {
		r := mustCompile(t, c.pattern)
		if r.fast.search([]byte(c.text), 0, true) != undecided {
			t.Errorf("%#q: the backtracker did not give up", c.pattern)
		}
		if got := r.Find(nil, []byte(c.text), 0); !slices.Equal(got, c.want) {
			t.Errorf("%#q: found %v, want %v", c.pattern, got, c.want)
		}
	}
}

func TestAnAutomatonWithTooManyStatesGivesUp(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text := make([]byte, 30_000)
	for i := range text {
		text[i] = "ab"[random.IntN(2)]
	}
	r := mustCompile(t, `[ac][ab]{20}c`)
	if r.automaton().search(text, 0, nil) != undecided {
		t.Error("the automaton did not give up")
	}
	if r.Match(text) || !r.Match(append(text, "a"+strings.Repeat("b", 20)+"c"...)) {
		t.Error("the answer is wrong once it has")
	}
}

func TestRequiredLiterals(t *testing.T) {
	for pattern, texts := range map[string][2]string{ // one that matches, and one that does not
		`error|fatal`:          {"a fatal one", "a fine one"},
		`(?i)\bwarning\b|oops`: {"WarNing!", "warn"},
		`(?i)breakfast`:        {"BREA\u212AFA\u017FT", "lunch"},
		`\d+(px|inches|)`:      {"7", "px"},
	} {
		r := mustCompile(t, pattern)
		if !r.Match(append(make([]byte, 0, 64), texts[0]...)) || r.Match(append(make([]byte, 0, 64), texts[1]...)) {
			t.Errorf("%#q must match %q and not %q", pattern, texts[0], texts[1])
		}
	}
}

func TestEverydayPatternsDoNotAllocate(t *testing.T) {
	text := []byte(logLine)
	for _, pattern := range []string{
		logPattern, `^(\S+) \S+ \S+ \[(.*?)\] "(.*)" (\d{3})`, `(?i)mozilla|curl`, `\w+@\w+\.com`, `.*missing`, `(\d{1,3}\.){3}\d{1,3}\b`,
	} {
		r := mustCompile(t, pattern)
		match := r.Find(nil, text, 0)
		if want := regexp.MustCompile(pattern).FindSubmatchIndex(text); !slices.Equal(match, want) {
			t.Errorf("%#q: found %v, want %v", pattern, match, want)
		}
		if r.fast.search(text, 0, true) == undecided || testing.AllocsPerRun(10, func() { match = r.Find(match, text, 0) }) != 0 {
			t.Errorf("%#q allocates or goes to regexp", pattern)
		}
	}
}

func TestErrors(t *testing.T) {
	for pattern, want := range map[string]string{
		`(\d+`:      `cannot read the regular expression '(\d+': missing closing )`,
		`a(?=b)`:    "lookahead and lookbehind are not supported",
		`(?<!a)b`:   "lookahead and lookbehind are not supported",
		`(a)\1`:     "backreferences are not supported",
		`*.csv`:     "'*' has nothing to repeat",
		`a{2000}`:   "the counts of '{2000}' must be in order and at most 1000",
		`a\y`:       `invalid escape sequence at '\y'`,
		"(\x1b[31m": `"(\x1b[31m"`,
	} {
		if _, err := Compile(pattern); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: error %v, want %s", pattern, err, want)
		}
	}
}

func BenchmarkFind(b *testing.B) {
	r, text := mustCompile(b, logPattern), []byte(logLine)
	var match []int
	for b.Loop() {
		match = r.Find(match, text, 0)
	}
}
