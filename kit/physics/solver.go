package physics

import (
	"cmp"
	"slices"

	"github.com/muster/muster/kit/internal/vec"
)

const (
	// scenery is the body of every collider that has no RigidBody.
	scenery = 0
	// passes is how often the solver goes over the contacts, for positions
	// and again for velocities.
	passes = 6
	// upright is the cosine of the steepest contact that counts as a support.
	upright = 0.7
)

// A body is what the solver knows of a RigidBody, after its free flight.
type body struct {
	velocity      vec.V
	invMass       float32 // 0 if contacts do not move it
	pushed        vec.V   // by contacts, in this step
	gravityFactor float32
	friction      float32
	restitution   float32
	supported     bool // rests, through any number of others, on what cannot move
}

type contact struct {
	a, b     int32
	normal   vec.V   // from a to b
	depth    float32 // after free flight; negative across a gap
	bounce   float32 // the speed at which they should part
	friction float32
	impulse  float32
	drag     vec.V // the impulse of friction on b
	touching bool
}

// A meeting is the part of a contact that the passes do not read.
type meeting struct {
	a, b  int32 // solids
	point vec.V
}

// A support is a contact with one body above the other.
type support struct {
	height  float32
	contact int32
}

// A solver moves overlapping bodies apart and then corrects their velocities,
// each by passes over the contacts. Doing the two separately means that an
// overlap never turns into speed.
type solver struct {
	gravity  vec.V
	dt       float32
	bodies   []body
	contacts []contact
	meetings []meeting // beside contacts
	supports []support
}

func (s *solver) begin(gravity vec.V, dt float32) {
	s.gravity, s.dt = gravity, dt
	s.bodies = append(s.bodies[:0], body{})
	s.contacts, s.meetings = s.contacts[:0], s.meetings[:0]
}

func (s *solver) solve() {
	for i := range s.contacts {
		s.prepare(&s.contacts[i])
	}
	for range passes {
		for i := range s.contacts {
			s.separate(&s.contacts[i])
		}
	}
	for range passes {
		for i := range s.contacts {
			if c := &s.contacts[i]; c.touching {
				s.exchange(c)
			}
		}
	}
	// Friction acted all through the step, so it shortens the move too.
	// Without this a body would creep down a slope that ought to hold it.
	for i := range s.contacts {
		if c := &s.contacts[i]; c.touching && c.bounce == 0 {
			a, b := &s.bodies[c.a], &s.bodies[c.b]
			a.pushed = a.pushed.Sub(c.drag.Scale(a.invMass * s.dt / 2))
			b.pushed = b.pushed.Add(c.drag.Scale(b.invMass * s.dt / 2))
		}
	}
	s.settleStacks()
}

func (s *solver) prepare(c *contact) {
	a, b := &s.bodies[c.a], &s.bodies[c.b]
	switch {
	case c.a == scenery:
		c.friction = b.friction
	case c.b == scenery:
		c.friction = a.friction
	default:
		c.friction = vec.Sqrt(a.friction * b.friction)
	}
	c.touching = c.depth >= 0
	closing := a.velocity.Sub(b.velocity).Dot(c.normal)
	if closing <= 0 || !c.touching {
		return
	}
	// Take off the speed gained since the surfaces met, or a bounce would
	// gain energy. What is left of a resting body's is nothing.
	pull := s.gravity.Dot(c.normal) * (a.gravityFactor - b.gravityFactor)
	squared := closing*closing - 2*pull*min(c.depth, closing*s.dt)
	if bounce := max(a.restitution, b.restitution) * vec.Sqrt(max(squared, 0)); bounce > pull*s.dt && vec.Usable(bounce) {
		c.bounce = bounce
	}
}

// overlap returns c's depth after the pushes so far.
func (c *contact) overlap(a, b *body) float32 { return c.depth - b.pushed.Sub(a.pushed).Dot(c.normal) }

// shortfall returns how much faster a and b have to part.
func (c *contact) shortfall(a, b *body) float32 {
	return c.bounce - b.velocity.Sub(a.velocity).Dot(c.normal)
}

func (s *solver) separate(c *contact) {
	a, b := &s.bodies[c.a], &s.bodies[c.b]
	if depth := c.overlap(a, b); depth >= 0 {
		c.touching = true
		push := depth / (a.invMass + b.invMass)
		a.pushed = a.pushed.Sub(c.normal.Scale(push * a.invMass))
		b.pushed = b.pushed.Add(c.normal.Scale(push * b.invMass))
	}
}

// exchange passes momentum across c. Its totals are what is bounded: the
// impulse never pulls, and the drag stays within friction times the impulse.
func (s *solver) exchange(c *contact) {
	a, b := &s.bodies[c.a], &s.bodies[c.b]
	mass := 1 / (a.invMass + b.invMass)
	relative := b.velocity.Sub(a.velocity)
	parting := relative.Dot(c.normal)
	impulse := max(c.impulse+(c.bounce-parting)*mass, 0)

	// Lengths are taken as speeds, whose squares cannot overflow.
	slip := c.drag.Scale(a.invMass + b.invMass).Sub(relative.Sub(c.normal.Scale(parting)))
	drag := slip.Scale(mass)
	if grip := c.friction * impulse * (a.invMass + b.invMass); slip.Dot(slip) > grip*grip {
		drag = drag.Scale(grip / slip.Len())
	}
	change := c.normal.Scale(impulse - c.impulse).Add(drag.Sub(c.drag))
	c.impulse, c.drag = impulse, drag
	a.velocity = a.velocity.Sub(change.Scale(a.invMass))
	b.velocity = b.velocity.Add(change.Scale(b.invMass))
}

// settleStacks finishes what the passes leave in a tall or top-heavy stack. It
// goes up from the ground, and holds each body still for the ones it carries.
func (s *solver) settleStacks() {
	up, strength := s.gravity.Scale(-1).Unit()
	if strength == 0 {
		return
	}
	s.supports = s.supports[:0]
	for i := range s.contacts {
		c := &s.contacts[i]
		switch {
		case vec.Abs(c.normal.Dot(up)) < upright:
		case s.bodies[c.a].invMass == 0 || s.bodies[c.b].invMass == 0:
			s.carry(c, up)
		default:
			s.supports = append(s.supports, support{s.meetings[i].point.Dot(up), int32(i)})
		}
	}
	slices.SortFunc(s.supports, func(a, b support) int {
		return cmp.Or(cmp.Compare(a.height, b.height), cmp.Compare(a.contact, b.contact))
	})
	for _, next := range s.supports {
		s.carry(&s.contacts[next.contact], up)
	}
}

// carry resolves c by moving only its upper body, if the lower is supported.
func (s *solver) carry(c *contact, up vec.V) {
	a, b := &s.bodies[c.a], &s.bodies[c.b]
	lower, upper, out := a, b, c.normal
	if out.Dot(up) < 0 {
		lower, upper, out = b, a, out.Scale(-1)
	}
	if upper.invMass == 0 || lower.invMass != 0 && !lower.supported {
		return
	}
	if depth := c.overlap(a, b); depth > 0 {
		upper.pushed, c.touching = upper.pushed.Add(out.Scale(depth)), true
	}
	if !c.touching {
		return
	}
	upper.supported = true
	if lack := c.shortfall(a, b); lack > 0 {
		upper.velocity = upper.velocity.Add(out.Scale(lack))
		c.impulse += lack / upper.invMass
	}
}
