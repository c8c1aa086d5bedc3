package ebitenrender

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/render"
)

// shade colours the corners, or reports false for a back that is not drawn.
func (b *Backend) shade(s *surface, v *[3]vertex) bool {
	toEye := mgl32.Vec3{0, 0, 1}
	if b.scene.Camera.Projection == render.Perspective {
		toEye = v[0].seen.Mul(-1)
	}
	anticlockwise := v[1].seen.Sub(v[0].seen).Cross(v[2].seen.Sub(v[0].seen)).Dot(toEye) > 0
	mirrored := v[0].mirrored // Two corners of the three decide.
	if v[1].mirrored == v[2].mirrored {
		mirrored = v[1].mirrored
	}
	front := anticlockwise != mirrored
	if !front && !s.DoubleSided {
		return false
	}
	var flat mgl32.Vec3 // on the side that is seen
	if s.Lit {
		flat = unit(v[1].world.Sub(v[0].world).Cross(v[2].world.Sub(v[0].world)))
		if !anticlockwise {
			flat = flat.Mul(-1)
		}
	}
	for i := range v {
		light := mgl32.Vec3{1, 1, 1}
		if s.Lit {
			normal := v[i].normal
			if normal == (mgl32.Vec3{}) {
				normal = flat
			} else if !front {
				normal = normal.Mul(-1)
			}
			light = lightAt(b.scene, v[i].world, normal)
		}
		for c := range 3 {
			v[i].color[c] = s.Color[c] * (light[c] + s.emissive)
			if s.Texture == nil { // a texture may darken it again
				v[i].color[c] = saturate(v[i].color[c])
			}
		}
	}
	return true
}

// lightAt returns the diffuse light on a point of a surface.
func lightAt(scene *render.Scene, point, normal mgl32.Vec3) mgl32.Vec3 {
	total := scene.Camera.Ambient
	for i := range scene.Lights {
		l := &scene.Lights[i]
		ray, strength := l.Direction, l.Intensity
		if l.Type != render.Directional {
			ray = point.Sub(l.Position)
			left := 1 - ray.Len()/l.Range
			if left <= 0 {
				continue
			}
			ray, strength = unit(ray), strength*left*left
		}
		if l.Type == render.Spot {
			edge, core := coneCosine(l.SpotAngle), coneCosine(l.SpotInnerAngle)
			strength *= saturate((ray.Dot(l.Direction) - edge) / max(core-edge, 1e-6))
		}
		total = total.Add(l.Color.Mul(strength * saturate(-ray.Dot(normal))))
	}
	return total
}

// coneCosine is the cosine of the angle between a cone's axis and its side.
func coneCosine(width float32) float32 {
	return float32(math.Cos(float64(mgl32.DegToRad(min(width, 360) / 2))))
}

// unit is Normalize, except that zero stays zero.
func unit(v mgl32.Vec3) mgl32.Vec3 {
	if length := v.Len(); length > 0 {
		return v.Mul(1 / length)
	}
	return mgl32.Vec3{}
}

// saturate limits v to 0 to 1, and takes a NaN to 0.
func saturate(v float32) float32 {
	if v > 0 {
		return min(v, 1)
	}
	return 0
}
