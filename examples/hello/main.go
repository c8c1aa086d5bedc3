// Hello spawns a prefab and moves it until it leaves the field.
package main

import (
	"errors"
	"fmt"
	"log"
	"strings"
	"time"

	"github.com/muster/muster/prefab"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
	"github.com/muster/muster/view"
)

type Position struct{ X, Y float32 }
type Velocity struct{ X, Y float32 }

const arrow = `name = Arrow
component = Position
component = Velocity: 40 / 5`

func move(f *system.Frame) error {
	for e, row := range view.Of2[Position, Velocity](f.World).All() {
		pos, vel := row.Get()
		pos.X, pos.Y = pos.X+vel.X*f.Dt, pos.Y+vel.Y*f.Dt
		if pos.X > 100 {
			fmt.Println(f.World.Name(e), "leaves at", *pos)
			f.World.Destroy(e) // any change is allowed inside a loop
		}
	}
	return nil
}

func main() {
	w, lib := registry.NewWorld(), prefab.NewLibrary()
	s := system.NewScheduler(w)
	err := errors.Join(
		registry.Define[Position](w, "Position"),
		registry.Define[Velocity](w, "Velocity"),
		s.Add(system.Spec{Name: "move", Phase: system.Physics, Run: move}),
		lib.Load("arrow.prefab", strings.NewReader(arrow)),
	)
	if err == nil {
		_, err = lib.Spawn(w, "Arrow")
	}
	for err == nil && w.Len() > 0 {
		err = s.Update(time.Second) // prints: Arrow leaves at {120 15}
	}
	if err != nil {
		log.Fatal(err)
	}
}
