package physics

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/internal/stock"
)

// RigidBody makes an entity with a Transform move. Its shape is its own
// [Collider] and those of its descendants that have no nearer RigidBody. The
// defaults below are the registered ones; the zero value is Static.
type RigidBody struct {
	// Type is Dynamic by default.
	Type BodyType
	// Mass is 1 by default, and counts as 1 unless it is above zero.
	Mass float32
	// Friction is 0.5 by default. A contact uses the geometric mean of the two.
	Friction float32
	// Restitution is the share of its speed that a bounce keeps, from 0 to 1,
	// and 0.1 by default. A contact uses the larger of the two.
	Restitution float32
	// LinearDamping slows a Dynamic body by the factor exp(-LinearDamping)
	// each second. The default is 0.1.
	LinearDamping float32
	// GravityFactor multiplies [Gravity]. The default is 1.
	GravityFactor float32
	// Velocity is in world units per second. A step sets it to zero if it
	// holds a NaN or a number beyond ±1e9.
	Velocity mgl32.Vec3
	// Lock keeps the body in one plane of the world, as a 2D game needs: neither
	// its Velocity, gravity nor a contact moves it along the third axis.
	Lock Lock `prefab:"optional"`
}

// A Lock is the plane that a [RigidBody] stays in.
type Lock uint8

// The locks.
const (
	Unlocked Lock = iota
	XY
	XZ
	YZ
)

var locks = stock.Enum[Lock]{Kind: "lock", Names: []string{"Unlocked", "XY", "XZ", "YZ"}}

// String returns the constant's name.
func (l Lock) String() string { return locks.String(l) }

// MarshalText returns the constant's name, or an error if l is none of them.
func (l Lock) MarshalText() ([]byte, error) { return locks.Marshal(l) }

// UnmarshalText reads a constant's name in any letter case.
func (l *Lock) UnmarshalText(text []byte) error { return locks.Unmarshal(l, text) }

// moves reports whether r, which may be nil, is of a type that a step moves.
func (r *RigidBody) moves() bool { return r != nil && (r.Type == Dynamic || r.Type == Kinematic) }

// BodyType says what moves a [RigidBody].
type BodyType uint8

// The types of body.
const (
	Static    BodyType = iota // nothing: its Velocity is ignored
	Kinematic                 // its Velocity alone; it pushes Dynamic bodies aside
	Dynamic                   // its Velocity, gravity, damping and contacts
)

var bodyTypes = stock.Enum[BodyType]{Kind: "body type", Names: []string{"Static", "Kinematic", "Dynamic"}}

// String returns the constant's name.
func (t BodyType) String() string { return bodyTypes.String(t) }

// MarshalText returns the constant's name, or an error if t is none of them.
func (t BodyType) MarshalText() ([]byte, error) { return bodyTypes.Marshal(t) }

// UnmarshalText reads a constant's name in any letter case.
func (t *BodyType) UnmarshalText(text []byte) error { return bodyTypes.Unmarshal(t, text) }

// Gravity is the resource that accelerates Dynamic bodies. A World without
// one, or with one that is not finite, uses 0, -9.81, 0.
type Gravity mgl32.Vec3
