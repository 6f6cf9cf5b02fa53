package spill

import (
	"slices"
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

// The rows that wait to be packed are enough to give each partition a fair
// block, and few enough that one column of them stays in the cache.
const (
	batchesPerBlock  = 16 // at most
	batchesPerRun    = 64 // unless that leaves a block less than half a batch
	leastRunBytes    = 4 << 20
	runBytesPerBlock = 256 << 10
	bytesPerStripe   = 8
)

// Scatter copies rows into the blocks of partitions. It collects a run of
// rows, and then packs a block for each partition, a column at a time.
type Scatter struct {
	space  Workspace
	writer *Writer
	lists  []List

	run     vector.Batch
	stripes []stripe
	ends    []int32 // of each partition in rows
	rows    []int32
	filling []filling
	column  vector.Vector
}

// A stripe is neighbouring rows of a run that have one partition.
type stripe struct {
	number uint32
	rows   int32
}

type filling struct {
	number int
	rows   []int32 // nil for all
	block  Block
	packed []byte
}

// NewScatter returns a Scatter into some partitions.
func (w Workspace) NewScatter(partitions int) *Scatter {
	s := &Scatter{space: w, writer: w.NewWriter(w.Spilled)}
	s.Reopen(partitions)
	return s
}

// Reopen makes a closed Scatter as good as new, for rows with as many columns, and keeps its buffers.
func (s *Scatter) Reopen(partitions int) { s.lists = make([]List, partitions) }

// Add copies row i of a batch that is not lazy into partition numbers[i]. With one partition, numbers is not read.
func (s *Scatter) Add(b *vector.Batch, numbers []uint32) error {
	partitions := len(s.lists)
	s.run.Append(b, s.stripe(numbers))
	rows := max(min(batchesPerBlock*partitions, batchesPerRun)*s.space.BatchSize, partitions*s.space.BatchSize/2)
	// The other half of the memory is for the packed rows, and for spare room.
	bytes := min(s.space.Memory/2, max(leastRunBytes, partitions*runBytesPerBlock))
	if s.run.Len < rows && s.run.Size()+4*s.run.Len+bytesPerStripe*len(s.stripes) < bytes {
		return nil
	}
	return s.packRun()
}

// stripe orders a batch's rows by partition while they are in the cache, so
// that packing reads each line of the run once. It returns nil if they all have one.
func (s *Scatter) stripe(numbers []uint32) []int32 {
	if len(s.lists) == 1 {
		return nil
	}
	ends, rows := vector.Extend(s.ends[:0], len(s.lists)), vector.Resize(s.rows, len(numbers))
	s.ends, s.rows = ends, rows
	if len(numbers) > 0 && !slices.ContainsFunc(numbers, func(number uint32) bool { return number != numbers[0] }) {
		s.stripes = append(s.stripes, stripe{numbers[0], int32(len(numbers))})
		return nil
	}
	for _, number := range numbers {
		ends[number]++
	}
	var start int32
	for number, count := range ends {
		if ends[number], start = start, start+count; count > 0 {
			s.stripes = append(s.stripes, stripe{uint32(number), count})
		}
	}
	for row, number := range numbers {
		rows[ends[number]] = int32(row)
		ends[number]++
	}
	return rows
}

func (s *Scatter) packRun() error {
	if s.run.Len == 0 {
		return nil
	}
	s.divideRun()
	for _, column := range s.run.Columns {
		for i := range s.filling {
			f, part := &s.filling[i], column
			if f.rows != nil {
				s.column.Gather(column, f.rows)
				part = &s.column
			}
			f.packed = s.writer.packInto(&f.block, f.packed, part)
		}
	}
	s.run.Clear()
	s.stripes = s.stripes[:0]
	for i := range s.filling {
		f := &s.filling[i]
		if err := s.writer.place(&f.block, f.packed); err != nil {
			return err
		}
		s.lists[f.number] = append(s.lists[f.number], f.block)
		if cap(f.packed) > 2*(len(f.packed)+blockBytes) { // or each partition would keep room for the most that it ever had
			f.packed = nil
		}
	}
	return s.writer.flush()
}

// divideRun lists the rows of each partition that has any.
func (s *Scatter) divideRun() {
	if s.filling = s.filling[:0]; len(s.lists) == 1 {
		s.fill(0, nil, s.run.Len)
		return
	}
	ends, rows := vector.Extend(s.ends[:0], len(s.lists)), vector.Resize(s.rows, s.run.Len)
	s.ends, s.rows = ends, rows
	for _, stripe := range s.stripes {
		ends[stripe.number] += stripe.rows
	}
	var start int32
	for number, count := range ends {
		switch int(count) {
		case 0:
		case s.run.Len:
			s.fill(number, nil, s.run.Len)
			return
		default:
			s.fill(number, rows[start:start+count], int(count))
		}
		ends[number], start = start, start+count
	}
	row := 0
	for _, stripe := range s.stripes {
		vector.Sequence(rows[ends[stripe.number]:], row, row+int(stripe.rows))
		ends[stripe.number], row = ends[stripe.number]+stripe.rows, row+int(stripe.rows)
	}
}

func (s *Scatter) fill(number int, rows []int32, count int) {
	s.filling = slices.Grow(s.filling, 1)[:len(s.filling)+1]
	f := &s.filling[len(s.filling)-1]
	*f = filling{number: number, rows: rows, block: Block{rows: int32(count)}, packed: f.packed[:0]}
}

// Close returns the rows of each partition, in the order in which they were added.
func (s *Scatter) Close() ([]List, error) {
	defer s.writer.Close()
	return s.lists, s.packRun()
}
