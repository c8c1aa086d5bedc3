package core

import (
	"maps"
	"slices"

	"github.com/muster/muster/storage"
)

// Reset goes back for the entities that its own callbacks make, for at most
// resetRounds and until it has destroyed resetGrowth times what was there plus
// resetSlack. Whatever is left then goes without callbacks.
const (
	resetRounds = 100
	resetGrowth = 16
	resetSlack  = 1 << 16
)

// sayFarewells runs the callbacks and hooks of a Reset.
func (w *World) sayFarewells() {
	w.finishFarewells()
	left := resetGrowth*int64(w.Len()) + resetSlack
	for round, again := 0, true; again && round < resetRounds && left > 0; round++ {
		again = false
		for slot, end := 1, len(w.records); (w.wary || len(w.disposers) > 0) && slot < min(end, len(w.records)); slot++ {
			if r := w.records[slot]; r.state&(flagFree|flagDying) == 0 && w.hasFarewell(uint32(slot)) {
				again = w.Destroy(r.id, false)
				left--
			}
		}
	}
}

// finishFarewells runs what is left for the entities that were already dying
// when one of their callbacks asked for a Reset. It opens no hookScope, so that
// their removals stay in progress, and a further Reset repeats no hook.
func (w *World) finishFarewells() {
	scope := hookScope{hold: w.Enter()}
	defer w.Exit(scope.hold)
	for i := len(w.dying) - 1; i >= 0 && w.farewell(w.dying[i], scope); {
		i--
	}
}

// Reset destroys every entity, with callbacks and hooks, and ends open loops.
func (w *World) Reset() {
	w.mustOwn("Reset")
	w.sayFarewells()
	for _, t := range w.Types() {
		if t.logs != nil {
			t.logAll(Removed)
		}
	}
	w.void()
	for _, t := range w.Types() {
		t.clear()
	}
	w.records, w.free = w.records[:1], w.free[:0]
	w.displaced.clear()
	w.family.clear()
	w.family.parents = w.family.parents[:0]
	clear(w.disposers)
	w.setOrder(nil)
	if w.shrink {
		w.Shrink()
	}
}

// void ends the open loops and whatever hooks are in progress, drops the
// pending work, and empties the tables.
func (w *World) void() {
	w.closeLoops()
	w.voided = w.epoch
	w.dying = w.dying[:0]
	w.endRemovals(0)
	w.family.version++
	for _, id := range w.order {
		w.tables[id].Clear()
		for spill := w.info[id].spill; spill != 0; spill = w.info[spill].spill {
			w.tables[spill].Clear()
		}
	}
	w.forgetPending()
}

func (t *Type) clear() {
	if t.sparse {
		t.set.Clear()
	}
	if t.relation != nil {
		t.relation.clear()
	}
}

// Shrink frees the memory that is not in use or reserved, once no loop is open.
func (w *World) Shrink() {
	w.mustOwn("Shrink")
	if w.shrink = w.depth.Load() != 0; w.shrink {
		w.dirty = true
		return
	}
	for _, t := range w.tables[1:] {
		info := w.info[t.ID()]
		if size := max(t.Len(), info.reserved); size < t.Cap() {
			w.resize(t, size)
		}
		info.births = nil
	}
	w.setOrder(slices.DeleteFunc(slices.Clone(w.order), func(id uint32) bool { return w.tables[id].Len() == 0 }))
	w.shrinkSlots()
	for _, t := range w.Types() {
		t.shrink()
	}
	w.family.shrink()
	w.displaced.resize(w.displaced.n)
	w.disposers = maps.Collect(maps.All(w.disposers))
	w.pending = pending{born: w.born, round: w.round + 1}
	w.dying, w.removing = slices.Clone(w.dying), slices.Clone(w.removing)
	w.lastRemoval.shrink()
	w.queries.forget()
}

// shrinkSlots drops the free slots at the end. One before a live slot has to
// stay, since the live entity's id names its place.
func (w *World) shrinkSlots() {
	n := len(w.records)
	for n > 1 && w.records[n-1].state&flagFree != 0 {
		n--
	}
	free := slices.DeleteFunc(w.free, func(slot uint32) bool { return int(slot) >= n })
	w.free = resized(free, max(len(free), w.capacity))
	w.records = resized(w.records[:n], max(n, w.capacity+1))
	for place, slot := range w.free {
		w.records[slot].row = uint32(place)
	}
	parents := w.family.parents[:min(n, len(w.family.parents))]
	w.family.parents = resized(parents, len(parents))
}

func (t *Type) shrink() {
	t.stash, t.holes = storage.NewArena(t.layout), skipSet{}
	if t.sparse {
		t.set.Shrink()
	}
	if t.relation != nil {
		t.relation.shrink()
	}
	for kind := Added; t.logs != nil && kind < changeKinds; kind++ {
		log := &t.logs[kind]
		log.latest = paged[uint32]{}
		t.compact(kind)
		log.entries = resized(log.entries, len(log.entries))
	}
}
