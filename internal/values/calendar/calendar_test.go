package calendar

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

func TestDatesAgreeWithTime(t *testing.T) {
	// A step of 11 days meets every day of the year in leap years and others.
	for date := int64(MinDate); date <= MaxDate; date += 11 {
		want := time.Unix(date*86400, 0).UTC()
		year, month, day := Civil(date)
		if year != want.Year() || month != int(want.Month()) || day != want.Day() {
			t.Fatalf("Civil(%d) = %d-%d-%d, want %v", date, year, month, day, want)
		}
		if back, ok := Date(year, month, day); !ok || back != date {
			t.Fatalf("Date(%d, %d, %d) = %d, %t", year, month, day, back, ok)
		}
		if last := want.AddDate(0, 1, -day+1).AddDate(0, 0, -1); day == 1 && DaysInMonth(year, month) != last.Day() {
			t.Fatalf("DaysInMonth(%d, %d) = %d", year, month, DaysInMonth(year, month))
		}
	}
	if Days(1, 1, 1) != MinDate || Days(9999, 12, 31) != MaxDate {
		t.Error("MinDate and MaxDate are not the ends of the years 1 and 9999")
	}
}

func parseTimestamp(text []byte) (micros int64, exact, ok bool) {
	d, micros, ok := Parse(text, 0)
	return micros, !d.Inexact && d.Nanos == 0, ok && d.HasDate
}

func TestTimestampsAgreeWithTime(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		timestamp := MinDate*Day + random.Int64N((MaxDate+1-MinDate)*Day)
		timestamp -= timestamp % []int64{1, 1000, 10 * Second, Day}[random.IntN(4)]
		want := time.UnixMicro(timestamp).UTC().Format("2006-01-02 15:04:05.999999")
		if got := string(AppendTimestamp(nil, timestamp)); got != want {
			t.Fatalf("wrote %s, want %s", got, want)
		}
		if back, exact, ok := parseTimestamp([]byte(want)); back != timestamp || !exact || !ok {
			t.Fatalf("Parse(%s) = %d, %t, %t, want %d", want, back, exact, ok, timestamp)
		}
	}
}

func TestParseTimestamp(t *testing.T) {
	for text, want := range map[string]string{
		"2024-03-05 10:00:00,123":        "2024-03-05 10:00:00.123",
		"2024-03-05 10:00:00 GMT":        "2024-03-05 10:00:00",
		"2024-03-05 10:00:00 GMT+1":      "2024-03-05 09:00:00",
		"2024-03-05 04:00-05:00":         "2024-03-05 09:00:00",
		"2024-Mar-05 1:00 p.m.":          "2024-03-05 13:00:00",
		"Tue, 5 Mar 2024 12:05 AM":       "2024-03-05 00:05:00",
		"2024/3/5":                       "2024-03-05 00:00:00",
		"2024-03-05T9:30":                "2024-03-05 09:30:00",
		"2024-03-05T00:30:00.25+01:00":   "2024-03-04 23:30:00.25",
		"2024-03-05 23:30:00 -0530":      "2024-03-06 05:00:00",
		"2024-03-05 10:00:00Z":           "2024-03-05 10:00:00",
		"2024-03-05 10:00:00 UTC":        "2024-03-05 10:00:00",
		"2024-03-05 10:00:00.1234569+00": "2024-03-05 10:00:00.123456",
	} {
		if got, _, ok := parseTimestamp([]byte(text)); !ok || string(AppendTimestamp(nil, got)) != want {
			t.Errorf("Parse(%q) = %s, %t, want %s", text, AppendTimestamp(nil, got), ok, want)
		}
	}
	for text, want := range map[string]bool{"2024-03-05 10:00:00.123456000": true, "2024-03-05 10:00:00.123456001": false} {
		if _, exact, _ := parseTimestamp([]byte(text)); exact != want {
			t.Errorf("%s: exact is %t", text, exact)
		}
	}
	for _, text := range []string{
		"", "24-03-05", "2023-02-29", "1900-02-29", "2024-13-01", "2024-00-10", "2024-04-31", "0000-01-01", "2024-03/05", "2024-03-05x",
		"2024-03-05 24:00", "2024-03-05 10:60", "2024-03-05 10", "2024-03-05 10:00:00.", "2024-03-05 10:00 PST", "0001-01-01 00:00+01",
		"2024-03-05 09:00-11:30", "2024-03-05 13:00-14:00", "31/01/2024", "01/01/2024", "5 Mar 24", "2024-03-05 13:00 PM", "09:30",
	} {
		if _, _, ok := parseTimestamp([]byte(text)); ok {
			t.Errorf("%q was read", text)
		}
	}
}

func TestTimesOfDay(t *testing.T) {
	for text, want := range map[string]string{
		"9:05": "09:05:00", "24:00": "24:00:00", "12:00:01.5": "12:00:01.5", "12:30 am": "00:30:00", "9pm": "21:00:00", "1:05\u202fPM": "13:05:00",
		"24:01": "", "9:5": "", "0:30 PM": "", "13pm": "", "9": "", "9 a": "", "9:05 x": "", "1:60": "",
	} {
		got := ""
		if d, micros, ok := Parse([]byte(text), 0); ok && !d.HasDate {
			got = string(AppendTime(nil, micros))
		}
		if got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestResembles(t *testing.T) {
	const other, largestFirst, otherOrder = 0, 1, 2
	for want, texts := range map[int]string{
		largestFirst: "2026-01|2026-1|2026/01|2026-Q1|2026W05|36:00:00|-1:30|59:30.5|09:00-11:30|9h30|1h30m|2026-01-31 09:00-11:30|2026-01-31 09:30:00 CET|" +
			"2026年1月9日|2026-01-31T12:00:00+01:00[Europe/Paris]|9:05 Uhr",
		otherOrder: "28.01.26|28-01-26|Jan 2026|January 2026|Jan-26|01/2026|1-2026|Q1 2026|Mar 3|3 Mar|3-Mar|Mar  3 09:15:01|Mon Jan 5 10:00:00 EST 2026|" +
			"31.01.2026 09h30|31/01/2026 09:30 CET|5. März 2026|5 janvier 2026|2 days|1 day, 2:03:04|2026 Jan|3.2.26|15.12.|12/25|Q4 '25|4Q25|PT1H30M|P3D|" +
			"Monday, December 15, 2025 at 10:00 AM|Mon Dec 15 2025 10:00:00 GMT+0100 (Central European Standard Time)|[15/Dec/2025:10:00:00 +0000]|" +
			"15-DEC-25 10.00.00.000000 AM|15/12/2025 - 10:00|10:00 15/12/2025|3rd of May 2026|9.05 am|12:30 PM EST",
		other: "1.2.10|10.0.0.1|2019-20|18-24|12 Bells|Apollo 13|Marathon 2020 winner|1-URGENT|A12|May|555-1234|2026-01-31 10:00:00 INFO start now|2026-01-31 10:00:00 start|P100|PT12|H1N1|Q123",
	} {
		for text := range strings.SplitSeq(texts, "|") {
			if resembles, first := Resembles([]byte(text)); resembles != (want != other) || first != (want == largestFirst) {
				t.Errorf("Resembles(%q) = %t, %t", text, resembles, first)
			}
		}
	}
}

func TestIntervalText(t *testing.T) {
	for text, want := range map[string]string{
		"14 months 1 day":     "1 year 2 months 1 day",
		"2 WEEKS -1 day":      "13 days",
		"1.5h":                "01:30:00",
		"1.5 months":          "1 month 15 days",
		"0.1 days":            "02:24:00",
		"3 days 100:05:06":    "3 days 100:05:06",
		"-1 year -00:00:01":   "-1 year -00:00:01",
		"1h30m":               "01:30:00",
		"1 day, 2:03:04":      "1 day 02:03:04",
		"1 month -2 days ago": "-1 month 2 days",
		"9007199254740993 us": "2501999:47:34.740993",
		"250 ms":              "00:00:00.25",
		"0 days":              "00:00:00",
	} {
		got, ok := ParseInterval([]byte(text))
		if back, _ := ParseInterval([]byte(want)); !ok || string(got.Append(nil)) != want || back != got {
			t.Errorf("ParseInterval(%q) = %s, %t, want %s", text, got.Append(nil), ok, want)
		}
	}
	for _, text := range []string{"", "3", "day", "3 fortnights", "1 day 2", "10:61", "3000000000 days", "2000000000 days 2000000000 days", "nan days", "ago", "1,5 days"} {
		if got, ok := ParseInterval([]byte(text)); ok {
			t.Errorf("ParseInterval(%q) = %s", text, got.Append(nil))
		}
	}
}

func TestAfter(t *testing.T) {
	for _, c := range []struct {
		from string
		by   Interval
		want string
	}{
		{"2024-01-31 10:00", Interval{Months: 1}, "2024-02-29 10:00:00"},
		{"2024-01-31", Interval{Months: 1, Days: 1}, "2024-03-01 00:00:00"},
		{"2024-02-29", Interval{Months: -12}, "2023-02-28 00:00:00"},
		{"1970-01-01", Interval{Micros: -1}, "1969-12-31 23:59:59.999999"},
		{"9999-12-31 12:00", Interval{Days: 1, Micros: -13 * Hour}, "9999-12-31 23:00:00"},
		{"9999-12-31", Interval{Days: 1}, ""},
		{"0001-01-31", Interval{Months: -1}, ""},
		{"2024-01-01", Interval{Months: -math.MaxInt32}, ""},
		{"2024-01-01", Interval{Days: math.MaxInt32, Micros: math.MaxInt64}, ""},
	} {
		from, _, _ := parseTimestamp([]byte(c.from))
		if got, ok := c.by.After(from); ok != (c.want != "") || ok && string(AppendTimestamp(nil, got)) != c.want {
			t.Errorf("%s after %s = %d, %t, want %q", c.by.Append(nil), c.from, got, ok, c.want)
		}
	}
}
