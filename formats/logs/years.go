package logs

import (
	"slices"
	"time"

	"github.com/mrql/mrql/internal/values/calendar"
)

// years gives the dates of a file that writes no year theirs: each is the last such day up to this one.
// The zero value goes by the day of reading.
type years struct{ Year, Month, Day int }

const (
	// A clock may be ahead of the file's time by its zone.
	daysAhead = 1
	// Lines may be out of order by this much.
	daysBack = 30
	// A step back of this many days within a file is one forward into the next year.
	daysWrapped = 300
)

const yearAdvice = "a date without a year takes it from the file's time, unless year => 2024 gives that of the first line"

func yearsUpTo(date int64) (y years) {
	y.Year, y.Month, y.Day = calendar.Civil(date)
	return y
}

func yearsOfFile(modified time.Time) years {
	return yearsUpTo(modified.Unix()/(calendar.Day/calendar.Second) + daysAhead)
}

func (y years) now() years {
	if y.Year == 0 {
		return yearsOfFile(time.Now())
	}
	return y
}

func (y years) of(month, day int) int {
	if month > y.Month || month == y.Month && day > y.Day {
		return y.Year - 1
	}
	return y.Year
}

// monthDay is a date without a year.
type monthDay struct{ Month, Day int }

// in takes a 29 February that the year lacks for 1 March.
func (d monthDay) in(year int) int64 { return calendar.Days(year, d.Month, 1) + int64(d.Day) - 1 }

// daysBetween returns how far one date lies after another, in these years.
func (y years) daysBetween(from, to monthDay) int64 {
	return to.in(y.of(to.Month, to.Day)) - from.in(y.of(from.Month, from.Day))
}

// yearsFrom returns the years of a file that starts in one.
func yearsFrom(first monthDay, year int) years {
	if first.Month == 1 { // no line is from the year before
		return years{year, 12, 31}
	}
	return yearsUpTo(first.in(year+1) - daysBack)
}

// fitYears returns the years of a file with some first dates. modified is zero for a pipe, and year unless the user gave it.
// The time of a copy may be later than the last line by more than a year, which the dates show by lying on both sides of it, or by a leap day.
func fitYears(dates []monthDay, modified time.Time, year int) (y years) {
	if !modified.IsZero() {
		y = yearsOfFile(modified)
	}
	if len(dates) == 0 {
		return y
	}
	first, last := dates[0], dates[len(dates)-1]
	if year != 0 {
		return yearsFrom(first, year)
	}
	known := y.now()
	year = known.of(first.Month, first.Day)
	if first.in(year)-last.in(known.of(last.Month, last.Day)) > daysWrapped {
		y = yearsFrom(first, year-1)
	} else if known == yearsUpTo(first.in(year)) && slices.ContainsFunc(dates, func(d monthDay) bool { return first.in(year)-d.in(known.of(d.Month, d.Day)) > daysBack }) {
		y = yearsUpTo(first.in(year) - daysAhead) // the file covers a whole year
	}
	for _, date := range dates {
		for date == (monthDay{2, 29}) && calendar.DaysInMonth(y.now().of(2, 29), 2) < 29 {
			y = y.now()
			y.Year--
		}
	}
	return y
}
