package tiled_test

import (
	"errors"
	"log/slog"
	"runtime"
	"strings"
	"testing"

	"github.com/muster/muster/kit/tile"
	"github.com/muster/muster/kit/tiled"
	"github.com/muster/muster/prefab"
)

const empty = "0,0,0,0,0,0,0,0"

func inObject(attributes, body string) string {
	return mapOf("", objects(`<object id="1" `+attributes+`>`+body+`</object>`))
}

var isSolid = props("solid", "bool", "true")

const shiftedTileset = `<tileset firstgid="9" tilewidth="16" tileheight="16"><tileoffset y="8"/><image source="../art/tiles.png"/></tileset>`

// mistakes holds maps by a part of their error.
var mistakes = map[string]string{
	`one.tmx:2:1: the orientation "isometric"`: mapOf(`orientation="isometric"`, ""),
	"JSON":                                 `{"type": "map"}`,
	"no Tiled map":                         tileset(""),
	"invalid XML":                          firstVersion[:150],
	`width="wide"`:                         mapOf(`width="wide"`, ""),
	"tilewidth":                            mapOf(`tilewidth="0"`, ""),
	`"zstd"`:                               mapOf("", `<layer><data encoding="base64" compression="zstd"/></layer>`),
	"damaged":                              mapOf("", `<layer><data encoding="base64" compression="zlib">AAAA</data></layer>`),
	`"-1" is not`:                          mapOf("", layerOf(1, "a", "-1,0,0,0,0,0,0,0")),
	"only 3 of its 8":                      mapOf("", layerOf(1, "a", "1,2,3")),
	"at 1, 0 has tile 9":                   mapOf("", layerOf(1, "a", "0,9,0,0,0,0,0,0")),
	`blend mode "multiply"`:                mapOf("", `<group mode="multiply"/>`),
	"embedded images":                      mapOf("", `<imagelayer><image format="png"><data/></image></imagelayer>`),
	"levels/gone.tsx":                      mapOf("", `<tileset firstgid="9" source="gone.tsx"/>`),
	"levels/gone.tx:":                      inObject(`template="gone.tx"`, ""),
	"levels/gone.png":                      mapOf("", `<imagelayer><image source="gone.png"/></imagelayer>`),
	"parallax":                             mapOf("", `<objectgroup parallaxx="2">`+isSolid+`</objectgroup>`),
	"not supported in a layer with a para": mapOf("", `<objectgroup parallaxx="2"><object type="Wall"/></objectgroup>`),
	"also on a prefab's child":             mapOf("", `<objectgroup parallaxx="2"><object type="Street"/></objectgroup>`),
	"or a solid TileLayer":                 mapOf("", `<objectgroup parallaxx="2"><object type="Wall"><polygon points="0,0 9,9 9,0"/></object></objectgroup>`),
	`image layer "sky" cannot be solid`:    mapOf("", `<imagelayer name="sky"><image source="../art/tiles.png"/>`+isSolid+`</imagelayer>`),
	"their values differ":                  mapOf("", objects(props("Collider.mask", "int", "1", "TileLayer.mask", "int", "2"))),
	`property "Collider.layer"`:            mapOf("", objects(props("Collider.layer", "string", "walls"))),
	`render order "left-up"`:               mapOf(`renderorder="left-up" tilewidth="8"`, layerOf(1, "a", "1,0,0,0,0,0,0,0")),
	`render order "right-up"`:              mapOf(`renderorder="right-up"`, shiftedTileset+layerOf(1, "a", "9,0,0,0,1,0,0,0")),
	`4:22: unknown prefab "Dor"`:           inObject(`type="Dor"`, ""),
	"NaN":                                  inObject(`x="NaN"`, ""),
	"object has tile 99":                   inObject(`gid="99"`, ""),
	"<star>":                               inObject("", "<star/>"),
	"drawing text":                         inObject("", "<text>Hello</text>"),
	"list of points":                       inObject("", `<polygon points="0,0 1"/>`),
	"crosses itself":                       inObject("", isSolid+`<polygon points="0,0 9,9 9,0 0,5"/>`),
	"solid polyline":                       inObject("", isSolid+`<polyline points="0,0 9,9"/>`),
	"shape of a zone":                      inObject(`type="Zone"`, `<polygon points="0,0 9,9 9,0"/>`),
	"object 5, which the map lacks":        inObject("", props("a", "object", "5")),
	"neither a polyline":                   inObject("", props("route", "object", "1")),
	`"fast" is not a number`:               inObject(`type="Door"`, props("speed", "string", "fast")),
	"Steering.speed or Door.speed":         inObject(`type="Guard"`, props("speed", "int", "1")),
	"Door.label is text":                   inObject(`type="Door"`, props("label", "object", "1")),
	`no child named "Nobody"`:              inObject(`type="Door"`, props("switch", "string", "@Nobody")),
	"forms a cycle":                        inObject(`type="levels/one.tmx"`, ""),
	"two objects have the id":              mapOf("", objects(`<object id="1"/>`, `<object id="1"/>`)),
	"2000000000 by 2000000000 cells":       mapOf(`width="2000000000" height="2000000000"`, ""),
	"more cells than the limit":            mapOf(`width="4000" height="4000"`, layerOf(1, "a", "")+layerOf(2, "b", "")),
	"cells than the limit of 16777216":     mapOf(`infinite="1"`, `<layer><data><chunk width="1" height="1"/><chunk x="99999" y="99999" width="1" height="1"/></data></layer>`),
	"numbered past the limit":              mapOf("", `<tileset firstgid="4000000000" source="../art/tiles.tsx"/>`),
	"more tiles in its tilesets":           mapOf("", `<tileset firstgid="9" tilewidth="1" tileheight="1"><image source="a.png" width="9999" height="9999"/></tileset>`),
	"nest deeper":                          mapOf("", strings.Repeat("<group>", 100)),
	"more layers":                          mapOf("", strings.Repeat(layerOf(0, "a", empty), 1001)),
	"the data holds more than its 8 cel":   mapOf("", packed("gzip", make([]tile.Cell, 4<<20))),
}

func TestMistakesAreNamedAndCheap(t *testing.T) {
	for want, text := range mistakes {
		g := newGame(t, text)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		err := g.try()
		runtime.ReadMemStats(&after)
		if _, placed := errors.AsType[*prefab.Error](err); !placed || !strings.Contains(err.Error(), want) || g.w.Len() > 0 {
			t.Errorf("want %q and no entity, got %v", want, err)
		}
		if used := after.TotalAlloc - before.TotalAlloc; used > 12<<20 {
			t.Errorf("%q took %d bytes", want, used)
		}
	}
}

func TestTilesShiftedAlikeTakeAnyRenderOrder(t *testing.T) {
	play(t, mapOf(`renderorder="right-up"`, shiftedTileset+layerOf(1, "a", "9,0,0,0,10,0,0,0")))
}

func TestMissingImageIsAWarning(t *testing.T) {
	g := newGame(t, firstVersion)
	delete(g.files, "art/tiles.png")
	if g.must(g.try()); !strings.Contains(g.log.String(), "art/tiles.png") {
		t.Errorf("the log is %q", g.log.String())
	}
	g.same("the tiles", len(get[tile.Layer](g, "ground").Tiles), 8)
}

// FuzzMap checks that any map gives either an error and no entity, or a level that
// can be reloaded.
func FuzzMap(f *testing.F) {
	shapes := tileset(`<tile id="0"><objectgroup><object><polygon points="0,0 16,0 8,4 16,16"/></object></objectgroup>
		<animation><frame tileid="1" duration="9"/></animation></tile>`)
	template := `<template><tileset firstgid="1" source="../art/tiles.tsx"/><object gid="1" type="Wall"/></template>`
	for _, text := range mistakes {
		if len(text) < 1000 {
			f.Add(text, shapes, template)
		}
	}
	for _, text := range []string{
		firstVersion, secondVersion, inObject(`template="a.tx" rotation="9"`, props("+Door.keys", "string", "[@]")), inObject(`gid="1"`, ""),
		inObject(`type="Platform"`, `<polyline points="0,0 9,9"/>`), inObject(`type="Wall" width="9" height="3"`, "<ellipse/>"),
		mapOf("", packed("zlib", make([]tile.Cell, 8))+`<imagelayer repeatx="1" parallaxx="0.5"><image source="../art/tiles.png"/></imagelayer>`),
		mapOf(`infinite="1"`, `<layer><data encoding="csv"><chunk x="-2" y="0" width="2" height="1">1,2</chunk></data></layer>`),
	} {
		f.Add(text, shapes, template)
	}
	f.Fuzz(func(t *testing.T, text, tileset, template string) {
		g := newFiles(t, text, "art/tiles.tsx", tileset, "levels/a.tx", template)
		if _, err := tiled.Load(prefab.NewLibrary(prefab.WithLogger(slog.New(slog.DiscardHandler))), g.files, mapName, tiled.Config{}); err != nil {
			return // Most inputs end here, which spares making a World.
		}
		g.restart()
		if err := g.try(); err != nil {
			g.same("the entities after an error", g.w.Len(), 0)
			return
		}
		count := g.w.Len()
		g.edit()
		g.same("the entities after a reload", g.w.Len(), count)
	})
}
