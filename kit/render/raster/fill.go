package raster

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/internal/scalar"
)

// An edge gives twice the signed area between itself and a pixel's centre.
type edge struct {
	value, stepX, stepY int64
	// least is the value from which a pixel is covered. It is 0 on top and left
	// edges and 1 on others, so that a shared edge is drawn exactly once.
	least int64
}

// newEdge starts at the centre of pixel (x, y).
func newEdge(a, b *point, x, y int64) edge {
	dx, dy := b.x-a.x, b.y-a.y
	e := edge{value: dx*(y*subpixels+subpixels/2-a.y) - dy*(x*subpixels+subpixels/2-a.x), stepX: -dy * subpixels, stepY: dx * subpixels}
	if dy > 0 || dy == 0 && dx < 0 {
		e.least = 1
	}
	return e
}

// span returns the first and last pixel whose centres are between the ends of
// a triangle, along one axis.
func span(a, b, c int64, size int) (first, last int64) {
	const shift = 8 // dividing by subpixels, and rounding down
	return max((min(a, b, c)+subpixels/2-1)>>shift, 0), min((max(a, b, c)-subpixels/2)>>shift, int64(size-1))
}

// fill draws a triangle that is on the screen.
func (c *Canvas) fill(k0, k1, k2 *corner) {
	s := &c.surface
	// With y downwards, an anticlockwise triangle has a negative area.
	area := (k1.x-k0.x)*(k2.y-k0.y) - (k1.y-k0.y)*(k2.x-k0.x)
	front := area < 0 != s.mirrored
	if area == 0 || !front && !s.material.DoubleSided {
		return
	}
	width, height := c.Size()
	left, right := span(k0.x, k1.x, k2.x, width)
	top, bottom := span(k0.y, k1.y, k2.y, height)
	if left > right || top > bottom {
		return
	}
	if area < 0 {
		k1, k2, area = k2, k1, -area
	}
	e0, e1, e2 := newEdge(k1.point, k2.point, left, top), newEdge(k2.point, k0.point, left, top), newEdge(k0.point, k1.point, left, top)
	perArea := 1 / float64(area)
	tested := !s.material.NoDepthTest
	s.setFace(front)

	for y := top; y <= bottom; y++ {
		a0, a1, a2 := e0.value, e1.value, e2.value
		e0.value, e1.value, e2.value = a0+e0.stepY, a1+e1.stepY, a2+e2.stepY
		for x := left; x <= right; x, a0, a1, a2 = x+1, a0+e0.stepX, a1+e1.stepX, a2+e2.stepX {
			if (a0-e0.least)|(a1-e1.least)|(a2-e2.least) < 0 {
				continue
			}
			pixel := int(y)*width + int(x)
			depth := float32(k0.depth + (float64(a1)*(k1.depth-k0.depth)+float64(a2)*(k2.depth-k0.depth))*perArea)
			if tested && depth > c.depth[pixel] {
				continue
			}
			color := s.even
			if s.varies {
				w0, w1, w2 := float64(a0)*k0.invW, float64(a1)*k1.invW, float64(a2)*k2.invW
				k := 1 / (w0 + w1 + w2)
				color = s.shade(float32((w0*k0.second+w1*k1.second+w2*k2.second)*k), float32((w0*k0.third+w1*k1.third+w2*k2.third)*k))
			}
			out := (*[4]byte)(c.image.Pix[4*pixel:])
			if s.material.Transparent {
				blend(out, color)
				continue
			}
			*out = [4]byte{toByte(color[0]), toByte(color[1]), toByte(color[2]), 255}
			if tested {
				c.depth[pixel] = depth
			}
		}
	}
}

func blend(out *[4]byte, color mgl32.Vec4) {
	alpha := scalar.UpTo(color[3], 1)
	for i := range 3 {
		out[i] = byte(scalar.UpTo(color[i], 1)*alpha*255 + float32(out[i])*(1-alpha) + 0.5)
	}
}

func toByte(v float32) byte { return byte(scalar.UpTo(v, 1)*255 + 0.5) }
