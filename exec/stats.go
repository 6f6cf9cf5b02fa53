package exec

import (
	"fmt"
	"sync/atomic"
	"time"

	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/plan"
)

// Stats says what one stage did.
type Stats struct {
	*operators.Counters
	busy atomic.Int64 // nanoseconds, summed over workers

	partitions    int
	rows, largest int // in all partitions, and in the fullest
}

// NewStats returns the Stats of each stage of a plan, which fill in its Counters.
func NewStats(p *plan.Plan) []*Stats {
	all := make([]*Stats, len(p.Stages))
	for i, stage := range p.Stages {
		all[i] = &Stats{Counters: &stage.Counters}
	}
	return all
}

// Counts are the values of a Stats at one time, as a task of a cluster reports them.
type Counts []int64

// Counts returns the present values.
func (s *Stats) Counts() (counts Counts) {
	for _, number := range s.numbers() {
		counts = append(counts, number.Load())
	}
	return counts
}

// Add adds what a task of a cluster did, or with a sign of -1 takes it away again.
func (s *Stats) Add(task Counts, sign int) {
	for i, number := range s.numbers() {
		number.Add(int64(sign) * task[i])
	}
}

// BytesRead returns the value of that counter.
func (c Counts) BytesRead() int64 { return c[0] }

func (s *Stats) numbers() []*atomic.Int64 {
	return []*atomic.Int64{
		&s.BytesRead, &s.MapInputRecords, &s.MapOutputRecords, &s.CombineInputRecords, &s.CombineOutputRecords, &s.ReduceInputGroups,
		&s.ReduceInputRecords, &s.ReduceOutputRecords, &s.ShuffledBytes, &s.SpilledBytes, &s.busy,
	}
}

// time counts the time until stop is called as the stage's.
func (s *Stats) time() (stop func()) {
	start := time.Now()
	return func() { s.busy.Add(int64(time.Since(start))) }
}

// Shuffled records the rows that each partition of a shuffle got.
func (s *Stats) Shuffled(rows []int) {
	s.partitions, s.rows, s.largest = len(rows), 0, 0
	for _, n := range rows {
		s.rows, s.largest = s.rows+n, max(s.largest, n)
	}
}

// measure records the size of a shuffle, and returns its rows.
func (s *Stats) measure(partitions []partition) int {
	rows := make([]int, len(partitions))
	for i, p := range partitions {
		rows[i] = p.rows()
		s.ShuffledBytes.Add(int64(p[0].Size() + p[1].Size()))
	}
	s.Shuffled(rows)
	return s.rows
}

// Lines describes the stage's work under the names of Hadoop's counters.
func (s *Stats) Lines() []plan.Line {
	text := fmt.Sprintf("Bytes read=%d\nMap input records=%d\nMap output records=%d",
		s.BytesRead.Load(), s.MapInputRecords.Load(), s.MapOutputRecords.Load())
	if reused, mapped := s.SplitsReused.Load(), s.SplitsMapped.Load(); reused+mapped > 0 {
		text = fmt.Sprintf("Splits reused=%d of %d\n", reused, reused+mapped) + text
	}
	busy := plan.Line{Label: "time", Text: fmt.Sprintf("%.3f s, summed over workers", time.Duration(s.busy.Load()).Seconds())}
	if s.partitions == 0 && s.ReduceInputRecords.Load() == 0 {
		if spilled := s.SpilledBytes.Load(); spilled > 0 { // by a limit, or a stage with several readers
			text += fmt.Sprintf("\nSpilled bytes=%d", spilled)
		}
		return []plan.Line{{Label: "counters", Text: text}, busy}
	}
	text += fmt.Sprintf("\nCombine input records=%d\nCombine output records=%d",
		s.CombineInputRecords.Load(), s.CombineOutputRecords.Load())
	text += fmt.Sprintf("\nReduce input groups=%d\nReduce input records=%d\nReduce output records=%d",
		s.ReduceInputGroups.Load(), s.ReduceInputRecords.Load(), s.ReduceOutputRecords.Load())
	text += fmt.Sprintf("\nShuffled bytes=%d\nSpilled bytes=%d", s.ShuffledBytes.Load(), s.SpilledBytes.Load())
	skew := "no rows"
	if s.partitions == 0 {
		skew = "that of its input, which it has not shuffled again"
	} else if s.partitions == 1 {
		skew = "none, with one partition"
	} else if s.rows > 0 {
		skew = fmt.Sprintf("%.2f (the largest of %d partitions has %d of %d rows)",
			float64(s.largest)*float64(s.partitions)/float64(s.rows), s.partitions, s.largest, s.rows)
	}
	return []plan.Line{{Label: "counters", Text: text}, {Label: "skew", Text: skew}, busy}
}
