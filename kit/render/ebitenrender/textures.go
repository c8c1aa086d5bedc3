package ebitenrender

import (
	"fmt"
	"image"
	"image/color"
	"reflect"

	"github.com/hajimehoshi/ebiten/v2"
)

const (
	// maxTextureSize is the longest side that common GPUs take.
	maxTextureSize = 16384
	// keepFrames is how long the copy of a texture outlasts its latest use.
	keepFrames = 600
)

// textures holds the GPU's copies of plain images.
type textures struct {
	copies map[image.Image]*upload
	white  *ebiten.Image
}

type upload struct {
	image *ebiten.Image
	idle  int // frames since it was drawn
}

// age drops the copies that have gone out of use.
func (t *textures) age() {
	for source, c := range t.copies {
		if c.idle++; c.idle > keepFrames {
			c.image.Deallocate()
			delete(t.copies, source)
		}
	}
}

// get returns the image to draw with, which is white for no texture.
func (t *textures) get(source image.Image) (*ebiten.Image, error) {
	native, isNative := source.(*ebiten.Image)
	if source == nil || isNative && native == nil || source.Bounds().Empty() {
		return t.blank(), nil
	}
	if isNative {
		return native, nil
	}
	if !reflect.ValueOf(source).Comparable() {
		return nil, fmt.Errorf("a texture of type %T cannot be told from others: pass a pointer to it", source)
	}
	c := t.copies[source]
	if c == nil {
		if size := source.Bounds().Size(); max(size.X, size.Y) > maxTextureSize {
			return nil, fmt.Errorf("its texture is %d×%d pixels, and the limit is %d a side", size.X, size.Y, maxTextureSize)
		}
		if t.copies == nil {
			t.copies = map[image.Image]*upload{}
		}
		c = &upload{image: ebiten.NewImageFromImage(source)}
		t.copies[source] = c
	}
	c.idle = 0
	return c.image, nil
}

// blank is a white pixel with more white around it, so that no filter dims it.
func (t *textures) blank() *ebiten.Image {
	if t.white == nil {
		whole := ebiten.NewImage(5, 5)
		whole.Fill(color.White)
		t.white = whole.SubImage(image.Rect(2, 2, 3, 3)).(*ebiten.Image)
	}
	return t.white
}
