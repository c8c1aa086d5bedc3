package render

import (
	"image"

	"github.com/go-gl/mathgl/mgl32"
)

var wholeTexture = mgl32.Vec4{0, 0, 1, 1}

// within returns a part of a region, as if the region were the whole texture. A
// region that is mirrored mirrors the part, and does not choose another.
func within(region, part mgl32.Vec4) (result mgl32.Vec4) {
	for axis := range 2 {
		from, to := region[axis], region[axis+2]
		start, size := min(from, to), mgl32.Abs(to-from)
		result[axis], result[axis+2] = start+part[axis]*size, start+part[axis+2]*size
		if from > to {
			result[axis], result[axis+2] = result[axis+2], result[axis]
		}
	}
	return result
}

// inset draws a region's edges in by a sliver of a texel, so that a pixel whose
// centre is on an edge cannot be rounded into the next picture on the sheet.
func inset(region mgl32.Vec4, texture image.Image) mgl32.Vec4 {
	if texture == nil {
		return region
	}
	const texels = 1.0 / 128
	size := texture.Bounds().Size()
	for axis, count := range [2]int{size.X, size.Y} {
		sliver, extent := texels/float32(max(count, 1)), region[axis+2]-region[axis]
		sliver = min(sliver, mgl32.Abs(extent)/2)
		if extent < 0 {
			sliver = -sliver
		}
		region[axis], region[axis+2] = region[axis]+sliver, region[axis+2]-sliver
	}
	return region
}
