package game

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/render"
	"github.com/muster/muster/kit/tiled"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
)

// The size of the view, in the pixels of the art.
const (
	Width  = 384
	Height = 216
)

// cameraGoal is a little ahead of the hero's run, as far as the map allows.
func (g *Game) cameraGoal() mgl32.Vec3 {
	w, p := g.World, g.Progress()
	_, body, _ := g.hero()
	level := registry.Get[tiled.Map](w, p.Level)
	half := mgl32.Vec2{float32(Width) / Height, 1}.Mul(registry.Get[render.Camera](w, p.Camera).Height / 2)
	goal := transform.WorldPosition(w, p.Hero).Add(mgl32.Vec3{0.45 * body.Velocity.X(), 0, 0})
	for axis := range 2 {
		goal[axis] = mgl32.Clamp(goal[axis], level.Min[axis]+half[axis], level.Max[axis]-half[axis])
	}
	return goal
}

// followHero eases the camera towards its goal.
func (g *Game) followHero(f *system.Frame) error {
	const eagerness = 4 // per second
	if hero, _, _ := g.hero(); !hero.Hurt {
		t := registry.Get[transform.Transform](f.World, g.Progress().Camera)
		t.Position = t.Position.Add(g.cameraGoal().Sub(t.Position).Mul(eagerness * f.Dt))
	}
	return nil
}

// cutToHero puts the camera at its goal at once.
func (g *Game) cutToHero() {
	camera := g.Progress().Camera
	registry.Get[transform.Transform](g.World, camera).Position = g.cameraGoal()
	registry.Set(g.World, camera, render.Interpolated{})
}
