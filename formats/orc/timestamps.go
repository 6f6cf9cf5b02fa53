package orc

import (
	"fmt"
	"strings"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/internal/values/calendar"
	"github.com/mrql/mrql/vector"
)

const (
	secondsInDay = 24 * 60 * 60
	// A timestamp counts seconds from when the writer's clocks showed the start of 2015.
	startOf2015 = 1420070400
	// The years 1 to 9999, in seconds.
	firstSecond, lastSecond = calendar.MinDate * secondsInDay, (calendar.MaxDate+1)*secondsInDay - 1
)

// rebase returns the date that has the year, month and day that a stored one was written for.
func (f *file) rebase(date int64) int64 {
	if f.Hybrid && date < calendar.FirstGregorianDate {
		return calendar.FromJulian(date)
	}
	return date
}

// clock turns what a stripe stores of a timestamp into what the writer's clocks showed.
type clock struct {
	file  *file
	zone  calendar.Zone
	epoch int64 // in seconds since 1970
	// offsetBefore1900 is what java.util.TimeZone takes for the zone's offset before 1900: its standard one of today.
	offsetBefore1900 int64
}

// javaZones are the names that only Java has.
const javaZones = ` ACT=Australia/Darwin AET=Australia/Sydney AGT=America/Argentina/Buenos_Aires ART=Africa/Cairo AST=America/Anchorage
 BET=America/Sao_Paulo BST=Asia/Dhaka CAT=Africa/Harare CNT=America/St_Johns CST=America/Chicago CTT=Asia/Shanghai EAT=Africa/Addis_Ababa
 ECT=Europe/Paris IET=America/Indiana/Indianapolis IST=Asia/Kolkata JST=Asia/Tokyo MIT=Pacific/Apia NET=Asia/Yerevan NST=Pacific/Auckland
 PLT=Asia/Karachi PNT=America/Phoenix PRT=America/Puerto_Rico PST=America/Los_Angeles SST=Pacific/Guadalcanal VST=Asia/Ho_Chi_Minh`

func (o *openStripe) clock(k kind) (clock, error) {
	c, name := clock{file: o.file, epoch: startOf2015}, o.zoneName
	if k == instantKind || name == "" {
		return c, nil
	}
	if _, rest, found := strings.Cut(javaZones, " "+name+"="); found {
		name = strings.Fields(rest)[0]
	}
	var known bool
	if c.zone, known = calendar.ZoneNamed([]byte(name)); !known {
		return c, fmt.Errorf("it was written in the time zone %s, which mrql does not know", format.Literal(name))
	}
	winter, summer := calendar.Days(2037, 1, 1)*calendar.Day, calendar.Days(2037, 7, 1)*calendar.Day
	c.offsetBefore1900 = min(c.zone.Offset(winter), c.zone.Offset(summer)) / calendar.Second
	c.epoch = c.zone.Instant(startOf2015*calendar.Second) / calendar.Second
	return c, nil
}

var zeros = [8]int64{1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}

// read returns seconds since 1970, and the nanoseconds after them.
func (c *clock) read(stored, fraction int64) (seconds, nanos int64) {
	seconds, nanos = stored+c.epoch, fraction>>3*zeros[fraction&7]
	switch {
	case nanos < 0: // as Arrow writes a time before 1970
		seconds, nanos = seconds-1, nanos+1e9
	case seconds < 0 && nanos >= 1e6: // Java divides its milliseconds towards zero
		seconds--
	}
	switch {
	case c.zone == calendar.UTC:
	case seconds < calendar.FirstDateOf1900*secondsInDay && c.file.ByJava:
		seconds += c.offsetBefore1900
	default:
		seconds += c.zone.Offset(min(max(seconds, firstSecond), lastSecond)*calendar.Second) / calendar.Second
	}
	if seconds < calendar.FirstGregorianDate*secondsInDay {
		date := (seconds+1)/secondsInDay - 1
		seconds += (c.file.rebase(date) - date) * secondsInDay
	}
	return seconds, nanos
}

func (d *decoder) convertTimestamps(v *vector.Vector) {
	k := v.Type.Kind
	keepsAny := k.HasNanos() || d.as.Declared && !d.as.Type.Kind.HasBytes()
	for i := range v.Ints {
		seconds, nanos := d.clock.read(d.ints[i], d.extra[i])
		ticks, fits := k.FromMicros(seconds*calendar.Second+nanos/1000, nanos%1000)
		if v.Ints[i] = ticks; !fits || nanos%1000 != 0 && !keepsAny || seconds < firstSecond || seconds > lastSecond || uint64(nanos) >= 1e9 {
			v.SetNull(i)
		}
	}
}
