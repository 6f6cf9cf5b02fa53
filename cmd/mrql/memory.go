package main

import (
	"errors"
	"math"
	"os"
	"runtime/debug"

	"github.com/dustin/go-humanize"

	"github.com/mrql/mrql/internal/system/heap"
)

// minMemory leaves room for the program itself, and catches a size written without its unit.
const minMemory = 32_000_000

func parseMemory(text string) (int64, error) {
	bytes, err := humanize.ParseBytes(text)
	if err != nil || bytes < minMemory || bytes > math.MaxInt64/2 {
		return 0, errors.New("it takes a size of at least 32MB, such as 500MB or 4GiB")
	}
	return int64(bytes), nil
}

// limitGarbage makes the collector keep the whole heap near the limit on what queries hold.
func limitGarbage(memory int64) {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(memory + memory/4 + heap.Ballast)
	}
}
