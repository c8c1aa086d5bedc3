package tiled_test

import (
	"bytes"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/muster/muster/kit/life"
	"github.com/muster/muster/kit/physics"
	"github.com/muster/muster/kit/tile"
	"github.com/muster/muster/kit/tiled"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/save"
)

var (
	firstVersion = mapOf("", layerOf(1, "ground", "1,1,1,1,0,0,0,0")+objects(
		`<object id="1" name="hero" type="Hero" x="16"/>`, `<object id="2" name="coin" type="Zone"/>`,
		`<object id="3" name="door" type="Door">`+props("switch", "object", "4")+`</object>`,
		`<object id="4" name="lever"/>`, `<object id="5" name="doomed" type="Marker"/>`, `<object id="6" name="wall" type="Wall"/>`))
	secondVersion = mapOf("", objects(
		`<object id="7" name="new lever"/>`, `<object id="6" name="renamed" type="Wall" x="48"/>`, `<object id="4" name="lever"/>`,
		`<object id="3" name="door" type="Door">`+props("switch", "object", "7")+`</object>`, `<object id="2" name="coin" type="Zone" x="8"/>`,
		`<object id="1" name="hero" type="Hero" x="32">`+props("maxHealth", "int", "7")+`</object>`)+layerOf(1, "ground", "2,2,1,1,0,0,0,3"))
)

// playAWhile changes the first version as a game would, and returns a check of the second.
func playAWhile(g *game) (check func()) {
	wall := g.find("wall")
	get[transform.Transform](g, "hero").Position[0] = 9
	get[tile.Layer](g, "ground").Set(0, 0, 5|tile.FlipX)
	g.w.Destroy(g.find("coin"))
	return func() {
		g.Helper()
		g.at("hero", 9, 0)
		g.at("renamed", 3, 0)
		g.same("the renamed wall", g.find("renamed"), wall)
		g.same("maxHealth", get[life.Health](g, "hero").MaxHealth, 7)
		g.same("the cells", get[tile.Layer](g, "ground").Cells, []tile.Cell{5 | tile.FlipX, 2, 1, 1, 0, 0, 0, 3})
		g.same("the switch", g.w.Name(get[Door](g, "door").Switch), "new lever")
		g.same("what has gone", []bool{g.find("coin").IsZero(), g.find("doomed").IsZero()}, "[true true]")
	}
}

func TestReloadKeepsWhatTheGameChanged(t *testing.T) {
	g := play(t, firstVersion)
	check := playAWhile(g)
	g.edit(mapName, secondVersion)
	check()

	for _, broken := range []string{secondVersion[:200], strings.Replace(firstVersion, "Hero", "Villain", 1)} {
		g.write(mapName, broken)
		if changed, err := g.maps.Reload(g.w); err == nil || changed != nil {
			t.Errorf("a broken map gives %v, %v", changed, err)
		}
		check()
	}
}

func TestSaveAndReattach(t *testing.T) {
	g := play(t, firstVersion)
	check := playAWhile(g)
	var file bytes.Buffer
	g.must(save.Write(&file, g.w))
	g.restart()
	g.must(save.Read(&file, g.w))
	g.same("the saved size", registry.Get[tiled.Map](g.w, g.root).Size(), "[4 2]")
	g.same("the saved switch", get[Door](g, "door").Switch, g.find("lever"))
	g.write(mapName, secondVersion)
	_, err := tiled.Load(g.lib, g.files, mapName, tiled.Config{})
	g.must(err, g.lib.Reattach(g.w))
	check()
	g.same("the log", g.log.String(), "")
}

func TestReloadFollowsTilesAndSizes(t *testing.T) {
	g := play(t, firstVersion)
	get[tile.Layer](g, "ground").Set(0, 0, 5)
	g.edit("art/tiles.tsx", tileset(`<tile id="0">`+props("solid", "bool", "true")+`</tile>`))
	g.same("tile 1 being solid", get[tile.Layer](g, "ground").Tiles[0].Solid, true)

	g.edit(mapName, strings.Replace(mapOf("", layerOf(1, "ground", "3,3,3,3,0,0,0,0")), `firstgid="1"`, `firstgid="3"`, 1))
	g.same("renumbered cells", get[tile.Layer](g, "ground").Cells, "[7 3 3 3 0 0 0 0]")

	g.edit(mapName, mapOf(`width="2"`, layerOf(1, "ground", "1,2,3,4")))
	layer := get[tile.Layer](g, "ground")
	g.same("a resized layer", []any{layer.Columns, layer.Cells, len(layer.Tiles)}, "[2 [1 2 3 4] 8]")
}

func TestReloadOfAClass(t *testing.T) {
	g := play(t, inObject(`type="Zone" width="64" height="32"`, ""))
	_, err := g.lib.Reload(map[string][]byte{"Zone.prefab": []byte("name = Zone\ncomponent = Collider: halfExtents=9,9,9 / mask=8")}, g.w)
	g.must(err)
	zone := get[physics.Collider](g, "Zone")
	g.same("the zone", []any{zone.Mask, zone.HalfExtents}, "[8 [2 1 9]]")
	if _, err := g.lib.Reload(map[string][]byte{"Zone.prefab": nil}, g.w); err == nil {
		t.Error("a prefab that a map uses was removed")
	}
}

func TestReloadFollowsAManualDrawOrder(t *testing.T) {
	a, b := `<object id="1" gid="1" y="16"/>`, `<object id="2" gid="2" y="16"/>`
	for _, start := range []string{`<objectgroup draworder="index">`, "<objectgroup>"} { // Top Down uses it for a tie.
		g := play(t, mapOf("", start+a+b+`</objectgroup>`))
		g.same("at first", g.pixel(8, 8), tileColor(2))
		g.edit(mapName, mapOf("", start+b+a+`</objectgroup>`))
		g.same("after Raise Object", g.pixel(8, 8), tileColor(1))
	}
}

func TestReloadOfAnInfiniteMapThatShifts(t *testing.T) {
	infinite := func(csv string) string {
		return mapOf(`infinite="1"`, `<layer id="1" name="a"><data encoding="csv"><chunk x="-1" y="-1" width="3" height="3">`+csv+`</chunk></data></layer>`)
	}
	first := infinite("1,1,0, 1,1,0, 0,0,0")
	g := play(t, first)
	get[tile.Layer](g, "a").Cells = []tile.Cell{1, 6, 1, 5}
	g.edit(mapName, infinite("0,0,0, 0,1,1, 0,1,1"))
	g.at("a", 0, 0)
	g.same("the cells", get[tile.Layer](g, "a").Cells, "[5 1 1 1]")
	g.edit(mapName, first)
	g.at("a", -1, 1)
	g.same("the cells shifted back", get[tile.Layer](g, "a").Cells, "[1 1 1 5]")
}

func TestPoll(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := play(t, firstVersion)
		poll := func(files ...string) []any {
			g.write(files...)
			time.Sleep(time.Second)
			changed, err := g.maps.Poll(g.w)
			return []any{changed, err != nil}
		}
		g.same("no change", poll(), "[[] false]")
		g.same("a broken tileset", poll("art/tiles.tsx", "<tileset"), "[[] true]")
		g.same("the same mistake", poll(), "[[] false]")
		g.same("the mended tileset", poll("art/tiles.tsx", tileset(" ")), "[[levels/one.tmx] false]")
		g.same("a new image", poll("art/tiles.png", string(sheet(4, 3))), "[[levels/one.tmx] false]")
		g.same("the tiles", len(get[tile.Layer](g, "ground").Tiles), 12)
		g.same("a new map", poll("levels/two.tmx", secondVersion), "[[levels/two.tmx] false]")
		g.same("the names", g.maps.Names(), "[levels/one.tmx levels/two.tmx]")
		if n := testing.AllocsPerRun(10, func() { _, _ = g.maps.Poll(g.w) }); n > 0 {
			t.Errorf("a poll between two looks allocates %v times", n)
		}
	})
}
