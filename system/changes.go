package system

import (
	"fmt"
	"iter"
	"reflect"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/registry"
)

// Added yields the entities that gained a T since this system last asked, in an
// earlier run that succeeded, and still have it. The first time, that is all
// that have one.
//
// Each entity comes once, oldest change first. Asking again in the same run
// covers the same period, and changes made after the run first asked belong to
// the next. It panics unless T was registered [registry.Tracked] or [registry.Compared].
func Added[T any](f *Frame) iter.Seq[registry.Entity] {
	return holders(f, subject{pointer: (*T)(nil)}, core.Added)
}

// Changed is like [Added], for the entities whose T was added, overwritten by a
// Set, or given to [registry.MarkChanged].
//
// A write through a pointer counts only if T is [registry.Compared]. After the
// others, in order of iteration, come the entities whose T differs from what it
// was when this system last asked.
func Changed[T any](f *Frame) iter.Seq[registry.Entity] {
	return holders(f, subject{pointer: (*T)(nil)}, core.Changed)
}

func holders(f *Frame, t subject, kind core.ChangeKind) iter.Seq[registry.Entity] {
	return func(yield func(registry.Entity) bool) {
		l, slots := f.ask(t, kind).Open()
		for _, slot := range slots {
			if l.Disturbed() {
				if !l.Resume() {
					return
				} else if !l.Holds(slot) {
					continue
				}
			}
			if !yield(registry.Entity(l.ID(slot))) {
				break
			}
		}
		l.Close()
	}
}

// Removed is like [Added], for the entities that lost a T or were destroyed with
// one. They may be dead, or have a T again. The first time, it goes back to the
// start of the Update before the system was added.
func Removed[T any](f *Frame) iter.Seq[registry.Entity] {
	return removed(f, subject{pointer: (*T)(nil)})
}

func removed(f *Frame, t subject) iter.Seq[registry.Entity] {
	return func(yield func(registry.Entity) bool) {
		w, ids := (*core.World)(f.World), f.ask(t, core.Removed).RemovedIDs()
		hold := w.Enter()
		for i := 0; i < len(ids) && yield(registry.Entity(ids[i])) && w.Resume(hold); {
			i++
		}
		w.Exit(hold)
	}
}

// MissedRemovals reports whether [Removed] is incomplete in this run, because
// more than 262,144 removals of T had piled up for this system.
func MissedRemovals[T any](f *Frame) bool {
	return f.ask(subject{pointer: (*T)(nil)}, core.Removed).missed
}

// Added is the function [Added] for a type that is known only by its id, such as
// a raw one. The two share the system's place in the list.
func (f *Frame) Added(id registry.TypeID) iter.Seq[registry.Entity] {
	return holders(f, subject{id: id}, core.Added)
}

// Changed is the function [Changed] for a type that is known only by its id.
func (f *Frame) Changed(id registry.TypeID) iter.Seq[registry.Entity] {
	return holders(f, subject{id: id}, core.Changed)
}

// Removed is the function [Removed] for a type that is known only by its id.
func (f *Frame) Removed(id registry.TypeID) iter.Seq[registry.Entity] {
	return removed(f, subject{id: id})
}

// MissedRemovals is the function [MissedRemovals] for a type that is known only by its id.
func (f *Frame) MissedRemovals(id registry.TypeID) bool {
	return f.ask(subject{id: id}, core.Removed).missed
}

// A subject names a component type T by a nil *T or, if it has none, by its id.
type subject struct {
	pointer any
	id      registry.TypeID
}

// tracked returns the type, or panics unless its changes are recorded.
func (s subject) tracked(w *core.World) *core.Type {
	t := w.TypeByID(uint32(s.id))
	if s.pointer != nil {
		t = w.Lookup(core.KeyOfElem(s.pointer))
	}
	const advice = "are not recorded; register it as a component with the Tracked or Compared option"
	switch {
	case t != nil && t.IsTracked():
		return t
	case t != nil:
		panic(fmt.Errorf("system: the changes of %v %s", t, advice))
	case s.pointer != nil:
		panic(fmt.Errorf("system: the changes of %v %s", reflect.TypeOf(s.pointer).Elem(), advice))
	}
	panic(fmt.Errorf("system: the changes of the type with id %d: %w", s.id, registry.ErrMissing))
}

// ask returns the system's cursor, with the list for this run.
func (f *Frame) ask(s subject, kind core.ChangeKind) *cursor {
	w := (*core.World)(f.world())
	t := s.tracked(w)
	if f.system == nil {
		c := &cursor{ChangeReader: core.ChangeReader{Type: t, Kind: kind}}
		c.Fill(w.Tick())
		return c
	}
	return f.system.history.ask(f.system.owner.memory, t, kind)
}

// The compiler passes on the body of a function of package core, for a game's
// package to inline, only if it has been inlined here. So this makes each such
// call once.
var _ = func(f *Frame) {
	for e := range f.Changed(0) {
		f.World.Destroy(e)
	}
}
