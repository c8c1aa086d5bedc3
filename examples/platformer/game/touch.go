package game

import (
	"errors"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/ai"
	"github.com/muster/muster/kit/anim"
	"github.com/muster/muster/kit/audio"
	"github.com/muster/muster/kit/physics"
	"github.com/muster/muster/kit/render"
	"github.com/muster/muster/kit/tile"
	"github.com/muster/muster/kit/tiled"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/prefab"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
	"github.com/muster/muster/view"
)

// touchZones acts on each zone that the hero has entered.
func (g *Game) touchZones(f *system.Frame) (err error) {
	w, p := f.World, g.Progress()
	for t := range g.triggers.Read() {
		if t.State != physics.Enter || t.Other != p.Hero || registry.Get[Hero](w, p.Hero).Hurt {
			continue
		}
		switch zone := t.Zone; {
		case registry.Has[Enemy](w, w.Parent(zone)):
			err = errors.Join(err, g.meetEnemy(w.Parent(zone)))
		case registry.Has[Pickup](w, zone):
			pickup := registry.Get[Pickup](w, zone)
			p.Coins += pickup.Worth
			audio.Play(w, pickup.Sound)
			err = errors.Join(err, g.burst(zone))
		case registry.Has[Checkpoint](w, zone):
			g.raiseFlag(zone)
		case registry.Has[Switch](w, zone):
			g.pressSwitch(zone)
		case registry.Has[Exit](w, zone) && !w.Alive(p.Leaving):
			p.Leaving = zone
			audio.Play(w, "exit")
		}
	}
	return err
}

func (g *Game) raiseFlag(flag registry.Entity) {
	if p, place := g.Progress(), transform.WorldPosition(g.World, flag); p.Respawn != place {
		p.Respawn = place
		registry.Get[anim.SpriteAnimator](g.World, flag).Play("green")
		audio.Play(g.World, "flag")
	}
}

// pressSwitch sends the switch's door up by its own height.
func (g *Game) pressSwitch(e registry.Entity) {
	w, s := g.World, registry.Get[Switch](g.World, e)
	steering, box, isDoor := view.Of2[ai.Steering, physics.Collider](w).Get(s.Door)
	if s.Pressed || !isDoor {
		return
	}
	s.Pressed, steering.Behavior = true, ai.Arrive
	steering.Point = transform.WorldPosition(w, s.Door).Add(mgl32.Vec3{0, 2 * box.HalfExtents.Y(), 0})
	registry.Get[anim.SpriteAnimator](w, e).Play("down")
	audio.Play(w, "switch")
}

// touchHazards hurts a hero who is in a tile of the class Hazard, or below the map.
func (g *Game) touchHazards(f *system.Frame) error {
	w, p := f.World, g.Progress()
	level, place := registry.Get[tiled.Map](w, p.Level), transform.WorldPosition(w, p.Hero)
	hurt := place.Y() < level.Min.Y()
	for e, layer := range view.Of[tile.Layer](w).All() {
		cell := layer.At(layer.Locate(place.Sub(transform.WorldPosition(w, e)).Vec2()))
		hurt = hurt || !registry.Has[render.Parallax](w, e) && level.Tile(cell).Class == "Hazard"
	}
	if hurt {
		g.hurtHero()
	}
	return nil
}

// burst turns e into a puff of smoke.
func (g *Game) burst(e registry.Entity) error {
	place := transform.Transform{Position: transform.WorldPosition(g.World, e)}
	g.World.DestroyDeep(e)
	_, err := g.prefabs.SpawnWith(g.World, "Puff", g.Progress().Level, prefab.With(place))
	return err
}
