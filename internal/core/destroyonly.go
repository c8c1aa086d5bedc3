package core

import (
	"slices"

	"github.com/muster/muster/internal/core/links"
)

// DestroyOnly destroys some entities and no others, in the order of a deep Destroy
// of each. A child of theirs that stays first goes to the nearest ancestor that
// does. It ignores an id that is dead, dying or repeated. If a hook panics, the rest go without theirs.
func (w *World) DestroyOnly(ids []ID) {
	w.mustOwn("DestroyOnly")
	doomed := make(map[ID]bool, len(ids))
	for _, id := range ids {
		if w.Changeable(id) {
			doomed[id] = true
		}
	}
	done := false
	defer func() {
		if !done {
			w.eraseRest(ids)
		}
	}()
	w.rehomeChildren(ids, doomed)
	for _, id := range w.appendDependentsFirst(make([]ID, 0, treeRoom), ids, doomed) {
		switch slot := w.changeable(id); {
		case slot == 0: // A hook has destroyed it.
		case w.hasDestroyCallbacks(slot):
			w.destroyInOrder(slot, func(*dying) uint32 { return 0 })
		default:
			w.erase(slot)
		}
	}
	done = true
}

// eraseRest removes those of some entities that are left, and runs no user code.
func (w *World) eraseRest(ids []ID) {
	defer w.DropUnannounced()
	for _, id := range slices.Backward(ids) {
		if slot := w.changeable(id); slot != 0 {
			w.erase(slot)
		}
	}
}

// rehomeChildren gives each child that a doomed entity leaves to the nearest ancestor that stays.
func (w *World) rehomeChildren(ids []ID, doomed map[ID]bool) {
	heirs := map[ID]ID{} // With these, no chain of doomed entities is climbed twice.
	heirOf := func(id ID) ID {
		heir := id
		for doomed[heir] {
			if known, ok := heirs[heir]; ok {
				heir = known
			} else {
				heir = w.Parent(heir)
			}
		}
		for ; doomed[id]; id = w.Parent(id) {
			if _, ok := heirs[id]; ok {
				break
			}
			heirs[id] = heir
		}
		return heir
	}
	var staying []ID // A hook may change the list of children.
	for _, id := range ids {
		if staying = staying[:0]; doomed[id] {
			w.EachChildSlot(w.Slot(id), func(slot uint32) {
				if child := w.LiveID(slot); !doomed[child] {
					staying = append(staying, child)
				}
			})
		}
		for _, child := range staying {
			_ = w.SetParent(child, heirOf(id)) // If a hook has intervened, the child becomes a root.
		}
	}
}

// appendDependentsFirst appends the doomed entities, each after its doomed children
// and the doomed sources of its cascading links. It empties doomed.
func (w *World) appendDependentsFirst(list, ids []ID, doomed map[ID]bool) []ID {
	type step struct {
		id       ID
		expanded bool // Its dependents are above it on the stack, or in the list.
	}
	stack := make([]step, 0, treeRoom)
	for _, id := range ids {
		for stack = append(stack, step{id: id}); len(stack) > 0; {
			top := stack[len(stack)-1]
			if stack = stack[:len(stack)-1]; top.expanded {
				list = append(list, top.id)
			} else if doomed[top.id] {
				delete(doomed, top.id)
				stack = append(stack, step{top.id, true})
				first := len(stack)
				w.eachDependent(w.Slot(top.id), func(slot uint32) { stack = append(stack, step{id: w.LiveID(slot)}) })
				slices.Reverse(stack[first:])
			}
		}
	}
	return list
}

// eachDependent calls f with each child of the entity in a slot, and then with the
// source of each cascading link to it.
func (w *World) eachDependent(slot uint32, f func(slot uint32)) {
	w.EachChildSlot(slot, f)
	for _, t := range w.appendHeld(make([]*Type, 0, heldRoom), slot) {
		for l := t.firstCascading(slot, links.Target); l != 0; l = t.relation.Next(l, links.Target) {
			f(t.relation.Slot(l, links.Source))
		}
	}
}

// firstCascading returns the oldest link with a slot at one end if t is a
// cascading relation, and else 0.
func (t *Type) firstCascading(slot uint32, end links.End) uint32 {
	if !t.cascade {
		return 0
	}
	return t.relation.First(slot, end)
}
