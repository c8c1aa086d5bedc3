package render_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/anim"
	"github.com/muster/muster/kit/life"
	"github.com/muster/muster/kit/render"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
)

type beam struct{ Priority int16 }

func (st *studio) drawCube(b render.Backend, item *render.Item) {
	b.DrawMesh(item, st.r.Mesh("cube")[0])
}

func TestOrder(t *testing.T) {
	st := newStudio(t)
	st.r.SetMaterial("glass", render.Material{Transparent: true})
	st.r.SetCallback("cube", st.drawCube)
	render.RegisterDraw(st.r, func(b render.Backend, item *render.Item, _ *beam) { st.drawCube(b, item) },
		func(b *beam) render.Placement { return render.Placement{Priority: b.Priority} })

	put(st, "last", vec3{0, 0, -1}, render.MeshRenderer{Visible: true, Priority: math.MaxInt16})
	put(st, "nearGlass", vec3{0, 0, -2}, render.MeshRenderer{Visible: true, MaterialPath: "glass"})
	put(st, "far", vec3{0, 0, -9}, cube)
	put(st, "sprites", vec3{0, 0, -5}, render.SpriteBatch{Visible: true, Sprites: []render.Sprite{{Size: mgl32.Vec2{1, 1}}}})
	put(st, "farTint", vec3{0, 0, -8}, render.MeshRenderer{Visible: true, Color: mgl32.Vec4{1, 1, 1, 0.5}})
	put(st, "near", vec3{0, 0, -3}, cube)
	put(st, "tied", vec3{1, 0, -3}, cube)
	put(st, "around", vec3{0, 0, 0.2}, cube)
	put(st, "callback", vec3{0, 0, -4}, render.CustomDraw{Visible: true, Callback: "cube"})
	put(st, "own", vec3{0, 0, -6}, beam{})
	put(st, "first", vec3{0, 0, -99}, beam{Priority: math.MinInt16})
	st.expectList("first around near tied callback own far farTint sprites nearGlass last")

	if got := st.items[2].Material; got != (render.Material{Color: mgl32.Vec4{1, 1, 1, 1}}) || st.meshes[2] != st.r.Mesh("cube")[0] {
		t.Errorf("the default is not a white, unlit, depth-tested cube: %+v", got)
	}
	render.RegisterDraw[beam](st.r, nil, nil)
	st.expectList("around near tied callback far farTint sprites nearGlass last")
}

// Against brute force: a cube with a point in view is drawn, and one with all
// its corners beyond one side is not.
func TestCullingAndSorting(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	random := func(size float32) vec3 {
		return vec3{r.Float32() - 0.5, r.Float32() - 0.5, r.Float32() - 0.5}.Mul(size)
	}
	for _, projection := range []render.Projection{render.Perspective, render.Orthographic} {
		st := newStudio(t)
		registry.Set(st.w, st.camera, render.Camera{Projection: projection, NearPlane: 1, FarPlane: 20})
		registry.Set(st.w, st.camera, pose{Position: random(5), Rotation: transform.FromEuler(random(360)), Scale: vec3{3, 3, 3}})
		shear := put(st, "", vec3{}, life.Active{Active: true})
		st.must(transform.SetLocalScale(st.w, shear, vec3{2, 1, -0.5}))
		var cubes []registry.Entity
		for range 3000 {
			e := put(st, "", vec3{}, cube)
			registry.Set(st.w, e, pose{Position: random(50), Rotation: transform.FromEuler(random(360)), Scale: random(8)})
			st.must(st.w.SetParent(e, shear))
			cubes = append(cubes, e)
		}
		st.must(st.r.Draw(st.w, 1))
		drawn, last := map[registry.Entity]bool{}, -inf
		for _, item := range st.items {
			depth := -st.scene.View.Mul4x1(item.Matrix.Col(3))[2]
			if depth < last-1e-4 {
				t.Fatalf("depth %v came after %v", depth, last)
			}
			drawn[item.Entity], last = true, depth
		}
		for _, e := range cubes {
			toClip, allBeyond := st.scene.Projection.Mul4(st.scene.View).Mul4(transform.WorldMatrix(st.w, e)), 63
			for _, corner := range st.r.Mesh("cube")[0].Positions {
				p := toClip.Mul4x1(corner.Vec4(1))
				for side := range 6 {
					if p[3]+p[side/2]*float32(1-side%2*2) >= 0 {
						allBeyond &^= 1 << side
					}
				}
			}
			if drawn[e] != (allBeyond == 0) {
				t.Fatalf("%v: drawn is %t for a cube beyond the sides %06b", projection, drawn[e], allBeyond)
			}
		}
		if len(drawn) < 100 || len(drawn) > 2000 {
			t.Errorf("%v: %d cubes are in view, which tests little", projection, len(drawn))
		}
	}
}

func TestWhatIsLeftOut(t *testing.T) {
	st, ahead := newStudio(t), vec3{0, 0, -5}
	st.r.SetCallback("cube", st.drawCube)
	off := put(st, "off", vec3{}, life.Active{})
	for _, e := range []registry.Entity{
		put(st, "mesh", ahead, cube),
		put(st, "sprites", ahead, render.SpriteBatch{Visible: true, Sprites: []render.Sprite{{Size: mgl32.Vec2{1, 1}}}}),
		put(st, "callback", ahead, render.CustomDraw{Visible: true, Callback: "cube"}),
		put(st, "light", ahead, render.Light{Intensity: 1}),
	} {
		st.must(st.w.SetParent(e, off))
	}
	put(st, "invisible", ahead, render.MeshRenderer{})
	put(st, "culled", vec3{0, 0, 5}, render.CustomDraw{Visible: true, Callback: "cube", Radius: 1})
	put(st, "unbounded", vec3{0, 0, 5}, render.CustomDraw{Visible: true, Callback: "cube"})
	put(st, "badSprites", ahead, render.SpriteBatch{Visible: true, Sprites: []render.Sprite{{Size: mgl32.Vec2{inf, 1}}, {Angle: nan}, {Position: vec3{nan}}}})
	put(st, "badLight", ahead, render.Light{Intensity: nan})
	put(st, "farLight", vec3{0, 0, 50}, render.Light{Type: render.Point, Intensity: 1, Range: 10})
	child := put(st, "child", ahead, render.MeshRenderer{Visible: true, Color: mgl32.Vec4{nan}, Emissive: nan})
	st.must(st.w.SetParent(child, put(st, "lost", vec3{nan}, cube)))
	st.expectList("unbounded child")
	if item := st.items[1]; len(st.scene.Lights) != 0 || item.Emissive != 0 || item.Material.Color != (mgl32.Vec4{1, 1, 1, 1}) {
		t.Errorf("the back end got the lights %v and the item %+v", st.scene.Lights, item)
	}
	life.SetActive(st.w, off, true)
	st.expectList("unbounded mesh callback child sprites")
}

func TestCameraChoice(t *testing.T) {
	st := newStudio(t)
	put(st, "cube", vec3{0, 0, -9}, cube)
	main := put(st, "", vec3{1, 0, 0}, render.Camera{IsMainCamera: true})
	other := put(st, "", vec3{2, 0, 0}, render.Camera{})
	expectEye := func(x float32) {
		t.Helper()
		st.expectList("cube")
		st.expect("the eye", st.scene.Eye, vec3{x, 0, 0})
	}
	expectEye(1)
	st.r.Camera = other
	expectEye(2)
	st.w.Destroy(other)
	expectEye(1)
	life.SetActive(st.w, main, false)
	expectEye(0)
	st.w.Destroy(st.camera)
	st.expectList("")
	st.expectList("")
	if n := strings.Count(st.log.String(), "Camera"); n != 1 {
		t.Errorf("%d warnings about the camera:\n%s", n, &st.log)
	}
}

func TestCameraMatrices(t *testing.T) {
	st := newStudio(t)
	eye, target, up := vec3{3, 4, 5}, vec3{-1, 0, 2}, vec3{0, 1, 0}
	st.must(errors.Join(transform.SetWorldPosition(st.w, st.camera, eye), transform.LookAt(st.w, st.camera, target, up)))
	st.expectList("")
	for i := range 4 {
		st.expect("a column of the view", st.scene.View.Col(i).Vec3(), mgl32.LookAtV(eye, target, up).Col(i).Vec3())
		st.expect("a column of the projection", st.scene.Projection.Col(i).Vec3(), mgl32.Perspective(math.Pi/3, 2, 0.1, 1000).Col(i).Vec3())
	}
	pixel, ok := st.scene.Project(target)
	st.expect("the target's pixel", pixel.Vec3(0), vec3{100, 50, 0})
	if _, behind := st.scene.Project(eye.Mul(2).Sub(target)); !ok || behind {
		t.Errorf("Project gives %t in front and %t behind", ok, behind)
	}

	odd := []float32{0, -1, 1e-30, 5000, 179.99999, -9e17, 9e17, 3e38, nan, inf}
	for _, a := range odd {
		for _, b := range odd {
			for projection := range render.Projection(3) {
				c := render.Camera{FOV: a, NearPlane: a, FarPlane: b, Height: b, Projection: projection}
				for _, v := range c.ProjectionMatrix(b) {
					if v*0 != 0 {
						t.Fatalf("%+v gives\n%v", c, c.ProjectionMatrix(b))
					}
				}
			}
		}
	}
}

func TestSprites(t *testing.T) {
	st := newStudio(t)
	e := put(st, "batch", vec3{}, render.SpriteBatch{Visible: true, Sprites: []render.Sprite{
		{Position: vec3{0, 500, 0}, Size: mgl32.Vec2{1, 1}},
		{Position: vec3{0, 1, 0}, Size: mgl32.Vec2{2, 1}, Angle: 90},
	}})
	registry.Set(st.w, e, pose{Position: vec3{0, 0, -10}, Rotation: transform.FromEuler(vec3{0, 90, 0}), Scale: vec3{2, 2, 2}})
	st.expectList("batch")
	if len(st.quads) != 1 || st.quads[0].Region != (mgl32.Vec4{0, 0, 1, 1}) {
		t.Fatalf("the quads are %v", st.quads)
	}
	st.expect("the top left corner", st.quads[0].Corners[0], vec3{0, 0, -9})
	registry.Get[render.SpriteBatch](st.w, e).Billboard = true
	st.expectList("batch")
	st.expect("the billboard's top left corner", st.quads[0].Corners[0], vec3{-1, 0, -10})
}

func TestAssets(t *testing.T) {
	st := newStudio(t)
	put(st, "ship", vec3{0, 0, -5}, render.MeshRenderer{Visible: true, MeshPath: "ship\n", MaterialPath: "steel"})
	st.expectList("ship")
	st.expectList("ship")
	if log := st.log.String(); strings.Count(log, "\n") != 2 || !strings.Contains(log, `unknown mesh" name="ship\n"`) || st.items[0].Material.Color != (mgl32.Vec4{1, 0, 1, 1}) {
		t.Errorf("unknown names drew %v and logged:\n%s", st.items[0].Material, log)
	}
	st.must(st.r.SetMesh("ship\n", st.r.Mesh("quad")[0], st.r.Mesh("sphere")[0]))
	three := []vec3{{}, {1}, {0, 1}}
	for problem, m := range map[string]*render.Mesh{
		"is nil":                {},
		"index 2 is 3":          {Positions: three, Indices: []uint32{0, 1, 3}},
		"1 normals for 3":       {Positions: three, Normals: three[:1]},
		"2 indices do not":      {Positions: three, Indices: []uint32{0, 1}},
		"2 positions without":   {Positions: three[:2]},
		"0 sets of weights":     {Positions: three, Joints: make([][4]uint16, 3)},
		"position 1 is not fin": {Positions: []vec3{{}, {nan}, {}}},
	} {
		if m.Positions == nil {
			m = nil
		}
		if err := st.r.SetMesh("ship\n", m); err == nil || !strings.Contains(err.Error(), problem) {
			t.Errorf("got %v, want %q", err, problem)
		}
	}
	st.expectList("ship ship")
}

func TestBonesMoveTheBounds(t *testing.T) {
	st := newStudio(t)
	mesh := &render.Mesh{Positions: []vec3{{}, {1}, {0, 1}}, Joints: make([][4]uint16, 3), Weights: []mgl32.Vec4{{1}, {1}, {1}}}
	st.must(st.r.SetMesh("arm", mesh))
	e := put(st, "arm", vec3{0, 0, 10}, render.MeshRenderer{Visible: true, MeshPath: "arm"})
	st.expectList("")
	registry.Add(st.w, e, anim.Skin{Bones: []mgl32.Mat4{mgl32.Translate3D(0, 0, -20)}})
	st.expectList("arm")
	if len(st.items[0].Bones) != 1 {
		t.Errorf("the back end got the bones %v", st.items[0].Bones)
	}
}

func TestDrawFunctionsThatMisbehave(t *testing.T) {
	st := newStudio(t)
	put(st, "first", vec3{0, 0, -1}, beam{})
	second := put(st, "second", vec3{0, 0, -2}, beam{})
	render.RegisterDraw(st.r, func(render.Backend, *render.Item, *beam) { panic("oops") }, nil)
	func() {
		defer func() { _ = recover() }()
		t.Errorf("Draw hid a panic, and gave %v", st.r.Draw(st.w, 1))
	}()
	render.RegisterDraw(st.r, func(b render.Backend, item *render.Item, _ *beam) {
		if st.w.Destroy(second); st.r.Draw(st.w, 1) == nil {
			t.Error("a nested Draw succeeded")
		}
		st.drawCube(b, item)
	}, nil)
	st.expectList("first")

	st.endErr = errors.New("device lost")
	if err := st.r.Draw(st.w, 1); !errors.Is(err, st.endErr) {
		t.Errorf("Draw gave %v", err)
	}
}
