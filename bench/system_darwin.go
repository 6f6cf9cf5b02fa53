package main

import (
	"os"
	"syscall"
)

func peakMemory(state *os.ProcessState) int64 { return state.SysUsage().(*syscall.Rusage).Maxrss }

// hardware names the processor.
func hardware() string {
	model, err := syscall.Sysctl("machdep.cpu.brand_string")
	if err != nil {
		return "unknown processor"
	}
	return model
}
