package format

import (
	"runtime"
	"strings"
	"testing"

	"github.com/mrql/mrql/formats/input"
)

func TestFootersBeyondTheBudgetAreReadAgain(t *testing.T) {
	var footers Footers[[64]int]
	budget, reads := input.NewBudget(8*1000), [2]int{}
	get := func(file int) *[64]int {
		footer, _ := footers.Get(file, 2, budget, func() (*[64]int, int, error) {
			reads[file]++
			return &[64]int{file}, 600, nil
		})
		return footer
	}
	get(0)
	if inUse := get(1); get(1) != inUse || reads != [2]int{1, 1} {
		t.Errorf("a footer in use is not shared: %v", reads)
	}
	runtime.GC()
	if get(0)[0] != 0 || get(1)[0] != 1 || reads != [2]int{1, 2} || budget.Held() != 600 {
		t.Errorf("the reads are %v, and %d bytes are held", reads, budget.Held())
	}
}

func TestALongListOfFilesNamesTheMemoryThatHoldsIt(t *testing.T) {
	fill := func(memory int64) error {
		budget := input.NewBudget(memory)
		err := budget.AddFiles(40_000)
		for i := 0; i < 40_000 && err == nil; i++ {
			err = budget.Charge(800)
		}
		return err
	}
	if err := fill(100e6); err == nil || !strings.Contains(err.Error(), "40000 files needs at least --memory 169MB") {
		t.Errorf("got %v", err)
	}
	if err := fill(169e6); err != nil {
		t.Error(err)
	}
}
