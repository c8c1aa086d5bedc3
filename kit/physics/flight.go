package physics

import (
	"math"

	"github.com/muster/muster/kit/internal/vec"
)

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

// fly returns the velocity after dt of a body that meets nothing, and its move.
func (f *flight) fly(v, gravity vec.V, damping, dt float32) (velocity, move vec.V) {
	if damping != f.damping || f.reach == 0 {
		f.prepare(damping, dt)
	}
	if velocity = v.Scale(f.keep).Add(gravity.Scale(f.reach)); !velocity.Usable() {
		return vec.V{}, vec.V{}
	}
	return velocity, v.Scale(f.reach).Add(gravity.Scale(f.drop))
}
