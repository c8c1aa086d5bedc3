package tile_test

import (
	"bytes"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/internal/stock/stocktest"
	"github.com/muster/muster/kit/tile"
	"github.com/muster/muster/prefab"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/save"
)

func TestCells(t *testing.T) {
	l := tile.Layer{Columns: 3, Cells: []tile.Cell{1, 0, 2, 9, 2 | tile.FlipX}, Tiles: tile.Sheet("", 2, 1)}
	if l.Rows() != 2 || l.At(2, 0) != 2 || l.TileOf(l.At(1, 1)) != &l.Tiles[1] || l.TileOf(0) != nil || l.TileOf(9) != nil || l.TileOf(tile.FlipY) != nil {
		t.Errorf("%+v is misread", l)
	}
	for _, outside := range [][2]int{{-1, 1}, {3, 0}, {0, -1}, {2, 1}, {0, 2}, {1, math.MaxInt}, {math.MinInt, 0}} {
		if l.Set(outside[0], outside[1], 1) || l.At(outside[0], outside[1]) != 0 {
			t.Errorf("%v is inside", outside)
		}
	}
	if !l.Set(0, 1, 1) || l.Cells[3] != 1 {
		t.Errorf("Set left %v", l.Cells)
	}
	if l.Columns = 0; l.Rows() != 0 || l.At(0, 0) != 0 {
		t.Error("a layer with no columns has cells")
	}
}

func TestLocate(t *testing.T) {
	l := tile.Layer{CellSize: mgl32.Vec2{16, 8}}
	for point, want := range map[mgl32.Vec2][2]int{
		{0, 0}: {0, 0}, {15.9, -7.9}: {0, 0}, {16, -8}: {1, 1}, {-0.1, 0.1}: {-1, -1}, {float32(math.NaN()), -3e38}: {-1, 1 << 30},
	} {
		if column, row := l.Locate(point); [2]int{column, row} != want {
			t.Errorf("%v is in cell %d, %d, want %v", point, column, row, want)
		}
	}
}

func TestPoint(t *testing.T) {
	l := tile.Layer{Columns: 2, Cells: make([]tile.Cell, 4), CellSize: mgl32.Vec2{10, 10}}
	l.Tiles = []tile.Tile{{}, {Size: mgl32.Vec2{20, 40}, Offset: mgl32.Vec2{1, 2}}}
	for cell, want := range map[tile.Cell]mgl32.Vec2{
		0:                                  {12.5, -10},
		1 | tile.FlipX:                     {17.5, -10},
		1 | tile.FlipY:                     {12.5, -20},
		1 | tile.FlipDiagonal:              {10, -12.5},
		1 | tile.FlipDiagonal | tile.FlipX: {20, -12.5}, // a quarter turn clockwise
		2:                                  {16, 22},
		2 | tile.FlipDiagonal:              {11, -3},
	} {
		l.Set(1, 1, cell)
		if got := l.Point(1, 1, mgl32.Vec2{0.25, 1}); got != want {
			t.Errorf("in cell %#x the point is %v, want %v", cell, got, want)
		}
	}
}

func TestSheet(t *testing.T) {
	tiles := tile.Sheet("land", 4, 2)
	if len(tiles) != 8 || tiles[5].TexturePath != "land" || tiles[5].Region != (mgl32.Vec4{0.25, 0.5, 0.5, 1}) || len(tile.Sheet("", -1, 3)) != 0 {
		t.Errorf("the tiles are %v", tiles)
	}
}

func TestFromAPrefabAndThroughASave(t *testing.T) {
	g, lib := stocktest.New(t), prefab.NewLibrary(prefab.Strict())
	g.Must(tile.Register(g.W))
	g.Must(lib.Load("it.prefab", strings.NewReader(`name = It
component = TileLayer: 2 / [1, 0x80000001] / [(solid=yes, polygons=[[(0,0), (1,0), (1,1)]], frames=[(1, 1s)])]`)))
	e, err := lib.Spawn(g.W, "It")
	g.Must(err)
	var file bytes.Buffer
	g.Must(save.Write(&file, g.W))
	g.W.Reset()
	g.Must(save.Read(&file, g.W))
	want := tile.Layer{Columns: 2, Cells: []tile.Cell{1, 1 | tile.FlipX}, CellSize: mgl32.Vec2{1, 1}, Visible: true, Tiles: []tile.Tile{
		{Solid: true, Polygons: [][]mgl32.Vec2{{{0, 0}, {1, 0}, {1, 1}}}, Frames: []tile.Frame{{Tile: 1, Duration: time.Second}}},
	}}
	if got := registry.Get[tile.Layer](g.W, e); !reflect.DeepEqual(got, &want) {
		t.Errorf("got %+v", got)
	}
}

func TestTheNameYieldsToAGames(t *testing.T) {
	g := stocktest.New(t)
	g.Must(tile.Register(g.W))
	own, err := registry.Register[int](g.W, "TileLayer")
	g.Must(err)
	if id, _ := g.W.TypeByName("TileLayer"); id != own.ID() {
		t.Error("the name is still the kit's")
	}
}
