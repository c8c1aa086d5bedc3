package physics

import (
	"cmp"
	"slices"

	"github.com/muster/muster/kit/internal/inplace"
	"github.com/muster/muster/kit/internal/vec"
	"github.com/muster/muster/kit/physics/internal/collide"
	"github.com/muster/muster/kit/physics/internal/solids"
	"github.com/muster/muster/kit/physics/internal/solve"
	"github.com/muster/muster/registry"
)

// parallel is the least cosine between two normals that count as the same.
const parallel = 0.99

// A contact is a plane that keeps the actor b from a, or from an obstacle if a is 0.
type contact struct {
	collide.Gap // This is from other to own, before either has moved.
	a, b        int32
	own, other  *solids.Solid // They belong to b and to a.
	surface     vec.V         // This is the move of an obstacle.
	slop        float32
	next        int32   // This is b's contact with an obstacle before this one, as actor.first.
	pushed      float32 // This is scratch for project.

	move, velocity solve.Load
	rebound        float32
	recalled       struct{ move, velocity solve.Load }

	known    bool // It had a load in the last step.
	deep     bool // The two overlapped as the step began.
	idle     bool // Another contact does its work.
	silent   bool // It sends no event.
	late     bool // It came of being pushed. It stops a move, and the next step does the rest.
	touching bool // The two touch as the step ends.
}

// neighbours are two solids of an island that are near each other.
type neighbours struct {
	a, b       int32
	own, other *solids.Solid
	gap        collide.Gap
	free       vec.V
	slop       float32
}

// meetNeighbours makes a contact of each pair that faces each other.
func (l *lane) meetNeighbours(pairs []pair) {
	s := l.step
	for _, p := range pairs {
		n := inplace.Append(&l.apart)
		n.other, n.own = &s.solids[p.a], &s.solids[p.b]
		if n.a, n.b = s.motions[n.other.Body].actor, s.motions[n.own.Body].actor; n.a > n.b {
			n.a, n.b, n.own, n.other = n.b, n.a, n.other, n.own
		}
	}
	if len(pairs) > 1 {
		slices.SortFunc(l.apart, func(n, m neighbours) int {
			if n.a != m.a || n.b != m.b {
				return cmp.Or(int(n.a-m.a), int(n.b-m.b))
			}
			return cmp.Or(solids.Compare(n.own, m.own), solids.Compare(n.other, m.other))
		})
	}
	waiting := l.apart[:0]
	for k := range l.apart {
		n := &l.apart[k]
		a, b := &l.actors[n.a], &l.actors[n.b]
		n.free, n.slop = a.free.Max(b.free), slopBetween(min(a.size, b.size), n.own.Center, n.other.Center)
		n.gap = collide.Separate(&n.other.Shape, &n.own.Shape, n.free)
		sweep := collide.Sweep{A: &n.other.Shape, B: &n.own.Shape, Free: n.free, Slop: n.slop}
		// The plane of a pair that is about to cross it may be one that they would only pass by.
		sure := n.gap.Width <= n.slop || n.gap.After(b.move.Sub(a.move)) >= 0
		if n.gap.Width < -n.slop || sure && sweep.Blocks(n.gap) {
			l.join(n, n.gap)
		} else if n.gap.Width < collide.Far {
			waiting = append(waiting, *n)
		}
	}
	l.apart = waiting
}

func (l *lane) join(n *neighbours, gap collide.Gap) {
	closing := l.actors[n.b].wish().Sub(l.actors[n.a].wish())
	c := inplace.Append(&l.contacts)
	c.Gap, c.a, c.b, c.own, c.other, c.slop = gap, n.a, n.b, n.own, n.other, n.slop
	c.deep, c.late = gap.Width < -n.slop, gap.Width > n.slop && gap.After(closing) > n.slop
}

// sweepNeighbours makes a contact of each waiting pair that the moves would drive together.
func (l *lane) sweepNeighbours() {
	l.apart = slices.DeleteFunc(l.apart, func(n neighbours) bool {
		other, own := n.other.Shape, n.own.Shape
		sweep := collide.Sweep{A: &other, B: &own, Free: n.free, Slop: n.slop}
		impact, hit := sweep.Run(n.gap, l.actors[n.b].move.Sub(l.actors[n.a].move))
		if hit {
			l.join(&n, impact.Gap)
		}
		return hit
	})
}

// friction returns that of a contact. A collider with no body takes the other side's.
func (l *lane) friction(c *contact) float32 {
	switch {
	case l.actors[c.a].walked || l.actors[c.b].walked:
		return 0
	case c.other.Group == 0:
		return c.own.Friction
	}
	return vec.Sqrt(c.own.Friction * c.other.Friction)
}

// makeRows lists the contacts that fill gives a Row for. Those with obstacles come last,
// and so win.
func (l *lane) makeRows(fill func(*contact, *solve.Row) bool) {
	l.rows, l.solved = l.rows[:0], l.solved[:0]
	for _, obstacles := range [2]bool{false, true} {
		for k := 0; k < len(l.contacts) && (obstacles || len(l.actors) > 2); k++ {
			if c := &l.contacts[k]; (c.a == 0) == obstacles && !c.idle {
				r := inplace.Append(&l.rows)
				if r.A, r.B, r.Normal, r.Friction = c.a, c.b, c.Normal, l.friction(c); fill(c, r) {
					l.solved = append(l.solved, int32(k))
				}
				l.rows = l.rows[:len(l.solved)]
			}
		}
	}
}

func (l *lane) solveMoves() {
	for round, recalled := 0, 0; round < rounds; round++ {
		if len(l.contacts) > 0 {
			for ; recalled < len(l.contacts) && len(l.actors) > 2; recalled++ {
				l.recall(&l.contacts[recalled])
			}
			l.values = append(l.values[:0], solve.Body{})
			for i := 1; i < len(l.actors); i++ {
				a := &l.actors[i]
				if l.values = append(l.values, solve.Body{Value: a.base, Give: a.give}); !a.walked {
					l.values[i].Value = a.base.Add(a.wish())
				}
			}
			l.makeRows(func(c *contact, r *solve.Row) bool {
				if r.Surface, r.Least, r.Load = c.surface, -c.Width, c.move; c.deep {
					r.Friction, r.Drag = 0, vec.V{}
				}
				if l.characters && len(l.actors) > 2 {
					l.support(r)
				}
				return true
			})
			l.solver.Moves(l.values, l.rows, l.tolerance)
			for i, k := range l.solved {
				l.contacts[k].move = l.rows[i].Load
			}
		}
		before := len(l.contacts)
		for i := int32(1); int(i) < len(l.actors) && before > 0; i++ {
			if to := l.values[i].Value; to != l.actors[i].move {
				l.actors[i].move = l.slide(i, to, true)
			}
		}
		if round < rounds-1 {
			l.sweepNeighbours()
		}
		if len(l.contacts) == before {
			return
		}
	}
}

// partner returns the entity by which a contact's load is remembered.
func (l *lane) partner(c *contact) registry.Entity { return l.step.bodies[l.actors[c.a].id].entity }

// recall starts a contact from its loads in the last step.
func (l *lane) recall(c *contact) {
	s, a, b, r := l.step, l.actors[c.a].id, l.actors[c.b].id, &c.recalled
	if r.move, r.velocity, c.known = s.recall.find(b, l.partner(c), c.Normal); !c.known && c.a != 0 {
		r.move, r.velocity, c.known = s.recall.find(a, s.bodies[b].entity, c.Normal.Negated())
		r.move.Drag, r.velocity.Drag = r.move.Drag.Negated(), r.velocity.Drag.Negated()
	}
	c.move = r.move
}

func (l *lane) solveVelocities() {
	if len(l.contacts) == 0 {
		return
	}
	for k := range l.contacts {
		c := &l.contacts[k]
		near := c.slop / 8
		if c.known || l.actors[c.b].walked {
			near = c.slop
		}
		c.touching = !c.late && (c.move.Push > 0 && !c.known || c.After(l.actors[c.b].move.Sub(l.actors[c.a].move).Sub(c.surface)) <= near)
	}
	l.values = l.values[:0]
	for i := range l.actors {
		l.values = append(l.values, solve.Body{Value: l.actors[i].velocity, Give: l.actors[i].give})
	}
	l.makeRows(l.velocityRow)
	l.solver.Velocities(l.values, l.rows, l.tolerance/l.step.dt)
	for i, k := range l.solved {
		l.contacts[k].velocity, l.contacts[k].rebound = l.rows[i].Load, l.rows[i].Rebound
	}
	for i := 1; i < len(l.actors); i++ {
		l.actors[i].velocity = l.values[i].Value
	}
}

func (l *lane) velocityRow(c *contact, r *solve.Row) bool {
	s, a, b := l.step, &l.actors[c.a], &l.actors[c.b]
	if r.Load = c.recalled.velocity; !c.touching || a.walked || b.walked {
		if c.a == 0 && b.walked {
			r.Normal = b.footing.resolve(c.Normal)
		} else if c.touching {
			l.stand(r)
		}
		return c.touching
	}
	if c.a == 0 && c.other.Body != 0 && !s.carries(c.other.Body, b.id) {
		r.Surface = s.motions[c.other.Body].arrival
	}
	closing := a.arrival.Add(r.Surface).Sub(b.arrival).Dot(c.Normal)
	restitution := max(c.own.Restitution, c.other.Restitution)
	if closing <= 0 || restitution == 0 {
		return true
	}
	// Take off the speed gained since the surfaces met, or a bounce would gain energy.
	// What is left of a resting body's is nothing.
	pull := s.gravity.Dot(c.Normal) * (a.gravityFactor - b.gravityFactor)
	depth := max(-c.After(b.base.Add(b.wish()).Sub(a.wish()).Sub(c.surface)), 0)
	bounce := restitution * vec.Sqrt(max(closing*closing-2*pull*min(depth, closing*s.dt), 0))
	if c.a != 0 { // The bodies of a pile would otherwise keep each other rattling.
		pull = s.pull * max(vec.Abs(a.gravityFactor), vec.Abs(b.gravityFactor))
	}
	if bounce > pull*s.dt && vec.Usable(bounce) {
		r.Bounce, r.Restitution = bounce, restitution
	}
	return true
}

// record adds the island's loads to the output. Those of a still one stay as they were,
// so that it can fall asleep. A body that is alone needs no guess.
func (l *lane) record(still bool) span {
	from := int32(len(l.loads))
	for k := 0; k < len(l.contacts) && len(l.actors) > 2; k++ {
		c := &l.contacts[k]
		move, velocity := c.move, c.velocity
		if still && c.known {
			move, velocity = c.recalled.move, c.recalled.velocity
		}
		if !c.idle && (move.Push > 0 || velocity.Push > 0) {
			made := inplace.Append(&l.loads)
			made.Body, made.Other, made.Normal, made.Move, made.Velocity = l.step.bodies[l.actors[c.b].id].entity, l.partner(c), c.Normal, move, velocity
		}
	}
	return span{from, int32(len(l.loads))}
}
