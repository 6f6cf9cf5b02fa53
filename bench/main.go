// Bench times mrql against DuckDB and Polars.
//
//	go run ./bench [flags] [workload...]
//
// It generates the inputs from a fixed seed, times whole processes from raw file
// to CSV result on a warm cache, checks every timed answer against DuckDB's, and
// prints a Markdown table. A workload that fails or answers wrongly is left out
// of the table and makes the exit status 1.
//
// With -tpch it instead shows how mrql's time grows with the data, on queries of TPC-H's shapes.
// With -memory it shows what a memory limit costs, and with -tenfold too, how that grows with the data.
// With -spark it times mrql beside Spark SQL on a cluster.
// With -scaling it shows what more workers gain. -everyday chooses a second set of workloads.
// With -profile it writes a CPU profile of the workloads, for go tool pprof or go build -pgo.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
)

// minRuns is the fewest runs whose median ignores an outlier.
const minRuns = 3

type options struct {
	data, memory, spark  string
	scale                float64
	runs                 int
	generateOnly, tpch   bool
	tenfold              bool
	mrql, duckdb, python string
	everyday, scaling    bool
	workloads            []workload
	profile              string
}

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
	case opts.tpch:
		err = benchmarkGrowth(ctx, opts, data)
	case opts.tenfold:
		err = withRunner(ctx, opts, data, benchmarkTenfold)
	case opts.generateOnly:
	case opts.spark != "":
		err = withRunner(ctx, opts, data, benchmarkSpark)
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

func parseFlags() (options, error) {
	var opts options
	flag.StringVar(&opts.data, "data", "", "`folder` that keeps the generated inputs (default mrql/bench in the user's cache folder)")
	flag.Float64Var(&opts.scale, "scale", 1, "share of the full row counts; other scales than 1 get a subfolder of -data")
	flag.IntVar(&opts.runs, "runs", minRuns, "timed runs of each engine")
	flag.BoolVar(&opts.generateOnly, "generate", false, "generate the inputs and stop")
	flag.BoolVar(&opts.tpch, "tpch", false, "in place of the workloads, time mrql on TPC-H's shapes at -scale and at a tenth of it")
	flag.BoolVar(&opts.everyday, "everyday", false, "time the second set of workloads: wide output, CASE, strings, dates and more")
	flag.BoolVar(&opts.scaling, "scaling", false, "time mrql alone on one and two workers, and trace this checkout for its serial share")
	flag.StringVar(&opts.spark, "spark", "", "time word-count and many-groups beside Spark SQL, on the standalone cluster at this `URL`")
	flag.StringVar(&opts.memory, "memory", "", "time the workloads that spill, and a self-join, under this `limit`, such as 200MB")
	flag.BoolVar(&opts.tenfold, "tenfold", false, "with -memory, time mrql alone at -scale and at ten times it")
	flag.StringVar(&opts.profile, "profile", "", "in place of timing the workloads, write their CPU profile to this `file`")
	flag.StringVar(&opts.mrql, "mrql", "", "mrql `program` to time (default: build this checkout)")
	flag.StringVar(&opts.duckdb, "duckdb", "duckdb", "DuckDB's shell `program`")
	flag.StringVar(&opts.python, "python", "python3", "Python `program` that has Polars")
	flag.Usage = func() {
		fmt.Fprintf(os.Stderr, "Usage: go run ./bench [flags] [workload...]\n\nWorkloads: %s\n\n", strings.Join(workloadNames(), " "))
		flag.PrintDefaults()
	}
	flag.Parse()
	if opts.runs < 1 || opts.runs < minRuns && opts.memory == "" {
		return opts, fmt.Errorf("-runs must be at least %d, or 1 with -memory", minRuns)
	}
	if !(opts.scale > 0) || math.IsInf(opts.scale, 0) {
		return opts, errors.New("-scale must be a number above 0")
	}
	if opts.tenfold && opts.memory == "" {
		return opts, errors.New("-tenfold needs -memory")
	}
	if opts.tpch {
		if flag.NArg() > 0 {
			return opts, errors.New("-tpch takes no workloads")
		}
		return opts, nil
	}
	if opts.everyday {
		if opts.workloads = everydayWorkloads; flag.NArg() > 0 {
			return opts, errors.New("-everyday takes no workloads; name them without it")
		}
		return opts, nil
	}
	var err error
	if opts.spark != "" {
		if opts.workloads, err = chooseWorkloads(sparkWorkloads); flag.NArg() > 0 {
			return opts, errors.New("-spark takes no workloads")
		}
		return opts, err
	}
	if opts.memory != "" && flag.NArg() == 0 {
		opts.workloads, err = chooseWorkloads(memoryWorkloads)
		opts.workloads = append(opts.workloads, selfJoin)
		return opts, err
	}
	opts.workloads, err = chooseWorkloads(flag.Args())
	return opts, err
}

// generate makes the inputs that the chosen workloads lack, and returns their folder.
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
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", err
	}
	for _, w := range opts.workloads {
		for _, input := range w.inputs {
			ensure := func() error { return input.ensure(ctx, dir, opts.scale) }
			if input.copyOf != "" {
				ensure = func() error { return input.convert(ctx, dir, opts.duckdb) }
			}
			if err := ensure(); err != nil {
				return "", err
			}
		}
	}
	return filepath.Abs(dir)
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
	var outcomes []outcome
	var failed []string
	for _, w := range opts.workloads {
		result, err := r.run(ctx, w)
		switch {
		case ctx.Err() != nil:
			return errors.New("interrupted")
		case err != nil:
			log.Printf("%s: %v", w.name, err)
			failed = append(failed, w.name)
		default:
			outcomes = append(outcomes, result)
		}
	}
	if len(outcomes) > 0 {
		fmt.Print(table(outcomes), "\n", conditions(opts, r.engines))
	}
	if len(failed) > 0 {
		return fmt.Errorf("failed: %s", strings.Join(failed, " "))
	}
	return nil
}
