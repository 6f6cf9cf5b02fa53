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

// IsOneBatch reports whether some rows are no more than a batch, which is held whatever the memory.
func IsOneBatch(rows, bytes, batchSize int) bool {
	return rows <= 1 || rows <= batchSize && bytes <= vector.BatchBytes
}

// The rows that wait to be packed are enough to give each partition a fair block, and little more.
const (
	batchesPerBlock  = 4  // at most, so that a block is packed and unpacked within the cache
	batchesPerRun    = 64 // unless that leaves a block less than half a batch
	firstRunBytes    = 1 << 20
	leastRunBytes    = 4 << 20
	runBytesPerBlock = 64 << 10
	bytesPerStripe   = 24
)

// Scatter copies rows into the blocks of partitions. It collects a run of
// batches, each ordered by partition, and then packs a block for each partition.
type Scatter struct {
	space  Workspace
	writer *Writer
	lists  []List
	packed int // bytes so far

	runs    []run // one for each set of columns
	ordered []stripe
	ends    []int32 // of each partition, in rows or in ordered
	rows    []int32
	column  vector.Vector
	ranges  []vector.Span
}

// A run is rows that wait to be packed.
type run struct {
	vector.Batch
	stripes []stripe
	has     []bool // rows of each partition
	used    int    // how many partitions it has rows of
}

func (r *run) add(s stripe) {
	r.has = vector.Extend(r.has, int(s.number)+1)
	r.used += int(vector.Bit(!r.has[s.number]))
	r.stripes, r.has[s.number] = append(r.stripes, s), true
}

// A stripe is neighbouring rows of a run that have one partition.
type stripe struct{ number, from, to int32 }

// NewScatter returns a Scatter into some partitions.
func (w Workspace) NewScatter(partitions int) *Scatter {
	s := &Scatter{space: w, writer: w.NewWriter(w.Spilled), runs: make([]run, 1)}
	s.Reopen(partitions)
	return s
}

// Reopen makes a closed Scatter as good as new, for rows with as many columns, and keeps its buffers.
func (s *Scatter) Reopen(partitions int) { s.lists = make([]List, partitions) }

// Interleave lets an empty Scatter take batches with several sets of columns.
// Those of set s must go to partitions whose number modulo sets is s.
func (s *Scatter) Interleave(sets int) { s.runs = vector.Extend(s.runs, sets) }

// Add copies row i of a batch that is not lazy into partition numbers[i]. With one partition, numbers is not read.
func (s *Scatter) Add(b *vector.Batch, numbers []uint32) error {
	if b.Len == 0 {
		return nil
	}
	if len(s.lists) == 1 {
		numbers = []uint32{0}
	}
	r := &s.runs[int(numbers[0])%len(s.runs)]
	if len(r.Columns) > 0 && len(r.Columns) != len(b.Columns) { // each block has its own columns
		if err := s.pack(r); err != nil {
			return err
		}
		r.Columns = nil
	}
	if b.Len == 1 && b.RangeSize(0, 1) >= vector.BatchBytes {
		return s.addLong(r, b, numbers[0])
	}
	r.Append(b, s.stripe(r, b.Len, numbers))
	rows := max(min(batchesPerBlock*r.used, batchesPerRun)*s.space.BatchSize, r.used*s.space.BatchSize/2)
	// The other half of the memory is for spare room, and for the block that is being packed.
	bytes := min(s.space.Memory/2/len(s.runs), max(leastRunBytes/len(s.runs), r.used*runBytesPerBlock))
	for bytes > firstRunBytes && bytes > s.packed/4 { // fresh memory costs a small shuffle more than small blocks do
		bytes /= 2
	}
	if r.Len >= rows || r.Size()+bytesPerStripe*len(r.stripes) >= bytes {
		return s.pack(r)
	}
	if block := batchesPerBlock * s.space.BatchSize; r.Len >= block && r.Len-b.Len < block { // so a run that stays small takes little room
		r.Expect(rows+s.space.BatchSize, bytes+r.Size())
	}
	return nil
}

// addLong packs one long row from where it lies, so that the run does not grow to its size.
func (s *Scatter) addLong(r *run, row *vector.Batch, number uint32) error {
	if err := s.pack(r); err != nil {
		return err
	}
	block, err := s.writer.Keep(row)
	s.lists[number] = append(s.lists[number], block)
	return err
}

// stripe notes the stripes of the next n rows, and returns the rows in that order, or nil if they are one stripe.
func (s *Scatter) stripe(r *run, n int, numbers []uint32) []int32 {
	base := int32(r.Len)
	if !slices.ContainsFunc(numbers, func(number uint32) bool { return number != numbers[0] }) {
		r.add(stripe{int32(numbers[0]), base, base + int32(n)})
		return nil
	}
	ends, rows := vector.Extend(s.ends[:0], len(s.lists)), vector.Resize(s.rows, n)
	s.ends, s.rows = ends, rows
	for _, number := range numbers {
		ends[number]++
	}
	var start int32
	for number, count := range ends {
		if ends[number], start = start, start+count; count > 0 {
			r.add(stripe{int32(number), base + start - count, base + start})
		}
	}
	for row, number := range numbers {
		rows[ends[number]] = int32(row)
		ends[number]++
	}
	return rows
}

func (s *Scatter) pack(r *run) error {
	defer r.Clear()
	s.packed += r.Size()
	s.orderStripes(r)
	var start int32
	for number, end := range s.ends {
		for start < end {
			block, stripes, err := s.keep(r, s.ordered[start:end])
			if err != nil {
				return err
			}
			s.lists[number], start = append(s.lists[number], block), start+int32(stripes)
		}
	}
	return s.writer.flush()
}

// orderStripes moves the stripes into ordered, by partition.
func (s *Scatter) orderStripes(r *run) {
	s.ends, s.ordered = vector.Extend(s.ends[:0], len(s.lists)), vector.Resize(s.ordered, len(r.stripes))
	for _, stripe := range r.stripes {
		s.ends[stripe.number]++
	}
	var start int32
	for number, count := range s.ends {
		s.ends[number], start = start, start+count
	}
	for _, stripe := range r.stripes {
		s.ordered[s.ends[stripe.number]] = stripe
		s.ends[stripe.number]++
	}
	r.stripes, r.has, r.used = r.stripes[:0], r.has[:0], 0
}

// keep makes a block of the first stripes, and returns how many it took.
func (s *Scatter) keep(r *run, stripes []stripe) (_ Block, taken int, _ error) {
	rows := 0
	s.ranges = s.ranges[:0]
	for _, stripe := range stripes {
		s.ranges = append(s.ranges, vector.Span{Start: uint32(stripe.from), End: uint32(stripe.to)})
		if rows += int(stripe.to - stripe.from); rows >= batchesPerBlock*s.space.BatchSize {
			break
		}
	}
	block, err := s.writer.add(rows, len(r.Columns), func(column int) *vector.Vector {
		all, v := r.Columns[column], &s.column
		if rows == r.Len {
			return all
		}
		v.GatherRanges(all, s.ranges)
		return v
	})
	return block, len(s.ranges), err
}

// Flush returns the rows of each partition since the last Flush, in the order in which they were added.
func (s *Scatter) Flush() ([]List, error) {
	defer s.Reopen(len(s.lists))
	for i := range s.runs {
		if err := s.pack(&s.runs[i]); err != nil {
			return s.lists, err
		}
	}
	return s.lists, nil
}

// Close is a last Flush.
func (s *Scatter) Close() ([]List, error) {
	defer s.writer.Close()
	return s.Flush()
}
