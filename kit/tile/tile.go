package tile

import (
	"time"

	"github.com/go-gl/mathgl/mgl32"
)

// A Tile is one kind of tile: how it looks, and what of it is solid.
type Tile struct {
	// TexturePath is a name given to the Renderer's SetTexture. Empty means white.
	TexturePath string
	// Region is the left, top, right and bottom of the part of the texture to
	// show, from 0 to 1. The zero value means all of it.
	Region mgl32.Vec4
	// Solid makes the tile collide: all of it, or only its Polygons if it has any.
	Solid bool
	// OneWay makes a Solid tile stop only what comes from above.
	OneWay bool
	// Polygons are convex, in either winding, with 0, 0 at the tile's bottom left
	// and 1, 1 at its top right.
	Polygons [][]mgl32.Vec2
	// Frames, if there are any, are shown in turn and for ever in place of the
	// tile's own picture. What is solid does not change.
	Frames []Frame
	// Size is that of the tile in the entity's space. Zero means one cell. A tile
	// stands on the bottom left corner of its cell, moved by Offset.
	Size, Offset mgl32.Vec2
}

// A Frame is one picture of an animated [Tile].
type Frame struct {
	// Tile is the number of the tile whose picture is shown, from 1.
	Tile     uint32
	Duration time.Duration
}

// Sheet returns the tiles of a texture that is cut into equal parts, row by row
// from the top left. None is solid.
func Sheet(texturePath string, columns, rows int) []Tile {
	var tiles []Tile
	for row := range rows {
		for column := range columns {
			x, y, w, h := float32(column), float32(row), float32(columns), float32(rows)
			tiles = append(tiles, Tile{TexturePath: texturePath, Region: mgl32.Vec4{x / w, y / h, (x + 1) / w, (y + 1) / h}})
		}
	}
	return tiles
}

// A Cell is the number of a tile, from 1, joined with any of the flips. Zero is
// an empty cell, and so is a number that the layer has no tile for.
type Cell uint32

// The flips, which turn both a tile's picture and its solid part. FlipDiagonal
// swaps the top right corner with the bottom left one, and applies first.
const (
	FlipX Cell = 1 << (31 - iota)
	FlipY
	FlipDiagonal
)

// Tile returns c's number without the flips.
func (c Cell) Tile() uint32 { return uint32(c &^ (FlipX | FlipY | FlipDiagonal)) }
