package raster_test

import (
	"image"
	"image/color"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/anim"
	"github.com/muster/muster/kit/render"
	"github.com/muster/muster/kit/render/raster"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
)

type (
	vec3 = mgl32.Vec3
	vec4 = mgl32.Vec4
	pose = transform.Transform
	rgb  = [3]int
)

// A shot is 100 pixels square. Its cameras see from -5 to 5 at a depth of 5.
type shot struct {
	*testing.T
	w      *registry.World
	r      *render.Renderer
	canvas *raster.Canvas
}

func newShot(t *testing.T, projection render.Projection) shot {
	canvas, err := raster.New(100, 100)
	if err != nil {
		t.Fatal(err)
	}
	s := shot{t, registry.NewWorld(), render.NewRenderer(canvas), canvas}
	put(s, pose{}, render.Camera{FOV: 90, NearPlane: 0.1, Projection: projection})
	return s
}

func inBothProjections(t *testing.T, test func(shot)) {
	for _, p := range []render.Projection{render.Perspective, render.Orthographic} {
		t.Run(p.String(), func(t *testing.T) { test(newShot(t, p)) })
	}
}

func put[T any](s shot, p pose, component T) registry.Entity {
	e := s.w.Create()
	registry.Add(s.w, e, p)
	registry.Add(s.w, e, component)
	return e
}

func (s shot) mesh(name string, p pose, m render.Material, priority int16) registry.Entity {
	e := put(s, p, render.MeshRenderer{})
	s.r.SetMaterial(e.String(), m)
	registry.Set(s.w, e, render.MeshRenderer{Visible: true, MeshPath: name, MaterialPath: e.String(), Priority: priority})
	return e
}

func (s shot) draw() {
	if err := s.r.Draw(s.w, 1); err != nil {
		s.Fatal(err)
	}
}

func (s shot) expect(x, y int, want rgb) {
	s.Helper()
	c := s.canvas.Image().RGBAAt(x, y)
	for i, got := range (rgb{int(c.R), int(c.G), int(c.B)}) {
		if got < want[i]-2 || got > want[i]+2 || c.A != 255 {
			s.Fatalf("pixel (%d, %d) is %v, want %v", x, y, c, want)
		}
	}
}

func (s shot) expectEverywhere(want func(x, y int) rgb) {
	s.Helper()
	s.draw()
	for i := range 100 * 100 {
		s.expect(i%100, i/100, want(i%100, i/100))
	}
}

func wall(z, size, yaw float32) pose {
	return pose{Position: vec3{0, 0, z}, Rotation: transform.FromEuler(vec3{0, yaw, 0}), Scale: vec3{size, size, size}}
}

var red, green = render.Material{Color: vec4{1, 0, 0, 1}}, render.Material{Color: vec4{0, 1, 0, 1}}

func TestCoverageIsExact(t *testing.T) {
	inBothProjections(t, func(s shot) {
		s.mesh("quad", pose{Position: vec3{1, 2, -5}, Scale: vec3{4, 2, 1}}, red, 0)
		s.expectEverywhere(func(x, y int) rgb {
			if x >= 40 && x < 80 && y >= 20 && y < 40 {
				return rgb{255, 0, 0}
			}
			return rgb{}
		})
	})
}

func TestDepthBuffer(t *testing.T) {
	inBothProjections(t, func(s shot) {
		// Two huge walls cross in the middle, and reach behind the camera.
		s.mesh("quad", wall(-5, 5000, 30), red, 0)
		s.mesh("quad", wall(-5, 5000, -30), green, 0)
		s.expectEverywhere(func(x, _ int) rgb {
			if x < 50 {
				return rgb{255, 0, 0}
			}
			return rgb{0, 255, 0}
		})
		s.mesh("quad", wall(-50, 5000, 0), render.Material{NoDepthTest: true}, 1)
		s.expectEverywhere(func(_, _ int) rgb { return rgb{255, 255, 255} })
	})
}

// From inside a half-transparent ball, a gap or an overlap between triangles
// would show as a pixel of another shade.
func TestSharedEdgesAreDrawnOnce(t *testing.T) {
	s, r := newShot(t, render.Perspective), rand.New(rand.NewPCG(1, 2))
	ball := s.mesh("sphere", pose{}, render.Material{Color: vec4{1, 1, 1, 0.5}, DoubleSided: true}, 0)
	for range 20 {
		turn := transform.FromEuler(vec3{r.Float32(), r.Float32(), r.Float32()}.Mul(360))
		registry.Set(s.w, ball, pose{Position: vec3{r.Float32(), r.Float32(), 0}, Rotation: turn, Scale: vec3{9, 20, 7}})
		s.expectEverywhere(func(_, _ int) rgb { return rgb{128, 128, 128} })
	}
}

func TestFacesAndLights(t *testing.T) {
	lit := render.Material{Lit: true}
	sun := render.Light{Color: vec3{1, 0.5, 0}, Intensity: 1}
	lamp := render.Light{Type: render.Point, Color: vec3{1, 1, 1}, Intensity: 2, Range: 10}
	spot := lamp
	spot.Type, spot.SpotAngle, spot.SpotInnerAngle = render.Spot, 40, 30
	mirrored := wall(-5, 10, 0)
	mirrored.Scale[0] *= -1
	for name, c := range map[string]struct {
		mesh         string
		pose         pose
		material     render.Material
		light        render.Light
		middle, side rgb
	}{
		"sun":          {"quad", wall(-5, 20, 0), lit, sun, rgb{255, 128, 0}, rgb{255, 128, 0}},
		"slanted":      {"quad", wall(-8, 20, 60), lit, sun, rgb{128, 64, 0}, rgb{128, 64, 0}},
		"no normals":   {"bare", wall(-8, 20, 60), lit, sun, rgb{128, 64, 0}, rgb{128, 64, 0}},
		"back":         {"quad", wall(-5, 20, 180), lit, sun, rgb{}, rgb{}},
		"double-sided": {"quad", wall(-5, 20, 180), render.Material{Lit: true, DoubleSided: true}, sun, rgb{255, 128, 0}, rgb{255, 128, 0}},
		"mirrored":     {"quad", mirrored, lit, sun, rgb{255, 128, 0}, rgb{255, 128, 0}},
		"bare mirror":  {"bare", mirrored, lit, sun, rgb{255, 128, 0}, rgb{255, 128, 0}},
		"cube":         {"cube", wall(-15, 20, 90), lit, sun, rgb{255, 128, 0}, rgb{255, 128, 0}},
		"point":        {"quad", wall(-5, 20, 0), lit, lamp, rgb{128, 128, 128}, rgb{75, 75, 75}},
		"spot":         {"quad", wall(-5, 20, 0), lit, spot, rgb{128, 128, 128}, rgb{}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShot(t, render.Orthographic)
			quad := s.r.Mesh("quad")[0]
			if err := s.r.SetMesh("bare", &render.Mesh{Positions: quad.Positions, Indices: quad.Indices}); err != nil {
				t.Fatal(err)
			}
			s.mesh(c.mesh, c.pose, c.material, 0)
			put(s, pose{}, c.light)
			s.draw()
			s.expect(50, 50, c.middle)
			s.expect(80, 50, c.side)
		})
	}
}

func checker() image.Image {
	img := image.NewNRGBA(image.Rect(3, 3, 5, 5))
	img.Set(3, 3, color.NRGBA{255, 0, 0, 255})
	img.Set(4, 3, color.NRGBA{0, 255, 0, 255})
	img.Set(3, 4, color.NRGBA{0, 0, 255, 128})
	return img
}

func TestTexturesKeepPerspective(t *testing.T) {
	s := newShot(t, render.Perspective)
	s.mesh("quad", wall(-5, 20, 40), render.Material{Texture: checker()}, 0)
	s.draw()
	s.expect(49, 49, rgb{255, 0, 0})
	s.expect(50, 49, rgb{0, 255, 0})
	s.expect(49, 50, rgb{0, 0, 255})
}

func TestSprites(t *testing.T) {
	s := newShot(t, render.Orthographic)
	s.r.SetTexture("sheet", struct{ image.Image }{checker()})
	s.mesh("quad", wall(-5, 20, 0), render.Material{}, 0)
	put(s, wall(-5, 1, 0), render.SpriteBatch{Visible: true, TexturePath: "sheet", Sprites: []render.Sprite{
		{Size: mgl32.Vec2{4, 4}},
		{Position: vec3{4, 4, 0}, Size: mgl32.Vec2{-1, 1}, Region: vec4{0.5, 0, 1, 0.5}, Color: vec4{1, 0.5, 1, 1}},
	}})
	s.draw()
	s.expect(40, 40, rgb{255, 0, 0})
	s.expect(40, 60, rgb{127, 127, 255})
	s.expect(60, 60, rgb{255, 255, 255})
	s.expect(90, 10, rgb{0, 128, 0})
}

func TestSkinning(t *testing.T) {
	s := newShot(t, render.Orthographic)
	mesh := *s.r.Mesh("quad")[0]
	for range mesh.Positions {
		mesh.Joints, mesh.Weights = append(mesh.Joints, [4]uint16{0, 9}), append(mesh.Weights, vec4{0.5, 0.5})
	}
	if err := s.r.SetMesh("skinned", &mesh); err != nil {
		t.Fatal(err)
	}
	registry.Add(s.w, s.mesh("skinned", wall(-5, 1, 0), red, 0), anim.Skin{Bones: []mgl32.Mat4{mgl32.Translate3D(6, 0, 0)}})
	s.draw()
	s.expect(80, 50, rgb{255, 0, 0})
	s.expect(50, 50, rgb{})
}

func TestBadInput(t *testing.T) {
	for _, size := range [][2]int{{0, 1}, {1, -1}, {raster.MaxSize + 1, 1}} {
		if _, err := raster.New(size[0], size[1]); err == nil {
			t.Errorf("New accepted %v", size)
		}
	}
	inBothProjections(t, func(s shot) {
		r := rand.New(rand.NewPCG(3, 4))
		odd := []float32{0, 1, -1, -5, 0.1, -0.2, 1e-30, 1e9, -1e20, 3e38, float32(math.NaN()), float32(math.Inf(-1))}
		pick := func() vec3 { return vec3{odd[r.IntN(len(odd))], odd[r.IntN(len(odd))], odd[r.IntN(len(odd))]} }
		mesh := new(render.Mesh)
		for range 6000 {
			mesh.Positions, mesh.Normals, mesh.UVs = append(mesh.Positions, pick()), append(mesh.Normals, pick()), append(mesh.UVs, pick().Vec2())
		}
		s.r.SetCallback("odd", func(b render.Backend, item *render.Item) {
			item.Material = render.Material{Color: vec4{1, 1, 1, 1}, Lit: true, Texture: checker()}
			b.DrawMesh(item, mesh)
		})
		put(s, pose{}, render.CustomDraw{Visible: true, Callback: "odd"})
		put(s, pose{}, render.Light{Type: render.Point, Color: vec3{1, 1, 1}, Intensity: 1, Range: 1e30})
		s.mesh("quad", wall(-0.11, 100, 0), red, 1)
		s.mesh("cube", pose{Position: vec3{0, 0, -5}, Scale: vec3{0, 0, 1}}, green, 2)
		s.draw()
		s.expect(10, 70, rgb{255, 0, 0})

		mesh.Indices = []uint32{0, 1, 6000}
		if err := s.r.Draw(s.w, 1); err == nil || !strings.Contains(err.Error(), "index 2 is 6000") {
			s.Errorf("a bad index gave %v", err)
		}
	})
}
