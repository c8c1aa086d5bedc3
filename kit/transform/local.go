package transform

import (
	"errors"
	"fmt"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/internal/affine"
	"github.com/muster/muster/registry"
)

// ErrPose is wrapped by the error for a pose that no Transform can hold: one
// that is not finite, needs shear, or lies under a parent with a zero scale.
// The setters, [LookAt] and [Reparent] fail with it or with [registry.ErrDead],
// and then change nothing.
var ErrPose = errors.New("impossible pose")

var (
	errNotFinite = fmt.Errorf("%w: a value is not finite", ErrPose)
	errFlat      = fmt.Errorf("%w: the parent's world scale is zero, or nearly, on an axis", ErrPose)
)

var identity = Transform{Rotation: mgl32.QuatIdent(), Scale: mgl32.Vec3{1, 1, 1}}

// local returns a copy of e's Transform, or the identity if it has none.
func local(w *registry.World, e registry.Entity) Transform {
	if t := registry.Get[Transform](w, e); t != nil {
		return *t
	}
	return identity
}

// edit stores what change makes of e's Transform, unless it fails.
func edit(op string, w *registry.World, e registry.Entity, change func(*Transform) error) error {
	if !w.Alive(e) {
		return fail(op, e, registry.ErrDead)
	}
	t := local(w, e)
	if err := change(&t); err != nil {
		return fail(op, e, err)
	}
	if !registry.Set(w, e, t) {
		return fail(op, e, registry.ErrDead)
	}
	return nil
}

func fail(op string, e registry.Entity, err error) error {
	return fmt.Errorf("transform: %s on entity %s: %w", op, e, err)
}

// LocalPosition returns e's position in its parent's space. Like the other
// local getters, it answers as for the identity if e has no Transform.
func LocalPosition(w *registry.World, e registry.Entity) mgl32.Vec3 { return local(w, e).Position }

// LocalRotation returns e's rotation in its parent's space, at unit length.
func LocalRotation(w *registry.World, e registry.Entity) mgl32.Quat {
	q, _ := affine.Unit(local(w, e).Rotation)
	return q
}

// LocalScale returns e's own scale, which is 1 for a zero Scale field.
func LocalScale(w *registry.World, e registry.Entity) mgl32.Vec3 {
	return affine.ReadScale(local(w, e).Scale)
}

// SetLocalPosition moves e in its parent's space. Like every setter, it adds a
// Transform if e has none, and counts as a Set for hooks and change tracking.
func SetLocalPosition(w *registry.World, e registry.Entity, position mgl32.Vec3) error {
	return edit("SetLocalPosition", w, e, func(t *Transform) error {
		t.Position = position
		return checkFinite(position)
	})
}

// SetLocalRotation turns e in its parent's space.
func SetLocalRotation(w *registry.World, e registry.Entity, rotation mgl32.Quat) error {
	return edit("SetLocalRotation", w, e, func(t *Transform) (err error) {
		t.Rotation, err = unit(rotation)
		return err
	})
}

// SetLocalScale sets e's own scale. Zero on all three axes, which in the field
// would mean 1, is stored as 1e-10, so that an entity can shrink to nothing.
func SetLocalScale(w *registry.World, e registry.Entity, scale mgl32.Vec3) error {
	return edit("SetLocalScale", w, e, func(t *Transform) error {
		t.Scale = affine.StoredScale(scale)
		return checkFinite(scale)
	})
}

func checkFinite(v mgl32.Vec3) error {
	if !affine.Finite(v) {
		return errNotFinite
	}
	return nil
}

func unit(q mgl32.Quat) (mgl32.Quat, error) {
	q, ok := affine.Unit(q)
	if !ok {
		return q, errNotFinite
	}
	return q, nil
}
