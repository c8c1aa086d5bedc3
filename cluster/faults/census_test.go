//go:build unix

package faults

import (
	"maps"
	"slices"
	"strings"
	"time"
)

// census brings the game to rest, and fails the test unless the oracle agrees with the zones.
// They must give the same counts three times running, since they do not count at one instant.
// A count that is wrong is given time to change: what it lacks may still be in an inbox.
func (tr *trial) census() map[string]*count {
	tr.Helper()
	tr.order.Play = false
	var before map[string]*count
	deadline, changed, repeats := time.Now().Add(patience), time.Now(), 0
	for {
		counts := tr.countZones()
		if repeats++; !maps.EqualFunc(before, counts, areAlike) {
			before, changed, repeats = counts, time.Now(), 1
		}
		var problems []string
		tr.locked(func() { problems = tr.oracle.check(counts) })
		if problems == nil && repeats >= 3 {
			break
		}
		if time.Since(changed) > patience/2 || time.Now().After(deadline) {
			tr.Fatalf("the census has not changed for %v, and has %d problems:\n%s",
				time.Since(changed).Round(time.Second), len(problems), strings.Join(problems[:min(len(problems), 20)], "\n"))
		}
	}
	tr.must(tr.fence.catchUp())
	return before
}

func areAlike(a, b *count) bool {
	return a.IsBusy == b.IsBusy && slices.Equal(a.Entities, b.Entities) && slices.Equal(a.Receipts, b.Receipts)
}

func (tr *trial) countZones() map[string]*count {
	tr.Helper()
	tr.order.Census++
	tr.tellAll()
	counts := map[string]*count{}
	tr.await("each zone runs once, and has counted", func() bool {
		clear(counts)
		for _, m := range tr.members {
			for _, t := range m.tenancies {
				if t.count != nil && t.count.Census == tr.order.Census {
					counts[t.zone] = t.count
				}
			}
		}
		return len(counts) == len(zones) && areSharedBy(tr.members)
	})
	return counts
}
