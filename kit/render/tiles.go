package render

import (
	"math"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/internal/affine"
	"github.com/muster/muster/kit/internal/vec"
	"github.com/muster/muster/kit/tile"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/view"
)

// A tileRun is neighbours in Renderer.quads that one call can draw.
type tileRun struct {
	material   *Material
	first, end uint32
	foot       vec.V // the point that a YSort goes by
}

func (r *Renderer) collectTiles() {
	for e, layer := range view.Of[tile.Layer](r.world).All() {
		if !layer.Visible || layer.Fade >= 1 || !(layer.CellSize[0] > 0 && layer.CellSize[1] > 0) {
			continue
		}
		if matrix, ok := r.place(e); ok {
			r.addLayer(e, layer, matrix)
		}
	}
}

func (r *Renderer) addLayer(e registry.Entity, layer *tile.Layer, m *affine.Matrix) {
	ySort := registry.Get[YSort](r.world, e)
	first := len(r.quads)
	r.cutLayer(layer, m, ySort != nil)

	// A layer that slopes away goes by its far end, and so under what stands on it.
	depth := float32(math.Inf(-1))
	for i := first; i < len(r.quads); i++ {
		for _, corner := range &r.quads[i].Corners {
			if d := r.frustum.depth(vec.Of(corner)); d > depth {
				depth = d
			}
		}
	}
	row := r.rowOf(e, tileRow)
	for _, run := range r.runs {
		if ySort != nil {
			depth, row = r.frustum.depth(run.foot), ySort.row(run.foot.Y)
		}
		added := r.list.add(e, m, layer.Priority, true, r.flatDepth(e, m, depth))
		added.what, added.material = sprites{}, run.material
		setFaded(&added.color, &layer.Color, layer.Fade)
		tint(&added.color, &run.material.Color)
		added.first, added.end, added.row = run.first, run.end, row
	}
}

// cutLayer adds the tiles in view to r.quads, row by row, and lists them in r.runs.
// With byFoot, the tiles of one run also stand at one height.
func (r *Renderer) cutLayer(layer *tile.Layer, m *affine.Matrix, byFoot bool) {
	r.runs = r.runs[:0]
	g := grid{column(m, 0), column(m, 1), column(m, 3), layer.CellSize[0], layer.CellSize[1]}
	if g.x.Cross(g.y) == (vec.V{}) {
		return
	}
	lo, hi := reach(layer)
	overhangs := lo != mgl32.Vec2{} || hi != mgl32.Vec2{1, 1}
	window := newCellWindow(&r.frustum, &g, lo, hi, int(layer.Columns))

	var shown *tile.Tile // the tile that material and region are for
	var material *Material
	var region mgl32.Vec4
	for row, endRow := window.rows(layer.Rows()); row < endRow; row++ {
		for col, end := window.columns(row); col < end; col++ {
			cell := layer.At(col, row)
			t := layer.TileOf(cell)
			if t == nil {
				continue
			}
			corners := g.corners(col, row, cell, t)
			if !finiteCorners(&corners) || overhangs && !r.frustum.seesCorners(&corners) {
				continue
			}
			if t != shown {
				p := picture(layer, t)
				shown, material = t, r.textures.get(r, p.TexturePath)
				region = inset(orDefault(p.Region, wholeTexture), material.Texture)
			}
			var foot vec.V
			if byFoot {
				foot = g.at((float32(col)+0.5)*g.width, -float32(row+1)*g.height)
			}
			if n := len(r.runs); n == 0 || r.runs[n-1].material != material || r.runs[n-1].foot.Y != foot.Y || r.runs[n-1].foot.Z != foot.Z {
				r.runs = append(r.runs, tileRun{material: material, first: uint32(len(r.quads)), foot: foot})
			}
			r.quads = append(r.quads, Quad{Corners: corners, Color: white, Region: region})
			r.runs[len(r.runs)-1].end = uint32(len(r.quads))
		}
	}
}

func finiteCorners(c *[4]mgl32.Vec3) bool {
	return affine.Finite(c[0]) && affine.Finite(c[1]) && affine.Finite(c[2]) && affine.Finite(c[3])
}

// reach returns a box that holds any of the layer's tiles, flipped or not. It is
// in cells, from the bottom left corner of the tile's own.
func reach(layer *tile.Layer) (lo, hi mgl32.Vec2) {
	hi = mgl32.Vec2{1, 1}
	cell := layer.CellSize
	for i := range layer.Tiles {
		t := &layer.Tiles[i]
		size := t.Size
		if size == (mgl32.Vec2{}) {
			size = cell
		}
		if !affine.Finite(size.Add(t.Offset).Vec3(0)) {
			continue
		}
		for axis := range 2 {
			lo[axis] = min(lo[axis], (t.Offset[axis]+min(size[0], size[1], 0))/cell[axis])
			hi[axis] = max(hi[axis], (t.Offset[axis]+max(size[0], size[1], 0))/cell[axis])
		}
	}
	return lo, hi
}

// picture returns the tile whose picture t shows at the layer's Time.
func picture(layer *tile.Layer, t *tile.Tile) *tile.Tile {
	var length time.Duration
	for _, f := range t.Frames {
		length += min(max(f.Duration, 0), math.MaxInt64-length)
	}
	if length == 0 {
		return t
	}
	at := layer.Time % length
	if at < 0 {
		at += length
	}
	for _, f := range t.Frames {
		if at -= max(f.Duration, 0); at < 0 {
			if other := layer.TileOf(tile.Cell(f.Tile)); other != nil {
				return other
			}
			break
		}
	}
	return t
}
