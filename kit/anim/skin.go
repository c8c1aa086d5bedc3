package anim

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/internal/affine"
	"github.com/muster/muster/kit/life"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
	"github.com/muster/muster/view"
)

// A Skin binds its entity's mesh to a skeleton of joint entities.
type Skin struct {
	Joints []registry.Entity
	// InverseBind[i] takes the mesh to the space of joint i at rest. A missing
	// one is the identity.
	InverseBind []mgl32.Mat4
	// Bones is the result, rewritten in every Animation phase. Bones[i] is
	// joint i's world matrix times InverseBind[i], in the space of the Skin's
	// entity, so the entity can still be moved later in the frame. It is the
	// identity if the joint is dead or the product is not finite.
	Bones []mgl32.Mat4 `save:"-"`
}

type skinSystem struct{ inactive life.InactiveSet }

func (s *skinSystem) run(f *system.Frame) error {
	skins := view.Of[Skin](f.World)
	if skins.Count() == 0 {
		return nil
	}
	s.inactive.Collect(f.World)
	poses := transform.Propagated(f.World)
	for e, skin := range skins.All() {
		if !s.inactive.Has(e) {
			skin.update(e, poses)
		}
	}
	return nil
}

func (s *Skin) update(e registry.Entity, poses transform.Poses) {
	s.Bones = affine.Resize(s.Bones, len(s.Joints))
	own, _ := poses.Matrix(e)
	space := affine.FromMat4(own)
	toSkin, invertible := space.Inverse()
	for i, joint := range s.Joints {
		s.Bones[i] = mgl32.Ident4()
		world, ok := poses.Matrix(joint)
		if !ok || !invertible {
			continue
		}
		bone := affine.FromMat4(world)
		bone = toSkin.Times(&bone)
		if i < len(s.InverseBind) {
			bind := affine.FromMat4(s.InverseBind[i])
			bone = bone.Times(&bind)
		}
		if bone.Finite() {
			s.Bones[i] = bone.Mat4()
		}
	}
}
