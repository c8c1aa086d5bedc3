package core

import "github.com/muster/muster/internal/entity"

// Get returns the address of an entity's value, or nil. The caller passes t's
// size, which is a constant once this is inlined into typed code.
func (t *Type) Get(id ID, size uintptr) (p Pointer) {
	inline(func() {
		if w := t.w; w != nil && w.entities.AtHome(id) {
			r := w.entities.At(id.Home())
			table := r.State >> entity.TableShift
			if i := uint(table - t.first); i < uint(len(t.window)) {
				if p = t.window[i]; p != nil {
					p = Advance(p, uintptr(r.Row)*size)
				}
				return
			}
			if table-1 < t.decided {
				return
			}
			if t.inSet {
				if cell := t.set.Find(id.Home()); cell >= 0 {
					p = t.set.At(cell)
				}
				return
			}
		}
		// With one way into the slow path, the caller's registers are saved there
		// and not on every call.
		p = t.Find(id)
	})
	return p
}

// Find is Get for callers that do not know the type when compiled.
func (t *Type) Find(id ID) Pointer {
	t.mustExist()
	t.noteAccess(false)
	if slot := t.w.Slot(id); slot != 0 {
		return t.At(slot)
	}
	return nil
}

// Has reports whether an entity has t.
func (t *Type) Has(id ID) (has bool) {
	inline(func() {
		if w := t.w; w != nil && w.entities.AtHome(id) {
			table := w.entities.At(id.Home()).State >> entity.TableShift
			if i := uint(table - t.first); i < uint(len(t.window)) {
				has = t.window[i] != nil
				return
			}
			if table-1 < t.decided {
				return
			}
			if t.inSet {
				has = t.set.Find(id.Home()) >= 0
				return
			}
		}
		has = t.hasAny(id)
	})
	return has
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
