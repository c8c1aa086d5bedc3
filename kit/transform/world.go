package transform

import (
	"fmt"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/internal/affine"
	"github.com/muster/muster/registry"
)

// WorldMatrix returns the parent's world matrix times e's own T·R·S, or the
// identity if e is dead. It is never stale and changes nothing, so any number
// of readers may call it. It checks e's ancestors against the cache, and
// multiplies only if one has changed since [Propagate].
func WorldMatrix(w *registry.World, e registry.Entity) mgl32.Mat4 {
	var spare affine.Matrix
	return current(w, e, &spare).Mat4()
}

func world(w *registry.World, e registry.Entity) affine.Matrix {
	var spare affine.Matrix
	return *current(w, e, &spare)
}

// WorldPosition returns where e's origin is in the world.
func WorldPosition(w *registry.World, e registry.Entity) mgl32.Vec3 {
	m := world(w, e)
	return m.Position()
}

// WorldRotation returns the rotation in e's world matrix. Where an ancestor's
// uneven scale shears e, the rotation follows e's Z axis exactly and its Y axis
// as closely as it can. A mirror counts as a negative X scale.
func WorldRotation(w *registry.World, e registry.Entity) mgl32.Quat {
	m := world(w, e)
	rotation, _ := m.Decompose()
	return rotation
}

// WorldScale returns the length in the world of each of e's axes, with X
// negative if e is mirrored.
func WorldScale(w *registry.World, e registry.Entity) mgl32.Vec3 {
	m := world(w, e)
	_, scale := m.Decompose()
	return scale
}

// SetWorldPosition moves e so that [WorldPosition] gives position.
func SetWorldPosition(w *registry.World, e registry.Entity, position mgl32.Vec3) error {
	return edit("SetWorldPosition", w, e, func(t *Transform) error {
		if err := checkFinite(position); err != nil {
			return err
		}
		parent := world(w, w.Parent(e))
		var ok bool
		if t.Position, ok = parent.InversePoint(position); !ok {
			return errFlat
		}
		return nil
	})
}

// SetWorldRotation turns e so that [WorldRotation] gives rotation.
func SetWorldRotation(w *registry.World, e registry.Entity, rotation mgl32.Quat) error {
	return edit("SetWorldRotation", w, e, func(t *Transform) error {
		rotation, err := unit(rotation)
		if err != nil {
			return err
		}
		parent := world(w, w.Parent(e))
		return t.turn(&parent, rotation)
	})
}

// turn gives t the world rotation of a unit quaternion, under parent.
func (t *Transform) turn(parent *affine.Matrix, rotation mgl32.Quat) error {
	if parent.Orient((*affine.Local)(t), rotation) {
		return nil
	}
	return errFlat
}

// SetWorldScale sets e's own scale so that each of its axes has the given
// length in the world. A negative value mirrors, as [WorldScale] reports it.
func SetWorldScale(w *registry.World, e registry.Entity, scale mgl32.Vec3) error {
	return edit("SetWorldScale", w, e, func(t *Transform) error {
		if err := checkFinite(scale); err != nil {
			return err
		}
		// Keeping the signs of Y and Z keeps the world rotation.
		unscaled := affine.Local{Rotation: t.Rotation, Scale: affine.Signs(t.Scale)}
		m := world(w, w.Parent(e))
		if !m.Compose(&m, &unscaled) {
			return errNotFinite
		}
		_, inherited := m.Decompose()
		for i := range scale {
			t.Scale[i] = unscaled.Scale[i] * scale[i] / inherited[i]
		}
		if !affine.Finite(t.Scale) {
			return errFlat
		}
		t.Scale = affine.StoredScale(t.Scale)
		return nil
	})
}

// LookAt turns e's -Z axis towards a point in the world, with its +Y axis as
// near to the world direction up as it can be. If up is zero or along the line
// of sight, another is chosen. An entity already at the target is not turned.
func LookAt(w *registry.World, e registry.Entity, target, up mgl32.Vec3) error {
	return edit("LookAt", w, e, func(t *Transform) error {
		parent := world(w, w.Parent(e))
		back := parent.Point(t.Position).Sub(target)
		if !affine.Finite(back) || !affine.Finite(up) {
			return errNotFinite
		}
		if back == (mgl32.Vec3{}) {
			return nil
		}
		return t.turn(&parent, affine.Facing(back, up))
	})
}

// Keep says which pose [Reparent] preserves.
type Keep uint8

const (
	// KeepLocal leaves the Transform as it is, so the entity jumps.
	KeepLocal Keep = iota
	// KeepWorld rewrites the Transform so that the entity stays where it is.
	KeepWorld
)

var errShear = fmt.Errorf("%w: keeping the world pose needs shear, because of an uneven scale above a rotation", ErrPose)

// Reparent attaches child to parent, or detaches it if parent is zero. It fails
// as [registry.World.SetParent] does, and with [ErrPose] if KeepWorld cannot
// give the same world matrix.
func Reparent(w *registry.World, child, parent registry.Entity, keep Keep) error {
	if keep != KeepWorld || !w.Alive(child) || w.Parent(child) == parent || !parent.IsZero() && !w.Alive(parent) {
		return w.SetParent(child, parent)
	}
	if world(w, w.Parent(child)) == world(w, parent) {
		return w.SetParent(child, parent)
	}
	t, err := relative(world(w, child), world(w, parent))
	if err != nil {
		for above := parent; !above.IsZero(); above = w.Parent(above) {
			if above == child {
				err = registry.ErrCycle
			}
		}
		return fail("Reparent", child, err)
	}
	if err := w.SetParent(child, parent); err != nil {
		return err
	}
	registry.Set(w, child, t)
	return nil
}

// relative returns the Transform that has the world matrix want under parent.
func relative(want, parent affine.Matrix) (Transform, error) {
	inverse, ok := parent.Inverse()
	m := inverse.Times(&want)
	if !ok || !m.Finite() {
		return Transform{}, errFlat
	}
	l := affine.Local{Position: m.Position()}
	l.Rotation, l.Scale = m.Decompose()
	var got affine.Matrix
	if !got.Compose(&parent, &l) || !got.Near(&want) {
		return Transform{}, errShear
	}
	return Transform(l), nil
}
