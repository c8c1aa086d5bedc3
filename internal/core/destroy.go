package core

import (
	"github.com/muster/muster/internal/core/dispose"
	"github.com/muster/muster/internal/core/links"
	"github.com/muster/muster/internal/entity"
)

// Destroy removes an entity, and with deep its descendants. It reports whether
// the entity was alive and not already being destroyed.
func (w *World) Destroy(id ID, deep bool) bool {
	if slot := id.Home(); w.entities.AtHome(id) {
		if r := w.entities.At(slot); r.State&entity.FlagMask == 0 && !w.types.watchRemovals {
			if w.loops.open() {
				return w.destroyLater(r, slot, deep)
			}
			if w.entities.CanFree() {
				row, table := r.Row, w.tables.all[r.Table()]
				w.entities.FreeAtHome(r, slot)
				if moved := table.Delete(int(row)); moved != slot {
					w.entities.At(moved).Row = row
				}
				return true
			}
		}
	}
	return w.destroyAny(id, deep)
}

// destroyLater is Destroy inside a loop, for an entity that has only its row.
func (w *World) destroyLater(r *entity.Record, slot uint32, deep bool) bool {
	if r.Table() == 0 || !w.entities.CanFree() || !w.canTouch() {
		return w.destroyAny(r.ID, deep)
	}
	w.touchFirst(r, slot, 0)
	w.entities.FreeAtHome(r, slot)
	return true
}

func (w *World) destroyAny(id ID, deep bool) bool {
	slot := w.changeable(id)
	switch {
	case slot == 0:
		return false
	case w.Shared():
		panic(failOn("Destroy", id, ErrShared))
	case w.destroyReacts(slot, deep):
		w.destroyInOrder(slot, func(d *dying) uint32 { return w.nextDependent(d, deep) })
	default:
		w.erase(slot)
	}
	return true
}

// destroyReacts reports whether destroying the entity in a slot may run user
// code or destroy another.
func (w *World) destroyReacts(slot uint32, deep bool) bool {
	return w.hasDestroyCallbacks(slot) || w.nextDependent(&dying{slot: slot}, deep) != 0
}

// A dying entity is being destroyed. It can be read, but takes no change and no
// new link, so the search for its dependents never has to go back.
type dying struct {
	slot     uint32
	relation uint32 // This is the id of the relation being searched, or 0 for the hierarchy.
	passed   uint32 // This is the last link there whose source was found to be dying.
}

// nextDependent returns an entity that must die before d, or 0.
func (w *World) nextDependent(d *dying, deep bool) uint32 {
	if deep && d.relation == 0 {
		if found := w.nextSource(&w.family.Set, d); found != 0 {
			return found
		}
	}
	if !w.relations.cascades {
		return 0
	}
	for _, t := range w.appendHeld(make([]*Type, 0, heldRoom), d.slot) {
		if !t.cascade || t.id < d.relation {
			continue
		}
		if t.id > d.relation {
			d.relation, d.passed = t.id, 0
		}
		if found := w.nextSource(&t.relation.Set, d); found != 0 {
			return found
		}
	}
	return 0
}

// nextSource returns the first source of a link to d that is not dying. Those
// that are will be erased after d, so their links stand until then.
func (w *World) nextSource(s *links.Set, d *dying) uint32 {
	l := s.First(d.slot, links.Target)
	if d.passed != 0 {
		l = s.Next(d.passed, links.Target)
	}
	for ; l != 0; l = s.Next(l, links.Target) {
		if source := s.Slot(l, links.Source); !w.isDying(source) {
			return source
		}
		d.passed = l
	}
	return 0
}

// destroyInOrder destroys an entity after its dependents, with callbacks and
// hooks. It keeps its own stack, since a chain may be millions deep.
func (w *World) destroyInOrder(slot uint32, nextDependent func(*dying) uint32) {
	h, scope := &w.hooks, w.beginHooks()
	defer w.endHooks(scope)
	for next := slot; next != 0 || len(h.dying) > scope.dying; {
		if next != 0 {
			w.entities.At(next).State |= flagDying
			h.dying = append(h.dying, dying{slot: next})
		}
		top := len(h.dying) - 1
		if next = nextDependent(&h.dying[top]); next != 0 {
			continue
		}
		slot := h.dying[top].slot
		if !w.runDestroyCallbacks(slot, scope.hold) {
			return
		}
		h.removals.end(scope.removals)
		h.dying = h.dying[:top]
		w.erase(slot)
		if w.Announce(); w.voided(scope.hold) {
			return
		}
	}
}

// erase removes an entity and runs no user code.
func (w *World) erase(slot uint32) {
	w.release(slot)
	if r := w.entities.At(slot); w.loops.open() {
		w.touch(slot, 0)
	} else {
		moved := w.tables.all[r.Table()].Delete(int(r.Row))
		w.entities.At(moved).Row = r.Row
	}
	w.entities.Free(slot)
}

// release removes everything of an entity but its row and its record.
func (w *World) release(slot uint32) {
	r := w.entities.At(slot)
	if w.types.watchRemovals {
		for _, t := range w.tables.watchersOf(w.tableOf(slot)) {
			t.logRemoval(slot)
		}
	}
	if r.State&flagTied != 0 {
		w.hooks.removals.abandonEntity(slot)
		w.leaveFamily(slot)
		for _, j := range w.joined.all() {
			if j.entities != nil {
				j.entities.Release(slot)
			}
		}
	}
	if r.State&sparseFlags == 0 {
		return
	}
	for _, t := range w.sparse.appendHeld(make([]*Type, 0, heldRoom), r, slot) {
		if t.relation != nil {
			t.unlinkAll(slot)
		} else {
			t.logRemoval(slot)
			t.evict(slot)
		}
	}
	w.sparse.unmark(r, slot)
}

// OnDispose arranges for f to run when a live entity is destroyed. For a dead
// one it does nothing. The group may be nil.
func (w *World) OnDispose(id ID, group *dispose.Group, f func(ID)) dispose.Handle {
	w.mustOwn("OnDispose")
	slot := w.changeable(id)
	if slot == 0 {
		return dispose.Handle{}
	}
	w.entities.At(slot).State |= flagCallbacks
	return w.disposers.Add(slot, group, f)
}

// CancelDispose undoes an OnDispose, unless its callback has run.
func (w *World) CancelDispose(h dispose.Handle) {
	if h != (dispose.Handle{}) {
		w.mustOwn("cancelling OnDispose")
		w.disposers.Cancel(h)
	}
}

// CancelDisposeGroup is CancelDispose for all the callbacks of a group.
func (w *World) CancelDisposeGroup(group *dispose.Group) { w.disposers.CancelGroup(group) }

// mayRunCallbacks reports whether destroying any entity could run user code.
func (w *World) mayRunCallbacks() bool {
	return w.disposers.Used() || w.types.removeHooks > 0 || w.hooks.hearsOfParents()
}

// hasDestroyCallbacks reports whether destroying the entity in a slot may run user code.
func (w *World) hasDestroyCallbacks(slot uint32) bool {
	if w.entities.At(slot).State&flagCallbacks != 0 || w.hooks.hearsOfParents() && w.family.List(slot, links.Target) != nil {
		return true
	}
	return w.types.removeHooks > 0 && len(w.appendHooked(make([]*Type, 0, heldRoom), slot)) > 0
}

// appendHooked appends, in order of id, an entity's types and relations that have
// OnRemove or OnUnlink hooks.
func (w *World) appendHooked(list []*Type, slot uint32) []*Type {
	for _, types := range [...][]*Type{w.tables.watchersOf(w.tableOf(slot)), w.appendHeld(make([]*Type, 0, heldRoom), slot)} {
		for _, t := range types {
			if t.hooks[OnRemove] != nil {
				list = insertByID(list, t)
			}
		}
	}
	return list
}

// runDestroyCallbacks runs a dying entity's dispose callbacks, then its OnUnlink
// hooks, and then its OnRemove hooks, which may dispose of what the others read.
// It returns false if one of them reset or restored the World.
func (w *World) runDestroyCallbacks(slot uint32, hold Hold) bool {
	id := w.IDAt(slot)
	for run := w.disposers.Take(slot); run != nil; run = w.disposers.Take(slot) {
		if w.inLoop(hold, func() { run(id) }); w.voided(hold) {
			return false
		}
	}
	if w.types.removeHooks == 0 {
		return true
	}
	hooked := w.appendHooked(make([]*Type, 0, heldRoom), slot)
	for _, t := range hooked {
		if t.relation != nil && !t.warnUnlinkAll(slot, hold) {
			return false
		}
	}
	for _, t := range hooked {
		if t.relation == nil && !w.runRemoveHooks(w.beginRemoval(t, slot), hold) {
			return false
		}
	}
	return true
}
