package game

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/anim"
	"github.com/muster/muster/kit/audio"
	"github.com/muster/muster/kit/physics"
	"github.com/muster/muster/kit/render"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
)

// hero returns the components that move the hero.
func (g *Game) hero() (*Hero, *physics.RigidBody, *physics.Character) {
	w, e := g.World, g.Progress().Hero
	return registry.Get[Hero](w, e), registry.Get[physics.RigidBody](w, e), registry.Get[physics.Character](w, e)
}

// moveHero turns the controls into a velocity.
func (g *Game) moveHero(f *system.Frame) error {
	hero, body, feet := g.hero()
	c := g.controls
	if hero.Hurt || g.Screen.Current() != Playing || f.World.Alive(g.Progress().Leaving) {
		c = Controls{}
	}

	var want float32
	if c.Right {
		want += hero.Speed
	}
	if c.Left {
		want -= hero.Speed
	}
	grip := hero.AirGrip
	hero.CoyoteLeft = max(hero.CoyoteLeft-f.Delta, 0)
	if feet.Grounded {
		grip, hero.CoyoteLeft = hero.Grip, hero.Coyote
	}
	body.Velocity[0] += mgl32.Clamp(want-body.Velocity[0], -grip*f.Dt, grip*f.Dt)
	face(f.World, g.Progress().Hero, want)
	feet.DropThrough = c.Down

	hero.BufferLeft = max(hero.BufferLeft-f.Delta, 0)
	if c.Jump && !hero.JumpHeld {
		hero.BufferLeft = hero.Buffer
	}
	hero.JumpHeld = c.Jump
	if hero.BufferLeft > 0 && hero.CoyoteLeft > 0 {
		body.Velocity[1], hero.Rising, hero.BufferLeft, hero.CoyoteLeft = hero.Jump, true, 0, 0
		audio.Play(f.World, "jump")
	}
	if hero.Rising && (!c.Jump || body.Velocity[1] <= 0) {
		body.Velocity[1], hero.Rising = min(body.Velocity[1], hero.Hop), false
	}
	body.Velocity[1] = max(body.Velocity[1], -hero.MaxFall)
	return nil
}

// poseHero chooses the hero's clip.
func (g *Game) poseHero(f *system.Frame) error {
	hero, body, feet := g.hero()
	clip := "stand"
	switch {
	case hero.Hurt:
		clip = "hurt"
	case !feet.Grounded && body.Velocity[1] > 0:
		clip = "rise"
	case !feet.Grounded:
		clip = "fall"
	case mgl32.Abs(body.Velocity[0]) > 0.5:
		clip = "run"
	}
	registry.Get[anim.SpriteAnimator](f.World, g.Progress().Hero).Play(clip)
	return nil
}

// hurtHero throws the hero up, out of reach of every zone until the curtain has closed.
func (g *Game) hurtHero() {
	hero, body, _ := g.hero()
	p := g.Progress()
	if hero.Hurt || g.World.Alive(p.Leaving) {
		return
	}
	hero.Hurt, hero.Rising, body.Velocity = true, false, mgl32.Vec3{0, hero.Jump * 0.75, 0}
	registry.Get[physics.Collider](g.World, p.Hero).Layer = ghostLayer
	p.Falls++
	audio.Play(g.World, "hurt")
}

// respawnHero puts the hero back at the latest checkpoint.
func (g *Game) respawnHero() {
	hero, body, _ := g.hero()
	w, p := g.World, g.Progress()
	hero.Hurt, body.Velocity = false, mgl32.Vec3{}
	registry.Get[physics.Collider](w, p.Hero).Layer = heroLayer
	registry.Get[transform.Transform](w, p.Hero).Position = p.Respawn
	registry.Set(w, p.Hero, render.Interpolated{})
	g.cutToHero()
}

// Collision layers, as in the prefabs. Zones do not notice a ghost.
const heroLayer, ghostLayer = 2, 8

// face mirrors e to look along the sign of x, unless x is zero.
func face(w *registry.World, e registry.Entity, x float32) {
	switch t := registry.Get[transform.Transform](w, e); {
	case x > 0:
		t.Scale = mgl32.Vec3{1, 1, 1}
	case x < 0:
		t.Scale = mgl32.Vec3{-1, 1, 1}
	}
}
