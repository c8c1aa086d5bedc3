package tiled_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit"
	"github.com/muster/muster/kit/ai"
	"github.com/muster/muster/kit/render"
	"github.com/muster/muster/kit/render/raster"
	"github.com/muster/muster/kit/tiled"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/prefab"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/save"
	"github.com/muster/muster/system"
)

// A crate falls in the second column, and comes to rest on whatever is solid there.
func TestWhatIsDrawnSolidStopsABody(t *testing.T) {
	const crate = `<object id="9" name="crate" type="Crate" x="20" y="-24" width="8" height="8"/>`
	lowerHalf := tileset(`<tile id="0"><objectgroup><object y="8" width="16" height="8"/></objectgroup></tile>`)
	for name, c := range map[string]struct {
		layers string
		top    float32
	}{
		"a tile":                {layerOf(1, "ground", "0,0,0,0,0,1,0,0") + objects(crate), -1.5},
		"a flipped tile":        {layerOf(1, "ground", "0,0,0,0,0,1073741825,0,0") + objects(crate), -1},
		"a rectangle":           {objects(crate, `<object id="1" y="20" width="64" height="8">`+isSolid+`</object>`), -1.25},
		"a concave polygon":     {objects(crate, `<object id="1" type="Wall"><polygon points="0,0 8,0 8,28 40,28 40,0 48,0 48,40 0,40"/></object>`), -1.75},
		"a turned polygon":      {objects(crate, `<object id="1" x="64" y="16" rotation="90">`+isSolid+`<polygon points="0,0 16,0 0,64"/></object>`), -1},
		"a stretched tile":      {objects(crate, `<object id="1" gid="1" y="48" width="64" height="32"/>`), -2},
		"a capsule on its side": {objects(crate, `<object id="1" y="16" width="64" height="8">`+isSolid+`<capsule/></object>`), -1},
	} {
		g := newGame(t, mapOf("", c.layers), "art/tiles.tsx", lowerHalf)
		s := system.NewScheduler(g.w)
		g.must(g.lib.Load("crate.prefab", strings.NewReader("name = Crate\ncomponent = Collider\ncomponent = RigidBody")), kit.Install(s, nil), g.try())
		for range 180 {
			g.must(s.Update(time.Second / 60))
		}
		if at := get[transform.Transform](g, "crate").Position; !(math.Abs(float64(at[1]-0.25-c.top)) < 0.03) {
			t.Errorf("on %s the crate is at %v, and its foot should be at %v", name, at, c.top)
		}
	}
}

func TestDestroyDeepUnloadsALevel(t *testing.T) {
	g := play(t, mapOf("", layerOf(1, "ground", "0,0,0,0,0,1,0,0")+objects(`<object id="1" name="marker"/>`)))
	g.same("entities in the level", g.w.Len(), 3)
	g.w.DestroyDeep(g.root)
	g.same("entities left", g.w.Len(), 0)
}

func TestARouteMovesWithItsMap(t *testing.T) {
	walker := props("+RigidBody.type", "string", "Kinematic", "+Route.once", "bool", "true")
	g := newGame(t, inObject(`name="guard" type="Guard"`, walker+`<polyline points="0,0 32,0"/>`))
	s := system.NewScheduler(g.w)
	var err error
	g.maps, err = tiled.Load(g.lib, g.files, "levels", tiled.Config{})
	g.must(err, kit.Install(s, nil), g.lib.Load("world.prefab", strings.NewReader("name = World\nchild = levels/one.tmx: Transform.position=100,0,0")))
	world, err := g.lib.Spawn(g.w, "World")
	g.must(err)
	for level := range g.w.Children(world) {
		g.root = level
	}
	g.edit(mapName, inObject(`name="guard" type="Guard"`, walker+`<polyline points="0,0 0,64"/>`))
	g.same("what it is relative to", get[ai.Route](g, "guard").RelativeTo, g.root)
	for range 600 {
		g.must(s.Update(time.Second / 60))
	}
	if at := transform.WorldPosition(g.w, g.find("guard")); !(at.Sub(mgl32.Vec3{100, -4, 0}).Len() < 1) {
		t.Errorf("the guard is at %v", at)
	}
}

func TestTheHashDoesNotDependOnTheFrameRate(t *testing.T) {
	hash := func(frames ...time.Duration) uint64 {
		g := newFiles(t, mapOf("", layerOf(1, "ground", "1,1,1,1,0,0,0,0")+`<objectgroup parallaxx="0.5"><object id="1" gid="1"/></objectgroup>`))
		g.w, g.lib = registry.NewWorld(registry.WithSeed(1)), prefab.NewLibrary()
		canvas, err := raster.New(8, 8)
		s, r := system.NewScheduler(g.w, system.WithFixedStep(10*time.Millisecond)), render.NewRenderer(canvas)
		g.must(err, kit.Install(s, r), tiled.Register(g.w), g.try(), g.maps.SetTextures(r))
		camera := g.w.Create()
		registry.Add(g.w, camera, render.Camera{})
		registry.Add(g.w, camera, transform.Transform{})
		registry.Add(g.w, camera, render.Interpolated{})
		g.must(s.Add(system.Spec{Name: "move", Phase: system.Physics, Run: func(*system.Frame) error {
			registry.Get[transform.Transform](g.w, camera).Position[0] += 0.37
			return nil
		}}))
		for _, d := range frames {
			g.must(s.Update(d * time.Millisecond))
		}
		h, err := save.Hash(g.w)
		g.must(err)
		return h
	}
	if a, b := hash(10, 10, 10), hash(17, 17); a != b {
		t.Errorf("after three steps each, the hashes are %v and %v", a, b)
	}
}
