package core

import (
	"github.com/muster/muster/archetype"
	"github.com/muster/muster/internal/entity"
)

// A shortcut is the edge last taken to add or remove a type.
type shortcut struct {
	state uint32 // This is the State of a record that can take it, under shortcutMask.
	edge  *archetype.Edge
}

const shortcutMask = ^uint32(entity.FlagMask &^ flagDying)

// noShortcut matches no record.
var noShortcut = shortcut{state: entity.Free | flagDying}

// Add gives an entity t and returns the address of the value. The caller must
// write the value and then call [Type.Wrote]. It panics if the entity is dead
// or has t.
func (t *Type) Add(id ID) Pointer {
	if w, slot := t.w, id.Home(); w != nil && w.entities.AtHome(id) {
		r := w.entities.At(slot)
		switch e := t.adding.edge; {
		case r.State&shortcutMask == t.adding.state:
			if w.loops.open() {
				return t.addLater(r, slot)
			}
			if e.To.Room() > 0 {
				p := Advance(t.columns.bases[e.To.ID()-t.columns.first], uintptr(e.To.Len())*t.size)
				w.move(r, slot, e)
				return p
			}
		case t.sparse:
			return t.addSparse(r, slot)
		}
	}
	return t.addAny(id)
}

func (t *Type) addSparse(r *entity.Record, slot uint32) Pointer {
	if w := t.w; r.State&flagDying == 0 && t.mark.bit == 0 && !w.loops.open() {
		r.State |= t.mark.flag
		if p := t.set.Insert(slot); p != nil {
			return p
		}
	} else if r.State&flagDying == 0 && t.set.Find(slot) < 0 {
		return t.insert(slot)
	}
	return t.addAny(r.ID)
}

func (t *Type) addAny(id ID) Pointer {
	t.mustExist()
	slot := t.w.changeable(id)
	switch {
	case slot == 0:
		panic(t.fail("Add", id, ErrDead))
	case t.has(slot):
		panic(t.fail("Add", id, ErrExists))
	}
	return t.insert(slot)
}

// Overwrite returns the address of an entity's value if a Set need do nothing
// but write there, and else nil. The caller passes t's size, as to Get.
func (t *Type) Overwrite(id ID, size uintptr) (p Pointer) {
	inline(func() {
		if w := t.w; w != nil && w.entities.AtHome(id) {
			if r := w.entities.At(id.Home()); t.overwritable(r) {
				p = t.inRow(r.Table(), r.Row, size)
			}
		}
	})
	return p
}

// OverwriteByKey is Overwrite for the type with a key, which need not exist.
func (w *World) OverwriteByKey(key Key, id ID, size uintptr) (p Pointer) {
	inline(func() {
		if w.entities.AtHome(id) {
			if c, r := w.types.byKey.first(key), w.entities.At(id.Home()); c.key == key && c.typ.overwritable(r) {
				p = c.typ.inRow(r.Table(), r.Row, size)
			}
		}
	})
	return p
}

func (t *Type) overwritable(r *entity.Record) bool {
	return !t.observed && r.State&flagDying == 0 && t.inWindow(r.Table())
}

// Set is like Add, but for an entity that has t it returns the value to
// overwrite, and for a dead one nil. The caller then calls [Type.Wrote].
func (t *Type) Set(id ID) (p Pointer, added bool) {
	t.mustExist()
	w := t.w
	slot := w.changeable(id)
	if slot == 0 {
		return nil, false
	}
	if r := w.entities.At(slot); t.inWindow(r.Table()) {
		p = t.inRow(r.Table(), r.Row, t.size)
	} else {
		p = t.At(slot)
	}
	switch {
	case p != nil:
		t.beforeWrite("Set", slot)
		return p, false
	case slot == id.Home():
		return t.Add(id), true
	}
	return t.insert(slot), true
}

// insert gives t to an entity that lacks it, and returns the value to write.
func (t *Type) insert(slot uint32) Pointer {
	w := t.w
	t.mustOwn("Add", slot)
	if t.sparse {
		w.loops.changedEntity(slot)
		t.markHolder(w.entities.At(slot), slot)
		return t.set.Insert(slot)
	}
	from := w.tableOf(slot)
	e := w.tables.toggle(from, t)
	if t.columns.indexes(e.To.ID()) {
		t.adding = shortcut{from << entity.TableShift, e}
	}
	w.relocate(slot, e)
	return t.place(slot)
}

// ValueToWrite returns where to write the value of an entity whose table has t.
// For a sparse type or a relation, it first puts the entity in the set.
func (t *Type) ValueToWrite(slot uint32) Pointer {
	if t.sparse {
		return t.insert(slot)
	}
	return t.At(slot)
}

// Place assigns the value at src to an entity that has yet to be announced, which
// gains t if it lacks it. What t requires is left to AddRequired.
func (t *Type) Place(slot uint32, src Pointer) {
	if p := t.At(slot); p != nil {
		t.layout.Copy(p, src)
		return
	}
	t.layout.Copy(t.insert(slot), src)
	t.NoteWrite(slot, true)
}

// Remove takes t from an entity. If the entity is dead or lacks t, it panics
// when strict and else returns false.
func (t *Type) Remove(id ID, strict bool) bool {
	if w, slot := t.w, id.Home(); w != nil && w.entities.AtHome(id) && !t.observed && w.hooks.removals.none() {
		r := w.entities.At(slot)
		switch e := t.dropping.edge; {
		case r.State&shortcutMask == t.dropping.state:
			if w.loops.open() {
				return t.removeLater(r, slot)
			}
			if e.To.Room() > 0 {
				w.move(r, slot, e)
				return true
			}
		case t.sparse:
			return t.removeSparse(r, slot, strict)
		case !strict && r.Table() != 0 && t.base(r.Table()) == nil:
			return false
		}
	}
	return t.removeAny(id, strict)
}

func (t *Type) removeSparse(r *entity.Record, slot uint32, strict bool) bool {
	if w := t.w; !w.loops.open() && r.State&flagDying == 0 {
		if deleted := t.set.Delete(slot); deleted || !strict {
			return deleted
		}
	} else if r.State&flagDying == 0 && !w.Shared() && t.set.Find(slot) >= 0 {
		t.evict(slot)
		return true
	}
	return (strict || t.set.Find(slot) >= 0) && t.removeAny(r.ID, strict)
}

func (t *Type) removeAny(id ID, strict bool) bool {
	t.mustExist()
	w := t.w
	slot := w.Slot(id)
	switch dead := slot == 0 || w.isDying(slot); {
	case w.hooks.removals.find(t, slot) >= 0:
		return false
	case dead && strict:
		panic(t.fail("Remove", id, ErrDead))
	case dead:
		return false
	}
	if !t.has(slot) {
		if strict {
			panic(t.fail("Remove", id, ErrMissing))
		}
		return false
	}
	t.mustOwn("Remove", slot)
	if t.hooks[OnRemove] == nil || w.warnRemoval(slot, t) {
		t.drop(slot)
	}
	return true
}

// drop takes t from an entity that has it, and runs no hook.
func (t *Type) drop(slot uint32) {
	w := t.w
	t.logRemoval(slot)
	if t.sparse {
		t.evict(slot)
		return
	}
	from := w.tableOf(slot)
	e := w.tables.toggle(from, t)
	t.dropping = shortcut{from << entity.TableShift, e}
	w.relocate(slot, e)
}

// relocate sends an entity along an edge from its table: now, or inside a loop,
// logically. The caller must place the values that the edge adds.
func (w *World) relocate(slot uint32, e *archetype.Edge) {
	if w.loops.open() {
		w.touch(slot, e.To.ID())
		return
	}
	if e.To.Room() <= 0 {
		w.grow(e.To, 1)
	}
	w.move(w.entities.At(slot), slot, e)
}

// move carries a row along an edge that has room, while nothing is pending.
func (w *World) move(r *entity.Record, slot uint32, e *archetype.Edge) {
	inline(func() {
		row := r.Row
		r.Put(e.To.ID(), e.To.Len())
		if moved := e.Move(int(row), slot); moved != slot {
			w.entities.At(moved).Row = row
		}
	})
}
