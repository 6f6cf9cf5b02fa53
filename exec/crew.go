package exec

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// Crew is the workers that concurrent jobs share, as seats. A worker computes
// only while it has a seat, and gives it up for any wait that has no sure end:
// for a pipe, or for whoever takes the result. Seats go to those who have waited longest.
type Crew struct {
	mu      sync.Mutex
	free    int
	queue   []chan struct{}
	waiting atomic.Int64 // the length of queue
}

// NewCrew returns a crew of some workers.
func NewCrew(workers int) *Crew { return &Crew{free: workers} }

// turn is how long a worker keeps a seat that others want. It then ends its task and
// lets go of its tables. One whose task takes as long again moves over in the middle.
const turn = 50 * time.Millisecond

// take waits for a seat. Once ctx ends it takes one that is not there, so that the work can unwind.
func (c *Crew) take(ctx context.Context) {
	c.mu.Lock()
	if c.free > 0 {
		c.free--
		c.mu.Unlock()
		return
	}
	seat := make(chan struct{})
	c.queue = append(c.queue, seat)
	c.waiting.Add(1)
	c.mu.Unlock()
	select {
	case <-seat:
	case <-ctx.Done():
		c.mu.Lock()
		defer c.mu.Unlock()
		if i := slices.Index(c.queue, seat); i >= 0 {
			c.queue, c.free = slices.Delete(c.queue, i, i+1), c.free-1
			c.waiting.Add(-1)
		}
	}
}

func (c *Crew) give() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.free < 0 || len(c.queue) == 0 {
		c.free++
		return
	}
	close(c.queue[0])
	c.queue = c.queue[1:]
	c.waiting.Add(-1)
}

// Borrow waits for one worker, and returns it with all others that are idle, until done is called.
func (c *Crew) Borrow(ctx context.Context) (workers int, done func()) {
	c.take(ctx)
	c.mu.Lock()
	defer c.mu.Unlock()
	idle := max(c.free, 0)
	c.free -= idle
	return 1 + idle, func() {
		for range 1 + idle {
			c.give()
		}
	}
}

// seated does work that belongs to no worker.
func (j *job) seated(work func() error) error {
	j.Crew.take(j.ctx)
	defer j.Crew.give()
	return safely(work)
}

// unseated returns a write that frees its caller's seat while it lasts.
func (j *job) unseated(write func(*Chunk) error) func(*Chunk) error {
	return func(c *Chunk) error {
		j.Crew.give()
		defer j.Crew.take(j.ctx)
		return write(c)
	}
}

// restingLock is the lock of a sync.Cond whose waiters free their seats.
type restingLock struct {
	ctx  context.Context
	crew *Crew
	mu   *sync.Mutex
}

func (l restingLock) Unlock() { l.mu.Unlock(); l.crew.give() }
func (l restingLock) Lock()   { l.crew.take(l.ctx); l.mu.Lock() }

// A seat is one worker's hold on its crew.
type seat struct {
	crew  *Crew
	taken bool
	since time.Time
}

func (s *seat) take(ctx context.Context) {
	if !s.taken {
		s.crew.take(ctx)
		s.taken, s.since = true, time.Now()
	}
}

func (s *seat) give() {
	if s.taken {
		s.taken = false
		s.crew.give()
	}
}

// overstays reports whether others wait, and the seat has been held for some turns.
func (s *seat) overstays(turns time.Duration) bool {
	return s.crew.waiting.Load() > 0 && time.Since(s.since) > turns*turn
}
