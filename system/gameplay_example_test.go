package system_test

import (
	"errors"
	"fmt"
	"time"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
	"github.com/muster/muster/view"
)

type Screen int

const (
	Title Screen = iota
	Playing
)

type Paused bool

func ExampleNewStates() {
	w := registry.NewWorld()
	s := system.NewScheduler(w)
	screen := system.NewStates(s, Title)
	screen.OnEnter(Playing, func(f *system.Frame) error {
		screen.Own(Playing, f.World.CreateNamed("Hero")) // destroyed on leaving Playing
		return nil
	})
	check(s.Add(system.Spec{Name: "fight", Phase: system.AI, If: screen.In(Playing), Run: say("fight")}))

	screen.Set(Playing)
	check(s.Update(time.Second))
	screen.Set(Title)
	check(s.Update(time.Second))
	fmt.Println(w.Len())
	// Output:
	// fight 1s
	// 0
}

func ExampleStates_PauseIn() {
	w := registry.NewWorld()
	s := system.NewScheduler(w)
	screen := system.NewStates(s, Playing)
	paused := system.NewStates(s, Paused(false))
	paused.PauseIn(true)
	check(s.Add(system.Spec{Name: "menu", RealTime: true, If: paused.In(true), Run: say("menu")}))
	screen.OnExit(Playing, func(*system.Frame) error {
		s.ClearEvents() // or the next game would hear of this one's last frame
		return nil
	})
	check(s.Add(system.Spec{Name: "fight", Phase: system.AI, Run: say("fight")}))
	paused.Set(true)
	check(s.Update(time.Second))
	// Output: menu 1s
}

func ExampleSpec_after() {
	w := registry.NewWorld()
	s := system.NewScheduler(w)
	check(errors.Join(
		s.Add(system.Spec{Name: "shoot", Phase: system.AI, After: []string{"aim"}, Run: say("shoot")}),
		s.Add(system.Spec{Name: "aim", Phase: system.AI, Run: say("aim")}),
	))
	check(s.Update(time.Second))
	// Output:
	// aim 1s
	// shoot 1s
}

func ExampleScheduler_TryPost() {
	w := registry.NewWorld()
	s := system.NewScheduler(w)
	joined := make(chan registry.Entity, 1)
	err := s.TryPost(func(w *registry.World) { joined <- w.CreateNamed("Ada") })
	check(errors.Join(err, s.Update(0)))
	fmt.Println(w.Name(<-joined))
	// Output: Ada
}

func ExampleFrame_RandomFor() {
	w := registry.NewWorld()
	registry.Add(w, w.Create(), Health{10})
	s := system.NewScheduler(w, system.WithSeed(7))
	check(s.Add(system.Spec{Name: "plague", Run: func(f *system.Frame) error {
		for e, h := range view.Of[Health](f.World).All() {
			h.HP -= 1 + f.RandomFor(e).IntN(6)
		}
		return nil
	}}))
	check(s.Update(0))
	_, h, _ := view.Of[Health](w).Single()
	fmt.Println(4 <= h.HP && h.HP <= 9)
	// Output: true
}

func ExampleScheduler_Timings() {
	w := registry.NewWorld()
	s := system.NewScheduler(w)
	check(s.Update(0))
	times := s.Timings()
	fmt.Println(times.Frame.Runs, times.Percentile(50) <= times.Percentile(99))
	// Output: 1 true
}
