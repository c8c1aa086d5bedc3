package render

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/internal/affine"
)

// Camera looks along its entity's -Z axis, with +Y up. A field that is out of
// range or not finite counts as its default, so the zero Camera works.
type Camera struct {
	// FOV is the vertical field of view of a Perspective camera, in degrees,
	// between 0 and 180. The default is 60.
	FOV float32
	// NearPlane and FarPlane bound the distances seen. The defaults are 0.1
	// and 1000. Only an Orthographic camera may have a NearPlane of 0 or less.
	NearPlane float32
	FarPlane  float32
	// IsMainCamera prefers this camera to others.
	IsMainCamera bool
	Projection   Projection
	// Height is how many world units an Orthographic camera sees from bottom
	// to top. The default is 10.
	Height float32
	// Background is the colour where nothing is drawn.
	Background mgl32.Vec3
	// Ambient is the light that reaches every lit surface. The registered
	// default is 0.2, 0.2, 0.2.
	Ambient mgl32.Vec3
}

var defaultCamera = Camera{FOV: 60, NearPlane: 0.1, FarPlane: 1000, Height: 10, Ambient: mgl32.Vec3{0.2, 0.2, 0.2}}

// usable returns c with defaults in place of its bad fields.
func (c Camera) usable() Camera {
	const tiny, huge = 1e-12, 1e18 // products of two such values stay finite
	nearest := float32(-huge)
	if c.Projection != Orthographic {
		c.Projection, nearest = Perspective, tiny
	}
	c.FOV = between(c.FOV, 1e-6, 180, defaultCamera.FOV)
	c.NearPlane = between(c.NearPlane, nearest, huge, defaultCamera.NearPlane)
	c.FarPlane = between(c.FarPlane, c.NearPlane+tiny, 2*huge, max(defaultCamera.FarPlane, 2*c.NearPlane))
	c.Height = between(c.Height, tiny, huge, defaultCamera.Height)
	if !affine.Finite(c.Background) {
		c.Background = defaultCamera.Background
	}
	if !affine.Finite(c.Ambient) {
		c.Ambient = defaultCamera.Ambient
	}
	return c
}

// ProjectionMatrix takes view space to OpenGL clip space, for a target whose
// width is aspect times its height.
func (c Camera) ProjectionMatrix(aspect float32) mgl32.Mat4 {
	c, aspect = c.usable(), between(aspect, 1e-6, 1e6, 1)
	if c.Projection == Orthographic {
		top := c.Height / 2
		return mgl32.Ortho(-top*aspect, top*aspect, -top, top, c.NearPlane, c.FarPlane)
	}
	return mgl32.Perspective(float32(float64(c.FOV)*math.Pi/180), aspect, c.NearPlane, c.FarPlane)
}

// between returns v if it lies strictly between lo and hi, else fallback.
func between(v, lo, hi, fallback float32) float32 {
	if v > lo && v < hi {
		return v
	}
	return fallback
}

// ViewMatrix takes world space to the view space of a camera with the given
// world matrix. It ignores scale, so a camera can ride on a scaled parent.
func ViewMatrix(world mgl32.Mat4) mgl32.Mat4 {
	m := affine.FromMat4(world)
	rotation, _ := m.Decompose()
	at := m.Position()
	return rotation.Conjugate().Mat4().Mul4(mgl32.Translate3D(-at[0], -at[1], -at[2]))
}
