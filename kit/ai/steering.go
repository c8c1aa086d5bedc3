package ai

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/internal/stock"
	"github.com/muster/muster/registry"
)

// Steering drives the Velocity of its entity's RigidBody, within the plane of
// that body's Lock if it has one. A number that is negative or NaN counts as zero.
type Steering struct {
	Behavior Behavior
	// Speed is the most it asks for, in world units per second. The
	// registered default is 1.
	Speed float32
	// Acceleration bounds the change of velocity per second. Zero is no bound.
	Acceleration float32
	// Radius is how far from the goal Arrive stops, how near a waypoint Patrol
	// has to come, and how far Flee runs, where zero means for ever.
	Radius float32
	// Planar ignores height and leaves the Y of the velocity to gravity.
	Planar bool
	// Point is the goal in world space, if Target is zero.
	Point mgl32.Vec3
	// Target is the entity whose world position is the goal. While it is
	// destroyed, inactive or at a NaN, the body comes to a stop.
	Target registry.Entity
}

// Behavior is what a [Steering] does about its goal.
type Behavior uint8

// The behaviours.
const (
	Idle   Behavior = iota // leaves the velocity alone
	Seek                   // heads for the goal at full speed
	Arrive                 // heads for the goal, and brakes to stop at Radius
	Flee                   // heads away from the goal while within Radius
	Patrol                 // follows the Route, and stops if there is none
)

var behaviors = stock.Enum[Behavior]{Kind: "behavior", Names: []string{"Idle", "Seek", "Arrive", "Flee", "Patrol"}}

// String returns the constant's name.
func (b Behavior) String() string { return behaviors.String(b) }

// MarshalText returns the constant's name, or an error if b is none of them.
func (b Behavior) MarshalText() ([]byte, error) { return behaviors.Marshal(b) }

// UnmarshalText reads a constant's name in any letter case.
func (b *Behavior) UnmarshalText(text []byte) error { return behaviors.Unmarshal(b, text) }

// Route is the path of a [Patrol].
type Route struct {
	// Waypoints are in world space, or in that of RelativeTo. One that holds a NaN is passed over.
	Waypoints []mgl32.Vec3
	// Once stops at the last waypoint. Otherwise the first one follows it.
	Once bool
	// Next is the index of the waypoint ahead. It is len(Waypoints) when a
	// Route that is walked Once has ended.
	Next int32
	// RelativeTo, unless it is zero, is the entity whose space the Waypoints are in, such
	// as a level or a ship. The patrol stops if that is destroyed.
	RelativeTo registry.Entity `prefab:"optional" save:"was=Frame"`
}
