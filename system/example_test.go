package system_test

import (
	"fmt"
	"log"
	"time"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
	"github.com/muster/muster/view"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// say returns a system that prints a word and its Delta.
func say(word string) func(*system.Frame) error {
	return func(f *system.Frame) error {
		fmt.Println(word, f.Delta)
		return nil
	}
}

func Example() {
	w := registry.NewWorld()
	ship := w.Create()
	registry.Add(w, ship, Position{})
	registry.Add(w, ship, Velocity{X: 4})

	s := system.NewScheduler(w)
	check(s.Add(system.Spec{
		Name:  "move",
		Phase: system.Physics,
		Run: func(f *system.Frame) error {
			for _, row := range view.Of2[Position, Velocity](f.World).All() {
				pos, vel := row.Get()
				pos.X += vel.X * f.Dt
			}
			return nil
		},
	}))
	check(s.Update(time.Second / 2))

	fmt.Println(registry.Get[Position](w, ship).X)
	// Output: 2
}

func ExampleFrame_Entities() {
	w := registry.NewWorld()
	registry.Add(w, w.CreateNamed("guard"), Health{HP: 3})
	w.CreateNamed("rock")
	s := system.NewScheduler(w)

	check(s.Add(system.Spec{
		Name:     "roll call",
		Requires: []registry.TypeID{registry.Type[Health](w).ID()},
		Run: func(f *system.Frame) error {
			for e := range f.Entities() {
				fmt.Println(f.World.Name(e))
			}
			return nil
		},
	}))

	check(s.Update(0))
	// Output: guard
}

func ExampleScheduler_OnUpdate() {
	w := registry.NewWorld()
	s := system.NewScheduler(w)

	s.OnUpdate(w.CreateNamed("spark"), func(f *system.Frame, e registry.Entity) {
		fmt.Println(f.World.Name(e), "fades")
		f.World.Destroy(e)
	})

	check(s.Update(0))
	check(s.Update(0))
	// Output: spark fades
}

func ExampleWithFixedStep() {
	w := registry.NewWorld()

	s := system.NewScheduler(w, system.WithFixedStep(10*time.Millisecond))
	check(s.Add(system.Spec{Name: "step", Phase: system.Physics, Run: say("step")}))
	check(s.Add(system.Spec{Name: "draw", Phase: system.Render, Run: func(f *system.Frame) error {
		fmt.Println("draw at", f.Alpha)
		return nil
	}}))
	check(s.Update(25 * time.Millisecond)) // two steps, and half of the next

	// Output:
	// step 10ms
	// step 10ms
	// draw at 0.5
}

func ExampleScheduler_SetPaused() {
	s := system.NewScheduler(registry.NewWorld())

	check(s.Add(system.Spec{Name: "think", Phase: system.AI, Run: say("think")}))
	check(s.Add(system.Spec{Name: "menu", RealTime: true, Run: say("menu")}))
	s.SetPaused(true)
	check(s.Update(time.Second)) // only the menu
	s.Step()
	check(s.Update(time.Second)) // both, and still paused

	// Output:
	// menu 1s
	// think 1s
	// menu 1s
}

func ExampleScheduler_SetTimeScale() {
	s := system.NewScheduler(registry.NewWorld())
	check(s.Add(system.Spec{Name: "think", Run: say("think")}))
	check(s.SetTimeScale(0.25))
	check(s.Update(time.Second))
	// Output: think 250ms
}

func ExampleSpec_conditions() {
	w := registry.NewWorld()
	registry.SetResource(w, Score{})
	s := system.NewScheduler(w)

	check(s.Add(system.Spec{
		Name:  "wave",
		Every: 2 * time.Second,
		If:    func(f *system.Frame) bool { return registry.Resource[Score](f.World).Points < 100 },
		Run:   say("wave"),
	}))

	for range 5 {
		check(s.Update(time.Second))
	}
	// Output:
	// wave 2s
	// wave 2s
}

func ExampleScheduler_Systems() {
	s := system.NewScheduler(registry.NewWorld())
	check(s.Add(system.Spec{Name: "draw", Phase: system.Render, Run: idle}))
	check(s.Add(system.Spec{Name: "move", Phase: system.Physics, Run: idle}))
	check(s.SetEnabled("draw", false))

	s.AfterUpdate(func() {
		for _, info := range s.Systems() {
			fmt.Println(info.Phase, info.Name, info.Enabled, info.Timing.Runs)
		}
	})

	check(s.Update(0))
	// Output:
	// Physics move true 1
	// Render draw false 0
}

func ExampleScheduler_Snapshot() {
	s := system.NewScheduler(registry.NewWorld(), system.WithFixedStep(10*time.Millisecond))
	check(s.Add(system.Spec{Name: "step", Phase: system.Physics, Run: say("step")}))
	check(s.Update(6 * time.Millisecond))

	snap := s.Snapshot(nil)               // pass an old one to reuse its memory
	check(s.Update(4 * time.Millisecond)) // a prediction
	check(s.Restore(snap))
	check(s.Update(4 * time.Millisecond)) // the same step again

	// Output:
	// step 10ms
	// step 10ms
}

func ExampleEventsOf() {
	s := system.NewScheduler(registry.NewWorld())

	type Goal struct{ Team string }
	goals := system.EventsOf[Goal](s)
	forCrowd := goals.NewReader()
	check(s.Add(system.Spec{Name: "crowd", Phase: system.Audio, Run: func(*system.Frame) error {
		for goal := range forCrowd.Read() {
			fmt.Println("cheer for", goal.Team)
		}
		return nil
	}}))
	goals.Send(Goal{Team: "red"})

	check(s.Update(0))
	check(s.Update(0))
	// Output: cheer for red
}

func ExampleReader_Missed() {
	s := system.NewScheduler(registry.NewWorld())
	ticks := system.EventsOf[int](s)
	ticks.SetLimit(2)
	late := ticks.NewReader()
	for i := range 5 {
		ticks.Send(i)
		check(s.Update(0))
	}
	for i := range late.Read() {
		fmt.Println("read", i)
	}
	fmt.Println("missed", late.Missed())
	// Output:
	// read 3
	// read 4
	// missed 3
}

func ExampleEvents_Subscribe() {
	w := registry.NewWorld()
	s := system.NewScheduler(w)
	door := w.CreateNamed("door")

	type Knock struct{ Times int }
	knocks := system.EventsOf[Knock](s)
	knocks.Subscribe(door, func(e registry.Entity, k Knock) {
		fmt.Println(w.Name(e), "hears", k.Times)
	})
	knocks.SendTo(door, Knock{Times: 3})

	w.Destroy(door)
	knocks.SendTo(door, Knock{Times: 4})
	// Output: door hears 3
}

func ExampleChanged() {
	w := registry.NewWorld()
	s := system.NewScheduler(w)
	hero := w.CreateNamed("hero")

	health, err := registry.Register[Health](w, "Health", registry.Tracked())
	check(err)
	check(s.Add(system.Spec{Name: "health bars", Run: func(f *system.Frame) error {
		for e := range system.Changed[Health](f) {
			fmt.Println("redraw", health.Get(e).HP)
		}
		for range system.Removed[Health](f) {
			fmt.Println("hide")
		}
		return nil
	}}))

	health.Add(hero, Health{HP: 10})
	check(s.Update(0))
	check(s.Update(0))

	health.Get(hero).HP--
	health.MarkChanged(hero)

	check(s.Update(0))
	w.Destroy(hero)
	check(s.Update(0))
	// Output:
	// redraw 10
	// redraw 9
	// hide
}

func ExampleSpec_sideBySide() {
	w := registry.NewWorld()
	registry.Add(w, w.Create(), Health{HP: 1})
	s := system.NewScheduler(w)
	move := idle

	check(s.Add(system.Spec{
		Name:   "move",
		Reads:  []registry.TypeID{registry.Type[Velocity](w).ID()},
		Writes: []registry.TypeID{registry.Type[Position](w).ID()},
		Run:    move,
	}))
	check(s.Add(system.Spec{
		Name:   "poison",
		Writes: []registry.TypeID{registry.Type[Health](w).ID()},
		Run: func(f *system.Frame) error {
			for e, h := range view.Of[Health](f.World).All() {
				if h.HP--; h.HP <= 0 {
					f.Commands.Destroy(e)
				}
			}
			return nil
		},
	}))

	check(s.Update(0))
	fmt.Println(w.Len())
	// Output: 0
}

func Example_parallelLoop() {
	w := registry.NewWorld()
	type Mover struct {
		Position Position
		Velocity Velocity
	}
	registry.NewBundle[Mover](w).SpawnFunc(1000, func(i int) Mover { return Mover{Velocity: Velocity{X: float32(i)}} })
	s := system.NewScheduler(w)

	var dt float32
	fly := func(c view.Chunk2[Position, Velocity], cmd *registry.Commands) {
		pos, vel := c.Get()
		for i := range pos {
			if pos[i].X += vel[i].X * dt; pos[i].X >= 100 {
				cmd.Destroy(c.Entity(i))
			}
		}
	}
	check(s.Add(system.Spec{Name: "fly", Run: func(f *system.Frame) error {
		dt = f.Dt
		view.Of2[Position, Velocity](f.World).Parallel(f.Workers, f.Commands, fly)
		return nil
	}}))

	check(s.Update(time.Second))
	fmt.Println(w.Len())
	// Output: 100
}

func Example_commands() {
	w := registry.NewWorld()
	tank := w.CreateNamed("tank")

	var cmd registry.Commands
	turret := cmd.Create()
	registry.DeferAdd(&cmd, turret, registry.Name("turret"))
	cmd.SetParent(turret, tank)
	check(cmd.Apply(w))

	for child := range w.Children(tank) {
		fmt.Println(w.Name(child))
	}
	// Output: turret
}

func ExampleWithChecks() {
	w := registry.NewWorld()
	e := w.Create()
	registry.Add(w, e, Health{HP: 1})

	s := system.NewScheduler(w, system.WithChecks())
	check(s.Add(system.Spec{
		Name:  "heal",
		Phase: system.AI,
		Reads: []registry.TypeID{registry.Type[Health](w).ID()},
		Run: func(f *system.Frame) error {
			registry.Get[Health](f.World, e).HP++
			return nil
		},
	}))
	fmt.Println(s.Update(0))
	// Output: system "heal" in AI: it wrote system_test.Health, which is not in its Writes
}

func ExampleChanged_compared() {
	w := registry.NewWorld()
	s := system.NewScheduler(w)
	positions, err := registry.Register[Position](w, "Position", registry.Compared())
	check(err)
	check(s.Add(system.Spec{Name: "footprints", Run: func(f *system.Frame) error {
		for e := range system.Changed[Position](f) {
			fmt.Println(w.Name(e), "is at", positions.Get(e).X)
		}
		return nil
	}}))

	hero := w.CreateNamed("hero")
	positions.Add(hero, Position{})
	positions.Add(w.CreateNamed("tree"), Position{X: 9})
	check(s.Update(time.Second))
	positions.Get(hero).X++
	check(s.Update(time.Second))
	// Output:
	// hero is at 0
	// tree is at 9
	// hero is at 1
}
