package core

// Clone makes an entity with clones of another's components and outgoing
// links, under the same parent. It returns the zero ID for a dead one.
func (w *World) Clone(original ID) ID {
	from := w.Slot(original)
	if from == 0 {
		return ID{}
	}
	w.prepareIDs("Clone", 1)
	id, _ := w.issue(w.admit(w.tables[w.info[w.shapeOf(from)].main], 1))
	slot := uint32(id.Lo())
	types := w.AppendTypes(make([]*Type, 0, 32), original)
	for _, t := range types {
		if t.sparse {
			t.insert(slot)
		}
		t.layout.Copy(t.At(slot), t.At(from))
		t.logWrite(slot, true)
	}
	for _, t := range types {
		if t.detach != nil {
			t.detach(t.At(slot))
		}
	}
	if w.records[from].state&flagTied != 0 {
		// A parent or target that is being destroyed takes no new link.
		_ = w.SetParent(id, w.Parent(original))
		for _, t := range w.relations {
			t.cloneLinks(original, id)
		}
	}
	hold := w.Enter()
	defer w.Exit(hold)
	for i := 0; i < len(types) && !w.Voided(hold); i++ {
		types[i].runWriteHooks(id, true)
	}
	return id
}

func (t *Type) cloneLinks(original, clone ID) {
	r := t.relation
	t.EachLink(original, false, func(target ID, value Pointer) bool {
		if p, err := t.Link(clone, target); err == nil {
			if r.layout.Copy(p, value); r.detach != nil {
				r.detach(p)
			}
		}
		return true
	})
}
