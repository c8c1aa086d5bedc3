package affine

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"
)

// This file works in float64, where the products of float32 values neither
// overflow nor vanish, so that very small and very large scales work.

func wide(v mgl32.Vec3) mgl64.Vec3 { return mgl64.Vec3{float64(v[0]), float64(v[1]), float64(v[2])} }

func narrow(v mgl64.Vec3) mgl32.Vec3 { return mgl32.Vec3{float32(v[0]), float32(v[1]), float32(v[2])} }

// Column returns the image of the X, Y or Z axis for 0 to 2, and of the origin
// for 3.
func (m *Matrix) Column(i int) mgl32.Vec3 { return mgl32.Vec3{m[0][i], m[1][i], m[2][i]} }

// InverseVector returns the vector that m takes to v, ignoring translation. It
// reports false if m is singular or the result is not finite.
func (m *Matrix) InverseVector(v mgl32.Vec3) (mgl32.Vec3, bool) { return m.solve(wide(v)) }

// InversePoint is like InverseVector, for a point.
func (m *Matrix) InversePoint(p mgl32.Vec3) (mgl32.Vec3, bool) {
	return m.solve(wide(p).Sub(wide(m.Position())))
}

func (m *Matrix) solve(v mgl64.Vec3) (mgl32.Vec3, bool) {
	inverse, ok := m.Inverse()
	result := inverse.vector(v)
	if !ok || !Finite(result) {
		return mgl32.Vec3{}, false
	}
	return result, true
}

// An Inverse undoes a Matrix.
type Inverse struct {
	rows   [3]mgl64.Vec3
	origin mgl64.Vec3
}

// Inverse reports false if m is singular.
func (m *Matrix) Inverse() (Inverse, bool) {
	x, y, z := wide(m.Column(0)), wide(m.Column(1)), wide(m.Column(2))
	yz := y.Cross(z)
	det := x.Dot(yz)
	// Rounding leaves a flattened matrix with a determinant near 1e-7 of the
	// volume that its axes would span at right angles.
	if !(det*det > 1e-12*x.Dot(x)*y.Dot(y)*z.Dot(z)) {
		return Inverse{}, false
	}
	k := 1 / det
	return Inverse{[3]mgl64.Vec3{yz.Mul(k), z.Cross(x).Mul(k), x.Cross(y).Mul(k)}, wide(m.Position())}, true
}

func (i *Inverse) vector(v mgl64.Vec3) mgl32.Vec3 {
	return narrow(mgl64.Vec3{v.Dot(i.rows[0]), v.Dot(i.rows[1]), v.Dot(i.rows[2])})
}

// Times returns i·m, which is m as seen from the inverted matrix's space. It
// may not be finite.
func (i *Inverse) Times(m *Matrix) Matrix {
	x, y, z := i.vector(wide(m.Column(0))), i.vector(wide(m.Column(1))), i.vector(wide(m.Column(2)))
	p := i.vector(wide(m.Position()).Sub(i.origin))
	return Matrix{{x[0], y[0], z[0], p[0]}, {x[1], y[1], z[1], p[1]}, {x[2], y[2], z[2], p[2]}}
}

// Near reports whether each axis of m is that of other, to a thousandth of its
// length.
func (m *Matrix) Near(other *Matrix) bool {
	for i := range 3 {
		want := wide(other.Column(i))
		if !(length(wide(m.Column(i)).Sub(want)) <= 1e-3*length(want)) {
			return false
		}
	}
	return true
}

// Decompose splits m into a rotation and a scale. Each scale is the length of
// an axis, and X is negative if m mirrors. The rotation follows the Z axis
// exactly and Y as closely as it can, which only matters under shear; it is
// completed from the other axes where one has no length.
func (m *Matrix) Decompose() (mgl32.Quat, mgl32.Vec3) {
	x, y, z := wide(m.Column(0)), wide(m.Column(1)), wide(m.Column(2))
	scale := narrow(mgl64.Vec3{length(x), length(y), length(z)})
	for i, s := range scale {
		scale[i] = min(s, math.MaxFloat32)
	}
	if x.Dot(y.Cross(z)) < 0 {
		scale[0], x = -scale[0], x.Mul(-1)
	}
	if z == (mgl64.Vec3{}) {
		z = x.Cross(y)
	}
	if z == (mgl64.Vec3{}) { // one axis at most is left
		switch {
		case x != mgl64.Vec3{}:
			z = x.Cross(across(x, mgl64.Vec3{0, 1, 0}))
		case y != mgl64.Vec3{}:
			z = across(y, mgl64.Vec3{0, 0, 1})
		default:
			z = mgl64.Vec3{0, 0, 1}
		}
	}
	if parallel(y, z) {
		y = z.Cross(x)
	}
	return basis(z, y), scale
}

// Facing returns the rotation that takes +Z along z, which must be finite and
// not zero, and +Y as close to up as it can.
func Facing(z, up mgl32.Vec3) mgl32.Quat { return basis(wide(z), wide(up)) }

// Orient sets l's rotation so that m·l decomposes to the given unit quaternion.
// It reports false if m is singular.
func (m *Matrix) Orient(l *Local, rotation mgl32.Quat) bool {
	signs := Signs(l.Scale)
	z, okZ := m.InverseVector(rotation.Rotate(mgl32.Vec3{0, 0, signs[2]}))
	y, okY := m.InverseVector(rotation.Rotate(mgl32.Vec3{0, signs[1], 0}))
	if !okZ || !okY || z == (mgl32.Vec3{}) {
		return false
	}
	l.Rotation = Facing(z, y)
	return true
}

// Signs returns -1 where v is negative, and 1 elsewhere.
func Signs(v mgl32.Vec3) mgl32.Vec3 {
	for i, x := range v {
		if v[i] = 1; x < 0 {
			v[i] = -1
		}
	}
	return v
}

func length(v mgl64.Vec3) float64 { return math.Sqrt(v.Dot(v)) }

// parallel is also true if either vector is zero or not a number.
func parallel(a, b mgl64.Vec3) bool {
	c := a.Cross(b)
	return !(c.Dot(c) > 1e-12*a.Dot(a)*b.Dot(b))
}

// across returns a unit vector at right angles to v, as near to hint as may be.
func across(v, hint mgl64.Vec3) mgl64.Vec3 {
	v = v.Mul(1 / length(v))
	if parallel(v, hint) {
		hint = mgl64.Vec3{0, 1, 0}
	}
	if parallel(v, hint) {
		hint = mgl64.Vec3{0, 0, -v[1]} // what pitching straight up or down gives
	}
	hint = v.Cross(hint).Cross(v)
	return hint.Mul(1 / length(hint))
}

func basis(z, up mgl64.Vec3) mgl32.Quat {
	z = z.Mul(1 / length(z))
	y := across(z, up)
	x := y.Cross(z)
	// Each case is the quaternion times four times its largest component.
	var w float64
	var v mgl64.Vec3
	switch {
	case x[0]+y[1]+z[2] > 0:
		w, v = 1+x[0]+y[1]+z[2], mgl64.Vec3{y[2] - z[1], z[0] - x[2], x[1] - y[0]}
	case x[0] > y[1] && x[0] > z[2]:
		w, v = y[2]-z[1], mgl64.Vec3{1 + x[0] - y[1] - z[2], x[1] + y[0], z[0] + x[2]}
	case y[1] > z[2]:
		w, v = z[0]-x[2], mgl64.Vec3{x[1] + y[0], 1 - x[0] + y[1] - z[2], y[2] + z[1]}
	default:
		w, v = x[1]-y[0], mgl64.Vec3{z[0] + x[2], y[2] + z[1], 1 - x[0] - y[1] + z[2]}
	}
	k := 1 / math.Sqrt(w*w+v.Dot(v))
	return mgl32.Quat{W: float32(w * k), V: narrow(v.Mul(k))}
}
