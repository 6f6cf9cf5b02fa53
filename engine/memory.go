package engine

import (
	"math"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// workersAtAnyMemory may be asked for however little memory there is.
const workersAtAnyMemory = 4

// DefaultMemory returns half of what the process may use: the machine's memory, or its container's if that is less.
func DefaultMemory() int64 {
	limit := uint64(math.MaxInt64)
	for _, provider := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup} {
		if bytes, err := provider(); err == nil {
			limit = min(limit, bytes)
		}
	}
	return int64(limit / 2)
}
