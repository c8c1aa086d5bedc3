package kit_test

import (
	"fmt"
	"log"
	"strings"
	"time"

	"github.com/muster/muster/kit"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/prefab"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
)

func Example() {
	w := registry.NewWorld()
	s := system.NewScheduler(w)
	if err := kit.Install(s, nil); err != nil { // nil: draw nothing
		log.Fatal(err)
	}

	lib := prefab.NewLibrary()
	if err := lib.Load("drone.prefab", strings.NewReader(`
		name = Drone
		component = Transform
		component = RigidBody: Kinematic
		component = Steering: Arrive / speed=8 / point=3,4,0`)); err != nil {
		log.Fatal(err)
	}
	drone, err := lib.Spawn(w, "Drone")
	for i := 0; i < 60 && err == nil; i++ {
		err = s.Update(time.Second / 60)
	}
	fmt.Printf("%.1f %v\n", transform.WorldPosition(w, drone), err)
	// Output: [3.0 4.0 0.0] <nil>
}
