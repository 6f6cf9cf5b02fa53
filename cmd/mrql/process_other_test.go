//go:build !linux && !darwin

package main

// limitOpenFiles is needed only by tests that this system does not run.
func limitOpenFiles(string) {}
