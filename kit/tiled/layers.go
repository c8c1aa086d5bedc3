package tiled

import (
	"cmp"
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/literal"
	"github.com/muster/muster/internal/prefabfile"
	"github.com/muster/muster/kit/tile"
	"github.com/muster/muster/kit/tiled/internal/tmx"
	"github.com/muster/muster/kit/transform"
)

func (v *level) addTiles(l *tmx.Layer, priority int16) error {
	s, err := layerSolidity(l)
	if err != nil {
		return err
	}
	if v.tileLists[s] == nil {
		if v.tileLists[s], err = v.makeTiles(s); err != nil {
			return err
		}
	}
	tiles := v.tileLists[s]
	if err := v.work.copyTiles(l.Place, tiles); err != nil {
		return err
	}
	if err := v.checkDrawing(l, tiles); err != nil {
		return err
	}
	corner := v.corner(l.Bounds.Min.X, l.Bounds.Min.Y)
	return v.addGrid(l, priority, corner, tile.Layer{
		Columns: int32(l.Bounds.Dx()), Cells: l.Cells, Tiles: tiles, CellSize: v.size(v.m.TileSize),
		Corner: [2]int32{int32(l.Bounds.Min.X), int32(l.Bounds.Min.Y)},
	})
}

// layerSolidity returns what a layer says. One with parallax is only a picture.
func layerSolidity(l *tmx.Layer) (solidity, error) {
	s, err := solidityOf(l.Properties)
	if err != nil || !scrolls(l) {
		return s, err
	}
	if s.isSolid(false) {
		return s, l.Errorf("the layer %s cannot be solid, since it has a parallax factor", literal.Show(l.Name))
	}
	return solidity{solid: no}, nil
}

// checkDrawing refuses a layer that would not look as it does in Tiled.
func (v *level) checkDrawing(l *tmx.Layer, tiles []tile.Tile) error {
	cell, checked := v.size(v.m.TileSize), make([][2]bool, len(tiles))
	// Tiles can overlap if a box around them all, each in the same cell, is larger than that.
	lo, hi := mgl32.Vec2{math.MaxFloat32, math.MaxFloat32}, mgl32.Vec2{-math.MaxFloat32, -math.MaxFloat32}
	for _, c := range l.Cells {
		i, turned := int(c.Tile())-1, min(c&tile.FlipDiagonal, 1)
		if i < 0 || checked[i][turned] {
			continue
		}
		checked[i][turned] = true
		size, overlap := cmp.Or(tiles[i].Size, cell), false
		for axis, offset := range tiles[i].Offset {
			lo[axis], hi[axis] = min(lo[axis], offset), max(hi[axis], offset+size[axis^int(turned)])
			overlap = overlap || hi[axis]-lo[axis] > cell[axis]*1.0001
		}
		if overlap && v.m.RenderOrder != "right-down" {
			return l.Errorf("the tiles of layer %s overlap, and for those the render order %s is not supported, but only right-down", literal.Show(l.Name), literal.Show(v.m.RenderOrder))
		}
		t := v.m.Tiles[i]
		if slices.ContainsFunc(t.Frames, func(f tmx.Frame) bool { return f.Tile.Number == 0 }) {
			return t.Errorf("the tile's animation shows a tile that the map has no number for; save the map again in Tiled")
		}
	}
	return nil
}

// makeTiles returns all the map's tiles, for a layer whose properties say s.
func (v *level) makeTiles(s solidity) ([]tile.Tile, error) {
	tiles := make([]tile.Tile, len(v.m.Tiles))
	for i, from := range v.m.Tiles {
		if from == nil {
			continue
		}
		t := &tiles[i]
		t.TexturePath, t.Region = from.Image.Name, regionOf(from)
		for _, f := range from.Frames {
			t.Frames = append(t.Frames, tile.Frame{Tile: f.Tile.Number, Duration: f.Duration})
		}
		box := from.Size()
		if from.Set.FitsGrid {
			box = v.m.TileSize
		}
		size, offset := fitted(from, box)
		if t.Offset = v.point(offset.Add(times(box.Sub(size), mgl64.Vec2{0.5, -0.5}))); size != v.m.TileSize {
			t.Size = v.size(size)
		}
		if err := v.makeSolid(t, from, s); err != nil {
			return nil, err
		}
	}
	return tiles, nil
}

// fitted returns the size of a tile's picture in the middle of a box, and by how much
// its tileset moves it.
func fitted(t *tmx.Tile, box mgl64.Vec2) (size, offset mgl64.Vec2) {
	size, own := box, t.Size()
	if t.Set.KeepsAspect {
		size = own.Mul(min(box[0]/own[0], box[1]/own[1]))
	}
	return size, times(t.Set.Offset, mgl64.Vec2{size[0] / own[0], size[1] / own[1]})
}

func regionOf(t *tmx.Tile) mgl32.Vec4 {
	r, w, h := t.Region, float32(t.Image.Size.X), float32(t.Image.Size.Y)
	return mgl32.Vec4{float32(r.Min.X) / w, float32(r.Min.Y) / h, float32(r.Max.X) / w, float32(r.Max.Y) / h}
}

// makeSolid says what of t is solid. The answers in s go before the tile's own, and
// those before its tileset's.
func (v *level) makeSolid(t *tile.Tile, from *tmx.Tile, s solidity) error {
	own, err := solidityOf(from.Properties)
	if _, known := v.setSolidity[from.Set]; !known && err == nil {
		v.setSolidity[from.Set], err = solidityOf(from.Set.Properties)
	}
	if err != nil {
		return err
	}
	if s = s.over(own).over(v.setSolidity[from.Set]); !s.isSolid(len(from.Shapes) > 0) {
		return nil
	}
	t.Solid, t.OneWay = true, s.oneWay == yes
	t.Polygons, err = v.polygonsOf(from)
	return err
}

// addImage makes a layer whose one tile is the image.
func (v *level) addImage(l *tmx.Layer, priority int16) error {
	if s, err := solidityOf(l.Properties); err != nil {
		return err
	} else if s.isSolid(false) {
		return l.Errorf("the image layer %s cannot be solid; draw a solid object over it, and clear solid and oneWay or set solid to false", literal.Show(l.Name))
	}
	if l.Image == nil {
		return v.addGrid(l, priority, mgl64.Vec2{}, tile.Layer{CellSize: v.size(v.m.TileSize)})
	}
	size := mgl64.Vec2{float64(l.Image.Size.X), float64(l.Image.Size.Y)}
	lo, hi := v.corner(v.m.Bounds.Min.X, v.m.Bounds.Min.Y), v.corner(v.m.Bounds.Max.X, v.m.Bounds.Max.Y)
	first, count := mgl64.Vec2{}, mgl64.Vec2{1, 1}
	for axis, repeats := range l.Repeat {
		if !repeats {
			continue
		}
		// The copies cover what a camera can see from anywhere on the map.
		origin, factor := v.m.ParallaxOrigin[axis], l.Parallax[axis]
		a, b := origin+(lo[axis]-origin)*factor-l.Offset[axis], origin+(hi[axis]-origin)*factor-l.Offset[axis]
		first[axis] = math.Floor((min(a, b) - repeatMargin) / size[axis])
		count[axis] = math.Ceil((max(a, b)+repeatMargin)/size[axis]) - first[axis]
	}
	if err := v.work.repeatImage(l.Place, count[0]*count[1]); err != nil {
		return err
	}
	copies := image.Pt(int(count[0]), int(count[1]))
	return v.addGrid(l, priority, times(first, size), tile.Layer{
		Columns: int32(copies.X), Cells: slices.Repeat([]tile.Cell{1}, copies.X*copies.Y),
		Tiles: []tile.Tile{{TexturePath: l.Image.Name}}, CellSize: v.size(size),
	})
}

// repeatMargin is how far past the edges of the map an image repeats, in pixels.
const repeatMargin = 2048

// addGrid adds the entity of a layer, with the cells and the tiles of grid.
func (v *level) addGrid(l *tmx.Layer, priority int16, corner mgl64.Vec2, grid tile.Layer) error {
	key := fmt.Sprint("layer#", l.ID)
	if l.ID == 0 {
		key = "layer#" + l.Name
	}
	return v.addChild(key, l.Name, description{at: l.Place, adds: []core.Key{core.KeyFor[tile.Layer]()}, properties: l.Properties, finish: func(c components) error {
		layer := prefabfile.Add[tile.Layer](c)
		layer.Columns, layer.Cells, layer.Tiles, layer.CellSize = grid.Columns, grid.Cells, grid.Tiles, grid.CellSize
		layer.Corner, layer.Visible, layer.Priority = grid.Corner, l.Visible, priority
		layer.Color, layer.Fade = l.Color.Vec3().Vec4(1), 1-l.Color[3]
		prefabfile.Add[transform.Transform](c).Position = v.point(l.Offset.Add(corner)).Vec3(0)
		return v.scroll(c, l)
	}})
}
