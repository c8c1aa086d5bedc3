// Package small is a game with 60 component types and 80 systems, most of which
// visit only a few entities, so that the cost of starting a system and a loop shows.
//
// Six types and eight systems are common to all actors. The rest belong to 18
// skills, with three types and four systems each. An actor has a main skill,
// which hurts its target while active, and the next skill as a second one.
package small

import "github.com/muster/muster/bench/internal/frames/dice"

// NaturalSize is the number of entities that the game is meant to have.
const NaturalSize = 300

// Skills is the number of skills. The main skill of a seat is its number modulo Skills.
const Skills = 18

// ActiveFrames is how long a skill stays active.
const ActiveFrames = 6

const (
	arenaSize = 1 << 12
	fullGauge = 256
)

type (
	// Position is where an actor is.
	Position struct{ X, Y int32 }
	// Velocity is how far it moves in a frame.
	Velocity struct{ X, Y int32 }
	// Health is what it can still lose.
	Health struct{ Points int32 }
	// An Actor holds one seat in the roster, which passes to its replacement.
	Actor struct {
		Dice dice.Dice
		Seat int32
	}
	// Player marks the actor in seat 0.
	Player struct{}

	// A Meter fills up until a skill becomes active.
	Meter struct{ Level, Rate int32 }

	// Gauge is the Meter of the skill S. As S is part of the underlying types of
	// Gauge, Gear and Active, each skill's systems get machine code of their own.
	Gauge[S any] struct {
		_ [0]S
		Meter
	}
	// Gear is what makes S a main skill.
	Gear[S any] struct {
		_     [0]S
		Power int32
	}
	// Active is there while S is in use.
	Active[S any] struct {
		_    [0]S
		Left int32
	}
)

type (
	// Weather is the resource that pushes actors about.
	Weather struct {
		Dice dice.Dice
		Wind Velocity
	}
	// Camera is the resource that follows the player.
	Camera struct{ At Position }
	// Score is the resource that adds up the hits.
	Score struct{ Damage int32 }
	// Hit is the event that an active main skill sends.
	Hit struct{ Damage int32 }
)

// A Recruit is all that a new actor is made from.
type Recruit struct {
	Actor        Actor
	Position     Position
	Health       Health
	Main, Second Meter
	Power        int32
}

// NewRecruit rolls an actor. A replacement carries on with the seat and the
// dice of the fallen.
func NewRecruit(a Actor) (r Recruit) {
	d := &a.Dice
	r.Position = Position{d.Roll(arenaSize), d.Roll(arenaSize)}
	r.Health = Health{20 + d.Roll(60)}
	r.Main = Meter{d.Roll(fullGauge), 4 + d.Roll(8)}
	r.Second = Meter{d.Roll(fullGauge), 4 + d.Roll(8)}
	r.Power = 1 + d.Roll(4)
	r.Actor = a
	return r
}

// Change gives the weather of the next frame.
func (w *Weather) Change() { w.Wind = Velocity{w.Dice.Roll(5) - 2, w.Dice.Roll(5) - 2} }

// Chase returns the velocity that leads from one place toward another.
func Chase(from, to Position) Velocity {
	return Velocity{min(max(to.X-from.X, -4), 4), min(max(to.Y-from.Y, -4), 4)}
}

// Charge fills a Meter for a frame, and reports whether it was full and starts again.
func (m *Meter) Charge() bool {
	if m.Level += m.Rate; m.Level < fullGauge {
		return false
	}
	m.Level = 0
	return true
}

// Drift adds the wind, which pulls harder as a Meter fills.
func (v *Velocity) Drift(wind Velocity, m Meter) {
	v.X += wind.X * (m.Level >> 6)
	v.Y += wind.Y * (m.Level >> 6)
}

// Move advances p by a frame.
func (p *Position) Move(v Velocity) { p.X, p.Y = p.X+v.X, p.Y+v.Y }

// Wrap brings p back into the arena.
func (p *Position) Wrap() { p.X, p.Y = p.X&(arenaSize-1), p.Y&(arenaSize-1) }

// Tire takes a frame's toll.
func (h *Health) Tire() { h.Points-- }

// Follow moves the camera part of the way to p.
func (c *Camera) Follow(p Position) {
	c.At.X += (p.X - c.At.X) / 4
	c.At.Y += (p.Y - c.At.Y) / 4
}

// HashActor digests an actor. The target's seat is -1 if it has no living target.
func HashActor(a Actor, p Position, v Velocity, h Health, targetSeat int32) uint64 {
	return dice.Hash(a.Dice, a.Seat, p.X, p.Y, v.X, v.Y, h.Points, targetSeat)
}

// HashSkill digests one skill of one actor. A missing Gear or Active counts as zero.
func HashSkill(skill int, seat int32, m Meter, power, left int32) uint64 {
	return dice.Hash(dice.Dice(skill), seat, m.Level, m.Rate, power, left)
}

// HashResources digests the state that belongs to no actor.
func HashResources(w Weather, c Camera, s Score) uint64 {
	return dice.Hash(w.Dice, c.At.X, c.At.Y, s.Damage)
}
