package ebitenrender_test

import (
	"image"
	"image/color"
	"image/draw"
	"math"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/hajimehoshi/ebiten/v2"

	"github.com/muster/muster/kit/anim"
	"github.com/muster/muster/kit/render"
	"github.com/muster/muster/kit/render/ebitenrender"
	"github.com/muster/muster/kit/render/raster"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
)

type (
	v3 = mgl32.Vec3
	v4 = mgl32.Vec4
)

const width, height = 160, 120

var red, green, blue = v4{1, 0, 0, 1}, v4{0, 1, 0, 1}, v4{0, 0, 1, 1}

// A stage is a World with a camera at z = 10.
type stage struct {
	*registry.World
	camera registry.Entity
}

func newStage(projection render.Projection) stage {
	s := stage{World: registry.NewWorld()}
	s.camera = put(s, at(0, 0, 10), render.Camera{Projection: projection, Background: v3{0.1, 0.1, 0.2}, Ambient: v3{0.2, 0.2, 0.2}})
	return s
}

func put[T any](s stage, t transform.Transform, component T) registry.Entity {
	e := s.Create()
	registry.Add(s.World, e, t)
	registry.Add(s.World, e, component)
	return e
}

func (s stage) mesh(t transform.Transform, mesh, material string, c v4, priority int16) registry.Entity {
	return put(s, t, render.MeshRenderer{Visible: true, MeshPath: mesh, MaterialPath: material, Color: c, Priority: priority})
}

func at(x, y, z float32) transform.Transform {
	return transform.Transform{Position: v3{x, y, z}, Scale: v3{4, 4, 4}}
}

func posed(position, degrees, scale v3) transform.Transform {
	return transform.Transform{Position: position, Rotation: transform.FromEuler(degrees), Scale: scale}
}

// tiles is four colours, with its corner away from the origin.
func tiles() *image.RGBA {
	picture := image.NewRGBA(image.Rect(3, 5, 5, 7))
	copy(picture.Pix, []byte{255, 0, 0, 255, 0, 255, 0, 255, 0, 0, 255, 255, 128, 128, 0, 128})
	return picture
}

func newRenderer(t *testing.T, b render.Backend) *render.Renderer {
	t.Helper()
	r := render.NewRenderer(b)
	r.SetTexture("tiles", tiles())
	r.SetMaterial("tiles", render.Material{Texture: tiles(), Transparent: true})
	r.SetMaterial("both", render.Material{Lit: true, DoubleSided: true})
	r.SetMaterial("over", render.Material{NoDepthTest: true})
	corners := []v3{{-0.5, -0.5, 0}, {0.5, -0.5, 0}, {0, 0.5, 0}}
	for name, m := range map[string]*render.Mesh{
		"flat":     {Positions: corners},
		"repeats":  {Positions: corners, UVs: []mgl32.Vec2{{-1, 2}, {2, 2}, {0.5, -1}}},
		"one bone": {Positions: corners, Joints: make([][4]uint16, 3), Weights: []v4{{1}, {1}, {1}}},
		"skinned":  {Positions: corners, Joints: [][4]uint16{{0}, {9}, {0, 1}}, Weights: []v4{{1}, {1}, {0.5, 0.5}}},
	} {
		if err := r.SetMesh(name, m); err != nil {
			t.Fatal(err)
		}
	}
	return r
}

func paint(t *testing.T, s stage, b render.Backend) {
	t.Helper()
	if err := newRenderer(t, b).Draw(s.World, 1); err != nil {
		t.Fatal(err)
	}
}

func onto(target *ebiten.Image) *ebitenrender.Backend {
	b := new(ebitenrender.Backend)
	b.SetTarget(target)
	return b
}

var scenes = map[string]func(stage){
	"solids hide each other": func(s stage) {
		s.mesh(at(0, 0, 0), "quad", "", green, 0)
		s.mesh(at(1, 1, 1), "quad", "", red, -1)
		s.mesh(at(-1, -1, -1), "quad", "", blue, 1)
	},
	"glass between solids": func(s stage) {
		s.mesh(at(1.5, 0, 1), "quad", "", red, 0)
		s.mesh(at(0, 1, 0), "quad", "", v4{0, 1, 0, 0.5}, 0)
		s.mesh(at(-1.5, 0, -1), "quad", "", blue, 0)
	},
	"glass in order of priority": func(s stage) {
		s.mesh(at(0, 0, -3), "quad", "", blue, 0)
		s.mesh(at(1, 0, 1), "quad", "", v4{1, 0, 0, 0.8}, 1)
		s.mesh(at(0, 1, 0), "quad", "", v4{0, 1, 0, 0.8}, 2)
	},
	"backdrop and overlay": func(s stage) {
		s.mesh(at(-1, 0, 2), "quad", "over", red, -1)
		s.mesh(at(0, 1, 0), "quad", "", green, 0)
		s.mesh(at(1, 0, -2), "quad", "over", blue, 1)
	},
	"sunlit, stretched and mirrored": func(s stage) {
		put(s, posed(v3{}, v3{-30, 40, 0}, v3{}), render.Light{Type: render.Directional, Color: v3{1, 0.8, 0.6}, Intensity: 0.8})
		s.mesh(posed(v3{-3, 0, 0}, v3{20, 30, 0}, v3{2, 4, 3}), "cube", "lit", v4{}, 0)
		s.mesh(posed(v3{3, 2, 0}, v3{20, 30, 0}, v3{-2, 2, 2}), "cube", "lit", v4{}, 0)
		s.mesh(posed(v3{3, -2, 0}, v3{0, 20, 0}, v3{-3, 3, 3}), "flat", "lit", v4{}, 0)
	},
	"backs": func(s stage) {
		put(s, transform.Transform{}, render.Light{Type: render.Directional, Color: v3{1, 1, 1}, Intensity: 0.7})
		s.mesh(posed(v3{-3, 2, 0}, v3{0, 160, 0}, v3{3, 3, 3}), "quad", "", red, 0)
		s.mesh(posed(v3{3, 2, 0}, v3{0, 160, 0}, v3{3, 3, 3}), "quad", "both", green, 0)
		s.mesh(posed(v3{0, -2, 0}, v3{0, 160, 0}, v3{3, 3, 3}), "flat", "both", blue, 0)
	},
	"lamp and spot on small tiles": func(s stage) {
		put(s, at(-3, 0, 3), render.Light{Type: render.Point, Color: v3{1, 0, 0}, Intensity: 2, Range: 8})
		put(s, at(3, 0, 5), render.Light{Type: render.Spot, Color: v3{0, 1, 0}, Intensity: 1, Range: 20, SpotAngle: 70, SpotInnerAngle: 10})
		for i := range 48 * 24 {
			s.mesh(posed(v3{float32(i%48)/4 - 6, float32(i/48)/4 - 3, 0}, v3{}, v3{0.25, 0.25, 1}), "quad", "lit", v4{}, 0)
		}
	},
	"emissive": func(s stage) {
		put(s, at(0, 0, 0), render.MeshRenderer{Visible: true, MeshPath: "quad", Color: v4{0.9, 0.3, 0.1, 0.5}, Emissive: 1})
	},
	"floor through the near and far planes": func(s stage) {
		camera := registry.Get[render.Camera](s.World, s.camera)
		camera.NearPlane, camera.FarPlane = 8, 14
		s.mesh(posed(v3{0, -1, 0}, v3{30, 0, 0}, v3{6, 1, 40}), "plane", "", green, 0)
	},
	"textures": func(s stage) {
		s.mesh(at(-3, 0, 0), "quad", "tiles", v4{}, 0)
		s.mesh(at(3, 0, 0), "repeats", "tiles", v4{1, 1, 0.5, 1}, 0)
	},
	"sprites": func(s stage) {
		put(s, transform.Transform{}, render.SpriteBatch{Visible: true, TexturePath: "tiles", Sprites: []render.Sprite{
			{Size: mgl32.Vec2{6, 4}, Angle: 30},
			{Position: v3{2, 1, -1}, Size: mgl32.Vec2{3, 3}, Region: v4{0.5, 0, 0, 1}, Color: v4{1, 1, 1, 0.6}},
		}})
	},
	"mirrored sprites and textures": func(s stage) {
		for i, scale := range []v3{{-1, 1, 1}, {1, -1, 1}, {1, 1, -1}, {-1, -1, 1}} {
			x := float32(i)*3 - 4.5
			sprites := []render.Sprite{{Size: mgl32.Vec2{2, 2}, Angle: 20}}
			put(s, posed(v3{x, 3, 0}, v3{}, scale), render.SpriteBatch{Visible: true, TexturePath: "tiles", Sprites: sprites})
			put(s, posed(v3{x, 0, 0}, v3{}, scale), render.SpriteBatch{Visible: true, TexturePath: "tiles", Sprites: sprites, Billboard: true})
			s.mesh(posed(v3{x, -3, 0}, v3{}, scale.Mul(2)), "quad", "tiles", v4{}, 0)
		}
	},
	"mirrored camera, parent, back and skin": func(s stage) {
		registry.Get[transform.Transform](s.World, s.camera).Scale = v3{-1, 1, 1}
		parent := put(s, posed(v3{}, v3{}, v3{-1, 1, 1}), render.Light{Type: render.Directional, Color: v3{1, 1, 1}, Intensity: 0.7})
		_ = s.SetParent(s.mesh(posed(v3{3, 2, 0}, v3{20, 30, 0}, v3{2, 2, 2}), "cube", "lit", red, 0), parent)
		s.mesh(posed(v3{3, 2, 0}, v3{0, 160, 0}, v3{-3, 3, 3}), "quad", "both", green, 0)
		e := s.mesh(posed(v3{0, -2, 0}, v3{}, v3{-3, 3, 3}), "skinned", "lit", blue, 0)
		registry.Add(s.World, e, anim.Skin{Bones: []mgl32.Mat4{mgl32.Translate3D(-0.5, 0, 0)}})
	},
	"mirrored bones": func(s stage) {
		put(s, transform.Transform{}, render.Light{Type: render.Directional, Color: v3{1, 1, 1}, Intensity: 0.7})
		flip := mgl32.Scale3D(-1, 1, 1)
		for x, scale := range map[float32]v3{-3: {4, 4, 4}, 3: {-4, 4, 4}} {
			e := s.mesh(posed(v3{x, 0, 0}, v3{}, scale), "one bone", "lit", red, 0)
			registry.Add(s.World, e, anim.Skin{Bones: []mgl32.Mat4{flip}})
		}
	},
	"skin": func(s stage) {
		e := s.mesh(at(0, 0, 0), "skinned", "", red, 0)
		registry.Add(s.World, e, anim.Skin{Bones: []mgl32.Mat4{mgl32.Translate3D(-0.5, 0, 0), mgl32.Translate3D(0, 1, 0)}})
	},
	"more vertices than one call takes": func(s stage) {
		sprites := make([]render.Sprite, 12_000)
		for i := range sprites {
			sprites[i] = render.Sprite{Position: v3{float32(i/1000) - 6, 0, 0}, Size: mgl32.Vec2{0.5, 3}}
		}
		put(s, transform.Transform{}, render.SpriteBatch{Visible: true, Sprites: sprites})
	},
}

func TestDrawsWhatTheImageBackEndDoes(t *testing.T) {
	for name, build := range scenes {
		for _, projection := range []render.Projection{render.Orthographic, render.Perspective} {
			t.Run(name+"/"+projection.String(), func(t *testing.T) {
				s := newStage(projection)
				build(s)
				canvas, err := raster.New(width, height)
				if err != nil {
					t.Fatal(err)
				}
				paint(t, s, canvas)
				whole := ebiten.NewImage(width+20, height+20)
				target := whole.SubImage(image.Rect(10, 10, width+10, height+10)).(*ebiten.Image)
				paint(t, s, onto(target))

				got, want := make([]byte, 4*width*height), canvas.Image().Pix
				target.ReadPixels(got)
				var covered, wrong int
				for i := 0; i < len(got); i += 4 {
					if !alike(want[i:], want) {
						covered++
					}
					if !alike(got[i:], want[i:]) {
						wrong++
					}
				}
				if covered < 400 || wrong > covered/50 {
					t.Errorf("%d pixels differ, in a scene that covers %d", wrong, covered)
				}
				if c := whole.At(9, height/2); c != (color.RGBA{}) {
					t.Errorf("a pixel outside the target is %v", c)
				}
			})
		}
	}
}

func alike(a, b []byte) bool {
	for i := range 4 {
		if max(a[i], b[i])-min(a[i], b[i]) > 6 {
			return false
		}
	}
	return true
}

func TestTargetPaintsAtItsPlaceInTheList(t *testing.T) {
	s := newStage(render.Orthographic)
	s.mesh(at(0, 0, 0), "quad", "", red, 0)
	put(s, at(0, 0, 0), render.CustomDraw{Visible: true, Callback: "fill", Priority: 1})
	s.mesh(at(4, 0, 0), "quad", "", blue, 2)
	target := ebiten.NewImage(width, height)
	r := newRenderer(t, onto(target))
	r.SetCallback("fill", func(b render.Backend, _ *render.Item) {
		b.(*ebitenrender.Backend).Target().Fill(color.White)
	})
	if err := r.Draw(s.World, 1); err != nil {
		t.Fatal(err)
	}
	if under, over := target.At(80, 60), target.At(128, 60); under != (color.RGBA{255, 255, 255, 255}) || over != (color.RGBA{0, 0, 255, 255}) {
		t.Errorf("the earlier item's pixel is %v and the later one's %v; want white and blue", under, over)
	}
}

func TestPlainTexturesAreCopiedAndNativeOnesAreNot(t *testing.T) {
	s := newStage(render.Orthographic)
	s.mesh(at(-3, 0, 0), "quad", "plain", v4{}, 0)
	s.mesh(at(3, 0, 0), "quad", "native", v4{}, 0)
	plain, native := image.NewRGBA(image.Rect(0, 0, 2, 2)), ebiten.NewImage(2, 2)
	target := ebiten.NewImage(width, height)
	r := newRenderer(t, onto(target))
	r.SetMaterial("plain", render.Material{Texture: plain})
	r.SetMaterial("native", render.Material{Texture: native})
	frame := func(w *registry.World, c color.RGBA) (color.Color, color.Color) {
		draw.Draw(plain, plain.Rect, image.NewUniform(c), image.Point{}, draw.Src)
		native.Fill(c)
		if err := r.Draw(w, 1); err != nil {
			t.Fatal(err)
		}
		return target.At(44, 60), target.At(116, 60)
	}
	first, second := color.RGBA{255, 0, 0, 255}, color.RGBA{0, 255, 0, 255}
	frame(s.World, first)
	if p, n := frame(s.World, second); p != first || n != second {
		t.Errorf("after an edit, the plain texture shows %v and the native one %v", p, n)
	}
	empty := newStage(render.Orthographic)
	for range 601 {
		if err := r.Draw(empty.World, 1); err != nil {
			t.Fatal(err)
		}
	}
	if p, _ := frame(s.World, second); p != second {
		t.Errorf("the copy outlasted 600 frames out of use: it shows %v", p)
	}
}

func TestBadInputIsReportedAndTheRestIsDrawn(t *testing.T) {
	target := ebiten.NewImage(width, height)
	type byValue struct {
		image.Image
		_ []int
	}
	nan, side := float32(math.NaN()), ebiten.MaxImageSize()
	for cause, c := range map[string]struct {
		texture image.Image
		mesh    *render.Mesh
	}{
		"index 2 is 7":   {nil, &render.Mesh{Positions: make([]v3, 3), Indices: []uint32{0, 1, 7}}},
		"not finite":     {nil, &render.Mesh{Positions: []v3{{nan}, {}, {}}}},
		"mesh is nil":    {nil, nil},
		"the limit is":   {image.NewUniform(color.White), new(render.Mesh)},
		"pass a pointer": {byValue{Image: tiles()}, new(render.Mesh)},
		"being drawn on": {target, new(render.Mesh)},
		"the same image": {target.SubImage(image.Rect(1, 1, 9, 9)), new(render.Mesh)},
		"×1 pixels":      {image.NewRGBA(image.Rect(0, 0, side, 1)), new(render.Mesh)},
		"is 1×":          {image.NewRGBA(image.Rect(0, 0, 1, side)), new(render.Mesh)},
		"×2 pixels":      {ebiten.NewImage(side, 2), new(render.Mesh)},
		"been disposed":  {dispose(ebiten.NewImage(2, 2)), new(render.Mesh)},
		"*image.Gray":    {(*image.Gray)(nil), new(render.Mesh)},
		"cannot be read": {&image.NRGBA{Rect: image.Rect(0, 0, 4, 4), Stride: 16}, new(render.Mesh)},
	} {
		s := newStage(render.Orthographic)
		s.mesh(at(0, 0, 0), "quad", "", red, 1)
		bad := put(s, at(0, 0, 0), render.CustomDraw{Visible: true, Callback: "bad"})
		r := newRenderer(t, onto(target))
		r.SetCallback("bad", func(b render.Backend, item *render.Item) {
			item.Material.Texture = c.texture
			b.DrawMesh(item, c.mesh)
		})
		target.Clear()
		if err := r.Draw(s.World, 1); err == nil || !strings.Contains(err.Error(), cause) || !strings.Contains(err.Error(), bad.String()) {
			t.Errorf("got %v, want the entity and %q", err, cause)
		}
		if got := target.At(80, 60); got != (color.RGBA{255, 0, 0, 255}) {
			t.Errorf("%s: the good quad's pixel is %v", cause, got)
		}
	}
}

func dispose(i *ebiten.Image) *ebiten.Image {
	i.Dispose() //nolint:staticcheck // Games still call it, and it is the only way to such an image.
	return i
}

func TestABadTargetOrFilterIsAnError(t *testing.T) {
	s := newStage(render.Perspective)
	s.mesh(at(0, 0, 0), "cube", "", red, 0)
	badFilter := onto(ebiten.NewImage(4, 4))
	badFilter.Filter = 99
	for cause, b := range map[string]*ebitenrender.Backend{
		"SetTarget":      onto(nil),
		"been disposed":  onto(dispose(ebiten.NewImage(4, 4))),
		"no pixels":      onto(ebiten.NewImage(4, 4).SubImage(image.Rectangle{}).(*ebiten.Image)),
		"the limit is":   onto(ebiten.NewImage(ebiten.MaxImageSize(), 1)),
		"unknown Filter": badFilter,
	} {
		if err := render.NewRenderer(b).Draw(s.World, 1); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}
