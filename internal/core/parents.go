package core

import (
	"fmt"

	"github.com/muster/muster/internal/container"
	"github.com/muster/muster/internal/core/links"
)

// ParentSlot returns the slot of the parent of the entity in a slot, or 0.
func (w *World) ParentSlot(slot uint32) uint32 { return w.family.Parent(slot) }

// HierarchyVersion returns a number that grows whenever any entity's parent
// may have changed, by a Reset or Restore too.
func (w *World) HierarchyVersion() uint64 { return w.family.Version() }

// Parent returns an entity's parent, or the zero ID.
func (w *World) Parent(id ID) (parent ID) {
	inline(func() {
		if slot := w.family.Parent(w.Slot(id)); slot != 0 {
			parent = w.entities.At(slot).ID
		}
	})
	return parent
}

// ChildCount returns the number of an entity's children.
func (w *World) ChildCount(id ID) int { return w.family.Count(w.Slot(id), links.Target) }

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
	case p != 0 && w.family.Contains(c, p):
		return failOn("SetParent", child, fmt.Errorf("parent %v: %w", parent, ErrCycle))
	}
	w.Attach(c, p)
	w.Announce()
	return nil
}

// Attach is SetParent for the slots of a change that is known to be valid, with
// the hooks left to Announce.
func (w *World) Attach(child, parent uint32) {
	old := w.family.Parent(child)
	if old != 0 {
		w.detach(child)
	}
	if parent != 0 {
		w.Tie(child)
		w.Tie(parent)
		w.family.Attach(child, parent)
	}
	if h := &w.hooks; h.hearsOfParents() {
		h.parents.list = append(h.parents.list, parentNotice{w.IDAt(child), w.IDAt(old), w.IDAt(parent), h.onParent})
	}
}

// MakeLastChild moves a child to the end of its parent's children, and runs no hook.
func (w *World) MakeLastChild(child uint32) {
	parent := w.family.Parent(child)
	w.detach(child)
	w.family.Attach(child, parent)
}

func (w *World) detach(child uint32) {
	if w.family.Detach(child); w.loops.open() {
		w.loops.dirty = true
	} else {
		w.family.Recycle()
	}
}

// leaveFamily takes an entity that is going from its parent and its children.
func (w *World) leaveFamily(slot uint32) {
	f := &w.family
	if f.Parent(slot) != 0 {
		w.detach(slot)
	}
	for l := f.First(slot, links.Target); l != 0; l = f.First(slot, links.Target) {
		w.Attach(f.Slot(l, links.Source), 0)
	}
}

// ReserveParents makes room for n children in all, in any slots that the World
// has room for.
func (w *World) ReserveParents(n int) {
	w.mustOwn("Reserve")
	w.family.Reserve(n, w.entities.SlotCapacity())
}

type parentHook = func(child, from, to ID)

// OnParent adds a hook that runs after a live entity's parent has changed.
func (w *World) OnParent(run parentHook) (cancel func()) {
	return w.hooks.onParent.add(w, run, func(int) {})
}

// parentNotices is a queue of changes of parent. The outermost call that adds to
// it delivers them all, those that hooks cause too. So every hook hears of the
// changes in the order in which they happened, and none runs inside another.
type parentNotices struct {
	list    []parentNotice
	claimed bool // A call in progress is to deliver them.
}

type parentNotice struct {
	child, from, to ID
	hooks           hookList[parentHook]
}

// unclaimed reports whether there are notices that no call is to deliver.
func (q *parentNotices) unclaimed() bool { return len(q.list) > 0 && !q.claimed }

func (q *parentNotices) clear() { *q = parentNotices{list: container.Emptied(q.list)} }

func (w *World) deliverParents(hold Hold) {
	for q, i := &w.hooks.parents, 0; !w.voided(hold) && i < len(q.list); i++ {
		n := q.list[i]
		for _, h := range n.hooks {
			if !h.cancelled && !w.voided(hold) && w.Changeable(n.child) {
				w.inLoop(hold, func() { h.run(n.child, n.from, n.to) })
			}
		}
	}
}
