package system

import (
	"fmt"
	"iter"
	"reflect"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/registry"
)

// Added yields the entities that gained a T since this system last asked, in an
// earlier run, and still have it. The first time, that is all that have one.
//
// Each entity comes once, oldest change first. Asking again in the same run
// covers the same period, and changes made after the run first asked belong to
// the next. It panics unless T was registered [registry.Tracked].
func Added[T any](f *Frame) iter.Seq[registry.Entity] {
	return func(yield func(registry.Entity) bool) { ask[T](f, core.Added).each(yield) }
}

// Changed is like [Added], for the entities whose T was added, overwritten by a
// Set, or given to [registry.MarkChanged]. A write through a pointer does not
// count by itself.
func Changed[T any](f *Frame) iter.Seq[registry.Entity] {
	return func(yield func(registry.Entity) bool) { ask[T](f, core.Changed).each(yield) }
}

// Removed is like [Added], for the entities that lost a T or were destroyed with
// one. They may be dead, or have a T again.
func Removed[T any](f *Frame) iter.Seq[registry.Entity] {
	return func(yield func(registry.Entity) bool) { ask[T](f, core.Removed).each(yield) }
}

// MissedRemovals reports whether [Removed] is incomplete in this run, because
// more than 262,144 removals of T had piled up for this system.
func MissedRemovals[T any](f *Frame) bool { return ask[T](f, core.Removed).missed }

func ask[T any](f *Frame, kind core.ChangeKind) cursor {
	w := (*core.World)(f.World)
	t := w.Lookup(core.KeyFor[T]())
	if t == nil || !t.IsTracked() {
		panic(fmt.Errorf("system: the changes of %v are not recorded; register it with the Tracked option", reflect.TypeFor[T]()))
	}
	if f.system == nil {
		return cursor{typ: t, kind: kind, upTo: w.NextTick()}
	}
	return f.system.history.ask(t, kind)
}

// A cursor is how far one system has got in one list of changes.
type cursor struct {
	typ         *core.Type
	kind        core.ChangeKind
	after, upTo uint64 // ticks; equal unless the system has asked in this run
	missed      bool
}

func (c cursor) each(yield func(registry.Entity) bool) {
	for id := range c.typ.Changes(c.kind, c.after, c.upTo) {
		if !yield(registry.Entity(id)) {
			return
		}
	}
}
