package view_test

import (
	"cmp"
	"fmt"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/view"
)

type (
	Position struct{ X, Y float32 }
	Velocity struct{ X, Y float32 }
	Health   struct{ Points int }
	Frozen   struct{}
	Player   struct{}
)

// field returns a World with a player and two others, of which one is frozen.
func field() *registry.World {
	w := registry.NewWorld()
	for _, name := range []string{"Ada", "Imp", "Orc"} {
		e := w.CreateNamed(name)
		registry.Add(w, e, Position{})
		registry.Add(w, e, Velocity{X: 1})
		switch name {
		case "Ada":
			registry.Add(w, e, Player{})
		case "Imp":
			registry.Add(w, e, Health{0})
		case "Orc":
			registry.Add(w, e, Health{5})
			registry.Add(w, e, Frozen{})
		}
	}
	return w
}

func Example() {
	w := field()
	for e, row := range view.Of2[Position, Velocity](w, view.Without[Frozen]()).All() {
		pos, vel := row.Get()
		pos.X += vel.X
		fmt.Println(w.Name(e), *pos)
	}
	// Output:
	// Ada {1 0}
	// Imp {1 0}
}

func ExampleView2_Chunks() {
	w := field()
	for c := range view.Of2[Position, Velocity](w).Chunks() {
		pos, vel := c.Get()
		vel = vel[:len(pos)] // spares a bounds check on each row
		for i := range pos {
			pos[i].X += vel[i].X
		}
	}
	if e, pos, err := view.Of[Position](w, view.With[Player]()).Single(); err == nil {
		fmt.Println(w.Name(e), *pos)
	}
	// Output: Ada {1 0}
}

func ExampleOptional() {
	w := field()
	for _, row := range view.Of2[registry.Name, Health](w, view.Optional[Health]()).All() {
		if name, health := row.Get(); health == nil {
			fmt.Println(*name, "cannot be hurt")
		}
	}
	// Output: Ada cannot be hurt
}

func ExampleQuery() {
	w := field()
	health, player, frozen := registry.Type[Health](w).ID(), registry.Type[Player](w).ID(), registry.Type[Frozen](w).ID()
	for e := range view.Any(w, health, player).Without(frozen).Entities() {
		fmt.Println(w.Name(e))
	}
	// Output:
	// Ada
	// Imp
}

func ExampleAddAll() {
	w := field()
	monsters := view.Of[Health](w).Query()
	fmt.Println(view.AddAll(monsters, Frozen{}), "frozen,", view.DestroyAll(monsters), "destroyed")
	// Output: 1 frozen, 2 destroyed
}

func Example_changesInALoop() {
	w := field()
	for e, health := range view.Of[Health](w).All() {
		if health.Points > 0 {
			continue
		}
		corpse := w.CreateNamed("Corpse")
		registry.Add(w, corpse, Health{0}) // this loop will not visit it
		w.Destroy(e)
		fmt.Println(w.Alive(e), view.Of[Health](w).Count()) // both are up to date
	}
	// Output: false 2
}

func ExampleView_Sorted() {
	w := field()
	strongestFirst := func(a, b *Health) int { return cmp.Compare(b.Points, a.Points) }
	for e, health := range view.Of[Health](w).Sorted(strongestFirst) {
		fmt.Println(w.Name(e), health.Points)
	}
	// Output:
	// Orc 5
	// Imp 0
}

func ExampleView_Shuffled() {
	w := field()
	for _, name := range view.Of[registry.Name](w).Shuffled(42) {
		fmt.Println(*name)
	}
	// Unordered output:
	// Ada
	// Imp
	// Orc
}
