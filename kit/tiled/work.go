package tiled

import (
	"github.com/muster/muster/kit/tile"
	"github.com/muster/muster/kit/tiled/internal/tmx"
)

// The limits on what a map turns into, which a small file could otherwise make huge.
const (
	maxCopied  = 1 << 22 // tiles, frames and corners, of which each layer and object has its own
	maxRepeats = 1 << 24 // copies of repeating images
	maxCorners = 500     // of one solid polygon
	maxCutting = 1 << 25 // the sum of the squares of the solid polygons' corners
)

// work counts against those limits.
type work struct {
	copied, cutting int
	repeats         float64
}

func (w *work) copyItems(at tmx.Place, n int) error {
	if w.copied += n; w.copied > maxCopied {
		return at.Errorf("each layer and object has its own tiles, frames and corners, and together those pass the limit of %d", maxCopied)
	}
	return nil
}

func (w *work) copyTiles(at tmx.Place, tiles []tile.Tile) error {
	n := len(tiles)
	for _, t := range tiles {
		n += len(t.Frames)
		for _, polygon := range t.Polygons {
			n += len(polygon)
		}
	}
	return w.copyItems(at, n)
}

func (w *work) repeatImage(at tmx.Place, copies float64) error {
	if w.repeats += copies; w.repeats > maxRepeats {
		return at.Errorf("images repeat more often than the limit of %d; use a larger one", maxRepeats)
	}
	return nil
}

func (w *work) cutPolygon(at tmx.Place, corners int) error {
	if corners > maxCorners {
		return at.Errorf("a solid polygon has %d corners, and the limit is %d", corners, maxCorners)
	}
	if w.cutting += corners * corners; w.cutting > maxCutting {
		return at.Errorf("the solid polygons are too intricate: the squares of their numbers of corners pass the limit of %d", maxCutting)
	}
	return nil
}
