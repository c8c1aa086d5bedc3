package transform

import (
	"slices"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/kit/internal/affine"
)

// A waiter is a Transform that was met before its parent.
type waiter struct {
	local *affine.Local
	slot  uint32
	inner bool // as for Tree.Place
}

// plan puts every Transform in the tree, parents first and otherwise as nearly
// as it can in the order of memory.
func (c *cache) plan(w *core.World) {
	c.tree.Plan(len(c.slots))
	c.nodes = affine.Resize(c.nodes, w.Slots())
	clear(c.nodes)
	c.nodes[0] = inherited

	slots, waiting := c.slots, c.waiting[:0]
	for _, values := range c.chunks {
		for i, slot := range slots[:len(values)] {
			if local := (*affine.Local)(&values[i]); !c.place(w, slot, local, i > 0) {
				waiting = append(waiting, waiter{local, slot, i > 0})
			}
		}
		slots = slots[len(values):]
	}
	used := waiting
	// Each further sweep must place an eighth of what is left, which keeps the
	// total linear.
	for before := 2 * len(waiting); len(waiting) < before-before/8; {
		before = len(waiting)
		waiting = slices.DeleteFunc(waiting, func(x waiter) bool { return c.place(w, x.slot, x.local, x.inner) })
	}
	t := w.Lookup(transformKey)
	for _, x := range waiting {
		if c.nodes[x.slot] == 0 {
			c.climb(w, t, w.ParentSlot(x.slot))
			c.place(w, x.slot, x.local, x.inner)
		}
	}
	clear(waiting)
	c.waiting = affine.Resize(used, len(used))

	for slot, ref := range c.nodes {
		if ref == 0 && t != nil && w.ParentSlot(uint32(slot)) != 0 {
			c.climb(w, t, uint32(slot))
		}
	}
	if cap(c.climbed) > 8*len(c.nodes) {
		c.climbed = nil
	}
}

// place adds a Transform to the tree, if its parent is there.
func (c *cache) place(w *core.World, slot uint32, local *affine.Local, inner bool) bool {
	parent := c.nodes[w.ParentSlot(slot)]
	if parent != 0 {
		c.nodes[slot] = nodeRef(c.tree.Place(parent.node(), local, inner) << 1)
	}
	return parent != 0
}

// climb places the entity in a slot, after those of its ancestors that need it.
func (c *cache) climb(w *core.World, t *core.Type, slot uint32) {
	c.climbed = c.climbed[:0]
	for ; c.nodes[slot] == 0; slot = w.ParentSlot(slot) {
		c.climbed = append(c.climbed, slot)
	}
	for _, slot := range slices.Backward(c.climbed) {
		if local := at(t, slot); local != nil {
			c.place(w, slot, local, false)
		} else {
			c.nodes[slot] = c.nodes[w.ParentSlot(slot)] | inherited
		}
	}
}
