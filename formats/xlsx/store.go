package xlsx

import (
	"cmp"
	"math"
	"sync/atomic"

	"github.com/mrql/mrql/formats/input"
	"github.com/mrql/mrql/internal/spill"
	"github.com/mrql/mrql/internal/system/tempfile"
)

// A store holds blocks of bytes. Beyond a few MB they go to disk, which costs no more than fresh memory does.
type store struct {
	blocks  *spill.Store
	writer  *spill.Writer
	spilled atomic.Int64
}

// newStore takes the query's memory, or 0 for no limit. It uses more of that if there can be no temporary file.
func newStore(memory int64, newFile func() (spill.File, error)) *store {
	budget := shareOf(memory, 32, 8<<20)
	if file, err := newFile(); err != nil {
		budget = shareOf(memory, 3, math.MaxInt64)
	} else {
		_ = file.Close() // it is empty
	}
	s := &store{blocks: spill.NewStore(spill.NewBudget(budget), newFile)}
	s.writer = s.blocks.NewWriter(&s.spilled)
	return s
}

func storeFor(file *input.File) *store { return newStore(file.Memory, filesIn(file.TempDir)) }

func filesIn(folder string) func() (spill.File, error) {
	return func() (spill.File, error) { return tempfile.Create(folder) }
}

// shareOf returns a part of the query's memory, up to some bytes.
func shareOf(memory, parts, most int64) int64 { return min(most, cmp.Or(memory, math.MaxInt64)/parts) }
