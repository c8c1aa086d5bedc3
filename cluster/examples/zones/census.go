package main

import (
	"errors"
	"maps"
	"time"

	"github.com/muster/muster/registry"
)

// A census has how many zones each id is in.
type census map[registry.Entity]int

// takeCensus stops the game, and counts until all the zones give the same answer twice running.
// It knows nothing of what the answer should be.
func takeCensus(workers fleet) (census, error) {
	var before census
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(10 * tick) {
		zones, err := workers.ask(order{Census: true})
		if err != nil {
			return nil, err
		}
		now := census{}
		for _, z := range zones {
			for _, e := range z.IDs {
				now[e]++
			}
		}
		if !workers.areSettled(zones) {
			now = nil
		} else if before != nil && maps.Equal(before, now) {
			return now, nil
		}
		before = now
	}
	return nil, errors.New("the zones did not come to rest in two minutes")
}

// areSettled reports whether each zone runs once, has nothing left to send, and will not be moved.
func (all fleet) areSettled(zones []zoneStatus) bool {
	names, total := map[string]bool{}, len(grid.Zones())
	for _, z := range zones {
		names[z.Name] = true
		if z.Stats.QueuedBytes > 0 {
			return false
		}
	}
	for _, p := range all {
		if n := len(p.last.Zones); n < total/len(all) || n > (total+len(all)-1)/len(all) {
			return false
		}
	}
	return len(zones) == total && len(names) == total
}

// compare counts an id that was never made as a duplicate.
func (c census) compare(first census) (lost, duplicated int) {
	for e := range first {
		if c[e] == 0 {
			lost++
		}
	}
	for e, n := range c {
		duplicated += n - min(first[e], 1)
	}
	return lost, duplicated
}
