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

// limitGarbage makes the collector keep the whole process within 1.5 times the limit on what queries hold.
func limitGarbage(memory int64) {
	const margin = 22_000_000 // without which a small limit would leave no room for the program's code
	if os.Getenv("GOMEMLIMIT") == "" {
		h := &heapLimit{usual: max(memory+memory/4-margin, minMemory) + heap.Ballast}
		h.set(h.usual)
	}
}

// A heapLimit sets the collector's limit after each cycle. Where what must be held comes near the usual limit,
// as a very large value may, it raises the limit, or the collector would take most of the time.
type heapLimit struct {
	usual    int64
	lastLive int64
}

func (h *heapLimit) adjust() {
	const leastRoom = 10 << 20 // of which stacks and the collector itself take half
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"}}
	metrics.Read(samples)
	live, scanned := int64(samples[0].Value.Uint64()), int64(samples[1].Value.Uint64())
	// What is allocated during a cycle counts as live, so the lesser of two counts is the truer.
	// The room follows the cost of a cycle, which is that of the bytes with pointers. Rows have none.
	needed := min(live, h.lastLive) + scanned/4 + leastRoom
	h.lastLive = live
	h.set(max(h.usual, needed))
}

// set sets the limit until the next cycle has ended.
func (h *heapLimit) set(limit int64) {
	debug.SetMemoryLimit(limit)
	runtime.AddCleanup(new([64]byte), (*heapLimit).adjust, h)
}
