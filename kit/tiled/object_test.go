package tiled_test

import (
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/ai"
	"github.com/muster/muster/kit/anim"
	"github.com/muster/muster/kit/life"
	"github.com/muster/muster/kit/physics"
	"github.com/muster/muster/kit/render"
	"github.com/muster/muster/kit/tile"
	"github.com/muster/muster/kit/tiled"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
)

func (g *game) at(name string, x, y float32) {
	g.Helper()
	g.near("the place of "+name, get[transform.Transform](g, name).Position[:], x, y, 0)
}

func TestPropertiesOverrideFields(t *testing.T) {
	g := play(t, mapOf("", objects(
		`<object id="1" name="door" type="Door"><properties>
		<property name="Door.switch" type="object" value="2"/>
		<property name="keys" type="list"><item type="object" value="2"/><item type="object" value="1"/></property>
		<property name="label">"One" / two // three
four</property>
		<property name="next" type="file" value="../more/two.tmx"/>
		<property name="glow" type="color" value="#00ff00ff"/>
		<property name="Door" type="class"><properties><property name="open" type="bool" value="true"/></properties></property>
		<property name="Health.maxHealth" type="int" value="7"/>
		<property name="+Health" type="bool" value="true"/>
		<property name="+Lifetime" type="bool" value="false"/>
		</properties></object>`,
		`<object id="2" name="lever" class="Door">`+props("switch", "string", "@door")+`</object>`,
	)))
	door, lever := g.find("door"), g.find("lever")
	g.same("the door", *get[Door](g, "door"), Door{lever, []registry.Entity{lever, door}, "\"One\" / two // three\nfour", "more/two.tmx", [4]float32{1, 0, 1, 0}, true, 1})
	g.same("the lever's switch", get[Door](g, "lever").Switch, door)
	g.same("maxHealth", get[life.Health](g, "door").MaxHealth, 7)
	g.same("having a Lifetime", registry.Has[life.Lifetime](g.w, door), false)
}

func TestEachSpawnHasItsReferencesBeforeAnyHook(t *testing.T) {
	g := newGame(t, mapOf("", props("start", "object", "2")+objects(
		`<object id="1" type="Door">`+props("switch", "object", "2")+`</object>`, `<object id="2" name="lever" x="32"/>`)))
	var seen []registry.Entity
	registry.Type[Door](g.w).OnAdd(func(e registry.Entity, d *Door) {
		if g.w.Parent(d.Switch) == g.w.Parent(e) && transform.WorldPosition(g.w, d.Switch)[0] == 2 {
			seen = append(seen, d.Switch)
		}
	})
	g.must(g.try())
	first := g.find("lever")
	g.must(g.try())
	g.same("the switches", seen, []registry.Entity{first, g.find("lever")})
	g.same("the map's property", tiled.PropertiesOf(g.w, g.root).Entity("Start"), g.find("lever"))
}

func TestOtherProperties(t *testing.T) {
	list := props("gold", "int", "12", "secret", "bool", "true")
	g := play(t, mapOf("", objects(`<object id="1" name="a">`+list+`</object>`, `<object id="2" name="b" type="Note">`+list+`</object>`)))
	for _, name := range []string{"a", "b"} {
		p := tiled.PropertiesOf(g.w, g.find(name))
		g.same(name, []any{p.Number("gold"), p.Bool("secret"), p.Number("secret"), p.Text("none")}, []any{12, true, 0, ""})
	}
	g = newGame(t, mapOf("", objects(`<object id="1" type="Door">`+props("sped", "int", "2")+`</object>`)))
	if g.must(g.try()); !strings.Contains(g.log.String(), `did you mean \"speed\"`) {
		t.Errorf("the log is %q", g.log.String())
	}
}

func TestAClassPropertyThatNamesNoComponent(t *testing.T) {
	loot := `<properties><property name="loot" type="class">` + props("gold", "int", "3") + `</property></properties>`
	g := play(t, mapOf("", loot+objects(`<object id="1" name="a">`+loot+`</object>`, `<object id="2" name="b" type="Note">`+loot+`</object>`)))
	for _, e := range []registry.Entity{g.root, g.find("a"), g.find("b")} {
		g.same("the gold", tiled.PropertiesOf(g.w, e).Number("loot.gold"), 3)
	}
	for _, text := range []string{inObject(`type="Door"`, loot), inObject("", props("Helth.health", "int", "1"))} {
		g = newGame(t, text)
		if g.must(g.try()); !strings.Contains(g.log.String(), "unknown component type") {
			t.Errorf("the log is %q", g.log.String())
		}
	}
}

func TestShapesGiveSizes(t *testing.T) {
	g := play(t, mapOf("", objects(
		`<object id="1" name="zone" type="Zone" x="16" y="16" width="64" height="32"/>`,
		`<object id="2" name="ramp" type="Wall" x="16" y="16" width="64" height="16" rotation="30"/>`,
		`<object id="3" name="ball" type="Zone" width="32" height="32"><ellipse/></object>`,
		`<object id="4" name="pill" type="Wall" width="64" height="16"><capsule/></object>`,
		`<object id="5" name="hero" type="Hero" width="16" height="32"/>`,
		`<object id="6" name="point" type="Hero" x="8" y="8"><point/></object>`,
		`<object id="7" name="ledge" width="32" height="8">`+props("oneWay", "bool", "true")+`</object>`,
		`<object id="8" name="own" type="Zone" width="32" height="8">`+props("halfExtents", "string", "3,3,3")+`</object>`,
		`<object id="9" name="scaled" type="Zone" width="64" height="32">`+props("scale", "int", "2")+`</object>`,
	)))
	collider := func(name string) *physics.Collider { return get[physics.Collider](g, name) }
	g.at("zone", 3, -2)
	g.near("the zone", collider("zone").HalfExtents[:], 2, 1, 0.5)
	g.near("the zone's size", get[tiled.Object](g, "zone").Size[:], 4, 2)

	corner := mgl32.TransformCoordinate(mgl32.Vec3{2, 0.5, 0}, transform.WorldMatrix(g.w, g.find("ramp")))
	g.near("the ramp's top right", corner[:], 1+4*0.8660254, -3)
	g.same("the ramp's shape", collider("ramp").Shape, physics.OrientedBox)
	g.near("the ramp's sprite", get[render.SpriteBatch](g, "ramp").Sprites[0].Size[:], 4, 1)

	g.same("the ball", []any{collider("ball").Shape, collider("ball").Radius}, []any{physics.Sphere, 1})
	g.same("the pill", []any{collider("pill").Shape, collider("pill").Radius, collider("pill").Height}, []any{physics.Capsule, 0.5, 3})
	end := mgl32.TransformCoordinate(mgl32.Vec3{0, 2, 0}, transform.WorldMatrix(g.w, g.find("pill")))
	g.near("the pill's end", end[:], 4, -0.5)

	g.at("hero", 0.5, -2) // Its feet are at the bottom of the rectangle.
	g.same("the hero", []any{collider("hero").Radius, collider("hero").Height, collider("hero").Offset}, []any{0.5, 1, mgl32.Vec3{0, 1, 0}})
	g.at("point", 0.5, -0.5)
	g.same("a point's radius", collider("point").Radius, 0.25)
	g.same("the ledge", []any{collider("ledge").OneWay, collider("ledge").HalfExtents}, []any{true, mgl32.Vec3{1, 0.25, 0.5}})
	g.near("an override", collider("own").HalfExtents[:], 3, 3, 3)
	g.near("a scaled zone", collider("scaled").HalfExtents[:], 1, 0.5)
}

func TestSolidPolygon(t *testing.T) {
	g := play(t, mapOf("", objects(`<object id="1" name="slope" type="Wall" x="16" y="32"><polygon points="0,0 32,0 32,-16"/></object>`)))
	layer := get[tile.Layer](g, "slope")
	g.at("slope", 1, -1)
	g.same("the layer", []any{layer.CellSize, layer.Layer, layer.Visible, layer.Tiles[0].Solid}, []any{mgl32.Vec2{2, 1}, 4, false, true})
	g.same("the polygon", layer.Tiles[0].Polygons, [][]mgl32.Vec2{{{1, 1}, {1, 0}, {0, 0}}})
	g.same("having a Collider", registry.Has[physics.Collider](g.w, g.find("slope")), false)
}

func TestAShapeSortsByItsLowestEdge(t *testing.T) {
	g := play(t, mapOf("", objects(`<object id="1" name="flat" type="Wall" width="32" height="16"/>`,
		`<object id="2" name="upright" type="Wall" width="32" height="16" rotation="90"/>`)))
	g.near("the feet", []float32{get[render.YSort](g, "flat").Offset, get[render.YSort](g, "upright").Offset}, -0.5, -1)
}

func TestTileObjects(t *testing.T) {
	g := play(t, mapOf("", objects(
		`<object id="1" name="flipped" gid="2147483649" x="16" y="32" width="32" height="16" opacity="0.25"/>`,
		`<object id="2" gid="2" x="0" y="16" width="32" height="32"/>`,
		`<object id="3" name="torch" gid="3"/>`,
		`<object id="4" name="rock" gid="2147483652" y="16"/>`,
	)), "art/tiles.tsx", tileset(`<tile id="1" type="Zone">`+props("mask", "int", "2")+`</tile>
		<tile id="2"><animation><frame tileid="4" duration="100"/><frame tileid="5" duration="50"/></animation></tile>
		<tile id="3"><objectgroup><object width="8" height="16"/></objectgroup></tile>`))
	g.at("flipped", 2, -1.5)
	batch := get[render.SpriteBatch](g, "flipped")
	g.same("the picture", []any{batch.TexturePath, get[render.DrawGroup](g, "flipped").Fade, batch.Sprites[0].Size, batch.Sprites[0].Region}, "[art/tiles.png 0.75 [2 1] [0 0 0.25 0.5]]")
	g.near("the scale", get[transform.Transform](g, "flipped").Scale[:], -1, 1, 1)
	g.same("the foot", get[render.YSort](g, "flipped").Offset, -0.5)

	zone := get[physics.Collider](g, "Zone")
	g.same("a tile's class", []any{zone.Mask, zone.HalfExtents}, "[2 [1 1 0.5]]")

	sheet := get[anim.SpriteSheet](g, "torch")
	frame, _ := sheet.Frame(get[anim.SpriteAnimator](g, "torch").Clip, 270e6)
	g.same("the frame", sheet.Region(frame), mgl32.Vec4{0.25, 0.5, 0.5, 1})

	g.at("rock", 0, 0)
	g.same("the rock's solid edge", get[tile.Layer](g, "rock").Point(0, 0, mgl32.Vec2{0, 0}), mgl32.Vec2{1, -1})
	sprite := get[render.SpriteBatch](g, "rock").Sprites[0]
	g.same("the rock's picture", []any{sprite.Position, sprite.Region}, "[[0.5 -0.5 0] [1 0 0.75 0.5]]")
}

func TestAnObjectLayerGoesBeforeATile(t *testing.T) {
	notSolid := props("solid", "bool", "false")
	g := play(t, mapOf("", `<objectgroup><object id="1" name="plain" gid="1"/></objectgroup>
		<objectgroup parallaxx="0.5"><object id="2" name="far" gid="1"/></objectgroup>
		<objectgroup>`+notSolid+`<object id="3" name="scenery" gid="1"/><object id="4" name="own" gid="1">`+isSolid+`</object></objectgroup>`),
		"art/tiles.tsx", tileset(`<tile id="0">`+isSolid+`</tile>`))
	for name, want := range map[string]bool{"plain": true, "far": false, "scenery": false, "own": true} {
		g.same(name+" being solid", registry.Has[physics.Collider](g.w, g.find(name)), want)
	}
}

func TestTileWithAClassAndAShape(t *testing.T) {
	g := play(t, mapOf("", objects(
		`<object id="1" name="spikes" type="Zone" gid="1" width="32" height="16"/>`,
		`<object id="2" name="block" type="Marker" gid="9">`+isSolid+`</object>`,
	)+`<tileset firstgid="9"><tile id="0"><image source="../art/tiles.png"/></tile></tileset>`),
		"art/tiles.tsx", tileset(`<tile id="0"><objectgroup><object y="12" width="8" height="4"/></objectgroup></tile>`))
	spikes := get[physics.Collider](g, "spikes")
	g.same("the spikes", []any{spikes.HalfExtents, spikes.Offset}, "[[0.5 0.125 0.5] [-0.5 -0.375 0]]")
	g.near("the block", get[physics.Collider](g, "block").HalfExtents[:], 2, 1)
}

func TestASolidSlopeWithAClassIsNotMadeABox(t *testing.T) {
	for _, shape := range []string{`<object><polygon points="0,16 16,0 16,16"/></object>`, `<object width="16" height="16"><ellipse/></object>`} {
		g := newGame(t, inObject(`gid="1" type="Marker"`, isSolid), "art/tiles.tsx", tileset(`<tile id="0"><objectgroup>`+shape+`</objectgroup></tile>`))
		if err := g.try(); err == nil || !strings.Contains(err.Error(), "one upright rectangle") {
			t.Errorf("%s gives %v", shape, err)
		}
	}
}

func TestTemplatesInsideGroups(t *testing.T) {
	g := play(t, mapOf("", `<group offsetx="16">`+objects(
		`<object id="1" template="../art/door.tx" x="0" y="16"/>`,
		`<object id="2" template="../art/door.tx" name="wide" x="0" y="16" width="64" visible="0">`+props("speed", "float", "0")+`</object>`,
	)+`</group>`), "art/door.tx", `<template><tileset firstgid="7" source="tiles.tsx"/>
		<object name="plain" type="Door" gid="8" width="32" height="16">`+props("speed", "float", "3", "next", "file", "x.tmx")+`</object></template>`)
	g.at("plain", 2, -0.5)
	g.at("wide", 3, -0.5)
	g.same("the speeds", []float32{get[Door](g, "plain").Speed, get[Door](g, "wide").Speed}, "[3 0]")
	g.same("the file", get[Door](g, "wide").Next, "art/x.tmx")
	batch := get[render.SpriteBatch](g, "wide")
	g.same("the picture", []any{get[render.DrawGroup](g, "wide").Hidden, batch.Sprites[0].Region}, "[true [0.25 0 0.5 0.5]]")
}

func TestRoutes(t *testing.T) {
	route := props("route", "object", "1")
	g := play(t, mapOf("", objects(
		`<object id="1" name="line" x="16" y="16"><polyline points="0,0 32,0 32,16"/></object>`,
		`<object id="2" name="guard" type="Guard">`+route+`</object>`,
		`<object id="3" name="once" type="Guard">`+props("route", "object", "1", "+Route.once", "bool", "true")+`</object>`,
		`<object id="4" name="lift" type="Platform" width="32" height="8">`+route+`</object>`,
		`<object id="5" name="ring" type="Guard" x="16"><polygon points="0,0 16,0 0,16"/></object>`,
	)))
	g.same("the guard's route", get[ai.Route](g, "guard").Waypoints, "[[1 -1 0] [3 -1 0] [3 -2 0] [3 -1 0]]")
	g.same("a route walked once", get[ai.Route](g, "once").Waypoints, "[[1 -1 0] [3 -1 0] [3 -2 0]]")
	g.same("a follower's spline", get[anim.Spline](g, "lift").Points, "[[1 -1 0] [3 -1 0] [3 -2 0]]")
	g.same("the line's own spline", get[anim.Spline](g, "line").Points, "[[0 0 0] [2 0 0] [2 -1 0]]")
	g.same("the line's route", get[ai.Route](g, "line").Waypoints, get[ai.Route](g, "guard").Waypoints)
	g.same("the ring", get[ai.Route](g, "ring").Waypoints, "[[1 0 0] [2 0 0] [1 -1 0]]")
	g.at("ring", 1, 0)
}

func TestAPrefabsChildrenAreDrawnWithTheirObject(t *testing.T) {
	const lamp = `<object id="1" type="Street" x="8" y="8"/>`
	const white, black = "{255 255 255 255}", "{0 0 0 255}"
	cover := `<object id="2" gid="1" y="16"/>`
	for name, c := range map[string]struct {
		layers string
		want   any
	}{
		"alone":               {objects(lamp), white},
		"hidden":              {objects(strings.Replace(lamp, "/>", ` visible="0"/>`, 1)), black},
		"in a hidden layer":   {`<objectgroup visible="0">` + lamp + `</objectgroup>`, black},
		"in a clear layer":    {`<objectgroup opacity="0">` + lamp + `</objectgroup>`, black},
		"in a tinted layer":   {`<objectgroup tintcolor="#ff0000">` + lamp + `</objectgroup>`, "{255 0 0 255}"},
		"under a later layer": {objects(lamp) + layerOf(1, "front", "1,0,0,0,0,0,0,0") + objects(`<object id="2" type="Marker"/>`), tileColor(1)},
		"under a lower one":   {objects(cover, lamp), tileColor(1)},
		"over a higher one":   {objects(lamp, `<object id="2" gid="1" y="4" rotation="90"/>`), white},
	} {
		g := play(t, mapOf("", c.layers))
		g.same("the pixel "+name, g.pixel(8, 8), c.want)
	}
}

func TestCollisionLayersOfAnObjectLayer(t *testing.T) {
	const triangle = `<polygon points="0,0 9,9 9,0"/>`
	g := play(t, mapOf("", objects(props("solid", "bool", "true", "Collider.layer", "int", "8", "TileLayer.mask", "int", "2"),
		`<object id="1" name="box" width="16" height="16"/>`, `<object id="2" name="slope">`+triangle+`</object>`,
		`<object id="3" name="own" width="16" height="16">`+props("Collider.layer", "int", "1")+`</object>`, `<object id="4" type="Wall"/>`)))
	for name, want := range map[string]string{"box": "[8 2]", "own": "[1 2]", "Wall": "[4 0]"} {
		c := get[physics.Collider](g, name)
		g.same(name, []uint32{c.Layer, c.Mask}, want)
	}
	slope := get[tile.Layer](g, "slope")
	g.same("the slope", []uint32{slope.Layer, slope.Mask}, "[8 2]")

	for _, lost := range []string{"Collider.layer", "Collider.isTrigger", "+Health"} {
		g = newGame(t, mapOf("", objects(props(lost, "int", "1"), `<object id="1" type="Wall"/>`)))
		if g.must(g.try()); !strings.Contains(g.log.String(), lost+`\" does nothing`) {
			t.Errorf("for %s the log is %q", lost, g.log.String())
		}
	}
}
