package registry_test

import (
	"errors"
	"fmt"
	"log"
	"reflect"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/view"
)

type (
	Position struct{ X, Y float32 }
	Health   struct{ Points int }
	Stunned  struct{}
)

func Example() {
	w := registry.NewWorld()
	e := w.CreateNamed("Goblin")
	registry.Add(w, e, Health{10})
	registry.Get[Health](w, e).Points -= 3
	fmt.Println(w.Name(e), *registry.Get[Health](w, e), registry.Has[Stunned](w, e))

	w.Destroy(e)
	fmt.Println(w.Alive(e), registry.Get[Health](w, e))
	// Output:
	// Goblin {7} false
	// false <nil>
}

func ExampleRegister() {
	w := registry.NewWorld()
	health, err := registry.Register[Health](w, "Health", registry.Default(Health{100}), registry.Alias("HitPoints"))
	if err != nil {
		log.Fatal(err)
	}
	e := w.Create()
	health.Add(e, health.Default())
	fmt.Println(health.Get(e).Points)
	// Output: 100
}

func ExampleBundle() {
	w := registry.NewWorld(registry.WithMaxEntities(10_000), registry.WithCapacity(10_000))
	type Goblin struct {
		Position Position
		Health   Health
	}
	goblins := registry.NewBundle[Goblin](w)
	goblins.Reserve(10_000)

	chief := goblins.Spawn(Goblin{Health: Health{50}})
	goblins.SpawnN(100, Goblin{Health: Health{10}})
	goblins.SpawnFunc(100, func(i int) Goblin { return Goblin{Position{X: float32(i)}, Health{10}} })
	fmt.Println(w.Alive(chief), w.Len(), w.Room())
	// Output: true 201 9799
}

func ExampleWorld_SetParent() {
	w := registry.NewWorld()
	ship, turret := w.CreateNamed("Ship"), w.CreateNamed("Turret")
	if err := w.SetParent(turret, ship); err != nil {
		log.Fatal(err)
	}
	for child := range w.Children(ship) {
		fmt.Println(w.Name(child))
	}
	w.DestroyDeep(ship)
	fmt.Println(w.Len())
	// Output:
	// Turret
	// 0
}

func ExampleWorld_RegisterRaw() {
	w := registry.NewWorld()
	mana, err := w.RegisterRaw("Mana", 2)
	if err != nil {
		log.Fatal(err)
	}
	e := w.Create()
	if err := w.SetRaw(e, mana, []byte{200, 0}); err != nil {
		log.Fatal(err)
	}
	fmt.Println(w.GetRaw(e, mana)[0], view.All(w, mana).Count())
	// Output: 200 1
}

func ExampleComponent_OnAdd() {
	w := registry.NewWorld()
	health := registry.Type[Health](w)
	health.OnAdd(func(e registry.Entity, h *Health) { fmt.Println(w.Name(e), "arrives with", h.Points) })
	health.OnSet(func(e registry.Entity, h *Health) {
		if h.Points <= 0 {
			w.Destroy(e)
		}
	})
	health.OnRemove(func(e registry.Entity, _ *Health) { fmt.Println(w.Name(e), "is gone") })

	e := w.CreateNamed("Goblin")
	health.Set(e, Health{10})
	health.Set(e, Health{0})
	// Output:
	// Goblin arrives with 10
	// Goblin is gone
}

func ExampleResource() {
	w := registry.NewWorld()
	type Score struct{ Points int }
	registry.SetResource(w, Score{})
	registry.Resource[Score](w).Points += 100
	fmt.Println(*registry.Resource[Score](w))
	// Output: {100}
}

func ExampleRelation() {
	w := registry.NewWorld()
	type CarriedBy struct{ Slot int }
	carried, err := registry.RegisterRelation[CarriedBy](w, "CarriedBy", registry.Cascade())
	if err != nil {
		log.Fatal(err)
	}
	hero, sword := w.CreateNamed("Hero"), w.CreateNamed("Sword")
	if err := carried.Link(sword, hero, CarriedBy{Slot: 1}); err != nil {
		log.Fatal(err)
	}
	for item, link := range carried.Sources(hero) {
		fmt.Println(w.Name(item), "in slot", link.Slot)
	}
	fmt.Println(view.Of[registry.Name](w, view.LinkedTo[CarriedBy](hero)).Count())

	w.Destroy(hero) // and, by Cascade, the sword
	fmt.Println(w.Len())
	// Output:
	// Sword in slot 1
	// 1
	// 0
}

func ExampleWorld_Snapshot() {
	w := registry.NewWorld()
	s := w.Snapshot(nil)
	first := w.Create()
	if err := w.Restore(s); err != nil {
		log.Fatal(err)
	}
	fmt.Println(w.Alive(first), w.Create() == first)
	// Output: false true
}

func ExampleWorld_Value() {
	w := registry.NewWorld()
	if _, err := registry.Register[Health](w, "Health"); err != nil {
		log.Fatal(err)
	}
	goblin := w.CreateNamed("Goblin")
	registry.Add(w, goblin, Health{10})

	for e := range view.Everything(w).Entities() {
		for _, id := range w.TypesOf(e) {
			fmt.Printf("%s: %v\n", w.TypeName(id), reflect.ValueOf(w.Value(e, id)).Elem())
		}
	}
	id, _ := w.TypeByName("Health")
	if err := w.SetValue(goblin, id, Health{4}); err != nil {
		log.Fatal(err)
	}
	fmt.Println(*registry.Get[Health](w, goblin))
	// Output:
	// Name: Goblin
	// Health: {10}
	// {4}
}

func ExampleRelation_OnLink() {
	type CarriedBy struct{ Slot int }
	w := registry.NewWorld()
	carried := registry.RelationOf[CarriedBy](w)
	carried.OnLink(func(item, _ registry.Entity, c *CarriedBy) { fmt.Println(w.Name(item), "goes in slot", c.Slot) })
	carried.OnUnlink(func(item, _ registry.Entity, c *CarriedBy) { fmt.Println(w.Name(item), "leaves slot", c.Slot) })
	w.OnParent(func(child, _, to registry.Entity) { fmt.Printf("%s is under %q\n", w.Name(child), w.Name(to)) })

	hero, sword := w.CreateNamed("Hero"), w.CreateNamed("Sword")
	if err := errors.Join(carried.Link(sword, hero, CarriedBy{Slot: 1}), w.SetParent(sword, hero)); err != nil {
		log.Fatal(err)
	}
	w.Destroy(hero)
	// Output:
	// Sword goes in slot 1
	// Sword is under "Hero"
	// Sword leaves slot 1
	// Sword is under ""
}
