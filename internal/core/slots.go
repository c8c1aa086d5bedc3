package core

import (
	"math/bits"

	"github.com/muster/muster/archetype"
)

// A record says where an entity is. For a touched entity the table is 0 and
// row is its entry in World.touched; for a free slot row is its place in
// World.free.
type record struct {
	id    ID
	row   uint32
	state uint32 // table<<tableShift | flags
}

const (
	flagFree = 1 << iota
	flagDying
	flagDisplaced
	flagTied // it has had links, dispose callbacks or a removal with hooks
	// The next sparseGroups bits each say that it has had one of a group of
	// sparse types.
	flagSparse

	sparseGroups = 8
	sparseFlags  = flagSparse<<sparseGroups - flagSparse
	tableShift   = 4 + sparseGroups
	flagMask     = 1<<tableShift - 1
	maxTables    = 1 << (32 - tableShift)
)

func (r *record) table() uint32 { return r.state >> tableShift }

func (r *record) put(table uint32, row int) {
	r.row, r.state = uint32(row), table<<tableShift|r.state&flagMask
}

// vacant returns the record of a free slot. No id finds it, since its id
// belongs to another slot.
func vacant(slot uint32, place int) record {
	return record{MakeID(0, uint64(^slot)), uint32(place), flagFree}
}

// Slot returns the slot of a live entity, or 0.
func (w *World) Slot(id ID) uint32 {
	slot := uint32(id.Lo())
	inline(func() {
		if uint(slot) >= uint(len(w.records)) || w.records[slot].id != id {
			slot = w.findDisplaced(id)
		}
	})
	return slot
}

// changeable returns the slot of an entity that is alive and not dying, or 0.
func (w *World) changeable(id ID) uint32 {
	slot := w.Slot(id)
	if w.records[slot].state&flagDying != 0 {
		return 0
	}
	return slot
}

// Changeable reports whether an entity is alive and not being destroyed.
func (w *World) Changeable(id ID) bool { return w.changeable(id) != 0 }

// Slots returns a number greater than every slot in use.
func (w *World) Slots() int { return len(w.records) }

// IDAt returns the entity in a slot, or the zero ID.
func (w *World) IDAt(slot uint32) ID {
	if r := &w.records[slot]; r.state&flagFree == 0 {
		return r.id
	}
	return ID{}
}

// canIssue reports whether issue can go ahead with no preparation.
func (w *World) canIssue() bool {
	return (len(w.free) != 0 || len(w.records) < cap(w.records)) && w.next < counterEnd
}

// prepareIDs makes n calls of issue possible, or panics with ErrFull.
func (w *World) prepareIDs(op string, n int) {
	w.mustOwn(op)
	must(w.CheckRoom(op, n))
	w.reserveSlots(len(w.records) + n - len(w.free))
	if uint64(n) > (counterEnd-w.next)/counterUnit {
		w.Rekey(0)
	}
}

// reserveSlots makes room for n records in all.
func (w *World) reserveSlots(n int) {
	if n > cap(w.records) {
		// One more than a power of two, since slot 0 is no entity's.
		size := max(uint64(1)<<bits.Len(uint(n-2)), 64)
		w.records = resized(w.records, int(min(size, uint64(w.maxEntities)))+1)
	}
}

func resized[T any](s []T, capacity int) []T {
	fresh := make([]T, capacity)
	copy(fresh, s)
	return fresh[:len(s)]
}

func (w *World) takeSlot() uint32 {
	if n := len(w.free) - 1; n >= 0 {
		slot := w.free[n]
		w.free = w.free[:n]
		return slot
	}
	n := len(w.records)
	w.records = w.records[:n+1]
	return uint32(n)
}

// issue makes an entity in a new row of t, which has room.
func (w *World) issue(t *archetype.Table) (id ID, row int) {
	inline(func() {
		slot := w.takeSlot()
		id = MakeID(w.key, w.next | uint64(slot))
		w.next += counterUnit
		row = t.Append(slot)
		r := w.recordAt(slot)
		r.id, r.row, r.state = id, uint32(row), t.ID()<<tableShift
	})
	return id, row
}

// issueMany makes n entities in new rows of t, which has room.
func (w *World) issueMany(t *archetype.Table, n int) {
	row := uint32(t.Len())
	keys := t.Extend(n)
	reused := w.free[len(w.free)-min(n, len(w.free)):]
	w.free = w.free[:len(w.free)-len(reused)]
	fresh := uint32(len(w.records))
	w.records = w.records[:len(w.records)+n-len(reused)]

	records, key, next, state := w.recordAt(0), w.key, w.next, t.ID()<<tableShift
	for i := range keys {
		slot := fresh + uint32(i-len(reused))
		if j := len(reused) - 1 - i; uint(j) < uint(len(reused)) {
			slot = reused[j]
		}
		keys[i] = slot
		r := records.plus(slot)
		r.id, r.row, r.state = MakeID(key, next | uint64(slot)), row, state
		next += counterUnit
		row++
	}
	w.next = next
}

// canFree reports whether freeSlot can go ahead with no preparation.
func (w *World) canFree() bool { return len(w.free) < cap(w.free) }

// prepareFree makes n calls of freeSlot possible.
func (w *World) prepareFree(n int) {
	if need := len(w.free) + n; need > cap(w.free) {
		w.free = resized(w.free, min(max(2*need, 64), cap(w.records)))
	}
}

// freeSlot ends an id, and lets its slot be used again.
func (w *World) freeSlot(r *record, slot uint32) {
	n := len(w.free)
	w.free = w.free[:n+1]
	w.free[n] = slot
	r.id, r.row, r.state = MakeID(0, uint64(^slot)), uint32(n), flagFree
}

// Create makes an entity with no components.
func (w *World) Create() ID {
	t := w.tables[rootTable]
	if !w.canIssue() || t.Room() <= 0 || w.depth.Load() != 0 {
		w.prepareIDs("Create", 1)
		t = w.admit(t, 1)
	}
	id, _ := w.issue(t)
	return id
}
