package physics

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/internal/affine"
	"github.com/muster/muster/kit/internal/stock"
	"github.com/muster/muster/kit/internal/vec"
	"github.com/muster/muster/kit/physics/internal/collide"
	"github.com/muster/muster/kit/physics/internal/solids"
)

// Collider is a solid that follows its entity's world position, rotation and
// scale. With no [RigidBody] on the entity or an ancestor it is static, and a
// contact takes its friction and restitution from the other side. A collider
// whose place or size holds a NaN or a number beyond ±1e9 is ignored.
type Collider struct {
	Shape Shape
	// HalfExtents is half the size of a Box or an OrientedBox. The default is 0.5 each way.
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
	// OneWay stops only what comes from the entity's +Y side. It has no effect on
	// a Dynamic body.
	OneWay bool `prefab:"optional"`
	// AllContacts sends a [Contact] also where neither side is on a Dynamic body.
	AllContacts bool `prefab:"optional"`
	// DetectsTriggers makes a zone send [Trigger] events for other zones too.
	DetectsTriggers bool `prefab:"optional" save:"was=NoticesZones"`
}

// Shape is the form of a [Collider].
type Shape uint8

// The shapes.
const (
	Box         Shape = iota // axis-aligned; on a turned entity, the box around the turned one
	Sphere                   // grows with the largest scale
	Capsule                  // along the entity's Y axis
	Plane                    // endless, facing the entity's +Y; all behind it is solid
	OrientedBox              // a Box that turns with its entity
)

var shapes = stock.Enum[Shape]{Kind: "shape", Names: []string{"Box", "Sphere", "Capsule", "Plane", "OrientedBox"}}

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

// place sets s, which has no Shape yet, to c under the world matrix m, and reports
// whether it is usable. An OrientedBox keeps its axes in the arena.
func (c *Collider) place(s *solids.Solid, m *affine.Matrix, arena *solids.Arena) bool {
	x, y, z := column(m, 0), column(m, 1), column(m, 2)
	s.Layer, s.Mask, s.Zone, s.Curious = max(c.Layer, 1), layersIn(c.Mask), c.IsTrigger, c.AllContacts
	if c.IsTrigger {
		s.Curious = c.DetectsTriggers
	} else if c.OneWay {
		s.Up, _ = y.Unit()
	}
	s.Center = column(m, 3)
	if o := vec.Of(c.Offset); o != (vec.V{}) {
		s.Center = s.Center.Add(x.Scale(o.X)).Add(y.Scale(o.Y)).Add(z.Scale(o.Z))
	}
	switch c.Shape {
	case Box, OrientedBox:
		h := vec.Of(c.HalfExtents)
		edges := [3]vec.V{x.Scale(h.X), y.Scale(h.Y), z.Scale(h.Z)}
		s.Kind, s.Extent = collide.Box, edges[0].Abs().Add(edges[1].Abs()).Add(edges[2].Abs())
		if c.Shape == OrientedBox {
			orient(&s.Shape, x, y, &edges, arena)
		}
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
			normal = normal.Negated()
		}
		s.Kind, s.Extent = collide.Plane, normal
	default:
		return false
	}
	return s.Center.Usable() && s.Extent.Usable() && vec.Usable(s.Radius)
}

// orient turns a Box to an entity's X and Y axes, unless those are flattened. Under
// shear it becomes the box around the sheared one.
func orient(s *collide.Shape, x, y vec.V, edges *[3]vec.V, arena *solids.Arena) {
	right, _ := x.Unit()
	back, area := x.Cross(y).Unit()
	if area == 0 {
		return
	}
	half := func(axis vec.V) float32 {
		return vec.Abs(axis.Dot(edges[0])) + vec.Abs(axis.Dot(edges[1])) + vec.Abs(axis.Dot(edges[2]))
	}
	up := back.Cross(right)
	s.Kind, s.Extent = collide.Oriented, vec.V{X: half(right), Y: half(up), Z: half(back)}
	s.Hull = arena.Keep(collide.Hull{Axes: [3]vec.V{right, up, back}})
}

func column(m *affine.Matrix, i int) vec.V { return vec.V{X: m[0][i], Y: m[1][i], Z: m[2][i]} }

// Immovable is a promise that an entity's [Collider] stays as it is and where it is,
// so that a step need not check. It is worth making where there are thousands. A
// [RigidBody] beside it counts as Static.
//
// Adding, removing, destroying, disabling and switching off are all noticed at once.
// Any other change, such as a new Collider in place of the old, is noticed only after some
// steps, and not at the same step in a replay. To make one, remove Immovable for a step.
type Immovable struct{}
