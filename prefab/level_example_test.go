package prefab_test

import (
	"bytes"
	"errors"
	"fmt"
	"log"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/life"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/prefab"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/save"
)

type (
	Door  struct{ Switch registry.Entity }
	Opens struct{ Delay int }
)

func Example_level() {
	w, lib := loaded()
	err := errors.Join(registry.Define[Door](w, "Door"), registry.DefineRelation[Opens](w, "Opens"))
	_, loadErr := lib.Reload(map[string][]byte{
		"lever.prefab": []byte("name = Lever"),
		"door.prefab":  []byte("name = Door\ncomponent = Door"),
		"cellar.prefab": []byte(`name = Cellar
child = Lever
child = Door: Name.p0=Gate / Door.switch=@Lever / +Health.health=50
link = Opens: @Lever -> @Gate / delay=2`),
	}, w)
	cellar, spawnErr := lib.Spawn(w, "Cellar")
	if err := errors.Join(err, loadErr, spawnErr); err != nil {
		log.Fatal(err)
	}
	gate := w.Find(cellar, "Gate")
	lever := registry.Get[Door](w, gate).Switch
	fmt.Println(w.Name(lever), *registry.RelationOf[Opens](w).Get(lever, gate))
	// Output: Lever {2}
}

func ExampleLibrary_SpawnWith() {
	w, lib := loaded()
	squad := w.CreateNamed("Squad")
	tank, err := lib.SpawnWith(w, "Tank", squad,
		prefab.With(registry.Name("Leader")),
		prefab.Edit(func(t *transform.Transform) { t.Position = mgl32.Vec3{5, 0, 0} }),
	)
	fmt.Println(w.Name(w.Parent(tank)), w.Name(tank), registry.Get[transform.Transform](w, tank).Position, err)
	// Output: Squad Leader [5 0 0] <nil>
}

func ExampleLibrary_Reattach() {
	old, lib := loaded(prefab.LiveInstances())
	tank, err := lib.Spawn(old, "Tank")
	var file bytes.Buffer
	registry.Get[life.Health](old, tank).Health = 30
	err = errors.Join(err, save.Write(&file, old))

	w, lib := loaded(prefab.LiveInstances())
	_, patchErr := lib.Reload(map[string][]byte{"prefabs/tank.prefab": []byte("name = Tank\ncomponent = Health: 200 / 200")})
	if err := errors.Join(err, patchErr); err != nil {
		log.Fatal(err)
	}
	if err := save.Read(&file, w); err != nil {
		log.Fatal(err)
	}
	if err := lib.Reattach(w); err != nil {
		log.Print(err) // the entities are as they were saved
	}
	health := registry.Get[life.Health](w, tank)
	fmt.Println(prefab.Of(w, tank), health.Health, health.MaxHealth)
	// Output: Tank 30 200
}
