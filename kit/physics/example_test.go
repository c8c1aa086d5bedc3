package physics_test

import (
	"fmt"
	"log"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/physics"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
)

// drop returns a game in which a ball is about to fall to the ground.
func drop() (*registry.World, *system.Scheduler, registry.Entity) {
	w := registry.NewWorld()
	s := system.NewScheduler(w)
	if err := physics.Install(s); err != nil {
		log.Fatal(err)
	}

	ground := w.CreateNamed("ground")
	registry.Add(w, ground, physics.Collider{Shape: physics.Plane})

	ball := w.CreateNamed("ball")
	registry.Add(w, ball, transform.Transform{Position: mgl32.Vec3{0, 5, 0}})
	registry.Add(w, ball, physics.Collider{Shape: physics.Sphere, Radius: 0.5})
	registry.Add(w, ball, registry.Type[physics.RigidBody](w).Default())
	return w, s, ball
}

func playTwoSeconds(s *system.Scheduler) {
	for range 120 {
		if err := s.Update(time.Second / 60); err != nil {
			log.Fatal(err)
		}
	}
}

func Example() {
	w, s, ball := drop()
	playTwoSeconds(s)
	fmt.Printf("%.2f\n", registry.Get[transform.Transform](w, ball).Position)
	// Output: [0.00 0.50 0.00]
}

func ExampleCharacter() {
	w, s, _ := drop()
	hero, run, jump := w.Create(), float32(1), false
	registry.Add(w, hero, transform.Transform{Position: mgl32.Vec3{2, 0.5, 0}})
	registry.Add(w, hero, physics.Collider{HalfExtents: mgl32.Vec3{0.4, 0.5, 0.5}})
	registry.Add(w, hero, physics.RigidBody{Type: physics.Dynamic, GravityFactor: 1, Lock: physics.XY})
	registry.Add(w, hero, physics.Character{StepHeight: 0.3})
	err := s.Add(system.Spec{Name: "control", Phase: system.PrePhysics, Run: func(*system.Frame) error {
		body, feet := registry.Get[physics.RigidBody](w, hero), registry.Get[physics.Character](w, hero)
		body.Velocity[0] = 4 * run
		if jump && feet.Grounded {
			body.Velocity[1] = 6
		}
		return nil
	}})
	if err != nil {
		log.Fatal(err)
	}
	playTwoSeconds(s)
	fmt.Printf("%.1f on the %s\n", registry.Get[transform.Transform](w, hero).Position, w.Name(registry.Get[physics.Character](w, hero).Ground))
	// Output: [10.0 0.5 0.0] on the ground
}

func ExampleContact() {
	_, s, _ := drop()
	contacts := system.EventsOf[physics.Contact](s).NewReader()
	err := s.Add(system.Spec{Name: "thuds", Phase: system.PostPhysics, Run: func(*system.Frame) error {
		for c := range contacts.Read() {
			if c.Impulse > 5 {
				fmt.Printf("a thud of %.0f\n", c.Impulse)
			}
		}
		return nil
	}})
	if err != nil {
		log.Fatal(err)
	}
	playTwoSeconds(s)
	// Output: a thud of 10
}

func ExampleTrigger() {
	w, s, _ := drop()
	hoop := w.Create()
	registry.Add(w, hoop, transform.Transform{Position: mgl32.Vec3{0, 3, 0}})
	registry.Add(w, hoop, physics.Collider{Shape: physics.Sphere, Radius: 0.2, IsTrigger: true})
	system.EventsOf[physics.Trigger](s).Subscribe(hoop, func(_ registry.Entity, t physics.Trigger) {
		if t.State != physics.Stay {
			fmt.Println(t.State, w.Name(t.Other))
		}
	})
	playTwoSeconds(s)
	// Output:
	// Enter ball
	// Exit ball
}

func ExampleSpace() {
	w, _, _ := drop()
	var space physics.Space
	space.Collect(w)
	if hit, ok := space.Raycast(mgl32.Vec3{0, 9, 0}, mgl32.Vec3{0, -1, 0}, 100, 0); ok {
		fmt.Println(w.Name(hit.Entity), "at", hit.Distance)
	}
	blast := physics.Collider{Shape: physics.Sphere, Radius: 2}
	for e := range space.Overlap(blast, mgl32.Vec3{0, 1, 0}) {
		fmt.Println(w.Name(e), "is in the blast")
	}
	crate := physics.Collider{HalfExtents: mgl32.Vec3{1, 1, 1}}
	if hit, ok := space.Sweep(crate, mgl32.Vec3{0, 9, 0}, mgl32.Vec3{0, -1, 0}, 100); ok {
		fmt.Printf("it lands on the %s after %.1f\n", w.Name(hit.Entity), hit.Distance)
	}
	// Output:
	// ball at 3.5
	// ground is in the blast
	// it lands on the ball after 2.5
}
