package ai_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/muster/muster/kit/ai"
	"github.com/muster/muster/kit/internal/stock/stocktest"
	"github.com/muster/muster/kit/physics"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
)

func gameWith(t *testing.T, options ...system.Option) *stocktest.Game {
	w := registry.NewWorld(registry.WithSeed(1))
	g := &stocktest.Game{TB: t, W: w, S: system.NewScheduler(w, options...)}
	g.Must(physics.Install(g.S))
	g.Must(ai.Install(g.S))
	return g
}

func TestSteeringAtAnyRatioOfFramesToSteps(t *testing.T) {
	for _, steps := range []time.Duration{20, 60} {
		for _, frames := range []time.Duration{13, 30, 59, 60, 144, 1000} {
			t.Run(fmt.Sprintf("%d frames and %d steps a second", frames, steps), func(t *testing.T) {
				g := gameWith(t, system.WithFixedStep(time.Second/steps))
				guard := agent(g, ai.Steering{Behavior: ai.Patrol, Speed: 7})
				registry.Add(g.W, guard, ai.Route{Waypoints: []v3{{4, 0, 0}, {4, 0, 4}, {0, 0, 4}, {0, 0, 0}}})
				var guests []registry.Entity
				for _, acceleration := range []float32{0, 30} {
					guests = append(guests, agent(g, ai.Steering{Behavior: ai.Arrive, Speed: 7, Acceleration: acceleration, Point: v3{0, 10, 0}}))
				}
				passed, next := 0, int32(0)
				for range 10 * frames {
					g.Must(g.S.Update(time.Second / frames))
					if now := registry.Get[ai.Route](g.W, guard).Next; now != next {
						passed, next = passed+1, now
					}
					for _, e := range guests {
						if at := position(g, e); at[1] > 10.02 {
							t.Fatalf("it overshot to %v", at)
						}
					}
				}
				if passed < 16 || passed > 20 { // It covers 70, in legs of 4 less the corners that it cuts.
					t.Errorf("the guard passed %d waypoints", passed)
				}
				for _, e := range guests {
					g.Near("the stop", position(g, e), v3{0, 10, 0}, 0.01)
				}
			})
		}
	}
}

func TestALockedBodyIsSteeredInItsPlane(t *testing.T) {
	g := gameWith(t)
	e := agent(g, ai.Steering{Behavior: ai.Seek, Speed: 5, Point: v3{3, 4, 100}})
	registry.Get[physics.RigidBody](g.W, e).Lock, registry.Get[physics.RigidBody](g.W, e).Velocity = physics.XY, v3{}
	g.Run(1)
	g.Near("the velocity", velocity(g, e), v3{3, 4, 0}, 1e-5)
}

func TestWorkersSteerAgentsAtAnyDepth(t *testing.T) {
	g := gameWith(t, system.WithWorkers(3))
	chain := []registry.Entity{marker(g, v3{1, 0, 0})}
	for i := range 7 {
		chain = append(chain, marker(g, v3{1, 0, 0}))
		g.Must(g.W.SetParent(chain[i+1], chain[i]))
	}
	var agents []registry.Entity
	for i := range 2000 {
		e := agent(g, ai.Steering{Behavior: ai.Seek, Speed: 100, Acceleration: 100, Target: chain[i%8]})
		registry.Get[physics.RigidBody](g.W, e).Velocity = v3{}
		if agents = append(agents, e); i%3 == 0 {
			g.Must(g.W.SetParent(e, chain[4]))
		}
	}
	g.Run(1)
	for i, e := range agents {
		want := v3{1, 0, 0} // An agent that was steered twice would have twice this.
		if i%3 == 0 {
			want[0] = float32(min(max(i%8-4, -1), 1))
		}
		g.Near(fmt.Sprint("the velocity of agent ", i), velocity(g, e), want, 1e-4)
	}
}
