package core

import "github.com/muster/muster/archetype"

// Add gives an entity t and returns the address of the value. The caller must
// write the value and then call [Type.Wrote]. It panics if the entity is dead
// or has t.
func (t *Type) Add(id ID) Pointer {
	w := t.w
	if slot := uint32(id.Lo()); uint(slot) < uint(len(w.records)) && w.records[slot].id == id {
		r := &w.records[slot]
		switch e := t.adding.edge; {
		case r.state&^(flagMask&^flagDying) == t.adding.state:
			if w.depth.Load() != 0 {
				return t.addLater(r, slot)
			}
			if e.To.Room() > 0 {
				p := Advance(t.bases[e.To.ID()-t.first], uintptr(e.To.Len())*t.size)
				w.move(r, slot, e)
				return p
			}
		case t.sparse:
			return t.addSparse(r, slot)
		}
	}
	return t.addAny(id)
}

func (t *Type) addSparse(r *record, slot uint32) Pointer {
	if w := t.w; r.state&flagDying == 0 && !w.Shared() {
		r.state |= t.group
		w.changed()
		if p := t.set.Insert(slot); p != nil {
			return p
		}
	}
	return t.addAny(r.id)
}

func (t *Type) addAny(id ID) Pointer {
	slot := t.w.changeable(id)
	switch {
	case slot == 0:
		panic(t.fail("Add", id, ErrDead))
	case t.has(slot):
		panic(t.fail("Add", id, ErrExists))
	}
	return t.insert(slot)
}

// Set is like Add, but for an entity that has t it returns the value to
// overwrite, and for a dead one nil. The caller then calls [Type.Wrote].
func (t *Type) Set(id ID) (p Pointer, added bool) {
	slot := t.w.changeable(id)
	if slot == 0 {
		return nil, false
	}
	if p := t.At(slot); p != nil {
		t.beforeWrite("Set", id)
		return p, false
	}
	return t.insert(slot), true
}

// insert gives t to an entity that lacks it, and returns the value to write.
func (t *Type) insert(slot uint32) Pointer {
	w := t.w
	t.mustOwn("Add", slot)
	if t.sparse {
		w.changed()
		w.records[slot].state |= t.group
		return t.set.Insert(slot)
	}
	from := w.shapeOf(slot)
	e := w.toggle(from, t)
	t.adding = shortcut{from << tableShift, e}
	w.relocate(slot, e)
	return t.place(slot)
}

// Remove takes t from an entity. If the entity is dead or lacks t, it panics
// when strict and else returns false.
func (t *Type) Remove(id ID, strict bool) bool {
	w := t.w
	if slot := uint32(id.Lo()); uint(slot) < uint(len(w.records)) && w.records[slot].id == id && !t.observed && len(w.removing) == 0 {
		r := &w.records[slot]
		switch e := t.dropping.edge; {
		case r.state&^(flagMask&^flagDying) == t.dropping.state:
			if w.depth.Load() != 0 {
				return t.removeLater(r, slot)
			}
			if e.To.Room() > 0 {
				w.move(r, slot, e)
				return true
			}
		case t.sparse:
			return t.removeSparse(r, slot, strict)
		}
	}
	return t.removeAny(id, strict)
}

func (t *Type) removeSparse(r *record, slot uint32, strict bool) bool {
	if w := t.w; w.depth.Load() == 0 && r.state&flagDying == 0 {
		if t.set.Delete(slot) {
			return true
		}
	} else if r.state&flagDying == 0 && !w.Shared() && t.set.Find(slot) >= 0 {
		t.evict(slot)
		return true
	}
	return t.removeAny(r.id, strict)
}

func (t *Type) removeAny(id ID, strict bool) bool {
	w := t.w
	slot := w.changeable(id)
	switch {
	case w.removalOf(w.Slot(id), t) >= 0:
		return false
	case slot == 0 && strict:
		panic(t.fail("Remove", id, ErrDead))
	case slot == 0:
		return false
	case !t.has(slot) && strict:
		panic(t.fail("Remove", id, ErrMissing))
	case !t.has(slot):
		return false
	}
	t.mustOwn("Remove", slot)
	if len(t.hooks[OnRemove]) == 0 || w.warnRemoval(slot, t) {
		t.drop(slot)
	}
	return true
}

// drop takes t from an entity that has it, and runs no hook.
func (t *Type) drop(slot uint32) {
	w := t.w
	t.log(Removed, slot)
	if t.sparse {
		t.evict(slot)
		return
	}
	from := w.shapeOf(slot)
	e := w.toggle(from, t)
	t.dropping = shortcut{from << tableShift, e}
	w.relocate(slot, e)
}

// relocate sends an entity along an edge from its shape: now, or inside a
// loop, logically. The caller must place the values that the edge adds.
func (w *World) relocate(slot uint32, e *archetype.Edge) {
	if w.depth.Load() != 0 {
		w.touch(slot, e.To.ID())
		return
	}
	if e.To.Room() <= 0 {
		w.grow(e.To, 1)
	}
	w.move(&w.records[slot], slot, e)
}

// move carries a row along an edge that has room, while nothing is pending.
func (w *World) move(r *record, slot uint32, e *archetype.Edge) {
	inline(func() {
		row := r.row
		r.put(e.To.ID(), e.To.Len())
		if moved := e.Move(int(row), slot); moved != slot {
			w.recordAt(moved).row = row
		}
	})
}
