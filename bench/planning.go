package main

import (
	"context"
	"fmt"
	"os/exec"
	"strings"
	"time"
)

// benchmarkPlanning prints how long each workload's EXPLAIN takes, as the command's own timer has it.
// That includes parsing, opening the files and sampling them, but neither start-up nor the creation of views.
func benchmarkPlanning(ctx context.Context, opts options, r runner) error {
	fmt.Println("| Workload | Planning |\n|---|--:|")
	for _, w := range opts.workloads {
		times := make([]time.Duration, r.runs)
		for run := range times {
			cmd := exec.CommandContext(ctx, r.engines[mrql].program, "-e", w.views+"\n.timer on\nEXPLAIN "+w.sql)
			cmd.Dir = r.data
			printed, err := cmd.CombinedOutput()
			if _, last, timed := strings.Cut(string(printed), "Time: "); err == nil && timed {
				times[run], err = time.ParseDuration(strings.Fields(last)[0] + "s")
			} else {
				err = fmt.Errorf("it is not one query that can be timed: %s", printed)
			}
			if err != nil {
				return fmt.Errorf("%s: %w", w.name, err)
			}
		}
		fmt.Printf("| %s | %s |\n", w.name, formatTime(median(times)))
	}
	fmt.Print("\n", conditions(opts, r.engines[:duckdb]))
	return nil
}
