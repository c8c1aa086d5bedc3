// Package solve finds the impulses that keep bodies out of each other. The same
// equations serve twice in a step: once for how far the bodies move, and once for
// their velocities. An overlap therefore never turns into speed.
package solve

import (
	"slices"

	"github.com/muster/muster/kit/internal/vec"
)

// These are the most times that a Solver goes over the rows.
const passesInMotion, passesNearRest = 16, 48

// A Body is one unknown.
type Body struct {
	// Value is a move or a velocity.
	Value vec.V
	// Give is the inverse of the mass on each axis, and zero on a locked one.
	Give vec.V

	changed uint32 // This was the Solver's clock when Value last changed by much.
}

// A Row asks that B's Value, less A's and less Surface, be at least Least along
// Normal. Friction opposes the rest of that difference.
type Row struct {
	// A and B are places among the bodies. Body 0 has no Value and no Give, and
	// stands for all that contacts do not move. Only A may be 0.
	A, B            int32
	Normal, Surface vec.V
	Least, Friction float32
	// Bounce is how fast the two should then part, and Restitution the most of Push that
	// may be given again to that end. Only Velocities heeds them.
	Bounce, Restitution float32
	// Rebound comes out as the push that bounces have added.
	Rebound float32
	// Load comes in as a guess, and goes out as the answer.
	Load
	mass float32 // This impulse changes the difference along Normal by 1. It is 0 if none can.
	// A unit impulse changes the difference by give at most, which is 1 over light.
	give, light float32
	solved      uint32 // This was the Solver's clock when it was last solved.
}

// A Load is the impulse that a Row gives B, and takes from A.
type Load struct {
	Push float32 // This is along the normal.
	Drag vec.V   // This is across it.
}

// Scale returns l times a factor.
func (l Load) Scale(factor float32) Load { return Load{l.Push * factor, l.Drag.Scale(factor)} }

// A Solver holds scratch memory. The zero value is ready to use.
type Solver struct {
	bodies []Body
	rows   []Row
	props
	clock   uint32
	braking bool // A prop may only slow a body.
	change  []vec.V
	again   []Row
}

// Moves changes the bodies until no row is out by more than tolerance, or it has
// done a fixed amount of work. Where rows contradict each other, later ones win.
func (s *Solver) Moves(bodies []Body, rows []Row, tolerance float32) {
	s.bodies, s.rows, s.braking = bodies, rows, false
	s.solve(tolerance)
}

// Velocities is Moves for values that carry energy, of which it adds none. It stops
// the bodies first and bounces them afterwards, as one that is squeezed cannot bounce.
func (s *Solver) Velocities(bodies []Body, rows []Row, tolerance float32) {
	s.bodies, s.rows, s.braking = bodies, rows, true
	s.solve(tolerance)
	bounced := false
	for i := range rows {
		if r := &rows[i]; r.Bounce > 0 && r.Push > 0 {
			r.Rebound = max(min((r.Bounce-s.difference(r).Dot(r.Normal))*r.mass, r.Restitution*r.Push), 0)
			a, b, impulse := &bodies[r.A], &bodies[r.B], r.Normal.Scale(r.Rebound)
			a.Value, b.Value, bounced = a.Value.Sub(impulse.Mul(a.Give)), b.Value.Add(impulse.Mul(b.Give)), true
		}
	}
	if !bounced || len(rows) == 1 {
		return
	}
	s.again = append(s.again[:0], rows...)
	for i := range s.again {
		s.again[i].Load = Load{}
	}
	s.rows = s.again
	s.solve(tolerance)
	for i := range rows {
		rows[i].Rebound += s.again[i].Push
	}
}

func (s *Solver) solve(tolerance float32) {
	bodies, rows, guessed := s.bodies, s.rows, false
	var worst float32
	for i := range rows {
		r := &rows[i]
		give := bodies[r.A].Give.Add(bodies[r.B].Give)
		if along := r.Normal.Mul(r.Normal).Dot(give); along > 1e-18 {
			r.mass, r.give = 1/along, give.Largest()
			r.light = 1 / r.give
		}
		r.solved = 0
		guessed, worst = guessed || r.Push > 0, max(worst, r.Least-s.difference(r).Dot(r.Normal))
	}
	s.clock = 0
	for i := range bodies {
		bodies[i].changed = 0
	}
	if guessed {
		s.applyGuess()
	}
	// Bodies in motion need not be solved as finely as those that should come to rest.
	enough, passes := min(max(tolerance, worst/200), 50*tolerance), passesInMotion
	if enough < 4*tolerance {
		passes = passesNearRest
	}
	for range passes {
		if s.pass(enough*enough) || len(rows) == 1 {
			return
		}
	}
	if len(bodies) > 2 {
		s.prop(tolerance)
	}
}

func (s *Solver) difference(r *Row) vec.V {
	return s.bodies[r.B].Value.Sub(s.bodies[r.A].Value).Sub(r.Surface)
}

// zeroed returns n zeros, in the memory of list if they fit.
func zeroed[T any](list []T, n int) []T {
	list = slices.Grow(list[:0], n)[:n]
	clear(list)
	return list
}

// applyGuess applies as much of the guessed loads as brings the bodies nearest to
// the answer. So a guess that is out of date, as after a blow, adds no energy.
func (s *Solver) applyGuess() {
	s.change = zeroed(s.change, len(s.bodies))
	var gain, cost float64
	for i := range s.rows {
		r := &s.rows[i]
		r.Drag = r.Drag.Sub(r.Normal.Scale(r.Drag.Dot(r.Normal)))
		impulse := r.Normal.Scale(r.Push).Add(r.Drag)
		s.change[r.A], s.change[r.B] = s.change[r.A].Sub(impulse), s.change[r.B].Add(impulse)
		gain += float64(r.Push*r.Least - impulse.Dot(s.difference(r)))
	}
	for i, impulse := range s.change {
		s.change[i] = impulse.Mul(s.bodies[i].Give)
		cost += float64(impulse.Dot(s.change[i]))
	}
	share := float32(0)
	if gain > 0 && cost > 0 && cost < 1e36 {
		share = float32(min(gain/cost, 1))
	}
	for i := range s.rows {
		if r := &s.rows[i]; share > 0 {
			r.Load = r.Scale(share)
		} else {
			r.Load = Load{}
		}
	}
	for i := 1; i < len(s.bodies) && share > 0; i++ {
		s.bodies[i].Value = s.bodies[i].Value.Add(s.change[i].Scale(share))
	}
}

// pass solves each row alone, and reports whether the square of every change was within
// limit. It passes over a row whose bodies have hardly changed since its last turn. A row's totals are what is bounded: it never pulls, and drags by at most
// Friction·Push.
func (s *Solver) pass(limit float32) (done bool) {
	bodies, rows := s.bodies, s.rows
	clock, done := s.clock, true
	for i := range rows {
		r := &rows[i]
		a, b := &bodies[r.A], &bodies[r.B]
		if r.solved > a.changed && r.solved > b.changed {
			continue
		}
		clock += 2
		r.solved = clock
		difference := b.Value.Sub(a.Value).Sub(r.Surface)
		parting := difference.Dot(r.Normal)
		push := r.Push + (r.Least-parting)*r.mass
		if !(push > 0) {
			if push = 0; r.Push == 0 {
				continue
			}
		}
		impulse, give := r.Normal.Scale(push-r.Push), a.Give.Add(b.Give)
		if r.Push = push; r.Friction > 0 {
			// Lengths are taken as changes of Value, whose squares cannot overflow.
			slip := r.Drag.Scale(r.give).Sub(difference.Sub(r.Normal.Scale(parting)).Mul(give.Scale(r.light)))
			share := r.light
			if grip, square := r.Friction*push*r.give, slip.Dot(slip); square > grip*grip {
				share = r.Friction * push / vec.Sqrt(square)
			}
			drag := slip.Scale(share)
			impulse, r.Drag = impulse.Add(drag.Sub(r.Drag)), drag
		}
		if b.Value = b.Value.Add(impulse.Mul(b.Give)); r.A != 0 { // Writing to body 0 would make each row wait for the last.
			a.Value = a.Value.Sub(impulse.Mul(a.Give))
		}
		out := impulse.Mul(give)
		if square := out.Dot(out); square > limit/16 {
			if b.changed, done = clock-1, done && square <= limit; r.A != 0 {
				a.changed = clock - 1
			}
		}
	}
	s.clock = clock
	return done
}
