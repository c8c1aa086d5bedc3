package core

import "github.com/muster/muster/internal/core/links"

// Clone makes an entity with clones of another's components and outgoing
// links, under the same parent. It returns the zero ID for a dead one.
func (w *World) Clone(original ID) ID {
	from := w.Slot(original)
	if from == 0 {
		return ID{}
	}
	w.prepareIDs("Clone", 1)
	defer w.DropUnannounced()
	id := w.issue(w.admit(w.tables.all[w.tables.info[w.tableOf(from)].main], 1))
	slot := id.Home()
	types := w.AppendTypes(make([]*Type, 0, 32), original)
	for _, t := range types {
		t.layout.Copy(t.ValueToWrite(slot), t.At(from))
		t.NoteWrite(slot, true)
	}
	if w.entities.At(from).State&flagTied != 0 {
		w.cloneTies(from, slot)
	}
	for _, t := range types {
		if t.detach != nil {
			t.detach(t.At(slot))
		}
	}
	for _, t := range w.appendHeld(types[:0], from) {
		if t.relation != nil {
			t.cloneLinks(from, slot)
		}
	}
	w.Announce()
	return id
}

func (w *World) isDying(slot uint32) bool { return w.entities.At(slot).State&flagDying != 0 }

// cloneTies and cloneLinks leave out a parent or target that is being destroyed.
func (w *World) cloneTies(from, to uint32) {
	w.Tie(to)
	if parent := w.family.Parent(from); parent != 0 && !w.isDying(parent) {
		w.Attach(to, parent)
	}
	for _, j := range w.joined.all() {
		if j.entities != nil {
			j.entities.Clone(from, to)
		}
	}
}

func (t *Type) cloneLinks(from, to uint32) {
	r := t.relation
	for l := r.First(from, links.Source); l != 0; l = r.Next(l, links.Source) {
		if target := r.Slot(l, links.Target); !t.w.isDying(target) {
			twin := t.addLink(to, target)
			r.SetValue(twin, r.Value(l))
			t.unshare(r.Value(twin))
		}
	}
}
