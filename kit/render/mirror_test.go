package render_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/anim"
	"github.com/muster/muster/kit/render"
	"github.com/muster/muster/kit/render/raster"
	"github.com/muster/muster/registry"
)

func mirrorScale(bits int) vec3 {
	return vec3{float32(1 - bits&1*2), float32(2 - bits>>1&1*4), float32(1 - bits>>2&1*2)}
}

func TestBillboardsMirrorAsFlatSpritesDo(t *testing.T) {
	for bits := range 64 {
		st := newFlatStudio(t)
		root, bare := put(st, "", vec3{}, beam{}), st.w.Create()
		registry.Get[pose](st.w, root).Scale = mirrorScale(bits >> 3)
		st.must(st.w.SetParent(bare, root))
		for _, billboard := range []bool{false, true, true} {
			e := put(st, "it", vec3{}, render.SpriteBatch{Visible: true, Billboard: billboard, Sprites: []render.Sprite{{Position: vec3{1, 1, 0}, Size: mgl32.Vec2{2, 1}, Angle: 30}}})
			registry.Get[pose](st.w, e).Scale = mirrorScale(bits)
			st.must(st.w.SetParent(e, bare))
		}
		st.expectList("it it it")
		for i := range 8 {
			st.expect(fmt.Sprintf("with mirrors %06b, a corner", bits), st.quads[1+i/4].Corners[i%4], st.quads[0].Corners[i%4])
		}
	}
}

func TestACameraThatRidesOnAFlipIsNotMirrored(t *testing.T) {
	st := newFlatStudio(t)
	hero := put(st, "", vec3{}, beam{})
	st.must(st.w.SetParent(st.camera, hero))
	st.expectList("")
	before := st.scene.View
	registry.Get[pose](st.w, hero).Scale = vec3{-1, 1, 1}
	if st.expectList(""); st.scene.View != before {
		t.Errorf("the view became\n%v", st.scene.View)
	}
}

// A lit square looks the same from the front however it is mirrored in X.
func TestMirroredSkinsKeepTheirFront(t *testing.T) {
	for _, normals := range [][]vec3{nil, slices.Repeat([]vec3{{0, 0, 1}}, 4)} {
		for bits := range 4 {
			st := newFlatStudio(t)
			canvas, _ := raster.New(8, 8)
			r := render.NewRenderer(canvas)
			mesh := *r.Mesh("quad")[0]
			mesh.Normals, mesh.Joints, mesh.Weights = normals, make([][4]uint16, 4), slices.Repeat([]mgl32.Vec4{{1}}, 4)
			st.must(r.SetMesh("square", &mesh))
			joint := put(st, "", vec3{}, render.Light{Color: vec3{1, 1, 1}, Intensity: 1})
			e := put(st, "", vec3{}, render.MeshRenderer{Visible: true, MeshPath: "square", MaterialPath: "lit"})
			registry.Add(st.w, e, anim.Skin{Joints: []registry.Entity{joint}})
			registry.Get[pose](st.w, e).Scale, registry.Get[pose](st.w, joint).Scale = mirrorScale(bits&1), mirrorScale(bits>>1).Mul(4)
			st.must(r.Draw(st.w, 1))
			if got := canvas.Image().RGBAAt(4, 4); got.R != 255 {
				t.Errorf("with mirrors %02b and %d normals the pixel is %v", bits, len(normals), got)
			}
		}
	}
}
