// Package locate reads where some entities are without a Propagate, which looks at
// all of them. The answers are those of transform.Poses.
package locate

import (
	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/kit/internal/affine"
	"github.com/muster/muster/kit/internal/placed"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
)

// reach is the longest chain, from an entity up to its root, that is multiplied afresh.
const reach = 3

// A Finder answers for a World whose Transforms and parents stay as they were at
// Reset. It propagates once it is asked about an entity that is not Shallow, and until
// then it only reads.
type Finder struct {
	world  *core.World
	locals *core.Type
	poses  placed.Reader
}

var transformKey = core.KeyFor[transform.Transform]()

// Reset looks at w afresh.
func (f *Finder) Reset(w *registry.World) {
	*f = Finder{world: (*core.World)(w), locals: (*core.World)(w).Lookup(transformKey)}
}

// Shallow reports whether e is dead or has few ancestors.
func (f *Finder) Shallow(e registry.Entity) bool {
	slot := f.world.Slot(core.ID(e))
	for i := 0; i < reach && slot != 0; i++ {
		slot = f.world.ParentSlot(slot)
	}
	return slot == 0
}

// Matrix sets m to e's world matrix. It reports false if e is dead, or its own
// Transform is not finite.
func (f *Finder) Matrix(e registry.Entity, m *affine.Matrix) bool {
	var chain [reach]uint32
	n, slot := 0, f.world.Slot(core.ID(e))
	for ; slot != 0 && n < reach; n, slot = n+1, f.world.ParentSlot(slot) {
		chain[n] = slot
	}
	if slot != 0 {
		return f.propagated(e, m)
	}
	*m = affine.Identity
	ok := n > 0
	for i := n - 1; i >= 0 && f.locals != nil; i-- {
		switch local := (*affine.Local)(core.As[transform.Transform](f.locals.At(chain[i]))); {
		case local == nil:
			ok = true
		case i == n-1:
			ok = m.Root(local)
		default:
			ok = m.Compose(m, local)
		}
	}
	return ok
}

func (f *Finder) propagated(e registry.Entity, m *affine.Matrix) bool {
	if w := (*registry.World)(f.world); f.poses == nil {
		transform.Propagate(w)
		f.poses = placed.ReaderOf(w)
	}
	cached, ok := f.poses.MatrixOf(e)
	*m = *cached
	return ok
}
