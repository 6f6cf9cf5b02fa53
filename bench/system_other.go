//go:build !linux && !darwin

package main

import "os"

// peakMemory is not measured here: Windows leaves it out of a finished process's usage.
func peakMemory(*os.ProcessState) int64 { return 0 }

func hardware() string { return "unknown processor" }
