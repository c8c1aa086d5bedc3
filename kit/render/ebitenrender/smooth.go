package ebitenrender

import (
	"image"

	"github.com/hajimehoshi/ebiten/v2"
)

// A supersampler smooths edges. Triangles are painted on a clear image of twice the
// target's width and height, which is then shrunk onto the target.
type supersampler struct {
	image   *ebiten.Image
	painted bool
}

// canvas returns the image to paint on, or nil if the GPU cannot make it.
func (s *supersampler) canvas(target *ebiten.Image) *ebiten.Image {
	size := target.Bounds().Size().Mul(2)
	if checkSize(size) != nil {
		return nil
	}
	if s.image == nil || s.image.Bounds().Size() != size {
		if s.image != nil {
			s.image.Deallocate()
		}
		s.image = ebiten.NewImageWithOptions(image.Rectangle{Max: size}, &ebiten.NewImageOptions{Unmanaged: true})
	} else if !s.painted {
		s.image.Clear()
	}
	s.painted = true
	return s.image
}

// resolve moves what has been painted to the target.
func (s *supersampler) resolve(target *ebiten.Image) {
	if !s.painted {
		return
	}
	s.painted = false
	options, corner := ebiten.DrawImageOptions{Filter: ebiten.FilterLinear, DisableMipmaps: true}, target.Bounds().Min
	options.GeoM.Scale(0.5, 0.5)
	options.GeoM.Translate(float64(corner.X), float64(corner.Y))
	target.DrawImage(s.image, &options)
}
