package sender

import (
	"cmp"
	"slices"

	"github.com/muster/muster/replicate/internal/wire"
)

// The factors by which some entries are more urgent than the game's priority says.
const (
	removalWeight = 1000
	avatarWeight  = 100
)

// The bounds of a priority, which keep anything from waiting for ever.
const (
	minPriority = 1e-3
	maxPriority = 1e3
)

// run sends the tick's packets.
func (p *packer) run() {
	if p.listDue(); p.flight.behind {
		p.Waiting, p.events = len(p.due), p.events[:0]
		p.heartbeat()
		return
	}
	if len(p.due) > 0 && p.Budget > 0 {
		p.segments(max(p.budget/2, minSegmentPacket))
	} else {
		p.segments(p.budget)
	}
	p.unreliableEvents()
	if p.Waiting = len(p.due); p.Budget == 0 {
		p.inAliasOrder(p.due)
	} else {
		p.byUrgency()
	}
	p.flush()
	p.segments(p.budget)
	if p.LastBytes == 0 {
		p.heartbeat()
	}
}

// heartbeat sends an empty packet, the answer to which shows what has become of earlier ones.
func (p *packer) heartbeat() {
	p.begin()
	p.finish()
}

// listDue lists the entries that need a record, removals first, so that the mirror has room.
func (p *packer) listDue() {
	entries := p.view.entries
	p.due = p.due[:0]
	for alias := 0; alias < len(entries) && len(p.view.leaving) > 0; alias++ {
		if e := &entries[alias]; e.due && e.status == leaving {
			p.due = append(p.due, uint32(alias))
		}
	}
	for alias := range entries {
		if e := &entries[alias]; e.due && e.status == shown {
			p.due = append(p.due, uint32(alias))
		}
	}
}

// inAliasOrder writes some records, and reports whether there is budget left.
func (p *packer) inAliasOrder(aliases []uint32) bool {
	for batch := range slices.Chunk(aliases, fetchBatch) {
		p.slots = p.slots[:0]
		for _, alias := range batch {
			p.slots = append(p.slots, p.view.entries[alias].slot)
		}
		p.table.FetchValues(p.slots)
		for _, alias := range batch {
			if !p.record(alias) {
				return false
			}
		}
	}
	return true
}

// byUrgency spends the budget on the entries that have waited longest, by priority.
//
// Records are shortest in order of alias, so it takes them in batches that are likely to
// fit. The most urgent one is a batch by itself, and so is never crowded out.
func (p *packer) byUrgency() {
	entries := p.view.entries
	for _, alias := range p.due {
		entries[alias].urgency += p.weight(alias)
	}
	slices.SortFunc(p.due, func(a, b uint32) int {
		return cmp.Or(cmp.Compare(entries[b].urgency, entries[a].urgency), cmp.Compare(a, b))
	})
	for rest, n := p.due, 1; len(rest) > 0; {
		batch := rest[:min(n, len(rest))]
		slices.Sort(batch)
		if rest = rest[len(batch):]; !p.inAliasOrder(batch) {
			break
		}
		n = max(1, 6*p.left()/p.recordBits)
	}
	if p.records > 0 {
		p.recordBits = p.bits/p.records + 1
	}
}

func (p *packer) weight(alias uint32) float64 {
	e, weight := &p.view.entries[alias], 1.0
	switch {
	case e.status == leaving:
		return removalWeight
	case alias == 0:
		return avatarWeight
	case p.Priority != nil:
		if weight = float64(p.Priority(e.id)); !(weight >= minPriority) {
			weight = minPriority
		}
	}
	if weight = min(weight, maxPriority); e.role == wire.Avatar {
		weight *= avatarWeight
	}
	return weight
}
