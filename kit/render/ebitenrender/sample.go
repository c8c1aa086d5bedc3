package ebitenrender

import (
	_ "embed" // for the shader
	"fmt"
	"image"
	"math"
	"sync"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/hajimehoshi/ebiten/v2"
)

// Ebitengine's own filters read past the edge of what is being drawn, so the back
// end samples textures with a shader that knows each quad's region.
//
//go:embed sample.kage
var sampleSource string

var samplers = map[ebiten.Filter]func() (*ebiten.Shader, error){
	ebiten.FilterNearest:   lazySampler(false, false),
	ebiten.FilterLinear:    lazySampler(true, false),
	ebiten.FilterPixelated: lazySampler(true, true),
}

func lazySampler(smooth, pixelated bool) func() (*ebiten.Shader, error) {
	return sync.OnceValues(func() (*ebiten.Shader, error) {
		return ebiten.NewShader(fmt.Appendf(nil, "%s\nconst Smooth = %v\nconst Pixelated = %v\n", sampleSource, smooth, pixelated))
	})
}

func samplerFor(filter ebiten.Filter) (*ebiten.Shader, error) {
	compile := samplers[filter]
	if compile == nil {
		return nil, fmt.Errorf("unknown Filter %d", filter)
	}
	return compile()
}

// A region is the left, top, right and bottom of the texels that the shader may read.
type region [4]float32

// repeating stands for the whole texture, repeated in both directions.
var repeating = region{-1}

// Rounding may take a coordinate this far into the next texel without that being
// read, and this far past 0 or 1 without the texture repeating.
const texelSlack, edgeSlack = 0.01, 1e-4

// regionOf returns the texels that lie between two corners, in texture coordinates.
func regionOf(a, b mgl32.Vec2, texels image.Rectangle) region {
	var r region
	for i, size := range [2]float64{float64(texels.Dx()), float64(texels.Dy())} {
		low, high := float64(min(a[i], b[i])), float64(max(a[i], b[i]))
		first := min(math.Floor(max(low, 0)*size+texelSlack), size-1)
		r[i], r[i+2] = float32(first), float32(max(math.Ceil(min(high, 1)*size-texelSlack), first+1))
	}
	return r
}
