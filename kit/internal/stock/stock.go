// Package stock holds what the kit's packages share: naming a stock component,
// reaching a resource, sending events, and the text form of enums.
package stock

import (
	"reflect"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/registry"
)

// Register names T, gives it the alias name+"Component" and sets its default.
func Register[T any](w *registry.World, name string, def T) error {
	_, err := registry.Register[T](w, name, registry.Alias(name+"Component"), registry.Default(def))
	return err
}

// Resource returns w's resource of type T, first setting a zero one if there
// is none.
func Resource[T any](w *registry.World) *T {
	if r := registry.Resource[T](w); r != nil {
		return r
	}
	var zero T
	return registry.SetResource(w, zero)
}

// RegisterYielding is Register for a type that is newer than the first release. It
// gives up its names to any type that a game registers under them.
func RegisterYielding[T any](w *registry.World, name string, def T, requires ...reflect.Type) error {
	_, err := (*core.World)(w).Register(reflect.TypeFor[T](), core.Registration{
		Name: name, Aliases: []string{name + "Component"}, Default: reflect.ValueOf(def), Requires: requires, Stock: true,
	})
	return err
}

// RegisterYieldingResource is RegisterYielding for a resource.
func RegisterYieldingResource[T any](w *registry.World, name string) error {
	_, err := (*core.World)(w).Register(reflect.TypeFor[T](), core.Registration{Name: name, Resource: true, Stock: true})
	return err
}

// RewindForReplay has a client that predicts put the resource T back before it replays. It
// then calls adjust, unless that is nil, as the server may have corrected the entities.
func RewindForReplay[T any](w *registry.World, adjust func(*T, *registry.World)) {
	(*core.World)(w).Use(reflect.TypeFor[T]()).Saving.Rewound = func(value core.Pointer) {
		if adjust != nil {
			adjust(core.As[T](value), w)
		}
	}
}

// MergeOnLoad makes a load that adds to a running game join the save's resource T to
// the World's, in place of overwriting it.
func MergeOnLoad[T any](w *registry.World, merge func(kept, loaded *T)) {
	(*core.World)(w).Use(reflect.TypeFor[T]()).Saving.Merge = func(kept, loaded core.Pointer) {
		merge(core.As[T](kept), core.As[T](loaded))
	}
}
