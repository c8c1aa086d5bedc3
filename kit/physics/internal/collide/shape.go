// Package collide is the geometry under kit/physics: shapes in world space, the
// gaps between them, sweeps, rays, and a tree of bounding boxes. It knows nothing
// of entities. Every number given to it must be within vec.Limit.
package collide

import (
	"slices"

	"github.com/muster/muster/kit/internal/scalar"
	"github.com/muster/muster/kit/internal/vec"
)

// Far is further than any two shapes can be apart.
const Far = 8 * vec.Limit

// Kind says how to read a Shape. Separate relies on the order.
type Kind uint8

// The kinds of Shape.
const (
	Plane    Kind = iota // everything behind the plane through Center; Extent is its unit normal
	Prism                // the polygon Hull.Points, endless along the unit vector Extent
	Oriented             // a box along Hull.Axes; Extent is the half size
	Box                  // axis-aligned; Extent is the half size
	Round                // within Radius of the segment Center±Extent: a capsule, or a sphere
)

// A Shape is a solid in world space.
type Shape struct {
	Center vec.V
	Extent vec.V
	Radius float32
	Kind   Kind
	Hull   *Hull // It is nil unless the Kind needs it.
}

// A Hull is the part of a Shape that few kinds have.
type Hull struct {
	Axes   [3]vec.V // They have unit length, and are at right angles.
	Points []vec.V  // They are convex, in order, and relative to the Center.
}

// Moved returns a copy of s, shifted by an offset. It is inlined, so the copy is on the stack.
func (s *Shape) Moved(offset vec.V) *Shape {
	moved := *s
	moved.Center = s.Center.Add(offset)
	return &moved
}

// Same reports whether s and t are the same solid in the same place.
func (s *Shape) Same(t *Shape) bool {
	return s.Center == t.Center && s.Extent == t.Extent && s.Radius == t.Radius && s.Kind == t.Kind &&
		(s.Hull == nil || s.Hull.Axes == t.Hull.Axes && slices.Equal(s.Hull.Points, t.Hull.Points))
}

// Reach returns how far s extends from its Center along the unit vector n.
func (s *Shape) Reach(n vec.V) float32 {
	switch s.Kind {
	case Box:
		return s.Extent.Dot(n.Abs())
	case Round:
		return vec.Abs(s.Extent.Dot(n)) + s.Radius
	case Oriented:
		return s.Extent.Dot(s.toLocal(n).Abs())
	case Prism:
		if vec.Abs(n.Dot(s.Extent)) < 1e-3 {
			most := float32(-Far)
			for _, p := range s.Hull.Points {
				most = max(most, p.Dot(n))
			}
			return most
		}
	case Plane:
		if n.Dot(s.Extent) > 1-1e-6 {
			return 0
		}
	}
	return Far
}

// HalfSize returns half the size of the axis-aligned box around s.
func (s *Shape) HalfSize() vec.V {
	switch s.Kind {
	case Box, Round:
		return s.Extent.Abs().Add(vec.Splat(s.Radius))
	case Oriented:
		a := &s.Hull.Axes
		return a[0].Abs().Scale(s.Extent.X).Add(a[1].Abs().Scale(s.Extent.Y)).Add(a[2].Abs().Scale(s.Extent.Z))
	}
	return vec.Splat(Far)
}

// Bounds returns an axis-aligned box around s.
func (s *Shape) Bounds() Bounds {
	half := s.HalfSize()
	return Bounds{s.Center.Sub(half), s.Center.Add(half)}
}

// axes returns the directions of a Box or an Oriented one.
func (s *Shape) axes() *[3]vec.V {
	if s.Kind == Oriented {
		return &s.Hull.Axes
	}
	return &axes
}

func (s *Shape) toLocal(v vec.V) vec.V {
	if s.Kind != Oriented {
		return v
	}
	a := &s.Hull.Axes
	return vec.V{X: v.Dot(a[0]), Y: v.Dot(a[1]), Z: v.Dot(a[2])}
}

func (s *Shape) toWorld(v vec.V) vec.V {
	if s.Kind != Oriented {
		return v
	}
	a := &s.Hull.Axes
	return a[0].Scale(v.X).Add(a[1].Scale(v.Y)).Add(a[2].Scale(v.Z))
}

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

// AppendFaces appends the outward normals of a Prism or an Oriented box.
func (s *Shape) AppendFaces(normals []vec.V) []vec.V {
	switch s.Kind {
	case Oriented:
		for _, axis := range s.Hull.Axes {
			normals = append(normals, axis, axis.Negated())
		}
	case Prism:
		for i := range s.Hull.Points {
			normals = append(normals, s.face(i))
		}
	}
	return normals
}

// face returns the outward normal of the edge of a Prism that starts at its i'th point.
func (s *Shape) face(i int) vec.V {
	points := s.Hull.Points
	n, _ := points[(i+1)%len(points)].Sub(points[i]).Cross(s.Extent).Unit()
	if n.Dot(points[i]) < 0 {
		return n.Negated()
	}
	return n
}
