package render

import (
	"github.com/muster/muster/kit/internal/affine"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
	"github.com/muster/muster/view"
)

// Interpolated smooths an entity that fixed steps move. It is drawn, with its
// descendants, between its Transform before the latest step and its Transform
// now, by the Frame's Alpha. The game never sees the blended pose.
//
// Add the zero value. After a teleport, set it to the zero value again.
type Interpolated struct {
	// Previous and Parent are as they were before the latest step. They count
	// only if Recorded is set and the entity still has that parent.
	Previous transform.Transform
	Parent   registry.Entity
	Recorded bool
}

func record(f *system.Frame) error {
	for e, row := range view.Of2[Interpolated, transform.Transform](f.World).All() {
		i, t := row.Get()
		*i = Interpolated{Previous: *t, Parent: f.World.Parent(e), Recorded: true}
	}
	return nil
}

// An actualPose is a Transform that a blended one stands in for.
type actualPose struct {
	at    *transform.Transform
	value transform.Transform
}

// propagate sets r.poses. The blended values are in the World only while the
// cache is built from them, when no code of the game's runs.
func (r *Renderer) propagate(alpha float32) {
	if alpha < 1 {
		for e, row := range view.Of2[Interpolated, transform.Transform](r.world).All() {
			if i, t := row.Get(); i.Recorded && i.Previous != *t && i.Parent == r.world.Parent(e) {
				r.actual = append(r.actual, actualPose{t, *t})
				blend(t, &i.Previous, max(alpha, 0))
			}
		}
	}
	r.poses = transform.Propagated(r.world)
	for _, a := range r.actual {
		*a.at = a.value
	}
	clear(r.actual)
	r.actual = r.actual[:0]
}

// blend takes t back towards previous, leaving alone what is not finite.
func blend(t, previous *transform.Transform, alpha float32) {
	if affine.Finite(previous.Position) {
		t.Position = affine.Lerp(previous.Position, t.Position, alpha)
	}
	if previous.Rotation != t.Rotation {
		from, okFrom := affine.Unit(previous.Rotation)
		if to, ok := affine.Unit(t.Rotation); ok && okFrom {
			t.Rotation = affine.Slerp(from, to, alpha)
		}
	}
	if previous.Scale != t.Scale && affine.Finite(previous.Scale) {
		t.Scale = affine.StoredScale(affine.Lerp(affine.ReadScale(previous.Scale), affine.ReadScale(t.Scale), alpha))
	}
}
