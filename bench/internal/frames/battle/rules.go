// Package battle is a game in which n units chase their targets and fire homing
// shots, catch fire, die and are replaced. Shots in flight add about n/2 entities.
package battle

import "github.com/muster/muster/bench/internal/frames/dice"

// The speeds are distances along each axis in one frame.
const (
	UnitSpeed = 8
	ShotSpeed = 256
)

// BurnFrames is how long a unit burns after an incendiary hit.
const BurnFrames = 8

const fieldSize = 4096

type (
	// Position is where a unit or a shot is.
	Position struct{ X, Y int32 }
	// Velocity is how far it moves in a frame.
	Velocity struct{ X, Y int32 }
	// Health is what a unit can still lose.
	Health struct{ Points int32 }
	// A Unit holds one seat in the roster, which passes to its replacement.
	Unit struct {
		Dice dice.Dice
		Seat int32
	}
	// A Weapon fires once in Reload frames.
	Weapon struct{ Cooldown, Reload, Damage int32 }
	// Burning is the status that comes and goes.
	Burning struct{ Left int32 }
	// A Shot flies until it hits or its target dies.
	Shot struct {
		Damage     int32
		Incendiary bool
	}
)

// Recruit returns the components of a new unit. A replacement carries on with
// the seat and the dice of the fallen.
func Recruit(u Unit) (Unit, Position, Health, Weapon) {
	d := &u.Dice
	pos := Position{d.Roll(fieldSize), d.Roll(fieldSize)}
	health := Health{10 + d.Roll(50)}
	weapon := Weapon{1 + d.Roll(16), 8 + d.Roll(16), 20 + d.Roll(20)}
	return u, pos, health, weapon
}

// Steer returns the velocity that leads from one place toward another.
func Steer(from, to Position, speed int32) Velocity {
	return Velocity{min(max(to.X-from.X, -speed), speed), min(max(to.Y-from.Y, -speed), speed)}
}

// Moved returns p a frame later.
func (p Position) Moved(v Velocity) Position { return Position{p.X + v.X, p.Y + v.Y} }

// Tick counts a frame, and reports whether the weapon fires in it.
func (w *Weapon) Tick() bool {
	if w.Cooldown--; w.Cooldown > 0 {
		return false
	}
	w.Cooldown = w.Reload
	return true
}

// Fire returns a shot, and whether the unit then gives up its target.
func (u *Unit) Fire(w Weapon, targetBurns bool) (s Shot, giveUp bool) {
	roll := u.Dice.Roll(4)
	return Shot{w.Damage, roll&1 == 0 && !targetBurns}, roll < 2
}

// Tick burns a unit for a frame, and reports whether the fire is then out.
func (b *Burning) Tick(h *Health) bool {
	h.Points--
	b.Left--
	return b.Left == 0
}

// HashUnit digests a unit. The target's seat is -1 if it has no living target.
func HashUnit(u Unit, p Position, v Velocity, h Health, w Weapon, b Burning, targetSeat int32) uint64 {
	return dice.Hash(u.Dice, u.Seat, p.X, p.Y, v.X, v.Y, h.Points, w.Cooldown, w.Reload, w.Damage, b.Left, targetSeat)
}

// HashShot digests a shot, like [HashUnit].
func HashShot(s Shot, p Position, v Velocity, targetSeat int32) uint64 {
	return dice.Hash(0, s.Damage, dice.Bit(s.Incendiary), p.X, p.Y, v.X, v.Y, targetSeat)
}
