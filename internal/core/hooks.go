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
	w.endRemovals(s.removing)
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

// runWriteHooks runs the OnAdd or OnSet hooks for as long as the entity keeps
// the value that they are about.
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
	for i, h := range hooks {
		slot := w.Slot(id)
		if slot == 0 || !t.has(slot) || w.Voided(hold) || added && !t.unannounced.has(int(slot)) {
			return
		}
		if added && i == len(hooks)-1 {
			t.unannounced.unset(int(slot))
		}
		t.runHook(h, slot, hold)
	}
}

// runHook calls a hook inside a loop: the given one or, if an earlier hook
// closed that with Settle, a new one.
func (t *Type) runHook(h *hook, slot uint32, hold Hold) {
	w := t.w
	if hold.epoch != w.epoch {
		defer w.Exit(w.Enter())
	}
	if !h.cancelled {
		h.run(w.records[slot].id, t.At(slot))
	}
}
