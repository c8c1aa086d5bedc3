package ranges_test

import (
	"slices"
	"testing"

	"github.com/muster/muster/kit/internal/ranges"
)

type tally []int

func (t tally) DoRange(first, end int) {
	for i := first; i < end; i++ {
		t[i]++
	}
}

func TestEachItemIsDoneOnce(t *testing.T) {
	var r ranges.Runner
	for _, count := range []int{0, 1, 2, 999} {
		done, runs := make(tally, count), 0
		for _, cost := range []int{0, 1e5, 1e6, 1e9} {
			for workers := range 4 {
				r.Run(workers, count, cost, done)
				runs++
			}
		}
		if !slices.Equal(done, slices.Repeat(tally{runs}, count)) {
			t.Errorf("%d runs gave %v", runs, done)
		}
	}
}

func TestAPanicReachesTheCaller(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("the panic was lost")
		}
	}()
	new(ranges.Runner).Run(2, 100, 1e9, make(tally, 50))
}
