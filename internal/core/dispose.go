package core

type disposer struct{ run func(ID) }

// OnDispose arranges for f to run when a live entity is destroyed. For a dead
// one it does nothing.
func (w *World) OnDispose(id ID, f func(ID)) (cancel func()) {
	w.mustOwn("OnDispose")
	slot := w.changeable(id)
	if slot == 0 {
		return func() {}
	}
	d := &disposer{f}
	w.records[slot].state |= flagTied
	w.setDisposers(slot, append(w.disposers[slot], d))
	return func() {
		w.mustOwn("cancelling OnDispose")
		w.setDisposers(slot, without(w.disposers[slot], d))
	}
}

func (w *World) setDisposers(slot uint32, list []*disposer) {
	switch {
	case len(list) == 0:
		delete(w.disposers, slot)
	case w.disposers == nil:
		w.disposers = map[uint32][]*disposer{slot: list}
	default:
		w.disposers[slot] = list
	}
}

// hasFarewell reports whether destroying the entity in a slot runs user code.
func (w *World) hasFarewell(slot uint32) bool {
	if w.records[slot].state&flagTied != 0 && w.disposers[slot] != nil {
		return true
	}
	if w.wary {
		for _, t := range w.waryTypes(slot) {
			if t.hooks[OnRemove] != nil && t.has(slot) {
				return true
			}
		}
	}
	return false
}

// farewell runs a dying entity's callbacks and then its hooks. It returns
// false if one of them reset or restored the World.
func (w *World) farewell(slot uint32, scope hookScope) bool {
	id := w.records[slot].id
	for list := w.disposers[slot]; list != nil; list = w.disposers[slot] {
		w.setDisposers(slot, list[1:])
		if w.dispose(list[0], id, scope.hold); w.Voided(scope.hold) {
			return false
		}
	}
	if w.wary {
		for _, t := range w.waryTypes(slot) {
			if t.hooks[OnRemove] != nil && t.has(slot) && !w.runRemoveHooks(w.beginRemoval(slot, t), scope) {
				return false
			}
		}
	}
	return true
}

// dispose is runHook for a callback.
func (w *World) dispose(d *disposer, id ID, hold Hold) {
	if hold.epoch != w.epoch {
		defer w.Exit(w.Enter())
	}
	d.run(id)
}
