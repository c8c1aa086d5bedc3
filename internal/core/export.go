package core

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/muster/muster/archetype"
	"github.com/muster/muster/internal/core/links"
)

// This file has what a save reads of a World.

// A Group is some entities that have the same table components.
type Group struct {
	Types []*Type
	Slots []uint32

	table *archetype.Table // It is nil unless Slots are its rows from row on.
	row   int
}

// Base returns the address of the first entity's value of t if the others
// follow it in memory, and else nil.
func (g *Group) Base(t *Type) Pointer {
	if g.table == nil || len(g.Slots) == 0 {
		return nil
	}
	return t.cell(g.table.ID(), uint32(g.row))
}

func (w *World) groupOf(table uint32) Group {
	var g Group
	for id := range w.tables.all[table].Mask().All() {
		g.Types = append(g.Types, w.types.all[id])
	}
	return g
}

// An Order is the order of iteration that a World has once it has settled.
type Order struct {
	w    *World
	keys *World // This is w or, if that has pending work, a settled copy of its keys.
}

// Order returns the World's Order, which is good until the next structural change.
func (w *World) Order() Order {
	w.mustExist()
	if !w.loops.dirty {
		return Order{w, w}
	}
	keys := w.copyKeys()
	keys.settle()
	return Order{w, keys}
}

// copyKeys returns a World with the entities, rows and pending work of w, in
// which every type has size zero.
func (w *World) copyKeys() *World {
	twin, nothing := NewWorld(0, 0, MaxEntities), reflect.TypeFor[struct{}]()
	twin.entities.CopyFrom(&w.entities)
	for _, t := range w.Types() {
		if bare := twin.newType(0, nothing, nothing); t.sparse {
			twin.sparse.add(bare)
			for cell := range t.set.Cells() {
				if key := t.set.Keys(cell)[0]; key&marked == 0 {
					bare.set.Insert(key)
				} else {
					bare.set.Insert(0) // No entity has slot 0.
					bare.set.Vacate(cell, key&^marked)
				}
			}
		}
	}
	twin.tables.matchTables(&w.tables)
	for _, table := range w.Tables() {
		rows := twin.tables.all[table.ID()]
		rows.Resize(table.Len())
		copy(rows.Extend(table.Len()), table.Keys())
	}
	twin.tables.setOrder(w.tables.order)
	twin.pending.copyWork(&w.pending)
	for i := range twin.pending.touched {
		twin.pending.touched[i].stash = 0
	}
	return twin
}

// Groups returns a Group for each table in order of iteration, empty ones too.
// The slots may be the World's own.
func (o Order) Groups() (groups []Group) {
	for _, id := range o.keys.tables.order {
		g := o.w.groupOf(id)
		if g.Slots = o.keys.tables.all[id].Keys(); o.keys == o.w {
			g.table = o.w.tables.all[id]
		}
		// Nothing leads to a table that names a type which has since become sparse.
		if !slices.ContainsFunc(g.Types, (*Type).IsSparse) {
			groups = append(groups, g)
		}
	}
	return groups
}

// Members returns the slots in a sparse type's set, in order of iteration.
func (o Order) Members(t *Type) []uint32 {
	set := &o.keys.types.all[t.id].set
	keys := make([]uint32, 0, set.Cells())
	for len(keys) < set.Cells() {
		keys = append(keys, set.Keys(len(keys))...)
	}
	return keys
}

// GroupsOf sorts live entities into Groups, and otherwise keeps their order.
func (w *World) GroupsOf(slots []uint32) (groups []Group) {
	places := map[uint32]int{}
	for _, slot := range slots {
		table := w.tables.info[w.tableOf(slot)].main
		place, ok := places[table]
		if !ok {
			place, groups = len(groups), append(groups, w.groupOf(table))
			places[table] = place
		}
		groups[place].Slots = append(groups[place].Slots, slot)
	}
	return groups
}

// EachSparseType calls f with each sparse type that the entity in a slot has,
// and each relation of which it is a source.
func (w *World) EachSparseType(slot uint32, f func(*Type)) {
	for _, t := range w.appendHeld(make([]*Type, 0, heldRoom), slot) {
		if t.has(slot) {
			f(t)
		}
	}
}

// A Link is one of a relation, or a child as the source and its parent as the target.
type Link struct {
	Source, Target uint32
	// Before is the source of the link that comes before it at the target, and
	// the target of the one before it at the source; each is 0 for none.
	Before [2]uint32
	Value  Pointer
	serial uint64
}

func describeLink(s *links.Set, l uint32) Link {
	return Link{
		Source: s.Slot(l, links.Source), Target: s.Slot(l, links.Target), serial: s.Serial(l),
		Before: [2]uint32{s.Slot(s.Prev(l, links.Target), links.Source), s.Slot(s.Prev(l, links.Source), links.Target)},
	}
}

// HasHierarchy reports whether any entity has a parent.
func (w *World) HasHierarchy() bool { return w.family.Len() > 0 }

// EachChildSlot calls f with the slot of each child of the entity in a slot.
func (w *World) EachChildSlot(parent uint32, f func(child uint32)) {
	for l := w.family.First(parent, links.Target); l != 0; l = w.family.Next(l, links.Target) {
		f(w.family.Slot(l, links.Source))
	}
}

// EachLink calls f, in no particular order, with each link of a relation or, if
// that is nil, of the hierarchy.
func (w *World) EachLink(relation *Type, f func(Link)) {
	s := &w.family.Set
	if relation != nil {
		s = &relation.relation.Set
	}
	for l := range s.Numbers() {
		if s.Serial(l) != 0 {
			link := describeLink(s, l)
			if relation != nil {
				link.Value = relation.relation.Value(l)
			}
			f(link)
		}
	}
}

// LinksToAny reports whether a relation links a source to a slot that matches.
func (t *Type) LinksToAny(source uint32, matches func(target uint32) bool) bool {
	r := t.relation
	for l := r.First(source, links.Source); l != 0; l = r.Next(l, links.Source) {
		if matches(r.Slot(l, links.Target)) {
			return true
		}
	}
	return false
}

// LinksFrom returns a relation's links from some slots, in the order made.
func (t *Type) LinksFrom(sources []uint32) []Link {
	r := t.relation
	list := make([]Link, 0, len(sources))
	for _, slot := range sources {
		for l := r.First(slot, links.Source); l != 0; l = r.Next(l, links.Source) {
			link := describeLink(&r.Set, l)
			link.Value = r.Value(l)
			list = append(list, link)
		}
	}
	slices.SortFunc(list, func(a, b Link) int { return cmp.Compare(a.serial, b.serial) })
	return list
}
