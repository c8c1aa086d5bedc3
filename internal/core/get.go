package core

import "math/bits"

// Get returns the address of an entity's value, or nil. The caller passes t's
// size, which is a constant once this is inlined into typed code.
func (t *Type) Get(id ID, size uintptr) (p Pointer) {
	inline(func() {
		var row uint32
		if records, slot := t.w.records, uint(uint32(id.Lo())); slot < uint(len(records)) {
			r := &records[slot]
			if i := uint(r.state>>tableShift - t.first); r.id == id && i < uint(len(t.window)) {
				p, row = t.window[i], r.row
			}
		}
		// With one way into the slow path, the caller's registers are saved there
		// and not on every call.
		if p != nil {
			p = Advance(p, uintptr(row)*size)
		} else {
			p = t.Find(id)
		}
	})
	return p
}

// Find is Get for callers that do not know the type when compiled.
func (t *Type) Find(id ID) Pointer {
	t.noteAccess(false)
	slot := t.w.Slot(id)
	if r := t.w.recordAt(slot); r.table() != 0 && !t.sparse {
		return t.cell(r.table(), r.row)
	}
	return t.At(slot)
}

// Has reports whether an entity has t.
func (t *Type) Has(id ID) bool {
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
	r := &t.w.records[slot]
	if r.state>>tableShift != 0 || r.state&flagFree != 0 {
		return t.cell(r.table(), r.row)
	}
	return t.touchedValue(&t.w.touched[r.row])
}

// base returns t's column in a table, or nil if the table lacks t.
func (t *Type) base(table uint32) Pointer {
	if i := uint(table - t.first); i < uint(len(t.bases)) {
		return t.bases[i]
	}
	return nil
}

func (t *Type) cell(table, row uint32) Pointer {
	if p := t.base(table); p != nil {
		return Advance(p, uintptr(row)*t.size)
	}
	return nil
}

// has reports whether the live entity in a slot has t.
func (t *Type) has(slot uint32) bool {
	if t.sparse {
		return t.set.Find(slot) >= 0
	}
	return t.base(t.w.shapeOf(slot)) != nil
}

// shapeOf returns the table that a live entity is in, or will move to.
func (w *World) shapeOf(slot uint32) uint32 {
	r := &w.records[slot]
	if table := r.table(); table != 0 {
		return table
	}
	return w.touched[r.row].to
}

// eachSparse calls f for each sparse type, relations included, that the entity
// in a slot has, until f returns false.
func (w *World) eachSparse(slot uint32, f func(*Type) bool) {
	for groups := w.records[slot].state & sparseFlags / flagSparse; groups != 0; groups &= groups - 1 {
		for _, t := range w.sparse[bits.TrailingZeros32(groups)] {
			if t.set.Find(slot) >= 0 && !f(t) {
				return
			}
		}
	}
}

// AppendTypes appends the component types of an entity to list, in order of id.
func (w *World) AppendTypes(list []*Type, id ID) []*Type {
	slot := w.Slot(id)
	if slot == 0 {
		return list
	}
	start := len(list)
	for typ := range w.tables[w.shapeOf(slot)].Mask().All() {
		list = append(list, w.types[typ])
	}
	w.eachSparse(slot, func(t *Type) bool {
		if t.relation == nil {
			list = append(list, t)
			for i := len(list) - 1; i > start && list[i-1].id > t.id; i-- {
				list[i-1], list[i] = t, list[i-1]
			}
		}
		return true
	})
	return list
}

// Count returns the number of entities that have t.
func (t *Type) Count() int { return t.Holders().Count() }

// Holders returns the Selection of the entities that have t, with t as its column.
func (t *Type) Holders() Selection {
	return Selection{query: t.w.intern([]Term{{Op: Column, ByID: true, Ref: uintptr(t.id)}})}
}
