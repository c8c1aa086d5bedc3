package render

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/internal/affine"
	"github.com/muster/muster/kit/internal/digest"
	"github.com/muster/muster/kit/internal/smooth"
	"github.com/muster/muster/kit/life"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
	"github.com/muster/muster/view"
)

// Interpolated smooths an entity that fixed steps move. It is drawn, with its
// descendants, between its Transform before the latest step and its Transform
// now, by the Frame's Alpha. The game never sees the blended pose.
//
// Add the zero value. After a teleport, set it to the zero value again. The kit
// notices other jumps by itself: those of clips and splines, a flip, a clone, and
// the return of an entity that was inactive or disabled as the step began.
type Interpolated struct {
	// Previous and Parent are as they were before the latest step. They count
	// only if Recorded is set and the entity still has that parent.
	Previous transform.Transform
	Parent   registry.Entity
	Recorded bool
	// Marks are the kit's notes for telling a jump from motion, exported so that a
	// save holds them. Their meaning is unspecified, and zeros are always safe.
	Marks [3]uint64 `prefab:"optional"`
}

// holdsFor reports whether Previous is e's own, in the space that e is in now. A
// clone arrives with its original's.
func (i *Interpolated) holdsFor(w *registry.World, e registry.Entity) bool {
	owner := i.Marks[smooth.OwnerMark]
	return i.Recorded && (owner == 0 || owner == ownerMark(e)) && i.Parent == w.Parent(e)
}

func ownerMark(e registry.Entity) uint64 { return uint64(digest.Sum(0).Entity(e)) }

type recordSystem struct{ inactive life.InactiveSet }

func (s *recordSystem) run(f *system.Frame) error {
	w := f.World
	if view.Of[Interpolated](w, view.IncludeDisabled()).Count() == 0 {
		return nil
	}
	s.inactive.Collect(w)
	for e, row := range view.Of2[Interpolated, transform.Transform](w).All() {
		i, t := row.Get()
		i.Previous, i.Parent, i.Recorded, i.Marks[smooth.OwnerMark] = *t, w.Parent(e), !s.inactive.Has(e), ownerMark(e)
	}
	for _, i := range view.Of[Interpolated](w, view.With[registry.Disabled]()).All() {
		i.Recorded = false
	}
	return nil
}

// A stateStore shows a World's Interpolated components to package anim.
type stateStore struct{ world *registry.World }

func (s stateStore) Len() int { return view.Of[Interpolated](s.world).Count() }

func (s stateStore) Get(e registry.Entity) *smooth.State {
	return (*smooth.State)(registry.Get[Interpolated](s.world, e))
}

// interpolate blends the Transforms of Interpolated entities, until r.actual is put back.
func (r *Renderer) interpolate(alpha float32) {
	for e, row := range view.Of2[Interpolated, transform.Transform](r.world).All() {
		if i, t := row.Get(); i.Previous != *t && i.holdsFor(r.world, e) {
			r.actual = append(r.actual, actualPose{t, *t})
			blend(t, &i.Previous, max(alpha, 0))
		}
	}
}

// blend takes t back towards previous, leaving alone what is not finite. A flip,
// by a half turn or by the sign of a scale, shows at once.
func blend(t, previous *transform.Transform, alpha float32) {
	const halfTurn = 1e-3 // Two rotations with a smaller dot product are opposite.
	if affine.Finite(previous.Position) {
		t.Position = affine.Lerp(previous.Position, t.Position, alpha)
	}
	if previous.Rotation != t.Rotation {
		from, okFrom := affine.Unit(previous.Rotation)
		if to, ok := affine.Unit(t.Rotation); ok && okFrom && mgl32.Abs(from.Dot(to)) > halfTurn {
			t.Rotation = affine.Slerp(from, to, alpha)
		}
	}
	if previous.Scale != t.Scale && affine.Finite(previous.Scale) {
		from, to := affine.ReadScale(previous.Scale), affine.ReadScale(t.Scale)
		for i := range from {
			if from[i]*to[i] < 0 {
				from[i] = -from[i]
			}
		}
		t.Scale = affine.StoredScale(affine.Lerp(from, to, alpha))
	}
}
