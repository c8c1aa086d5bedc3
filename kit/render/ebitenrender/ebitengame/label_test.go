package ebitengame_test

import (
	"image"
	"image/color"
	"os"
	"testing"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/muster/muster/kit/render/ebitenrender/ebitengame"
)

// Each label has a colour of its own, and the box that its capitals should fill. An H
// covers 6 by 9 pixels, from 2 below the top of its line.
var labels = []struct {
	ebitengame.Label
	box image.Rectangle
}{
	{ebitengame.Label{Text: "HH", X: 10, Y: 10, Color: color.RGBA{0, 255, 0, 255}, Outline: outline}, image.Rect(10, 12, 23, 21)},
	{ebitengame.Label{Text: "HH", X: 100, Y: 10, Scale: 2, Align: ebitengame.Center, Color: color.RGBA{0, 0, 255, 255}}, image.Rect(86, 14, 112, 32)},
	{ebitengame.Label{Text: "H\nHH", X: 300, Y: 10, Align: ebitengame.Right, Color: color.RGBA{0, 255, 255, 255}}, image.Rect(286, 12, 299, 34)},
	{ebitengame.Label{Text: "HH HH", X: 10, Y: 50, Wrap: 30, Color: color.RGBA{255, 255, 0, 255}}, image.Rect(10, 52, 23, 74)},
	{ebitengame.Label{Text: "HHH", X: 10, Y: 100, Wrap: 1, Color: color.RGBA{255, 0, 255, 255}}, image.Rect(10, 102, 16, 137)},
}

var outline = color.RGBA{0, 128, 0, 255}

func drawLabels() {
	game := newGame()
	game.Mute, game.FinalScreenshot, game.FullResolution = true, "labels.png", os.Getenv("FULL_RESOLUTION") != ""
	game.Script = func(int) ([]ebiten.Key, bool) { return nil, true }
	game.Overlay = func(screen *ebiten.Image) {
		for _, l := range labels {
			game.DrawLabel(screen, l.Label)
		}
		game.DrawLabel(screen, ebitengame.Label{Text: "\u4e16\xff", X: 250, Y: 150})
		game.DrawLabel(screen, ebitengame.Label{})
	}
	check(game.Run(""))
}

func TestLabelsFillTheirBoxesAtAnyResolution(t *testing.T) {
	for _, env := range []string{"FULL_RESOLUTION=", "FULL_RESOLUTION=1"} {
		dir := t.TempDir()
		if output, err := run(t, "labels", dir, env); err != nil {
			t.Fatal(err, output)
		}
		picture, boxes := readPNG(t, dir, "labels.png"), map[color.Color]image.Rectangle{}
		size := picture.Bounds().Size()
		for i := range 320 * 180 {
			x, y := i%320, i/320
			c := picture.At((2*x+1)*size.X/640, (2*y+1)*size.Y/360)
			boxes[c] = boxes[c].Union(image.Rect(x, y, x+1, y+1))
		}
		for _, l := range labels {
			if got := boxes[l.Color]; got != l.box {
				t.Errorf("%s: %q fills %v, want %v", env, l.Text, got, l.box)
			}
		}
		if got, want := boxes[outline], labels[0].box.Inset(-1); got != want {
			t.Errorf("%s: the outline fills %v, want %v", env, got, want)
		}
		if got := boxes[color.RGBA{255, 255, 255, 255}]; got.Dx() < 8 || !got.In(image.Rect(250, 150, 264, 163)) {
			t.Errorf("%s: two letters that the font lacks fill %v", env, got)
		}
	}
}
