package tiled_test

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/muster/muster/kit/tiled"
)

func TestWriteImages(t *testing.T) {
	dir, picture, red := filepath.Join(t.TempDir(), "levels"), image.NewNRGBA(image.Rect(0, 0, 2, 1)), color.NRGBA{255, 0, 0, 128}
	picture.Set(1, 0, red)
	for name, bad := range map[string]image.Image{"nil.png": nil, "empty.png": new(image.RGBA), "z/../../outside.png": picture} {
		err := tiled.WriteImages(dir, map[string]image.Image{"a.png": picture, name: bad})
		if _, missing := os.Stat(dir); err == nil || !strings.Contains(err.Error(), name) || missing == nil {
			t.Errorf("%s: got %v, want an error that names it and no folder", name, err)
		}
	}

	if err := tiled.WriteImages(dir, map[string]image.Image{"art/tiles.png": picture}); err != nil {
		t.Fatal(err)
	}
	file, err := os.ReadFile(filepath.Join(dir, "art", "tiles.png"))
	if err != nil {
		t.Fatal(err)
	}
	if got, err := png.Decode(bytes.NewReader(file)); err != nil || got.Bounds() != picture.Bounds() || got.At(1, 0) != red {
		t.Errorf("read back %v, %v", got, err)
	}
	if tiled.WriteImages(dir, map[string]image.Image{"art": picture}) == nil {
		t.Error("an image was written over a folder")
	}
}
