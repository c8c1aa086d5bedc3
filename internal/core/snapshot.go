package core

import (
	"errors"
	"fmt"
	"slices"

	"github.com/muster/muster/internal/deep"
)

// A Snapshot is a copy of a World's state. One taken inside a loop holds the
// pending work too, which Restore then settles.
type Snapshot struct {
	w           *World
	ready       bool
	sparseTypes int   // This many types were sparse.
	states      []any `footprint:"own"` // There is one for each Owner.
}

// A valueOwner is an Owner of component values. Its Restore leaves them sharing
// their slices and maps with the snapshot. They are cloned last of all, since
// that can run a Clone method, which may panic.
type valueOwner interface{ unshare(w *World) }

// A tableUser is a saved state that puts entities in tables.
type tableUser interface {
	usesTable(matches func(table uint32) bool) bool
}

// Snapshot copies the World's state into s, reusing its memory.
func (w *World) Snapshot(s *Snapshot) {
	w.mustExist()
	if s.w != w {
		*s = Snapshot{w: w}
	}
	s.ready, s.sparseTypes = false, len(w.sparse.types) // A Clone method may panic.
	for i, o := range w.appendOwners(make([]Owner, 0, ownerRoom)) {
		if i == len(s.states) {
			s.states = append(s.states, nil)
		}
		s.states[i] = o.Capture(w, s.states[i])
	}
	s.ready = true
}

// ClonedBytes returns about how much a Snapshot allocates on top of its columns: for
// the resources, and for the slices, maps and clones in values. No loop may be open.
func (w *World) ClonedBytes() (n int) {
	for _, t := range w.Types() {
		if t.resource != nil {
			n += int(t.size)
		}
		if t.detach != nil {
			t.eachValue(func(p Pointer) { n += deep.Size(t.Value(p)) })
		}
	}
	return n
}

// Restore puts the World back as it was at a Snapshot, and ends open loops.
func (w *World) Restore(s *Snapshot) error {
	w.mustOwn("Restore")
	if err := w.checkSnapshot(s); err != nil {
		return fmt.Errorf("muster: Restore: %w", err)
	}
	w.loops.void()
	owners := w.appendOwners(make([]Owner, 0, ownerRoom))
	for i, o := range owners {
		var saved any
		if i < len(s.states) {
			saved = s.states[i]
		}
		o.Restore(w, saved)
	}
	w.shrinkIfWaiting()
	for _, o := range owners {
		if v, ok := o.(valueOwner); ok {
			v.unshare(w)
		}
	}
	return nil
}

func (w *World) checkSnapshot(s *Snapshot) error {
	switch {
	case s == nil || !s.ready:
		return errors.New("the snapshot is empty")
	case s.w != w:
		return errors.New("the snapshot is of another World")
	}
	for _, t := range w.sparse.types[s.sparseTypes:] {
		if s.hasInTables(t) {
			return fmt.Errorf("%v was in tables at the snapshot, and has since been registered Sparse", t)
		}
	}
	return nil
}

func (s *Snapshot) hasInTables(t *Type) bool {
	return t.columns.tables > 0 && slices.ContainsFunc(s.states, func(state any) bool {
		user, ok := state.(tableUser)
		return ok && user.usesTable(func(table uint32) bool { return s.w.tables.all[table].Mask().Has(t.id) })
	})
}
