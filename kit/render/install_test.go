package render_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/internal/testenv"
	"github.com/muster/muster/kit/life"
	"github.com/muster/muster/kit/render"
	"github.com/muster/muster/kit/render/raster"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/prefab"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
)

func TestInterpolation(t *testing.T) {
	for _, phases := range [][]system.Phase{{system.PrePhysics, system.Physics}, {system.Physics}, {system.AI, system.Lifecycle}} {
		t.Run(fmt.Sprint(phases), func(t *testing.T) {
			st := newStudio(t)
			s := system.NewScheduler(st.w, system.WithFixedStep(100*time.Millisecond, phases...))
			st.must(render.Install(s, st.r))
			body := put(st, "", vec3{0, 0, -50}, render.Interpolated{})
			rider := put(st, "", vec3{0, 1, 0}, cube)
			st.must(st.w.SetParent(rider, body))
			st.must(s.Add(system.Spec{Name: "move", Phase: phases[0], Priority: -1000, Run: func(*system.Frame) error {
				p := registry.Get[pose](st.w, body)
				p.Position[0]++
				p.Rotation = transform.FromEuler(vec3{0, 10 * p.Position[0], 0})
				return nil
			}}))
			frame := func(ms time.Duration, drawn, actual float32) {
				t.Helper()
				st.must(s.Update(ms * time.Millisecond))
				st.expect("the drawn position", st.items[0].Matrix.Col(3).Vec3(), vec3{drawn, 1, -50})
				st.expect("the drawn rotation", transform.ToEuler(mgl32.Mat4ToQuat(st.items[0].Matrix)), vec3{0, 10 * drawn, 0})
				st.expect("the game's position", transform.WorldPosition(st.w, rider), vec3{actual, 1, -50})
			}
			frame(50, 0, 0)
			frame(75, 0.25, 1)
			frame(25, 0.5, 1)
			frame(330, 3.8, 4)
			registry.Set(st.w, body, render.Interpolated{})
			frame(10, 4, 4)
			frame(20, 4.1, 5)
			st.must(st.w.SetParent(body, st.w.Create()))
			frame(10, 5, 5)
		})
	}
}

func TestSteadyFramesDoNotAllocate(t *testing.T) {
	st := newStudio(t)
	canvas, err := raster.New(32, 32)
	st.must(err)
	texture, err := raster.New(2, 2)
	st.must(err)
	st.r = render.NewRenderer(canvas)
	st.r.SetCallback("cube", st.drawCube)
	st.r.SetTexture("sheet", texture.Image())
	render.RegisterDraw(st.r, func(b render.Backend, item *render.Item, _ *beam) { st.drawCube(b, item) }, nil)
	s := system.NewScheduler(st.w, system.WithFixedStep(10*time.Millisecond))
	st.must(render.Install(s, st.r))
	ball := put(st, "", vec3{0, 0, -0.8}, render.MeshRenderer{Visible: true, MeshPath: "sphere", MaterialPath: "lit"})
	registry.Add(st.w, ball, render.Interpolated{})
	put(st, "", vec3{}, render.Light{Type: render.Spot, Intensity: 1, Range: 9, SpotAngle: 40})
	put(st, "", vec3{0, 0, -0.2}, render.SpriteBatch{Visible: true, TexturePath: "sheet", Sprites: []render.Sprite{{Size: mgl32.Vec2{1, 1}}}})
	put(st, "", vec3{0, 0, -3}, render.CustomDraw{Visible: true, Callback: "cube"})
	put(st, "", vec3{0, 0, -3}, beam{})
	put(st, "", vec3{}, life.Active{})
	frame := func() {
		registry.Get[pose](st.w, ball).Position[0] += 1e-4
		st.must(s.Update(7 * time.Millisecond))
	}
	if n := testing.AllocsPerRun(50, frame); n != 0 && !testenv.Race {
		t.Errorf("%v allocations a frame", n)
	}
}

func TestNoBackEnd(t *testing.T) {
	for _, r := range []*render.Renderer{nil, render.NewRenderer(nil)} {
		st := newStudio(t)
		s := system.NewScheduler(st.w)
		st.must(render.Install(s, r))
		st.must(s.Update(time.Second))
	}
}

func TestFromAPrefab(t *testing.T) {
	st, lib := newStudio(t), prefab.NewLibrary(prefab.Strict())
	st.must(render.Register(st.w))
	st.must(lib.Load("lamp.prefab", strings.NewReader(`name = Lamp
component = Transform: 0,0,-5 / 0,90,0 / 2
component = MeshRendererComponent: sphere / lit
component = Light: spot / 1,0,0 / 4`)))
	st.must(lib.Load("eye.prefab", strings.NewReader("name = Eye\ncomponent = Camera: isMainCamera=yes / projection=orthographic")))
	for _, name := range []string{"Lamp", "Eye"} {
		_, err := lib.Spawn(st.w, name)
		st.must(err)
	}
	st.expectList("Lamp")
	want := render.Light{Type: render.Spot, Color: vec3{1, 0, 0}, Intensity: 4, Range: 10, SpotAngle: 45, SpotInnerAngle: 30}
	if item := st.items[0]; !item.Material.Lit || !item.CastShadows || st.scene.Camera.Projection != render.Orthographic || st.scene.Lights[0].Light != want {
		t.Errorf("drew %+v in %+v", item, st.scene)
	}
	st.expect("the light's direction", st.scene.Lights[0].Direction, vec3{-1, 0, 0})
}
