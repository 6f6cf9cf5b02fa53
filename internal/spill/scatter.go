package spill

import (
	"sync/atomic"

	"github.com/mrql/mrql/vector"
)

// Workspace is what one worker may use to hold rows that it cannot yet pass on.
type Workspace struct {
	*Store
	Memory    int // bytes, besides the store's
	BatchSize int
	Spilled   *atomic.Int64
}

// A block is sealed at this size, so that rows are not copied again as a partition grows.
const (
	batchesPerBlock     = 2
	batchesPerLoneBlock = 16 // where only one is filled at a time
	maxBlockBytes       = 4 << 20
)

// Scatter copies rows into the blocks of partitions.
type Scatter struct {
	writer                *Writer
	lists                 []List
	open                  []*vector.Batch
	blockRows, blockBytes int
	held, memory          int // bytes in the open blocks, and the most that may be

	ends []int32 // of each partition in rows
	rows []int32
}

// NewScatter returns a Scatter into some partitions.
func (w Workspace) NewScatter(partitions int) *Scatter {
	s := &Scatter{
		writer: w.NewWriter(w.Spilled), lists: make([]List, partitions), open: make([]*vector.Batch, partitions),
		blockRows: batchesPerBlock * w.BatchSize, memory: w.Memory,
	}
	// Of very many partitions, few are likely to be filling at once.
	s.blockBytes = min(w.Memory/2/min(partitions, 1024), maxBlockBytes)
	if partitions == 1 {
		s.blockRows = batchesPerLoneBlock * w.BatchSize
	}
	return s
}

// Add copies row i of a batch that is not lazy into partition numbers[i]. With one partition, numbers is not read.
func (s *Scatter) Add(b *vector.Batch, numbers []uint32) error {
	if len(s.open) == 1 {
		return s.addRows(0, b, nil)
	}
	ends, rows := vector.Extend(s.ends[:0], len(s.open)), vector.Resize(s.rows, b.Len)
	s.ends, s.rows = ends, rows
	for _, number := range numbers {
		ends[number]++
	}
	var start int32
	for number, count := range ends {
		ends[number], start = start, start+count
	}
	for row, number := range numbers {
		rows[ends[number]] = int32(row)
		ends[number]++
	}
	start = 0
	for number, end := range ends {
		if end > start {
			if err := s.addRows(number, b, rows[start:end]); err != nil {
				return err
			}
		}
		start = end
	}
	if s.held += b.Size(); s.held > s.memory {
		return s.sealAll()
	}
	return nil
}

func (s *Scatter) addRows(number int, b *vector.Batch, rows []int32) error {
	if s.open[number] == nil {
		s.open[number] = new(vector.Batch)
	}
	block := s.open[number]
	if block.Append(b, rows); block.Len < s.blockRows && block.Size() < s.blockBytes {
		return nil
	}
	spilled, err := s.seal(number)
	if spilled {
		block.Clear()
		s.open[number] = block
	} else {
		s.open[number] = emptyLike(block)
	}
	return err
}

// emptyLike returns a batch with room for a little more than a full one holds.
func emptyLike(full *vector.Batch) *vector.Batch {
	block := &vector.Batch{Columns: make([]*vector.Vector, len(full.Columns))}
	for i, column := range full.Columns {
		block.Columns[i] = vector.New(column.Type, 0)
		block.Columns[i].Grow(full.Len+full.Len/16, len(column.Data)+len(column.Data)/16)
	}
	return block
}

func (s *Scatter) seal(number int) (spilled bool, _ error) {
	block, spilled, err := s.writer.Keep(s.open[number])
	s.lists[number], s.open[number], s.held = append(s.lists[number], block), nil, s.held-block.size
	return spilled, err
}

func (s *Scatter) sealAll() error {
	for number, block := range s.open {
		if block == nil || block.Len == 0 {
			s.open[number] = nil
		} else if _, err := s.seal(number); err != nil {
			return err
		}
	}
	return nil
}

// Close returns the rows of each partition, in the order in which they were added.
func (s *Scatter) Close() ([]List, error) {
	defer s.writer.Close()
	return s.lists, s.sealAll()
}
