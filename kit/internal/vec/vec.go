// Package vec is three-dimensional arithmetic for the kit's inner loops. The
// compiler keeps a struct in registers but an array, such as mgl32.Vec3, in
// memory.
package vec

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/internal/scalar"
)

// Limit bounds the numbers that the kit computes with: a product of four of
// them, as in the squared length of a cross product, still fits a float32.
const Limit = 1e9

// V is a point or a direction.
type V struct{ X, Y, Z float32 }

// Of converts from mathgl.
func Of(a mgl32.Vec3) V { return V{a[0], a[1], a[2]} }

// Column returns the first three rows of m's column i: an axis for 0 to 2, and
// the position for 3.
func Column(m *mgl32.Mat4, i int) V { return V{m[4*i], m[4*i+1], m[4*i+2]} }

// Splat returns s on every axis.
func Splat(s float32) V { return V{s, s, s} }

// Vec3 converts to mathgl.
func (a V) Vec3() mgl32.Vec3 { return mgl32.Vec3{a.X, a.Y, a.Z} }

// Store is Vec3 for inner loops. An array that is built and then copied stalls the processor.
func (a V) Store(to *mgl32.Vec3) { to[0], to[1], to[2] = a.X, a.Y, a.Z }

// Add returns a+b.
func (a V) Add(b V) V { return V{a.X + b.X, a.Y + b.Y, a.Z + b.Z} }

// Sub returns a-b.
func (a V) Sub(b V) V { return V{a.X - b.X, a.Y - b.Y, a.Z - b.Z} }

// Negated returns -a, with no negative zero in it.
func (a V) Negated() V { return V{}.Sub(a) }

// Scale returns a·s.
func (a V) Scale(s float32) V { return V{a.X * s, a.Y * s, a.Z * s} }

// Mul multiplies axis by axis.
func (a V) Mul(b V) V { return V{a.X * b.X, a.Y * b.Y, a.Z * b.Z} }

// Dot returns the dot product.
func (a V) Dot(b V) float32 { return a.X*b.X + a.Y*b.Y + a.Z*b.Z }

// Cross returns the cross product.
func (a V) Cross(b V) V { return V{a.Y*b.Z - a.Z*b.Y, a.Z*b.X - a.X*b.Z, a.X*b.Y - a.Y*b.X} }

// Len returns the length.
func (a V) Len() float32 { return Sqrt(a.Dot(a)) }

// Unit returns a's direction and length, or zeros if it has no direction.
func (a V) Unit() (V, float32) {
	if l := a.Len(); l > 1e-18 && l <= math.MaxFloat32 {
		return V{a.X / l, a.Y / l, a.Z / l}, l
	}
	return V{}, 0
}

// Abs drops the sign on each axis.
func (a V) Abs() V { return V{Abs(a.X), Abs(a.Y), Abs(a.Z)} }

// Min returns the smaller on each axis.
func (a V) Min(b V) V { return V{min(a.X, b.X), min(a.Y, b.Y), min(a.Z, b.Z)} }

// Max returns the larger on each axis.
func (a V) Max(b V) V { return V{max(a.X, b.X), max(a.Y, b.Y), max(a.Z, b.Z)} }

// Largest returns the largest of the three coordinates.
func (a V) Largest() float32 { return max(a.X, a.Y, a.Z) }

// Before orders points by X, then Z, then Y.
func (a V) Before(b V) bool {
	if a.X != b.X {
		return a.X < b.X
	}
	return a.Z < b.Z || a.Z == b.Z && a.Y < b.Y
}

// Usable reports whether every coordinate is a number within ±Limit.
func (a V) Usable() bool { return Usable(a.X) && Usable(a.Y) && Usable(a.Z) }

// Usable reports whether s is a number within ±Limit.
func Usable(s float32) bool { return s*s <= Limit*Limit }

// Size returns s held within 0 to Limit, and 0 for a NaN.
func Size(s float32) float32 { return scalar.UpTo(s, Limit) }

// Abs drops the sign.
func Abs(s float32) float32 { return math.Float32frombits(math.Float32bits(s) &^ (1 << 31)) }

// Sqrt returns the square root.
func Sqrt(s float32) float32 { return float32(math.Sqrt(float64(s))) }
