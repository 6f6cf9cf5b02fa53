package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"time"
)

// A measurement is the cost of one whole process.
type measurement struct {
	elapsed time.Duration
	cpu     time.Duration // on all cores
	peak    int64         // resident bytes; 0 where the system does not tell
}

// stopwatchArg, as the first argument, makes this program time another.
const stopwatchArg = "-stopwatch"

// measure runs one form of a query in dir. A run that fails is measured too, since a refusal must be quick.
//
// Linux starts a child's peak memory at its parent's, and generating data makes
// this process large. So a fresh copy of this program, a few megabytes in size,
// starts the engine and reports on it.
func measure(ctx context.Context, dir, program string, f form) (measurement, error) {
	self, err := os.Executable()
	if err != nil {
		return measurement{}, err
	}
	if err := ctx.Err(); err != nil {
		return measurement{}, err
	}
	// Not CommandContext: killing the stopwatch would leave the engine running.
	cmd := exec.Command(self, append([]string{stopwatchArg, f.stdout, strconv.FormatBool(f.piped), program}, f.args...)...)
	cmd.Dir = dir
	report, err := output(cmd)
	var m measurement
	_, unreadable := fmt.Sscan(report, &m.elapsed, &m.cpu, &m.peak)
	return m, cmp.Or(err, unreadable)
}

// serveStopwatch does the stopwatch's job and exits, if measure started this process.
func serveStopwatch() {
	if len(os.Args) < 5 || os.Args[1] != stopwatchArg {
		return
	}
	m, err := stopwatch(os.Args[2], os.Args[3] == "true", os.Args[4], os.Args[5:])
	fmt.Println(int64(m.elapsed), int64(m.cpu), m.peak)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func stopwatch(stdout string, piped bool, program string, args []string) (measurement, error) {
	if stdout == "" {
		stdout = os.DevNull
	}
	file, err := os.Create(stdout)
	if err != nil {
		return measurement{}, err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stdout, cmd.Stderr = file, os.Stderr
	if piped {
		cmd.Stdout = struct{ io.Writer }{file} // any writer but a file is given a pipe
	}
	start := time.Now()
	err = cmd.Run()
	elapsed := time.Since(start)
	state, err := cmd.ProcessState, errors.Join(err, file.Close())
	if state == nil {
		return measurement{}, err
	}
	return measurement{elapsed, state.UserTime() + state.SystemTime(), peakMemory(state)}, err
}
