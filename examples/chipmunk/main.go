// Chipmunk joins the physics library github.com/jakecoffman/cp to a World through
// hooks, for bodies that spin and for joints. It swings a plank on a hinge, and then
// lets it fall.
package main

import (
	"fmt"
	"log"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/jakecoffman/cp/v2"

	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
)

const step = time.Second / 60

// A scene is a plank that is hinged to a post by its left end, above a floor.
type scene struct {
	*bridge
	scheduler   *system.Scheduler
	post, plank registry.Entity
}

func newScene() (*scene, error) {
	w := registry.NewWorld()
	s := system.NewScheduler(w, system.WithFixedStep(step))
	b, err := install(s)
	if err != nil {
		return nil, err
	}
	spawn := func(x, y float32, box Box) registry.Entity {
		e := w.Create()
		registry.Add(w, e, transform.Transform{Position: mgl32.Vec3{x, y, 0}})
		registry.Add(w, e, box)
		return e
	}
	spawn(0, -1, Box{Size: cp.Vector{X: 100, Y: 2}})
	post := spawn(0, 5, Box{Size: cp.Vector{X: 0.2, Y: 0.2}})
	plank := spawn(2, 5, Box{Size: cp.Vector{X: 4, Y: 0.5}, Mass: 1})
	err = b.hinges.Link(plank, post, Hinge{OnSource: cp.Vector{X: -2}})
	return &scene{b, s, post, plank}, err
}

func (s *scene) play(steps int) {
	for range steps {
		if err := s.scheduler.Update(step); err != nil {
			log.Fatal(err)
		}
	}
}

func main() {
	s, err := newScene()
	if err != nil {
		log.Fatal(err)
	}
	s.play(45)
	fmt.Printf("the plank has swung to %.0f°\n", transform.ToEuler(transform.WorldRotation(s.world, s.plank)).Z())
	s.world.Destroy(s.post) // The hinge goes with it.
	s.play(300)
	fmt.Println("it lies on the floor:", transform.WorldPosition(s.world, s.plank).Y() < 0.3)
}
