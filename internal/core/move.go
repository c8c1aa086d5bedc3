package core

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/muster/muster/archetype"
	"github.com/muster/muster/internal/suggest"
)

// A move is some entities on their way from one World to another.
type move struct {
	from, to *World
	slots    []uint32
	ids      []ID
	places   map[uint32]uint32 // It gives each one's slot in the other World.
}

// MoveTo moves an entity and all that it owns to another World, under their own
// ids. On an error neither World has changed.
func (w *World) MoveTo(to *World, root ID) error {
	m := move{from: w, to: to, slots: w.Owned(root)}
	for _, slot := range m.slots {
		m.ids = append(m.ids, w.LiveID(slot))
	}
	if err := m.check(root); err != nil {
		return failOn("MoveTo", root, err)
	}
	if err := to.CheckRoom("MoveTo", len(m.slots)); err != nil {
		return err
	}
	defer to.DropUnannounced()
	m.placeEntities()
	m.placeLinks()
	defer to.Announce()
	defer w.eraseRest(m.ids)   // No entity stays in both Worlds if a hook panics.
	for _, id := range m.ids { // A hook may set some free of the root.
		w.Destroy(id, true)
	}
	return nil
}

func (m *move) check(root ID) error {
	switch {
	case m.to == nil || m.to == m.from:
		return errors.New("the destination must be another World")
	case m.from.Shared() || m.to.Shared():
		return ErrShared
	case !m.from.Changeable(root):
		return ErrDead
	}
	m.to.mustExist()
	types := m.from.relationsFrom(m.slots)
	for _, id := range m.ids {
		if m.to.Slot(id) != 0 {
			return fmt.Errorf("in the destination, entity %v %w", id, ErrExists)
		}
		for _, t := range m.from.AppendTypes(types, id) {
			if there := m.find(t); t.name != "" && (there == nil || there.name == "") {
				return fmt.Errorf("%v: %w in the destination; %s", t, ErrMissing, cmp.Or(suggest.SetUp(t.name), "register it there"))
			}
		}
		types = types[:0]
	}
	return nil
}

// find returns the destination's type for t, or nil.
func (m *move) find(t *Type) *Type {
	if !t.raw {
		return m.to.Lookup(t.key)
	}
	if there := m.to.TypeByName(t.name); there != nil && there.raw && there.goType == t.goType {
		return there
	}
	return nil
}

// use is find, and makes a type that has no name if need be.
func (m *move) use(t *Type) *Type {
	switch there := m.find(t); {
	case there != nil:
		return there
	case t.relation != nil:
		return m.to.UseRelation(t.key, t.goType)
	}
	return m.to.Use(t.goType)
}

func (m *move) placeEntities() {
	m.places = make(map[uint32]uint32, len(m.slots))
	var types []*Type
	for i, from := range m.slots {
		var mask archetype.Mask
		types = m.from.AppendTypes(types[:0], m.ids[i])
		for _, t := range types {
			if there := m.use(t); !there.sparse {
				mask = mask.Toggle(there.id)
			}
		}
		table := m.to.admit(m.to.tables.withMask(mask), 1)
		slot := m.to.entities.Adopt(m.ids[i], table.ID(), table.Len())
		table.Append(slot)
		m.places[from] = slot
		for _, t := range types {
			there := m.use(t)
			there.layout.Copy(there.ValueToWrite(slot), t.At(from))
			there.NoteWrite(slot, true)
		}
		for _, t := range types {
			there := m.use(t)
			there.unshare(there.At(slot)) // An OnRemove hook may dispose of the original.
			there.AddRequired(slot)
		}
		for o := range m.from.joined.referring {
			o.Move(from, m.to, slot, m.find)
		}
	}
}

func (m *move) placeLinks() {
	for _, parent := range m.slots {
		m.from.EachChildSlot(parent, func(child uint32) {
			if slot := m.places[child]; slot != 0 {
				m.to.Attach(slot, m.places[parent])
			}
		})
	}
	for _, t := range m.from.relationsFrom(m.slots) {
		there, list := m.use(t), t.LinksFrom(m.slots)
		if there.exclusive {
			slices.Reverse(list) // The newest link wins.
		}
		for _, link := range list {
			if target := m.places[link.Target]; target != 0 {
				there.cloneLink(m.places[link.Source], target, link.Value)
			}
		}
	}
}
