package physics

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/internal/vec"
	"github.com/muster/muster/registry"
)

// Character makes a body move as a player expects. It slides along walls, keeps its
// speed on slopes and stands still on them, climbs steps, stays on the ground going
// down, and rides platforms. The game writes the Velocity of its [RigidBody], which
// counts as Dynamic unless it is Static, and has no friction, bounce or damping.
//
// Up is against [Gravity]. With none, as in a game seen from above, everything is a
// wall. Adding a Character adds a Transform and a RigidBody where they are missing.
type Character struct {
	// MaxSlope is the steepest ground, in degrees below 90. Zero means 50, the default.
	MaxSlope float32
	// StepHeight is the highest ledge that it walks onto, or down from without falling.
	StepHeight float32
	// DropThrough lets it fall through the one-way solid that it stands on. The next
	// step clears it.
	DropThrough bool

	// Grounded says whether it stood on something at the end of the latest step.
	// Ground is the entity with that collider or tile layer, and GroundNormal points
	// out of it. Each step sets all three.
	Grounded     bool
	Ground       registry.Entity
	GroundNormal mgl32.Vec3
	// WallNormal points out of a wall that it touches, and is zero if there is none.
	WallNormal mgl32.Vec3
}

const defaultSlope = 50

// flattest returns the least that the normal of walkable ground points up.
func (c *Character) flattest() float32 {
	degrees := min(vec.Size(c.MaxSlope), 89)
	if degrees == 0 {
		degrees = defaultSlope
	}
	return float32(math.Cos(float64(degrees)*math.Pi/180)) - 1e-4
}
