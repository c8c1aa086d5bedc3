package core

import (
	"github.com/muster/muster/internal/entity"
	"github.com/muster/muster/internal/sparseindex"
)

// Get, GetByKey and GetAt are one function with three beginnings. They do not
// call one another, since each layer that the compiler inlines leaves no-ops in
// the caller's loop. In each there is one way into the slow path, so that the
// caller's registers are saved there and not on every call.

// Get returns the address of an entity's value, or nil. The caller passes t's
// size, which is a constant once this is inlined into typed code.
func (t *Type) Get(id ID, size uintptr) (p Pointer) {
	inline(func() {
		var table uint32
		if w := t.w; w != nil && w.entities.AtHome(id) {
			if r := w.entities.At(id.Home()); t.inWindow(r.Table()) {
				p = t.inRow(r.Table(), r.Row, size)
				return
			}
			table = w.entities.At(id.Home()).Table()
		}
		switch {
		case table-1 < t.decided:
		case table-1 < t.inSet:
			p = t.inCell(id, size)
		default:
			p = t.Find(id)
		}
	})
	return p
}

// GetByKey is Get for the type with a key, which need not exist.
func (w *World) GetByKey(key Key, id ID, size uintptr) (p Pointer) {
	inline(func() {
		t, table := &unknownType, uint32(0)
		if w.entities.AtHome(id) {
			if c := w.types.byKey.first(key); c.key == key {
				r := w.entities.At(id.Home())
				if t = c.typ; t.inWindow(r.Table()) {
					p = t.inRow(r.Table(), r.Row, size)
					return
				}
				table = r.Table()
			} else if c.key == 0 {
				return
			}
		} else if w.deadUnlessAtHome() {
			return
		}
		switch {
		case table-1 < t.decided:
		case table-1 < t.inSet:
			p = t.inCell(id, size)
		default:
			p = w.findByKey(key, id)
		}
	})
	return p
}

// deadUnlessAtHome reports whether an id that is not at home needs no further look.
func (w *World) deadUnlessAtHome() bool { return !w.entities.HasDisplaced() && w.types.watcher == nil }

// unknownType has no fast path, and is never written.
var unknownType Type

func (w *World) findByKey(key Key, id ID) Pointer {
	if w.Slot(id) == 0 && w.types.watcher == nil {
		return nil
	}
	if t := w.Lookup(key); t != nil {
		return t.Find(id)
	}
	return nil
}

// A Place is where an entity's record says that it is, or zero if that is not
// known at a glance: the id is dead or displaced, or the entity is touched.
type Place struct{ table, row uint32 }

// PlaceOf returns the Place of an entity.
func (w *World) PlaceOf(id ID) (at Place) {
	inline(func() {
		if w.entities.AtHome(id) {
			r := w.entities.At(id.Home())
			at = Place{r.Table(), r.Row}
		}
	})
	return at
}

// GetAt is Get for an entity whose Place is known.
func (t *Type) GetAt(at Place, id ID, size uintptr) (p Pointer) {
	inline(func() {
		switch {
		case t.inWindow(at.table):
			p = t.inRow(at.table, at.row, size)
		case at.table-1 < t.decided:
		case at.table-1 < t.inSet:
			p = t.inCell(id, size)
		default:
			p = t.Find(id)
		}
	})
	return p
}

func (t *Type) inWindow(table uint32) bool { return uint(table-t.first) < uint(len(t.window)) }

// inRow returns the address of t's value in a table that is in window, or nil.
func (t *Type) inRow(table, row uint32, size uintptr) Pointer {
	p := t.window[table-t.first]
	if p != nil {
		p = Advance(p, uintptr(row)*size)
	}
	return p
}

// inCell returns the address of a sparse value of an entity that is at home, or nil.
func (t *Type) inCell(id ID, size uintptr) (p Pointer) {
	inlineInner(func() {
		if cell := t.cells().Get(id.Home()); cell != 0 && size <= sparseindex.SmallValue {
			p = sparseindex.Small(t.head().Values, cell-1, size)
		} else if cell != 0 {
			p = t.set.At(int(cell - 1))
		}
	})
	return p
}

// Find is Get for callers that do not know the type when compiled.
func (t *Type) Find(id ID) Pointer {
	t.beforeRead()
	if slot := t.w.Slot(id); slot != 0 {
		return t.At(slot)
	}
	return nil
}

// Has reports whether an entity has t.
func (t *Type) Has(id ID) (has bool) {
	inline(func() {
		var table uint32
		if w := t.w; w != nil && w.entities.AtHome(id) {
			if table = w.entities.At(id.Home()).Table(); t.inWindow(table) {
				has = t.window[table-t.first] != nil
				return
			}
		}
		switch {
		case table-1 < t.decided:
		case table-1 < t.inSet:
			has = t.cells().Get(id.Home()) != 0
		default:
			has = t.hasAny(id)
		}
	})
	return has
}

// HasByKey is Has for the type with a key, which need not exist.
func (w *World) HasByKey(key Key, id ID) (has bool) {
	inline(func() {
		t, table := &unknownType, uint32(0)
		if w.entities.AtHome(id) {
			if c := w.types.byKey.first(key); c.key == key {
				if t, table = c.typ, w.entities.At(id.Home()).Table(); t.inWindow(table) {
					has = t.window[table-t.first] != nil
					return
				}
			} else if c.key == 0 {
				return
			}
		} else if w.deadUnlessAtHome() {
			return
		}
		switch {
		case table-1 < t.decided:
		case table-1 < t.inSet:
			has = t.cells().Get(id.Home()) != 0
		default:
			has = w.hasByKeyAny(key, id)
		}
	})
	return has
}

func (w *World) hasByKeyAny(key Key, id ID) bool {
	slot := w.Slot(id)
	if slot == 0 {
		return false
	}
	t := w.Lookup(key)
	return t != nil && t.has(slot)
}

func (t *Type) hasAny(id ID) bool {
	t.mustExist()
	slot := t.w.Slot(id)
	return slot != 0 && t.has(slot)
}

// At returns the address of the value of the entity in a slot, or nil.
func (t *Type) At(slot uint32) Pointer {
	if t.sparse {
		if cell := t.set.Find(slot); cell >= 0 {
			return t.set.At(cell)
		}
		return nil
	}
	r := t.w.entities.At(slot)
	if r.Table() == 0 && r.State&entity.Free == 0 {
		return t.touchedValue(&t.w.pending.touched[r.Row])
	}
	if p := t.base(r.Table()); p != nil {
		return Advance(p, uintptr(r.Row)*t.size)
	}
	return nil
}

// has reports whether the live entity in a slot has t.
func (t *Type) has(slot uint32) bool {
	if t.sparse {
		return t.set.Find(slot) >= 0
	}
	return t.base(t.w.tableOf(slot)) != nil
}

// tableOf returns the table that a live entity is in, or will move to.
func (w *World) tableOf(slot uint32) uint32 {
	r := w.entities.At(slot)
	if table := r.Table(); table != 0 {
		return table
	}
	return w.pending.touched[r.Row].to
}

// AppendTypes appends the component types of an entity to list, in order of id.
func (w *World) AppendTypes(list []*Type, id ID) []*Type {
	slot := w.Slot(id)
	if slot == 0 {
		return list
	}
	own := list[len(list):]
	for typ := range w.tables.all[w.tableOf(slot)].Mask().All() {
		own = append(own, w.types.all[typ])
	}
	for _, t := range w.appendHeld(make([]*Type, 0, heldRoom), slot) {
		if t.relation == nil {
			own = insertByID(own, t)
		}
	}
	return append(list, own...)
}
