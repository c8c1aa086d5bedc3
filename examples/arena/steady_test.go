package main

import (
	"io"
	"testing"

	"github.com/muster/muster/internal/testenv"
)

// Storage still grows when a frame is the busiest so far, which is too rare to
// show in the whole number that AllocsPerRun gives.
func TestASteadyFrameAllocatesNothing(t *testing.T) {
	if testenv.Race {
		t.Skip("the race detector allocates")
	}
	prefabs, err := loadPrefabs(options{}, io.Discard)
	must(t, err)
	g, err := newGame(prefabs, 1)
	must(t, err)
	must(t, g.deploy(1, 1000))
	step := func() { must(t, g.step()) }
	for range 300 {
		step()
	}
	if n := testing.AllocsPerRun(200, step); n != 0 {
		t.Errorf("%v allocations per frame", n)
	}
}
