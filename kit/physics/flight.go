package physics

import (
	"math"

	"github.com/muster/muster/kit/internal/vec"
)

// restingBody returns r's surface on a body that nothing moves.
func restingBody(r *RigidBody) body {
	return body{friction: vec.Size(r.Friction), restitution: min(vec.Size(r.Restitution), 1)}
}

// A flight solves v' = g - damping·v exactly over one step, so that a path
// does not depend on the frame rate:
//
//	velocity = v·keep + g·reach
//	move     = v·reach + g·drop
//
// It keeps the factors for the latest damping, which neighbours tend to share.
type flight struct {
	damping           float32
	keep, reach, drop float32
}

func (f *flight) prepare(damping, dt float32) {
	d, t := float64(damping), float64(dt)
	reach, drop := t*(1-d*t/2), t*t/2
	if d*t > 1e-6 {
		reach = -math.Expm1(-d*t) / d
		drop = (t - reach) / d
	}
	*f = flight{damping, float32(math.Exp(-d * t)), float32(reach), float32(drop)}
}

// fly sets b going as the Kinematic or Dynamic r, and returns how far it moves
// in dt if it meets nothing.
func (f *flight) fly(b *body, r *RigidBody, gravity vec.V, dt float32) vec.V {
	v := vec.Of(r.Velocity)
	if !v.Usable() {
		v = vec.V{}
	}
	if r.Type == Kinematic {
		b.velocity = v
		return v.Scale(dt)
	}
	if b.invMass = 1; r.Mass > 0 {
		b.invMass = 1 / max(vec.Size(r.Mass), 1/vec.Limit)
	}
	if vec.Usable(r.GravityFactor) {
		b.gravityFactor = r.GravityFactor
	}
	if damping := vec.Size(r.LinearDamping); damping != f.damping || f.reach == 0 {
		f.prepare(damping, dt)
	}
	g := gravity.Scale(b.gravityFactor)
	if b.velocity = v.Scale(f.keep).Add(g.Scale(f.reach)); !b.velocity.Usable() {
		b.velocity, b.gravityFactor = vec.V{}, 0
		return vec.V{}
	}
	return v.Scale(f.reach).Add(g.Scale(f.drop))
}
