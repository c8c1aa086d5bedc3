package core

import "slices"

// UseAsDisabled makes queries skip the entities that have t, unless they name it.
// A World is given one such type, before any query.
func (w *World) UseAsDisabled(t *Type) { w.types.disabled = t }

// AnyDisabled reports whether an entity may ever have been disabled.
func (w *World) AnyDisabled() bool { return w.types.anyDisabled }

// InUse reports whether an entity may ever have had t.
func (t *Type) InUse() bool { return t.columns.tables > 0 || t.sparse }

// IsStock reports whether t was registered as one of Muster's own.
func (t *Type) IsStock() bool { return t.stockName != "" }

// skipsDisabled reports whether the query needs a further clause, against the
// disabled. Until the type is in use it does without, and so pays nothing.
func (q *query) skipsDisabled() bool {
	t := q.w.types.disabled
	return t != nil && t.InUse() && !slices.ContainsFunc(q.terms, func(term Term) bool {
		return term.Op == IncludeDisabled || q.resolve(term).typ == t
	})
}

// IsDisabled reports whether an entity is disabled, given its Place or a zero one.
// Asking AnyDisabled first is quicker in a World that disables nothing.
func (w *World) IsDisabled(at Place, id ID) (disabled bool) {
	inline(func() {
		switch t := w.types.disabled; {
		case t.inWindow(at.table):
			disabled = t.window[at.table-t.first] != nil
		case at.table-1 >= t.decided:
			disabled = t.hasAny(id)
		}
	})
	return disabled
}

// DisableDeep disables an entity and its descendants, and then runs the hooks. It
// reports whether the entity is alive.
func (w *World) DisableDeep(root ID) bool {
	w.mustOwn("DisableDeep")
	t, tree := w.types.disabled, w.appendTree(make([]uint32, 0, treeRoom), w.changeable(root))
	defer w.DropUnannounced()
	for _, slot := range tree {
		if !t.has(slot) && !w.isDying(slot) {
			t.insert(slot)
			t.NoteWrite(slot, true)
			t.AddRequired(slot)
		}
	}
	w.Announce()
	return len(tree) > 0
}

// EnableDeep undoes DisableDeep.
func (w *World) EnableDeep(root ID) bool {
	w.mustOwn("EnableDeep")
	ids := make([]ID, 0, treeRoom) // A hook may give a slot to another entity.
	for _, slot := range w.appendTree(make([]uint32, 0, treeRoom), w.changeable(root)) {
		ids = append(ids, w.LiveID(slot))
	}
	start := Hold{w.loops.epoch}
	for i := 0; i < len(ids) && !w.voided(start); i++ {
		w.types.disabled.Remove(ids[i], false)
	}
	return len(ids) > 0
}
