//go:build unix

package faults

import (
	"fmt"
	"testing"
	"time"
)

func (tr *trial) logLeader() int {
	tr.Helper()
	leader, err := nodes.leader(logStream(tr.name))
	tr.must(err)
	return leader
}

// restartNodes kills some nodes. If a majority is left, handovers must flow before they are back.
func (tr *trial) restartNodes(indexes ...int) {
	tr.Helper()
	for _, i := range indexes {
		nodes.processes[i].kill()
	}
	tr.locked(func() { tr.note("the nodes %v are dead", indexes) })
	if len(indexes) == 1 {
		tr.play() // These may have been on their way already.
		tr.play()
	}
	tr.must(nodes.revive())
	tr.logLeader()
	tr.play()
}

func TestKillBrokerNodes(t *testing.T) {
	run := func(name string, choose func(leader int) []int) {
		eachSeed(t, name, func(t *testing.T, seed uint64) {
			tr := startTrial(t, seed, settings{workers: 3, lease: 5 * time.Second})
			tr.restartNodes(choose(tr.logLeader())...)
			tr.finish()
			tr.locked(func() {
				t.Logf("nothing arrived for %v, and the slowest handover took %v",
					tr.oracle.silence.Round(time.Millisecond), tr.oracle.slowest.Round(time.Millisecond))
			})
		})
	}
	run("leader", func(leader int) []int { return []int{leader} })
	if isLongForm() {
		for i := 1; i < nodeCount; i++ {
			run(fmt.Sprint("follower", i), func(leader int) []int { return []int{(leader + i) % nodeCount} })
		}
		run("all", func(int) []int { return []int{0, 1, 2} })
	}
}
