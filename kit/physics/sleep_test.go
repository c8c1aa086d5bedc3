package physics

import (
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/internal/stock"
	"github.com/muster/muster/kit/internal/stock/stocktest"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
)

// No game can see sleep, so this looks inside.
func TestOnlyTheStackThatIsDisturbedWakes(t *testing.T) {
	g := stocktest.New(t)
	s := &stepper{contactEvents: stock.Events[Contact](g.S), triggerEvents: stock.Events[Trigger](g.S)}
	g.Must(Register(g.W))
	g.Must(g.S.Add(system.Spec{Name: "step", Phase: system.Physics, Run: s.run}))
	registry.Add(g.W, g.W.Create(), Collider{Shape: Plane})
	var top registry.Entity
	for i := range 12 {
		top = g.W.Create()
		registry.Add(g.W, top, transform.Transform{Position: mgl32.Vec3{float32(i / 3 * 4), 0.6 + 1.1*float32(i%3), 0}})
		registry.Add(g.W, top, registry.Type[Collider](g.W).Default())
		registry.Add(g.W, top, registry.Type[RigidBody](g.W).Default())
	}
	wantAwake := func(steps, want int) {
		t.Helper()
		if g.Run(steps); s.islands.awake != want {
			t.Fatalf("%d bodies are awake, want %d", s.islands.awake, want)
		}
	}
	wantAwake(1, 12)
	wantAwake(150, 0)
	registry.Get[RigidBody](g.W, top).Velocity[0] = 0.5
	wantAwake(1, 3)
	wantAwake(150, 0)
}
