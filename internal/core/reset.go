package core

import "slices"

// Reset goes back for the entities that its own callbacks make, for at most
// resetRounds and until it has destroyed resetGrowth times what was there plus
// resetSlack. Whatever is left then goes without callbacks.
const (
	resetRounds = 100
	resetGrowth = 16
	resetSlack  = 1 << 16
)

// Reset destroys every entity, with callbacks and hooks, and ends open loops.
func (w *World) Reset() {
	w.mustOwn("Reset")
	w.runResetCallbacks()
	w.loops.void()
	for _, o := range slices.Backward(w.appendOwners(make([]Owner, 0, ownerRoom))) {
		o.Clear(w)
	}
	w.shrinkIfWaiting()
}

func (w *World) runResetCallbacks() {
	w.hooks.resetting++
	defer func() { w.hooks.resetting-- }()
	w.finishDying()
	w.destroyThoseWithCallbacks()
}

// finishDying runs what is left for the entities that were already dying when
// one of their callbacks asked for a Reset. It opens no hookScope, so that
// their removals stay in progress, and a further Reset repeats no hook.
func (w *World) finishDying() {
	hold := w.Enter()
	defer w.Exit(hold)
	for i := len(w.hooks.dying) - 1; i >= 0 && w.runDestroyCallbacks(w.hooks.dying[i].slot, hold); {
		i--
	}
}

func (w *World) destroyThoseWithCallbacks() {
	left := resetGrowth*int64(w.Len()) + resetSlack
	for round, again := 0, true; again && round < resetRounds && left > 0; round++ {
		again = false
		for slot, end := uint32(1), w.Slots(); w.mayRunCallbacks() && int(slot) < min(end, w.Slots()); slot++ {
			if id := w.IDAt(slot); w.Changeable(id) && w.hasDestroyCallbacks(slot) {
				again = w.Destroy(id, false)
				left--
			}
		}
	}
}

// Shrink frees the memory that is not in use or reserved, once no loop is open.
func (w *World) Shrink() {
	w.mustOwn("Shrink")
	if w.pending.shrink = w.loops.open(); w.pending.shrink {
		w.loops.dirty = true
		return
	}
	for _, o := range w.appendOwners(make([]Owner, 0, ownerRoom)) {
		o.Shrink(w)
	}
}

func (w *World) shrinkIfWaiting() {
	if w.pending.shrink {
		w.Shrink()
	}
}
