package battle

import (
	"github.com/muster/muster/bench/internal/frames/dice"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/view"
)

type (
	target struct{ Entity registry.Entity }
	roster struct{ Seats []registry.Entity }
	score  struct{ Kills uint64 }

	unitBundle struct {
		Unit     Unit
		Position Position
		Velocity Velocity
		Health   Health
		Weapon   Weapon
		Target   target
	}
	shotBundle struct {
		Shot     Shot
		Position Position
		Velocity Velocity
		Target   target
	}
)

// A Game is the battle on a World.
type Game struct {
	w     *registry.World
	units *registry.Bundle[unitBundle]
	shots *registry.Bundle[shotBundle]
}

// New returns a battle of n units.
func New(n int) *Game {
	w := registry.NewWorld()
	g := &Game{w, registry.NewBundle[unitBundle](w), registry.NewBundle[shotBundle](w)}
	registry.SetResource(w, roster{make([]registry.Entity, n)})
	registry.SetResource(w, score{})
	for seat := range n {
		g.recruit(Unit{dice.New(seat), int32(seat)})
	}
	return g
}

// World returns the game's state.
func (g *Game) World() *registry.World { return g.w }

// Step plays one frame.
func (g *Game) Step() {
	aim(g.w)
	g.fire()
	home(g.w)
	move(g.w)
	burn(g.w)
	g.replaceFallen()
}

func (g *Game) recruit(u Unit) {
	var b unitBundle
	b.Unit, b.Position, b.Health, b.Weapon = Recruit(u)
	registry.Resource[roster](g.w).Seats[u.Seat] = g.units.Spawn(b)
}

func aim(w *registry.World) {
	seats := registry.Resource[roster](w).Seats
	for _, row := range view.Of4[Unit, Position, Velocity, target](w).All() {
		unit, pos, vel, foe := row.Get()
		goal := registry.Get[Position](w, foe.Entity)
		if goal == nil {
			foe.Entity = seats[unit.Dice.Roll(int32(len(seats)))]
			goal = registry.Get[Position](w, foe.Entity)
		}
		*vel = Steer(*pos, *goal, UnitSpeed)
	}
}

func (g *Game) fire() {
	for _, row := range view.Of4[Unit, Position, Weapon, target](g.w).All() {
		unit, pos, weapon, foe := row.Get()
		if !weapon.Tick() {
			continue
		}
		shot, giveUp := unit.Fire(*weapon, registry.Has[Burning](g.w, foe.Entity))
		g.shots.Spawn(shotBundle{Shot: shot, Position: *pos, Target: *foe})
		if giveUp {
			*foe = target{}
		}
	}
}

func home(w *registry.World) {
	for e, row := range view.Of4[Shot, Position, Velocity, target](w).All() {
		shot, pos, vel, foe := row.Get()
		goal := registry.Get[Position](w, foe.Entity)
		if goal == nil {
			w.Destroy(e)
			continue
		}
		if *vel = Steer(*pos, *goal, ShotSpeed); pos.Moved(*vel) != *goal {
			continue
		}
		registry.Get[Health](w, foe.Entity).Points -= shot.Damage
		if shot.Incendiary {
			registry.Set(w, foe.Entity, Burning{BurnFrames})
		}
		w.Destroy(e)
	}
}

func move(w *registry.World) {
	for _, row := range view.Of2[Position, Velocity](w).All() {
		pos, vel := row.Get()
		*pos = pos.Moved(*vel)
	}
}

func burn(w *registry.World) {
	for e, row := range view.Of2[Burning, Health](w).All() {
		if burning, health := row.Get(); burning.Tick(health) {
			registry.Remove[Burning](w, e)
		}
	}
}

func (g *Game) replaceFallen() {
	for e, row := range view.Of2[Unit, Health](g.w).All() {
		if unit, health := row.Get(); health.Points <= 0 {
			g.recruit(*unit)
			g.w.Destroy(e)
			registry.Resource[score](g.w).Kills++
		}
	}
}

// Checksum digests the whole state.
func (g *Game) Checksum() uint64 {
	seatOf := func(t *target) int32 {
		if u := registry.Get[Unit](g.w, t.Entity); u != nil {
			return u.Seat
		}
		return -1
	}
	sum := registry.Resource[score](g.w).Kills
	for _, row := range view.Of7[Unit, Position, Velocity, Health, Weapon, Burning, target](g.w, view.Optional[Burning]()).All() {
		unit, pos, vel, health, weapon, burning, foe := row.Get()
		if burning == nil {
			burning = &Burning{}
		}
		sum += HashUnit(*unit, *pos, *vel, *health, *weapon, *burning, seatOf(foe))
	}
	for _, row := range view.Of4[Shot, Position, Velocity, target](g.w).All() {
		shot, pos, vel, foe := row.Get()
		sum += HashShot(*shot, *pos, *vel, seatOf(foe))
	}
	return sum
}
