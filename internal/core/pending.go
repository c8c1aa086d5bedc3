package core

import (
	"slices"
	"sort"

	"github.com/muster/muster/storage"
)

// marked is the bit that turns a table's key into an index of World.touched,
// and a sparse set's into one of World.vacated.
const marked = storage.Hole

// pending is the physical work that open loops are holding back.
type pending struct {
	touched   []touch
	retouched []uint32 // an entry of touched for each change after its first
	stashed   []stashed
	vacated   []vacated
	grown     []uint32 // the tables with births
	born      uint64   // entities ever created inside a loop
	round     uint64   // changes whenever the lists above start again
	shrink    bool
}

// A touch is an entity whose row is in one table while its shape is another.
type touch struct {
	id       ID
	slot     uint32
	row      uint32
	from, to uint32 // to is 0 once it is destroyed
	stash    uint32 // the first of its stashed values, plus one
}

// A stashed value was added to a touched entity, and waits in its type's stash.
type stashed struct{ typ, cell, next uint32 }

// A vacated cell of a sparse set keeps its value until the loops end.
type vacated struct {
	id        ID
	typ, cell uint32
}

// A birthRun is n rows of one table, created one after another inside a loop.
type birthRun struct {
	born   uint64 // pending.born before the first
	row, n int
}

// touch records that an entity's shape is now the table to.
func (w *World) touch(slot, to uint32) {
	r := &w.records[slot]
	if r.table() != 0 {
		w.touched = slices.Grow(w.touched, 1)
		w.touchFirst(r, slot, to)
		return
	}
	w.touched[r.row].to = to
	w.retouched = append(w.retouched, r.row)
	w.changed()
}

// canTouch reports whether touchFirst can go ahead with no preparation or check.
func (w *World) canTouch() bool { return len(w.touched) < cap(w.touched) && !w.Shared() }

func (w *World) touchFirst(r *record, slot, to uint32) {
	inline(func() {
		n := len(w.touched)
		w.touched = w.touched[:n+1]
		e := &w.touched[n]
		e.id, e.slot, e.row, e.from, e.to, e.stash = r.id, slot, r.row, r.table(), to, 0
		w.tables[e.from].Keys()[r.row] = marked | uint32(n)
		r.put(0, n)
		w.changed()
		w.dirty = true
	})
}

// addLater adds t, inside a loop, to an entity that is not yet touched.
func (t *Type) addLater(r *record, slot uint32) Pointer {
	w := t.w
	if !w.canTouch() {
		return t.addAny(r.id)
	}
	w.touchFirst(r, slot, t.adding.edge.To.ID())
	if t.size == 0 {
		return present
	}
	return t.newStash(&w.touched[r.row])
}

// removeLater takes t, inside a loop, from an entity that is not yet touched.
func (t *Type) removeLater(r *record, slot uint32) bool {
	if !t.w.canTouch() {
		return t.removeAny(r.id, false)
	}
	t.w.touchFirst(r, slot, t.dropping.edge.To.ID())
	return true
}

// touchedValue returns the address of a touched entity's value, or nil.
func (t *Type) touchedValue(e *touch) Pointer {
	if p := t.base(e.to); p == nil || t.size == 0 {
		return p
	}
	if p := t.cell(e.from, e.row); p != nil {
		return p
	}
	for i := e.stash; i != 0; i = t.w.stashed[i-1].next {
		if s := &t.w.stashed[i-1]; s.typ == t.id {
			return t.stash.At(int(s.cell))
		}
	}
	return nil
}

// place returns where to write a table component that an entity's shape has.
func (t *Type) place(slot uint32) Pointer {
	if p := t.At(slot); p != nil {
		return p
	}
	return t.newStash(&t.w.touched[t.w.records[slot].row])
}

func (t *Type) newStash(e *touch) (p Pointer) {
	inline(func() {
		w, cell := t.w, t.stash.Append()
		w.stashed = append(w.stashed, stashed{t.id, uint32(cell), e.stash})
		e.stash = uint32(len(w.stashed))
		p = t.stash.At(cell)
	})
	return p
}

// evict takes a slot out of t's sparse set, which holds it.
func (t *Type) evict(slot uint32) {
	w := t.w
	if w.depth.Load() == 0 {
		t.set.Delete(slot)
		return
	}
	cell := t.set.Find(slot)
	t.set.Vacate(cell, uint32(len(w.vacated)))
	t.holes.set(cell)
	w.vacated = append(w.vacated, vacated{w.records[slot].id, t.id, uint32(cell)})
	w.changed()
	w.dirty = true
}

// noteBirths records n rows from row on as created inside a loop.
func (w *World) noteBirths(table uint32, row, n int) {
	inline(func() {
		info := w.info[table]
		if last := len(info.births) - 1; last >= 0 && info.births[last].born+uint64(info.births[last].n) == w.born {
			info.births[last].n += n
		} else {
			if last < 0 {
				w.grown = append(w.grown, table)
				w.dirty = true
			}
			info.births = append(info.births, birthRun{w.born, row, n})
		}
		w.born += uint64(n)
	})
}

// rowsAt returns how many rows a table had when pending.born was born.
func (w *World) rowsAt(table uint32, born uint64) int {
	runs := w.info[table].births
	if len(runs) == 0 {
		return w.tables[table].Len()
	}
	i := sort.Search(len(runs), func(i int) bool { return runs[i].born > born })
	if i == 0 {
		return runs[0].row
	}
	run := runs[i-1]
	return run.row + int(min(born-run.born, uint64(run.n)))
}
