package tmx

import "math"

// The limits of one map, with its tilesets and templates. Each file also has that
// of a prefab file.
const (
	maxBytes      = 64 << 20
	maxDepth      = 64
	maxAttributes = 64
	maxLayers     = 1000
	maxObjects    = 100_000
	maxCells      = 1 << 24 // in all the layers
	maxTiles      = 1 << 18 // the highest number of a tile
	maxItems      = 1 << 20 // elements, and the points and properties that each object has
	maxPixels     = 1e8     // any place or size

	maxFilename  = 1024 // of an image, which each of its tiles repeats
	bytesPerItem = 64   // Inherited text counts as an item for each so many bytes.
	maxImageSide = 16384
)

// A budget counts something against its limit.
type budget struct {
	what         string
	spent, limit int64
}

func (b *budget) spend(at Place, n int64) error {
	if n > b.limit-b.spent {
		return at.Errorf("the map has more %s than the limit of %d", b.what, b.limit)
	}
	b.spent += n
	return nil
}

// checkNumbers refuses a NaN, and a number that no map needs.
func checkNumbers(at Place, numbers ...float64) error {
	for _, x := range numbers {
		if !(math.Abs(x) <= maxPixels) {
			return at.Errorf("the number %v is outside the limit of ±%.0f", x, maxPixels)
		}
	}
	return nil
}
