package core

import (
	"slices"

	"github.com/muster/muster/internal/core/links"
	"github.com/muster/muster/internal/deep"
)

// Clone makes an entity with clones of another's components and outgoing
// links, under the same parent. It returns the zero ID for a dead one.
func (w *World) Clone(original ID) ID {
	from := w.Slot(original)
	if from == 0 {
		return ID{}
	}
	w.prepareIDs("Clone", 1)
	defer w.DropUnannounced()
	types := w.AppendTypes(make([]*Type, 0, 32), original)
	id := w.copyEntity(from, types, w.family.Parent(from))
	slot := id.Home()
	for _, t := range types {
		if t.detach != nil { // This saves finding the value.
			t.detach(t.At(slot))
		}
	}
	for _, t := range types {
		if t.required != nil { // This saves the call.
			t.AddRequired(slot)
		}
	}
	for _, t := range w.appendHeld(types[:0], from) {
		for r, l := t.relation, t.firstLink(from); l != 0; l = r.Next(l, links.Source) {
			t.cloneLink(slot, r.Slot(l, links.Target), r.Value(l))
		}
	}
	w.Announce()
	return id
}

// CloneDeep is Clone for an entity and its descendants. References and links to
// any of them lead to its copy.
func (w *World) CloneDeep(original ID) ID {
	tree := w.appendTree(make([]uint32, 0, treeRoom), w.Slot(original))
	if len(tree) == 0 {
		return ID{}
	}
	w.prepareIDs("CloneDeep", len(tree))
	defer w.DropUnannounced()
	copies, types := make(map[uint32]uint32, len(tree)), make([]*Type, 0, 32)
	inside := func(slot uint32) uint32 {
		if twin, ok := copies[slot]; ok {
			return twin
		}
		return slot
	}
	follow := func(id ID) ID {
		if twin, ok := copies[w.Slot(id)]; ok {
			return w.LiveID(twin)
		}
		return id
	}
	for _, from := range tree {
		copies[from] = w.copyEntity(from, w.AppendTypes(types, w.LiveID(from)), inside(w.family.Parent(from))).Home()
	}
	for _, from := range tree {
		slot, types := copies[from], w.AppendTypes(types, w.LiveID(from))
		for _, t := range types {
			t.unshare(t.At(slot))
			deep.Remap(t.goType, t.At(slot), follow)
		}
		for _, t := range types {
			t.AddRequired(slot)
		}
		for o := range w.joined.referring {
			o.Follow(from, slot, follow)
		}
	}
	for _, t := range w.relationsFrom(tree) {
		for _, link := range t.LinksFrom(tree) {
			if p := t.cloneLink(copies[link.Source], inside(link.Target), link.Value); p != nil {
				deep.Remap(t.goType, p, follow)
			}
		}
	}
	root := w.LiveID(copies[tree[0]])
	w.Announce()
	return root
}

func (w *World) isDying(slot uint32) bool { return w.entities.At(slot).State&flagDying != 0 }

// copyEntity makes an entity with the values of another, which has the given
// types. The two share their slices and maps. The parent is left out if it is 0,
// or is being destroyed.
func (w *World) copyEntity(from uint32, types []*Type, parent uint32) ID {
	id := w.issue(w.admit(w.tables.all[w.tables.info[w.tableOf(from)].main], 1))
	slot := id.Home()
	for _, t := range types {
		t.layout.Copy(t.ValueToWrite(slot), t.At(from))
		t.NoteWrite(slot, true)
	}
	if w.entities.At(from).State&flagTied == 0 {
		return id
	}
	if w.Tie(slot); parent != 0 && !w.isDying(parent) {
		w.Attach(slot, parent)
	}
	for _, j := range w.joined.all() {
		if j.entities != nil {
			j.entities.Clone(from, slot)
		}
	}
	return id
}

// firstLink returns the oldest link from a slot, or 0. For a component there is none.
func (t *Type) firstLink(source uint32) uint32 {
	if t.relation == nil {
		return 0
	}
	return t.relation.First(source, links.Source)
}

// relationsFrom returns, in order of id, the relations with a link from any of some slots.
func (w *World) relationsFrom(slots []uint32) (types []*Type) {
	for _, slot := range slots {
		for _, t := range w.appendHeld(make([]*Type, 0, heldRoom), slot) {
			if t.firstLink(slot) != 0 && !slices.Contains(types, t) {
				types = insertByID(types, t)
			}
		}
	}
	return types
}

// cloneLink makes a link with a clone of a value, and returns that. It returns nil
// if the target is being destroyed. An exclusive relation's source keeps its first
// link: there is a second only while the hooks of one that is going run.
func (t *Type) cloneLink(source, target uint32, value Pointer) Pointer {
	if t.w.isDying(target) || t.exclusive && t.firstLink(source) != 0 {
		return nil
	}
	l := t.addLink(source, target)
	t.relation.SetValue(l, value)
	t.unshare(t.relation.Value(l))
	return t.relation.Value(l)
}
