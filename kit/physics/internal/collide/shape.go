// Package collide is the geometry under kit/physics: shapes in world space,
// tests between them, rays, and a tree of bounding boxes. It knows nothing of
// entities. Every number given to it must be within vec.Limit.
package collide

import (
	"github.com/muster/muster/kit/internal/scalar"
	"github.com/muster/muster/kit/internal/vec"
)

// Kind says how to read a Shape. Touch relies on the order.
type Kind uint8

// The kinds of Shape.
const (
	Plane Kind = iota // everything behind the plane through Center; Extent is its unit normal
	Box               // axis-aligned; Extent is the half size
	Round             // within Radius of the segment Center±Extent: a capsule, or a sphere
)

// A Shape is a solid in world space.
type Shape struct {
	Center vec.V
	Extent vec.V
	Radius float32
	Kind   Kind
}

// Bounds is an axis-aligned box.
type Bounds struct{ Min, Max vec.V }

// Bounds returns the box around s, which must not be a Plane.
func (s *Shape) Bounds() Bounds {
	half := s.Extent.Abs().Add(vec.Splat(s.Radius))
	return Bounds{s.Center.Sub(half), s.Center.Add(half)}
}

// Overlaps reports whether a and b share a point.
func (a *Bounds) Overlaps(b *Bounds) bool {
	return a.Min.X <= b.Max.X && b.Min.X <= a.Max.X &&
		a.Min.Z <= b.Max.Z && b.Min.Z <= a.Max.Z &&
		a.Min.Y <= b.Max.Y && b.Min.Y <= a.Max.Y
}

func (a *Bounds) grow(b *Bounds) { a.Min, a.Max = a.Min.Min(b.Min), a.Max.Max(b.Max) }

func (a *Bounds) girth() float32 { return a.Max.Sub(a.Min).Dot(vec.Splat(1)) }

var axes = [3]vec.V{{X: 1}, {Y: 1}, {Z: 1}}

// inBox returns the point nearest p in the box ±half.
func inBox(p, half vec.V) vec.V { return p.Max(half.Scale(-1)).Min(half) }

// along returns the t in [-1, 1] that brings t·half nearest to p.
func along(p, half vec.V) float32 {
	if l := half.Dot(half); l > 0 {
		return scalar.Clamp(p.Dot(half)/l, -1, 1)
	}
	return 0
}

// Grown returns s with its surface moved out by margin.
func (s *Shape) Grown(margin float32) Shape {
	g := *s
	switch s.Kind {
	case Plane:
		g.Center = g.Center.Add(g.Extent.Scale(margin))
	case Box:
		g.Extent = g.Extent.Add(vec.Splat(margin))
	case Round:
		g.Radius += margin
	}
	return g
}
