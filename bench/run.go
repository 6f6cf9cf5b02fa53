package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// A runner times workloads.
type runner struct {
	engines []engine
	data    string // the folder of the inputs, where queries run
	scratch string // the folder of the results
	runs    int
}

// An outcome is a workload's line in the report.
type outcome struct {
	workload string
	costs    []measurement // by engine
}

// run times the engines in turn, so that a slow spell of the machine falls on all of them.
func (r runner) run(ctx context.Context, w workload) (outcome, error) {
	// DuckDB's answer is the reference, and getting it warms the cache.
	reference := filepath.Join(r.scratch, "reference.csv")
	oracle := r.engines[duckdb]
	if _, err := r.once(ctx, oracle, oracle.forms(w, reference)[0], reference); err != nil {
		return outcome{}, err
	}
	forms := make([]form, len(r.engines))
	for i, e := range r.engines {
		var err error
		if forms[i], err = r.fastestForm(ctx, e, w); err != nil {
			return outcome{}, err
		}
	}
	samples := make([][]measurement, len(r.engines))
	for range r.runs {
		for i, e := range r.engines {
			m, err := r.once(ctx, e, forms[i], r.result())
			if err != nil {
				return outcome{}, err
			}
			if err := w.answer.check(ctx, oracle.program, reference, r.result()); err != nil {
				return outcome{}, fmt.Errorf("%s's answer fails the check: %w", e.name, err)
			}
			samples[i] = append(samples[i], m)
		}
	}
	result := outcome{workload: w.name}
	for i, e := range r.engines {
		cost := summarize(samples[i])
		log.Printf("%s: %s takes %s (%s)", w.name, e.name, formatTime(cost.elapsed), forms[i].label)
		result.costs = append(result.costs, cost)
	}
	return result, nil
}

func (r runner) result() string { return filepath.Join(r.scratch, "result.csv") }

// fastestForm tries each form once, which is also the engine's warm-up. Which
// form wins depends on the machine and on the engine's version.
func (r runner) fastestForm(ctx context.Context, e engine, w workload) (form, error) {
	var best form
	var bestTime time.Duration
	for i, f := range e.forms(w, r.result()) {
		m, err := r.once(ctx, e, f, r.result())
		if err != nil {
			return form{}, err
		}
		if i == 0 || m.elapsed < bestTime {
			best, bestTime = f, m.elapsed
		}
	}
	return best, nil
}

// once runs a form that writes the file result. It removes the old file first,
// so that no engine pays for that or passes the check with another's answer.
func (r runner) once(ctx context.Context, e engine, f form, result string) (measurement, error) {
	if err := os.Remove(result); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return measurement{}, err
	}
	m, err := measure(ctx, r.data, e.program, f)
	if err != nil {
		return measurement{}, fmt.Errorf("%s: %w", e.name, err)
	}
	return m, nil
}

// summarize gives the median time and the highest peak.
func summarize(samples []measurement) measurement {
	var times []time.Duration
	var peak int64
	for _, m := range samples {
		times = append(times, m.elapsed)
		peak = max(peak, m.peak)
	}
	slices.Sort(times)
	return measurement{elapsed: (times[(len(times)-1)/2] + times[len(times)/2]) / 2, peak: peak}
}
