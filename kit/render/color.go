package render

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/internal/scalar"
)

var white = mgl32.Vec4{1, 1, 1, 1}

// setFaded sets result to the real colour for a component's Color and Fade. It works
// in place, as copies of small arrays are slow.
func setFaded(result, color *mgl32.Vec4, fade float32) {
	r, g, b, a := color[0], color[1], color[2], color[3]
	if unset(color) {
		r, g, b, a = 1, 1, 1, 1
	}
	result[0], result[1], result[2], result[3] = r, g, b, a*(1-scalar.UpTo(fade, 1))
}

// tint multiplies color by another.
func tint(color, by *mgl32.Vec4) {
	for i := range color {
		color[i] *= by[i]
	}
}

// unset reports whether v is zero or not finite.
func unset(v *mgl32.Vec4) bool {
	return !scalar.IsFinite(v[0]*v[0]+v[1]*v[1]+v[2]*v[2]+v[3]*v[3]) || *v == mgl32.Vec4{}
}

// orDefault returns v, unless that is zero or not finite.
func orDefault(v, fallback mgl32.Vec4) mgl32.Vec4 {
	if unset(&v) {
		return fallback
	}
	return v
}
