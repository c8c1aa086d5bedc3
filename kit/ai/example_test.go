package ai_test

import (
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/ai"
	"github.com/muster/muster/kit/physics"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
)

// walk plays five seconds and prints where e has got to.
func walk(w *registry.World, e registry.Entity) {
	s := system.NewScheduler(w)
	err := errors.Join(physics.Install(s), ai.Install(s))
	for range 300 {
		err = errors.Join(err, s.Update(time.Second/60))
	}
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f\n", registry.Get[transform.Transform](w, e).Position)
}

func ExampleSteering() {
	w := registry.NewWorld()
	player, dog := w.Create(), w.Create()
	registry.Add(w, player, transform.Transform{Position: mgl32.Vec3{10, 0, 0}})

	registry.Add(w, dog, transform.Transform{})
	registry.Add(w, dog, physics.RigidBody{Type: physics.Kinematic})
	registry.Add(w, dog, ai.Steering{Behavior: ai.Arrive, Target: player, Speed: 4, Radius: 1.5})

	walk(w, dog)
	// Output: [8.5 0.0 0.0]
}

func ExampleRoute() {
	w := registry.NewWorld()
	guard := w.Create()
	registry.Add(w, guard, transform.Transform{})
	registry.Add(w, guard, physics.RigidBody{Type: physics.Kinematic})
	registry.Add(w, guard, ai.Steering{Behavior: ai.Patrol, Speed: 2})
	registry.Add(w, guard, ai.Route{Waypoints: []mgl32.Vec3{{3, 0, 0}, {3, 0, 3}}, Once: true})

	walk(w, guard)
	// Output: [3.0 0.0 3.0]
}
