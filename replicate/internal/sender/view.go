package sender

import (
	"slices"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/replicate/internal/capture"
	"github.com/muster/muster/replicate/internal/wire"
)

// A view is the entities that a client has, or is to have, by alias. Alias 0 has the resources.
//
// An entity keeps its alias until its removal is acknowledged, even if it returns before then.
// So the mirror can put all that it hears of one entity in order, by tick.
type view struct {
	table     *capture.Table
	entries   []entry
	free      []uint32
	leaving   map[core.ID]uint32
	shown     int
	linked    []uint32 // The present update has found that these may have links,
	predicted int      // and that this many are predicted.
	period    uint64   // Those that have not changed are confirmed once in this many ticks.
	mark      uint64   // This is in the Mark of the entities that the last update found in sight.
}

type status uint8

const (
	unused status = iota
	shown
	leaving
)

// An entry is what the server knows of an entity on one client.
type entry struct {
	id     core.ID
	slot   uint32
	status status
	role   wire.Role
	told   bool // The mirror may have heard of the alias.
	due    bool // It needs a record.
	// unconfirmed is set if the client predicts it, and input has been acted on since its last record.
	unconfirmed bool
	hidden      uint64 // This sums up which of its links lead out of sight. It is 0 if none does.

	sent  uint64 // This is the tick of its last record.
	since uint64 // Records from before this tick no longer say anything of it.
	// base is the newest State that the mirror has, and baseTick that of the record that gave it, or 0.
	// If that went by the stream, the mirror has it only once the stream is confirmed to streamEnd.
	base      snapshot
	baseTick  uint64
	streamEnd uint64
	urgency   float64 // This is its priority, summed over the ticks for which it has been due.
}

// The low bits of a Mark, above those of the role.
const (
	roleMask  = 3
	inSight   = 4
	hasEntry  = 8
	markFlags = 1<<capture.MarkBits - 1
)

// fetchBatch is how many entities are brought into the cache at once.
const fetchBatch = 128

func (v *view) init(table *capture.Table) {
	*v = view{table: table, entries: []entry{{status: shown, due: true}}, leaving: map[core.ID]uint32{}}
}

func (v *view) close() {
	for i := range v.entries {
		v.table.Release(v.entries[i].base.shared)
	}
	*v = view{}
}

// update makes the entries those of the wishes, and finds which are due. It is told whether
// more of the client's input has been acted on.
func (v *view) update(w *Wishes, scratch *[]uint32, tookInput bool) {
	t := v.table
	*scratch = v.markSight(w, (*scratch)[:0])
	resources := &v.entries[0]
	resources.due = resources.due || t.Entities[0].ChangedFor(wire.Other) > resources.sent
	v.period = min(1+uint64(v.predicted)/confirmations, longestPeriod)
	v.linked, v.predicted = v.linked[:0], 0
	stalled, kept := false, 0
	for alias := 1; alias < len(v.entries); alias++ {
		switch e := &v.entries[alias]; e.status {
		case leaving:
			stalled = stalled || t.Tick-e.since > wire.Window
		case shown:
			if source := &t.Entities[e.slot]; source.ID != e.id || !v.sees(source) {
				v.leave(uint32(alias))
			} else {
				source.Mark |= hasEntry
				kept++
				v.refresh(uint32(alias), tookInput)
			}
		}
	}
	sightChanged := kept != v.shown || kept != len(*scratch)
	v.shown = kept
	// A client that acknowledges no removal gets no new entity, which bounds the entries.
	for i := 0; !stalled && v.shown < len(*scratch); i++ {
		if slot := (*scratch)[i]; t.Entities[slot].Mark&hasEntry == 0 {
			v.refresh(v.enter(slot), tookInput)
			v.shown++
		}
	}
	for _, alias := range v.linked {
		if e := &v.entries[alias]; e.due || sightChanged {
			hidden := v.hiddenLinks(e)
			e.hidden, e.due = hidden, e.due || hidden != e.hidden
		}
	}
}

// A predicted entity that has not changed gets an empty record, since that too may prove the client
// wrong. Each further lot of this many makes them wait a tick longer, up to the longest period.
const confirmations, longestPeriod = 32, 32

// markSight marks the entities that the client owns or may see, and appends the slots of the latter.
func (v *view) markSight(w *Wishes, slots []uint32) []uint32 {
	t := v.table
	v.mark = t.NewMark()
	for id, alive := range w.Owned {
		if slot := t.Find(id); slot != 0 {
			w.Owned[id], t.Entities[slot].Mark = t.Tick, v.mark|uint64(wire.Owned)
		} else if t.Tick-alive > wire.Window && !t.Alive(id) {
			delete(w.Owned, id)
		}
	}
	if slot := t.Find(w.Avatar); slot != 0 {
		t.Entities[slot].Mark = v.mark | uint64(wire.Avatar)
	}
	if w.Everything {
		for slot := 1; slot < len(t.Entities); slot++ {
			slots = v.show(slots, uint32(slot))
		}
		return slots
	}
	for ids := range slices.Chunk(w.Visible, fetchBatch) {
		t.FetchEntities(ids)
		for _, id := range ids {
			slots = v.show(slots, t.Find(id))
		}
	}
	return slots
}

func (v *view) show(slots []uint32, slot uint32) []uint32 {
	e := &v.table.Entities[slot]
	mark := max(e.Mark, v.mark)
	if mark&inSight != 0 || !e.ShownTo(wire.Role(mark&roleMask)) {
		return slots
	}
	e.Mark = mark | inSight
	return append(slots, slot)
}

func (v *view) sees(e *capture.Entity) bool { return e.Mark&^(markFlags^inSight) == v.mark|inSight }

func (v *view) refresh(alias uint32, tookInput bool) {
	e := &v.entries[alias]
	source := &v.table.Entities[e.slot]
	role := wire.Role(source.Mark & roleMask)
	if role == wire.Other && v.table.IsShared(e.slot) {
		role = wire.Shared
	}
	if role != e.role {
		v.restart(e)
		e.role = role
	}
	e.due = e.due || source.ChangedFor(e.role) > e.sent
	if e.role != wire.Other && v.table.HasPredicted() {
		v.predicted++
		e.unconfirmed = e.unconfirmed || tookInput
		e.due = e.due || e.unconfirmed && (e.role == wire.Avatar || v.table.Tick-e.sent >= v.period)
	}
	if v.table.MayHaveLinks(source) || e.hidden != 0 {
		v.linked = append(v.linked, alias)
	}
}

// restart has an entry's next record rest on nothing that was sent before.
func (v *view) restart(e *entry) {
	v.setBase(e, snapshot{}, 0)
	e.streamEnd, e.since, e.due = 0, v.table.Tick, true
}

// setBase copies a snapshot that is not shared, and holds one that is.
func (v *view) setBase(e *entry, to snapshot, tick uint64) {
	if e.base.shared != nil {
		v.table.Release(e.base.shared)
		e.base = snapshot{}
	}
	if e.baseTick = tick; to.shared != nil {
		e.base = snapshot{to.state, to.shared.Hold()}
	} else {
		e.base.state = append(e.base.state[:0], to.state...)
	}
}

func (v *view) enter(slot uint32) uint32 {
	id := v.table.Entities[slot].ID
	alias, returns := v.leaving[id]
	switch n := len(v.free) - 1; {
	case returns:
		delete(v.leaving, id)
	case n >= 0:
		alias, v.free = v.free[n], v.free[:n]
	default:
		alias, v.entries = uint32(len(v.entries)), append(v.entries, entry{})
	}
	e := &v.entries[alias]
	e.id, e.slot, e.status = id, slot, shown
	v.restart(e)
	return alias
}

func (v *view) leave(alias uint32) {
	e := &v.entries[alias]
	if v.restart(e); e.told {
		e.status, v.leaving[e.id] = leaving, alias
	} else {
		v.release(alias)
	}
}

func (v *view) release(alias uint32) {
	delete(v.leaving, v.entries[alias].id)
	v.entries[alias], v.free = entry{base: v.entries[alias].base}, append(v.free, alias)
}
