package registry_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/view"
)

type (
	Velocity struct{ X, Y float32 }
	Tile     struct{ X, Y int }
	Aims     struct{}
	Wave     struct{ Number int }
)

// ship returns a World with a ship that has a turret, which has a gun.
func ship() (*registry.World, registry.Entity) {
	w := registry.NewWorld()
	ship, turret := w.CreateNamed("Ship"), w.CreateNamed("Turret")
	if err := errors.Join(w.SetParent(turret, ship), w.SetParent(w.CreateNamed("Gun"), turret)); err != nil {
		log.Fatal(err)
	}
	return w, ship
}

func ExampleDefine() {
	w := registry.NewWorld()
	err := errors.Join(
		registry.Define[Position](w, "Position"),
		registry.Define[Health](w, "Health", registry.Default(Health{100})),
		registry.DefineRelation[Aims](w, "Aims"),
		registry.RegisterResource[Wave](w, "Wave"),
	)
	fmt.Println(err, registry.Type[Health](w).Default())
	// Output: <nil> {100}
}

func ExampleRequire() {
	w := registry.NewWorld()
	err := registry.Define[Velocity](w, "Velocity", registry.Require[Position]())
	e := w.Create()
	registry.Add(w, e, Velocity{X: 1})
	fmt.Println(err, registry.Has[Position](w, e))
	// Output: <nil> true
}

func ExampleExclusive() {
	w := registry.NewWorld()
	gun, imp, orc := w.Create(), w.CreateNamed("Imp"), w.CreateNamed("Orc")
	aims, err := registry.RegisterRelation[Aims](w, "Aims", registry.Exclusive())
	if err = errors.Join(err, aims.Link(gun, imp, Aims{}), aims.Link(gun, orc, Aims{})); err != nil {
		log.Fatal(err)
	}
	target, _ := aims.Target(gun)
	fmt.Println(w.Name(target), aims.SourceCount(imp))
	// Output: Orc 0
}

func ExampleNewIndex() {
	w := registry.NewWorld()
	orc := w.CreateNamed("Orc")
	onTile := registry.NewIndex(w, func(t *Tile) Tile { return *t })
	registry.Set(w, orc, Tile{3, 4})
	for e := range onTile.All(Tile{3, 4}) {
		fmt.Println(w.Name(e), "is here")
	}
	fmt.Println("free:", onTile.First(Tile{3, 5}).IsZero())
	// Output:
	// Orc is here
	// free: true
}

func ExampleWorld_Find() {
	w, ship := ship()
	gun := w.Find(ship, "Turret", "Gun")
	same := w.Find(registry.Entity{}, "Ship", "Turret", "Gun")
	fmt.Println(w.Name(gun), gun == same)
	// Output: Gun true
}

func ExampleWorld_DisableDeep() {
	w, ship := ship()
	w.DisableDeep(ship) // with its turret and gun
	fmt.Println(view.Of[registry.Name](w).Count(), view.Of[registry.Name](w, view.IncludeDisabled()).Count())
	w.EnableDeep(ship)
	// Output: 0 3
}

func ExampleWorld_CloneDeep() {
	w, ship := ship()
	twin := w.CloneDeep(ship)
	fmt.Println(w.Len(), w.Name(w.Find(twin, "Turret", "Gun")))
	// Output: 6 Gun
}

func ExampleWorld_MoveTo() {
	w, ship := ship()
	harbour := registry.NewWorld()
	if err := w.MoveTo(harbour, ship); err != nil {
		log.Fatal(err)
	}
	fmt.Println(w.Len(), harbour.Len(), harbour.Name(ship))
	// Output: 0 3 Ship
}

func ExampleEntity_Scan() {
	e := registry.NewWorld().Create()
	column, _ := e.Value()
	var read registry.Entity
	fmt.Println(read.Scan(column), read == e)
	// Output: <nil> true
}
