package main

import (
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func TestOnlyTheTimeWithOneBusyGoroutineIsSerial(t *testing.T) {
	whole, serial, err := traced(func() error {
		time.Sleep(time.Millisecond)
		return nil
	})
	if err != nil || serial != whole || whole <= 0 {
		t.Errorf("one goroutine: %v of %v is serial, %v", serial, whole, err)
	}
	const together = 5 * time.Millisecond
	whole, serial, err = traced(func() error {
		var done atomic.Bool
		var other sync.WaitGroup
		other.Go(func() {
			for !done.Load() {
				runtime.Gosched()
			}
		})
		for start := time.Now(); time.Since(start) < together; {
			runtime.Gosched()
		}
		done.Store(true)
		other.Wait()
		return nil
	})
	if err != nil || whole-serial < together/2 || serial <= 0 {
		t.Errorf("two goroutines: %v of %v is serial, %v", serial, whole, err)
	}
}
