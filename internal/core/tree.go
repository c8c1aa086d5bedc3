package core

import "github.com/muster/muster/internal/core/links"

// treeRoom is enough slots for a list of most trees to stay on the stack.
const treeRoom = 32

// appendTree appends the slot of a root, unless it is 0, and then those of its
// descendants, level by level.
func (w *World) appendTree(list []uint32, root uint32) []uint32 {
	if root == 0 {
		return list
	}
	first := len(list)
	list = append(list, root)
	for i := first; i < len(list); i++ {
		for l := w.family.First(list[i], links.Target); l != 0; l = w.family.Next(l, links.Target) {
			list = append(list, w.family.Slot(l, links.Source))
		}
	}
	return list
}

// Owned returns the slots of what a deep Destroy would take, the root first.
func (w *World) Owned(root ID) []uint32 {
	slot := w.Slot(root)
	if slot == 0 {
		return nil
	}
	list, seen := []uint32{slot}, map[uint32]bool{slot: true}
	for i := 0; i < len(list); i++ {
		w.eachDependent(list[i], func(source uint32) {
			if !seen[source] && !w.isDying(source) {
				list, seen[source] = append(list, source), true
			}
		})
	}
	return list
}

// OwnerOf returns an entity's parent, or else another entity that one of its
// cascading links leads to, or else the zero ID.
func (w *World) OwnerOf(id ID) ID {
	slot := w.Slot(id)
	if slot == 0 {
		return ID{}
	}
	if parent := w.family.Parent(slot); parent != 0 {
		return w.LiveID(parent)
	}
	for _, t := range w.appendHeld(make([]*Type, 0, heldRoom), slot) {
		for l := t.firstCascading(slot, links.Source); l != 0; l = t.relation.Next(l, links.Source) {
			if target := t.relation.Slot(l, links.Target); target != slot {
				return w.LiveID(target)
			}
		}
	}
	return ID{}
}

// FindPath returns the first entity down a path of names, or the zero ID. The
// values of names are strings. A zero root stands above all the roots.
func (w *World) FindPath(names *Type, root ID, path []string) ID {
	if names.beforeRead(); root != (ID{}) || len(path) == 0 {
		return w.IDAt(w.findBelow(names, w.Slot(root), path))
	}
	var c Cursor
	c.Open(w.Select([]Term{{Op: Column, ByID: true, Ref: uintptr(names.id)}, {Op: IncludeDisabled}}, nil))
	defer c.Close()
	for c.Next() {
		for i, name := range SliceAt[string](c.Base[0], c.N) {
			if name != path[0] || w.family.Parent(c.Slots()[i]) != 0 {
				continue
			}
			if found := w.findBelow(names, c.Slots()[i], path[1:]); found != 0 {
				return w.LiveID(found)
			}
		}
	}
	return ID{}
}

func (w *World) findBelow(names *Type, slot uint32, path []string) uint32 {
	if slot == 0 || len(path) == 0 {
		return slot
	}
	for l := w.family.First(slot, links.Target); l != 0; l = w.family.Next(l, links.Target) {
		child := w.family.Slot(l, links.Source)
		if name := As[string](names.At(child)); name != nil && *name == path[0] {
			if found := w.findBelow(names, child, path[1:]); found != 0 {
				return found
			}
		}
	}
	return 0
}
