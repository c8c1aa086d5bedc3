package core

import (
	"reflect"
	"slices"

	"github.com/muster/muster/internal/core/links"
)

// A Twin is a settled copy of what a save reads of a World, for another goroutine
// to read. Its types and tables have the ids of the original's. It has no hooks,
// queries or joined Owners, and its types cannot be looked up by key or name.
//
// Values are only assigned, so they share whatever they point to with the
// original. The zero Twin is empty.
type Twin struct {
	w, original *World
}

// World returns the copy, or nil if there is none. It is another one after a
// CopyFrom of another World.
func (c *Twin) World() *World { return c.w }

// CopyFrom makes c a copy of w, which it only reads. It reuses the memory of an
// earlier copy of the same World.
func (c *Twin) CopyFrom(w *World) {
	if w.mustExist(); c.original != w {
		*c = Twin{NewWorld(0, 0, MaxEntities), w}
	}
	c.copyTypes()
	c.copyTables()
	c.w.entities.CopyFrom(&w.entities)
	c.w.family.CopyFrom(&w.family)
	for i := range w.sparse.words {
		c.w.sparse.words[i].CopyFrom(&w.sparse.words[i])
	}
	for _, t := range w.Types() {
		own := c.w.types.all[t.id]
		own.resource = own.copyResource(own.resource, t.resource)
		if t.sparse {
			own.set.CopyFrom(&t.set)
		}
		if t.relation != nil {
			own.relation.CopyFrom(t.relation)
		}
	}
	if w.loops.dirty {
		c.settle()
	}
}

// copyTypes catches up with the types that are new, have become sparse or have another name.
func (c *Twin) copyTypes() {
	for _, t := range c.original.types.all[len(c.w.types.all):] {
		if t.relation == nil {
			c.w.newType(0, t.goType, t.goType).raw = t.raw
			continue
		}
		own := c.w.newType(0, t.goType, reflect.TypeFor[struct{}]())
		own.relation = links.NewRelation(t.goType)
		c.w.relations.types = append(c.w.relations.types, own)
	}
	for _, t := range c.original.sparse.types[len(c.w.sparse.types):] {
		c.w.sparse.add(c.w.types.all[t.id])
	}
	for _, t := range c.original.Types() {
		own := c.w.types.all[t.id]
		own.name, own.stockName = t.name, t.stockName
	}
}

func (c *Twin) copyTables() {
	own, from := &c.w.tables, &c.original.tables
	own.clearRows()
	own.matchTables(from)
	if !slices.Equal(own.order, from.order) {
		own.setOrder(from.order)
	}
	for _, id := range from.order {
		for ; id != 0 && from.all[id].Len() > 0; id = from.info[id].spill {
			own.all[id].CopyFrom(&from.all[id].Rows)
			own.rebase(own.all[id])
		}
	}
}

// settle carries out, in the copy, the work that the original's loops hold back.
func (c *Twin) settle() {
	c.w.pending.copyWork(&c.original.pending)
	for _, s := range c.w.pending.stashed {
		if s.cell == 0 {
			c.w.types.all[s.typ].stash.CopyFrom(&c.original.types.all[s.typ].stash)
		}
	}
	c.w.settle()
}

// EachValue calls f with the address of each value of one of the copy's types:
// of every component, link and resource.
func (c *Twin) EachValue(t *Type, f func(Pointer)) { t.eachValue(f) }

// IsOnEntities reports whether any component or link has the type. No loop may be open.
func (t *Type) IsOnEntities() bool {
	if t.relation == nil {
		return t.Count() > 0
	}
	for l := range t.relation.Numbers() {
		if t.relation.Serial(l) != 0 {
			return true
		}
	}
	return false
}

// eachValue is [Twin.EachValue] for a World with no pending work.
func (t *Type) eachValue(f func(Pointer)) {
	switch {
	case t.relation != nil:
		for l := range t.relation.Numbers() {
			if t.relation.Serial(l) != 0 {
				f(t.relation.Value(l))
			}
		}
	case t.sparse:
		for cell := range t.set.Cells() {
			f(t.set.At(cell))
		}
	default:
		for _, table := range t.columns.active {
			base := t.base(table)
			for row := range uintptr(t.w.tables.all[table].Len()) {
				f(Advance(base, row*t.size))
			}
		}
	}
	if t.resource != nil {
		f(t.resource)
	}
}
