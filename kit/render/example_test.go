package render_test

import (
	"fmt"
	"image"
	"log"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/render"
	"github.com/muster/muster/kit/render/raster"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
)

func Example() {
	w := registry.NewWorld()
	camera, crate := w.Create(), w.Create()
	registry.Add(w, camera, transform.Transform{Position: mgl32.Vec3{0, 0, 5}})
	registry.Add(w, camera, render.Camera{})
	registry.Add(w, crate, render.MeshRenderer{Visible: true, MaterialPath: "red"})

	canvas, err := raster.New(320, 180)
	if err != nil {
		log.Fatal(err)
	}
	r := render.NewRenderer(canvas)
	r.SetMaterial("red", render.Material{Color: mgl32.Vec4{1, 0, 0, 1}})
	if err := r.Draw(w, 1); err != nil {
		log.Fatal(err)
	}
	fmt.Println(canvas.Image().At(160, 90)) // {255 0 0 255}
	// Output: {255 0 0 255}
}

func ExampleRegisterDraw() {
	type Shield struct{ Charge float32 }
	canvas, err := raster.New(64, 64)
	if err != nil {
		log.Fatal(err)
	}
	r := render.NewRenderer(canvas)

	render.RegisterDraw(r, func(b render.Backend, item *render.Item, s *Shield) {
		item.Material.Color = mgl32.Vec4{0, 0, 1, s.Charge}
		b.DrawMesh(item, r.Mesh("sphere")[0])
	}, func(s *Shield) render.Placement {
		return render.Placement{Hidden: s.Charge == 0, Radius: 0.5, Transparent: true}
	})

	w := registry.NewWorld()
	registry.Add(w, w.Create(), render.Camera{})
	ship := w.Create()
	registry.Add(w, ship, transform.Transform{Position: mgl32.Vec3{0, 0, -3}})
	registry.Add(w, ship, Shield{Charge: 0.2})
	if err := r.Draw(w, 1); err != nil {
		log.Fatal(err)
	}
	fmt.Println(canvas.Image().At(32, 32))
	// Output: {0 0 51 255}
}

// flat is a back end for a 2D engine, which prints where each sprite would go.
type flat struct{}

func (flat) Size() (width, height int)           { return 320, 180 }
func (flat) Begin(*render.Scene)                 {}
func (flat) DrawMesh(*render.Item, *render.Mesh) {}
func (flat) End() error                          { return nil }

func (flat) DrawQuads(item *render.Item, quads []render.Quad) {
	for _, q := range quads {
		topLeft, _ := item.Scene.Project(q.Corners[0])
		bottomRight, _ := item.Scene.Project(q.Corners[2])
		fmt.Printf("%.0f to %.0f\n", topLeft, bottomRight)
	}
}

func ExampleBackend() {
	w := registry.NewWorld()
	camera, hero := w.Create(), w.Create()
	r := render.NewRenderer(flat{})
	sheet := image.NewRGBA(image.Rect(0, 0, 64, 16))

	r.SetTexture("hero", sheet)
	registry.Add(w, camera, render.Camera{Projection: render.Orthographic, Height: 180, NearPlane: -100, FarPlane: 100})
	registry.Add(w, hero, render.SpriteBatch{Visible: true, TexturePath: "hero", Sprites: []render.Sprite{
		{Size: mgl32.Vec2{16, 16}, Region: mgl32.Vec4{0, 0, 0.25, 1}},
	}})

	if err := r.Draw(w, 1); err != nil {
		log.Fatal(err)
	}
	// Output: [152 82] to [168 98]
}
