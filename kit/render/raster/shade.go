package raster

import (
	"image"
	"image/color"
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/internal/scalar"
	"github.com/muster/muster/kit/internal/vec"
	"github.com/muster/muster/kit/render"
)

// A surface gives the colour at each place on the triangle being drawn.
type surface struct {
	// Of the frame.
	ambient vec.V
	lights  []light

	// Of the item.
	material render.Material
	texels   image.Rectangle // empty without a texture
	emissive float32
	varies   bool
	even     mgl32.Vec4 // the colour everywhere, unless it varies

	// Of the triangle.
	vertices [3]*vertex
	mirrored bool
	flat     vec.V   // the normal, where the vertices give none
	side     float32 // -1 on the back
}

type light struct {
	kind                render.LightType
	position, direction vec.V
	color               vec.V
	reach               float32
	// The cosines of the angles from a spot's axis to its edge and its core.
	outer, inner float32
}

func (s *surface) setLights(scene *render.Scene) {
	s.ambient, s.lights = vec.Of(scene.Camera.Ambient), s.lights[:0]
	halfCosine := func(degrees float32) float32 { return float32(math.Cos(float64(min(degrees, 360)) * math.Pi / 360)) }
	for _, l := range scene.Lights {
		s.lights = append(s.lights, light{
			l.Type, vec.Of(l.Position), vec.Of(l.Direction), vec.Of(l.Color).Scale(l.Intensity), l.Range,
			halfCosine(l.SpotAngle), halfCosine(l.SpotInnerAngle),
		})
	}
}

func (s *surface) setItem(item *render.Item, color mgl32.Vec4) {
	s.material, s.emissive, s.texels = item.Material, item.Emissive, image.Rectangle{}
	s.material.Color = color
	s.material.Transparent = s.material.Transparent || color[3] < 1
	if s.material.Texture != nil {
		s.texels = s.material.Texture.Bounds()
	}
	s.varies = s.material.Lit || !s.texels.Empty()
	s.even = color.Vec3().Mul(1 + s.emissive).Vec4(color[3])
}

func (s *surface) setFace(front bool) {
	if !s.material.Lit {
		return
	}
	v := &s.vertices
	s.flat, _ = v[1].world.Sub(v[0].world).Cross(v[2].world.Sub(v[0].world)).Unit()
	if s.mirrored {
		s.flat = s.flat.Scale(-1)
	}
	if s.side = 1; !front {
		s.side = -1
	}
}

// shade returns the colour where the second and third vertices have the given
// shares.
func (s *surface) shade(second, third float32) mgl32.Vec4 {
	v0, v1, v2, first := s.vertices[0], s.vertices[1], s.vertices[2], 1-second-third
	color := s.material.Color
	if !s.texels.Empty() {
		color = tint(color, s.texel(v0.uv.Mul(first).Add(v1.uv.Mul(second)).Add(v2.uv.Mul(third))))
	}
	brightness := vec.Splat(1)
	if s.material.Lit {
		mix := func(a, b, c vec.V) vec.V { return a.Scale(first).Add(b.Scale(second)).Add(c.Scale(third)) }
		normal, length := mix(v0.normal, v1.normal, v2.normal).Unit()
		if length == 0 {
			normal = s.flat
		}
		brightness = s.light(mix(v0.world, v1.world, v2.world), normal.Scale(s.side))
	}
	brightness = brightness.Add(vec.Splat(s.emissive))
	return mgl32.Vec4{color[0] * brightness.X, color[1] * brightness.Y, color[2] * brightness.Z, color[3]}
}

// light sums what reaches a point. A light with a position fades as
// (1 - distance/range)².
func (s *surface) light(at, normal vec.V) vec.V {
	sum := s.ambient
	for i := range s.lights {
		l := &s.lights[i]
		along, strength := l.direction, float32(1)
		if l.kind != render.Directional {
			offset := at.Sub(l.position)
			if offset.Dot(offset) >= l.reach*l.reach {
				continue
			}
			var distance float32
			along, distance = offset.Unit()
			strength = (1 - distance/l.reach) * (1 - distance/l.reach)
		}
		if l.kind == render.Spot {
			strength *= scalar.UpTo((along.Dot(l.direction)-l.outer)/max(l.inner-l.outer, 1e-6), 1)
		}
		sum = sum.Add(l.color.Scale(strength * scalar.UpTo(-along.Dot(normal), 1)))
	}
	return sum
}

// texel returns the nearest pixel of the texture, which repeats.
func (s *surface) texel(uv mgl32.Vec2) mgl32.Vec4 {
	x, y := s.texels.Min.X+wrap(uv[0], s.texels.Dx()), s.texels.Min.Y+wrap(uv[1], s.texels.Dy())
	var c color.RGBA64
	if quick, ok := s.material.Texture.(image.RGBA64Image); ok {
		c = quick.RGBA64At(x, y) // unlike At, this does not allocate
	} else {
		c = color.RGBA64Model.Convert(s.material.Texture.At(x, y)).(color.RGBA64)
	}
	k := 1 / float32(max(c.A, 1))
	return mgl32.Vec4{float32(c.R) * k, float32(c.G) * k, float32(c.B) * k, float32(c.A) / 0xffff}
}

// wrap lets rounding stray a little past 0 and 1 without showing the far side.
func wrap(t float32, size int) int {
	if t < -1e-4 || t > 1+1e-4 {
		t -= float32(math.Floor(float64(t)))
	}
	return min(int(scalar.UpTo(t, 1)*float32(size)), size-1)
}

func tint(a, b mgl32.Vec4) mgl32.Vec4 {
	return mgl32.Vec4{a[0] * b[0], a[1] * b[1], a[2] * b[2], a[3] * b[3]}
}
