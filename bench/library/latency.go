package main

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

const heavyQueries = 16

func latencyWorkloads(small, large input) (all []workload) {
	quick := single("SELECT max(n) FROM (SELECT count(*) AS n FROM " + quoted(small.file) + " GROUP BY id % 7)")
	for _, heavy := range [][2]string{
		{"scans", "SELECT count(*) FROM " + quoted(large.file) + " WHERE md5(shop || id) LIKE '%abc%'"},
		{"sorts", "SELECT max(n) FROM (SELECT id + row_number() OVER (ORDER BY amount, shop) AS n FROM " + large.name + ")"},
		{"joins", "SELECT count(*) FROM " + large.name + " a JOIN " + large.name + " b ON a.id * 7 = b.id * 3 AND a.shop <= b.shop"},
		{"reducers", "SELECT max(m)::BIGINT FROM (SELECT median(amount) AS m FROM " + large.name + " GROUP BY id % 300000)"},
	} {
		all = append(all, beside(fmt.Sprintf("A small query beside %d %s: median, 99th percentile, and those that end in a second", heavyQueries, heavy[0]), quick, single(heavy[1])))
	}
	return append(all,
		overrun("Past a deadline, in a function of 2 ms a row", single("SELECT sum(slow(id))::BIGINT FROM "+large.name)),
		overrun("Past a deadline, in a sort", single("SELECT max(n) FROM (SELECT row_number() OVER (ORDER BY amount, range, id) + id AS n FROM "+large.name+", range(50))")))
}

// beside times a task while others keep every worker busy. Each run counts from when it was due, as a client would see it.
func beside(name string, quick, heavy task) workload {
	const pause = 10 * time.Millisecond
	return workload{name, func(ctx context.Context, e engine) (_ string, answer int64, _ error) {
		load, stop := context.WithCancelCause(ctx)
		var others sync.WaitGroup
		var ended atomic.Int64
		defer others.Wait()
		defer stop(nil)
		start := time.Now()
		for range heavyQueries {
			others.Go(func() {
				for load.Err() == nil {
					if _, err := heavy(load, e); err != nil {
						stop(err)
					}
					ended.Add(1)
				}
			})
		}
		time.Sleep(*duration / 2) // so that they are in different stages
		times, err := repeat(func() (_ time.Duration, err error) {
			due := time.Now().Add(pause)
			time.Sleep(pause)
			answer, err = quick(ctx, e)
			return time.Since(due), err
		})
		if err = errors.Join(err, context.Cause(load)); err != nil {
			return "", 0, err
		}
		return fmt.Sprintf("%s, %s, %.1f", percentile(times, 50), percentile(times, 99), float64(ended.Load())/time.Since(start).Seconds()), answer, nil
	}}
}

// overrun reports the longest that a task goes on after its deadline.
func overrun(name string, long task) workload {
	const limit = 200 * time.Millisecond
	return workload{name, func(ctx context.Context, e engine) (string, int64, error) {
		times, err := repeat(func() (time.Duration, error) {
			deadline := time.Now().Add(limit)
			limited, cancel := context.WithDeadline(ctx, deadline)
			defer cancel()
			if _, err := long(limited, e); limited.Err() == nil {
				return 0, errors.Join(errors.New("it ended before its deadline"), err)
			}
			return time.Since(deadline), nil
		})
		if err != nil {
			return "", 0, err
		}
		return percentile(times, 100), 0, nil
	}}
}
