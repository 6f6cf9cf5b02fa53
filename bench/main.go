// Bench times mrql against DuckDB and Polars.
//
//	go run ./bench [flags] [set or workload...]
//
// It generates the inputs from a fixed seed, times whole processes from raw file
// to CSV result on a warm cache, checks each engine's answer against DuckDB's, and
// prints a Markdown table. A workload that fails or answers wrongly is left out
// of the table and makes the exit status 1.
//
// With -memory it instead shows what a memory limit costs, and with -tenfold too, how that grows with the data.
// With -tenfold alone it times mrql beside DuckDB at two sizes ten times apart.
// The set shapes times mrql alone over long rows, wide rows, large lists and skewed keys, at two sizes ten times apart.
// With -spark it times mrql beside Spark SQL on a cluster.
// With -cache it shows what a cache costs a first run, and saves a rerun.
// With -planning it shows how long queries take to plan.
// With -scaling it shows what more workers gain.
// With -random it generates tables and queries from a seed, and lists those where mrql does worst beside DuckDB.
// With -profile it writes a CPU profile of the workloads, for go tool pprof or go build -pgo.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
)

func main() {
	serveStopwatch()
	log.SetFlags(0)
	log.SetPrefix("bench: ")
	opts, err := parseFlags()
	if err != nil {
		log.Print(err)
		os.Exit(2)
	}
	// An interrupt must still remove temporary files, which can take a gigabyte.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	data, err := generate(ctx, opts)
	switch {
	case err != nil:
	case opts.shapes != nil:
		err = withRunner(ctx, opts, data, benchmarkShapes)
	case opts.tenfold && opts.memory == "":
		err = withRunner(ctx, opts, data, benchmarkTwoSizes)
	case opts.tenfold:
		err = withRunner(ctx, opts, data, benchmarkTenfold)
	case opts.generateOnly:
	case opts.spark != "":
		err = withRunner(ctx, opts, data, benchmarkSpark)
	case opts.planning:
		err = withRunner(ctx, opts, data, benchmarkPlanning)
	case opts.cache:
		err = withRunner(ctx, opts, data, benchmarkCache)
	case opts.scaling:
		err = withRunner(ctx, opts, data, benchmarkScaling)
	case opts.profile != "":
		err = writeProfile(ctx, opts, data)
	case opts.memory != "":
		err = withRunner(ctx, opts, data, benchmarkMemory)
	default:
		err = withRunner(ctx, opts, data, benchmark)
	}
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

// generate makes the inputs that the chosen workloads lack, fills in the queries that come with them, and returns their folder.
func generate(ctx context.Context, opts options) (string, error) {
	dir := opts.data
	if dir == "" {
		cache, err := os.UserCacheDir()
		if err != nil {
			return "", fmt.Errorf("%w; name a folder with -data", err)
		}
		dir = filepath.Join(cache, "mrql", "bench")
	}
	if opts.scale != 1 {
		dir = filepath.Join(dir, fmt.Sprintf("scale-%g", opts.scale))
	}
	dir, err := filepath.Abs(dir)
	if err := errors.Join(err, os.MkdirAll(dir, 0o777)); err != nil {
		return "", err
	}
	for i, w := range opts.workloads {
		if w.suite != nil {
			if err := w.suite.load(ctx, &opts.workloads[i], dir, opts); err != nil {
				return "", err
			}
		}
		for _, input := range w.inputs {
			provide := func() error { return input.ensure(ctx, dir, opts.scale) }
			if input.query != "" {
				provide = func() error { return input.export(ctx, dir, opts.duckdb, opts.scale) }
			} else if input.python != "" {
				provide = func() error { return input.convert(ctx, dir, opts.python) }
			}
			if err := provide(); err != nil {
				return "", err
			}
		}
	}
	return dir, nil
}

// withRunner runs a benchmark with the engines, and a folder for their results.
func withRunner(ctx context.Context, opts options, data string, run func(context.Context, options, runner) error) error {
	scratch, err := os.MkdirTemp(data, ".results-")
	if err != nil {
		return err
	}
	defer discard(scratch)
	engines, err := findEngines(ctx, opts, scratch)
	if err != nil {
		return err
	}
	return run(ctx, opts, runner{engines: engines, data: data, scratch: scratch, runs: opts.runs})
}

func benchmark(ctx context.Context, opts options, r runner) error {
	outcomes := map[string][]outcome{}
	var names, failed []string
	for _, w := range opts.workloads {
		result, err := r.run(ctx, w)
		switch {
		case ctx.Err() != nil:
			return errors.New("interrupted")
		case err != nil:
			log.Printf("%s: %v\n%s", w.name, err, w.sql)
			failed = append(failed, w.name)
		default:
			if outcomes[w.set] = append(outcomes[w.set], result); len(outcomes[w.set]) == 1 {
				names = append(names, w.set)
			}
		}
	}
	for _, name := range names {
		if opts.random != 0 {
			fmt.Println(worst(outcomes[name]))
		} else {
			fmt.Println(table(r.engines, outcomes[name]))
		}
	}
	fmt.Print(conditions(opts, r.engines))
	if len(failed) > 0 {
		return fmt.Errorf("failed: %s", strings.Join(failed, " "))
	}
	return nil
}
