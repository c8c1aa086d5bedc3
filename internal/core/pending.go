package core

import (
	"slices"
	"sort"

	"github.com/muster/muster/internal/container"
	"github.com/muster/muster/internal/entity"
	"github.com/muster/muster/storage"
)

// marked is the bit that turns a table's key into an index of pending.touched,
// and a sparse set's into one of pending.vacated.
const marked = storage.Hole

// pending is the physical work that open loops are holding back. Outside a loop
// it is empty.
//
// The record of a touched entity has table 0, and its row is its entry here:
//
//	record [ id | entry | no table ]      table keys [ 4 | marked+entry | 9 ]
//	                |                                         |
//	touched  [ id | slot | row | from | to | stash ] <--------+
type pending struct {
	touched   []touch
	retouched []uint32 // It has the entry of touched for each change after the first.
	stashed   []stashed
	vacated   []vacated
	grown     []uint32 // These tables have births.
	unlinked  []*Type  // These relations have links that were cut.
	// disturbed has the tableBit of every table with a marked key or a birth.
	disturbed uint64
	shrink    bool // A Shrink waits.

	born  uint64 // This many entities were ever created inside a loop.
	round uint64 // It grows whenever the lists start again.
}

// A touch is an entity whose row is in one table while its types are another's.
type touch struct {
	id       ID
	slot     uint32
	row      uint32
	from, to uint32 // Once it is destroyed, to is 0.
	stash    uint32 // This is the first of its stashed values, plus one.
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
	born   uint64 // This was pending.born before the first.
	row, n int
}

func tableBit(table uint32) uint64 { return 1 << (table % 64) }

// touch records that an entity now has the types of the table to.
func (w *World) touch(slot, to uint32) {
	r, p := w.entities.At(slot), &w.pending
	if r.Table() != 0 {
		p.touched = slices.Grow(p.touched, 1)
		w.touchFirst(r, slot, to)
		return
	}
	p.touched[r.Row].to = to
	p.retouched = append(p.retouched, r.Row)
	w.loops.changedEntity(slot)
}

// canTouch reports whether touchFirst can go ahead with no preparation or check.
func (w *World) canTouch() bool {
	return len(w.pending.touched) < cap(w.pending.touched) && !w.Shared()
}

func (w *World) touchFirst(r *entity.Record, slot, to uint32) {
	inline(func() {
		p := &w.pending
		n := len(p.touched)
		p.touched = p.touched[:n+1]
		e := &p.touched[n]
		e.id, e.slot, e.row, e.from, e.to, e.stash = r.ID, slot, r.Row, r.Table(), to, 0
		w.tables.all[e.from].Keys()[r.Row] = marked | uint32(n)
		p.disturbed |= tableBit(e.from)
		r.Put(0, n)
		w.loops.changedEntity(slot)
		w.loops.dirty = true
	})
}

// addLater adds t, inside a loop, to an entity that is not yet touched.
func (t *Type) addLater(r *entity.Record, slot uint32) Pointer {
	w := t.w
	if !w.canTouch() {
		return t.addAny(r.ID)
	}
	w.touchFirst(r, slot, t.adding.edge.To.ID())
	if t.size == 0 {
		return present
	}
	return t.newStash(&w.pending.touched[r.Row])
}

// removeLater takes t, inside a loop, from an entity that is not yet touched.
func (t *Type) removeLater(r *entity.Record, slot uint32) bool {
	if !t.w.canTouch() {
		return t.removeAny(r.ID, false)
	}
	t.w.touchFirst(r, slot, t.dropping.edge.To.ID())
	return true
}

// touchedValue returns the address of a touched entity's value, or nil.
func (t *Type) touchedValue(e *touch) Pointer {
	if p := t.base(e.to); p == nil || t.size == 0 {
		return p
	}
	if p := t.base(e.from); p != nil {
		return Advance(p, uintptr(e.row)*t.size)
	}
	for i, list := e.stash, t.w.pending.stashed; i != 0; i = list[i-1].next {
		if s := &list[i-1]; s.typ == t.id {
			return t.stash.At(int(s.cell))
		}
	}
	return nil
}

// holder returns the slot of the entity whose value of t is in the row or cell
// with a key, or 0 if that value has been removed.
func (p *pending) holder(t *Type, key uint32) uint32 {
	if key&marked == 0 {
		return key
	}
	if !t.sparse && t.base(p.touched[key&^marked].to) != nil {
		return p.touched[key&^marked].slot
	}
	return 0
}

// place returns where to write a table component that an entity has been given.
func (t *Type) place(slot uint32) Pointer {
	if p := t.At(slot); p != nil {
		return p
	}
	return t.newStash(&t.w.pending.touched[t.w.entities.At(slot).Row])
}

func (t *Type) newStash(e *touch) (value Pointer) {
	inline(func() {
		p, cell := &t.w.pending, t.stash.Append()
		p.stashed = append(p.stashed, stashed{t.id, uint32(cell), e.stash})
		e.stash = uint32(len(p.stashed))
		value = t.stash.At(cell)
	})
	return value
}

// evict takes a slot out of t's sparse set, which holds it.
func (t *Type) evict(slot uint32) {
	w := t.w
	if !w.loops.open() {
		t.set.Delete(slot)
		return
	}
	p, cell := &w.pending, t.set.Find(slot)
	t.set.Vacate(cell, uint32(len(p.vacated)))
	t.holes.Set(cell)
	p.vacated = append(p.vacated, vacated{w.entities.At(slot).ID, t.id, uint32(cell)})
	w.loops.changedEntity(slot)
	w.loops.dirty = true
}

// noteBirths records n rows from row on as created inside a loop.
func (w *World) noteBirths(table uint32, row, n int) {
	inline(func() {
		p, info := &w.pending, w.tables.info[table]
		if last := len(info.births) - 1; last >= 0 && info.births[last].born+uint64(info.births[last].n) == p.born {
			info.births[last].n += n
		} else {
			if last < 0 {
				p.grown = append(p.grown, table)
				p.disturbed |= tableBit(table)
				w.loops.dirty = true
			}
			info.births = append(info.births, birthRun{p.born, row, n})
		}
		p.born += uint64(n)
	})
}

// rowsAt returns how many rows a table had when pending.born was born.
func (w *World) rowsAt(table uint32, born uint64) int {
	runs := w.tables.info[table].births
	if len(runs) == 0 {
		return w.tables.all[table].Len()
	}
	if born <= runs[0].born {
		return runs[0].row
	}
	run := runs[sort.Search(len(runs), func(i int) bool { return runs[i].born > born })-1]
	return run.row + int(min(born-run.born, uint64(run.n)))
}

// Clear implements Owner. It drops the work without doing it, a Shrink aside.
func (p *pending) Clear(w *World) {
	for _, s := range p.stashed {
		if s.cell == 0 {
			w.types.all[s.typ].stash.Clear()
		}
	}
	for _, v := range p.vacated {
		w.types.all[v.typ].holes.Unset(int(v.cell))
	}
	for _, id := range p.grown {
		info := w.tables.info[id]
		info.births = info.births[:0]
	}
	p.touched, p.retouched, p.stashed = p.touched[:0], p.retouched[:0], p.stashed[:0]
	p.vacated, p.grown, p.unlinked = p.vacated[:0], p.grown[:0], p.unlinked[:0]
	p.disturbed = 0
	p.round++
	w.loops.changed()
	w.loops.dirty = false
}

// Shrink implements Owner.
func (p *pending) Shrink(w *World) {
	*p = pending{born: p.born, round: p.round + 1}
	for _, t := range w.Types() {
		t.stash, t.holes = storage.NewArena(t.layout), container.SkipSet{}
	}
}

// copyWork gives p the work of src that moves rows. The stashes are the caller's to copy.
func (p *pending) copyWork(src *pending) {
	p.touched, p.stashed = append(p.touched[:0], src.touched...), append(p.stashed[:0], src.stashed...)
	p.vacated, p.grown = append(p.vacated[:0], src.vacated...), append(p.grown[:0], src.grown...)
	p.shrink = src.shrink
}

type savedPending struct {
	work    pending
	stashes map[uint32]*storage.Arena // The key is the id of the type.
}

func (s *savedPending) usesTable(matches func(uint32) bool) bool {
	return slices.ContainsFunc(s.work.touched, func(e touch) bool { return e.to != 0 && matches(e.to) })
}

// Capture implements Owner.
func (p *pending) Capture(w *World, reuse any) any {
	saved := container.Reused[savedPending](reuse)
	for _, stash := range saved.stashes {
		stash.Clear()
	}
	saved.work.copyWork(p)
	for _, s := range p.stashed {
		if t := w.types.all[s.typ]; s.cell == 0 {
			saved.stashOf(t).CopyFrom(&t.stash)
		}
	}
	for _, e := range p.touched {
		for i := e.stash; i != 0; i = p.stashed[i-1].next {
			if t := w.types.all[p.stashed[i-1].typ]; t.detach != nil && t.base(e.to) != nil {
				t.detach(saved.stashOf(t).At(int(p.stashed[i-1].cell)))
			}
		}
	}
	return saved
}

func (s *savedPending) stashOf(t *Type) *storage.Arena {
	if s.stashes == nil {
		s.stashes = map[uint32]*storage.Arena{}
	}
	if s.stashes[t.id] == nil {
		s.stashes[t.id] = new(storage.NewArena(t.layout))
	}
	return s.stashes[t.id]
}

// Restore implements Owner. It carries out the saved work, since the loops that
// held it back are over.
func (p *pending) Restore(w *World, from any) {
	saved := from.(*savedPending)
	p.Clear(w)
	p.copyWork(&saved.work)
	for _, s := range p.stashed {
		if s.cell == 0 {
			w.types.all[s.typ].stash.CopyFrom(saved.stashes[s.typ])
		}
	}
	w.moveRows()
}
