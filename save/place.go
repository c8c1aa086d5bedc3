package save

import (
	"slices"

	"github.com/muster/muster/archetype"
	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/save/internal/savefile"
)

// findShapes works out the table of each group. If a type that was saved from a
// sparse set is now in the tables, the groups split, and each entity gets a shape.
func (l *loader) findShapes() {
	l.shapes, l.groupShapes, l.entityShapes = nil, nil, nil
	places := map[archetype.Mask]uint32{}
	intern := func(m archetype.Mask) uint32 {
		if _, ok := places[m]; !ok {
			places[m], l.shapes = uint32(len(l.shapes)), append(l.shapes, m)
		}
		return places[m]
	}
	types := make([]*core.Type, len(l.file.Types))
	for i, saved := range l.file.Types {
		types[i] = l.w.TypeByName(saved.Name)
	}
	for _, g := range l.file.Groups {
		var m archetype.Mask
		for _, c := range g.Columns {
			if t := types[c.Type]; t != nil && !t.IsSparse() && !m.Has(t.ID()) {
				m = m.Toggle(t.ID())
			}
		}
		l.groupShapes = append(l.groupShapes, intern(m))
	}
	for i, c := range l.sets {
		if c.typ == nil || c.typ.IsSparse() {
			continue
		}
		if l.entityShapes == nil {
			l.entityShapes = make([]uint32, 0, l.file.Len)
			for i, g := range l.file.Groups {
				l.entityShapes = append(l.entityShapes, slices.Repeat(l.groupShapes[i:i+1], g.N)...)
			}
		}
		with, members := map[uint32]uint32{}, l.file.Sets[i].Members
		for j := range members.Len() {
			shape := &l.entityShapes[members.At(j)]
			if _, ok := with[*shape]; !ok {
				with[*shape] = intern(l.shapes[*shape].Toggle(c.typ.ID()))
			}
			*shape = with[*shape]
		}
	}
}

// clear empties the World. The resources that the save has stay, so that
// pointers to them do.
func (l *loader) clear() {
	before := l.w.Registrations()
	if l.w.Reset(); l.w.Registrations() != before {
		l.findShapes() // a hook may have made a type sparse
	}
	for _, t := range l.w.Types() {
		if t.Name() != "" && !traitsOf(l.w).isTransient(t) && !slices.ContainsFunc(l.resources, func(c column) bool { return c.typ == t }) {
			t.RemoveResource()
		}
	}
}

// place puts the save into the World. It cannot fail, and runs no user code.
func (l *loader) place() (arrivals core.Arrivals) {
	w, f := l.w, l.file
	slots := w.Seat(l.ids, f.Len, f.Checksum)
	slotsOf := func(numbers savefile.Numbers) []uint32 {
		list := make([]uint32, numbers.Len())
		for i := range list {
			list[i] = slots[numbers.At(i)]
		}
		return list
	}
	store := func(c column, g core.Group) {
		if c.typ == nil {
			return
		}
		if base := g.Base(c.typ); base != nil {
			c.values.Store(base, 0, len(g.Slots))
		} else {
			for i, slot := range g.Slots {
				c.values.Store(c.typ.Furnish(slot), i, 1)
			}
		}
		arrivals.Note(c.typ, g.Slots)
	}
	for i, g := range f.Groups {
		lodged := l.lodge(i, slots[g.First:g.First+g.N])
		for _, c := range l.groups[i] {
			store(c, lodged)
		}
	}
	for i, c := range l.sets {
		store(c, core.Group{Slots: slotsOf(f.Sets[i].Members)})
	}
	for child, parent := range f.Parents.Pairs() {
		_ = w.SetParent(w.IDAt(slots[child]), w.IDAt(slots[parent])) // both are alive, and the file has no cycle
	}
	for i, c := range l.relations {
		if c.typ == nil {
			continue
		}
		for _, slot := range slotsOf(f.Relations[i].Sources) {
			c.typ.Furnish(slot)
		}
		for j, ends := 0, slotsOf(f.Relations[i].Pairs); 2*j < len(ends); j++ {
			c.values.Store(c.typ.LinkSlots(ends[2*j], ends[2*j+1]), j, 1)
		}
	}
	for _, c := range l.resources {
		if c.typ != nil {
			c.values.Store(c.typ.PutResource(), 0, 1)
		}
	}
	return arrivals
}

// lodge gives rows to the entities of the i'th group.
func (l *loader) lodge(i int, slots []uint32) core.Group {
	if l.entityShapes == nil || len(slots) == 0 {
		return l.w.Lodge(l.shapes[l.groupShapes[i]], slots)
	}
	shapes := l.entityShapes[l.file.Groups[i].First:]
	for start, end := 0, 1; end <= len(slots); end++ {
		if end == len(slots) || shapes[end] != shapes[start] {
			l.w.Lodge(l.shapes[shapes[start]], slots[start:end])
			start = end
		}
	}
	return core.Group{Slots: slots}
}
