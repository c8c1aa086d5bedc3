package core

import (
	"fmt"
	"slices"
)

// A hierarchy links each child, as the source, to its parent.
type hierarchy struct {
	links
	parents []uint32 // by slot; may be shorter than the records
	version uint64
}

// ParentSlot returns the slot of the parent of the entity in a slot, or 0.
func (w *World) ParentSlot(slot uint32) uint32 {
	if p := w.family.parents; uint(slot) < uint(len(p)) {
		return p[slot]
	}
	return 0
}

// HierarchyVersion returns a number that grows whenever any entity's parent
// may have changed, by a Reset or Restore too.
func (w *World) HierarchyVersion() uint64 { return w.family.version }

// Parent returns an entity's parent, or the zero ID.
func (w *World) Parent(id ID) ID { return w.IDAt(w.ParentSlot(w.Slot(id))) }

// ChildCount returns the number of an entity's children.
func (w *World) ChildCount(id ID) int { return int(w.family.chain(w.Slot(id), atTarget).n) }

// EachChild calls yield, as a loop, for each child in the order attached.
func (w *World) EachChild(id ID, yield func(ID) bool) {
	w.walk(&w.family.links, id, atTarget, func(child ID, _ uint32) bool { return yield(child) })
}

// SetParent makes child the last child of parent, or a root if parent is zero.
func (w *World) SetParent(child, parent ID) error {
	w.mustOwn("SetParent")
	c, p := w.changeable(child), w.changeable(parent)
	switch {
	case c == 0:
		return failOn("SetParent", child, ErrDead)
	case p == 0 && parent != ID{}:
		return failOn("SetParent", child, fmt.Errorf("parent %v: %w", parent, ErrDead))
	case p == w.ParentSlot(c):
		return nil
	case p != 0 && w.contains(c, p):
		return failOn("SetParent", child, fmt.Errorf("parent %v: %w", parent, ErrCycle))
	}
	w.detach(c)
	if f := &w.family; p != 0 {
		if int(c) >= len(f.parents) {
			f.parents = append(f.parents, make([]uint32, cap(w.records)-len(f.parents))...)
		}
		f.parents[c] = p
		w.tie(&f.links, c, p)
		f.version++
	}
	return nil
}

// ReserveParents makes room for n children in all, in any slots that the World
// has room for.
func (w *World) ReserveParents(n int) {
	w.mustOwn("Reserve")
	f, slots := &w.family, cap(w.records)
	f.parents = append(f.parents, make([]uint32, max(slots-len(f.parents), 0))...)
	for slot := 0; slot < slots; slot += pagedCells {
		f.chains.at(uint32(slot))
	}
	f.all = slices.Grow(f.all, max(n+1-len(f.all), 0))
	f.free = slices.Grow(f.free, max(n-len(f.free), 0))
	f.retired = slices.Grow(f.retired, max(n-len(f.retired), 0))
}

// contains reports whether slot is root or one of its descendants. It walks up
// from slot for no more steps than root has descendants, so building a chain
// from either end takes linear time.
func (w *World) contains(root, slot uint32) bool {
	for down := root; slot != 0 && down != 0; slot, down = w.ParentSlot(slot), w.nextBelow(root, down) {
		if slot == root {
			return true
		}
	}
	return false
}

// nextBelow returns the slot after at in a depth-first walk of root, or 0.
func (w *World) nextBelow(root, at uint32) uint32 {
	f := &w.family
	l := f.chain(at, atTarget).first
	for ; l == 0 && at != root; at = f.parents[at] {
		l = f.all[f.chain(at, atSource).first].next[atTarget]
	}
	if l == 0 {
		return 0
	}
	return f.all[l].end[atSource]
}

func (w *World) detach(slot uint32) {
	if f := &w.family; w.ParentSlot(slot) != 0 {
		f.parents[slot] = 0
		f.version++
		if w.cut(&f.links, f.chain(slot, atSource).first); w.depth.Load() == 0 {
			f.recycle()
		}
	}
}

// leaveFamily detaches an entity from its parent and its children.
func (w *World) leaveFamily(slot uint32) {
	w.detach(slot)
	for f := &w.family; f.chain(slot, atTarget).n > 0; {
		w.detach(f.all[f.chain(slot, atTarget).first].end[atSource])
	}
}
