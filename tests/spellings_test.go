package tests

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/mrql/mrql"
	"github.com/mrql/mrql/internal/testing/testenv"
)

type sale struct {
	item  string
	cents int
	day   time.Time
	clock time.Duration
	note  string // empty for NULL
}

func oneOf[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

func randomSales(r *rand.Rand, n int) []sale {
	sales := make([]sale, n)
	for i := range sales {
		sales[i] = sale{
			item:  oneOf(r, "tea", "Total Care", "jam, red", `3" pipe`, "O'Neil", "#hash", "crème", "a;b") + strconv.Itoa(r.IntN(3)),
			cents: (1 + r.IntN(900_000)>>r.IntN(12)) * oneOf(r, 1, 1, 1, -1),
			day:   time.Date(2026, 1, 1+r.IntN(oneOf(r, 12, 300)), 0, 0, 0, 0, time.UTC),
			clock: time.Duration(r.IntN(24*60)) * time.Minute,
			note:  oneOf(r, "", "paid", "due"),
		}
	}
	sales[0].cents = sales[0].cents/100*100 + 51 // without a fraction, nothing tells 1.234 from 1,234
	return sales
}

// A spelling is how one writer puts amounts, dates and times.
type spelling struct {
	point, thousands, minus, currency string
	trimsZeros                        bool
	date, clock                       string
}

func randomSpelling(r *rand.Rand) spelling {
	s := spelling{
		point: ".", thousands: oneOf(r, "", "", ",", "'"), minus: oneOf(r, "-%s", "-%s", "(%s)", "%s-", "−%s", "'-%s"), currency: oneOf(r, "%s", "%s", "%s", "$%s", "%s €", "%s EUR"),
		trimsZeros: r.IntN(3) == 0, clock: oneOf(r, "15:04", "15:04:05", "3:04 PM", "3:04pm", "15h04"),
		date: oneOf(r, time.DateOnly, "02/01/2006", "1/2/2006", "2.1.2006", "02.01.06", "2 Jan 2006", "January 2, 2006", "02-Jan-06", "2006/1/2"),
	}
	if r.IntN(3) == 0 {
		s.point, s.thousands = ",", oneOf(r, "", ".", " ")
	}
	return s
}

func (s spelling) amount(cents int) string {
	size := max(cents, -cents)
	whole, fraction := strconv.Itoa(size/100), s.point+fmt.Sprintf("%02d", size%100)
	for i := len(whole) - 3; i > 0; i -= 3 {
		whole = whole[:i] + s.thousands + whole[i:]
	}
	if s.trimsZeros {
		fraction = strings.TrimSuffix(strings.TrimRight(fraction, "0"), s.point)
	}
	text := fmt.Sprintf(s.currency, whole+fraction)
	if cents < 0 {
		return fmt.Sprintf(s.minus, text)
	}
	return text
}

func (s spelling) cells(sale sale) []string {
	return []string{sale.item, s.amount(sale.cents), sale.day.Format(s.date), sale.day.Add(sale.clock).Format(s.clock), sale.note}
}

var saleNames = []string{"item", "amount", "day", "clock", "note"}

func writeSalesJSON(sales []sale, s spelling) string {
	var text strings.Builder
	for _, sale := range sales {
		record := map[string]string{}
		for i, cell := range s.cells(sale) {
			if cell != "" {
				record[saleNames[i]] = cell
			}
		}
		line, _ := json.Marshal(record)
		fmt.Fprintf(&text, "%s\n", line)
	}
	return text.String()
}

// writeSalesCSV picks a dialect, and adds rows that are not data.
func writeSalesCSV(r *rand.Rand, sales []sale, s spelling) string {
	delimiter, end, null := oneOf(r, ",", ";", "\t", "|"), oneOf(r, "\n", "\r\n"), oneOf(r, "", "", `\N`)
	quotesAll, escape := r.IntN(4) == 0, oneOf(r, `""`, `""`, `\"`)
	row := func(cells ...string) string {
		for i, cell := range cells {
			if cell != "" && cell != `\N` && (quotesAll || strings.ContainsAny(cell, delimiter+`"`)) {
				cells[i] = `"` + strings.ReplaceAll(cell, `"`, escape) + `"`
			}
		}
		return strings.Join(cells, delimiter) + end
	}
	sometimes := func(text string) string { return oneOf(r, text, "", "", "", "", "", "") }
	header := row(slices.Clone(saleNames)...)
	var text strings.Builder
	text.WriteString(sometimes("\ufeff") + sometimes(oneOf(r, "Sales report"+end+end, "# exported by a tool"+end, row("Sales", "", "", "", ""))) + header +
		sometimes(oneOf(r, row("text", "EUR", "date", "hh:mm", "text"), row("----", "----", "----", "----", "----"))))
	total, middle := 0, r.IntN(len(sales))
	for i, sale := range sales {
		cells := s.cells(sale)
		cells[4], total = cmp.Or(cells[4], null), total+sale.cents
		if text.WriteString(row(cells...)); i == middle && i > 1 && i+1 < len(sales) {
			text.WriteString(sometimes(oneOf(r, header, end, "# a remark"+end, row("Subtotal", s.amount(total), "", "", ""))))
		}
	}
	text.WriteString(sometimes(row(oneOf(r, "Total", "Summe", "Grand Total", ""), s.amount(total), "", "", "")))
	return text.String() + sometimes(oneOf(r, fmt.Sprintf("(%d rows)%s", len(sales), end), row("", "", "", "", ""), end+row("name", "phone")+row("Ann", "12")))
}

// salesAnswers returns queries with the one row that each must give.
func salesAnswers(sales []sale, s spelling) map[string]string {
	total, notes, width, items := 0, 0, 0, map[string]bool{}
	for _, sale := range sales {
		total, notes, width, items[sale.item] = total+sale.cents, notes+min(len(sale.note), 1), width+len([]rune(s.amount(sale.cents))), true
	}
	firstBy := func(key func(sale) int64) string {
		first := slices.MinFunc(sales, func(a, b sale) int { return cmp.Compare(key(a), key(b)) })
		return strconv.Itoa(len([]rune(first.item))) + first.item[len(first.item)-1:]
	}
	const name = "length(item) || right(item, 1)"
	count := func(test func(sale) bool) string {
		return strconv.Itoa(len(slices.DeleteFunc(slices.Clone(sales), func(s sale) bool { return !test(s) })))
	}
	return map[string]string{
		"SELECT count(*) FROM t":                                strconv.Itoa(len(sales)),
		"SELECT count(note) FROM t":                             strconv.Itoa(notes),
		"SELECT count(DISTINCT item) FROM t":                    strconv.Itoa(len(items)),
		"SELECT (sum(amount) * 100)::BIGINT FROM t":             strconv.Itoa(total),
		"SELECT sum(length(amount)) FROM t":                     strconv.Itoa(width),
		"SELECT count(*) FROM t WHERE amount > 20":              count(func(s sale) bool { return s.cents > 2000 }),
		"SELECT count(*) FROM t WHERE day < '2026-01-09'":       count(func(s sale) bool { return s.day.YearDay() < 9 }),
		"SELECT count(*) FROM t WHERE clock >= '09:30'":         count(func(s sale) bool { return s.clock >= 9*time.Hour+30*time.Minute }),
		"SELECT " + name + " FROM t ORDER BY amount LIMIT 1":    firstBy(func(s sale) int64 { return int64(s.cents) }),
		"SELECT " + name + " FROM t ORDER BY day DESC LIMIT 1":  firstBy(func(s sale) int64 { return -s.day.Unix() }),
		"SELECT " + name + " FROM t ORDER BY clock ASC LIMIT 1": firstBy(func(s sale) int64 { return int64(s.clock) }),
	}
}

func TestAnySpellingGivesTheAnswerOrARefusal(t *testing.T) {
	t.Chdir(t.TempDir())
	asked, answered := 0, 0
	for seed := range testenv.Pick[uint64](41, 1000) {
		r := rand.New(rand.NewPCG(seed, 15))
		size := 4 + r.IntN(30)
		if seed%40 == 0 {
			size = 6000 // more than the sample
		}
		sales, s := randomSales(r, size), randomSpelling(r)
		path, text := "t.csv", writeSalesCSV(r, sales, s)
		if r.IntN(5) == 0 {
			path, text = "t.jsonl", writeSalesJSON(sales, s)
		}
		putFile(t, path, text)
		for query, want := range salesAnswers(sales, s) {
			printed, err := printCSV(t, mrql.Options{}, Tunings[0], strings.Replace(query, "FROM t", "FROM '"+path+"'", 1))
			if asked++; err != nil && strings.Contains(err.Error(), "internal error") {
				t.Fatalf("seed %d: %v", seed, err)
			} else if err != nil {
				continue
			}
			if _, got, _ := strings.Cut(strings.TrimSpace(printed), "\n"); got != want {
				t.Errorf("seed %d: %s gives %s, want %s, for\n%.400s\n...%s", seed, query, got, want, text, text[max(len(text)-200, 0):])
				break
			}
			answered++
		}
	}
	// Refusing everything would be safe, and useless.
	if t.Logf("%d of %d answered", answered, asked); 2*answered < asked {
		t.Errorf("only %d of %d queries were answered", answered, asked)
	}
}
