package sqldriver

import (
	"runtime"
	"strconv"
	"time"

	"github.com/mrql/mrql/engine/govalue"
	"github.com/mrql/mrql/internal/values/calendar"
	"github.com/mrql/mrql/vector"
)

// An intervalText is an INTERVAL that both a string and a time.Duration can take. Package sql never
// shows a driver the destination. It copies this to a string, and for a number parses what it prints as.
type intervalText string

// String returns the text, except that package sql gets the nanoseconds if a time.Duration can hold them.
func (t intervalText) String() string {
	interval, ok := calendar.ParseInterval([]byte(t))
	if !ok || !calledBy("database/sql.asString") {
		return string(t)
	}
	v := vector.New(vector.Interval.Type(), 1)
	v.SetInterval(0, interval)
	var length time.Duration
	if new(govalue.Scanner).Scan(v, 0, &length) != nil {
		return string(t)
	}
	return strconv.FormatInt(int64(length), 10)
}

func calledBy(function string) bool {
	var callers [10]uintptr // enough to get through package fmt
	for frames, more := runtime.CallersFrames(callers[:runtime.Callers(2, callers[:])]), true; more; {
		var frame runtime.Frame
		if frame, more = frames.Next(); frame.Function == function {
			return true
		}
	}
	return false
}
