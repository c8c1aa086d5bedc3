package tiled_test

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"image/color"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"golang.org/x/text/encoding/unicode"

	"github.com/muster/muster/kit"
	"github.com/muster/muster/kit/render"
	"github.com/muster/muster/kit/render/raster"
	"github.com/muster/muster/kit/tile"
	"github.com/muster/muster/kit/tiled"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
)

// packed returns a layer whose data is in base64.
func packed(compression string, cells []tile.Cell) string {
	var data bytes.Buffer
	out := base64.NewEncoder(base64.StdEncoding, &data)
	inner := map[string]io.WriteCloser{"": out, "zlib": zlib.NewWriter(out), "gzip": gzip.NewWriter(out)}[compression]
	_, _, _ = binary.Write(inner, binary.LittleEndian, cells), inner.Close(), out.Close()
	return fmt.Sprintf("<layer name=\"ground\"><data encoding=\"base64\" compression=%q>\n  %s\n </data></layer>", compression, data.String())
}

func TestEncodings(t *testing.T) {
	cells := []tile.Cell{1, 0, 8, 2 | tile.FlipX, 3 | tile.FlipY, 4 | tile.FlipDiagonal, 0, 5}
	csv := mapOf("", layerOf(1, "ground", "\n1,0,8,2147483650,\n1073741827,536870916,0,268435461\n"))
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.Replace(csv, "UTF-8", "UTF-16", 1))
	for name, text := range map[string]string{
		"csv": csv, "utf-16": wide, "bom and crlf": "\ufeff" + strings.ReplaceAll(csv, "\n", "\r\n"),
		"backslashes": strings.Replace(csv, "../art/", `..\art\`, 1),
		"base64":      mapOf("", packed("", cells)), "zlib": mapOf("", packed("zlib", cells)), "gzip": mapOf("", packed("gzip", cells)),
		"xml": mapOf("", `<layer name="ground"><data><tile gid="1"/><tile/><tile gid="8"/><tile gid="2147483650"/>
			<tile gid="1073741827"/><tile gid="536870916"/><tile/><tile gid="5"/></data></layer>`),
	} {
		g := play(t, text)
		g.same(name, get[tile.Layer](g, "ground").Cells, cells)
	}
}

func TestInfiniteMap(t *testing.T) {
	g := play(t, mapOf(`infinite="1"`, `<layer id="1" name="a"><data encoding="csv">
		<chunk x="-2" y="-2" width="2" height="2">0,0,0,1</chunk><chunk x="0" y="0" width="2" height="2">0,2,0,0</chunk></data></layer>
		<layer id="2" name="b"><data><chunk x="0" y="1" width="1" height="1"><tile gid="3"/></chunk></data></layer>
		<layer id="3" name="empty"><data encoding="csv"/></layer>`))
	m := registry.Get[tiled.Map](g.w, g.root)
	g.same("the bounds", []mgl32.Vec2{m.Min, m.Max}, "[[-1 -2] [2 1]]")
	g.at("b", -1, 1)
	g.same("a", get[tile.Layer](g, "a").Cells, "[1 0 0 0 0 2 0 0 0]")
	g.same("b", get[tile.Layer](g, "b").Cells, "[0 0 0 0 0 0 0 3 0]")
}

func TestGroupsAndOrder(t *testing.T) {
	const cells = `<data encoding="csv">1,0,0,0,0,0,0,0</data>`
	g := play(t, mapOf("", `<imagelayer name="sky"><image source="../art/tiles.png"/></imagelayer>
		<group offsetx="16" offsety="8" opacity="0.5" tintcolor="#ff00ff"><layer name="back" offsetx="16" opacity="0.5">`+cells+`</layer></group>`+
		objects(`<object id="1" type="Wall"/>`)+`<group visible="0"><layer name="front">`+props("TileLayer.mask", "int", "6")+cells+`</layer></group>`))
	sky, back, front := get[tile.Layer](g, "sky"), get[tile.Layer](g, "back"), get[tile.Layer](g, "front")
	g.same("the priorities", []int16{sky.Priority, back.Priority, get[render.DrawGroup](g, "Wall").Priority, front.Priority}, "[-20 -10 0 10]")
	g.at("back", 2, -0.5)
	g.same("back", []any{back.Color, back.Fade, back.Visible}, "[[1 0 1 1] 0.75 true]")
	g.same("front", []any{front.Visible, front.Mask}, "[false 6]")
	g.same("sky", []any{sky.CellSize, sky.Cells}, "[[4 2] [1]]")
}

func TestTiles(t *testing.T) {
	const cells = `<data encoding="csv">1,2,3,4,5,6,7,8</data>`
	g := play(t, mapOf("", `<layer name="ground">`+cells+`</layer><layer name="decor">`+props("solid", "bool", "false")+cells+`</layer>
		<layer name="walls">`+props("Solid", "bool", "true")+cells+`</layer>`), "art/tiles.tsx", tileset(`
		<tile id="0">`+props("solid", "bool", "true")+`</tile><tile id="1">`+props("oneWay", "bool", "true")+`</tile>
		<tile id="2"><objectgroup><object x="0" y="16"><polygon points="0,0 16,0 16,-16 8,-16 8,-8 0,-8"/></object></objectgroup></tile>
		<tile id="3"><objectgroup><object width="16" height="16"/></objectgroup></tile>
		<tile id="4"><objectgroup><object width="16" height="8"><ellipse/></object></objectgroup></tile>
		<tile id="5" type="Spikes">`+props("damage", "int", "3")+`<animation><frame tileid="7" duration="250"/></animation></tile>
		<tile id="6"><objectgroup><object x="16" width="8" height="16" rotation="90"/></objectgroup></tile>`))
	summary := func(name string) (list []string) {
		for _, t := range get[tile.Layer](g, name).Tiles {
			list = append(list, fmt.Sprintf("%.1s%.1s%d", fmt.Sprint(t.Solid), fmt.Sprint(t.OneWay), len(t.Polygons)))
		}
		return list
	}
	g.same("ground", summary("ground"), "[tf0 tt0 tf2 tf0 tf1 ff0 tf1 ff0]")
	g.same("decor", summary("decor"), "[ff0 ff0 ff0 ff0 ff0 ff0 ff0 ff0]")
	g.same("walls", summary("walls"), "[tf0 tt0 tf2 tf0 tf1 tf0 tf1 tf0]")
	tiles := get[tile.Layer](g, "ground").Tiles
	g.same("a turned shape", tiles[6].Polygons, "[[[1 1] [1 0.5] [0 0.5] [0 1]]]")
	g.same("the ellipse's corners", len(tiles[4].Polygons[0]), 16)
	g.same("the frames", tiles[5].Frames, []tile.Frame{{Tile: 8, Duration: 250 * time.Millisecond}})
	spikes := registry.Get[tiled.Map](g.w, g.root).Tile(6 | tile.FlipX)
	g.same("the spikes", []any{spikes.Class, spikes.Properties.Number("damage")}, "[Spikes 3]")
}

func TestMarginsAndCollections(t *testing.T) {
	g := play(t, mapOf("", `<tileset firstgid="9" tilewidth="12" tileheight="12" margin="2" spacing="4"><image source="../art/tiles.png" width="999" height="9"/></tileset>
		<tileset firstgid="20"><tileoffset x="4" y="8"/><tile id="2" x="16" width="32" height="32"><image source="../art/tiles.png"/></tile></tileset>`+
		layerOf(1, "ground", "14,22,0,0,0,0,0,0")))
	layer := get[tile.Layer](g, "ground")
	small, big := layer.TileOf(14), layer.TileOf(22)
	g.near("the region", small.Region[:], 18./64, 18./32, 30./64, 30./32)
	g.same("the large tile", []any{big.Region, big.Size, big.Offset}, "[[0.25 0 0.75 1] [2 2] [0.25 -0.5]]")
}

func TestDrawingWithParallax(t *testing.T) {
	g := play(t, mapOf(`parallaxoriginx="32"`, `<layer id="1" name="far" parallaxx="0.5"><data encoding="csv">5,6,7,8,5,6,7,8</data></layer>`+
		layerOf(2, "near", "0,0,0,0,1,2,3,4")), "art/tiles.tsx", strings.Replace(tileset(""), "<image", `<image trans="78c887"`, 1))
	canvas, err := raster.New(64, 32)
	s, r, camera := system.NewScheduler(g.w), render.NewRenderer(canvas), g.w.Create()
	g.must(err, kit.Install(s, r), g.maps.SetTextures(r))
	registry.Add(g.w, camera, render.Camera{Projection: render.Orthographic, Height: 2})
	row := func(cameraX float32, y int) (colors []color.Color) {
		registry.Set(g.w, camera, transform.Transform{Position: mgl32.Vec3{cameraX, -1, 5}})
		g.must(s.Update(time.Millisecond))
		for x := 8; x < 40; x += 16 {
			colors = append(colors, canvas.Image().At(x, y))
		}
		return colors
	}
	g.same("the top row", row(2, 8), []color.Color{tileColor(5), tileColor(6)})
	g.same("the bottom row", row(2, 24), []color.Color{tileColor(1), tileColor(2)})
	g.same("the top row, moved by one", row(4, 8), []color.Color{tileColor(6), tileColor(7)})
	g.same("the bottom row, with tile 4 transparent", row(4, 24), []color.Color{tileColor(3), tileColor(7)})
	if n := testing.AllocsPerRun(10, func() { _ = s.Update(time.Millisecond) }); n > 0 {
		t.Errorf("a frame allocates %v times", n)
	}
}
