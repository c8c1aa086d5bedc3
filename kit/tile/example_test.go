package tile_test

import (
	"fmt"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/tile"
	"github.com/muster/muster/registry"
)

func Example() {
	w := registry.NewWorld()
	level := w.Create()

	tiles := tile.Sheet("land", 4, 2) // a texture cut into 4 columns and 2 rows
	tiles[0].Solid = true
	registry.Add(w, level, tile.Layer{
		Columns: 4,
		Cells: []tile.Cell{
			0, 0, 2, 2 | tile.FlipX,
			1, 1, 1, 1,
		},
		Tiles: tiles, CellSize: mgl32.Vec2{16, 16}, Visible: true,
	})

	layer := registry.Get[tile.Layer](w, level)
	column, row := layer.Locate(mgl32.Vec2{40, -20}) // a point in the entity's space
	if t := layer.TileOf(layer.At(column, row)); t != nil && t.Solid {
		layer.Set(column, row, 0)
	}
	fmt.Println(layer.Cells[4:])
	// Output: [1 1 0 1]
}
