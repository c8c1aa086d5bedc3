package tiled_test

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"log/slog"
	"math"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit"
	"github.com/muster/muster/kit/render"
	"github.com/muster/muster/kit/render/raster"
	"github.com/muster/muster/kit/tiled"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/prefab"
	"github.com/muster/muster/registry"
)

// Door has a field for each type of property.
type Door struct {
	Switch registry.Entity
	Keys   []registry.Entity
	Label  string
	Next   string
	Glow   [4]float32
	Open   bool
	Speed  float32
}

var prefabs = map[string]string{
	"Marker":   "",
	"Door":     "component = Door: speed=1",
	"Zone":     "component = Collider: isTrigger=yes",
	"Wall":     "component = Collider: layer=4\ncomponent = SpriteBatch: sprites=[(size=(1,1))]",
	"Hero":     "component = Collider: Capsule / radius=0.25 / height=0.5 / offset=0,0.5,0\ncomponent = Health",
	"Guard":    "component = Steering: Patrol\ncomponent = Collider\ncomponent = Door",
	"Platform": "component = SplineFollower\ncomponent = Collider",
	"Lamp":     "child = Wall",
	"Street":   "child = Lamp",
	"Note":     "component = TiledProperties",
}

// sheet returns a PNG of tiles 16 pixels across, each of one colour.
func sheet(columns, rows int) []byte {
	im := image.NewNRGBA(image.Rect(0, 0, 16*columns, 16*rows))
	for y := range 16 * rows {
		for x := range 16 * columns {
			im.Set(x, y, tileColor(y/16*columns+x/16+1))
		}
	}
	var file bytes.Buffer
	_ = png.Encode(&file, im)
	return file.Bytes()
}

var standardSheet = sheet(4, 2)

func tileColor(number int) color.RGBA {
	return color.RGBA{uint8(30 * number), 200, uint8(255 - 30*number), 255}
}

func tileset(body string) string {
	return `<tileset name="t" tilewidth="16" tileheight="16"><image source="tiles.png" width="64" height="32"/>` + body + `</tileset>`
}

// mapOf returns a map of 4 by 2 cells. Later attributes replace earlier ones.
func mapOf(attributes, body string) string {
	return `<?xml version="1.0" encoding="UTF-8"?>
<map orientation="orthogonal" width="4" height="2" tilewidth="16" tileheight="16" ` + attributes + `>
<tileset firstgid="1" source="../art/tiles.tsx"/>
` + body + "\n</map>"
}

func layerOf(id int, name, csv string) string {
	return fmt.Sprintf(`<layer id="%d" name="%s"><data encoding="csv">%s</data></layer>`, id, name, csv)
}

func objects(list ...string) string {
	return `<objectgroup id="90">` + strings.Join(list, "\n") + `</objectgroup>`
}

// props takes the name, the type and the value of each property.
func props(fields ...string) string {
	text := "<properties>"
	for ; len(fields) > 0; fields = fields[3:] {
		text += fmt.Sprintf(`<property name="%s" type="%s" value="%s"/>`, fields[0], fields[1], fields[2])
	}
	return text + "</properties>"
}

const mapName = "levels/one.tmx"

type game struct {
	testing.TB
	files fstest.MapFS
	w     *registry.World
	lib   *prefab.Library
	maps  *tiled.Loader
	root  registry.Entity
	log   strings.Builder
}

// newGame takes a map, and then the name and the text of each further file.
func newGame(t testing.TB, text string, more ...string) *game {
	g := newFiles(t, text, more...)
	g.restart()
	return g
}

// newFiles is newGame with no World or library yet.
func newFiles(t testing.TB, text string, more ...string) *game {
	g := &game{TB: t, files: fstest.MapFS{"art/tiles.png": {Data: standardSheet}}}
	g.write(append([]string{mapName, text, "art/tiles.tsx", tileset("")}, more...)...)
	return g
}

func (g *game) restart() {
	g.w = registry.NewWorld()
	_, err := registry.Register[Door](g.w, "Door")
	g.must(err, kit.Register(g.w), tiled.Register(g.w))
	g.lib = prefab.NewLibrary(prefab.LiveChildren(), prefab.WithLogger(slog.New(slog.NewTextHandler(&g.log, nil))))
	for name, lines := range prefabs {
		g.must(g.lib.Load(name+".prefab", strings.NewReader("name = "+name+"\n"+lines)))
	}
}

func (g *game) write(files ...string) {
	for ; len(files) > 0; files = files[2:] {
		g.files[files[0]] = &fstest.MapFile{Data: []byte(files[1])}
	}
}

func (g *game) must(errs ...error) {
	g.Helper()
	for _, err := range errs {
		if err != nil {
			g.Fatal(err)
		}
	}
}

func (g *game) try() (err error) {
	if g.maps, err = tiled.Load(g.lib, g.files, "levels", tiled.Config{}); err == nil {
		g.root, err = g.lib.Spawn(g.w, mapName)
	}
	return err
}

// play spawns a map, which must give no warning.
func play(t testing.TB, text string, more ...string) *game {
	t.Helper()
	g := newGame(t, text, more...)
	if g.must(g.try()); g.log.Len() > 0 {
		t.Fatal(g.log.String())
	}
	return g
}

func (g *game) edit(files ...string) {
	g.Helper()
	g.write(files...)
	_, err := g.maps.Reload(g.w)
	g.must(err)
}

// find returns the root's child with a name, or zero.
func (g *game) find(name string) registry.Entity {
	for e := range g.w.Children(g.root) {
		if g.w.Name(e) == name {
			return e
		}
	}
	return registry.Entity{}
}

// pixel draws the map at 16 pixels to a unit.
func (g *game) pixel(x, y int) color.Color {
	canvas, err := raster.New(64, 32)
	r, camera := render.NewRenderer(canvas), g.w.Create()
	defer g.w.Destroy(camera)
	registry.Add(g.w, camera, transform.Transform{Position: mgl32.Vec3{2, -1, 5}})
	registry.Add(g.w, camera, render.Camera{Projection: render.Orthographic, Height: 2})
	g.must(err, g.maps.SetTextures(r), r.Draw(g.w, 1))
	return canvas.Image().At(x, y)
}

func get[T any](g *game, name string) *T {
	g.Helper()
	p := registry.Get[T](g.w, g.find(name))
	if p == nil {
		g.Fatalf("%s has no %T", name, p)
	}
	return p
}

func (g *game) near(what string, got []float32, want ...float32) {
	g.Helper()
	for i := range want {
		if !(math.Abs(float64(got[i]-want[i])) < 1e-4) {
			g.Errorf("%s is %v, want %v", what, got, want)
			return
		}
	}
}

func (g *game) same(what string, got, want any) {
	g.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		g.Errorf("%s is %v, want %v", what, got, want)
	}
}
