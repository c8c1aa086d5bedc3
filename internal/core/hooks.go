package core

import (
	"slices"

	"github.com/muster/muster/internal/container"
	"github.com/muster/muster/internal/core/links"
)

// A HookKind says when a hook runs. For a relation, OnAdd is OnLink and
// OnRemove is OnUnlink.
type HookKind int

// The kinds of hook.
const (
	OnAdd HookKind = iota
	OnSet
	OnRemove
	hookKinds
)

// A valueHook is given an entity and its value, or a link's ends and its value.
type valueHook = func(id, target ID, value Pointer)

type hook[F any] struct {
	run       F
	cancelled bool
}

// A hookList is nil if it is empty. Its elements are never changed in place, so
// one that is running is not disturbed.
type hookList[F any] []*hook[F]

// add appends a hook. It calls changed with 1 if the list stops being empty,
// with -1 if cancel empties it, and otherwise not at all.
func (l *hookList[F]) add(w *World, run F, changed func(delta int)) (cancel func()) {
	w.mustOwn("adding a hook")
	h := &hook[F]{run: run}
	if *l = append(*l, h); len(*l) == 1 {
		changed(1)
	}
	return func() {
		if h.cancelled {
			return
		}
		w.mustOwn("cancelling a hook")
		*h = hook[F]{cancelled: true}
		i := slices.Index(*l, h)
		if *l = slices.Concat((*l)[:i], (*l)[i+1:]); *l == nil {
			changed(-1)
		}
	}
}

// Hook adds a hook to t.
func (t *Type) Hook(kind HookKind, run valueHook) (cancel func()) {
	t.mustExist()
	return t.hooks[kind].add(t.w, run, func(delta int) {
		if kind == OnRemove {
			t.w.types.removeHooks += delta
		}
		t.observersChanged()
	})
}

func (t *Type) observersChanged() {
	w := t.w
	t.observed = t.watchesRemoval() || t.hooks[OnAdd] != nil || t.hooks[OnSet] != nil
	t.announced = t.observed || t.required != nil
	w.types.watchRemovals = w.types.removeHooks > 0 || len(w.changes.tracked) > 0 || len(w.indexes.all) > 0
	w.typesChanged()
}

func (t *Type) watchesRemoval() bool {
	return t.changes != nil || t.indexes != nil || t.hooks[OnRemove] != nil
}

// hookState owns the calls whose hooks are in progress or yet to run. While no
// user code is running it holds only the OnParent hooks.
type hookState struct {
	removals removals
	dying    []dying // They form a stack, with the innermost last.
	arrivals arrivals
	parents  parentNotices
	onParent hookList[parentHook]
	// resetting counts the calls of Reset in progress.
	resetting int
}

// hearsOfParents reports whether there are OnParent hooks to tell. They hear
// nothing during a Reset, which no child outlives.
func (h *hookState) hearsOfParents() bool { return h.onParent != nil && h.resetting == 0 }

// A hookScope is a stretch of user callbacks, which run as inside a loop.
type hookScope struct {
	hold            Hold
	dying, removals int
}

func (w *World) beginHooks() hookScope {
	return hookScope{w.Enter(), len(w.hooks.dying), len(w.hooks.removals.stack)}
}

// endHooks closes a scope, after a panic too: whatever was still dying is whole again.
func (w *World) endHooks(s hookScope) {
	if w.voided(s.hold) {
		return
	}
	h := &w.hooks
	w.revive(h.dying[s.dying:])
	h.dying = h.dying[:s.dying]
	cutReplaced(h.removals.stack[s.removals:])
	h.removals.end(s.removals)
	w.Exit(s.hold)
}

func (w *World) revive(list []dying) {
	for _, d := range list {
		w.entities.At(d.slot).State &^= flagDying
	}
}

// inLoop calls f inside a loop: the given one or, if earlier user code closed
// that with Settle, a new one.
func (w *World) inLoop(hold Hold, f func()) {
	if hold.epoch != w.loops.epoch {
		defer w.Exit(w.Enter())
	}
	f()
}

// runHook calls a hook for the entity in a slot or, if t is a relation, for a link.
func (t *Type) runHook(h *hook[valueHook], subject uint32, hold Hold) {
	if h.cancelled {
		return
	}
	w := t.w
	w.inLoop(hold, func() {
		if r := t.relation; r != nil {
			h.run(w.LiveID(r.Slot(subject, links.Source)), w.LiveID(r.Slot(subject, links.Target)), r.Value(subject))
		} else {
			h.run(w.LiveID(subject), ID{}, t.At(subject))
		}
	})
}

// Clear implements Owner. It ends whatever is in progress, and keeps the hooks.
func (h *hookState) Clear(*World) {
	h.removals.end(0)
	h.dying = h.dying[:0]
	h.arrivals = arrivals{list: h.arrivals.list[:0]}
	h.parents.clear()
}

// Shrink implements Owner. After a Settle in a hook, calls may be in progress.
func (h *hookState) Shrink(*World) {
	h.removals.stack, h.dying = container.Trimmed(h.removals.stack), container.Trimmed(h.dying)
	h.removals.last.Shrink()
	h.arrivals.list, h.parents.list = container.Trimmed(h.arrivals.list), container.Trimmed(h.parents.list)
}

// Capture implements Owner. It saves who is dying, since they are whole again
// after a Restore.
func (h *hookState) Capture(_ *World, reuse any) any {
	saved := container.Reused[[]dying](reuse)
	*saved = append((*saved)[:0], h.dying...)
	return saved
}

// Restore implements Owner.
func (h *hookState) Restore(w *World, saved any) {
	h.Clear(w)
	w.revive(*saved.(*[]dying))
}
