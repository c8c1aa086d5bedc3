package save

import (
	"reflect"
	"slices"

	"github.com/muster/muster/archetype"
	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/savefile"
)

// findTables works out the table of each group. If a type that was saved from a
// sparse set is now in the tables, the groups split, and each entity gets a table.
func (l *loader) findTables() {
	l.tables, l.groupTables, l.entityTables = nil, nil, nil
	places := map[archetype.Mask]uint32{}
	intern := func(m archetype.Mask) uint32 {
		if _, ok := places[m]; !ok {
			places[m], l.tables = uint32(len(l.tables)), append(l.tables, m)
		}
		return places[m]
	}
	types := make([]*core.Type, len(l.file.Types))
	for i, saved := range l.file.Types {
		types[i] = l.w.TypeBySavedName(saved.Name)
	}
	for _, g := range l.file.Groups {
		var m archetype.Mask
		for _, c := range g.Columns {
			if t := types[c.Type]; t != nil && !t.IsSparse() && !m.Has(t.ID()) {
				m = m.Toggle(t.ID())
			}
		}
		l.groupTables = append(l.groupTables, intern(m))
	}
	for i, c := range l.sets {
		if c.typ == nil || c.typ.IsSparse() {
			continue
		}
		if l.entityTables == nil {
			l.entityTables = make([]uint32, 0, l.file.Len)
			for i, g := range l.file.Groups {
				l.entityTables = append(l.entityTables, slices.Repeat(l.groupTables[i:i+1], g.N)...)
			}
		}
		with, members := map[uint32]uint32{}, l.file.Sets[i].Members
		for j := range members.Len() {
			table := &l.entityTables[members.At(j)]
			if _, ok := with[*table]; !ok {
				with[*table] = intern(l.tables[*table].Toggle(c.typ.ID()))
			}
			*table = with[*table]
		}
	}
}

// clear empties the World. The resources that the save has stay, so that
// pointers to them do.
func (l *loader) clear() {
	before := l.w.Registrations()
	if l.w.Reset(); l.w.Registrations() != before {
		l.findTables() // a hook may have made a type sparse
	}
	for _, t := range l.w.Types() {
		if t.Name() != "" && !traitsOf(l.w).isTransient(t) && !l.keeps(t) && !slices.ContainsFunc(l.resources, func(c column) bool { return c.typ == t }) {
			t.RemoveResource()
		}
	}
}

// place puts the save into the World. It cannot fail, and leaves the hooks to Announce.
func (l *loader) place() {
	w, f, running := l.w, l.file, l.w.Len() > 0
	slots := w.AdoptAll(l.ids, f.Len, f.Checksum)
	slotsOf := func(numbers savefile.Numbers) []uint32 {
		list := make([]uint32, numbers.Len())
		for i := range list {
			list[i] = slots[numbers.At(i)]
		}
		return list
	}
	type holders struct {
		typ   *core.Type
		slots []uint32
	}
	var incomplete []holders // They may lack what their type requires.
	store := func(c column, g core.Group) {
		if c.typ == nil {
			return
		}
		if base := g.Base(c.typ); base != nil {
			c.values.Store(base, 0, len(g.Slots))
		} else {
			for i, slot := range g.Slots {
				c.values.Store(c.typ.ValueToWrite(slot), i, 1)
			}
		}
		if c.typ.NoteAdded(g.Slots); c.typ.Required() != nil {
			incomplete = append(incomplete, holders{c.typ, g.Slots})
		}
	}
	for i, g := range f.Groups {
		rows := l.appendRows(i, slots[g.First:g.First+g.N])
		for _, c := range l.groups[i] {
			store(c, rows)
		}
	}
	for i, c := range l.sets {
		store(c, core.Group{Slots: slotsOf(f.Sets[i].Members)})
	}
	for child, parent := range f.Parents.Pairs() {
		w.Attach(slots[child], slots[parent]) // The file has no cycle.
	}
	for i, c := range l.relations {
		if c.typ == nil {
			continue
		}
		for _, slot := range slotsOf(f.Relations[i].Sources) {
			c.typ.ValueToWrite(slot)
		}
		l.placeLinks(c, slotsOf(f.Relations[i].Pairs))
	}
	for _, c := range l.resources {
		switch {
		case c.typ == nil:
		case running && c.typ.Saving.Merge != nil:
			loaded := reflect.New(c.typ.GoType()).UnsafePointer()
			c.values.Store(loaded, 0, 1)
			c.typ.Saving.Merge(c.typ.PutResource(), loaded)
		default:
			c.values.Store(c.typ.PutResource(), 0, 1)
		}
	}
	for _, group := range incomplete {
		for _, slot := range group.slots {
			group.typ.AddRequired(slot)
		}
	}
	l.placeOrigins(slots)
}

// placeLinks makes the links of a relation, given the source and the target of
// each. If it has become exclusive, each source keeps its newest.
func (l *loader) placeLinks(c column, ends []uint32) {
	var newest map[uint32]int
	if c.typ.IsExclusive() {
		newest = make(map[uint32]int, len(ends)/2)
		for j := 0; 2*j < len(ends); j++ {
			newest[ends[2*j]] = j
		}
		if len(newest) < len(ends)/2 {
			l.warn(warning{"the relation is exclusive now, so each source keeps only its newest link", c.typ.Name(), ""})
		}
	}
	for j := 0; 2*j < len(ends); j++ {
		if newest == nil || newest[ends[2*j]] == j {
			c.values.Store(c.typ.LinkSlots(ends[2*j], ends[2*j+1]), j, 1)
		}
	}
}

// appendRows gives rows to the entities of the i'th group.
func (l *loader) appendRows(i int, slots []uint32) core.Group {
	if l.entityTables == nil || len(slots) == 0 {
		return l.w.AppendRows(l.tables[l.groupTables[i]], slots)
	}
	tables := l.entityTables[l.file.Groups[i].First:]
	for start, end := 0, 1; end <= len(slots); end++ {
		if end == len(slots) || tables[end] != tables[start] {
			l.w.AppendRows(l.tables[tables[start]], slots[start:end])
			start = end
		}
	}
	return core.Group{Slots: slots}
}
