package tile

import (
	"errors"
	"math"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/internal/scalar"
	"github.com/muster/muster/kit/internal/stock"
	"github.com/muster/muster/kit/life"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
)

// Layer is a grid of tiles in its entity's XY plane, registered as "TileLayer".
// The entity's origin is the top left corner: columns run along +X, and rows
// along -Y. Solid tiles are endless along Z.
type Layer struct {
	// Columns is the length of a row of Cells.
	Columns int32
	// Cells holds the rows from the top down. A last row that is short ends in
	// empty cells.
	Cells []Cell
	// Tiles are what the cells number, from 1.
	Tiles []Tile
	// CellSize is in the entity's space, and 1, 1 by default. A layer whose
	// CellSize is not above zero is neither drawn nor solid.
	CellSize mgl32.Vec2
	// Visible is true by default. A hidden layer still collides.
	Visible bool
	// Color multiplies the textures. The zero value means white.
	Color mgl32.Vec4
	// Priority orders the draw list, lowest first; 0 is automatic.
	Priority int16
	// Layer and Mask are collision bits, which choose what the solid tiles meet as
	// a physics.Collider's do. They have no part in drawing.
	Layer, Mask uint32
	// Time is how long the tiles' Frames have played.
	Time time.Duration
	// Fade takes away that share of the alpha: at 1 nothing is drawn.
	Fade float32
	// Corner is the column and row that the top left cell has in the map that the layer
	// came from. A reload matches cells by it, and nothing else reads it.
	Corner [2]int32
}

// Register names Layer in w, with the components of transform and life, and sets
// its default. It can be repeated.
func Register(w *registry.World) error {
	return errors.Join(
		transform.Register(w),
		life.Register(w),
		stock.RegisterYielding(w, "TileLayer", Layer{CellSize: mgl32.Vec2{1, 1}, Visible: true}),
	)
}

// Rows returns the number of rows, counting a short one.
func (l *Layer) Rows() int {
	if l.Columns <= 0 || len(l.Cells) == 0 {
		return 0
	}
	return (len(l.Cells)-1)/int(l.Columns) + 1
}

func (l *Layer) find(column, row int) *Cell {
	if column < 0 || column >= int(l.Columns) || row < 0 || row >= len(l.Cells) {
		return nil
	}
	if i := int64(row)*int64(l.Columns) + int64(column); i < int64(len(l.Cells)) {
		return &l.Cells[i]
	}
	return nil
}

// At returns a cell, or zero outside the layer.
func (l *Layer) At(column, row int) Cell {
	if c := l.find(column, row); c != nil {
		return *c
	}
	return 0
}

// Set changes a cell, and reports false if that is outside the layer.
func (l *Layer) Set(column, row int, c Cell) bool {
	at := l.find(column, row)
	if at != nil {
		*at = c
	}
	return at != nil
}

// TileOf returns the tile that c numbers, or nil if c is empty.
func (l *Layer) TileOf(c Cell) *Tile {
	if i := c.Tile() - 1; uint64(i) < uint64(len(l.Tiles)) {
		return &l.Tiles[i]
	}
	return nil
}

// Locate returns the cell under a point in the entity's space. That may be
// outside the layer, and is -1 for a NaN.
func (l *Layer) Locate(point mgl32.Vec2) (column, row int) {
	return cellAlong(point[0] / l.CellSize[0]), cellAlong(-point[1] / l.CellSize[1])
}

func cellAlong(x float32) int {
	if math.IsNaN(float64(x)) {
		return -1
	}
	return int(scalar.Clamp(math.Floor(float64(x)), -1<<30, 1<<30))
}

// Point returns where a point of the tile in a cell is in the entity's space, with
// the cell's flips applied. The tile's bottom left is 0, 0 and its top right 1, 1.
// For an empty cell the point is in the cell itself.
func (l *Layer) Point(column, row int, p mgl32.Vec2) mgl32.Vec2 {
	c := l.At(column, row)
	x, y, size := p[0], p[1], l.CellSize
	left, bottom := float32(column)*size[0], -float32(row+1)*size[1]
	if t := l.TileOf(c); t != nil {
		left, bottom = left+t.Offset[0], bottom+t.Offset[1]
		if t.Size != (mgl32.Vec2{}) {
			size = t.Size
		}
	}
	if c&FlipDiagonal != 0 {
		x, y, size = 1-y, 1-x, mgl32.Vec2{size[1], size[0]}
	}
	if c&FlipX != 0 {
		x = 1 - x
	}
	if c&FlipY != 0 {
		y = 1 - y
	}
	return mgl32.Vec2{left + x*size[0], bottom + y*size[1]}
}
