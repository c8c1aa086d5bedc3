package life_test

import (
	"fmt"
	"log"
	"time"

	"github.com/muster/muster/kit/life"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
)

func ExampleDeath() {
	w := registry.NewWorld()
	s := system.NewScheduler(w)
	knight, orc := w.CreateNamed("knight"), w.CreateNamed("orc")
	registry.Add(w, orc, life.Health{Health: 30, MaxHealth: 30})
	if err := life.Install(s); err != nil {
		log.Fatal(err)
	}

	deaths := system.EventsOf[life.Death](s).NewReader()
	err := s.Add(system.Spec{Name: "score", Phase: system.Lifecycle, Run: func(*system.Frame) error {
		for d := range deaths.Read() {
			fmt.Println(w.Name(d.Killer), "killed", w.Name(d.Entity))
		}
		return nil
	}})
	life.Damage(w, orc, 50, knight)

	fmt.Println(err, s.Update(time.Second/60), w.Alive(orc))
	// Output:
	// knight killed orc
	// <nil> <nil> false
}

func ExampleInactiveSet() {
	w := registry.NewWorld()
	room, lamp := w.Create(), w.Create()
	if err := w.SetParent(lamp, room); err != nil {
		log.Fatal(err)
	}
	life.SetActive(w, room, false)

	var inactive life.InactiveSet
	inactive.Collect(w)
	fmt.Println(inactive.Has(lamp), life.IsActive(w, lamp))
	// Output: true false
}
