package transform

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/internal/affine"
	"github.com/muster/muster/kit/internal/stock"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
)

// Transform is an entity's pose relative to its parent. Write to its fields
// freely: nothing needs to be told.
//
// The zero Rotation means no rotation, and a Scale that is zero on all three
// axes means 1, so Transform{Position: p} is a plain translation. Rotation
// need not have unit length.
type Transform struct {
	Position mgl32.Vec3
	Rotation mgl32.Quat
	Scale    mgl32.Vec3 `prefab:"uniform"`
}

// Matrix returns T·R·S, or the identity if that is not finite.
func (t Transform) Matrix() mgl32.Mat4 {
	var m affine.Matrix
	m.Compose(&affine.Identity, (*affine.Local)(&t))
	return m.Mat4()
}

// Register names the Transform component. It creates no entity, and may be
// repeated.
func Register(w *registry.World) error {
	return stock.Register(w, "Transform", identity)
}

// Install registers Transform and adds the system "transform.propagate" to
// PreRender, for the game's own calls of [WorldMatrix]. The other stock
// systems do not need it: each propagates for itself.
func Install(s *system.Scheduler) error {
	if err := Register(s.World()); err != nil {
		return err
	}
	return s.Add(system.Spec{
		Name:  "transform.propagate",
		Phase: system.PreRender,
		Run: func(f *system.Frame) error {
			Propagate(f.World)
			return nil
		},
	})
}
