package core

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/muster/muster/internal/deep"
	"github.com/muster/muster/storage"
)

// A Snapshot is a copy of a World's state. One taken inside a loop holds the
// pending work too, which Restore then settles.
type Snapshot struct {
	w     *World
	ready bool
	issuer
	tick      uint64
	records   []record
	free      []uint32
	displaced index
	order     []uint32
	filled    []uint32        // the tables with rows, spill tables too
	rows      []*storage.Rows // by table id
	types     []*typeState    // in order of id
	family    hierarchy
	disposers map[uint32][]*disposer
	pending   pending
	parts     []any
}

// A Part is state from a higher package that rewinds with the World.
type Part interface {
	// Capture returns a copy of the state. It may reuse one that it returned
	// before, or is given nil.
	Capture(reuse any) any
	// Restore is given what Capture returned, or nil if the Part is newer than
	// the snapshot. The World has been restored by then.
	Restore(saved any)
}

// Carry includes a Part in the World's snapshots.
func (w *World) Carry(p Part) { w.parts = append(w.parts, p) }

// A typeState is what a Snapshot keeps of one Type.
type typeState struct {
	sparse   bool
	set      storage.SparseSet
	stash    storage.Arena
	relation *relation
	tracked  bool
	logs     [changeKinds]changeLog
	resource Pointer
}

// Snapshot copies the World's state into s, reusing its memory.
func (w *World) Snapshot(s *Snapshot) {
	if s.w != w {
		*s = Snapshot{w: w, disposers: map[uint32][]*disposer{}}
	}
	s.ready = false // until the last Clone method has returned
	s.issuer, s.tick = w.issuer, w.tick.Load()
	s.records, s.free = append(s.records[:0], w.records...), append(s.free[:0], w.free...)
	for _, slot := range w.dying {
		s.records[slot].state &^= flagDying
	}
	s.displaced.copyFrom(&w.displaced)
	s.order = append(s.order[:0], w.order...)
	s.copyTables(w)
	for i, t := range w.Types() {
		if i == len(s.types) {
			s.types = append(s.types, &typeState{set: storage.NewSparseSet(t.layout), stash: storage.NewArena(t.layout)})
		}
		s.types[i].copyFrom(t)
	}
	s.family.copyFrom(&w.family)
	copyDisposers(s.disposers, w.disposers)
	s.pending.copyPending(&w.pending)
	for i, p := range w.parts {
		if i == len(s.parts) {
			s.parts = append(s.parts, nil)
		}
		s.parts[i] = p.Capture(s.parts[i])
	}
	s.ready = true
}

func (s *Snapshot) copyTables(w *World) {
	for _, id := range s.filled {
		s.rows[id].Clear()
	}
	s.filled = s.filled[:0]
	for len(s.rows) < len(w.tables) {
		s.rows = append(s.rows, nil)
	}
	for _, id := range w.order {
		for ; id != 0 && w.tables[id].Len() > 0; id = w.info[id].spill {
			if s.rows[id] == nil {
				s.rows[id] = w.rowsLike(id)
			}
			s.filled = append(s.filled, id)
			s.rows[id].CopyFrom(&w.tables[id].Rows)
			w.detachRows(id, s.rows[id])
		}
	}
}

// rowsLike returns empty Rows with the columns of a table.
func (w *World) rowsLike(table uint32) *storage.Rows {
	var layouts []*storage.Layout
	for _, id := range w.tables[table].Columns() {
		layouts = append(layouts, w.types[id].layout)
	}
	return new(storage.NewRows(layouts))
}

// detachRows gives rows with the columns of a table their own slices and maps.
func (w *World) detachRows(table uint32, dst *storage.Rows) {
	for column, id := range w.tables[table].Columns() {
		t, base := w.types[id], dst.Base(column)
		detachCells(t.detach, dst.Len(), func(row int) Pointer { return Advance(base, uintptr(row)*t.size) })
	}
}

func detachCells(detach deep.Detacher, n int, at func(int) Pointer) {
	for i := 0; detach != nil && i < n; i++ {
		detach(at(i))
	}
}

func (s *typeState) copyFrom(t *Type) {
	if s.sparse = t.sparse; t.sparse {
		s.set.CopyFrom(&t.set)
	}
	s.stash.CopyFrom(&t.stash)
	if t.relation != nil {
		if s.relation == nil {
			s.relation = newRelation(t.goType)
		}
		s.relation.copyFrom(t.relation)
	}
	s.tracked = t.logs != nil
	for kind := 0; s.tracked && kind < len(s.logs); kind++ {
		s.logs[kind].copyFrom(&t.logs[kind])
	}
	s.resource = t.copyResource(s.resource, t.resource)
	detachCells(t.detach, s.stash.Len(), s.stash.At)
	t.detachValues(&s.set, s.relation, s.resource)
}

// detachValues is detachRows for t's values outside the tables.
func (t *Type) detachValues(set *storage.SparseSet, r *relation, resource Pointer) {
	detachCells(t.detach, set.Cells(), set.At)
	for l := 0; r != nil && r.detach != nil && l < len(r.all); l++ {
		if r.all[l].serial != 0 {
			r.detach(r.values.At(l))
		}
	}
	if resource != nil && t.detach != nil {
		t.detach(resource)
	}
}

// copyResource assigns src to dst, either of which may be nil, and returns the copy.
func (t *Type) copyResource(dst, src Pointer) Pointer {
	if src == nil {
		return nil
	}
	if dst == nil {
		dst = reflect.New(t.goType).UnsafePointer()
	}
	t.layout.Copy(dst, src)
	return dst
}

// copyDisposers shares the lists, clipped so that neither side can append into
// the other's.
func copyDisposers(dst, src map[uint32][]*disposer) {
	clear(dst)
	for slot, list := range src {
		dst[slot] = slices.Clip(list)
	}
}

func (h *hierarchy) copyFrom(src *hierarchy) {
	h.links.copyFrom(&src.links)
	h.parents = append(h.parents[:0], src.parents...)
}

func (p *pending) copyPending(src *pending) {
	p.touched = append(p.touched[:0], src.touched...)
	p.stashed = append(p.stashed[:0], src.stashed...)
	p.vacated = append(p.vacated[:0], src.vacated...)
	p.grown = append(p.grown[:0], src.grown...)
	p.shrink = src.shrink
}

// Restore puts the World back as it was at a Snapshot, and ends open loops.
func (w *World) Restore(s *Snapshot) error {
	w.mustOwn("Restore")
	if err := w.checkSnapshot(s); err != nil {
		return fmt.Errorf("muster: Restore: %w", err)
	}
	w.void()
	w.issuer = s.issuer
	w.tick.Store(s.tick)
	w.reserveSlots(len(s.records))
	w.records, w.free = append(w.records[:0], s.records...), append(w.free[:0], s.free...)
	w.displaced.copyFrom(&s.displaced)
	if !slices.Equal(w.order, s.order) {
		w.setOrder(s.order)
	}
	for _, id := range s.filled {
		w.tables[id].CopyFrom(s.rows[id])
		w.rebase(w.tables[id])
	}
	for _, id := range w.order {
		w.tables[id].SetOpen(true)
	}
	for i, t := range w.Types() {
		if i < len(s.types) {
			t.restore(s.types[i])
		} else {
			t.restore(&typeState{})
		}
	}
	w.family.copyFrom(&s.family)
	if w.disposers == nil {
		w.disposers = map[uint32][]*disposer{}
	}
	copyDisposers(w.disposers, s.disposers)
	w.copyPending(&s.pending)
	w.settle()
	for i, t := range w.Types() {
		if t.logs != nil && (i >= len(s.types) || !s.types[i].tracked) {
			t.logAll(Added)
			t.logAll(Changed)
		}
	}
	for i, p := range w.parts {
		if i < len(s.parts) {
			p.Restore(s.parts[i])
		} else {
			p.Restore(nil)
		}
	}
	// Last, since a Clone method may panic.
	for _, id := range w.order {
		w.detachRows(id, &w.tables[id].Rows)
	}
	for _, t := range w.Types() {
		t.detachValues(&t.set, t.relation, t.resource)
	}
	return nil
}

func (w *World) checkSnapshot(s *Snapshot) error {
	switch {
	case s == nil || !s.ready:
		return errors.New("the snapshot is empty")
	case s.w != w:
		return errors.New("the snapshot is of another World")
	}
	for i, state := range s.types {
		t := w.types[i+1]
		if t.sparse == state.sparse {
			continue
		}
		inTable := func(id uint32) bool { return w.tables[id].Mask().Has(t.id) }
		if slices.ContainsFunc(s.filled, inTable) || slices.ContainsFunc(s.pending.touched, func(e touch) bool { return e.to != 0 && inTable(e.to) }) {
			return fmt.Errorf("%v was in tables at the snapshot, and has since been registered Sparse", t)
		}
	}
	return nil
}

func (t *Type) restore(s *typeState) {
	if s.sparse {
		t.set.CopyFrom(&s.set)
	} else {
		t.clear()
	}
	if s.stash.Len() > 0 {
		t.stash.CopyFrom(&s.stash)
	}
	if s.relation != nil {
		t.relation.copyFrom(s.relation)
	}
	for kind := 0; t.logs != nil && kind < len(s.logs); kind++ {
		t.logs[kind].copyFrom(&s.logs[kind])
	}
	t.resource = t.copyResource(t.resource, s.resource)
}
