package physics

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/internal/stock"
	"github.com/muster/muster/kit/internal/vec"
	"github.com/muster/muster/kit/physics/internal/collide"
)

// Collider is a solid that follows its entity's world position, rotation and
// scale. With no [RigidBody] on the entity or an ancestor it is static, and a
// contact takes its friction and restitution from the other side. A collider
// whose place or size holds a NaN or a number beyond ±1e9 is ignored.
type Collider struct {
	Shape Shape
	// HalfExtents is half the size of a Box. The default is 0.5 each way.
	HalfExtents mgl32.Vec3
	// Radius is that of a Sphere or Capsule. The default is 0.5.
	Radius float32
	// Height is the length of a Capsule between its two caps. The default is 1.
	Height float32
	// Offset is the centre, in the entity's space.
	Offset mgl32.Vec3
	// IsTrigger makes a zone that stops nothing and sends [Trigger] events.
	IsTrigger bool
	// Layer has a bit for each layer the collider is on, and Mask for each
	// that it meets. Two colliders meet if each one's Mask has a bit of the
	// other's Layer. A zero Layer means 1, and a zero Mask every layer.
	Layer, Mask uint32
}

// Shape is the form of a [Collider].
type Shape uint8

// The shapes.
const (
	Box     Shape = iota // axis-aligned; on a turned entity, the box around the turned one
	Sphere               // grows with the largest scale
	Capsule              // along the entity's Y axis
	Plane                // endless, facing the entity's +Y; all behind it is solid
)

var shapes = stock.Enum[Shape]{Kind: "shape", Names: []string{"Box", "Sphere", "Capsule", "Plane"}}

// String returns the constant's name.
func (s Shape) String() string { return shapes.String(s) }

// MarshalText returns the constant's name, or an error if s is none of them.
func (s Shape) MarshalText() ([]byte, error) { return shapes.Marshal(s) }

// UnmarshalText reads a constant's name in any letter case.
func (s *Shape) UnmarshalText(text []byte) error { return shapes.Unmarshal(s, text) }

// layersIn reads a mask, in which zero stands for every layer.
func layersIn(mask uint32) uint32 {
	if mask == 0 {
		return ^mask
	}
	return mask
}

func (c *Collider) filter(seeks bool) collide.Filter {
	return collide.Filter{Layer: max(c.Layer, 1), Mask: layersIn(c.Mask), Seeks: seeks}
}

// place sets s to c under the world matrix m, and reports whether it is usable.
func (c *Collider) place(s *collide.Shape, m *mgl32.Mat4) bool {
	x, y, z := vec.Column(m, 0), vec.Column(m, 1), vec.Column(m, 2)
	*s = collide.Shape{Center: vec.Column(m, 3)}
	if o := vec.Of(c.Offset); o != (vec.V{}) {
		s.Center = s.Center.Add(x.Scale(o.X)).Add(y.Scale(o.Y)).Add(z.Scale(o.Z))
	}
	switch c.Shape {
	case Box:
		h := vec.Of(c.HalfExtents)
		s.Kind, s.Extent = collide.Box, x.Scale(h.X).Abs().Add(y.Scale(h.Y).Abs()).Add(z.Scale(h.Z).Abs())
	case Sphere:
		s.Kind, s.Radius = collide.Round, vec.Abs(c.Radius)*vec.Sqrt(max(x.Dot(x), y.Dot(y), z.Dot(z)))
	case Capsule:
		s.Kind, s.Radius = collide.Round, vec.Abs(c.Radius)*vec.Sqrt(max(x.Dot(x), z.Dot(z)))
		s.Extent = y.Scale(c.Height / 2)
	case Plane:
		normal, area := z.Cross(x).Unit()
		if area == 0 {
			return false
		}
		if normal.Dot(y) < 0 { // mirrored
			normal = vec.V{}.Sub(normal)
		}
		s.Kind, s.Extent = collide.Plane, normal
	default:
		return false
	}
	return s.Center.Usable() && s.Extent.Usable() && vec.Usable(s.Radius)
}
