package art_test

import (
	"bytes"
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/muster/muster/examples/platformer/art"
)

func TestTheLevelImagesAreCurrent(t *testing.T) {
	for name, want := range art.LevelImages() {
		file, err := os.ReadFile(filepath.Join("..", "game", "levels", name))
		if err != nil {
			t.Fatal(err)
		}
		got, err := png.Decode(bytes.NewReader(file))
		if err != nil {
			t.Fatal(name, err)
		}
		size, same := want.Bounds().Size(), got.Bounds() == want.Bounds()
		for i := 0; same && i < size.X*size.Y; i++ {
			same = color.NRGBAModel.Convert(got.At(i%size.X, i/size.X)) == want.At(i%size.X, i/size.X)
		}
		if !same {
			t.Errorf("%s is out of date: run go generate ./art", name)
		}
	}
}

func TestSoundsAreAudibleAndDoNotClip(t *testing.T) {
	for name, samples := range art.Sounds() {
		if peak := max(slices.Max(samples), -slices.Min(samples)); peak < 0.1 || peak > 0.6 {
			t.Errorf("%s peaks at %v", name, peak)
		}
	}
}
