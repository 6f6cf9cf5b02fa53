package main

import (
	"errors"
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"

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
		limit := memory + memory/4 + heap.Ballast
		debug.SetMemoryLimit(limit)
		runtime.AddCleanup(new([64]byte), keepRoom, limit)
	}
}

// keepRoom sets the collector's limit anew after each cycle. Where what must be held comes near
// the limit, as the list of very many files may, the collector would otherwise take most of the time.
func keepRoom(limit int64) {
	const runtimeSize = 8 << 20 // stacks, and the collector's own
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live := int64(sample[0].Value.Uint64())
	debug.SetMemoryLimit(max(limit, live+live/4+runtimeSize))
	runtime.AddCleanup(new([64]byte), keepRoom, limit)
}
