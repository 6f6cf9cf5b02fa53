package main

import (
	"fmt"
	"os"
	"regexp"
	"syscall"
)

func peakMemory(state *os.ProcessState) int64 {
	return int64(state.SysUsage().(*syscall.Rusage).Maxrss) << 10 //nolint:unconvert // 32 bits wide on some processors
}

// hardware names the processor and the amount of memory.
func hardware() string {
	text := "unknown processor"
	if info, err := os.ReadFile("/proc/cpuinfo"); err == nil {
		if model := regexp.MustCompile(`model name\s*: (.*)`).FindSubmatch(info); model != nil {
			text = string(model[1])
		}
	}
	var system syscall.Sysinfo_t
	if syscall.Sysinfo(&system) == nil {
		text += fmt.Sprintf(", %.0f GiB", float64(system.Totalram)*float64(system.Unit)/(1<<30))
	}
	return text
}
