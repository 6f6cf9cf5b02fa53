// Library times mrql's interfaces for Go programs beside DuckDB's Go driver. It is a module apart because that needs cgo.
//
//	go run -C bench/library . [-rows N] [-time D] [-profile FILE] [WORD...]
//
// With words, it runs only the workloads whose names hold one of them.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"runtime"
	"runtime/pprof"
	"slices"
	"strings"
	"time"
)

var (
	largeRows = flag.Int("rows", 2_000_000, "the rows of the large input")
	duration  = flag.Duration("time", 2*time.Second, "how long to repeat each measurement")
	profile   = flag.String("profile", "", "write a CPU profile to this `file`, and leave DuckDB out")
)

const smallRows = 100

func main() {
	log.SetFlags(0)
	flag.Parse()
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) (err error) {
	folder, err := os.MkdirTemp("", "mrql-bench")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	inputs := []input{newInput(folder, "small", smallRows), newInput(folder, "large", *largeRows)}
	engines, closeAll, err := openEngines(ctx, inputs)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, closeAll()) }()
	if *profile != "" {
		file, err := os.Create(*profile)
		if err == nil {
			err = pprof.StartCPUProfile(file)
		}
		if err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
		engines = engines[:2]
	}
	fmt.Println("| Workload | mrql | mrql's driver | DuckDB's driver |\n|---|--:|--:|--:|")
	for _, w := range slices.Concat(throughputWorkloads(inputs), latencyWorkloads(inputs[0], inputs[1])) {
		if flag.NArg() == 0 || slices.ContainsFunc(flag.Args(), func(word string) bool { return strings.Contains(w.name, word) }) {
			if err := w.report(ctx, engines); err != nil {
				return fmt.Errorf("%s: %w", w.name, err)
			}
		}
	}
	return nil
}

// A workload is one line of the report. Its answer must be the same in every engine.
type workload struct {
	name    string
	measure func(context.Context, engine) (figures string, answer int64, _ error)
}

func (w workload) report(ctx context.Context, engines []engine) error {
	line, answers := "| "+w.name+" |", []int64{}
	for _, e := range engines {
		runtime.GC()
		figures, answer, err := w.measure(ctx, e)
		if err != nil {
			return fmt.Errorf("%s: %w", e.name, err)
		}
		line, answers = line+" "+figures+" |", append(answers, answer)
	}
	if slices.Min(answers) != slices.Max(answers) {
		return fmt.Errorf("the answers differ: %v", answers)
	}
	fmt.Println(line)
	return nil
}

// repeat calls run for the time of the flag, and at least thrice. It returns the times that run gives, in order.
func repeat(run func() (time.Duration, error)) (times []time.Duration, _ error) {
	for start := time.Now(); len(times) < 3 || time.Since(start) < *duration; {
		took, err := run()
		if err != nil {
			return nil, err
		}
		times = append(times, took)
	}
	slices.Sort(times)
	return times, nil
}

// percentile shows one of some times, which are in order.
func percentile(times []time.Duration, percent int) string {
	ms := times[(len(times)-1)*percent/100].Seconds() * 1000
	if ms >= 100 {
		return fmt.Sprintf("%.0f ms", ms)
	}
	return fmt.Sprintf("%.3g ms", ms)
}
