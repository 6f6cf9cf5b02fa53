package exec

import (
	"context"
	"math"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// WorkerPool limits how many workers compute at once, across queries.
//
//  1. A worker computes only while it has a slot.
//  2. It releases the slot for any wait that may not end: for a pipe, or for the reader
//     of the result. So a stalled query blocks no other.
//  3. While others wait to start, it keeps the slot for about one time slice.
//  4. A free slot goes to a worker that resumes its time slice before one that starts a new one.
//     Otherwise each batch of a result would wait for a whole time slice of another query.
//  5. Among those, a job that has run for less time passes one that has run for more, but only by so much.
//  6. A few more slots are kept for short jobs, one for each. So these need not wait
//     for a long job to yield, and however many they are, they cannot starve it.
//  7. Every acquire or resume is paired with a release, even after cancellation, which
//     may leave free below zero until then.
type WorkerPool struct {
	mu             sync.Mutex
	free, reserved int // the slots that nobody has: for any job, and for short ones

	resuming, starting waitQueue
}

// A waitQueue is the workers that wait for a slot, in the order of their turns.
type waitQueue struct {
	waiters []waiter
	length  atomic.Int64
}

type waiter struct {
	*account
	turn  time.Time
	ready chan struct{}
}

func (q *waitQueue) add(w waiter) {
	i := len(q.waiters)
	for i > 0 && q.waiters[i-1].turn.After(w.turn) {
		i--
	}
	q.waiters = slices.Insert(q.waiters, i, w)
	q.length.Add(1)
}

func (q *waitQueue) remove(i int) {
	q.waiters = slices.Delete(q.waiters, i, i+1)
	q.length.Add(-1)
}

// NewWorkerPool returns a pool with a slot for each of some workers.
func NewWorkerPool(workers int) *WorkerPool {
	return &WorkerPool{free: workers, reserved: 1 + workers/workersPerReservedSlot}
}

const (
	// timeSlice is how long a worker keeps a slot that others want. It then ends its task and
	// frees its hash tables. One whose task takes as long again yields in the middle of it.
	timeSlice = 50 * time.Millisecond
	// resumeDelay is the longest that a worker back from I/O waits for a slot.
	resumeDelay = time.Millisecond
	// longestLead is how much later a job may come than another, and still pass it.
	longestLead = time.Second

	workersPerReservedSlot = 8
	// A job is short until its workers have had slots for this long. It cannot fill much memory by then.
	shortJob = 25 * time.Millisecond
	// shortTimeSlice is how far a short job may get ahead of another that waits for its reserved slot.
	shortTimeSlice = 2 * time.Millisecond

	// goroutineTimeSlice is how long a worker keeps its thread. Go would preempt it only after 10 to 20 ms,
	// and while all threads have workers, the program's other goroutines would wait that long at each step.
	goroutineTimeSlice = 500 * time.Microsecond
)

// An account is one job's use of a pool, whose lock guards it. Its workers' slots are interchangeable.
type account struct {
	pool        *WorkerPool
	slots       int
	hasReserved atomic.Bool   // one of them is a reserved slot
	used        time.Duration // of all slots, up to since
	since       time.Time
}

// add changes the number of slots, and brings used up to date.
func (a *account) add(slots int) {
	now := time.Now()
	a.used += time.Duration(a.slots) * now.Sub(a.since)
	a.slots, a.since = a.slots+slots, now
}

// take gives the job a slot, if there is one for it.
func (a *account) take() bool {
	switch p := a.pool; {
	case p.free > 0:
		p.free--
	case p.reserved > 0 && a.mayReserve():
		p.reserved--
		a.hasReserved.Store(true)
	default:
		return false
	}
	a.add(1)
	return true
}

func (a *account) mayReserve() bool {
	if a.used < shortJob && a.slots > 0 {
		a.add(0)
	}
	return a.used < shortJob && !a.hasReserved.Load()
}

func (a *account) acquire(ctx context.Context) { a.wait(ctx, &a.pool.starting) }
func (a *account) resume(ctx context.Context)  { a.wait(ctx, &a.pool.resuming) }

// wait returns with a slot. Once ctx ends it takes one beyond the limit, so that the work can unwind.
func (a *account) wait(ctx context.Context, queue *waitQueue) {
	p := a.pool
	p.mu.Lock()
	if a.take() {
		p.mu.Unlock()
		return
	}
	ready := make(chan struct{})
	queue.add(waiter{a, time.Now().Add(min(a.used, longestLead)), ready})
	p.mu.Unlock()
	select {
	case <-ready:
	case <-ctx.Done():
		p.mu.Lock()
		defer p.mu.Unlock()
		if i := slices.IndexFunc(queue.waiters, func(w waiter) bool { return w.ready == ready }); i >= 0 {
			queue.remove(i)
			p.free--
			a.add(1)
		}
	}
}

func (a *account) release() {
	p := a.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	if a.add(-1); a.hasReserved.Swap(false) {
		p.reserved++
	} else {
		p.free++
	}
	for _, queue := range []*waitQueue{&p.resuming, &p.starting} {
		for i := 0; i < len(queue.waiters) && (p.free > 0 || p.reserved > 0); {
			if w := queue.waiters[i]; w.take() {
				close(w.ready)
				queue.remove(i)
			} else {
				i++
			}
		}
	}
}

// overstays reports whether the job has a reserved slot, but is no longer short or keeps a shorter one waiting.
func (a *account) overstays() bool {
	if !a.hasReserved.Load() {
		return false
	}
	p := a.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	a.add(0)
	isShorter := func(w waiter) bool { return w.used+shortTimeSlice < a.used && w.mayReserve() }
	return a.used >= shortJob || slices.ContainsFunc(p.resuming.waiters, isShorter) || slices.ContainsFunc(p.starting.waiters, isShorter)
}

// Borrow waits for one worker, and returns it with all others that are idle, until done is called.
func (p *WorkerPool) Borrow(ctx context.Context) (workers int, done func()) {
	return (&account{pool: p, used: shortJob}).borrow(ctx, math.MaxInt) // it never yields, so it gets no reserved slot
}

func (a *account) borrow(ctx context.Context, most int) (workers int, done func()) {
	a.acquire(ctx)
	p := a.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	idle := min(max(p.free, 0), most-1)
	p.free -= idle
	a.add(idle)
	return 1 + idle, func() {
		for range 1 + idle {
			a.release()
		}
	}
}

// withSlot does work that belongs to no task.
func (j *job) withSlot(work func() error) error {
	j.account.acquire(j.ctx)
	defer j.account.release()
	return catchPanic(work)
}

// withoutSlot returns a write that releases its caller's slot while it lasts.
func (j *job) withoutSlot(write func(*Chunk) error) func(*Chunk) error {
	return func(c *Chunk) error {
		j.account.release()
		defer j.account.resume(j.ctx)
		return write(c)
	}
}

// slotReleasingLock is the lock of a sync.Cond whose waiters release their slots.
type slotReleasingLock struct {
	ctx     context.Context
	account *account
	mu      *sync.Mutex
}

func (l slotReleasingLock) Unlock() { l.mu.Unlock(); l.account.release() }
func (l slotReleasingLock) Lock()   { l.account.resume(l.ctx); l.mu.Lock() }

// A slot is one worker's claim on the pool.
type slot struct {
	account        *account
	acquired       bool
	began, resumed time.Time // its time slice
	scheduled      time.Time // when Go last ran other goroutines in its place
}

// begin waits for a new time slice.
func (s *slot) begin(ctx context.Context) {
	s.account.acquire(ctx)
	now := time.Now()
	s.acquired, s.began, s.resumed, s.scheduled = true, now, now, now
}

func (s *slot) resume(ctx context.Context) {
	if !s.acquired {
		s.account.resume(ctx)
		s.acquired, s.resumed = true, time.Now()
	}
}

func (s *slot) release() {
	if s.acquired {
		s.acquired = false
		s.account.release()
	}
}

// expired reports whether others wait to start, and some time slices have passed.
func (s *slot) expired(count int) bool {
	return s.account.pool.starting.length.Load() > 0 && time.Since(s.began) > time.Duration(count)*timeSlice
}

func (s *slot) blocksResuming() bool {
	return s.account.pool.resuming.length.Load() > 0 && time.Since(s.resumed) > resumeDelay
}

// shareThread lets other goroutines run, if it is their turn.
func (s *slot) shareThread() {
	if time.Since(s.scheduled) > goroutineTimeSlice {
		runtime.Gosched()
		s.scheduled = time.Now()
	}
}
