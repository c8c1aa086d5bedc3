package game

import (
	"math"
	"slices"

	"github.com/muster/muster/kit/life"
	"github.com/muster/muster/kit/physics"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
)

const fatal = math.MaxFloat32

// hits turns shots and crashes into damage.
func (g *Game) hits(f *system.Frame) error {
	w := f.World
	for t := range g.triggers.Read() {
		// A shot can be spent only once, even if it is in two rocks.
		shot := registry.Get[Shot](w, t.Zone)
		if shot != nil && t.State == physics.Enter && life.Damage(w, t.Zone, fatal, t.Other) > 0 && !shielded(w, t.Other) {
			life.Damage(w, t.Other, shot.Damage, shot.Owner)
		}
	}
	for c := range g.contacts.Read() {
		crash := registry.Has[Ship](w, c.A) || registry.Has[Ship](w, c.B)
		if crash && !shielded(w, c.A) && !shielded(w, c.B) {
			life.Damage(w, c.A, fatal, c.B)
			life.Damage(w, c.B, fatal, c.A)
		}
	}
	return nil
}

func shielded(w *registry.World, e registry.Entity) bool { return part[Ship](w, e).Shield > 0 }

// settleDeaths scores and bursts the dead, which the kit destroys afterwards.
func (g *Game) settleDeaths(f *system.Frame) error {
	w := f.World
	// Bursts share one random generator. Taking them by place keeps the order
	// of storage, which a load can change, out of the outcome.
	byPlace := func(a, b life.Death) int {
		p, q := transform.WorldPosition(w, a.Entity), transform.WorldPosition(w, b.Entity)
		return slices.Compare(p[:], q[:])
	}
	for _, d := range slices.SortedStableFunc(g.deaths.Read(), byPlace) {
		if d.Expired {
			continue
		}
		if d.Killer == g.Session().Ship {
			g.score(part[Prize](w, d.Entity).Points)
		}
		at := transform.WorldPosition(w, d.Entity)
		for _, piece := range part[Burst](w, d.Entity).Pieces {
			first := g.between(0, 360)
			for i := range piece.Count {
				angle := first + 360*(float32(i)+g.between(0, 0.3))/float32(piece.Count)
				if g.launch(piece.Prefab, at, angle).IsZero() {
					break
				}
			}
		}
	}
	return nil
}

func (g *Game) score(points int) {
	s := g.Session()
	if every := g.rules().ExtraShip; every > 0 && g.States.Current() == Playing {
		s.Spare += (s.Score+points)/every - s.Score/every
	}
	s.Score += points
	s.Best = max(s.Best, s.Score)
}
