package tiled

import (
	"cmp"
	"errors"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/ai"
	"github.com/muster/muster/kit/anim"
	"github.com/muster/muster/kit/internal/stock"
	"github.com/muster/muster/kit/render"
	"github.com/muster/muster/kit/tile"
	"github.com/muster/muster/registry"
)

// Map is on the root of a spawned map, and is registered as "TiledMap".
type Map struct {
	Class string
	// Min and Max are the bottom left and the top right corner, in the root's space.
	// The origin is Tiled's, so a finite map lies below it and to its right.
	Min, Max mgl32.Vec2
	CellSize mgl32.Vec2
	// Background is the map's background colour, or zero if it has none.
	Background mgl32.Vec4
	// Tiles are those that have a class or properties, in order of their numbers.
	Tiles []TileInfo
}

// Size returns the map's width and height.
func (m *Map) Size() mgl32.Vec2 { return m.Max.Sub(m.Min) }

// Tile returns what the tileset says about a cell of one of the map's layers. That
// is the zero value if it says nothing.
func (m *Map) Tile(c tile.Cell) TileInfo {
	if i, ok := slices.BinarySearchFunc(m.Tiles, c.Tile(), func(t TileInfo, n uint32) int { return cmp.Compare(t.Number, n) }); ok {
		return m.Tiles[i]
	}
	return TileInfo{}
}

// TileInfo is the class and the properties of one kind of tile.
type TileInfo struct {
	// Number is the tile's number in a cell, which Tiled calls its global id.
	Number     uint32
	Class      string
	Properties Properties
}

// Object is on each entity that an object made, and is registered as "TiledObject".
type Object struct {
	// ID is Tiled's, and so is the same in every spawn of the map.
	ID    uint32
	Class string
	// Size is the width and height as drawn. It is zero for a point, a polygon and a polyline.
	Size mgl32.Vec2
	// Points are the corners of a polygon or a polyline, in the entity's space.
	Points []mgl32.Vec2
	// Text is that of a text object.
	Text string
}

// Register names the components of this package in w, with those of the packages
// whose components a map can make. It can be repeated.
func Register(w *registry.World) error {
	return errors.Join(
		render.Register(w), anim.Register(w), ai.Register(w),
		stock.RegisterYielding(w, "TiledMap", Map{}),
		stock.RegisterYielding(w, "TiledObject", Object{}),
		stock.RegisterYielding(w, "TiledProperties", Properties(nil)),
	)
}
