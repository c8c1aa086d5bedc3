package core

import "github.com/muster/muster/archetype"

// shapeEdges remembers where adding, or removing, a whole Shape leads.
type shapeEdges struct {
	from  uint32
	last  shapeEdge
	known map[uint32]shapeEdge
}

type shapeEdge struct {
	edge *archetype.Edge // nil if the table does not change
	all  bool            // whether every table component is toggled
}

const (
	adding = iota
	dropping
)

func (s *Shape) edgeFrom(from uint32, way int) shapeEdge {
	c := &s.edges[way]
	if c.from != from {
		c.from, c.last = from, s.findEdge(from, way)
	}
	return c.last
}

func (s *Shape) findEdge(from uint32, way int) shapeEdge {
	c := &s.edges[way]
	e, ok := c.known[from]
	if ok {
		return e
	}
	table := s.w.tables[from]
	mask := table.Mask()
	e.all = true
	for id := range s.table.Mask().All() {
		if mask.Has(id) == (way == dropping) {
			mask = mask.Toggle(id)
		} else {
			e.all = false
		}
	}
	if mask != table.Mask() {
		e.edge = s.w.graph.Between(table, s.w.tableFor(mask))
	}
	if c.known == nil {
		c.known = map[uint32]shapeEdge{}
	}
	c.known[from] = e
	return e
}

// check panics unless the entity is alive and has none, or all, of s.
func (s *Shape) check(op string, id ID, slot uint32, way int) {
	for _, p := range s.parts {
		switch {
		case way == dropping && s.w.removalOf(s.w.Slot(id), p.Type) >= 0:
		case slot == 0:
			panic(p.fail(op, id, ErrDead))
		case way == adding && p.has(slot):
			panic(p.fail(op, id, ErrExists))
		case way == dropping && !p.has(slot):
			panic(p.fail(op, id, ErrMissing))
		}
	}
}

// quickEdge returns the edge that toggles all of s for an entity, if taking it
// is all that there is to do.
func (s *Shape) quickEdge(slot uint32, way int) *archetype.Edge {
	w := s.w
	if slot == 0 || s.quick != w.typeStamp || w.Shared() || len(w.removing) != 0 {
		return nil
	}
	if e := s.edgeFrom(w.shapeOf(slot), way); e.all {
		return e.edge
	}
	return nil
}

// Put gives an entity the values at src, in one move. If strict, it panics for
// an entity that is dead or has any of them; else it overwrites, and reports
// whether the entity is alive.
func (s *Shape) Put(id ID, src Pointer, strict bool) bool {
	w := s.w
	slot := w.changeable(id)
	if e := s.quickEdge(slot, adding); e != nil {
		w.relocate(slot, e)
		for _, p := range s.parts {
			p.layout.Copy(p.place(slot), Advance(src, p.offset))
		}
		return true
	}
	if strict {
		s.check("Add", id, slot, adding)
	}
	if slot == 0 {
		return false
	}
	w.mustOwn("adding a bundle")
	s.compile()
	added := make([]bool, 0, 32)
	for _, p := range s.parts {
		added = append(added, !p.has(slot))
	}
	if e := s.edgeFrom(w.shapeOf(slot), adding).edge; e != nil {
		w.relocate(slot, e)
	}
	for i, p := range s.parts {
		if p.sparse && added[i] {
			p.insert(slot)
		}
		p.layout.Copy(p.place(slot), Advance(src, p.offset))
		p.logWrite(slot, added[i])
	}
	if s.watched {
		hold := w.Enter()
		defer w.Exit(hold)
		for i := 0; i < len(s.parts) && !w.Voided(hold); i++ {
			s.parts[i].runWriteHooks(id, added[i])
		}
	}
	return true
}

// Take removes the components of s from an entity, in one move, and reports
// whether it had any. If strict, it panics for one that is dead or lacks any.
func (s *Shape) Take(id ID, strict bool) bool {
	w := s.w
	slot := w.changeable(id)
	if e := s.quickEdge(slot, dropping); e != nil {
		w.relocate(slot, e)
		return true
	}
	if strict {
		s.check("Remove", id, slot, dropping)
	}
	if slot == 0 {
		return false
	}
	w.mustOwn("removing a bundle")
	s.compile()
	types := make([]*Type, 0, 32)
	for _, p := range s.parts {
		if p.has(slot) && w.removalOf(slot, p.Type) < 0 {
			types = append(types, p.Type)
		}
	}
	if !s.watched || w.warnRemoval(slot, types...) {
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
