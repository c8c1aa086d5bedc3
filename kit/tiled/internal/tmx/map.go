// Package tmx reads Tiled's maps, tilesets and templates, and refuses what Muster
// cannot show. Its results are in Tiled's terms: pixels, with Y pointing down.
//
// go-tiled decodes single elements. Its own loader is not used, because it loses the
// order of layers, tints, chunks and a template's values, skips the objects' files
// inside groups, and expands data of any size.
package tmx

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"io/fs"
	"path"
	"strings"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"
	gotiled "github.com/lafriks/go-tiled"

	"github.com/muster/muster/internal/literal"
	"github.com/muster/muster/internal/prefabfile"
)

// A Map is an orthogonal map.
type Map struct {
	Place
	Class    string
	TileSize mgl64.Vec2
	// Bounds is in cells. For an infinite map it holds the cells that are in use.
	Bounds         image.Rectangle
	RenderOrder    string
	Background     mgl32.Vec4
	ParallaxOrigin mgl64.Vec2
	Properties     Properties
	// Tiles[n-1] is the tile with the number n, or nil.
	Tiles []*Tile
	// Layers run from the bottom to the top, with groups dissolved.
	Layers   []*Layer
	Images   []*Image
	Warnings []prefabfile.Problem
}

type reader struct {
	fsys fs.FS
	m    *Map

	infinite  bool
	lastFirst uint32 // This is the firstgid of the latest tileset that has tiles.
	chunks    []layerChunks
	external  map[string]*tileset // by filename
	templates map[string]*template
	images    map[string]*Image // by name
	objectIDs map[uint32]bool

	bytes, items, tiles, numbered, cells, layers, objects budget
}

// Read reads a map with its tilesets and templates, and the sizes of its images.
func Read(fsys fs.FS, name string) (*Map, error) {
	r := reader{
		fsys: fsys, external: map[string]*tileset{}, templates: map[string]*template{},
		images: map[string]*Image{}, objectIDs: map[uint32]bool{},
		bytes:    budget{what: "bytes in its files", limit: maxBytes},
		items:    budget{what: "elements, points and properties", limit: maxItems},
		tiles:    budget{what: "tiles in its tilesets", limit: maxTiles},
		numbered: budget{what: "numbered tiles", limit: maxTiles},
		cells:    budget{what: "cells", limit: maxCells},
		layers:   budget{what: "layers", limit: maxLayers},
		objects:  budget{what: "objects", limit: maxObjects},
	}
	data, err := prefabfile.ReadFile(fsys, name)
	if err != nil {
		return nil, err
	}
	root, err := r.parse(name, data, "map")
	if err != nil {
		return nil, err
	}
	r.bytes.spent = int64(len(data))
	if err := r.readMap(root); err != nil {
		return nil, err
	}
	return r.m, nil
}

// mapAttributes is go-tiled's Map without the method that decodes all the layers.
type mapAttributes gotiled.Map

func (r *reader) readMap(e *element) (err error) {
	var a mapAttributes
	if err := e.decode(&a); err != nil {
		return err
	}
	switch {
	case a.Orientation != "orthogonal":
		return e.Errorf("the orientation %s is not supported, but only orthogonal", literal.Show(a.Orientation))
	case a.TileWidth <= 0 || a.TileHeight <= 0:
		return e.Errorf("the map needs a tilewidth and a tileheight above zero")
	case !a.Infinite && (a.Width <= 0 || a.Height <= 0):
		return e.Errorf("the map needs a width and a height above zero")
	}
	r.m = &Map{
		Place: e.Place, Class: a.Class, RenderOrder: cmp.Or(a.RenderOrder, "right-down"), Background: colorOf(a.BackgroundColor, mgl32.Vec4{}),
		TileSize: mgl64.Vec2{float64(a.TileWidth), float64(a.TileHeight)}, ParallaxOrigin: mgl64.Vec2{a.ParallaxOriginX, a.ParallaxOriginY},
	}
	if r.infinite = a.Infinite; !r.infinite {
		if float64(a.Width)*float64(a.Height) > maxCells {
			return e.Errorf("the map's %d by %d cells are more than the limit of %d", a.Width, a.Height, maxCells)
		}
		r.m.Bounds = image.Rect(0, 0, a.Width, a.Height)
	}
	if err := checkNumbers(e.Place, r.m.TileSize[0], r.m.TileSize[1], a.ParallaxOriginX, a.ParallaxOriginY); err != nil {
		return err
	}
	if r.m.Properties, err = r.properties(e); err != nil {
		return err
	}
	for set := range e.all("tileset") {
		if err := r.addTileset(set); err != nil {
			return err
		}
	}
	if err := r.readLayers(e, &Layer{Color: white, Visible: true, Parallax: mgl64.Vec2{1, 1}}); err != nil {
		return err
	}
	return r.expandCells()
}

// resolve returns the name of a file that another refers to.
func resolve(from Place, name string) string {
	if name = strings.ReplaceAll(name, `\`, "/"); isAbsolute(name) {
		return name
	}
	return path.Join(path.Dir(from.Source.Filename), name)
}

func isAbsolute(name string) bool {
	return strings.HasPrefix(name, "/") || strings.Contains(name, ":/")
}

// explain words an error from opening a file.
func explain(name string, err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	if !fs.ValidPath(name) && errors.Is(err, fs.ErrInvalid) {
		return fmt.Errorf("%s is outside the file system that the map is read from", name)
	}
	return fmt.Errorf("%s: %w", name, err)
}

// open reads a file that e refers to.
func (r *reader) open(e *element, name, tag string) (*element, error) {
	data, err := prefabfile.ReadFile(r.fsys, name)
	if err != nil {
		return nil, e.Errorf("the %s %v", tag, explain(name, err))
	}
	if err := r.bytes.spend(e.Place, int64(len(data))); err != nil {
		return nil, err
	}
	return r.parse(name, data, tag)
}

var white = mgl32.Vec4{1, 1, 1, 1}

func colorOf(c *gotiled.HexColor, otherwise mgl32.Vec4) mgl32.Vec4 {
	if c == nil {
		return otherwise
	}
	r, g, b, a := c.RGBA() // These are as written, and not multiplied by alpha.
	return mgl32.Vec4{float32(r) / 0xffff, float32(g) / 0xffff, float32(b) / 0xffff, float32(a) / 0xffff}
}
