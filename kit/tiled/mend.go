package tiled

import (
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/tile"
)

// mendLayer merges a reloaded layer cell by cell, where a prefab would take the list
// of cells as one value. It is a prefabfile.Imported.Mend.
func mendLayer(mergedValue, hadValue, oldValue, nextValue any) bool {
	merged, ok := mergedValue.(*tile.Layer)
	if !ok {
		return false
	}
	had, old, next := hadValue.(*tile.Layer), oldValue.(*tile.Layer), nextValue.(*tile.Layer)
	if !sameGrid(had, old) || len(had.Tiles) != len(old.Tiles) {
		// The game has rebuilt the layer, and neither half of it would fit the other's.
		merged.Columns, merged.Cells, merged.Tiles = had.Columns, had.Cells, had.Tiles
		return true
	}
	merged.Columns, merged.Cells = next.Columns, slices.Clone(next.Cells)
	if !sameGrid(old, next) { // Nothing says which way the cells have moved.
		return true
	}
	renumber := renumbering(old, next)
	// The bounds of an infinite map can shift and keep their size.
	right, down, columns := int(old.Corner[0]-next.Corner[0]), int(old.Corner[1]-next.Corner[1]), max(int(old.Columns), 1)
	for i, c := range had.Cells {
		if c != old.Cells[i] {
			merged.Set(i%columns+right, i/columns+down, renumber(c))
		}
	}
	return true
}

func sameGrid(a, b *tile.Layer) bool { return a.Columns == b.Columns && len(a.Cells) == len(b.Cells) }

// renumbering returns the function that keeps a cell's tile when tilesets have come,
// gone or grown. A tile is known by its texture and its place among that one's tiles.
func renumbering(old, next *tile.Layer) func(tile.Cell) tile.Cell {
	type picture struct {
		texture string
		region  mgl32.Vec4
	}
	numbers, firstOld, firstNext := map[picture]int{}, map[string]int{}, map[string]int{}
	for i, t := range slices.Backward(next.Tiles) {
		numbers[picture{t.TexturePath, t.Region}], firstNext[t.TexturePath] = i+1, i+1
	}
	for i, t := range slices.Backward(old.Tiles) {
		firstOld[t.TexturePath] = i + 1
	}
	return func(c tile.Cell) tile.Cell {
		t := old.TileOf(c)
		if t == nil || firstNext[t.TexturePath] == 0 {
			return c
		}
		number, same := numbers[picture{t.TexturePath, t.Region}]
		if !same { // The image has another size.
			number = int(c.Tile()) - firstOld[t.TexturePath] + firstNext[t.TexturePath]
		}
		return c&^tile.Cell(c.Tile()) | tile.Cell(number)
	}
}
