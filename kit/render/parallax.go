package render

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/internal/affine"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/view"
)

// Parallax draws its entity, with its descendants, moved along with the camera, so
// that it seems far or near. The game never sees the moved pose.
type Parallax struct {
	// Factor is how fast the entity scrolls along its parent's X and Y. The registered
	// default, 1, 1, is like the rest of the scene, and 0 stands still on the screen.
	Factor mgl32.Vec2
	// Origin is where the camera is, in the parent's space, when the entity is drawn
	// at its Transform.
	Origin mgl32.Vec2
}

// scroll moves the entities with a Parallax for a camera at eye, until r.actual is
// put back. It reports whether there are any.
func (r *Renderer) scroll(eye mgl32.Vec3) (moved bool) {
	for e, row := range view.Of2[Parallax, transform.Transform](r.world).All() {
		p, t := row.Get()
		seen, ok := eye, true
		if parent := r.world.Parent(e); !parent.IsZero() {
			var space *affine.Matrix
			if space, ok = r.matrices.MatrixOf(parent); ok {
				seen, ok = space.InversePoint(eye)
			}
		}
		shown := t.Position
		for axis, factor := range p.Factor {
			shown[axis] += (seen[axis] - p.Origin[axis]) * (1 - factor)
		}
		if ok && affine.Finite(shown) {
			r.actual = append(r.actual, actualPose{t, *t})
			t.Position, moved = shown, true
		}
	}
	return moved
}
