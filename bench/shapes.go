package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mrql/mrql/internal/testing/shapes"
)

// shapesSet is the name that chooses the jobs of package shapes. Names after it choose those that start with them.
const shapesSet = "shapes"

// maxGrowth is the most that a job's CPU time may grow with ten times the size.
const maxGrowth = 15

func chooseShapes(prefixes []string) ([]shapes.Job, error) {
	jobs := slices.DeleteFunc(shapes.Jobs(), func(j shapes.Job) bool {
		return len(prefixes) > 0 && !slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(j.Name, prefix) })
	})
	if len(jobs) == 0 {
		return nil, fmt.Errorf("no job of %s starts with any of %q", shapesSet, prefixes)
	}
	return jobs, nil
}

// benchmarkShapes times each job at -scale and at ten times it. Only the inputs of one job are kept at a time.
func benchmarkShapes(ctx context.Context, opts options, r runner) error {
	var failures []error
	fmt.Print("| Job | CPU time | Peak | Tenfold CPU time | Tenfold peak | Growth |\n|---|--:|--:|--:|--:|--:|\n")
	for i, job := range opts.shapes {
		var at [2]measurement
		var err error
		for size, scale := range []float64{opts.scale, 10 * opts.scale} {
			site := shapes.Site{Dir: filepath.Join(r.scratch, fmt.Sprint(size)), Scale: shapes.Scale(scale), Mrql: r.engines[mrql].program, DuckDB: r.engines[duckdb].program}
			if i > 0 && !slices.EqualFunc(job.Inputs, opts.shapes[i-1].Inputs, func(a, b shapes.Input) bool { return a.Name == b.Name }) {
				err = errors.Join(err, os.RemoveAll(site.Dir))
			}
			if err == nil {
				at[size], err = r.runShape(ctx, site, job)
			}
		}
		if ctx.Err() != nil {
			return errors.New("interrupted")
		}
		if err == nil {
			growth := float64(at[1].cpu) / float64(max(at[0].cpu, 1))
			fmt.Printf("| %s | %s | %s | %s | %s | %.1f |\n", job.Name,
				formatTime(at[0].cpu), formatMemory(at[0].peak), formatTime(at[1].cpu), formatMemory(at[1].peak), growth)
			if growth > maxGrowth {
				err = fmt.Errorf("it grows over %d times", maxGrowth)
			}
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", job.Name, err))
		}
	}
	fmt.Print("\n", conditions(opts, r.engines[:duckdb]))
	return errors.Join(failures...)
}

func (r runner) runShape(ctx context.Context, site shapes.Site, job shapes.Job) (measurement, error) {
	samples := make([]measurement, r.runs)
	for run := range samples {
		args, err := site.Prepare(ctx, job)
		if err != nil {
			return measurement{}, err
		}
		if samples[run], err = measure(ctx, site.Dir, site.Mrql, form{args: args, stdout: site.Output()}); run == 0 || err != nil {
			err = site.Check(ctx, job, err)
		}
		if err != nil {
			return measurement{}, err
		}
	}
	return summarize(samples), nil
}
