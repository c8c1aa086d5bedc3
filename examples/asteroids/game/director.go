package game

import (
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
	"github.com/muster/muster/view"
)

// direct starts and ends the game, and brings on ships, waves and saucers.
func (g *Game) direct(f *system.Frame) error {
	w, s, rules := f.World, g.Session(), g.rules()
	s.Steps++
	if s.Wave == 0 || s.Over {
		if registry.Resource[Controls](w).Start {
			g.start()
		}
		return nil
	}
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
			return nil
		}
		s.Spare--
		s.Ship = g.spawn("Ship", mgl32.Vec3{})
	}
	if due(view.Of[Rock](w).Count() == 0, &s.NoRocks, rules.Pause) {
		g.nextWave()
	}
	if due(rules.SaucerEvery > 0 && view.Of[Saucer](w).Count() == 0, &s.NoSaucer, rules.SaucerEvery) {
		side := heading(g.between(0, 360))
		g.spawn("Saucer", side.Mul(Width*0.6))
	}
	return nil
}

func (g *Game) start() {
	s := g.Session()
	*s = Session{Best: s.Best, Random: s.Random}
	g.clearField()
	s.Spare = g.rules().Ships - 1
	s.Ship = g.spawn("Ship", mgl32.Vec3{})
	g.nextWave()
}

func (g *Game) nextWave() {
	s, rules := g.Session(), g.rules()
	g.spawnRocks(min(rules.Rocks+s.Wave, rules.MaxRocks))
	s.Wave++
}

// rules returns the Rules, or none if the inspector has destroyed them.
func (g *Game) rules() Rules {
	if _, rules, err := view.Of[Rules](g.World).Single(); err == nil {
		return *rules
	}
	return Rules{Pause: time.Second}
}
