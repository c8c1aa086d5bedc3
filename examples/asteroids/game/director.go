package game

import (
	"cmp"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
	"github.com/muster/muster/view"
)

// A State is where the game stands.
type State string

// The states. A pause is kept apart, as it can interrupt any of them.
const (
	Title   State = "title"
	Playing State = "playing"
	Over    State = "over"
)

// wait starts a game when the player asks for one.
func (g *Game) wait(f *system.Frame) error {
	if g.Session().Steps++; registry.Resource[Controls](f.World).Start {
		g.States.Set(Playing)
	}
	return nil
}

// direct brings on ships, waves and saucers, and ends the game.
func (g *Game) direct(f *system.Frame) error {
	w, s, rules := f.World, g.Session(), g.rules()
	s.Steps++
	// due reports that something has been absent for long enough.
	due := func(absent bool, timer *time.Duration, limit time.Duration) bool {
		if *timer += f.Delta; absent && *timer < limit {
			return false
		}
		*timer = 0
		return absent
	}
	if due(!w.Alive(s.Ship), &s.NoShip, rules.Pause) {
		if s.Over = s.Spare <= 0; s.Over {
			g.States.Set(Over)
			return nil
		}
		s.Spare, s.Ship = s.Spare-1, g.spawn("Ship", mgl32.Vec3{})
	}
	if due(view.Of[Rock](w).Count() == 0, &s.NoRocks, rules.Pause) {
		g.nextWave()
	}
	if due(rules.SaucerEvery > 0 && view.Of[Saucer](w).Count() == 0, &s.NoSaucer, rules.SaucerEvery) {
		g.spawn("Saucer", heading(g.between(0, 360)).Mul(Width*0.6))
	}
	return nil
}

// start sets up a new game, unless Load has brought one that is under way.
func (g *Game) start(*system.Frame) error {
	if s := g.Session(); s.Wave == 0 || s.Over {
		*s = Session{Best: s.Best, Random: s.Random}
		g.clearField()
		s.Spare, s.Ship = g.rules().Ships-1, g.spawn("Ship", mgl32.Vec3{})
		g.nextWave()
	}
	return nil
}

func (g *Game) nextWave() {
	s, rules := g.Session(), g.rules()
	g.spawnRocks(min(rules.Rocks+s.Wave, rules.MaxRocks))
	s.Wave++
}

// rules returns the Rules, or none if the inspector has destroyed them.
func (g *Game) rules() Rules {
	_, rules, _ := view.Of[Rules](g.World).Single()
	return *cmp.Or(rules, &Rules{Pause: time.Second})
}
