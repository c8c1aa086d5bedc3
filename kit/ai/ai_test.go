package ai_test

import (
	"math"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/ai"
	"github.com/muster/muster/kit/internal/stock/stocktest"
	"github.com/muster/muster/kit/life"
	"github.com/muster/muster/kit/physics"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
)

type v3 = mgl32.Vec3

var nan = float32(math.NaN())

func marker(g *stocktest.Game, at v3) registry.Entity {
	e := g.W.Create()
	registry.Add(g.W, e, transform.Transform{Position: at})
	return e
}

// agent starts at the origin, rising at 1.
func agent(g *stocktest.Game, s ai.Steering) registry.Entity {
	e := marker(g, v3{})
	registry.Add(g.W, e, physics.RigidBody{Type: physics.Kinematic, Velocity: v3{0, 1, 0}})
	registry.Add(g.W, e, s)
	return e
}

func velocity(g *stocktest.Game, e registry.Entity) v3 {
	return registry.Get[physics.RigidBody](g.W, e).Velocity
}

func position(g *stocktest.Game, e registry.Entity) v3 {
	return registry.Get[transform.Transform](g.W, e).Position
}

func TestOneFrameOfSteering(t *testing.T) {
	for _, g := range []*stocktest.Game{
		stocktest.New(t, ai.Install),
		stocktest.New(t, stocktest.Sparse[ai.Steering]("Steering"), stocktest.Sparse[ai.Route]("Route"), ai.Install),
	} {
		goal := v3{3, 4, 0}
		child, gone, asleep := marker(g, v3{0, 4, 0}), marker(g, goal), marker(g, goal)
		g.Must(g.W.SetParent(child, marker(g, v3{3, 0, 0})))
		g.W.Destroy(gone)
		life.SetActive(g.W, asleep, false)
		for name, c := range map[string]struct {
			steering ai.Steering
			want     v3
		}{
			"idle":             {ai.Steering{Speed: 10, Point: goal}, v3{0, 1, 0}},
			"seek":             {ai.Steering{Behavior: ai.Seek, Speed: 10, Point: goal}, v3{6, 8, 0}},
			"seek a child":     {ai.Steering{Behavior: ai.Seek, Speed: 10, Target: child}, v3{6, 8, 0}},
			"seek on a plane":  {ai.Steering{Behavior: ai.Seek, Speed: 10, Point: goal, Planar: true}, v3{10, 1, 0}},
			"speed up":         {ai.Steering{Behavior: ai.Seek, Speed: 10, Acceleration: 50, Point: v3{0, 9, 0}}, v3{0, 1.5, 0}},
			"seek here":        {ai.Steering{Behavior: ai.Seek, Speed: 10}, v3{}},
			"flee":             {ai.Steering{Behavior: ai.Flee, Speed: 10, Point: goal}, v3{-6, -8, 0}},
			"flee when safe":   {ai.Steering{Behavior: ai.Flee, Speed: 10, Radius: 4, Point: goal}, v3{}},
			"flee from here":   {ai.Steering{Behavior: ai.Flee, Speed: 10}, v3{10, 0, 0}},
			"dead target":      {ai.Steering{Behavior: ai.Seek, Speed: 10, Target: gone, Point: goal}, v3{}},
			"inactive target":  {ai.Steering{Behavior: ai.Flee, Speed: 10, Target: asleep}, v3{}},
			"target at a NaN":  {ai.Steering{Behavior: ai.Arrive, Speed: 10, Target: marker(g, v3{nan, 0, 0})}, v3{}},
			"NaN point":        {ai.Steering{Behavior: ai.Flee, Speed: 10, Point: v3{0, nan, 0}}, v3{}},
			"NaN settings":     {ai.Steering{Behavior: ai.Arrive, Speed: nan, Acceleration: nan, Radius: nan, Point: goal}, v3{}},
			"no route":         {ai.Steering{Behavior: ai.Patrol, Speed: 10}, v3{}},
			"unknown behavior": {ai.Steering{Behavior: 99, Speed: 10, Point: goal}, v3{}},
		} {
			e, off := agent(g, c.steering), agent(g, c.steering)
			life.SetActive(g.W, off, false)
			g.Run(1)
			g.Near(name, velocity(g, e), c.want, 1e-5)
			g.Near(name+", inactive", velocity(g, off), v3{0, 1, 0}, 0)
		}
		g.Steady(1)
	}
}

func TestArriveStopsWithoutOvershooting(t *testing.T) {
	for _, acceleration := range []float32{0, 4, 100} {
		g := stocktest.New(t, physics.Install, ai.Install)
		e := agent(g, ai.Steering{Behavior: ai.Arrive, Speed: 5, Acceleration: acceleration, Radius: 2, Point: v3{0, 12, 0}})
		for range 500 {
			if g.Run(1); position(g, e)[1] > 10.005 {
				t.Fatalf("at acceleration %v it reached %v", acceleration, position(g, e))
			}
		}
		g.Near("the stop", position(g, e), v3{0, 10, 0}, 5e-3)
		g.Near("the velocity", velocity(g, e), v3{}, 1e-3)
	}
}

func TestPatrolVisitsWaypointsInOrder(t *testing.T) {
	for once, want := range map[bool][]int32{false: {0, 1, 3, 0, 1}, true: {0, 1, 3, 4}} {
		g := stocktest.New(t, physics.Install, ai.Install)
		e := agent(g, ai.Steering{Behavior: ai.Patrol, Speed: 7})
		registry.Add(g.W, e, ai.Route{Waypoints: []v3{{2, 0, 0}, {2, 0, 2}, {nan, 0, 0}, {0, 0, 2}}, Once: once})
		var got []int32
		for range 140 {
			g.Run(1)
			got = append(got, registry.Get[ai.Route](g.W, e).Next)
		}
		if got = slices.Compact(got); !slices.Equal(got, want) {
			t.Errorf("once %v: headed for %v, want %v", once, got, want)
		}
		if once {
			g.Near("the end", position(g, e), v3{0, 0, 2}, 0.04)
		}
	}
}

func TestARouteThatGoesNowhereStops(t *testing.T) {
	g := stocktest.New(t, ai.Install)
	for _, route := range []ai.Route{{}, {Waypoints: make([]v3, 3), Next: -7}, {Waypoints: []v3{{nan, 0, 0}}, Next: 99}} {
		e := agent(g, ai.Steering{Behavior: ai.Patrol, Speed: 1})
		registry.Add(g.W, e, route)
		g.Run(1)
		g.Near("the velocity", velocity(g, e), v3{}, 0)
	}
}

func TestARouteFollowsWhatItIsRelativeTo(t *testing.T) {
	g := stocktest.New(t, physics.Install, ai.Install)
	e, ship := agent(g, ai.Steering{Behavior: ai.Patrol, Speed: 7}), marker(g, v3{3, 0, 0})
	registry.Get[transform.Transform](g.W, ship).Scale = v3{2, 2, 2}
	registry.Add(g.W, e, ai.Route{Waypoints: []v3{{0, 0, 2}}, Once: true, RelativeTo: ship})
	g.Run(100)
	g.Near("the end", position(g, e), v3{3, 0, 4}, 0.04)
	*registry.Get[ai.Route](g.W, e) = ai.Route{Waypoints: []v3{{9, 9, 9}}, RelativeTo: ship}
	g.W.Destroy(ship)
	g.Run(2)
	g.Near("the velocity with no frame", velocity(g, e), v3{}, 0)
}
