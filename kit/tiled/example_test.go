package tiled_test

import (
	"errors"
	"fmt"
	"log"
	"testing/fstest"

	"github.com/muster/muster/kit"
	"github.com/muster/muster/kit/render"
	"github.com/muster/muster/kit/tiled"
	"github.com/muster/muster/prefab"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
)

func Example() {
	assets := fstest.MapFS{
		"prefabs/hero.prefab": {Data: []byte("name = Hero\ncomponent = Health")},
		"levels/one.tmx": {Data: []byte(`
<map orientation="orthogonal" width="20" height="12" tilewidth="16" tileheight="16">
 <properties><property name="title" value="The cellar"/></properties>
 <objectgroup><object id="1" type="Hero" x="32" y="48"/></objectgroup>
</map>`)},
	}
	w := registry.NewWorld()
	s, r, lib := system.NewScheduler(w), render.NewRenderer(nil), prefab.NewLibrary(prefab.LiveChildren())

	if err := errors.Join(kit.Install(s, r), tiled.Register(w), lib.LoadFS(assets, "prefabs")); err != nil {
		log.Fatal(err)
	}
	maps, err := tiled.Load(lib, assets, "levels", tiled.Config{PixelsPerUnit: 16})
	if err != nil {
		log.Fatal(err)
	}
	if err := maps.SetTextures(r); err != nil {
		log.Fatal(err)
	}
	level, err := lib.Spawn(w, "levels/one.tmx")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(registry.Get[tiled.Map](w, level).Size(), tiled.PropertiesOf(w, level).Text("title"))

	if _, err := maps.Poll(w); err != nil {
		log.Print(err) // the last good version stays
	}
	// Output: [20 12] The cellar
}
