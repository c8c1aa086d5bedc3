// Package seven is the workload of seven systems over mixed entities that
// abeimler/ecs_benchmark describes. Its n characters move, keep some data, turn
// at random, die and revive in place, take damage, choose a sprite and are drawn.
// Nothing is created or destroyed after the start.
//
// It departs from that workload so that every frame costs the same: characters
// take turns to turn, and head back toward the screen when they do.
package seven

import (
	"math"

	"github.com/muster/muster/bench/internal/frames/dice"
)

const (
	width, height = 320, 240
	// Characters start up to this far outside the screen.
	margin = 50
	dt     = 1.0 / 60
)

// A Role is a kind of character.
type Role uint8

const (
	bystander Role = iota
	hero
	monster
)

// A State is a stage in the life of a character.
type State uint8

const (
	spawning State = iota
	living
	dead
)

type (
	// Position is a place on the screen, or off it.
	Position struct{ X, Y float32 }
	// Velocity is a distance in a second.
	Velocity struct{ X, Y float32 }
	// Data is state of several types that changes in every frame.
	Data struct {
		Dice         dice.Dice
		Seconds      float64
		Ticks, Noise int32
		Odd          bool
	}
	// A Character has a role, and the dice that it was rolled with.
	Character struct {
		Dice dice.Dice
		Role Role
	}
	// Health runs down and is filled again.
	Health struct {
		Points, Max int32
		State       State
	}
	// Damage is what a character does to itself in a frame, less its defence.
	Damage struct{ Attack, Defence int32 }
	// A Sprite is one letter.
	Sprite struct{ Letter byte }
	// A Screen is the resource that sprites are drawn on.
	Screen struct{ Cells [height][width]byte }
)

// Components are all that a character can have.
type Components struct {
	Position  Position
	Velocity  Velocity
	Data      Data
	Character Character
	Health    Health
	Damage    Damage
	Sprite    Sprite
}

// Lacks says which components a character goes without.
type Lacks struct{ Position, Velocity, Data bool }

// Roll returns the i'th character. About one in twenty lacks a component.
func Roll(i int) (c Components, lacks Lacks) {
	d := dice.New(i)
	c.Position = Position{float32(d.Roll(width+2*margin) - margin), float32(d.Roll(height+2*margin) - margin)}
	c.Velocity = Velocity{1, 1}
	c.Data = Data{Dice: d.Split(), Ticks: int32(i % 10)}
	c.Health.Max = 4 + d.Roll(12)
	c.Damage = Damage{3 + d.Roll(8), 2 + d.Roll(7)}
	switch share := d.Roll(100); {
	case share < 3:
		c.Character.Role, c.Damage.Attack = bystander, 0
	case share < 30:
		c.Character.Role = hero
	default:
		c.Character.Role = monster
	}
	lacks = Lacks{d.Roll(64) == 0, d.Roll(64) == 0, d.Roll(64) == 0}
	c.Character.Dice = d
	return c, lacks
}

// Move is the first system. The conversions keep the compiler from fusing the
// arithmetic, which would round differently.
func Move(p *Position, v *Velocity) {
	p.X += float32(v.X * dt)
	p.Y += float32(v.Y * dt)
}

// Count is the second system.
func Count(d *Data) {
	d.Ticks = (d.Ticks + 1) % 1_000_000
	d.Seconds += dt
	d.Odd = !d.Odd
	d.Noise = d.Dice.Roll(1 << 30)
}

// Turn is the third system.
func Turn(p *Position, v *Velocity, d *Data) {
	if d.Ticks%10 == 0 {
		*v = heading(*p, &d.Dice)
	}
}

func heading(p Position, d *dice.Dice) Velocity {
	v := Velocity{float32(d.Roll(19) - 9), float32(d.Roll(19) - 9)}
	if p.X < -margin && v.X < 0 || p.X > width+margin && v.X > 0 {
		v.X = -v.X
	}
	if p.Y < -margin && v.Y < 0 || p.Y > height+margin && v.Y > 0 {
		v.Y = -v.Y
	}
	return v
}

// Live is the fourth system.
func Live(h *Health) {
	switch {
	case h.State == dead:
		h.Points, h.State = h.Max, spawning
	case h.Points == 0:
		h.State = dead
	default:
		h.State = living
	}
}

// Hurt is the fifth system.
func Hurt(h *Health, d *Damage) {
	if loss := d.Attack - d.Defence; loss > 0 && h.Points > 0 {
		h.Points = max(h.Points-loss, 0)
	}
}

// Dress is the sixth system.
func Dress(s *Sprite, c *Character, h *Health) {
	switch h.State {
	case spawning:
		s.Letter = '*'
	case dead:
		s.Letter = '+'
	default:
		s.Letter = "bHM"[c.Role]
	}
}

// Draw is the seventh system.
func Draw(screen *Screen, p *Position, s *Sprite) {
	if x, y := int(p.X), int(p.Y); uint(x) < width && uint(y) < height {
		screen.Cells[y][x] = s.Letter
	}
}

// Hash digests a character. A component that it lacks is the zero value.
func (c Components) Hash() uint64 {
	bits := func(f float32) int32 { return int32(math.Float32bits(f)) }
	return dice.Hash(c.Character.Dice+c.Data.Dice,
		bits(c.Position.X), bits(c.Position.Y), bits(c.Velocity.X), bits(c.Velocity.Y),
		bits(float32(c.Data.Seconds)), c.Data.Ticks, c.Data.Noise, dice.Bit(c.Data.Odd),
		c.Health.Points, int32(c.Health.State), int32(c.Sprite.Letter))
}

// Hash digests which cells have been drawn on. It leaves out the letters, since
// the one that stays in a shared cell depends on the order of drawing.
func (s *Screen) Hash() (sum uint64) {
	for y := range s.Cells {
		for x, letter := range &s.Cells[y] {
			if letter != 0 {
				sum += dice.Hash(0, int32(x), int32(y))
			}
		}
	}
	return sum
}
