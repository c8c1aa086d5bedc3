// Package lease shares zones out among workers, through a key-value bucket.
//
//	worker.ID    a Member, which its worker rewrites four times in each lease time
//	zone.NAME    the ID of the worker that holds it, or nothing
//
// A zone's lease is those two keys together, so the traffic follows the workers and not the
// zones. Whoever sees a worker's key stand still for long enough deletes it, expecting its last
// revision. That frees all its zones, and makes its next rewrite fail. No key expires by itself,
// and no clocks are compared. Safety does not rest on the timing: the journal has its own fence.
package lease

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/muster/muster/cluster/internal/broker"
)

const workerPrefix, zonePrefix = "worker.", "zone."

// A Member is what a worker says of itself.
type Member struct {
	Lease    time.Duration
	URL      string   `json:",omitempty"` // Players reach it here.
	Leaving  bool     `json:",omitempty"`
	Declines []string `json:",omitempty"` // It cannot host these zones. They are sorted.
	Unsaved  []string `json:",omitempty"` // It holds these, and cannot save them.
}

func (m *Member) accepts(zone string) bool {
	_, declined := slices.BinarySearch(m.Declines, zone)
	return !m.Leaving && !declined
}

type member struct {
	Member
	revision uint64
	seen     time.Time
}

// isOverdue reports whether the worker has missed a renewal, and so may be dead.
func (m *member) isOverdue(now time.Time) bool {
	return now.Sub(m.seen) > share(m.Lease, 1.5*renewEvery)
}

type holding struct {
	worker   string
	revision uint64
}

// A table is the bucket as one worker last saw it.
type table struct {
	members map[string]*member
	zones   map[string]holding
}

func newTable() *table { return &table{map[string]*member{}, map[string]holding{}} }

// put takes a key's value. One that is not understood is left out.
func (t *table) put(key string, value []byte, deleted bool, revision uint64, now time.Time) {
	if id, ok := strings.CutPrefix(key, workerPrefix); ok {
		m := &member{revision: revision, seen: now}
		if deleted || json.Unmarshal(value, &m.Member) != nil {
			delete(t.members, id)
		} else if old := t.members[id]; old == nil || old.revision < revision {
			t.members[id] = m
		}
	} else if token, ok := strings.CutPrefix(key, zonePrefix); ok {
		if zone, ok := broker.ZoneOf(token); ok && revision > t.zones[zone].revision {
			t.zones[zone] = holding{string(value), revision}
		}
	}
}

// holder returns the worker that holds a zone, or "" if it is free.
func (t *table) holder(zone string) string {
	if id := t.zones[zone].worker; t.members[id] != nil {
		return id
	}
	return ""
}

// isUnsettled reports whether a worker is leaving or has missed a renewal. Its zones are about to
// be shared out, so moving others would be in vain.
func (t *table) isUnsettled(now time.Time) bool {
	for _, m := range t.members {
		if m.Leaving || m.isOverdue(now) {
			return true
		}
	}
	return false
}

// A move is a zone, and the worker that should claim it or give it up.
type move struct{ zone, worker string }

// plan gives each free zone to the worker with the fewest that is not overdue. If there is none to give,
// it may name one zone to free, of a worker that has two more than another.
func (t *table) plan(now time.Time) (claims []move, release move) {
	ids, zones := slices.Sorted(maps.Keys(t.members)), slices.Sorted(maps.Keys(t.zones))
	loads := map[string]int{}
	for _, zone := range zones {
		loads[t.holder(zone)]++
	}
	lightest := func(zone string) (best string) {
		for _, id := range ids {
			if (best == "" || loads[id] < loads[best]) && t.members[id].accepts(zone) && !t.members[id].isOverdue(now) {
				best = id
			}
		}
		return best
	}
	for _, zone := range zones {
		if t.holder(zone) == "" {
			if id := lightest(zone); id != "" {
				claims = append(claims, move{zone, id})
				loads[id]++
			}
		}
	}
	most := len(zones) // No worker with this many or fewer has one to give.
	for _, id := range ids {
		most = min(most, loads[id]+1)
	}
	for i := 0; i < len(zones) && claims == nil; i++ {
		if from := t.holder(zones[i]); from != "" && loads[from] > most && !slices.Contains(t.members[from].Unsaved, zones[i]) {
			if to := lightest(zones[i]); to != "" && loads[from] >= loads[to]+2 {
				release, most = move{zones[i], from}, loads[from]
			}
		}
	}
	return claims, release
}
