package core

import "github.com/muster/muster/internal/core/links"

// Whatever places several things at once, such as a bundle, a clone, a prefab or
// a load, notes each and then calls Announce. So every hook sees the whole.

// arrivals is a stack of the values and links that have been placed.
type arrivals struct {
	list     []arrival
	begun    int  // An Announce has taken on this many.
	withheld bool // See World.Withhold.
}

type arrival struct {
	typ   *Type
	id    ID     // For a link, this is the source.
	link  uint32 // It is 0 for a component.
	added bool
}

// hooksFor returns the hooks for a value that has been added, or overwritten.
func (t *Type) hooksFor(added bool) hookList[valueHook] {
	if added {
		return t.hooks[OnAdd]
	}
	return t.hooks[OnSet]
}

// subject returns the slot or the link that a is about, or 0 if it has gone.
func (a *arrival) subject() uint32 {
	slot := a.typ.w.Slot(a.id)
	switch r := a.typ.relation; {
	case slot == 0:
	case r == nil && a.typ.has(slot):
		return slot
	case r != nil && a.link < r.Numbers() && r.Serial(a.link) != 0 && r.Slot(a.link, links.Source) == slot:
		return a.link
	}
	return 0
}

// wanted reports whether a has hooks, and if so notes that they are to come.
func (a *arrival) wanted(subject uint32) bool {
	if a.typ.hooksFor(a.added) == nil {
		return false
	}
	if a.added {
		a.typ.unannounced.Set(int(subject))
	}
	return true
}

// run calls the hooks for as long as the value that they are about is there. If
// a hook replaces it, the new one has been announced, and this one is not.
func (a *arrival) run(hold Hold) {
	t, hooks := a.typ, a.typ.hooksFor(a.added)
	for i, h := range hooks {
		if t.w.voided(hold) {
			return
		}
		subject := a.subject()
		if subject == 0 || a.added && !t.unannounced.Has(int(subject)) {
			return
		}
		if a.added && i == len(hooks)-1 {
			t.unannounced.Unset(int(subject))
		}
		t.runHook(h, subject, hold)
	}
}

// Wrote reports that one entity's value of t has been written, new or not, and
// runs its hooks. Systems that run side by side may call it for different types.
func (t *Type) Wrote(id ID, added bool) {
	if t.announced {
		t.announceOne(id, added)
	}
}

func (t *Type) announceOne(id ID, added bool) {
	slot := t.w.Slot(id)
	switch {
	case added && t.required != nil || t.w.hooks.arrivals.withheld:
		t.announceAsNoted(slot, added)
	case t.indexes != nil:
		t.announceIndexed(id, slot, added)
	default:
		t.logWrite(slot, added)
		if t.hooksFor(added) != nil {
			t.runOne(id, slot, added)
		}
	}
}

func (t *Type) announceIndexed(id ID, slot uint32, added bool) {
	t.logWrite(slot, added)
	failure := t.reindex(slot)
	if t.hooksFor(added) != nil {
		t.runOne(id, slot, added)
	}
	repanic(failure)
}

func (t *Type) announceAsNoted(slot uint32, added bool) {
	defer t.w.DropUnannounced()
	if t.NoteWrite(slot, added); added {
		t.AddRequired(slot)
	}
	t.w.Announce()
}

func (t *Type) runOne(id ID, slot uint32, added bool) {
	a := arrival{typ: t, id: id, added: added}
	a.wanted(slot)
	hold := t.w.Enter()
	defer t.w.Exit(hold)
	a.run(hold)
}

// NoteWrite is Wrote for the entity in a slot, with the indexes and hooks left to
// Announce, and the required types to AddRequired.
func (t *Type) NoteWrite(slot uint32, added bool) {
	if t.observed {
		if t.logWrite(slot, added); t.indexes != nil {
			t.w.indexes.noteWrite(t, slot)
		}
		t.w.noteArrival(arrival{typ: t, id: t.w.IDAt(slot), added: added}, slot)
	}
}

// NoteAdded is NoteWrite for some entities that have all gained t.
func (t *Type) NoteAdded(slots []uint32) {
	for i := 0; t.observed && i < len(slots); i++ {
		t.NoteWrite(slots[i], true)
	}
}

func (w *World) noteArrival(a arrival, subject uint32) {
	if a.wanted(subject) {
		w.hooks.arrivals.list = append(w.hooks.arrivals.list, a)
	}
}

// Announce runs, as one loop, the hooks for all that has been noted since the
// last call: components and links in the order noted, and then parents. The
// indexes are brought up to date first.
func (w *World) Announce() {
	if h := &w.hooks; len(h.arrivals.list) > h.arrivals.begun || h.parents.unclaimed() || len(w.indexes.written) > 0 {
		w.announce()
	}
}

// Withhold calls f, which may change the World. Whatever is noted before or during
// it waits for an Announce after it, though the indexes keep up.
func (w *World) Withhold(f func()) {
	defer func(was bool) { w.hooks.arrivals.withheld = was }(w.hooks.arrivals.withheld)
	w.hooks.arrivals.withheld = true
	w.Announce()
	f()
}

func (w *World) announce() {
	if w.hooks.arrivals.withheld {
		repanic(w.indexes.catchUp())
		return
	}
	s, parents, hold := &w.hooks.arrivals, &w.hooks.parents, w.Enter()
	start, end, claims := s.begun, len(s.list), parents.unclaimed()
	s.begun, parents.claimed = end, parents.claimed || claims
	defer func() {
		if w.voided(hold) {
			return
		}
		if s.list, s.begun = s.list[:start], start; claims {
			parents.clear()
		}
		w.Exit(hold)
	}()
	failure := w.indexes.catchUp()
	for i := start; i < end && !w.voided(hold); i++ {
		a := s.list[i] // A hook may move the list.
		a.run(hold)
	}
	if claims {
		w.deliverParents(hold)
	}
	repanic(failure)
}

// DropUnannounced forgets what has been noted since the last Announce. Defer it
// where user code, such as a Clone method, may panic between the two. Otherwise
// a later call would run the hooks.
func (w *World) DropUnannounced() {
	h := &w.hooks
	if !h.arrivals.withheld {
		if h.arrivals.list = h.arrivals.list[:h.arrivals.begun]; h.parents.unclaimed() {
			h.parents.clear()
		}
	}
	if len(w.indexes.written) > 0 {
		repanic(w.indexes.catchUp())
	}
}
