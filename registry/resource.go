package registry

import (
	"reflect"

	"github.com/muster/muster/internal/core"
)

// Resource returns the World's one value of type T, such as the input or the
// score, or nil if it has none. The pointer is good until the resource is
// removed, by [RemoveResource] or by restoring a Snapshot without it.
func Resource[T any](w *World) *T { return (*T)((*core.World)(w).ResourceByKey(core.KeyFor[T]())) }

// SetResource assigns the World's one value of type T, and returns it. Where a
// system declares its access, the resource goes by the id of [Type] of T.
func SetResource[T any](w *World, v T) *T {
	p := (*T)(Type[T](w).typ.PutResource())
	*p = v
	return p
}

// RemoveResource drops the World's value of type T, and reports whether it had one.
func RemoveResource[T any](w *World) bool {
	c := known[T](w)
	return c != nil && c.typ.RemoveResource()
}

// RegisterResource names a resource type, so that saves include it. It is
// otherwise like [Register], and sets no value.
func RegisterResource[T any](w *World, name string, opts ...TypeOption) error {
	r := registration(name, opts)
	r.Resource = true
	_, err := w.core().Register(reflect.TypeFor[T](), r)
	return err
}
