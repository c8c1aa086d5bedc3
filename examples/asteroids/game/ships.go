package game

import (
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/ai"
	"github.com/muster/muster/kit/physics"
	"github.com/muster/muster/kit/render"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
	"github.com/muster/muster/view"
)

// fly obeys the player.
func (g *Game) fly(f *system.Frame) error {
	keys := registry.Resource[Controls](f.World)
	for e, row := range view.Of4[Ship, Gun, transform.Transform, physics.RigidBody](f.World).All() {
		ship, gun, t, body := row.Get()
		angle := transform.ToEuler(t.Rotation).Z()
		if keys.Left {
			angle += ship.Turn * f.Dt
		}
		if keys.Right {
			angle -= ship.Turn * f.Dt
		}
		t.Rotation = transform.FromEuler(mgl32.Vec3{0, 0, angle})
		if ship.Thrusting = keys.Thrust; ship.Thrusting {
			body.Velocity = body.Velocity.Add(heading(angle).Mul(ship.Thrust * f.Dt))
		}
		ship.Shield = max(ship.Shield-f.Delta, 0)
		gun.Wait = max(gun.Wait-f.Delta, 0)
		if keys.Fire {
			g.fire(e, gun, t.Position, angle, body.Velocity)
		}
	}
	return nil
}

// hunt sends saucers after the ship, and has them shoot at it.
func (g *Game) hunt(f *system.Frame) error {
	prey := g.Session().Ship
	for e, row := range view.Of4[Saucer, Gun, transform.Transform, ai.Steering](f.World).All() {
		saucer, gun, t, steering := row.Get()
		steering.Target = prey
		if !f.World.Alive(prey) {
			continue
		}
		if gun.Wait -= f.Delta; gun.Wait <= 0 {
			aim := angleOf(transform.WorldPosition(f.World, prey).Sub(t.Position))
			g.fire(e, gun, t.Position, aim+g.between(-saucer.Scatter, saucer.Scatter), mgl32.Vec3{})
		}
	}
	return nil
}

// dress shows a ship's flame and shield. The shield blinks in its last second.
func (g *Game) dress(f *system.Frame) error {
	w, steps := f.World, g.Session().Steps
	for e, look := range view.Of[render.MeshRenderer](w, view.AnyOf(view.With[Flame](), view.With[Bubble]())).All() {
		ship := registry.Get[Ship](w, w.Parent(e))
		switch {
		case ship == nil:
		case registry.Has[Flame](w, e):
			look.Visible, look.Color[3] = ship.Thrusting, 1-0.15*float32(steps%3)
		default:
			look.Visible = ship.Shield > time.Second || ship.Shield > 0 && steps/6%2 == 0
		}
	}
	return nil
}
