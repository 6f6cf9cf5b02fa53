package exec

import (
	"context"
	"runtime"
	"testing"
	"time"
)

func TestACancelledWaitLeavesTheSlotsAsTheyWere(t *testing.T) {
	pool := NewWorkerPool(2)
	workers, done := pool.Borrow(t.Context())
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	long := &account{pool: pool, used: shortJob}
	long.acquire(cancelled)
	done()
	long.release()
	if again, _ := pool.Borrow(t.Context()); workers != 2 || again != 2 || pool.starting.length.Load() != 0 {
		t.Errorf("borrowed %d workers and then %d, with %d waiting", workers, again, pool.starting.length.Load())
	}
}

func TestShortJobsHaveSlotsOfTheirOwn(t *testing.T) {
	pool := NewWorkerPool(1)
	const anyTime = -time.Hour // keeps a job short, however slow the machine
	long, short, shorter := &account{pool: pool, used: shortJob}, &account{pool: pool, used: anyTime}, &account{pool: pool, used: 2 * anyTime}
	if !long.take() || long.take() || !short.take() || short.take() || shorter.take() || short.overstays() {
		t.Fatal("a long job must get the one worker, and one short job the reserved slot")
	}
	longGot, shorterGot := queued(t, long), queued(t, shorter)
	if !short.overstays() {
		t.Error("a short job keeps a shorter one waiting")
	}
	short.release()
	<-shorterGot
	if shorter.used = shortJob; !shorter.overstays() {
		t.Error("a job that has become long keeps the reserved slot")
	}
	if shorter.release(); pool.starting.length.Load() != 1 {
		t.Error("a long job got the reserved slot")
	}
	long.release()
	<-longGot
}

func TestAJobPassesOnlyThoseThatCameShortlyBefore(t *testing.T) {
	pool := NewWorkerPool(1)
	_, done := pool.Borrow(t.Context())
	old, recent, fresh := &account{pool: pool, used: time.Hour}, &account{pool: pool, used: time.Hour}, &account{pool: pool, used: shortJob}
	oldGot, recentGot := queued(t, old), queued(t, recent)
	pool.starting.waiters[0].turn = pool.starting.waiters[0].turn.Add(-longestLead)
	pool.starting.waiters[1].turn = pool.starting.waiters[1].turn.Add(time.Hour) // as if no time passed until the next comes
	freshGot := queued(t, fresh)
	done()
	<-oldGot
	old.release()
	<-freshGot
	fresh.release()
	<-recentGot
}

// queued returns once a worker of a job waits for a slot. The channel is closed when it has one.
func queued(t *testing.T, a *account) <-chan struct{} {
	got, before := make(chan struct{}), a.pool.starting.length.Load()
	go func() {
		a.acquire(t.Context())
		close(got)
	}()
	for a.pool.starting.length.Load() == before {
		runtime.Gosched()
	}
	return got
}

func TestWhatOneJobReservesShrinksTheSharesOfOthers(t *testing.T) {
	const limit = 48 << 20
	options := Options{Memory: NewMemory(limit+2*WorkerBytes, 2, ""), Workers: 2}
	first, second := &job{Options: options}, &job{Options: options}
	alone := second.sharesNow()
	first.reserve(limit / 6)
	if first.sharesNow() != alone || first.underPressure() {
		t.Error("a job is held back by its own rows")
	}
	if got := second.sharesNow(); got.reducer != alone.reducer/2 || second.underPressure() {
		t.Errorf("with a sixth of the memory taken, the shares are %+v, and alone %+v", got, alone)
	}
	if first.reserve(limit); second.sharesNow().reducer == 0 || !second.underPressure() || first.underPressure() {
		t.Error("with all the memory taken, another job must be held back and still make progress")
	}
}
