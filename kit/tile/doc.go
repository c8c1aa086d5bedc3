// Package tile holds tile maps. A [Layer] is one component for a whole grid:
// package render draws the cells in view, and package physics collides with the
// cells near each body, so neither costs more on a larger map.
//
// # Making a layer
//
// List the kinds of tile in Layer.Tiles, by hand or with [Sheet], and number them
// from 1 in Layer.Cells. Package tiled makes layers from Tiled's files.
//
// # Reading and changing cells
//
// [Layer.Locate] finds the cell under a point, and [Layer.At] and [Layer.Set] read
// and write one. A change shows in the next step and the next frame.
package tile
