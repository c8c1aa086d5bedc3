package main

import (
	"bytes"
	"image/png"
	"os"

	"github.com/muster/muster/kit/render"
	"github.com/muster/muster/kit/render/raster"
	"github.com/muster/muster/registry"
)

const pictureWidth, pictureHeight = 1600, 900

// A screen stands where a game would have its graphics engine. Every frame is
// culled and sorted for it, and it only counts the draw calls.
type screen struct{ calls int }

func (*screen) Size() (width, height int)               { return pictureWidth, pictureHeight }
func (s *screen) Begin(*render.Scene)                   { s.calls = 0 }
func (s *screen) DrawMesh(*render.Item, *render.Mesh)   { s.calls++ }
func (s *screen) DrawQuads(*render.Item, []render.Quad) { s.calls++ }
func (*screen) End() error                              { return nil }

// writePicture draws w as the spectator sees it, into a PNG file.
func writePicture(w *registry.World, path string) error {
	canvas, err := raster.New(pictureWidth, pictureHeight)
	if err != nil {
		return err
	}
	if err := render.NewRenderer(canvas).Draw(w, 1); err != nil {
		return err
	}
	var file bytes.Buffer
	if err := png.Encode(&file, canvas.Image()); err != nil {
		return err
	}
	return os.WriteFile(path, file.Bytes(), 0o666)
}

// checkWritable finds a bad path before the battle and not after it. It leaves
// an existing file as it is.
func checkWritable(path string) error {
	_, missing := os.Lstat(path)
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	if err := f.Close(); err != nil || missing == nil {
		return err
	}
	return os.Remove(path)
}
