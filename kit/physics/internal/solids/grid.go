package solids

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/internal/affine"
	"github.com/muster/muster/kit/internal/vec"
	"github.com/muster/muster/kit/physics/internal/collide"
	"github.com/muster/muster/kit/tile"
)

// A Grid is a tile layer in world space. It shares the layer's cells, and makes
// solids of them only where it is asked.
type Grid struct {
	Traits
	Body         int32 // This is the moving body that it belongs to, or 0.
	layer        tile.Layer
	rows         int
	origin, x, y vec.V // These are the layer's origin and axes.
	toX, toY     vec.V // A dot product with these gives a coordinate of the layer.
	depth        vec.V // This is the unit vector that tiles are endless along.
	overhang     float32
	aligned      bool // A whole tile is a Box.
}

// Place sets g to a layer under the world matrix m, and reports whether any of it
// can collide.
func (g *Grid) Place(l *tile.Layer, m *affine.Matrix) bool {
	g.layer, g.rows = *l, l.Rows()
	g.origin, g.x, g.y = vec.Of(m.Column(3)), vec.Of(m.Column(0)), vec.Of(m.Column(1))
	size := vec.V{X: l.CellSize[0], Y: l.CellSize[1]}
	var area float32
	if g.depth, area = g.x.Cross(g.y).Unit(); area == 0 || g.rows == 0 || !(size.X > 0 && size.Y > 0) ||
		!g.origin.Usable() || !g.x.Scale(size.X*float32(l.Columns)).Usable() || !g.y.Scale(size.Y*float32(g.rows)).Usable() {
		return false
	}
	g.toX, g.toY = g.y.Cross(g.depth).Scale(1/area), g.depth.Cross(g.x).Scale(1/area)
	g.aligned, g.overhang = onAxis(g.x) && onAxis(g.y), 0
	solid := false
	for i := range l.Tiles {
		if t := &l.Tiles[i]; t.Solid {
			if beyond := overhang(t, l.CellSize); vec.Usable(beyond) {
				solid, g.overhang = true, max(g.overhang, beyond)
			}
		}
	}
	return solid
}

func onAxis(v vec.V) bool { v = v.Abs(); return v.X+v.Y+v.Z == v.Largest() }

// overhang returns at least how far a tile's solid part reaches out of its cell.
func overhang(t *tile.Tile, cell mgl32.Vec2) float32 {
	size := t.Size
	if size == (mgl32.Vec2{}) {
		size = cell
	}
	var share float32
	for _, polygon := range t.Polygons {
		for _, p := range polygon {
			share = max(share, -p[0], -p[1], p[0]-1, p[1]-1)
		}
	}
	longest := max(vec.Abs(size[0]), vec.Abs(size[1])) // A diagonal flip swaps the two.
	return max(longest-min(cell[0], cell[1]), -size[0], -size[1], 0) + longest*share + max(vec.Abs(t.Offset[0]), vec.Abs(t.Offset[1]))
}

// A block is the cells from one column and row up to another.
type block struct{ left, top, right, bottom int }

func (b block) count() int { return max(b.right-b.left, 0) * max(b.bottom-b.top, 0) }

func (g *Grid) blockNear(b *collide.Bounds) block {
	middle, half := b.Min.Add(b.Max).Scale(0.5).Sub(g.origin), b.Max.Sub(b.Min).Scale(0.5)
	x, y := middle.Dot(g.toX), middle.Dot(g.toY)
	wide, high := half.Dot(g.toX.Abs())+g.overhang, half.Dot(g.toY.Abs())+g.overhang
	left, top := g.layer.Locate(mgl32.Vec2{x - wide, y + high})
	right, bottom := g.layer.Locate(mgl32.Vec2{x + wide, y - high})
	return block{max(left, 0), max(top, 0), min(right, int(g.layer.Columns)-1) + 1, min(bottom, g.rows-1) + 1}
}

// Count returns the number of cells in or near b.
func (g *Grid) Count(b *collide.Bounds) int { return g.blockNear(b).count() }

// Near returns the solids of the cells in or near b. They are kept in a.
func (g *Grid) Near(b *collide.Bounds, a *Arena) []Solid { return g.solidsOf(g.blockNear(b), a) }

// Search is Near for a region of any size. It leaves out each large part of it whose
// box is not wanted, and calls found with the rest of the solids until that returns
// false. It resets a for each part.
func (g *Grid) Search(b *collide.Bounds, a *Arena, wanted func(collide.Shape) bool, found func(*Solid) bool) {
	g.search(g.blockNear(b), a, wanted, found)
}

func (g *Grid) search(b block, a *Arena, wanted func(collide.Shape) bool, found func(*Solid) bool) (more bool) {
	if b.count() <= 64 {
		a.Reset()
		near := g.solidsOf(b, a)
		for i := range near {
			if !found(&near[i]) {
				return false
			}
		}
		return true
	}
	if !wanted(g.boxOf(b)) {
		return true
	}
	first, second := b, b
	if b.right-b.left > b.bottom-b.top {
		first.right, second.left = (b.left+b.right)/2, (b.left+b.right)/2
	} else {
		first.bottom, second.top = (b.top+b.bottom)/2, (b.top+b.bottom)/2
	}
	return g.search(first, a, wanted, found) && g.search(second, a, wanted, found)
}

// boxOf returns a box around the solids of a block, with a cell to spare.
func (g *Grid) boxOf(b block) collide.Shape {
	size := g.layer.CellSize
	wide, high := size[0]*float32(b.right-b.left+2)/2+g.overhang, size[1]*float32(b.bottom-b.top+2)/2+g.overhang
	return collide.Shape{
		Kind:   collide.Box,
		Center: g.origin.Add(g.x.Scale(size[0] * float32(b.left+b.right) / 2)).Sub(g.y.Scale(size[1] * float32(b.top+b.bottom) / 2)),
		Extent: g.x.Abs().Scale(wide).Add(g.y.Abs().Scale(high)).Add(g.depth.Abs().Scale(2 * vec.Limit)),
	}
}

func (g *Grid) solidsOf(b block, a *Arena) []Solid {
	first, columns := len(a.solids), int(g.layer.Columns)
	for row := b.top; row < b.bottom; row++ {
		cells := g.layer.Cells[row*columns:]
		for column := b.left; column < min(b.right, len(cells)); column++ {
			if t := g.layer.TileOf(cells[column]); t != nil && t.Solid {
				g.addTile(t, column, row, a)
			}
		}
	}
	return a.solids[first:]
}

var square = []mgl32.Vec2{{0, 0}, {1, 0}, {1, 1}, {0, 1}}

func (g *Grid) addTile(t *tile.Tile, column, row int, a *Arena) {
	s := Solid{Traits: g.Traits, Body: g.Body}
	if t.OneWay {
		s.Up, _ = g.toY.Unit()
	}
	keep := func() {
		if s.Center.Usable() {
			a.solids = append(a.solids, s)
		}
	}
	switch {
	case len(t.Polygons) > 0:
		for _, polygon := range t.Polygons {
			if len(polygon) >= 3 {
				s.Shape = g.prism(polygon, column, row, a)
				keep()
			}
		}
		return
	case g.aligned:
		low, high := g.point(column, row, square[0]), g.point(column, row, square[2])
		half := high.Sub(low).Abs().Scale(0.5).Add(g.depth.Abs().Scale(2 * vec.Limit))
		s.Shape = collide.Shape{Kind: collide.Box, Center: low.Add(high).Scale(0.5), Extent: half}
	default:
		s.Shape = g.prism(square, column, row, a)
	}
	keep()
}

func (g *Grid) point(column, row int, p mgl32.Vec2) vec.V {
	p = g.layer.Point(column, row, p)
	return g.origin.Add(g.x.Scale(p[0])).Add(g.y.Scale(p[1]))
}

// prism measures as if the cell were the layer's first, so that the faces of a far tile are
// no less exact than those of a near one.
func (g *Grid) prism(polygon []mgl32.Vec2, column, row int, a *Arena) collide.Shape {
	var middle mgl32.Vec2
	for _, p := range polygon {
		middle = middle.Add(p)
	}
	middle = middle.Mul(1 / float32(len(polygon)))
	alone := g.layer
	alone.Columns, alone.Cells = 1, g.layer.Cells[row*int(g.layer.Columns)+column:][:1]
	first, from := len(a.points), alone.Point(0, 0, middle)
	for _, p := range polygon {
		p = alone.Point(0, 0, p).Sub(from)
		a.points = append(a.points, g.x.Scale(p[0]).Add(g.y.Scale(p[1])))
	}
	hull := a.Keep(collide.Hull{Points: a.points[first:]})
	return collide.Shape{Kind: collide.Prism, Center: g.point(column, row, middle), Extent: g.depth, Hull: hull}
}

// Along calls found with the solids near each stretch of r in turn, until it is
// past the end of r, which found may shorten. Found is also told how far along r the
// stretch begins and ends. It resets a for each stretch.
func (g *Grid) Along(r *collide.Ray, a *Arena, found func(near []Solid, from, to float32)) {
	from, to, stride := float32(0), r.Length, float32(collide.Far)
	size, start := g.layer.CellSize, r.Origin.Sub(g.origin)
	// This narrows the ray to where it is over the layer, along one of its axes.
	clip := func(axis vec.V, cell float32, cells int) {
		at, speed := start.Dot(axis), r.Dir.Dot(axis)
		margin := r.Girth.Dot(axis.Abs()) + g.overhang + cell
		if speed != 0 {
			in, out := (-margin-at)/speed, (cell*float32(cells)+margin-at)/speed
			from, to, stride = max(from, min(in, out)), min(to, max(in, out)), min(stride, 2*margin/vec.Abs(speed))
		}
	}
	clip(g.toX, size[0], int(g.layer.Columns))
	clip(g.toY.Negated(), size[1], g.rows)
	for i := 0; i <= int(g.layer.Columns)+g.rows; i++ {
		near := from + float32(i)*stride
		if !(near <= min(to, r.Length)) {
			return
		}
		stretch := collide.Span(r.Origin.Add(r.Dir.Scale(near)), r.Origin.Add(r.Dir.Scale(min(near+stride, to))), 2*g.Sliver())
		stretch = stretch.Plus(&collide.Bounds{Min: r.Girth.Negated(), Max: r.Girth})
		a.Reset()
		found(g.Near(&stretch, a), near, near+stride)
	}
}

// Cell returns a cell's shorter side.
func (g *Grid) Cell() float32 {
	return min(g.x.Len()*g.layer.CellSize[0], g.y.Len()*g.layer.CellSize[1])
}

// Sliver returns a length that is small beside a cell.
func (g *Grid) Sliver() float32 { return 1e-3 * g.Cell() }

// Length returns the layer's longer side.
func (g *Grid) Length() float32 {
	return max(g.x.Len()*g.layer.CellSize[0]*float32(g.layer.Columns), g.y.Len()*g.layer.CellSize[1]*float32(g.rows))
}
