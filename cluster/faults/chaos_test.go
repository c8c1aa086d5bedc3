//go:build unix

package faults

import (
	"slices"
	"syscall"
	"testing"
	"time"
)

// The faults overlap: each begins without waiting for the cluster to get over the one before.
func TestChaos(t *testing.T) {
	eachSeed(t, "mixed", func(t *testing.T, seed uint64) {
		tr := startTrial(t, seed, settings{workers: 3, proxied: true})
		faults := chaosFaults(tr)
		if isLongForm() {
			faults = append(faults, faults...)
		}
		tr.random.Shuffle(len(faults), func(i, j int) { faults[i], faults[j] = faults[j], faults[i] })
		undo := func() {}
		for _, begin := range faults {
			next := begin(pick(tr.random, tr.members))
			time.Sleep(tr.lease/4 + time.Duration(tr.random.Int64N(int64(tr.lease))))
			undo()
			undo = next
		}
		undo()
		tr.finish()
	})
}

// chaosFaults returns functions that each begin a fault, and return the function that ends it.
func chaosFaults(tr *trial) (faults []func(*member) (undo func())) {
	add := func(name string, begin func(*member) func()) {
		faults = append(faults, func(m *member) func() {
			tr.locked(func() { tr.note("chaos: %s, %v", name, m) })
			return begin(m)
		})
	}
	replace := func(m *member) {
		if slices.Contains(tr.members, m) {
			tr.kill(m)
			tr.join(nil)
		}
	}
	add("kill", func(m *member) func() {
		replace(m)
		return func() {}
	})
	for range 3 {
		add("kill at a step, if it comes in time", func(m *member) func() {
			tr.arm(m, trap{pick(tr.random, steps), 1, syscall.SIGKILL})
			return func() { replace(m) }
		})
	}
	add("stop, and kill if that is slow", func(m *member) func() {
		m.tell(order{Stop: true})
		return func() { replace(m) }
	})
	for range 2 {
		add("freeze", func(m *member) func() {
			m.signal(syscall.SIGSTOP)
			return func() { m.signal(syscall.SIGCONT) }
		})
	}
	for _, state := range []linkState{stalled, dropped, deaf} {
		add(string(state), func(m *member) func() {
			m.proxy.set(state)
			return func() { m.proxy.set(open) }
		})
	}
	add("kill a node", func(*member) func() {
		nodes.processes[tr.random.IntN(nodeCount)].kill()
		return func() { tr.must(nodes.revive()) }
	})
	return faults
}
