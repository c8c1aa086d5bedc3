package anim

import (
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/internal/affine"
	"github.com/muster/muster/kit/internal/digest"
	"github.com/muster/muster/kit/internal/ranges"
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
	// Bones is the result, rewritten in every Animation phase, and filled in when a
	// Skin arrives without it, as from a save. Bones[i] is joint i's world matrix
	// times InverseBind[i], in the space of the Skin's entity. It is the identity
	// if the joint is dead or the product is not finite.
	Bones []mgl32.Mat4 `save:"-"`

	written digest.Sum `save:"-"` // It sums Bones as this package last left them.
}

// CurrentBones returns the bones of the Skin on e as of the given poses, which may
// be newer than Bones. It writes them over buffer, growing that if need be, and
// changes nothing else. If the game has written to Bones, it returns a copy of those.
func (s *Skin) CurrentBones(e registry.Entity, poses transform.Poses, buffer []mgl32.Mat4) []mgl32.Mat4 {
	if s.edited() {
		return append(buffer[:0], s.Bones...)
	}
	return s.compute(e, poses.Matrix, buffer)
}

func (s *Skin) edited() bool { return len(s.Bones) > 0 && sumBones(s.Bones) != s.written }

func sumBones(bones []mgl32.Mat4) (sum digest.Sum) {
	for i := range bones {
		sum = sum.Word(uint64(digest.Sum(0).Floats(bones[i][:]...))) // Bones need not wait for each other.
	}
	return sum
}

// A placer gives an entity's world matrix, or false if it has no usable one.
type placer func(registry.Entity) (mgl32.Mat4, bool)

func (s *Skin) update(e registry.Entity, place placer) {
	s.Bones = s.compute(e, place, s.Bones)
	s.written = sumBones(s.Bones)
}

func (s *Skin) compute(e registry.Entity, place placer, bones []mgl32.Mat4) []mgl32.Mat4 {
	bones = slices.Grow(bones[:0], len(s.Joints))[:len(s.Joints)]
	own, _ := place(e)
	space := affine.FromMat4(own)
	toSkin, invertible := space.Inverse()
	for i, joint := range s.Joints {
		bones[i] = mgl32.Ident4()
		world, ok := place(joint)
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
			bones[i] = bone.Mat4()
		}
	}
	return bones
}

type skinSystem struct {
	inactive life.InactiveSet
	runner   ranges.Runner

	// Of the present run.
	poses transform.Poses
	skins []entitySkin
}

type entitySkin struct {
	entity registry.Entity
	*Skin
}

const (
	boneCost = 100 // This is in nanoseconds, roughly.
	// A Skin with more joints gets its first Bones in the next Update. Each joint's
	// ancestors are visited one by one, which for a long chain takes quadratic time.
	maxJointsOnArrival = 1024
)

func (s *skinSystem) run(f *system.Frame) error {
	s.update(f.World, f.Workers, false)
	return nil
}

// update rewrites the bones of the active skins. With keepEdits it leaves those that
// the game has written to.
func (s *skinSystem) update(w *registry.World, workers int, keepEdits bool) {
	skins := view.Of[Skin](w)
	if skins.Count() == 0 {
		return
	}
	s.inactive.Collect(w)
	s.poses, s.skins = transform.Propagated(w), s.skins[:0]
	joints := 0
	for e, skin := range skins.All() {
		if !s.inactive.Has(e) && (!keepEdits || !skin.edited()) {
			s.skins, joints = append(s.skins, entitySkin{e, skin}), joints+len(skin.Joints)
		}
	}
	s.runner.Run(workers, len(s.skins), joints*boneCost, s)
	clear(s.skins)
}

// DoRange updates some of the skins.
func (s *skinSystem) DoRange(first, end int) {
	for _, skin := range s.skins[first:end] {
		skin.update(skin.entity, s.poses.Matrix)
	}
}

// fillOnArrival gives bones to each Skin that is added to w without any.
func fillOnArrival(w *registry.World) {
	place := func(e registry.Entity) (mgl32.Mat4, bool) {
		local := registry.Get[transform.Transform](w, e)
		var m affine.Matrix
		return transform.WorldMatrix(w, e), w.Alive(e) && (local == nil || m.Compose(&affine.Identity, (*affine.Local)(local)))
	}
	registry.Type[Skin](w).OnAdd(func(e registry.Entity, s *Skin) {
		if len(s.Bones) == 0 && len(s.Joints) <= maxJointsOnArrival && life.IsActive(w, e) {
			s.update(e, place)
		}
	})
}
