package transform

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/kit/internal/affine"
	"github.com/muster/muster/registry"
)

// Poses reads world poses as the latest [Propagate] left them, in constant
// time whatever the depth. It is how a system reads many entities:
//
//	poses := transform.Propagated(w)
//	for e := range targets.Entities() {
//		if at, ok := poses.Position(e); ok { ... }
//	}
//
// Later writes to a Transform do not show until the next Propagate, so a loop
// can move entities while it reads where they all were. Results are always
// finite. The bool is false for an entity that is dead or was created since,
// or whose own Transform holds a NaN or an infinity. A live entity with no
// Transform has its parent's pose.
//
// Any number of goroutines may read a Poses between calls of Propagate.
type Poses struct {
	w *core.World
	c *cache
}

// Propagated calls [Propagate] and returns a reader of the result.
func Propagated(w *registry.World) Poses {
	p := Poses{(*core.World)(w), cacheOf((*core.World)(w))}
	p.c.propagate(p.w)
	return p
}

// find returns e's node, or false if the latest Propagate did not know e.
func (p Poses) find(e registry.Entity) (nodeRef, bool) {
	if p.c == nil {
		return 0, false
	}
	slot, c := p.w.Slot(core.ID(e)), p.c
	if slot == 0 || uint(slot) >= uint(len(c.tenants)) {
		return 0, false
	}
	if c.created != p.w.CreationStamp() && c.tenants[slot] != core.ID(e) {
		return 0, false
	}
	if uint(slot) >= uint(len(c.nodes)) { // a bare root, newer than the plan
		return inherited, true
	}
	if ref := c.nodes[slot]; ref != 0 {
		return ref, true
	}
	return inherited, true
}

func (p Poses) cached(e registry.Entity) (*affine.Matrix, bool) {
	ref, ok := p.find(e)
	if !ok {
		return &affine.Identity, false
	}
	m, finite := p.c.tree.World(ref.node())
	return m, finite || ref&inherited != 0
}

// Matrix returns e's world matrix.
func (p Poses) Matrix(e registry.Entity) (mgl32.Mat4, bool) {
	m, ok := p.cached(e)
	return m.Mat4(), ok
}

// Position returns e's world position.
func (p Poses) Position(e registry.Entity) (mgl32.Vec3, bool) {
	m, ok := p.cached(e)
	return m.Position(), ok
}

// Rotation returns e's world rotation, as [WorldRotation] defines it.
func (p Poses) Rotation(e registry.Entity) (mgl32.Quat, bool) {
	m, ok := p.cached(e)
	rotation, _ := m.Decompose()
	return rotation, ok
}

// Scale returns e's world scale, as [WorldScale] defines it.
func (p Poses) Scale(e registry.Entity) (mgl32.Vec3, bool) {
	m, ok := p.cached(e)
	_, scale := m.Decompose()
	return scale, ok
}

// LocalOffset returns what to add to e's Transform.Position to move it by
// offset in world space. For a root that is offset itself. The bool is also
// false if the parent's scale is zero on an axis, or offset is not finite.
func (p Poses) LocalOffset(e registry.Entity, offset mgl32.Vec3) (mgl32.Vec3, bool) {
	ref, ok := p.find(e)
	if !ok || !affine.Finite(offset) {
		return mgl32.Vec3{}, false
	}
	above := ref.node()
	if ref&inherited == 0 {
		above = p.c.tree.Parent(above)
	}
	if above == 0 {
		return offset, true
	}
	parent, _ := p.c.tree.World(above)
	return parent.InverseVector(offset)
}
