package ebitengame_test

import (
	"image/color"
	"image/png"
	"os"
	"testing"
)

// The manual's game prints nothing, so its script's screenshot is the result.
func TestTheScriptPausesTheCrate(t *testing.T) {
	ExampleScript()
	file, err := os.Open("paused.png")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	picture, err := png.Decode(file)
	if err != nil {
		t.Fatal(err)
	}
	at := func(x, y int) color.Color { return color.RGBAModel.Convert(picture.At(x, y)) }
	if got := at(160, 90); got != (color.RGBA{255, 0, 0, 255}) {
		t.Errorf("the crate is %v, want red", got)
	}
	for i := range 40 * 16 {
		if at(i%40, i/40) == (color.RGBA{255, 255, 255, 255}) {
			return
		}
	}
	t.Error(`the corner does not say "Paused"`)
}
