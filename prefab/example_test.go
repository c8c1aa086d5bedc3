package prefab_test

import (
	"errors"
	"fmt"
	"log"
	"strings"
	"testing/fstest"

	"github.com/muster/muster/kit"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/prefab"
	"github.com/muster/muster/registry"
)

// assets stands for an embed.FS or os.DirFS.
var assets = fstest.MapFS{
	"prefabs/tank.prefab": {Data: []byte(`name = Tank
component = Transform
component = Health: 120 / 120
child = Turret: Transform.position=0,1.2,0`)},
	"prefabs/turret.prefab": {Data: []byte("name = Turret\ncomponent = Transform")},
}

func Example() {
	w := registry.NewWorld()
	if err := kit.Register(w); err != nil {
		log.Fatal(err)
	}
	lib := prefab.NewLibrary()
	if err := lib.LoadFS(assets, "prefabs"); err != nil {
		log.Fatal(err)
	}
	if err := lib.Check(w); err != nil {
		log.Fatal(err)
	}
	tank, err := lib.Spawn(w, "Tank", prefab.Overrides{"Transform.position": "5,0,0"})
	if err != nil {
		log.Fatal(err)
	}

	for child := range w.Children(tank) {
		fmt.Println(w.Name(child), transform.WorldMatrix(w, child).Col(3).Vec3())
	}
	// Output: Turret [5 1.2 0]
}

func loaded(opts ...prefab.Option) (*registry.World, *prefab.Library) {
	w, lib := registry.NewWorld(), prefab.NewLibrary(opts...)
	if err := errors.Join(kit.Register(w), lib.LoadFS(assets, "prefabs")); err != nil {
		log.Fatal(err)
	}
	return w, lib
}

func ExampleLibrary_Compile() {
	w, lib := loaded()

	tanks, err := lib.Compile(w, "Tank")
	if err != nil {
		log.Fatal(err)
	}
	err = tanks.SpawnN(100, func(i int, e registry.Entity) {
		registry.Get[transform.Transform](w, e).Position[0] = float32(4 * i)
	})

	fmt.Println(w.Len(), err)
	// Output: 200 <nil>
}

func ExampleLibrary_Check() {
	w, lib := loaded()
	if err := lib.Load("heavy.prefab", strings.NewReader("name = Heavy\nextends = Tnak")); err != nil {
		log.Fatal(err)
	}
	fmt.Println(lib.Check(w))
	// Output:
	// heavy.prefab:2:11: unknown prefab "Tnak" (Heavy -> Tnak); did you mean "Tank"?
	//     extends = Tnak
	//               ^
}

func ExampleLibrary_Reload() {
	w, lib := loaded(prefab.LiveInstances())
	turret, err := lib.Spawn(w, "Turret")
	if err != nil {
		log.Fatal(err)
	}
	changed, err := lib.Reload(map[string][]byte{
		"prefabs/turret.prefab": []byte("name = Turret\ncomponent = Transform: scale=2"),
	}, w)
	fmt.Println(changed, err, registry.Get[transform.Transform](w, turret).Scale)
	// Output: [Tank Turret] <nil> [2 2 2]
}

func ExampleWrite() {
	w, lib := loaded()
	tank, err := lib.Spawn(w, "Tank", prefab.Overrides{"Health.health": "100"})
	if err != nil {
		log.Fatal(err)
	}

	files, err := prefab.Write(w, tank, "Wreck")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s", files["Wreck.prefab"])
	// Output:
	// name = Wreck
	// component = Health: maxHealth=120
	// component = Transform
	// child = Wreck.Turret: Name.p0=Turret
}
