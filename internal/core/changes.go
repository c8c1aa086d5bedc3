package core

import (
	"sync"
	"sync/atomic"

	"github.com/muster/muster/internal/container"
	"github.com/muster/muster/internal/core/changelog"
)

// changeSet owns the logs of the tracked types, and the clock that they share.
type changeSet struct {
	tick    atomic.Uint64
	tracked []*Type // They are in the order in which they became tracked.
	// removalsWanted is nil while nobody reads removals; see World.KeepRemovals.
	removalsWanted func() bool
}

// typeChanges is what one tracked type has recorded.
type typeChanges struct {
	log      changelog.Log
	removals changelog.Removals
	compared bool
	writing  sync.Mutex // This is held to write to the log while the World is shared.
}

// NextTick ends the current tick and returns it. Changes so far carry that
// tick or an earlier one, and later changes a later one. Ticks start at 1.
func (w *World) NextTick() uint64 { return w.changes.tick.Add(1) - 1 }

// Tick returns the current tick.
func (w *World) Tick() uint64 { return w.changes.tick.Load() }

// Tracked returns the tracked types. The slice is the World's own.
func (w *World) Tracked() []*Type { return w.changes.tracked }

// IsTracked reports whether t records its changes.
func (t *Type) IsTracked() bool { return t.changes != nil }

// KeepRemovals makes tracked types record their removals, which the caller must
// see forgotten. Before a list of them grows, the World asks whether they are
// still wanted. With nil it drops them, and records no more.
func (w *World) KeepRemovals(wanted func() bool) {
	if w.changes.removalsWanted = wanted; wanted == nil {
		for _, t := range w.changes.tracked {
			t.changes.removals = changelog.Removals{}
		}
	}
}

// track makes t record its changes, with every present value counted as added.
func (s *changeSet) track(t *Type, compared bool) {
	if t.changes == nil {
		t.changes = new(typeChanges)
		s.tracked = append(s.tracked, t)
		t.observersChanged()
		t.logHolders()
	}
	t.changes.compared = t.changes.compared || compared && t.size > 0
}

func (t *Type) logHolders() {
	var c Cursor
	for c.Open(t.holders()); c.Next(); {
		for _, slot := range c.Slots() {
			t.logWrite(slot, true)
		}
	}
}

// MarkChanged records a change to an entity's value, and reports whether the
// entity has one. Only change lists and Indexes hear of it.
func (t *Type) MarkChanged(id ID) bool {
	t.mustExist()
	slot := t.w.changeable(id)
	if slot == 0 || !t.Has(id) {
		return false
	}
	if t.beforeWrite("MarkChanged", slot); t.changes != nil {
		t.logWrite(slot, false)
	}
	if t.indexes != nil {
		repanic(t.reindex(slot))
	}
	return true
}

func (t *Type) logWrite(slot uint32, added bool) {
	switch c, w := t.changes, t.w; {
	case c == nil:
	case added:
		c.log.Add(slot, w.Tick())
	case w.Shared():
		c.writing.Lock()
		c.log.Change(slot, w.Tick())
		c.writing.Unlock()
	default:
		c.log.Change(slot, w.Tick())
	}
}

func (t *Type) logRemoval(slot uint32) {
	if t.changes != nil {
		t.changes.log.Drop(slot)
		t.keepRemoval(slot)
	}
	for _, x := range t.indexes {
		x.remove(slot)
	}
}

func (t *Type) keepRemoval(slot uint32) {
	w, removals := t.w, &t.changes.removals
	if wanted := w.changes.removalsWanted; wanted != nil && (!removals.Full() || wanted()) {
		removals.Add(w.IDAt(slot), w.Tick())
	}
}

// Log returns the log of a tracked type, for its readers to merge.
func (t *Type) Log() *changelog.Log { return &t.changes.log }

// Removals returns the removals of a tracked type, for its readers to forget.
func (t *Type) Removals() *changelog.Removals { return &t.changes.removals }

// Clear implements Owner. Every component that goes counts as removed.
func (s *changeSet) Clear(*World) {
	for _, t := range s.tracked {
		t.changes.log.EachHolder(t.keepRemoval)
		t.changes.log.Clear()
	}
}

// Shrink implements Owner.
func (s *changeSet) Shrink(*World) {
	for _, t := range s.tracked {
		t.changes.log.Shrink()
		t.changes.removals.Shrink()
	}
}

type savedChanges struct {
	tick  uint64
	types []*typeChanges `footprint:"own"`
}

// Capture implements Owner.
func (s *changeSet) Capture(_ *World, reuse any) any {
	saved := container.Reused[savedChanges](reuse)
	saved.tick = s.tick.Load()
	for i, t := range s.tracked {
		if i == len(saved.types) {
			saved.types = append(saved.types, new(typeChanges))
		}
		saved.types[i].copyFrom(t.changes)
	}
	return saved
}

// Restore implements Owner. A type that was not tracked then starts again.
func (s *changeSet) Restore(_ *World, from any) {
	saved := from.(*savedChanges)
	s.tick.Store(saved.tick)
	for i, t := range s.tracked {
		if i < len(saved.types) {
			t.changes.copyFrom(saved.types[i])
		} else {
			t.changes.copyFrom(new(typeChanges))
			t.logHolders()
		}
	}
}

func (c *typeChanges) copyFrom(src *typeChanges) {
	c.log.CopyFrom(&src.log)
	c.removals.CopyFrom(&src.removals)
}
