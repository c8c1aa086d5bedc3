package render

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/internal/scalar"
	"github.com/muster/muster/kit/internal/vec"
	"github.com/muster/muster/kit/tile"
)

// A grid places the cells of a tile layer in the world.
type grid struct {
	x, y, origin  vec.V   // These are the entity's axes and position.
	width, height float32 // These are a cell's, in the entity's space.
}

// at takes a point from the entity's space to the world. The conversions stop the
// compiler from fusing operations, so equal points give equal bits at every call.
func (g *grid) at(x, y float32) vec.V {
	return vec.V{
		X: float32(g.x.X*x) + float32(g.y.X*y) + g.origin.X,
		Y: float32(g.x.Y*x) + float32(g.y.Y*y) + g.origin.Y,
		Z: float32(g.x.Z*x) + float32(g.y.Z*y) + g.origin.Z,
	}
}

// corners returns the Corners of the Quad for a cell. They are those of
// [tile.Layer.Point], but counted in cells first: neighbours then share their
// corners exactly, and no gap opens between them.
func (g *grid) corners(column, row int, cell tile.Cell, t *tile.Tile) [4]mgl32.Vec3 {
	width, height := g.width, g.height
	if t.Size != (mgl32.Vec2{}) {
		width, height = t.Size[0], t.Size[1]
	}
	if cell&tile.FlipDiagonal != 0 {
		width, height = height, width
	}
	x, y := float32(column), -float32(row+1)
	left, right := float32(x*g.width)+t.Offset[0], float32((x+width/g.width)*g.width)+t.Offset[0]
	bottom, top := float32(y*g.height)+t.Offset[1], float32((y+height/g.height)*g.height)+t.Offset[1]
	if cell&tile.FlipX != 0 {
		left, right = right, left
	}
	if cell&tile.FlipY != 0 {
		bottom, top = top, bottom
	}
	c := [4]mgl32.Vec3{g.at(left, top).Vec3(), g.at(right, top).Vec3(), g.at(right, bottom).Vec3(), g.at(left, bottom).Vec3()}
	if cell&tile.FlipDiagonal != 0 {
		c[1], c[3] = c[3], c[1]
	}
	return c
}

// A cellWindow is the cells of a grid whose tiles may be in view: those that each
// of its limits keeps. There is one for each side of the frustum, and one for each
// end of a row.
type cellWindow [8]cellLimit

// A cellLimit keeps each cell with perColumn·column + perRow·row + offset ≥ 0.
type cellLimit struct{ perColumn, perRow, offset float64 }

// newCellWindow takes lo and hi as [reach] gives them.
func newCellWindow(f *frustum, g *grid, lo, hi mgl32.Vec2, columns int) (w cellWindow) {
	for i, p := range f.planes {
		along := func(v vec.V) float64 {
			return float64(p.normal.X)*float64(v.X) + float64(p.normal.Y)*float64(v.Y) + float64(p.normal.Z)*float64(v.Z)
		}
		right, up := along(g.x)*float64(g.width), along(g.y)*float64(g.height)
		// The corner of the tile's box that is farthest inside decides.
		inmost := max(right*float64(lo[0]), right*float64(hi[0])) + max(up*float64(lo[1]), up*float64(hi[1]))
		w[i] = cellLimit{right, -up, along(g.origin) - along(f.eye) + float64(p.offset) - up + inmost}
	}
	w[6], w[7] = cellLimit{perColumn: 1}, cellLimit{perColumn: -1, offset: float64(columns - 1)}
	return w
}

// rows returns the range of the rows, among count, that the window reaches. A row
// is reached if each limit from the left lies before each limit from the right.
func (w *cellWindow) rows(count int) (first, end int) {
	s := span{0, float64(count - 1)}
	for _, left := range w {
		if left.perColumn == 0 {
			s.keep(left.perRow, left.offset)
		}
		for _, right := range w {
			if a, b := left.perColumn, -right.perColumn; a > 0 && b > 0 {
				s.keep(left.perRow*b+right.perRow*a, left.offset*b+right.offset*a)
			}
		}
	}
	return s.whole()
}

// columns returns the range of a row's cells that are in the window.
func (w *cellWindow) columns(row int) (first, end int) {
	s := span{0, math.MaxInt32 - 1}
	for _, l := range w {
		s.keep(l.perColumn, l.perRow*float64(row)+l.offset)
	}
	return s.whole()
}

// A span is the numbers from lo to hi.
type span struct{ lo, hi float64 }

// keep narrows s to the x with slope·x + offset ≥ 0. A NaN leaves none.
func (s *span) keep(slope, offset float64) {
	switch {
	case slope > 0:
		s.lo = max(s.lo, -offset/slope)
	case slope < 0:
		s.hi = min(s.hi, -offset/slope)
	case !(offset >= 0) || !scalar.IsFinite(slope):
		s.hi = -1
	}
}

// whole returns the range of the whole numbers in s.
func (s *span) whole() (first, end int) {
	if !(s.lo <= s.hi) {
		return 0, 0
	}
	return int(math.Ceil(s.lo)), int(math.Floor(s.hi)) + 1
}
