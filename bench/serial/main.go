// Serial runs a query under Go's execution tracer, and prints the nanoseconds that
// it took and those in which at most one of its goroutines was running or could have been.
//
//	go run ./bench/serial WORKERS RESULT.csv SQL
//
// A goroutine that only lacks a core counts, so many workers show on a small machine what they could not share.
package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	tracer "runtime/trace"
	"strconv"
	"strings"
	"time"

	"golang.org/x/exp/trace"

	"github.com/mrql/mrql"
)

const regionName = "measured"

func main() {
	log.SetFlags(0)
	if len(os.Args) != 4 {
		log.Fatal("usage: serial WORKERS RESULT.csv SQL")
	}
	workers, err := strconv.Atoi(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	whole, serial, err := traced(func() error { return query(workers, os.Args[2], os.Args[3]) })
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(int64(whole), int64(serial))
}

func query(workers int, result, sql string) error {
	file, err := os.Create(result)
	if err != nil {
		return err
	}
	session := mrql.Open(mrql.Options{Workers: workers})
	out, err := mrql.NewTextOutput(file, "csv")
	if err == nil {
		err = session.Exec(context.Background(), out, sql)
	}
	return errors.Join(err, session.Close(), file.Close())
}

func traced(run func() error) (whole, serial time.Duration, err error) {
	var recorded bytes.Buffer
	if err := tracer.Start(&recorded); err != nil {
		return 0, 0, err
	}
	tracer.WithRegion(context.Background(), regionName, func() { err = run() })
	if tracer.Stop(); err != nil {
		return 0, 0, err
	}
	return serialTime(&recorded)
}

// serialTime follows the goroutine of the region, and those that start within it but for the runtime's own.
func serialTime(recorded io.Reader) (whole, serial time.Duration, err error) {
	reader, err := trace.NewReader(recorded)
	if err != nil {
		return 0, 0, err
	}
	var start, last trace.Time
	followed, active := map[trace.GoID]bool{}, map[trace.GoID]bool{}
	for {
		event, err := reader.ReadEvent()
		if err != nil {
			return 0, 0, err
		}
		if len(followed) > 0 && len(active) <= 1 {
			serial += event.Time().Sub(last)
		}
		switch last = event.Time(); {
		case event.Kind() == trace.EventRegionBegin && event.Region().Type == regionName:
			start, followed[event.Goroutine()], active[event.Goroutine()] = last, true, true
		case event.Kind() == trace.EventRegionEnd && event.Region().Type == regionName:
			return last.Sub(start), serial, nil
		case len(followed) > 0 && event.Kind() == trace.EventStateTransition && event.StateTransition().Resource.Kind == trace.ResourceGoroutine:
			change := event.StateTransition()
			id := change.Resource.Goroutine()
			from, to := change.Goroutine()
			if from == trace.GoNotExist && !startsInRuntime(change.Stack) {
				followed[id] = true
			}
			if delete(active, id); followed[id] && (to.Executing() || to == trace.GoRunnable) {
				active[id] = true
			}
		}
	}
}

func startsInRuntime(stack trace.Stack) bool {
	for frame := range stack.Frames() {
		return strings.HasPrefix(frame.Func, "runtime.")
	}
	return true
}
