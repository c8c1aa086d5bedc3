package spatial_test

import (
	"fmt"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/spatial"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/view"
)

func ExampleCollect() {
	type Enemy struct{}
	w := registry.NewWorld()
	for i, name := range []string{"orc", "troll"} {
		e := w.CreateNamed(name)
		registry.Add(w, e, transform.Transform{Position: mgl32.Vec3{3 + 20*float32(i), 4, 0}})
		registry.Add(w, e, Enemy{})
	}

	var enemies spatial.Index[mgl32.Vec3, registry.Entity] // keep it between frames
	spatial.Collect(&enemies, w, view.Of[Enemy](w).Entities())
	for n := range enemies.Within(mgl32.Vec3{0, 0, 0}, 10) {
		fmt.Println(w.Name(n.Value), "is", n.Distance, "away")
	}
	// Output: orc is 5 away
}

func ExampleIndex_Nearest() {
	var units spatial.Index[mgl32.Vec2, string]
	units.Add(mgl32.Vec2{0, 0}, "tower")
	units.Add(mgl32.Vec2{0, 3}, "orc")
	units.Add(mgl32.Vec2{-3, 0}, "troll")
	units.Add(mgl32.Vec2{1, 0}, "goblin")
	units.Build()

	var targets []spatial.Neighbor[mgl32.Vec2, string] // keep it too
	const reach, k = 10, 2
	targets = units.Nearest(targets[:0], mgl32.Vec2{0, 0}, reach, k, func(name string) bool { return name != "tower" })
	for _, n := range targets {
		fmt.Println(n.Value, n.Distance)
	}
	// Output:
	// goblin 1
	// orc 3
}

// Each boid takes the mean velocity of those around it. The index holds copies,
// so workers can write velocities while others read the old ones.
func Example_flocking() {
	type Boid struct{ Position, Velocity mgl32.Vec2 }
	w := registry.NewWorld()
	registry.Add(w, w.Create(), Boid{mgl32.Vec2{0, 0}, mgl32.Vec2{2, 0}})
	registry.Add(w, w.Create(), Boid{mgl32.Vec2{1, 0}, mgl32.Vec2{0, 2}})
	registry.Add(w, w.Create(), Boid{mgl32.Vec2{9, 9}, mgl32.Vec2{-1, 0}})
	boids := view.Of[Boid](w)
	var velocities spatial.Index[mgl32.Vec2, mgl32.Vec2]

	velocities.Clear()
	for _, b := range boids.All() {
		velocities.Add(b.Position, b.Velocity)
	}
	velocities.Build()

	boids.Parallel(0, nil, func(c view.Chunk[Boid], _ *registry.Commands) {
		flock := c.Get()
		for i := range flock {
			sum, count := mgl32.Vec2{}, float32(0)
			for n := range velocities.Within(flock[i].Position, 2) { // itself included
				sum, count = sum.Add(n.Value), count+1
			}
			flock[i].Velocity = sum.Mul(1 / max(count, 1))
		}
	})

	for _, b := range boids.All() {
		fmt.Println(b.Velocity)
	}
	// Output:
	// [1 1]
	// [1 1]
	// [-1 0]
}
