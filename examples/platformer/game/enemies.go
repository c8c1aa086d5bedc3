package game

import (
	"github.com/muster/muster/kit/audio"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
	"github.com/muster/muster/view"
)

// faceEnemies turns each enemy the way that the kit has moved it.
func faceEnemies(f *system.Frame) error {
	view.Of2[Enemy, transform.Transform](f.World).Each(func(e registry.Entity, enemy *Enemy, t *transform.Transform) {
		face(f.World, e, t.Position.X()-enemy.LastX)
		enemy.LastX = t.Position.X()
	})
	return nil
}

// meetEnemy stomps on an enemy that the hero has come down on. Any other hurts.
func (g *Game) meetEnemy(enemy registry.Entity) error {
	hero, body, feet := g.hero()
	w, p := g.World, g.Progress()
	above := transform.WorldPosition(w, p.Hero).Y() - transform.WorldPosition(w, enemy).Y()
	if feet.Grounded || above < 0.25 {
		g.hurtHero()
		return nil
	}
	// Holding the key gives a whole jump.
	body.Velocity[1], hero.Rising = hero.Jump*0.6, false
	if hero.JumpHeld {
		body.Velocity[1], hero.Rising = hero.Jump, true
	}
	p.Stomps++
	audio.Play(w, "stomp")
	return g.burst(enemy)
}
