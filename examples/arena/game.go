package main

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit"
	"github.com/muster/muster/kit/life"
	"github.com/muster/muster/kit/physics"
	"github.com/muster/muster/kit/render"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/prefab"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
)

const (
	frameTime = time.Second / 30

	// The field is a grid of equal fronts, so that a battle of any size is as
	// dense. The spectator watches the first, at the origin.
	entitiesPerFront = 500
	frontPitch       = 120
	frontDepth       = 32 // along X, from the middle to a team's rear
	frontWidth       = 22 // along Z, from the middle to a flank
	rocksPerFront    = 7
)

// A game is the World with its systems. It holds no state of the battle, and
// no rule depends on ids or on the order of a loop.
type game struct {
	world     *registry.World
	scheduler *system.Scheduler
	prefabs   *prefab.Library

	contacts *system.Reader[physics.Contact]
	triggers *system.Reader[physics.Trigger]
	deaths   *system.Reader[life.Death]
	space    physics.Space
	poses    transform.Poses
	screen   screen

	// badPrefab is the first prefab in this frame that the rules could not use.
	badPrefab error
}

// newGame returns a game with an empty World.
func newGame(prefabs *prefab.Library, seed uint64, opts ...system.Option) (*game, error) {
	w := registry.NewWorld(registry.WithSeed(seed))
	s := system.NewScheduler(w, opts...)
	g := &game{
		world: w, scheduler: s, prefabs: prefabs, poses: transform.Propagated(w),
		contacts: system.EventsOf[physics.Contact](s).NewReader(),
		triggers: system.EventsOf[physics.Trigger](s).NewReader(),
		deaths:   system.EventsOf[life.Death](s).NewReader(),
	}
	if err := errors.Join(kit.Install(s, render.NewRenderer(&g.screen)), register(w), g.addSystems()); err != nil {
		return nil, err
	}
	return g, prefabs.Check(w)
}

// step plays one frame.
func (g *game) step() error {
	g.badPrefab = nil
	g.battle().Frame++
	return g.scheduler.Update(frameTime)
}

func (g *game) battle() *Battle { return registry.Resource[Battle](g.world) }

// deploy lays out the field, and adds pairs of units until there are n entities.
func (g *game) deploy(seed uint64, n int) error {
	registry.SetResource(g.world, Battle{})
	for _, name := range []string{"Ground", "Sun", "Spectator", "HealthBars"} {
		g.spawn(name, mgl32.Vec3{})
	}
	d := dice(seed)
	fronts := max(1, n/entitiesPerFront)
	columns := int(math.Ceil(math.Sqrt(float64(fronts))))
	for i := range fronts {
		middle := mgl32.Vec3{float32(i%columns) * frontPitch, 0, float32(i/columns) * frontPitch}
		for range rocksPerFront {
			g.spawn("Rock", middle.Add(mgl32.Vec3{d.between(-frontDepth, frontDepth), 0, d.between(-frontWidth, frontWidth)}))
		}
		for more := true; more && g.badPrefab == nil; more = int64(g.world.Len()) < int64(n)*int64(i+1)/int64(fronts) {
			for _, t := range []team{red, blue} {
				post := middle.Add(mgl32.Vec3{0, 0, d.between(-frontWidth, frontWidth)})
				g.enlist(t, post, d.between(10, frontDepth), dice(d.roll()))
			}
		}
	}
	return g.badPrefab
}

// enlist adds a unit of a random kind, some way behind its post.
func (g *game) enlist(t team, post mgl32.Vec3, behind float32, d dice) {
	kind := "Soldier"
	if luck := d.between(0, 1); luck < 0.03 {
		kind = "HeavyTank"
	} else if luck < 0.12 {
		kind = "Tank"
	}
	e := g.spawn(kind, post.Add(mgl32.Vec3{t.side() * behind, 0, d.between(-1, 1)}))
	g.paint(e, t)
	forward := facing(mgl32.Vec3{-t.side(), 0, 0})
	need[transform.Transform](g, e).Rotation = forward
	need[physics.Collider](g, e).Layer = t.layer()
	gun := need[Gun](g, e)
	gun.Aim, gun.Cooldown = forward, d.between(0, gun.Reload)
	u := need[Unit](g, e)
	u.Team, u.Post, u.Search = t, post, d.between(0, searchEvery)
	u.Dice = d
}

// spawn adds a prefab, moved by an offset. On failure it gives the zero entity.
func (g *game) spawn(name string, offset mgl32.Vec3) registry.Entity {
	e, err := g.prefabs.Spawn(g.world, name)
	if g.badPrefab == nil {
		g.badPrefab = err
	}
	local := need[transform.Transform](g, e)
	local.Position = local.Position.Add(offset)
	return e
}

// need returns a component that the rules expect of a prefab. If a designer has
// left it out, it notes the mistake and returns a stand-in.
func need[T any](g *game, e registry.Entity) *T {
	if c := registry.Get[T](g.world, e); c != nil {
		return c
	}
	standIn := new(T)
	if g.badPrefab == nil {
		g.badPrefab = fmt.Errorf("the prefab %q needs the component %s", g.world.Name(e), reflect.TypeFor[T]().Name())
	}
	return standIn
}

// paint gives e and its descendants the colour of a team.
func (g *game) paint(e registry.Entity, t team) {
	if livery := registry.Get[Livery](g.world, e); livery != nil {
		need[render.MeshRenderer](g, e).Color = t.color().Mul(livery.Shade).Vec4(1)
	}
	for child := range g.world.Children(e) {
		g.paint(child, t)
	}
}

// facing returns the turn about Y that takes -Z towards dir.
func facing(dir mgl32.Vec3) mgl32.Quat {
	return mgl32.QuatRotate(float32(math.Atan2(float64(-dir[0]), float64(-dir[2]))), mgl32.Vec3{0, 1, 0})
}
