package main

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"slices"

	"github.com/mrql/mrql/internal/testing/shapes"
)

// minRuns is the fewest runs whose median ignores an outlier.
const minRuns = 3

type options struct {
	data, memory, spark  string
	scale                float64
	runs                 int
	generateOnly         bool
	tenfold              bool
	mrql, duckdb, python string
	duckdb2              string
	scaling, cache       bool
	planning             bool
	random               uint64
	queries              int
	workloads            []workload
	shapes               []shapes.Job
	profile              string
}

func parseFlags() (options, error) {
	var opts options
	flag.StringVar(&opts.data, "data", "", "`folder` that keeps the generated inputs (default mrql/bench in the user's cache folder)")
	flag.Float64Var(&opts.scale, "scale", 1, "share of the full row counts, or TPC's scale factor; other scales than 1 get a subfolder of -data")
	flag.IntVar(&opts.runs, "runs", minRuns, "timed runs of each engine")
	flag.BoolVar(&opts.generateOnly, "generate", false, "generate the inputs and stop")
	flag.Uint64Var(&opts.random, "random", 0, "time random queries from this `seed` beside DuckDB; the sets are tables (q1, q2, ...) and joins (j1, j2, ...)")
	flag.IntVar(&opts.queries, "queries", 200, "how many queries -random makes for each set")
	flag.BoolVar(&opts.scaling, "scaling", false, "time mrql alone on one and two workers, and trace this checkout for its serial share")
	flag.BoolVar(&opts.planning, "planning", false, "time only the planning of each workload, in mrql alone")
	flag.BoolVar(&opts.cache, "cache", false, "time mrql without a cache, with an empty one and again, by default on a month of compressed logs")
	flag.StringVar(&opts.spark, "spark", "", "time word-count and many-groups beside Spark SQL, on the standalone cluster at this `URL`")
	flag.StringVar(&opts.memory, "memory", "", "time the workloads that spill, and a self-join, under this `limit`, such as 200MB")
	flag.BoolVar(&opts.tenfold, "tenfold", false, "time mrql beside DuckDB at a tenth of -scale and at -scale; with -memory, alone at -scale and at ten times it")
	flag.StringVar(&opts.profile, "profile", "", "in place of timing the workloads, write their CPU profile to this `file`")
	flag.StringVar(&opts.mrql, "mrql", "", "mrql `program` to time (default: build this checkout)")
	flag.StringVar(&opts.duckdb, "duckdb", "duckdb", "DuckDB's shell `program`")
	flag.StringVar(&opts.duckdb2, "duckdb2", "", "a second DuckDB `program` to time, such as a build of bench/duckdb2, which the TPC sets need")
	flag.StringVar(&opts.python, "python", "python3", "Python `program` that has Polars, and for the set lake pyarrow")
	flag.Usage = func() {
		fmt.Fprintf(os.Stderr, "Usage: go run ./bench [flags] [set or workload...]\n       go run ./bench [flags] shapes [start of a job's name...]\n\n%s\n", describe(sets))
		flag.PrintDefaults()
	}
	flag.Parse()
	if opts.runs < 1 || opts.runs < minRuns && opts.memory == "" && opts.random == 0 && flag.Arg(0) != shapesSet {
		return opts, fmt.Errorf("-runs must be at least %d, or 1 with -memory, -random or shapes", minRuns)
	}
	if !(opts.scale > 0) || math.IsInf(opts.scale, 0) {
		return opts, errors.New("-scale must be a number above 0")
	}
	var err error
	if flag.Arg(0) == shapesSet {
		opts.shapes, err = chooseShapes(flag.Args()[1:])
		return opts, err
	}
	if opts.random != 0 {
		names := flag.Args()
		if len(names) == 0 {
			names = []string{"tables", "joins"}
		}
		opts.workloads, err = choose([]set{{"tables", randomWorkloads(opts.random, opts.queries)}, {"joins", randomJoins(opts.random, opts.queries)}}, names)
		return opts, err
	}
	if opts.spark != "" {
		if opts.workloads, err = choose(sets, sparkWorkloads); flag.NArg() > 0 {
			return opts, errors.New("-spark takes no workloads")
		}
		return opts, err
	}
	if opts.cache && flag.NArg() == 0 {
		opts.workloads = []workload{dailyLogs()}
		return opts, nil
	}
	if opts.memory != "" && flag.NArg() == 0 {
		opts.workloads, err = choose(sets, memoryWorkloads)
		opts.workloads = append(opts.workloads, selfJoin)
		return opts, err
	}
	opts.workloads, err = choose(sets, flag.Args())
	if opts.tenfold && slices.ContainsFunc(opts.workloads, func(w workload) bool { return w.suite != nil }) {
		return opts, errors.New("-tenfold does not take the TPC sets; use -scale")
	}
	return opts, err
}
