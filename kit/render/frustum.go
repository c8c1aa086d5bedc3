package render

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/internal/affine"
	"github.com/muster/muster/kit/internal/vec"
)

// A frustum is the space that a camera sees. Its tests never drop what is in
// view, but may keep something that is just beyond an edge or a corner.
type frustum struct {
	eye, right, up, forward vec.V
	planes                  [6]plane
}

// A plane keeps each point p, relative to the eye, with normal·p + offset ≥ 0.
type plane struct {
	normal vec.V
	offset float32
}

func newFrustum(s *Scene) frustum {
	row := func(i int) vec.V { return vec.Of(s.View.Row(i).Vec3()) }
	f := frustum{eye: vec.Of(s.Eye), right: row(0), up: row(1), forward: row(2).Scale(-1)}
	// A side keeps ±x·stretch ≤ w, where w is the depth or, if orthographic, 1.
	side := func(axis vec.V, stretch float32) plane {
		if s.Camera.Projection == Orthographic {
			return plane{axis, 1 / stretch}
		}
		normal, _ := axis.Scale(stretch).Add(f.forward).Unit()
		return plane{normal, 0}
	}
	x, y := s.Projection.At(0, 0), s.Projection.At(1, 1)
	f.planes = [6]plane{
		side(f.right, x), side(f.right.Scale(-1), x), side(f.up, y), side(f.up.Scale(-1), y),
		{f.forward, -s.Camera.NearPlane}, {f.forward.Scale(-1), s.Camera.FarPlane},
	}
	f.forward = straightened(f.forward) // From here on it only measures depth.
	return f
}

// depth returns how far in front of the camera a point is.
func (f *frustum) depth(p vec.V) float32 { return f.forward.Dot(p.Sub(f.eye)) }

// sees tests the shape center ± x ± y ± z.
func (f *frustum) sees(center, x, y, z vec.V) bool {
	center = center.Sub(f.eye)
	for i := range f.planes {
		n := f.planes[i].normal
		if inside := n.Dot(center) + f.planes[i].offset; !(inside >= 0) &&
			!(inside+vec.Abs(n.Dot(x))+vec.Abs(n.Dot(y))+vec.Abs(n.Dot(z)) >= 0) {
			return false
		}
	}
	return true
}

// missesBall is a quick test that most of what is out of view passes. The ball is
// about the origin of m's space, and reach is the square of its radius there.
func (f *frustum) missesBall(m *affine.Matrix, reach float32) bool {
	from := column(m, 3).Sub(f.eye)
	x, y, z := column(m, 0), column(m, 1), column(m, 2)
	reach *= x.Dot(x) + y.Dot(y) + z.Dot(z) // No direction is stretched by more than this.
	for i := range f.planes {
		if inside := f.planes[i].normal.Dot(from) + f.planes[i].offset; inside < 0 && inside*inside > reach {
			return true
		}
	}
	return false
}

// seesCorners tests a parallelogram.
func (f *frustum) seesCorners(c *[4]mgl32.Vec3) bool {
	first := vec.Of(c[0])
	x, y := vec.Of(c[1]).Sub(first).Scale(0.5), vec.Of(c[3]).Sub(first).Scale(0.5)
	return f.sees(first.Add(x).Add(y), x, y, vec.V{})
}

func (f *frustum) seesBall(center mgl32.Vec3, radius float32) bool {
	from := vec.Of(center).Sub(f.eye)
	for _, p := range f.planes {
		if p.normal.Dot(from)+p.offset < -radius {
			return false
		}
	}
	return true
}

// seesBox tests a box in the space of m, and returns the depth of its centre.
func (f *frustum) seesBox(m *affine.Matrix, b box) (float32, bool) {
	center, x, y, z := b.under(m)
	return f.depth(center), f.sees(center, x, y, z)
}

// A box is the points center ± half.
type box struct{ center, half vec.V }

func boxBetween(lo, hi vec.V) box {
	lo, hi = lo.Scale(0.5), hi.Scale(0.5)
	return box{hi.Add(lo), hi.Sub(lo)}
}

// under returns where m takes b's centre and its three half edges.
func (b box) under(m *affine.Matrix) (center, x, y, z vec.V) {
	x, y, z = column(m, 0), column(m, 1), column(m, 2)
	center = x.Scale(b.center.X).Add(y.Scale(b.center.Y)).Add(z.Scale(b.center.Z)).Add(column(m, 3))
	return center, x.Scale(b.half.X), y.Scale(b.half.Y), z.Scale(b.half.Z)
}

func column(m *affine.Matrix, i int) vec.V { return vec.V{X: m[0][i], Y: m[1][i], Z: m[2][i]} }
