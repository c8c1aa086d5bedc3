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
	take := func(s *links.Set, owner uint32) {
		for l := s.First(owner, links.Target); l != 0; l = s.Next(l, links.Target) {
			if source := s.Slot(l, links.Source); !seen[source] && !w.isDying(source) {
				list, seen[source] = append(list, source), true
			}
		}
	}
	for i := 0; i < len(list); i++ {
		take(&w.family.Set, list[i])
		for _, t := range w.appendHeld(make([]*Type, 0, heldRoom), list[i]) {
			if t.cascade {
				take(&t.relation.Set, list[i])
			}
		}
	}
	return list
}

// DestroyOnly destroys some entities and no others. A child of theirs goes to the
// nearest ancestor that stays, and a cascading link to one of them is cut first.
func (w *World) DestroyOnly(ids []ID) {
	doomed := make(map[ID]bool, len(ids))
	for _, id := range ids {
		doomed[id] = true
	}
	staying := func(s *links.Set, id ID) (sources []ID) {
		for l := s.First(w.Slot(id), links.Target); l != 0; l = s.Next(l, links.Target) {
			if source := w.LiveID(s.Slot(l, links.Source)); !doomed[source] {
				sources = append(sources, source)
			}
		}
		return sources
	}
	for _, id := range ids {
		for _, child := range staying(&w.family.Set, id) {
			heir := id
			for doomed[heir] {
				heir = w.Parent(heir)
			}
			_ = w.SetParent(child, heir) // It fails only if a hook has intervened.
		}
		for _, t := range w.Relations() {
			if t.cascade {
				for _, source := range staying(&t.relation.Set, id) {
					t.Unlink(source, id)
				}
			}
		}
	}
	for _, id := range ids {
		w.Destroy(id, true)
	}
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
