package core

import (
	"cmp"
	"slices"

	"github.com/muster/muster/archetype"
)

// What a save reads of a World. Inside a loop, every list here is in the order
// that it will have once the World has settled, so the functions that work that
// out follow settle step by step.

// A Group is some entities that have the same table components.
type Group struct {
	Types []*Type
	Slots []uint32

	table *archetype.Table // nil unless Slots are its rows from row on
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
	for id := range w.tables[table].Mask().All() {
		g.Types = append(g.Types, w.types[id])
	}
	return g
}

// Groups returns a Group for each table in order of iteration, empty ones too.
// The slots may be the World's own.
func (w *World) Groups() []Group {
	list := groupList{w: w, places: make(map[uint32]int, len(w.order))}
	for _, id := range w.order {
		g := list.of(id)
		g.table, g.Slots = w.tables[id], w.tables[id].Keys()
		for spill := w.info[id].spill; spill != 0 && w.tables[spill].Len() > 0; spill = w.info[spill].spill {
			g.Slots = append(g.own(), w.tables[spill].Keys()...)
		}
	}
	for _, id := range w.grown {
		list.of(id)
	}
	list.moveTouched()
	// Nothing leads to a table that names a type which has since become sparse.
	return slices.DeleteFunc(list.groups, func(g Group) bool { return slices.ContainsFunc(g.Types, (*Type).IsSparse) })
}

// GroupsOf sorts live entities into Groups, and otherwise keeps their order.
func (w *World) GroupsOf(slots []uint32) []Group {
	list := groupList{w: w, places: map[uint32]int{}}
	for _, slot := range slots {
		g := list.of(w.shapeOf(slot))
		g.Slots = append(g.Slots, slot)
	}
	return list.groups
}

// own returns the slots, which it first copies if they are a table's.
func (g *Group) own() []uint32 {
	if g.table != nil {
		g.table, g.Slots = nil, slices.Clone(g.Slots)
	}
	return g.Slots
}

type groupList struct {
	w      *World
	groups []Group
	places map[uint32]int // by table
}

// of returns the Group of a table, which it adds if need be. The pointer is
// good until the next call.
func (l *groupList) of(table uint32) *Group {
	table = l.w.info[table].main
	place, ok := l.places[table]
	if !ok {
		place = len(l.groups)
		l.places[table] = place
		l.groups = append(l.groups, l.w.groupOf(table))
	}
	return &l.groups[place]
}

func (l *groupList) moveTouched() {
	w := l.w
	rows := make([]int, len(w.touched))
	for i, e := range w.touched {
		rows[i] = w.info[e.from].offset + int(e.row)
	}
	for i, e := range slices.Backward(w.touched) {
		from := l.of(e.from)
		keys, row := from.own(), rows[i]
		if e.to == w.info[e.from].main {
			keys[row] = e.slot
			continue
		}
		last := len(keys) - 1
		if keys[row], from.Slots = keys[last], keys[:last]; keys[row]&marked != 0 {
			rows[keys[row]&^marked] = row
		}
		if e.to != 0 {
			to := l.of(e.to)
			to.Slots = append(to.own(), e.slot)
		}
	}
}

// Members returns the slots in a sparse type's set, in order of iteration.
func (t *Type) Members() []uint32 {
	keys := make([]uint32, 0, t.set.Cells())
	for len(keys) < t.set.Cells() {
		keys = append(keys, t.set.Keys(len(keys))...)
	}
	for i := len(t.w.vacated) - 1; len(keys) > t.set.Len(); i-- {
		v := &t.w.vacated[i]
		if v.typ != t.id {
			continue
		}
		for len(keys) > int(v.cell) && keys[len(keys)-1]&marked != 0 {
			keys = keys[:len(keys)-1]
		}
		if last := len(keys) - 1; int(v.cell) < last {
			keys[v.cell], keys = keys[last], keys[:last]
		}
	}
	return keys
}

// EachSparseType calls f with each sparse type and relation that the entity in
// a slot has.
func (w *World) EachSparseType(slot uint32, f func(*Type)) {
	w.eachSparse(slot, func(t *Type) bool {
		f(t)
		return true
	})
}

// A Tie is a link, or a child as the source and its parent as the target.
type Tie struct {
	Source, Target uint32
	// Before is the source of the link that comes before it at the target, and
	// the target of the one before it at the source; each is 0 for none.
	Before [2]uint32
	Value  Pointer
	serial uint64
}

func (s *links) tieOf(l uint32) Tie {
	k := &s.all[l]
	before := [2]uint32{s.all[k.prev[atTarget]].end[atSource], s.all[k.prev[atSource]].end[atTarget]}
	return Tie{Source: k.end[atSource], Target: k.end[atTarget], Before: before, serial: k.serial}
}

// HasHierarchy reports whether any entity may have a parent.
func (w *World) HasHierarchy() bool { return len(w.family.all) > 1+len(w.family.free) }

// EachChildSlot calls f with the slot of each child of the entity in a slot.
func (w *World) EachChildSlot(parent uint32, f func(child uint32)) {
	s := &w.family
	for l := s.chain(parent, atTarget).first; l != 0; l = s.all[l].next[atTarget] {
		f(s.all[l].end[atSource])
	}
}

// EachTie calls f, in no particular order, with each link of a relation or, if
// that is nil, of the hierarchy.
func (w *World) EachTie(relation *Type, f func(Tie)) {
	s := &w.family.links
	if relation != nil {
		s = &relation.relation.links
	}
	for l := range s.all {
		if s.all[l].serial != 0 {
			tie := s.tieOf(uint32(l))
			if relation != nil {
				tie.Value = relation.relation.values.At(l)
			}
			f(tie)
		}
	}
}

// TiesFrom returns a relation's links from some slots, in the order made.
func (t *Type) TiesFrom(sources []uint32) []Tie {
	r := t.relation
	ties := make([]Tie, 0, len(sources))
	for _, slot := range sources {
		for l := r.chain(slot, atSource).first; l != 0; l = r.all[l].next[atSource] {
			tie := r.tieOf(l)
			tie.Value = r.values.At(int(l))
			ties = append(ties, tie)
		}
	}
	slices.SortFunc(ties, func(a, b Tie) int { return cmp.Compare(a.serial, b.serial) })
	return ties
}
