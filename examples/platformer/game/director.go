package game

import (
	"fmt"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/render"
	"github.com/muster/muster/kit/tiled"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
	"github.com/muster/muster/view"
)

const (
	firstLevel  = "levels/meadow.tmx"
	fadeSeconds = 0.5
)

// restart clears the World, and sets up the first level behind a closed curtain.
func (g *Game) restart(f *system.Frame) error {
	view.DestroyAll(view.Everything(f.World))
	camera, err := g.prefabs.Spawn(f.World, "Camera")
	if err != nil {
		return err
	}
	registry.SetResource(f.World, Progress{Camera: camera, Shade: 1})
	return g.enterLevel(firstLevel)
}

// enterLevel puts the named map in place of the present one.
func (g *Game) enterLevel(name string) error {
	w, p := g.World, g.Progress()
	level, err := g.prefabs.Spawn(w, name)
	if err != nil {
		return err
	}
	w.DestroyDeep(p.Level)
	hero, _, err := view.Of[Hero](w).Single()
	if err != nil {
		return fmt.Errorf("%s needs one hero: %w", name, err)
	}
	p.Level, p.Hero, p.Respawn = level, hero, transform.WorldPosition(w, hero)
	registry.Get[render.Camera](w, p.Camera).Background = registry.Get[tiled.Map](w, level).Background.Vec3()
	g.cutToHero()
	return nil
}

// direct closes the curtain on a hero who is hurt or leaving, changes the scene
// behind it, and opens it again.
func (g *Game) direct(f *system.Frame) error {
	w, p := f.World, g.Progress()
	hero, exit := registry.Get[Hero](w, p.Hero), registry.Get[Exit](w, p.Leaving)
	playing := g.Screen.Current() == Playing
	change := -f.Dt / fadeSeconds
	if playing {
		p.Time += f.Delta
		if hero.Hurt || exit != nil {
			change = -change
		}
	}
	p.Shade = mgl32.Clamp(p.Shade+change, 0, 1)
	registry.Get[render.SpriteBatch](w, p.Camera).Fade = 1 - p.Shade
	switch {
	case p.Shade < 1:
	case hero.Hurt:
		g.respawnHero()
	case exit != nil && exit.Next != "":
		return g.enterLevel(exit.Next)
	case exit != nil:
		g.Screen.Set(Ending)
	}
	return nil
}

// LevelTitle returns the title that the present map has in Tiled.
func (g *Game) LevelTitle() string {
	return tiled.PropertiesOf(g.World, g.Progress().Level).Text("title")
}
