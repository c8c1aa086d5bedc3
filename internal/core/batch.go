package core

import (
	"github.com/muster/muster/archetype"
	"github.com/muster/muster/internal/entity"
)

// Each batch operation means a loop over the Selection that makes one change
// for each entity. Where nothing could tell the difference, it works on whole
// tables instead.

// wholeTables returns the tables that hold exactly the matching entities, if
// there are such tables and their rows are free to move.
func (s Selection) wholeTables() ([]*archetype.Table, bool) {
	p := s.plan()
	return p.tables, p.rowClauses == nil && !s.query.w.loops.open()
}

// each counts the matching entities for which f returns true.
func (s Selection) each(f func(ID) bool) (n int) {
	var c Cursor
	c.OpenIDs(s)
	defer c.Close()
	c.each(func(id ID) bool {
		if f(id) {
			n++
		}
		return true
	})
	return n
}

// DestroyAll destroys the matching entities, and returns how many.
func (s Selection) DestroyAll() (n int) {
	tables, whole := s.wholeTables()
	w := s.query.w
	if !whole || w.mayReact(tables) {
		return s.each(func(id ID) bool { return w.Destroy(id, false) })
	}
	for _, t := range tables {
		n += t.Len()
		w.entities.FreeAll(t.Keys(), w.release)
		t.Clear()
	}
	return n
}

// mayReact reports whether destroying the rows of some tables could run user
// code, log a change or destroy anything else.
func (w *World) mayReact(tables []*archetype.Table) bool {
	flagsMatter := w.mayRunCallbacks() || w.relations.cascades || len(w.hooks.dying) > 0
	for _, t := range tables {
		if w.types.watchRemovals && t.Len() > 0 && w.tables.watchersOf(t.ID()) != nil {
			return true
		}
		for i := 0; flagsMatter && i < t.Len(); i++ {
			slot := t.Keys()[i]
			if w.entities.At(slot).State&entity.FlagMask != 0 && (w.isDying(slot) || w.destroyReacts(slot, false)) {
				return true
			}
		}
	}
	return false
}

// PutAll gives the matching entities a clone of the value at src. Those that
// have t keep their value unless overwrite is set. It returns how many it wrote.
func (s Selection) PutAll(t *Type, src Pointer, overwrite bool) (n int) {
	tables, whole := s.wholeTables()
	if !whole || t.sparse || t.announced || t.detach != nil {
		return s.each(func(id ID) bool { return (overwrite || t.Find(id) == nil) && t.PutClone(id, src) })
	}
	for _, table := range tables {
		if overwrite && t.base(table.ID()) != nil {
			n += table.Len()
			t.fill(table, 0, src)
		}
	}
	for _, table := range tables {
		if table.Len() > 0 && t.base(table.ID()) == nil {
			n += table.Len()
			to, first := t.moveAll(table)
			t.fill(to, first, src)
		}
	}
	return n
}

// PutClone is Set with a clone of the value at src, hooks included.
func (t *Type) PutClone(id ID, src Pointer) bool {
	p, added := t.Set(id)
	if p == nil {
		return false
	}
	t.layout.Copy(p, src)
	t.unshare(p)
	t.Wrote(id, added)
	return true
}

// RemoveAll takes t from the matching entities, and returns how many had it.
func (s Selection) RemoveAll(t *Type) (n int) {
	tables, whole := s.wholeTables()
	if !whole || t.sparse || t.observed {
		return s.each(func(id ID) bool { return t.Remove(id, false) })
	}
	for _, table := range tables {
		if table.Len() > 0 && t.base(table.ID()) != nil {
			n += table.Len()
			t.moveAll(table)
		}
	}
	return n
}

func (t *Type) fill(table *archetype.Table, first int, src Pointer) {
	if column := table.Column(t.id); column >= 0 {
		table.Fill(column, first, src)
	}
}

// moveAll toggles t for every row of a table, and returns where they went.
func (t *Type) moveAll(from *archetype.Table) (to *archetype.Table, first int) {
	w := t.w
	e := w.tables.toggle(from.ID(), t)
	w.grow(e.To, from.Len())
	if e.To.Len() == 0 && e.To.Cap() < from.Cap() && 2*from.Len() >= from.Cap() {
		w.tables.resize(e.To, from.Cap())
	}
	if e.Swap() {
		w.tables.rebase(from)
		w.tables.rebase(e.To)
	} else {
		first = e.MoveTail(from.Len())
	}
	id := e.To.ID()
	for i, slot := range e.To.Keys()[first:] {
		w.entities.At(slot).Put(id, first+i)
	}
	return e.To, first
}
