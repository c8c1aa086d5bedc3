package core

import "github.com/muster/muster/archetype"

// bundleEdges remembers where adding, or dropping, a whole Bundle leads.
type bundleEdges struct {
	from  uint32
	last  bundleEdge
	known map[uint32]bundleEdge
}

type bundleEdge struct {
	edge *archetype.Edge // It is nil if the table does not change.
	all  bool            // Every table component is toggled.
}

// The two ways along a Bundle's edges.
const (
	adding = iota
	dropping
)

func (b *Bundle) edgeFrom(from uint32, way int) bundleEdge {
	c := &b.edges[way]
	if c.from != from {
		c.from, c.last = from, b.findEdge(from, way)
	}
	return c.last
}

func (b *Bundle) findEdge(from uint32, way int) bundleEdge {
	c, tables := &b.edges[way], &b.w.tables
	e, ok := c.known[from]
	if ok {
		return e
	}
	table := tables.all[from]
	mask := table.Mask()
	e.all = true
	for id := range b.mask.All() {
		if mask.Has(id) == (way == dropping) {
			mask = mask.Toggle(id)
		} else {
			e.all = false
		}
	}
	if mask != table.Mask() {
		e.edge = tables.graph.Between(table, tables.withMask(mask))
	}
	if c.known == nil {
		c.known = map[uint32]bundleEdge{}
	}
	c.known[from] = e
	return e
}

// check panics unless the entity is alive and has none, or all, of b.
func (b *Bundle) check(op string, id ID, slot uint32, way int) {
	for _, f := range b.fields {
		switch {
		case way == dropping && b.w.hooks.removals.find(f.Type, b.w.Slot(id)) >= 0:
		case slot == 0:
			panic(f.fail(op, id, ErrDead))
		case way == adding && f.has(slot):
			panic(f.fail(op, id, ErrExists))
		case way == dropping && !f.has(slot):
			panic(f.fail(op, id, ErrMissing))
		}
	}
}

// quickEdge returns the edge that toggles all of b for an entity, if taking it
// is all that there is to do.
func (b *Bundle) quickEdge(slot uint32, way int) *archetype.Edge {
	w := b.w
	if slot == 0 || b.quick != w.types.stamp || w.Shared() || !w.hooks.removals.none() {
		return nil
	}
	if e := b.edgeFrom(w.tableOf(slot), way); e.all {
		return e.edge
	}
	return nil
}

// Put gives an entity the values at src, in one move. If strict, it panics for
// an entity that is dead or has any of them; else it overwrites, and reports
// whether the entity is alive.
func (b *Bundle) Put(id ID, src Pointer, strict bool) bool {
	w := b.World()
	slot := w.changeable(id)
	if e := b.quickEdge(slot, adding); e != nil {
		w.relocate(slot, e)
		b.write(slot, src)
		return true
	}
	if strict {
		b.check("Add", id, slot, adding)
	}
	if slot == 0 {
		return false
	}
	w.mustOwn("adding a bundle")
	if b.quick == w.types.stamp && b.edgeFrom(w.tableOf(slot), adding).edge == nil {
		b.write(slot, src)
		return true
	}
	b.compile()
	added := make([]bool, 0, 32)
	for _, f := range b.fields {
		added = append(added, !f.has(slot))
	}
	if e := b.edgeFrom(w.tableOf(slot), adding).edge; e != nil {
		w.relocate(slot, e)
	}
	for i, f := range b.fields {
		if f.sparse && added[i] {
			f.insert(slot)
		}
		f.layout.Copy(f.place(slot), Advance(src, f.offset))
		f.NoteWrite(slot, added[i])
	}
	defer w.DropUnannounced()
	for i, f := range b.fields {
		if added[i] {
			f.AddRequired(slot)
		}
	}
	w.Announce()
	return true
}

// write assigns the values at src to an entity that has been given their types.
func (b *Bundle) write(slot uint32, src Pointer) {
	for _, f := range b.fields {
		f.layout.Copy(f.place(slot), Advance(src, f.offset))
	}
}

// Take removes the components of b from an entity, in one move, and reports
// whether it had any. If strict, it panics for one that is dead or lacks any.
func (b *Bundle) Take(id ID, strict bool) bool {
	w := b.World()
	slot := w.changeable(id)
	if e := b.quickEdge(slot, dropping); e != nil {
		w.relocate(slot, e)
		return true
	}
	if strict {
		b.check("Remove", id, slot, dropping)
	}
	if slot == 0 {
		return false
	}
	w.mustOwn("removing a bundle")
	b.compile()
	types := make([]*Type, 0, 32)
	for _, f := range b.fields {
		if f.has(slot) && w.hooks.removals.find(f.Type, slot) < 0 {
			types = append(types, f.Type)
		}
	}
	if !b.observed || w.warnRemoval(slot, types...) {
		w.dropAll(slot, types)
	}
	return len(types) > 0
}

// dropAll takes types from an entity that has them. The hold makes it one move.
func (w *World) dropAll(slot uint32, types []*Type) {
	hold := w.Enter()
	for _, t := range types {
		t.drop(slot)
	}
	w.Exit(hold)
}
