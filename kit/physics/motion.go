package physics

import (
	"github.com/muster/muster/kit/internal/affine"
	"github.com/muster/muster/kit/internal/vec"
	"github.com/muster/muster/kit/physics/internal/collide"
)

// A motion is what a body does in one step.
//
//	its solids begin here     the World has it here      they end here
//	          ├───── moved ─────►├─────── shift ─────────►│
//	          ├───────────────── move ───────────────────►│
//
// Its Transform gets the shift, less the carry that its parent's Transform brings.
type motion struct {
	course
	velocity vec.V
	// move takes the body's solids from where they begin the step to where they end.
	// It starts as the sum of the four parts below, and contacts then change it.
	move  vec.V
	carry vec.V // This is the move of its carrier.
	ride  vec.V // This is what a platform under it adds.
	moved vec.V // The game has moved a Kinematic body, or its carrier, by this since the last step.

	free   vec.V   // It is 1 on each axis that is not locked.
	size   float32 // This is half the thickness of its thinnest solid, or 0 if it has none.
	actor  int32   // This is its place in the lane that solves it.
	pose   int32   // This is 1 more than its place in the memory's Poses, if it has moved since.
	ridden bool    // Something stood on it in the last step.
}

// A course is what a body's own fields make of a step, if it meets nothing.
type course struct {
	launch        vec.V // This is the velocity before the step.
	arrival       vec.V // This is the velocity after it.
	flown         vec.V
	give          vec.V // This is the inverse of the mass on each free axis.
	gravityFactor float32
	dynamic       bool
}

// shift returns how far the step moves the body from where the World had it.
func (m *motion) shift() vec.V { return m.move.Sub(m.moved) }

// wish returns the move that the body would make if it met nothing.
func (m *motion) wish() vec.V { return m.flown.Add(m.carry).Add(m.ride).Add(m.moved) }

// reach returns the moves for which the body's surroundings are first looked up.
func (m *motion) reach() collide.Bounds { return collide.Span(vec.V{}, m.wish(), m.size/8) }

// thickness returns the least of a shape's half sizes that are on a free axis and not flat.
func thickness(half, free vec.V) float32 {
	least := float32(vec.Limit)
	for _, h := range half.Mul(free).Vec3() {
		if h > 0 && h < least {
			least = h
		}
	}
	if least == vec.Limit {
		return 1e-3
	}
	return least
}

// slopBetween returns how far a body of some size may sink into another before that
// counts. It has to be more than the rounding of their positions.
func slopBetween(size float32, a, b vec.V) float32 {
	a, b = a.Abs(), b.Abs()
	slop := size/500 + (a.X+a.Y+a.Z+b.X+b.Y+b.Z)*1.5e-7
	if slop > size/2 {
		return size / 2
	}
	return slop
}

// planMotions works out what each body would do if it met nothing.
func (s *stepper) planMotions(remembered *memory) {
	s.motions, s.sleep.motions = s.sleep.motions, s.motions
	s.motions = affine.Resize(s.motions, len(s.bodies))
	s.motions[0] = motion{}
	var air flight
	for id := 1; id < len(s.bodies); id++ {
		s.planMotion(&s.motions[id], &s.bodies[id], &air)
	}
	for _, id := range s.carried {
		m, carrier := &s.motions[id], &s.motions[s.bodies[id].carrier]
		if m.carry = carrier.carry.Add(carrier.flown); carrier.dynamic { // It is more likely to stand than to fall.
			m.carry = carrier.carry.Add(carrier.launch.Scale(s.dt))
		}
		m.move = m.wish()
	}
	if remembered != nil {
		s.replayMoves(remembered)
		s.seatRiders(remembered)
	}
}

func (s *stepper) planMotion(m *motion, b *body, air *flight) {
	r := b.rigid
	*m = motion{}
	m.free = collide.AllWays
	switch r.Lock {
	case XY:
		m.free.Z = 0
	case XZ:
		m.free.Y = 0
	case YZ:
		m.free.X = 0
	}
	for id := b.solid; id != 0; id = s.solids[id].Next {
		if solid := &s.solids[id]; !solid.Zone {
			if size := thickness(solid.HalfSize(), m.free); m.size == 0 || size < m.size {
				m.size = size
			}
		}
	}
	if b.local == nil {
		return
	}
	if b.character != nil && m.size == 0 {
		b.character.forget()
	}
	if v := vec.Of(r.Velocity); v.Usable() {
		m.launch = v.Mul(m.free).Add(vec.V{}) // Adding zero turns -0 into 0.
	}
	if m.dynamic = r.Type == Dynamic || b.character != nil; !m.dynamic {
		m.arrival, m.flown = m.launch, m.launch.Scale(s.dt)
	} else {
		if m.give = m.free; r.Mass > 0 {
			m.give = m.free.Scale(1 / max(vec.Size(r.Mass), 1/vec.Limit))
		}
		if vec.Usable(r.GravityFactor) {
			m.gravityFactor = r.GravityFactor
		}
		damping := vec.Size(r.LinearDamping)
		if b.character != nil {
			damping = 0
		}
		m.arrival, m.flown = air.fly(m.launch, s.gravity.Mul(m.free).Scale(m.gravityFactor), damping, s.dt)
	}
	if !m.flown.Usable() {
		m.flown = vec.V{}
	}
	if m.dynamic && m.size > 0 && len(s.grids) > 0 {
		s.restrain(m, b)
	}
	m.velocity, m.move = m.arrival, m.flown
}

// mostCells bounds the cells that a body's move adds to those that it must look at.
const mostCells = 1 << 16

// restrain shortens a move whose box would take in too much of a tile layer.
func (s *stepper) restrain(m *motion, b *body) {
	for i := range s.grids {
		g := &s.grids[i]
		for id := b.solid; id != 0 && m.flown.Len() > 8*g.Cell(); id = s.solids[id].Next {
			bounds := s.solids[id].Bounds()
			for most := mostCells + 2*g.Count(&bounds); ; m.flown = m.flown.Scale(0.5) {
				moves := collide.Span(vec.V{}, m.flown, 0)
				if room := bounds.Plus(&moves); g.Count(&room) <= most {
					break
				}
			}
		}
	}
}
