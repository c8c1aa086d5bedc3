// Package affine is the arithmetic under kit/transform: 3×4 matrices, and the
// kernel that updates a whole hierarchy of them.
package affine

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/internal/scalar"
)

// Local has the fields of transform.Transform, and the same zero values.
type Local struct {
	Position mgl32.Vec3
	Rotation mgl32.Quat
	Scale    mgl32.Vec3
}

// Matrix is the top three rows of an affine matrix on column vectors.
type Matrix [3][4]float32

// Identity must not be written to.
var Identity = Matrix{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}

// minNorm keeps 2/|q|² finite, so that the zero quaternion gives no rotation.
const minNorm = 1e-30

// basis returns the rows of R·S.
func (l *Local) basis() (a0, a1, a2, b0, b1, b2, c0, c1, c2 float32) {
	w, x, y, z := l.Rotation.W, l.Rotation.V[0], l.Rotation.V[1], l.Rotation.V[2]
	norm := (float32(w*w) + float32(x*x)) + (float32(y*y) + float32(z*z))
	if norm < minNorm {
		norm = minNorm
	}
	k := 2 / norm
	x2, y2, z2 := x*k, y*k, z*k
	sx, sy, sz := l.Scale[0], l.Scale[1], l.Scale[2]
	if sx == 0 && sy == 0 && sz == 0 {
		sx, sy, sz = 1, 1, 1
	}
	xx, yy, zz := float32(x*x2), float32(y*y2), float32(z*z2)
	xy, xz, yz := float32(x*y2), float32(x*z2), float32(y*z2)
	wx, wy, wz := float32(w*x2), float32(w*y2), float32(w*z2)
	a0, a1, a2 = (1-(yy+zz))*sx, (xy-wz)*sy, (xz+wy)*sz
	b0, b1, b2 = (xy+wz)*sx, (1-(xx+zz))*sy, (yz-wx)*sz
	c0, c1, c2 = (xz-wy)*sx, (yz+wx)*sy, (1-(xx+yy))*sz
	return a0, a1, a2, b0, b1, b2, c0, c1, c2
}

// Compose sets m to parent·T·R·S. If that is not finite it sets m to parent
// and reports false. m may be parent.
//
// The assembly repeats these operations in this order, to give the same bits.
// Each float32 conversion stops the compiler from fusing a multiply and an add.
func (m *Matrix) Compose(parent *Matrix, l *Local) bool {
	a0, a1, a2, b0, b1, b2, c0, c1, c2 := l.basis()
	saved := *parent
	var poison float32 // NaN once any element is not finite
	for i := range saved {
		a, b, c := saved[i][0], saved[i][1], saved[i][2]
		// Adding zero mirrors the lanes that the assembly has no translation for.
		e0 := (float32(a*a0) + float32(b*b0)) + (float32(c*c0) + 0)
		e1 := (float32(a*a1) + float32(b*b1)) + (float32(c*c1) + 0)
		e2 := (float32(a*a2) + float32(b*b2)) + (float32(c*c2) + 0)
		e3 := (float32(a*l.Position[0]) + float32(b*l.Position[1])) + (float32(c*l.Position[2]) + saved[i][3])
		m[i][0], m[i][1], m[i][2], m[i][3] = e0, e1, e2, e3
		poison += (e0*0 + e1*0) + (e2*0 + e3*0)
	}
	if poison != 0 {
		*m = saved
		return false
	}
	return true
}

// Root is Compose under the identity, with less work. Only the sign of a zero may differ.
func (m *Matrix) Root(l *Local) bool {
	a0, a1, a2, b0, b1, b2, c0, c1, c2 := l.basis()
	x, y, z := l.Position[0], l.Position[1], l.Position[2]
	if sum := (a0 + a1 + a2 + x) + (b0 + b1 + b2 + y) + (c0 + c1 + c2 + z); sum*0 != 0 {
		return m.Compose(&Identity, l)
	}
	m[0][0], m[0][1], m[0][2], m[0][3] = a0, a1, a2, x
	m[1][0], m[1][1], m[1][2], m[1][3] = b0, b1, b2, y
	m[2][0], m[2][1], m[2][2], m[2][3] = c0, c1, c2, z
	return true
}

// FromMat4 drops the bottom row of m.
func FromMat4(m mgl32.Mat4) Matrix {
	return Matrix{{m[0], m[4], m[8], m[12]}, {m[1], m[5], m[9], m[13]}, {m[2], m[6], m[10], m[14]}}
}

// Mat4 converts to mathgl.
func (m *Matrix) Mat4() mgl32.Mat4 {
	return mgl32.Mat4{
		m[0][0], m[1][0], m[2][0], 0,
		m[0][1], m[1][1], m[2][1], 0,
		m[0][2], m[1][2], m[2][2], 0,
		m[0][3], m[1][3], m[2][3], 1,
	}
}

// Position returns where m takes the origin.
func (m *Matrix) Position() mgl32.Vec3 { return mgl32.Vec3{m[0][3], m[1][3], m[2][3]} }

// Vector returns m·v, ignoring translation.
func (m *Matrix) Vector(v mgl32.Vec3) mgl32.Vec3 {
	return mgl32.Vec3{
		m[0][0]*v[0] + m[0][1]*v[1] + m[0][2]*v[2],
		m[1][0]*v[0] + m[1][1]*v[1] + m[1][2]*v[2],
		m[2][0]*v[0] + m[2][1]*v[1] + m[2][2]*v[2],
	}
}

// Point returns where m takes p.
func (m *Matrix) Point(p mgl32.Vec3) mgl32.Vec3 { return m.Vector(p).Add(m.Position()) }

// Times returns m·other.
func (m *Matrix) Times(other *Matrix) (product Matrix) {
	for i := range m {
		a, b, c := m[i][0], m[i][1], m[i][2]
		for j := range 4 {
			product[i][j] = a*other[0][j] + b*other[1][j] + c*other[2][j]
		}
		product[i][3] += m[i][3]
	}
	return product
}

// Finite reports whether m holds no NaN and no infinity.
func (m *Matrix) Finite() bool {
	var poison float32
	for i := range m {
		poison += m[i][0]*0 + m[i][1]*0 + m[i][2]*0 + m[i][3]*0
	}
	return poison == 0
}

// Finite reports whether v holds no NaN and no infinity.
func Finite(v mgl32.Vec3) bool { return v[0]*0+v[1]*0+v[2]*0 == 0 }

// Unit returns q at unit length. As in [Matrix.Compose], the zero quaternion
// is the identity; so is one that is not finite, for which the bool is false.
func Unit(q mgl32.Quat) (mgl32.Quat, bool) {
	w, v := float64(q.W), wide(q.V)
	norm := w*w + v.Dot(v)
	if !(norm >= minNorm && norm <= math.MaxFloat32) {
		return mgl32.QuatIdent(), scalar.IsFinite(norm)
	}
	k := 1 / math.Sqrt(norm)
	return mgl32.Quat{W: float32(w * k), V: narrow(v.Mul(k))}, true
}

// Slerp turns from the unit quaternion a towards b at a steady rate, the short
// way round.
func Slerp(a, b mgl32.Quat, t float32) mgl32.Quat {
	cos, sign := float64(a.Dot(b)), 1.0
	if cos < 0 {
		cos, sign = -cos, -1
	}
	from, to := 1-float64(t), float64(t)
	if cos < 0.9995 {
		angle := math.Acos(cos)
		from, to = math.Sin(from*angle), math.Sin(to*angle)
	}
	q, _ := Unit(a.Scale(float32(from)).Add(b.Scale(float32(sign * to))))
	return q
}

// Lerp returns a at t = 0 and b at t = 1, exactly.
func Lerp(a, b mgl32.Vec3, t float32) mgl32.Vec3 {
	for i := range a {
		if a[i] != b[i] {
			a[i] = a[i]*(1-t) + b[i]*t
		}
	}
	return a
}

// ReadScale returns the scale that a Local's Scale field stands for.
func ReadScale(stored mgl32.Vec3) mgl32.Vec3 {
	if stored == (mgl32.Vec3{}) {
		return mgl32.Vec3{1, 1, 1}
	}
	return stored
}

// StoredScale returns scale, unless that is zero on all three axes and so would
// be read as 1. It then returns a scale too small to see.
func StoredScale(scale mgl32.Vec3) mgl32.Vec3 {
	if scale == (mgl32.Vec3{}) {
		return mgl32.Vec3{1e-10, 1e-10, 1e-10}
	}
	return scale
}
