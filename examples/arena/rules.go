package main

import (
	"errors"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/ai"
	"github.com/muster/muster/kit/life"
	"github.com/muster/muster/kit/physics"
	"github.com/muster/muster/kit/render"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
	"github.com/muster/muster/view"
)

const (
	searchEvery = 0.6 // seconds between a unit's looks around
	ramDamage   = 4   // for each unit of impulse between enemies
	panicBelow  = 0.3 // the share of its health at which a unit falls back
)

func ids(types ...registry.TypeID) []registry.TypeID { return types }

func id[T any](w *registry.World) registry.TypeID { return registry.Type[T](w).ID() }

// addSystems adds the game's own systems. The two of Animation declare what
// they use and do not conflict, so they run side by side.
func (g *game) addSystems() error {
	w := g.world
	var err error
	for _, spec := range []system.Spec{
		{Name: "arena.hits", Phase: system.Physics, Run: g.hits},
		{
			Name: "arena.pose", Phase: system.Animation, Run: pose(),
			Reads:  ids(id[Gun](w), id[Turret](w), id[Blast](w), id[physics.RigidBody](w)),
			Writes: ids(id[transform.Transform](w)),
		},
		{
			Name: "arena.fade", Phase: system.Animation, Run: fade,
			Reads: ids(id[Blast](w)), Writes: ids(id[render.MeshRenderer](w)),
		},
		{Name: "arena.search", Phase: system.AI, Run: g.search()},
		{Name: "arena.fire", Phase: system.AI, Run: g.fire},
		{Name: "arena.gunfire", Phase: system.Audio, Run: gunfire},
		{Name: "arena.listen", Phase: system.Audio, Priority: 200, Run: g.listen},
		{Name: "arena.casualties", Phase: system.Lifecycle, Run: g.casualties},
		{Name: "arena.bars", Phase: system.Render, Priority: -200, Run: healthBars},
	} {
		err = errors.Join(err, g.scheduler.Add(spec))
	}
	return err
}

// hits turns the step's events into damage.
func (g *game) hits(f *system.Frame) error {
	w := f.World
	for t := range g.triggers.Read() {
		// A shot that touches two things is gone by the second.
		if shot := registry.Get[Shot](w, t.Zone); shot != nil && t.State == physics.Enter {
			life.Damage(w, t.Other, shot.Damage, shot.Shooter)
			g.spawn(shot.Impact, transform.LocalPosition(w, t.Zone))
			w.DestroyDeep(t.Zone)
		}
	}
	for c := range g.contacts.Read() {
		if a := registry.Get[Unit](w, c.A); a != nil {
			if b := registry.Get[Unit](w, c.B); b != nil && a.Team != b.Team {
				life.Damage(w, c.A, ramDamage*c.Impulse, c.B)
				life.Damage(w, c.B, ramDamage*c.Impulse, c.A)
			}
		}
	}
	return nil
}

type searchChunk = view.Chunk4[Unit, Gun, life.Health, ai.Steering]

// search returns a system that sends each unit at the nearest enemy in sight, or
// else to its post. Its chunks are shared among the workers, by a function that
// is made once so that a frame allocates nothing.
func (g *game) search() func(*system.Frame) error {
	var dt float32
	look := func(c searchChunk, _ *registry.Commands) { g.look(c, g.poses, dt) }
	return func(f *system.Frame) error {
		dt, g.space.Workers = f.Dt, f.Workers
		g.space.Collect(f.World) // This also brings g.poses up to date.
		view.Of4[Unit, Gun, life.Health, ai.Steering](f.World).Parallel(f.Workers, nil, look)
		return nil
	}
}

func (g *game) look(c searchChunk, poses transform.Poses, dt float32) {
	units, guns, healths, steerings := c.Get()
	for i := range units {
		u, s := &units[i], &steerings[i]
		if u.Search -= dt; u.Search > 0 {
			continue
		}
		u.Search = searchEvery
		at, _ := poses.Position(c.Entity(i))
		s.Behavior, s.Target, s.Point, s.Radius = ai.Arrive, g.nearestEnemy(u, at, poses), u.Post, 0
		if !s.Target.IsZero() {
			s.Radius = guns[i].Range * u.Dice.between(0.5, 0.95)
			if healths[i].Health < panicBelow*healths[i].MaxHealth {
				s.Behavior, s.Radius = ai.Flee, guns[i].Range*0.9
			}
		}
	}
}

func (g *game) nearestEnemy(u *Unit, at mgl32.Vec3, poses transform.Poses) (nearest registry.Entity) {
	var least float32
	for e := range g.space.Overlap(physics.Collider{Shape: physics.Sphere, Radius: u.Sight, Mask: u.Team.enemy().layer()}, at) {
		there, _ := poses.Position(e)
		if d := there.Sub(at).LenSqr(); nearest.IsZero() || d < least {
			nearest, least = e, d
		}
	}
	return nearest
}

// fire aims the guns, and spawns their shots from inside the loop.
func (g *game) fire(f *system.Frame) error {
	poses := g.poses // Nothing has moved since the search.
	for e, row := range view.Of3[Unit, Gun, ai.Steering](f.World).All() {
		u, gun, s := row.Get()
		gun.Fired, gun.Cooldown = false, max(gun.Cooldown-f.Dt, 0)
		at, _ := poses.Position(e)
		target, ok := poses.Position(s.Target)
		if !ok {
			continue
		}
		gun.Aim = facing(target.Sub(at))
		distance := target.Sub(at).Len()
		if gun.Cooldown > 0 || distance > gun.Range {
			continue
		}
		gun.Fired, gun.Cooldown = true, gun.Reload*u.Dice.between(0.8, 1.2)
		g.battle().Shots++
		way := gun.Aim.Rotate(mgl32.Vec3{u.Dice.between(-0.07, 0.07), 0, -1})
		shot := g.spawn(gun.Shot, at.Add(gun.Aim.Rotate(gun.Muzzle)))
		need[transform.Transform](g, shot).Rotation = facing(way)
		need[physics.RigidBody](g, shot).Velocity = way.Mul(gun.Speed)
		need[Shot](g, shot).Shooter = e
		collider := need[physics.Collider](g, shot)
		collider.Layer, collider.Mask = shotLayer, sceneryLayer|u.Team.enemy().layer()
	}
	return nil
}

// casualties counts the dead, leaves their remains and sends a replacement
// from the rear.
func (g *game) casualties(f *system.Frame) error {
	for d := range g.deaths.Read() {
		unit := registry.Get[Unit](f.World, d.Entity)
		if unit == nil {
			continue
		}
		u := *unit // outside a loop, a spawn may move the component
		g.battle().Losses[u.Team&1]++
		at := transform.LocalPosition(f.World, d.Entity)
		at[1] = 0
		remains := g.spawn(u.Remains, at)
		need[transform.Transform](g, remains).Rotation = transform.LocalRotation(f.World, d.Entity)
		g.paint(remains, u.Team)
		g.spawn("Smoke", at)
		g.enlist(u.Team, u.Post, frontDepth, u.Dice)
	}
	return nil
}
