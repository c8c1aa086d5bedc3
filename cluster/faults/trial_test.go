//go:build unix

package faults

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

type settings struct {
	workers           int
	lease, checkpoint time.Duration
	proxied           bool
}

// A trial is one cluster of workers. Its methods are for the test's goroutine.
type trial struct {
	*testing.T
	settings
	name    string
	seed    uint64
	random  *rand.Rand
	began   time.Time
	fence   *fenceWatch
	order   order
	started uint64
	members []*member // These are the workers that the test has not ended.

	mu     sync.Mutex // It guards the rest, and what the members have said.
	oracle oracle
	notes  []string
}

var trials atomic.Int64

// startTrial takes the first census, and returns once handovers flow.
func startTrial(t *testing.T, seed uint64, s settings) *trial {
	s.lease, s.checkpoint = cmp.Or(s.lease, time.Second), cmp.Or(s.checkpoint, 600*time.Millisecond)
	tr := &trial{
		T: t, settings: s, name: fmt.Sprint("trial", trials.Add(1)), seed: seed, began: time.Now(), oracle: newOracle(),
		random: rand.New(rand.NewPCG(seed, uint64(crc32.ChecksumIEEE([]byte(t.Name()))))),
	}
	tr.fence = watchFence(t, tr.name)
	t.Cleanup(tr.close)
	for range s.workers {
		tr.join(nil)
	}
	for _, c := range tr.census() {
		tr.order.Addressees = append(tr.order.Addressees, c.Walkers...)
		tr.locked(func() { tr.oracle.expect(c.Entities) })
	}
	if got, want := len(tr.order.Addressees), len(zones)*walkersPerZone; got != want {
		t.Fatalf("the first census has %d walkers, want %d", got, want)
	}
	tr.play()
	return tr
}

func (tr *trial) close() {
	for len(tr.members) > 0 {
		tr.kill(tr.members[0])
	}
	tr.fence.stop()
	tr.must(nodes.revive())
	nodes.drop(tr.name)
	if tr.Failed() || *showNotes {
		tr.Logf("what happened:\n%s", strings.Join(tr.notes[max(0, len(tr.notes)-200):], "\n"))
	}
}

func (tr *trial) must(err error) {
	if tr.Helper(); err != nil {
		tr.Fatal(err)
	}
}

func (tr *trial) locked(f func()) {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	f()
}

// note keeps a line for a test that fails. The caller holds the lock.
func (tr *trial) note(format string, a ...any) {
	if line := fmt.Sprintf(format, a...); len(tr.notes) == 0 || !strings.HasSuffix(tr.notes[len(tr.notes)-1], line) {
		tr.notes = append(tr.notes, fmt.Sprintf("%7.3f %s", time.Since(tr.began).Seconds(), line))
	}
}

// await calls a condition with the lock held, until it is true.
func (tr *trial) await(what string, condition func() bool) {
	tr.Helper()
	tr.locked(func() { tr.note("waiting until %s", what) })
	tr.must(poll(func() (err error) {
		for _, m := range tr.members {
			if m.hasEnded() && !m.wasKilled() && !m.cmd.ProcessState.Success() {
				tr.Fatalf("%v has ended by itself: %v", m, m.cmd.ProcessState)
			}
		}
		tr.locked(func() {
			if !condition() {
				err = errors.New("gave up waiting until " + what)
			}
		})
		return err
	}))
}

func (tr *trial) tellAll() {
	for _, m := range tr.members {
		m.tell(tr.order)
	}
}

// play sets the game going, and waits until each zone has had some arrivals.
func (tr *trial) play() {
	tr.Helper()
	tr.order.Play = true
	tr.tellAll()
	var before map[string]int
	tr.locked(func() { before = maps.Clone(tr.oracle.arrivals) })
	tr.await("handovers flow", func() bool {
		return !slices.ContainsFunc(zones, func(zone string) bool { return tr.oracle.arrivals[zone] < before[zone]+2 })
	})
}

// areSharedBy reports whether some workers run each zone once, and will not move any.
func areSharedBy(members []*member) bool {
	var all []string
	for _, m := range members {
		n := len(m.tenancies)
		if n < len(zones)/len(members) || n > (len(zones)+len(members)-1)/len(members) {
			return false
		}
		for _, t := range m.tenancies {
			if !t.hasBegun || slices.Contains(all, t.zone) {
				return false
			}
			all = append(all, t.zone)
		}
	}
	return len(all) == len(zones)
}

func (tr *trial) others(m *member) []*member {
	return slices.DeleteFunc(slices.Clone(tr.members), func(other *member) bool { return other == m })
}

// outlast waits until the others have taken a worker's zones, and have played on. Then it calls
// release. The worker must find that it has lost its leases, stop its zones, and get some again.
func (tr *trial) outlast(m *member, release func()) {
	tr.Helper()
	tr.await("the others have its zones", func() bool { return areSharedBy(tr.others(m)) })
	tr.play()
	var stale []uint64
	tr.locked(func() { stale = slices.Collect(maps.Keys(m.tenancies)) })
	release()
	tr.await("its zones have stopped", func() bool {
		return !slices.ContainsFunc(stale, func(id uint64) bool { return m.tenancies[id] != nil })
	})
	tr.await("it has reported ErrLeaseLost", func() bool { return m.leasesLost > 0 })
	tr.await("it has zones again", func() bool { return areSharedBy(tr.members) })
}

// finish shows that the game goes on, and takes the last census.
func (tr *trial) finish() {
	tr.Helper()
	tr.play()
	tr.census()
}
