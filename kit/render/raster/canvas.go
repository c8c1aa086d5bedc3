// Package raster is a software back end for package render, for tests, servers
// and screenshots. It draws into an [image.RGBA], with a depth buffer.
//
// It clips, textures with correct perspective, blends, skins, and lights each
// pixel diffusely. It has no shadows, texture filtering, anti-aliasing or gamma
// correction.
package raster

import (
	"fmt"
	"image"
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/muster/muster/kit/render"
)

// MaxSize is the largest width and height of a Canvas.
const MaxSize = 16384

// A Canvas is a [render.Backend] and the image that it draws into.
type Canvas struct {
	image *image.RGBA
	// depth rises with distance, and is linear across a triangle on screen:
	// -1/w in perspective, and z otherwise.
	depth       []float32
	perspective bool
	worldToClip mgl64.Mat4
	surface     surface
	clipper     clipper
	vertices    []vertex
	err         error
}

// New returns a transparent Canvas. It fails unless the width and the height
// are from 1 to [MaxSize].
func New(width, height int) (*Canvas, error) {
	if min(width, height) < 1 || max(width, height) > MaxSize {
		return nil, fmt.Errorf("raster: cannot draw %d×%d pixels: each side must be from 1 to %d", width, height, MaxSize)
	}
	return &Canvas{image: image.NewRGBA(image.Rect(0, 0, width, height)), depth: make([]float32, width*height)}, nil
}

// Image returns the Canvas's own image, which each frame overwrites. A draw
// function may paint on it.
func (c *Canvas) Image() *image.RGBA { return c.image }

// Size returns the size given to [New].
func (c *Canvas) Size() (width, height int) { return c.image.Rect.Dx(), c.image.Rect.Dy() }

// Begin clears the depth buffer, and the image to the camera's background.
func (c *Canvas) Begin(s *render.Scene) {
	var view, projection mgl64.Mat4
	for i := range view {
		view[i], projection[i] = float64(s.View[i]), float64(s.Projection[i])
	}
	c.worldToClip, c.perspective, c.err = projection.Mul4(view), projection.At(3, 3) == 0, nil
	c.surface.setLights(s)

	background := s.Camera.Background
	copy(c.image.Pix, []byte{toByte(background[0]), toByte(background[1]), toByte(background[2]), 255})
	repeat(c.image.Pix, 4)
	c.depth[0] = math.MaxFloat32
	repeat(c.depth, 1)
}

// repeat fills s with copies of its first n elements.
func repeat[T any](s []T, n int) {
	for ; n < len(s); n *= 2 {
		copy(s[n:], s[:n])
	}
}

// End returns an error if a mesh of this frame was left out because its lengths
// or indices were wrong.
func (c *Canvas) End() error { return c.err }
