package registry

import (
	"reflect"

	"github.com/muster/muster/internal/core"
)

// A TypeID is the number of a type in one World, from 1. Zero is no type.
type TypeID uint32

// A TypeOption is a trait given to a type when it is registered.
type TypeOption func(*core.Registration)

// Sparse keeps a component in a sparse set instead of the archetype tables.
// Adding and removing it then moves nothing, but looping over it beside other
// components is slower. It fails if an entity has the component already.
func Sparse() TypeOption { return func(r *core.Registration) { r.Sparse = true } }

// Tracked makes a component record where it was added, changed and removed,
// for systems to loop over. [Set] and [MarkChanged] count as changes; a write
// through a pointer does not, unless the type is [Compared].
func Tracked() TypeOption { return func(r *core.Registration) { r.Tracked = true } }

// Compared is [Tracked], and a write through a pointer counts too. Each system
// that asks for the type's changes keeps a copy of the values, and compares them
// when it next asks, so the cost follows the number of entities with the type.
// Slices and maps compare by content.
func Compared() TypeOption { return func(r *core.Registration) { r.Tracked, r.Compared = true, true } }

// Default gives the value that prefabs start from, and that a field missing
// from a save gets. For a raw type it is a []byte of the type's size.
func Default[T any](v T) TypeOption {
	return func(r *core.Registration) { r.Default = reflect.ValueOf(&v).Elem() }
}

// Alias gives a type a further name, such as one that it had in older files.
func Alias(name string) TypeOption {
	return func(r *core.Registration) { r.Aliases = append(r.Aliases, name) }
}

// Require makes a component bring T with it: whenever an entity gains the
// component and lacks T, it gets T's default too, and whatever T requires. They
// are in place before the first OnAdd hook. T can be removed afterwards.
func Require[T any]() TypeOption {
	return func(r *core.Registration) { r.Requires = append(r.Requires, reflect.TypeFor[T]()) }
}

func registration(name string, opts []TypeOption) core.Registration {
	r := core.Registration{Name: name}
	for _, opt := range opts {
		opt(&r)
	}
	return r
}

// Register names T for prefabs and saves, before or after its first use. Names
// and aliases are unique in a World, ignoring ASCII case. Registering again
// under the same name succeeds, and can add traits but takes none away. A name
// in use, a second name and a second default fail with [ErrExists].
func Register[T any](w *World, name string, opts ...TypeOption) (*Component[T], error) {
	t, err := w.core().Register(reflect.TypeFor[T](), registration(name, opts))
	return typed[Component[T]](t), err
}

// Define is [Register] without the handle, so that many calls fit in one [errors.Join].
func Define[T any](w *World, name string, opts ...TypeOption) error {
	_, err := Register[T](w, name, opts...)
	return err
}

// TypeByName returns the type with a name or alias, ignoring ASCII case.
func (w *World) TypeByName(name string) (TypeID, bool) {
	if t := w.core().TypeByName(name); t != nil {
		return TypeID(t.ID()), true
	}
	return 0, false
}

// TypeName returns the registered name of a type, or "" if it has none.
func (w *World) TypeName(id TypeID) string {
	if t := w.core().TypeByID(uint32(id)); t != nil {
		return t.Name()
	}
	return ""
}
