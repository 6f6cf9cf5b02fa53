// Package heap readies the heap of a command for a short run, as a side effect of being imported.
// It has few imports, so that this comes before the init functions of larger packages allocate.
package heap

import (
	"runtime"
	"runtime/debug"
	"syscall"
)

// Ballast is the size of a slice that is never touched, and so takes no memory. The collector counts it, and skips
// the many cycles that it would run while the heap is small.
const Ballast = 6 << 20

var ballast []byte //nolint:unused // only the collector reads it

func init() {
	if setting, _ := syscall.Getenv("GOGC"); setting != "" {
		return
	}
	const firstCycle = 22 << 20 // the heap, beside the ballast, at which it is due
	const leastHeap = 4 << 20   // at which the runtime has it, if the percentage is 100
	usual := debug.SetGCPercent(100 * (firstCycle + Ballast) / leastHeap)
	ballast = make([]byte, Ballast)
	runtime.AddCleanup(new([64]byte), func(usual int) { debug.SetGCPercent(usual) }, usual)
}
