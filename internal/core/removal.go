package core

// A removal is a component whose OnRemove hooks have begun. It stays in
// progress until its hookScope ends.
type removal struct {
	typ   *Type // nil once the entity is gone
	rest  []*hook
	slot  uint32
	outer uint32 // the entity's removal before this one, plus one
}

type removals struct {
	removing    []removal // a stack
	lastRemoval paged[uint32]
}

// removalOf returns the index of the removal of t from the entity in a slot, or -1.
func (w *removals) removalOf(slot uint32, t *Type) int {
	if last := w.lastRemoval.find(slot); last != nil {
		for i := *last; i != 0; i = w.removing[i-1].outer {
			if w.removing[i-1].typ == t {
				return int(i - 1)
			}
		}
	}
	return -1
}

// beginRemoval returns the index of a removal, which it begins if need be.
func (w *World) beginRemoval(slot uint32, t *Type) int {
	if i := w.removalOf(slot, t); i >= 0 {
		return i
	}
	w.records[slot].state |= flagTied // keeps a destroy off the paths that skip strip
	last := w.lastRemoval.at(slot)
	w.removing = append(w.removing, removal{t, t.hooks[OnRemove], slot, *last})
	*last = uint32(len(w.removing))
	return len(w.removing) - 1
}

// endRemovals ends all but the first n removals.
func (w *removals) endRemovals(n int) {
	for i := len(w.removing) - 1; i >= n; i-- {
		if r := w.removing[i]; r.typ != nil {
			*w.lastRemoval.at(r.slot) = r.outer
		}
		w.removing = w.removing[:i]
	}
}

// abandonRemovals notes that the entity in a slot is gone.
func (w *removals) abandonRemovals(slot uint32) {
	for last := w.lastRemoval.find(slot); last != nil && *last != 0; {
		r := &w.removing[*last-1]
		r.typ, *last = nil, r.outer
	}
}

// runRemoveHooks runs the hooks of a removal that have not yet run, and reports
// whether the entity is still there.
func (w *World) runRemoveHooks(i int, scope hookScope) bool {
	for !w.Voided(scope.hold) && w.removing[i].typ != nil {
		r := &w.removing[i]
		if len(r.rest) == 0 {
			return true
		}
		h := r.rest[0]
		r.rest = r.rest[1:]
		r.typ.runHook(h, r.slot, scope.hold)
	}
	return false
}

// warnRemoval runs the OnRemove hooks of some of an entity's types, none of
// which is being removed yet, and reports whether the entity is still there.
func (w *World) warnRemoval(slot uint32, types ...*Type) bool {
	scope := w.beginHooks()
	defer w.endHooks(scope)
	for _, t := range types {
		w.beginRemoval(slot, t)
	}
	for i := range types {
		if !w.runRemoveHooks(scope.removing+i, scope) {
			return false
		}
	}
	return true
}
