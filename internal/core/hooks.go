package core

import "slices"

// A HookKind says when a hook runs.
type HookKind int

// The kinds of hook.
const (
	OnAdd HookKind = iota
	OnSet
	OnRemove
	hookKinds
)

type hook struct {
	run       func(ID, Pointer)
	cancelled bool
}

// A removal is a component whose OnRemove hooks have begun.
type removal struct {
	id   ID
	typ  *Type
	rest []*hook
}

// Hook adds a hook to t. A list of hooks is never changed in place, so one
// that is running is not disturbed.
func (t *Type) Hook(kind HookKind, run func(ID, Pointer)) (cancel func()) {
	t.w.mustOwn("adding a hook")
	h := &hook{run: run}
	t.hooks[kind] = append(t.hooks[kind], h)
	t.observersChanged()
	return func() {
		if !h.cancelled {
			t.w.mustOwn("cancelling a hook")
			h.cancelled = true
			t.hooks[kind] = without(t.hooks[kind], h)
			t.observersChanged()
		}
	}
}

// without returns list less x, in new memory, or nil if nothing is left.
func without[T comparable](list []T, x T) []T {
	i := slices.Index(list, x)
	if i < 0 {
		return list
	}
	return slices.Concat(list[:i], list[i+1:])
}

func (t *Type) observersChanged() {
	w := t.w
	t.observed = t.isWary() || t.hooks[OnAdd] != nil || t.hooks[OnSet] != nil
	w.wary = slices.ContainsFunc(w.Types(), (*Type).isWary)
	w.typesChanged()
}

func (t *Type) isWary() bool { return t.logs != nil || t.hooks[OnRemove] != nil }

// waryTypes returns the types that watch removals and that the entity in a
// slot may have, in order of id.
func (w *World) waryTypes(slot uint32) []*Type {
	table := w.shapeOf(slot)
	info := w.info[table]
	if info.waryStamp != w.typeStamp {
		info.wary, info.waryStamp = nil, w.typeStamp
		for _, t := range w.Types() {
			if t.isWary() && (t.sparse || t.base(table) != nil) {
				info.wary = append(info.wary, t)
			}
		}
	}
	return info.wary
}

// A hookScope is a stretch of user callbacks, which run as inside a loop.
type hookScope struct {
	hold            Hold
	dying, removing int
}

func (w *World) beginHooks() hookScope { return hookScope{w.Enter(), len(w.dying), len(w.removing)} }

// endHooks closes a scope, after a panic too: whatever was still dying is whole again.
func (w *World) endHooks(s hookScope) {
	if w.Voided(s.hold) {
		return
	}
	if len(w.dying) > s.dying {
		for _, slot := range w.dying[s.dying:] {
			w.records[slot].state &^= flagDying
		}
		w.dying = w.dying[:s.dying]
	}
	if len(w.removing) > s.removing {
		w.removing = w.removing[:s.removing]
	}
	w.Exit(s.hold)
}

// Wrote reports that an entity's value of t has been written, new or not.
func (t *Type) Wrote(id ID, added bool) {
	if t.observed {
		t.notify(id, added)
	}
}

func (t *Type) notify(id ID, added bool) {
	t.logWrite(t.w.Slot(id), added)
	t.runWriteHooks(id, added)
}

// runWriteHooks runs the OnAdd or OnSet hooks for as long as the entity has t.
func (t *Type) runWriteHooks(id ID, added bool) {
	w, hooks := t.w, t.hooks[OnSet]
	if added {
		hooks = t.hooks[OnAdd]
	}
	if hooks == nil {
		return
	}
	hold := w.Enter()
	defer w.Exit(hold)
	for _, h := range hooks {
		slot := w.Slot(id)
		if slot == 0 || !t.has(slot) || w.Voided(hold) {
			return
		}
		if !h.cancelled {
			h.run(id, t.At(slot))
		}
	}
}

// removalOf returns the removal of t from an entity if it is in progress.
func (w *World) removalOf(id ID, t *Type) *removal {
	for i := range w.removing {
		if r := &w.removing[i]; r.id == id && r.typ == t {
			return r
		}
	}
	return nil
}

// runRemoveHooks runs those of t's OnRemove hooks that have not yet run for
// this removal, and reports whether the entity is still there. The removal
// stays in progress until the scope ends.
func (w *World) runRemoveHooks(id ID, t *Type, scope hookScope) bool {
	if w.removalOf(id, t) == nil {
		w.removing = append(w.removing, removal{id, t, t.hooks[OnRemove]})
	}
	for {
		slot := w.Slot(id)
		if slot == 0 || w.Voided(scope.hold) {
			return false
		}
		r := w.removalOf(id, t)
		if len(r.rest) == 0 {
			return true
		}
		h := r.rest[0]
		r.rest = r.rest[1:]
		if !h.cancelled {
			h.run(id, t.At(slot))
		}
	}
}

// warnRemoval runs the OnRemove hooks of some of an entity's types, and
// reports whether the entity is still there.
func (w *World) warnRemoval(id ID, types ...*Type) bool {
	scope := w.beginHooks()
	defer w.endHooks(scope)
	for _, t := range types {
		w.removing = append(w.removing, removal{id, t, t.hooks[OnRemove]})
	}
	for _, t := range types {
		if !w.runRemoveHooks(id, t, scope) {
			return false
		}
	}
	return true
}
