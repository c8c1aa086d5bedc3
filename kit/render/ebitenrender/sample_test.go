package ebitenrender_test

import (
	"image"
	"image/color"
	"image/draw"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/hajimehoshi/ebiten/v2"

	"github.com/muster/muster/kit/render"
	"github.com/muster/muster/kit/transform"
)

var pureGreen, pureRed = color.RGBA{0, 255, 0, 255}, color.RGBA{255, 0, 0, 255}

func filled(width, height int, c color.Color) *image.RGBA {
	picture := image.NewRGBA(image.Rect(0, 0, width, height))
	draw.Draw(picture, picture.Rect, image.NewUniform(c), image.Point{}, draw.Src)
	return picture
}

// colors draws one sprite, and counts the pixels of each colour but the background.
func colors(t *testing.T, filter ebiten.Filter, antiAlias bool, texture image.Image, sprite render.Sprite) map[color.RGBA]int {
	t.Helper()
	s := newStage(render.Orthographic)
	put(s, transform.Transform{}, render.SpriteBatch{Visible: true, TexturePath: "sheet", Sprites: []render.Sprite{sprite}})
	target := ebiten.NewImage(width+9, height+9).SubImage(image.Rect(9, 9, width+9, height+9)).(*ebiten.Image)
	b := onto(target)
	b.Filter, b.AntiAlias = filter, antiAlias
	r := render.NewRenderer(b)
	r.SetTexture("sheet", texture)
	for range 2 { // Nothing of the first frame may show in the second.
		if err := r.Draw(s.World, 1); err != nil {
			t.Fatal(err)
		}
	}
	pixels, counts := make([]byte, 4*width*height), map[color.RGBA]int{}
	target.ReadPixels(pixels)
	for p := pixels; len(p) > 0; p = p[4:] {
		if [4]byte(p) != [4]byte(pixels) {
			counts[color.RGBA{p[0], p[1], p[2], p[3]}]++
		}
	}
	return counts
}

func TestNoFilterReadsPastASpritesEdge(t *testing.T) {
	sheet := filled(90, 90, pureRed)
	cell := image.Rect(30, 30, 60, 60)
	draw.Draw(sheet, cell, image.NewUniform(pureGreen), image.Point{}, draw.Src)
	const third = float32(1) / 3
	for name, c := range map[string]struct {
		texture image.Image
		region  v4
	}{
		"a whole texture":  {filled(2, 2, pureGreen), v4{}},
		"the widest":       {filled(ebiten.MaxImageSize()-1, 1, pureGreen), v4{}},
		"a region":         {sheet, v4{third, third, 2 * third, 2 * third}},
		"a flipped region": {sheet, v4{2 * third, 2 * third, third, third}},
		"a sub-image":      {ebiten.NewImageFromImage(sheet).SubImage(cell), v4{}},
		"a repeating one":  {ebiten.NewImageFromImage(sheet).SubImage(cell), v4{-1, -1, 2, 2}},
	} {
		for _, filter := range []ebiten.Filter{ebiten.FilterNearest, ebiten.FilterLinear, ebiten.FilterPixelated} {
			for _, size := range []float32{0.45, 7.3} {
				got := colors(t, filter, false, c.texture, render.Sprite{Size: mgl32.Vec2{size, size}, Angle: 10, Region: c.region})
				if len(got) != 1 || got[pureGreen] == 0 {
					t.Errorf("%s, filter %d, size %v: the colours are %v", name, filter, size, got)
				}
			}
		}
	}
}

func TestFiltersBlendInsideASprite(t *testing.T) {
	pair := filled(2, 1, pureRed)
	pair.Set(1, 0, pureGreen)
	sprite := render.Sprite{Size: mgl32.Vec2{6, 6}, Position: v3{0.04, 0, 0}}
	for filter, want := range map[ebiten.Filter][2]int{ebiten.FilterNearest: {2, 2}, ebiten.FilterPixelated: {3, 3}, ebiten.FilterLinear: {30, 80}} {
		if got := len(colors(t, filter, false, pair, sprite)); got < want[0] || got > want[1] {
			t.Errorf("filter %d gives %d colours, want %d to %d", filter, got, want[0], want[1])
		}
	}
}

func TestAShrunkTextureIsAveraged(t *testing.T) {
	stripes := filled(192, 192, color.Black)
	for x := 0; x < 192; x += 8 {
		draw.Draw(stripes, image.Rect(x, 0, x+2, 192), image.White, image.Point{}, draw.Src)
	}
	got := colors(t, ebiten.FilterLinear, false, stripes, render.Sprite{Size: mgl32.Vec2{2, 2}}) // 24 pixels
	for c := range got {
		if c.R < 58 || c.R > 70 {
			t.Errorf("a pixel is %v, want a quarter of white", c)
		}
	}
	if len(got) == 0 {
		t.Error("nothing was drawn")
	}
}

func TestAntiAliasSmoothsOnlyTheEdges(t *testing.T) {
	sprite := render.Sprite{Size: mgl32.Vec2{5, 5}, Angle: 30}
	sharp := colors(t, ebiten.FilterNearest, false, filled(1, 1, pureGreen), sprite)
	smooth := colors(t, ebiten.FilterNearest, true, filled(1, 1, pureGreen), sprite)
	if inside := smooth[pureGreen]; len(smooth) != 4 || inside >= sharp[pureGreen] || inside < sharp[pureGreen]-240 {
		t.Errorf("the colours are %v, and without AntiAlias %v", smooth, sharp)
	}
}

func TestATextureDisposedInMidFrameIsAnError(t *testing.T) {
	s := newStage(render.Orthographic)
	s.mesh(at(0, 0, 0), "quad", "doomed", red, 0)
	put(s, at(0, 0, 0), render.CustomDraw{Visible: true, Callback: "dispose", Priority: 1})
	r, texture := newRenderer(t, onto(ebiten.NewImage(width, height))), ebiten.NewImage(2, 2)
	r.SetMaterial("doomed", render.Material{Texture: texture})
	r.SetCallback("dispose", func(render.Backend, *render.Item) { dispose(texture) })
	if err := r.Draw(s.World, 1); err == nil || !strings.Contains(err.Error(), "disposed") {
		t.Errorf("got %v", err)
	}
}
