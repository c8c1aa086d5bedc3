// Package calls times the calls that a frame makes once for each entity. Each is
// made for n entities in random order, beside one Get by handle for the same.
package calls

import (
	"slices"

	"github.com/muster/muster/bench/internal/suite"
)

// A call is one benchmark.
type call struct {
	name string
	// setup, if not nil, prepares a new crowd.
	setup func(*crowd)
	// run holds the whole timed loop, so that the call inlines into it as it would
	// in a game. It returns for how many entities the call did what was expected.
	run func(*crowd) int
}

var all = slices.Concat(componentCalls, entityCalls, linkCalls, viewCalls, systemCalls)

// Workloads returns a workload for each call. Its Plain is a Get by handle.
func Workloads() []suite.Workload {
	workloads := make([]suite.Workload, len(all))
	for i, c := range all {
		workloads[i] = suite.Workload{Name: c.name, Make: c.trial, Plain: call{run: getByHandle}.trial}
	}
	return workloads
}

func (c call) trial(n int) suite.Trial {
	crowd := newCrowd(n)
	if c.setup != nil {
		c.setup(crowd)
	}
	return suite.Trial{Before: crowd.before, Run: func() { suite.Sink = float64(c.run(crowd)) }}
}
