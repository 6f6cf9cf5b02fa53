package spark

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"
)

// driverLog takes what spark-submit prints, and keeps the end of it to explain a failure.
type driverLog struct {
	copy   io.Writer    // may be nil
	notice func(string) // may be nil

	mu     sync.Mutex
	tail   []byte
	waited bool
}

const keptLog = 64 << 10

func (l *driverLog) Write(text []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.copy != nil {
		_, _ = l.copy.Write(text) // a full disk must not stall Spark
	}
	if l.tail = append(l.tail, text...); len(l.tail) > 2*keptLog {
		l.tail = slices.Clone(l.tail[len(l.tail)-keptLog:])
	}
	if l.notice != nil && !l.waited && bytes.Contains(l.tail, []byte("Initial job has not accepted any resources")) {
		l.waited = true
		l.notice("waiting for Spark, which has no worker with enough free cores and memory")
	}
	return len(text), nil
}

// reason returns the line of the log that best tells why Spark has stopped, as the end of a message.
func (l *driverLog) reason() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	if line := cause(string(l.tail)); line != "" {
		return ": " + line + logAdvice
	}
	return ""
}

const logAdvice = "\n--spark-log FILE keeps Spark's whole log"

func jobFailure(trace string) error {
	if _, said, ours := strings.Cut(trace, "MrqlTaskError: "); ours {
		said, _, _ = strings.Cut(said, "\n")
		return errors.New("a task failed on Spark, and again when it was retried: " + strings.TrimPrefix(said, "mrql: "))
	}
	return errors.New("the job failed on Spark: " + cause(trace) + logAdvice)
}

// cause picks one line from Java's and Python's traces: the first with the most telling mark, or else the last.
func cause(trace string) (chosen string) {
	lines := strings.Split(strings.TrimSpace(trace), "\n")
	for _, mark := range []string{"PySparkRuntimeError: ", "Reason: ", "Error: Master", "SparkException: ", "Exception: "} {
		i := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, mark) })
		if i >= 0 {
			_, chosen, _ = strings.Cut(lines[i], mark[:strings.Index(mark, ": ")+2])
			return strings.TrimSpace(chosen)
		}
	}
	return strings.TrimSpace(lines[len(lines)-1])
}
