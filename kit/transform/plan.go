package transform

import (
	"slices"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/kit/internal/affine"
)

// A stretch is some Transforms that are side by side in a chunk.
type stretch struct {
	chunk, from, to uint32
	base            uint32 // This is where the chunk begins in cache.slots.
}

// plan puts every Transform in the tree, parents first and otherwise as nearly
// as it can in the order of memory.
func (c *cache) plan(w *core.World, t *core.Type) {
	c.tree.Plan(len(c.slots))
	c.nodes = affine.Resize(c.nodes, w.Slots())
	clear(c.nodes)
	c.nodes[0] = inherited

	c.waiting = c.waiting[:0]
	base := uint32(0)
	for i, values := range c.chunks {
		c.waiting, base = append(c.waiting, stretch{uint32(i), 0, uint32(len(values)), base}), base+uint32(len(values))
	}
	// Each further sweep must place an eighth of what is left, which keeps the
	// total linear.
	for left, before := len(c.slots), 2*len(c.slots); left < before-before/8; {
		c.waiting, c.swept = c.swept[:0], c.waiting
		for _, s := range c.swept {
			c.sweep(w, s)
		}
		left, before = len(c.slots)+1-int(c.tree.Next()), left
	}
	for _, s := range c.waiting {
		for _, slot := range c.slots[s.base+s.from : s.base+s.to] {
			c.climb(w, t, slot)
		}
	}
	c.waiting, c.swept = affine.Resize(c.waiting, len(c.waiting)), affine.Resize(c.swept, len(c.swept))

	for slot, ref := range c.nodes {
		if ref == 0 && t != nil && w.ParentSlot(uint32(slot)) != 0 {
			c.climb(w, t, uint32(slot))
		}
	}
	if cap(c.climbed) > 8*len(c.nodes) {
		c.climbed = nil
	}
}

// sweep adds to the tree those Transforms of a stretch whose parents are there. The
// others wait.
func (c *cache) sweep(w *core.World, s stretch) {
	values, slots, nodes := c.chunks[s.chunk], c.slots[s.base:s.base+s.to], c.nodes
	for i := s.from; i < s.to; {
		from, node, parents := i, c.tree.Next(), c.parents[:0]
		for _, slot := range slots[i:min(s.to, i+uint32(len(c.parents)))] {
			parent := nodes[w.ParentSlot(slot)]
			if parent == 0 {
				break
			}
			nodes[slot], parents, node = nodeRef(node<<1), append(parents, parent.node()), node+1
		}
		if i += uint32(len(parents)); i > from {
			c.tree.Place(parents, localsAt(&values[from], len(parents)), from > 0)
			continue
		}
		for i < s.to && nodes[w.ParentSlot(slots[i])] == 0 {
			i++
		}
		c.waiting = append(c.waiting, stretch{s.chunk, from, i, s.base})
	}
}

func localsAt(first *Transform, n int) []affine.Local {
	return core.SliceAt[affine.Local](core.Pointer(first), n)
}

// climb places the entity in a slot, after those of its ancestors that need it.
func (c *cache) climb(w *core.World, t *core.Type, slot uint32) {
	c.climbed = c.climbed[:0]
	for ; c.nodes[slot] == 0; slot = w.ParentSlot(slot) {
		c.climbed = append(c.climbed, slot)
	}
	for _, slot := range slices.Backward(c.climbed) {
		parent := c.nodes[w.ParentSlot(slot)]
		if local := at(t, slot); local != nil {
			c.nodes[slot] = nodeRef(c.tree.Next() << 1)
			c.tree.Place([]uint32{parent.node()}, localsAt((*Transform)(local), 1), false)
		} else {
			c.nodes[slot] = parent | inherited
		}
	}
}
