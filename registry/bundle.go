package registry

import (
	"reflect"

	"github.com/muster/muster/internal/core"
)

// A Bundle handles several components at once. Each field of the struct B is
// one component. Hooks run once all of them are in place, in field order.
type Bundle[B any] struct {
	_      [0]*B // so that one Bundle cannot be converted to another
	bundle core.Bundle
}

// NewBundle returns a Bundle for w. Keep it: making one takes reflection. It
// panics if B is not a struct, or has two fields of one type.
func NewBundle[B any](w *World) *Bundle[B] {
	s, err := w.core().NewBundle(reflect.TypeFor[B]())
	if err != nil {
		panic(err)
	}
	return &Bundle[B]{bundle: *s}
}

// Spawn makes an entity with the components in v.
func (b *Bundle[B]) Spawn(v B) Entity { return Entity(b.bundle.Spawn(core.Pointer(&v))) }

// SpawnN makes n entities, each with the components in v and its own copies of
// their slices and maps. If they do not all fit, it makes none and panics with [ErrFull].
func (b *Bundle[B]) SpawnN(n int, v B) { b.bundle.SpawnN(n, core.Pointer(&v), nil) }

// SpawnFunc makes n entities, the i'th with the components that f(i) returns.
// If they do not all fit, it makes none and panics with [ErrFull].
func (b *Bundle[B]) SpawnFunc(n int, f func(i int) B) {
	inline(func() {
		b.bundle.Prepare("SpawnFunc", n)
		for i := range n {
			b.Spawn(f(i))
		}
	})
}

// Reserve makes room for n entities in all with exactly these components, so
// that spawning and destroying that many allocates nothing. Outside a loop it
// may move components, as a spawn may.
func (b *Bundle[B]) Reserve(n int) {
	mustCount("Reserve", n)
	b.bundle.Reserve(n)
}

// Add gives e the components in v, in one move. It panics with [ErrDead], or
// with [ErrExists] if e has any of them.
func (b *Bundle[B]) Add(e Entity, v B) { b.bundle.Put(core.ID(e), core.Pointer(&v), true) }

// Set gives e the components in v or overwrites them, and reports whether e is alive.
func (b *Bundle[B]) Set(e Entity, v B) bool {
	return b.bundle.Put(core.ID(e), core.Pointer(&v), false)
}

// Remove takes the components from e, in one move. It panics with [ErrDead], or
// with [ErrMissing] if e lacks any of them.
func (b *Bundle[B]) Remove(e Entity) { b.bundle.Take(core.ID(e), true) }

// Discard takes from e whichever of the components it has, and reports whether
// there were any.
func (b *Bundle[B]) Discard(e Entity) bool { return b.bundle.Take(core.ID(e), false) }
