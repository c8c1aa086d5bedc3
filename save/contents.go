package save

import (
	"fmt"
	"slices"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/registry"
)

// contents is what goes into one save, transient types aside.
type contents struct {
	w         *core.World
	groups    []core.Group
	members   map[*core.Type][]uint32 // the slots that have each sparse type or relation
	resources []*core.Type
	encoded   encodedValues // nil unless w is the twin of a Frozen

	numbers *numbering // made on first use
}

// A numbering gives each saved entity's number in the file, plus one, by slot.
// It is a map if they are a small part of the World.
type numbering struct {
	many []uint32
	few  map[uint32]uint32
}

func newNumbering(w *core.World, n int) *numbering {
	if n < w.Slots()/64 {
		return &numbering{few: make(map[uint32]uint32, n)}
	}
	return &numbering{many: make([]uint32, w.Slots())}
}

func (x *numbering) set(slot, n uint32) {
	if x.few != nil {
		x.few[slot] = n
	} else {
		x.many[slot] = n
	}
}

func (x *numbering) get(slot uint32) uint32 {
	if x.few != nil {
		return x.few[slot]
	}
	return x.many[slot]
}

func wholeWorld(w *core.World) *contents {
	order := w.Order()
	c := &contents{w: w, groups: order.Groups(), members: map[*core.Type][]uint32{}}
	tr := traitsOf(w)
	for _, t := range w.Types() {
		if tr.isTransient(t) {
			continue
		}
		if t.IsSparse() {
			if members := order.Members(t); len(members) > 0 {
				c.members[t] = members
			}
		}
		if t.Name() != "" && t.Resource() != nil {
			c.resources = append(c.resources, t)
		}
	}
	return c
}

// someEntities takes time in proportion to the entities, not to the World.
func someEntities(w *core.World, entities []registry.Entity) (*contents, error) {
	c := &contents{w: w, members: map[*core.Type][]uint32{}, numbers: newNumbering(w, len(entities))}
	var slots []uint32
	for _, e := range entities {
		slot := w.Slot(core.ID(e))
		if slot == 0 {
			return nil, fmt.Errorf("%v: %w", e, registry.ErrDead)
		}
		if c.numbers.get(slot) == 0 {
			slots = append(slots, slot)
			c.numbers.set(slot, 1) // until the groups give its real number
			w.EachSparseType(slot, func(t *core.Type) { c.members[t] = append(c.members[t], slot) })
		}
	}
	c.groups = w.GroupsOf(slots)
	c.number(c.numbers.set)
	c.trimMembers()
	return c, nil
}

// omit takes out the entities that have any of some types. Their groups stay, even if empty.
func (c *contents) omit(types []*core.Type) {
	if len(types) == 0 {
		return
	}
	gone := make([]bool, c.w.Slots())
	mark := func(slots []uint32) {
		for _, slot := range slots {
			gone[slot] = true
		}
	}
	for _, t := range types {
		if t.IsSparse() {
			mark(c.w.Order().Members(t))
		}
		for _, g := range c.groups {
			if slices.Contains(g.Types, t) {
				mark(g.Slots)
			}
		}
	}
	isGone := func(slot uint32) bool { return gone[slot] }
	for i, g := range c.groups {
		if slices.ContainsFunc(g.Slots, isGone) {
			c.groups[i] = core.Group{Types: g.Types, Slots: slices.DeleteFunc(slices.Clone(g.Slots), isGone)}
		}
	}
	for t, members := range c.members {
		c.members[t] = slices.DeleteFunc(members, isGone)
	}
	c.trimMembers()
}

// trimMembers drops the sources whose links all lead out of the save, and then the
// types that are transient or have no member.
func (c *contents) trimMembers() {
	for t, members := range c.members {
		if t.IsRelation() {
			c.members[t] = slices.DeleteFunc(members, func(slot uint32) bool { return !t.LinksToAny(slot, c.has) })
		}
		if len(c.members[t]) == 0 || traitsOf(c.w).isTransient(t) {
			delete(c.members, t)
		}
	}
}

func (c *contents) has(slot uint32) bool {
	_, ok := c.numberOf(slot)
	return ok
}

func (c *contents) number(set func(slot, n uint32)) {
	var n uint32
	for _, g := range c.groups {
		for _, slot := range g.Slots {
			n++
			set(slot, n)
		}
	}
}

// numberOf returns an entity's number in the file, and whether it is saved.
func (c *contents) numberOf(slot uint32) (uint32, bool) {
	if c.numbers == nil {
		c.numbers = newNumbering(c.w, c.w.Len())
		c.number(c.numbers.set)
	}
	n := c.numbers.get(slot)
	return n - 1, n != 0
}

func (c *contents) numbersOf(slots []uint32) []uint32 {
	numbers := make([]uint32, len(slots))
	for i, slot := range slots {
		numbers[i], _ = c.numberOf(slot)
	}
	return numbers
}

// links returns the links of a relation that have both ends in the save.
func (c *contents) links(t *core.Type) []core.Link {
	return slices.DeleteFunc(t.LinksFrom(c.members[t]), func(link core.Link) bool { return !c.has(link.Target) })
}

// family returns the number of each child in the save, and then its parent's.
func (c *contents) family() (pairs []uint32) {
	if !c.w.HasHierarchy() {
		return nil
	}
	c.number(func(parent, n uint32) {
		c.w.EachChildSlot(parent, func(slot uint32) {
			if child, ok := c.numberOf(slot); ok {
				pairs = append(pairs, child, n-1)
			}
		})
	})
	return pairs
}
