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
func Added[T any](f *Frame) iter.Seq[registry.Entity] { return holders[T](f, core.Added) }

// Changed is like [Added], for the entities whose T was added, overwritten by a
// Set, or given to [registry.MarkChanged].
//
// A write through a pointer counts only if T is [registry.Compared]. After the
// others, in order of iteration, come the entities whose T differs from what it
// was when this system last asked.
func Changed[T any](f *Frame) iter.Seq[registry.Entity] { return holders[T](f, core.Changed) }

func holders[T any](f *Frame, kind core.ChangeKind) iter.Seq[registry.Entity] {
	return func(yield func(registry.Entity) bool) {
		l, slots := ask[T](f, kind).Open()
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
	return func(yield func(registry.Entity) bool) {
		w, ids := (*core.World)(f.World), ask[T](f, core.Removed).RemovedIDs()
		hold := w.Enter()
		for i := 0; i < len(ids) && yield(registry.Entity(ids[i])) && w.Resume(hold); {
			i++
		}
		w.Exit(hold)
	}
}

// MissedRemovals reports whether [Removed] is incomplete in this run, because
// more than 262,144 removals of T had piled up for this system.
func MissedRemovals[T any](f *Frame) bool { return ask[T](f, core.Removed).missed }

// ask returns the system's cursor, with the list for this run.
func ask[T any](f *Frame, kind core.ChangeKind) *cursor {
	w := (*core.World)(f.world())
	t := w.Lookup(core.KeyFor[T]())
	if t == nil || !t.IsTracked() {
		panic(fmt.Errorf("system: the changes of %v are not recorded; register it with the Tracked or Compared option", reflect.TypeFor[T]()))
	}
	if f.system == nil {
		c := &cursor{ChangeReader: core.ChangeReader{Type: t, Kind: kind}}
		c.Fill(w.Tick())
		return c
	}
	return f.system.history.ask(f.system.owner.memory, t, kind)
}

// The compiler passes on the body of a function of package core, for a game's
// package to inline, only if it has been inlined here. Generic code does not
// count until it is instantiated. So this makes each such call once.
var _ = func(f *Frame) {
	for e := range Changed[int](f) {
		f.World.Destroy(e)
	}
}
