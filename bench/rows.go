package main

import (
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"strconv"
	"time"
)

// Key counts stay the same at every scale.
const (
	fewKeys    = 100
	manyKeys   = 100_000
	regions    = 50
	stations   = 413
	vocabulary = 500_000
	pages      = 10_000
	customers  = 50_000
)

// groupRows follows the group-by table of the H2O db-benchmark.
func groupRows(r *rand.Rand) appendRow {
	return func(b []byte, _ int) []byte {
		b = appendPadded(append(b, "id"...), 1+r.IntN(fewKeys), 3)
		b = appendPadded(append(b, ",id"...), 1+r.IntN(fewKeys), 3)
		b = appendPadded(append(b, ",id"...), 1+r.IntN(manyKeys), 10)
		for _, limit := range [...]int{fewKeys, fewKeys, manyKeys, 5, 15} {
			b = appendInt(append(b, ','), 1+r.IntN(limit))
		}
		b = appendDecimal(append(b, ','), r.IntN(100_000_000), 6)
		return append(b, '\n')
	}
}

func dimRows(r *rand.Rand) appendRow {
	return func(b []byte, i int) []byte {
		b = fmt.Appendf(b, "%d,region%02d,", i+1, 1+r.IntN(regions))
		return append(appendDecimal(b, 1+r.IntN(1000), 2), '\n')
	}
}

// weatherRows follows the One Billion Row Challenge: each station's readings
// spread normally around its own mean.
func weatherRows(r *rand.Rand) appendRow {
	names := distinct(stations, func(int) string { return stationName(r) })
	meanTenths := make([]int, stations)
	for i := range meanTenths {
		meanTenths[i] = r.IntN(400) - 100
	}
	return func(b []byte, _ int) []byte {
		station := r.IntN(stations)
		tenths := meanTenths[station] + int(math.Round(r.NormFloat64()*100))
		b = append(append(b, names[station]...), ';')
		return append(appendDecimal(b, tenths, 1), '\n')
	}
}

// wordRows makes lines of 12 words on average. As in prose, the common words are the short ones.
func wordRows(r *rand.Rand) appendRow {
	words := distinct(vocabulary, func(rank int) string {
		rarity := bits.Len(uint(rank + 1))
		length := 1 + rarity/4 + r.IntN(2+rarity/3)
		if rarity > 10 && r.IntN(16) == 0 {
			length += r.IntN(9)
		}
		return word(r, length)
	})
	rank := zipf(r, vocabulary)
	return func(b []byte, _ int) []byte {
		for range 6 + r.IntN(13) {
			b = append(append(b, words[rank()]...), ' ')
		}
		b[len(b)-1] = '\n'
		return b
	}
}

// accessRows makes lines of the combined log format.
func accessRows(r *rand.Rand) appendRow {
	sections := []string{"api/v1", "blog", "docs", "products", "static/img", "users"}
	methods := []string{"GET", "GET", "GET", "GET", "GET", "GET", "GET", "POST", "POST", "PUT"}
	statuses := []int{200, 200, 200, 200, 200, 200, 301, 304, 404, 500}
	agents := []string{
		"Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/126.0.0.0 Safari/537.36",
		"Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0",
		"Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) Mobile/15E148",
		"curl/8.5.0",
	}
	paths := distinct(pages, func(int) string { return "/" + pick(r, sections) + "/" + word(r, 4+r.IntN(12)) })
	rank := zipf(r, pages)
	start := time.Date(2025, time.March, 1, 0, 0, 0, 0, time.UTC)
	return func(b []byte, i int) []byte {
		b = fmt.Appendf(b, "%d.%d.%d.%d - - [", 1+r.IntN(223), r.IntN(256), r.IntN(256), 1+r.IntN(254))
		b = start.Add(time.Duration(i)*time.Second/4).AppendFormat(b, "02/Jan/2006:15:04:05 -0700")
		referrer := "-"
		if r.IntN(2) == 0 {
			referrer = "https://example.com" + paths[rank()]
		}
		return fmt.Appendf(b, "] \"%s %s HTTP/1.1\" %d %d \"%s\" \"%s\"\n",
			pick(r, methods), paths[rank()], pick(r, statuses), r.IntN(50_000), referrer, pick(r, agents))
	}
}

// eventRows makes JSON objects of 160 bytes on average. One note in four has escapes.
func eventRows(r *rand.Rand) appendRow {
	kinds := []string{"click", "view", "search", "purchase", "signup", "error"}
	countries := distinct(40, func(int) string { return string([]byte{byte('A' + r.IntN(26)), byte('A' + r.IntN(26))}) })
	words := distinct(200, func(int) string { return word(r, 3+r.IntN(6)) })
	start := time.Date(2025, time.March, 1, 0, 0, 0, 0, time.UTC)
	return func(b []byte, i int) []byte {
		b = start.Add(time.Duration(i)*time.Second).AppendFormat(fmt.Appendf(b, `{"id":%d,"ts":"`, i+1), time.RFC3339)
		b = fmt.Appendf(b, `","kind":"%s","account":{"id":%d,"country":"%s"},"ms":%d,"tags":[`,
			pick(r, kinds), 1+r.IntN(manyKeys), pick(r, countries), r.IntN(5000))
		for tag := range r.IntN(4) {
			b = fmt.Appendf(b, `%s"%s"`, ","[:min(tag, 1)], pick(r, words))
		}
		note := pick(r, []string{`%s %s %s`, `%s %s %s`, `%s, %s %s`, `%s \"%s\"\n%s\u00e9`})
		return fmt.Appendf(b, `],"note":"`+note+"\"}\n", pick(r, words), pick(r, words), pick(r, words))
	}
}

// orderRows makes CRLF rows dated 2022 to 2025. Both quoted fields hold a
// comma, and one note in twenty also holds a line break and quotes.
func orderRows(r *rand.Rand) appendRow {
	names := distinct(customers, func(int) string { return name(r, 4+r.IntN(6)) + ", " + name(r, 3+r.IntN(5)) })
	words := distinct(200, func(int) string { return word(r, 3+r.IntN(6)) })
	days := distinct(4*365+1, func(i int) string {
		return time.Date(2022, time.January, 1+i, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
	})
	return func(b []byte, i int) []byte {
		b = fmt.Appendf(b, `%d,%s,"%s","%s, %s`, i+1, pick(r, days), pick(r, names), pick(r, words), pick(r, words))
		if r.IntN(20) == 0 {
			b = fmt.Appendf(b, "\r\nsaid \"\"%s\"\"", pick(r, words))
		}
		b = appendInt(append(b, `",`...), 1+r.IntN(20))
		b = appendDecimal(append(b, ','), 1+r.IntN(50_000), 2)
		return append(b, "\r\n"...)
	}
}

// zipf returns a source of ranks below n, rank k having a chance near 1/(k+1)
// times a constant. The standard library's Zipf needs an exponent above 1.
func zipf(r *rand.Rand, n int) func() int {
	span := math.Log(float64(n + 1))
	return func() int { return min(int(math.Exp(r.Float64()*span)), n) - 1 }
}

func pick[T any](r *rand.Rand, from []T) T { return from[r.IntN(len(from))] }

func appendInt(b []byte, n int) []byte { return strconv.AppendInt(b, int64(n), 10) }

// appendPadded appends the last width digits of n.
func appendPadded(b []byte, n, width int) []byte {
	b = append(b, make([]byte, width)...)
	for i := range width {
		b[len(b)-1-i] = byte('0' + n%10)
		n /= 10
	}
	return b
}

// appendDecimal appends units / 10^places with all its places.
func appendDecimal(b []byte, units, places int) []byte {
	if units < 0 {
		b, units = append(b, '-'), -units
	}
	b = appendInt(b, units/int(math.Pow10(places)))
	return appendPadded(append(b, '.'), units, places)
}
