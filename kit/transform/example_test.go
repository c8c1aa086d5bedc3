package transform_test

import (
	"fmt"
	"log"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/view"
)

func Example() {
	w := registry.NewWorld()
	tank, turret := w.Create(), w.Create()
	registry.Add(w, tank, transform.Transform{Position: mgl32.Vec3{10, 0, 0}})
	registry.Add(w, turret, transform.Transform{Position: mgl32.Vec3{0, 1, 0}})
	if err := w.SetParent(turret, tank); err != nil {
		log.Fatal(err)
	}

	registry.Get[transform.Transform](w, tank).Position[2] = 5
	fmt.Println(transform.WorldPosition(w, turret)) // [10 1 5]
	// Output: [10 1 5]
}

func ExampleLookAt() {
	w := registry.NewWorld()
	turret := w.Create()

	up := mgl32.Vec3{0, 1, 0}
	if err := transform.LookAt(w, turret, mgl32.Vec3{-5, 0, -5}, up); err != nil {
		log.Fatal(err)
	}
	yaw := transform.ToEuler(transform.WorldRotation(w, turret)).Y() // 45
	fmt.Printf("%.0f\n", yaw)
	// Output: 45
}

func ExampleReparent() {
	w := registry.NewWorld()
	hand, sword := w.Create(), w.Create()
	registry.Add(w, hand, transform.Transform{Position: mgl32.Vec3{1, 1, 0}})
	registry.Add(w, sword, transform.Transform{Position: mgl32.Vec3{3, 1, 0}})

	if err := transform.Reparent(w, sword, hand, transform.KeepWorld); err != nil {
		log.Fatal(err)
	}
	fmt.Println(transform.WorldPosition(w, sword), transform.LocalPosition(w, sword))
	// Output: [3 1 0] [2 0 0]
}

func ExamplePoses() {
	type Enemy struct{}
	w := registry.NewWorld()
	enemy := w.Create()
	registry.Add(w, enemy, Enemy{})
	registry.Add(w, enemy, transform.Transform{Position: mgl32.Vec3{4, 0, 2}})

	poses := transform.Propagated(w)
	for e := range view.Of[Enemy](w).Entities() {
		if at, ok := poses.Position(e); ok {
			fmt.Println("enemy at", at)
		}
	}
	// Output: enemy at [4 0 2]
}
