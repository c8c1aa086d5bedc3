package core

import (
	"iter"
	"math"
	"slices"
	"sort"
	"sync"
	"sync/atomic"
)

// A ChangeKind is one of the lists that a tracked type keeps.
type ChangeKind int

// The kinds of change. An addition is in the Changed list too.
const (
	Added ChangeKind = iota
	Changed
	Removed
	changeKinds
)

// A changeLog lists changes in order of tick. An entity's earlier entries are
// dropped when the log fills, so its size follows the number of entities.
type changeLog struct {
	entries []change
	latest  paged[uint32] // by slot: its last entry plus one, perhaps out of date
	forgot  uint64        // entries up to this tick can go
	readers atomic.Int32
	writing sync.Mutex // held to append while the World is shared
}

type change struct {
	id         ID
	tick, next uint64 // next is the tick of the entity's following entry
	slot       uint32
}

// NextTick ends the current tick and returns it. Changes so far carry that
// tick or an earlier one, and later changes a later one. Ticks start at 1.
func (w *World) NextTick() uint64 { return w.tick.Add(1) - 1 }

// IsTracked reports whether t records its changes.
func (t *Type) IsTracked() bool { return t.logs != nil }

// track starts recording, with every present value counted as added.
func (t *Type) track() {
	t.logs = new([changeKinds]changeLog)
	t.observersChanged()
	t.logAll(Added)
	t.logAll(Changed)
}

// logAll records a change for every entity that has t.
func (t *Type) logAll(kind ChangeKind) {
	for id := range t.Holders().IDs() {
		t.log(kind, t.w.Slot(id))
	}
}

// MarkChanged records a change to an entity's value, and reports whether the
// entity has one. For a type that is not tracked it records nothing.
func (t *Type) MarkChanged(id ID) bool {
	slot := t.w.changeable(id)
	if slot == 0 || !t.has(slot) {
		return false
	}
	t.beforeWrite("MarkChanged", id)
	t.log(Changed, slot)
	return true
}

func (t *Type) logWrite(slot uint32, added bool) {
	if added {
		if t.hooks[OnAdd] != nil {
			t.unannounced.set(int(slot))
		}
		t.log(Added, slot)
	}
	t.log(Changed, slot)
}

func (t *Type) log(kind ChangeKind, slot uint32) {
	// Only a scheduler reads removals and lets go of them, and it carries a Part.
	if t.logs != nil && (kind != Removed || len(t.w.parts) > 0) {
		t.append(kind, slot)
	}
}

func (t *Type) append(kind ChangeKind, slot uint32) {
	log, id, tick := &t.logs[kind], t.w.records[slot].id, t.w.tick.Load()
	if t.w.Shared() {
		log.writing.Lock()
		defer log.writing.Unlock()
	}
	latest := log.latest.at(slot)
	if i := int(*latest) - 1; i >= 0 && i < len(log.entries) && log.entries[i].id == id {
		if log.entries[i].tick == tick {
			return
		}
		log.entries[i].next = tick
	}
	if len(log.entries) == cap(log.entries) && log.readers.Load() == 0 {
		t.compact(kind)
		log.entries = slices.Grow(log.entries, len(log.entries))
	}
	log.entries = append(log.entries, change{id, tick, math.MaxUint64, slot})
	*latest = uint32(len(log.entries))
}

func (t *Type) compact(kind ChangeKind) {
	log, tick := &t.logs[kind], t.w.tick.Load()
	kept := log.entries[:0]
	for _, c := range log.entries {
		if c.next >= tick && c.tick > log.forgot && (kind == Removed || t.w.Slot(c.id) == c.slot) {
			kept = append(kept, c)
			*log.latest.at(c.slot) = uint32(len(kept))
		}
	}
	log.entries = kept
}

// Changes yields, once each and oldest change first, the entities with a change
// whose tick is over after and at most upTo. For Added and Changed it yields
// only those that still have t. It counts as a loop.
func (t *Type) Changes(kind ChangeKind, after, upTo uint64) iter.Seq[ID] {
	return func(yield func(ID) bool) { t.eachChange(kind, after, upTo, yield) }
}

func (t *Type) eachChange(kind ChangeKind, after, upTo uint64, yield func(ID) bool) {
	if t.logs == nil {
		return
	}
	t.noteAccess(false)
	w, log := t.w, &t.logs[kind]
	hold := w.Enter()
	defer w.Exit(hold)
	log.readers.Add(1)
	defer log.readers.Add(-1)
	after = max(after, log.forgot)
	end := len(log.entries)
	for i := sort.Search(end, func(i int) bool { return log.entries[i].tick > after }); i < end; i++ {
		c := &log.entries[i]
		if c.tick > upTo {
			return
		}
		if c.next <= upTo {
			continue
		}
		if kind != Removed && (w.Slot(c.id) != c.slot || !t.has(c.slot)) {
			continue
		}
		if !yield(c.id) || !w.Resume(hold) {
			return
		}
	}
}

// ForgetRemovals lets go of the removals up to a tick, which everyone has seen.
func (t *Type) ForgetRemovals(upTo uint64) {
	if t.logs != nil {
		t.logs[Removed].forgot = max(t.logs[Removed].forgot, upTo)
	}
}

// RemovalsAfter returns the number of recorded removals with a later tick.
func (t *Type) RemovalsAfter(tick uint64) int {
	if t.logs == nil {
		return 0
	}
	entries := t.logs[Removed].entries
	return len(entries) - sort.Search(len(entries), func(i int) bool { return entries[i].tick > tick })
}

func (l *changeLog) copyFrom(src *changeLog) {
	l.entries, l.forgot = append(l.entries[:0], src.entries...), src.forgot
	l.latest.copyFrom(&src.latest)
}
