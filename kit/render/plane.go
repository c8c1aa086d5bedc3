package render

import (
	"math"

	"github.com/muster/muster/kit/internal/affine"
	"github.com/muster/muster/kit/internal/vec"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
)

// A half turn is never exact, so it tips a flat thing out of its plane by a hair, which
// would go before the rules for equal depth. This file finds depths without that tilt.

// hair is the largest slope that is put down to rounding.
const hair = 1e-6

// straightened returns a unit vector without the parts that are only rounding.
func straightened(v vec.V) vec.V {
	for _, part := range [...]*float32{&v.X, &v.Y, &v.Z} {
		if vec.Abs(*part) <= hair {
			*part = 0
		}
	}
	return v
}

// barelyTilted reports whether m's XY plane faces the camera but for rounding.
func (f *frustum) barelyTilted(m *affine.Matrix) bool {
	x, y := column(m, 0), column(m, 1)
	a, b := f.forward.Dot(x), f.forward.Dot(y)
	return (a != 0 || b != 0) && a*a <= hair*hair*x.Dot(x) && b*b <= hair*hair*y.Dot(y)
}

// planeOf returns a point at the depth that e's origin would have if no ancestor
// were barely tilted.
func (r *Renderer) planeOf(e registry.Entity) vec.V {
	return r.planes.of(r.world, e, vec.V{}, func(above vec.V, e registry.Entity) vec.V {
		if parent := r.world.Parent(e); !parent.IsZero() {
			if m, ok := r.matrices.MatrixOf(parent); ok && r.frustum.barelyTilted(m) {
				return column(m, 2).Scale(transform.LocalPosition(r.world, e)[2]).Add(above)
			}
		}
		at, _ := r.poses.Position(e)
		return vec.Of(at)
	})
}

// flatDepth returns depth, which is that of a point in e's XY plane, without any bare tilt.
func (r *Renderer) flatDepth(e registry.Entity, m *affine.Matrix, depth float32) float32 {
	if r.frustum.barelyTilted(m) {
		return r.frustum.depth(r.planeOf(e))
	}
	return depth
}

// batchDepth is flatDepth for a batch, whose sprites each have a Z of their own.
func (r *Renderer) batchDepth(row *spriteRow, m *affine.Matrix) float32 {
	if !r.frustum.barelyTilted(m) {
		return row.depth
	}
	origin, z := r.planeOf(row.entity), column(m, 2)
	nearest, farthest := float32(math.MaxFloat32), float32(-math.MaxFloat32)
	for i := range row.batch.Sprites {
		if at := row.batch.Sprites[i].Position; affine.Finite(at) {
			depth := r.frustum.depth(z.Scale(at[2]).Add(origin))
			nearest, farthest = min(nearest, depth), max(farthest, depth)
		}
	}
	return nearest/2 + farthest/2
}
