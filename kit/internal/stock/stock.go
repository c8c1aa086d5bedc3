// Package stock holds what the kit's packages share: naming a stock component,
// reaching a resource, sending events, and the text form of enums.
package stock

import "github.com/muster/muster/registry"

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
