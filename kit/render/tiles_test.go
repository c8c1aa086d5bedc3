package render_test

import (
	"image"
	"image/color"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/anim"
	"github.com/muster/muster/kit/life"
	"github.com/muster/muster/kit/render"
	"github.com/muster/muster/kit/render/raster"
	"github.com/muster/muster/kit/tile"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
)

// Against brute force: the quads are the cells that no side of the view has wholly
// beyond it, in order, with the corners that Layer.Point gives.
func TestTileCulling(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	random := func(size float32) vec3 {
		return vec3{r.Float32() - 0.5, r.Float32() - 0.5, r.Float32() - 0.5}.Mul(size)
	}
	total := 0
	for round := range 200 {
		st := newStudio(t)
		layer := filled(30, 20)
		layer.CellSize, layer.Cells = mgl32.Vec2{0.7, 1.1}, layer.Cells[:590]
		if round&1 != 0 {
			layer.Tiles = append(layer.Tiles, tile.Tile{Size: mgl32.Vec2{2, 5}, Offset: random(6).Vec2()})
		}
		for i := range layer.Cells {
			layer.Cells[i] = tile.Cell(r.IntN(4)) | tile.Cell(r.IntN(8))*tile.FlipDiagonal
		}
		e := put(st, "", vec3{}, layer)
		turn := float32(round>>2%3) * 180
		registry.Set(st.w, st.camera, render.Camera{Projection: render.Projection(round >> 1 & 1), NearPlane: 1, FarPlane: 20})
		registry.Set(st.w, st.camera, pose{Position: random(9).Add(vec3{0, 0, 8}), Rotation: transform.FromEuler(random(turn))})
		registry.Set(st.w, e, pose{Position: random(9), Rotation: transform.FromEuler(random(turn)), Scale: random(4)})
		st.must(st.r.Draw(st.w, 1))

		world, toClip, quads := transform.WorldMatrix(st.w, e), st.scene.Projection.Mul4(st.scene.View), st.quads
		for i, cell := range layer.Cells {
			if layer.TileOf(cell) == nil {
				continue
			}
			matches, inmost := len(quads) > 0, [6]float32{-inf, -inf, -inf, -inf, -inf, -inf}
			for k, p := range []mgl32.Vec2{{0, 1}, {1, 1}, {1, 0}, {0, 0}} {
				corner := world.Mul4x1(layer.Point(i%30, i/30, p).Vec4(0, 1))
				matches = matches && quads[0].Corners[k].Sub(corner.Vec3()).Len() < 1e-4
				clip := toClip.Mul4x1(corner)
				for side := range inmost {
					inmost[side] = max(inmost[side], clip[3]+clip[side/2]*float32(1-side%2*2))
				}
			}
			if inside := min(inmost[0], inmost[1], inmost[2], inmost[3], inmost[4], inmost[5]); matches != (inside > 0) && mgl32.Abs(inside) > 1e-3 {
				t.Fatalf("round %d: drawn is %t for cell %d, which is %v inside the view", round, matches, i, inside)
			}
			if matches {
				quads = quads[1:]
				total++
			}
		}
		if len(quads) > 0 {
			t.Fatalf("round %d: %d quads are no cell's", round, len(quads))
		}
	}
	if total < 5000 {
		t.Errorf("%d tiles were in view, which tests little", total)
	}
}

func TestTilesHaveNoSeams(t *testing.T) {
	// The middle tile of nine is half transparent, so a pixel drawn twice shows too.
	sheet := image.NewNRGBA(image.Rect(0, 0, 21, 21))
	for i := range 21 * 21 {
		if sheet.SetNRGBA(i%21, i/21, color.NRGBA{R: 255, A: 255}); i%21/7 == 1 && i/21/7 == 1 {
			sheet.SetNRGBA(i%21, i/21, color.NRGBA{G: 255, A: 128})
		}
	}
	canvas, _ := raster.New(40, 40)
	st, random := newStudio(t), rand.New(rand.NewPCG(5, 6))
	r := render.NewRenderer(canvas)
	r.SetTexture("sheet", sheet)
	layer := filled(300, 300)
	layer.Tiles, layer.CellSize = tile.Sheet("sheet", 3, 3), mgl32.Vec2{0.7, 0.7}
	for i := range layer.Cells {
		layer.Cells[i] = 5 | tile.Cell(random.IntN(8))*tile.FlipDiagonal
	}
	put(st, "", vec3{0, 0, -5}, layer)
	registry.Set(st.w, st.camera, render.Camera{Projection: render.Orthographic, Height: 4})
	for i := range 200 {
		at := pose{Position: vec3{5 + float32(i)*0.05, -5 - float32(i)*0.05, 0}} // on pixels' centres and edges
		if i >= 100 {
			at = pose{Position: vec3{5 + 200*random.Float32(), -5 - 200*random.Float32(), 0}, Rotation: transform.FromEuler(vec3{0, 0, float32(i % 3 * i)})}
		}
		registry.Set(st.w, st.camera, at)
		st.must(r.Draw(st.w, 1))
		for p := range 40 * 40 {
			if got := canvas.Image().RGBAAt(p%40, p/40); got != (color.RGBA{G: 128, A: 255}) {
				t.Fatalf("from %v, pixel %d, %d is %v", at, p%40, p/40, got)
			}
		}
	}
}

func TestAnimatedTilesAndTextures(t *testing.T) {
	st := newFlatStudio(t)
	s := system.NewScheduler(st.w)
	st.must(anim.Install(s))
	land, sea := image.NewRGBA(image.Rect(0, 0, 1, 1)), image.NewRGBA(image.Rect(0, 0, 1, 1))
	st.r.SetTexture("land", land)
	st.r.SetTexture("sea", sea)
	e := st.spawn(`component = TileLayer: 3 / [1, 1, 3] / [
	(texturePath=land),
	(texturePath=sea),
	(texturePath=land, frames=[(2, 100ms), (2, 0s), (1, 50ms), (9, 50ms)]),
]`)
	for i, flooded := range []bool{true, true, false, false, true} {
		if flooded {
			st.expectList("It It")
		} else {
			st.expectList("It")
		}
		if last := st.items[len(st.items)-1].Material.Texture; len(st.quads) != 3 || st.items[0].Material.Texture != land || (last == sea) != flooded {
			t.Fatalf("frame %d has %d quads, or a wrong texture", i, len(st.quads))
		}
		st.must(s.Update(50 * time.Millisecond))
	}
	life.SetActive(st.w, e, false)
	st.must(s.Update(time.Second))
	if st.expectList(""); registry.Get[tile.Layer](st.w, e).Time != 250*time.Millisecond {
		t.Error("an inactive layer played on")
	}
}

func TestBadLayers(t *testing.T) {
	for name, spoil := range map[string]func(*tile.Layer, *pose){
		"hidden":        func(l *tile.Layer, _ *pose) { l.Visible = false },
		"no columns":    func(l *tile.Layer, _ *pose) { l.Columns = -1 },
		"no tiles":      func(l *tile.Layer, _ *pose) { l.Tiles = nil },
		"NaN cells":     func(l *tile.Layer, _ *pose) { l.CellSize[0] = nan },
		"endless cells": func(l *tile.Layer, _ *pose) { l.CellSize[1] = inf },
		"NaN offset":    func(l *tile.Layer, _ *pose) { l.Tiles[0].Offset[0] = nan },
		"endless tile":  func(l *tile.Layer, _ *pose) { l.Tiles[0].Size[0] = inf },
		"flattened":     func(_ *tile.Layer, p *pose) { p.Scale = vec3{0, 1, 1} },
		"far away":      func(_ *tile.Layer, p *pose) { p.Position[0] = -3e38 },
	} {
		t.Run(name, func(t *testing.T) {
			st := newFlatStudio(t)
			e := put(st, "layer", vec3{}, filled(3, 3))
			st.expectList("layer")
			spoil(registry.Get[tile.Layer](st.w, e), registry.Get[pose](st.w, e))
			st.expectList("")
		})
	}
}

// BenchmarkTiles shows the same 200 cells of a small map and of a large one.
func BenchmarkTiles(b *testing.B) {
	for name, side := range map[string]int{"40x40": 40, "4000x4000": 4000} {
		b.Run(name, func(b *testing.B) {
			st := newFlatStudio(&testing.T{})
			put(st, "", vec3{-float32(side)/2 + 0.5, float32(side)/2 + 0.5, 0}, filled(side, side))
			for b.Loop() {
				st.must(st.r.Draw(st.w, 1))
			}
		})
	}
}
