package registry

import (
	"reflect"

	"github.com/muster/muster/internal/core"
)

// A Component is the type T in one World. Its methods do what the functions of
// the same names do, without looking the type up. Get one from [Type] or [Register].
type Component[T any] struct {
	_   [0]*T // so that one Component cannot be converted to another
	typ core.Type
}

// typed returns t as the handle H that wraps it.
func typed[H any](t *core.Type) *H { return (*H)(core.Pointer(t)) }

// Type returns the Component for T. It counts as a first use, which gives T an
// id but no name.
func Type[T any](w *World) (c *Component[T]) {
	inline(func() {
		if c = (*Component[T])(core.Pointer((*core.World)(w).Lookup(core.KeyFor[T]()))); c == nil {
			c = firstUse[T](w)
		}
	})
	return c
}

func firstUse[T any](w *World) *Component[T] {
	return typed[Component[T]](w.core().Use(reflect.TypeFor[T]()))
}

// known returns the Component for T, or nil before its first use.
func known[T any](w *World) (c *Component[T]) {
	inline(func() { c = (*Component[T])(core.Pointer((*core.World)(w).Lookup(core.KeyFor[T]()))) })
	return c
}

// ID returns the type's number.
func (c *Component[T]) ID() TypeID { return TypeID(c.typ.ID()) }

// Default returns a clone of the registered default, or the zero T.
func (c *Component[T]) Default() T {
	return *core.As[T](c.typ.Default().Addr().UnsafePointer())
}

// Add gives e the component. It panics with [ErrDead] or [ErrExists].
func (c *Component[T]) Add(e Entity, v T) {
	inline(func() {
		t := &c.typ
		*(*T)(t.Add(core.ID(e))) = v
		t.Wrote(core.ID(e), true)
	})
}

// Remove takes the component from e. It panics with [ErrDead] or [ErrMissing].
func (c *Component[T]) Remove(e Entity) { c.typ.Remove(core.ID(e), true) }

// Set gives e the component or overwrites it, and reports whether e is alive.
func (c *Component[T]) Set(e Entity, v T) (alive bool) {
	inline(func() {
		if p := c.typ.Overwrite(core.ID(e), core.SizeOf[T]()); p != nil {
			*(*T)(p), alive = v, true
		} else {
			alive = c.set(e, v)
		}
	})
	return alive
}

func (c *Component[T]) set(e Entity, v T) bool {
	t := &c.typ
	p, added := t.Set(core.ID(e))
	if p != nil {
		*(*T)(p) = v
		t.Wrote(core.ID(e), added)
	}
	return p != nil
}

// Discard takes the component from e if it is there, and reports whether it was.
func (c *Component[T]) Discard(e Entity) bool { return c.typ.Remove(core.ID(e), false) }

// Get returns the component of e, or nil.
func (c *Component[T]) Get(e Entity) *T { return (*T)(c.typ.Get(core.ID(e), core.SizeOf[T]())) }

// Has reports whether e has the component.
func (c *Component[T]) Has(e Entity) bool { return c.typ.Has(core.ID(e)) }

// MarkChanged records that the component of e was written through a pointer,
// for a type that is [Tracked] or has an [Index]. It reports whether e has the component.
func (c *Component[T]) MarkChanged(e Entity) bool { return c.typ.MarkChanged(core.ID(e)) }

// OnAdd arranges for f to run whenever an entity gains the component, by any
// route, once the value is in place. Hooks run in the order added, as inside a
// loop, and may change the World.
func (c *Component[T]) OnAdd(f func(Entity, *T)) (cancel func()) { return c.hook(core.OnAdd, f) }

// OnSet arranges for f to run after the component is overwritten by a Set.
func (c *Component[T]) OnSet(f func(Entity, *T)) (cancel func()) { return c.hook(core.OnSet, f) }

// OnRemove arranges for f to run before an entity loses the component, by a
// destroy or a Reset too. The entity is still whole.
func (c *Component[T]) OnRemove(f func(Entity, *T)) (cancel func()) { return c.hook(core.OnRemove, f) }

func (c *Component[T]) hook(kind core.HookKind, f func(Entity, *T)) (cancel func()) {
	mustFunc("adding a hook", f == nil)
	return c.typ.Hook(kind, func(id, _ core.ID, p core.Pointer) { f(Entity(id), (*T)(p)) })
}

// Add gives e a component. It panics with [ErrDead] or [ErrExists].
func Add[T any](w *World, e Entity, v T) { Type[T](w).Add(e, v) }

// Remove takes a component from e. It panics with [ErrDead] or [ErrMissing].
func Remove[T any](w *World, e Entity) { Type[T](w).Remove(e) }

// Set gives e a component or overwrites it, and reports whether e is alive.
func Set[T any](w *World, e Entity, v T) (alive bool) {
	inline(func() {
		if p := (*core.World)(w).OverwriteByKey(core.KeyFor[T](), core.ID(e), core.SizeOf[T]()); p != nil {
			*(*T)(p), alive = v, true
		} else {
			alive = set(w, e, v)
		}
	})
	return alive
}

func set[T any](w *World, e Entity, v T) bool { return Type[T](w).set(e, v) }

// Discard takes a component from e if it is there, and reports whether it was.
func Discard[T any](w *World, e Entity) bool {
	c := known[T](w)
	return c != nil && c.Discard(e)
}

// Get returns a component of e, or nil.
func Get[T any](w *World, e Entity) *T {
	return (*T)((*core.World)(w).GetByKey(core.KeyFor[T](), core.ID(e), core.SizeOf[T]()))
}

// Has reports whether e has a component.
func Has[T any](w *World, e Entity) bool {
	return (*core.World)(w).HasByKey(core.KeyFor[T](), core.ID(e))
}

// MarkChanged records that a component of e was written through a pointer, for
// a type that is [Tracked] or has an [Index]. It reports whether e has the component.
func MarkChanged[T any](w *World, e Entity) bool {
	c := known[T](w)
	return c != nil && c.MarkChanged(e)
}
