package ebitenrender

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"image/color"
	"reflect"

	"github.com/hajimehoshi/ebiten/v2"
)

const (
	// commonImageSize is the longest side that common GPUs take. It stands in for
	// the true limit until the game has started.
	commonImageSize = 16384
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
func (t *textures) get(source image.Image, target *ebiten.Image) (_ *ebiten.Image, err error) {
	defer func() {
		if v := recover(); v != nil { // such as for a nil *image.RGBA, or one with too few pixels
			err = fmt.Errorf("its texture of type %T cannot be read: %v", source, v)
		}
	}()
	native, isNative := source.(*ebiten.Image)
	if source == nil || isNative && native == nil {
		return t.blank(), nil
	}
	if isNative {
		switch wholeOf(native) {
		case nil:
			return nil, errors.New("its texture has been disposed")
		case wholeOf(target):
			return nil, errors.New("its texture is the image being drawn on, or part of the same image")
		}
	}
	if source.Bounds().Empty() {
		return t.blank(), nil
	}
	if err := checkSize(source.Bounds().Size()); err != nil {
		return nil, fmt.Errorf("its texture %w", err)
	}
	if isNative {
		return native, nil
	}
	if !reflect.ValueOf(source).Comparable() {
		return nil, fmt.Errorf("a texture of type %T cannot be told from others: pass a pointer to it", source)
	}
	c := t.copies[source]
	if c == nil {
		if t.copies == nil {
			t.copies = map[image.Image]*upload{}
		}
		c = &upload{image: ebiten.NewImageFromImage(source)}
		t.copies[source] = c
	}
	c.idle = 0
	return c.image, nil
}

// blank is a white pixel.
func (t *textures) blank() *ebiten.Image {
	if t.white == nil {
		t.white = ebiten.NewImage(1, 1)
		t.white.Fill(color.White)
	}
	return t.white
}

// checkSize refuses an image that the GPU cannot hold, with the pixel of padding
// that Ebitengine adds. The error is a sentence without its subject.
func checkSize(size image.Point) error {
	if limit := cmp.Or(ebiten.MaxImageSize(), commonImageSize) - 1; min(size.X, size.Y) < 0 || max(size.X, size.Y) > limit {
		return fmt.Errorf("is %d×%d pixels, and the limit is %d a side", size.X, size.Y, limit)
	}
	return nil
}

// wholeOf returns a value that is equal for an image and all its sub-images, and nil
// once that image is disposed. Ebitengine does not tell which image a sub-image is
// of, but each image keeps the sub-images that were lately asked of it or of them.
func wholeOf(i *ebiten.Image) image.Image { return i.SubImage(image.Rectangle{}) }
