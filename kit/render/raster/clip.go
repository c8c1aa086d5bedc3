package raster

// A point is a position in clip space and, if it is in view, on the screen.
type point struct {
	clip [4]float64
	// outside has a bit for each side of the view that the point is beyond.
	outside uint8
	x, y    int64   // in 1/subpixels of a pixel
	depth   float64 // as in Canvas.depth
	invW    float64
}

const (
	sides     = 6
	notFinite = 1 << sides
	subpixels = 256
)

// inside is how far p is within one side of the view.
func (p *point) inside(side int) float64 {
	if side&1 == 0 {
		return p.clip[3] + p.clip[side/2]
	}
	return p.clip[3] - p.clip[side/2]
}

func (c *Canvas) project(v *vertex) {
	m, wx, wy, wz := &c.worldToClip, float64(v.world.X), float64(v.world.Y), float64(v.world.Z)
	for i := range v.clip {
		v.clip[i] = m[i]*wx + m[4+i]*wy + m[8+i]*wz + m[12+i]
	}
	v.outside = 0
	for axis, at := range v.clip[:3] {
		if w := v.clip[3]; !(at >= -w && at <= w) || w <= 0 {
			if at < -w {
				v.outside |= 1 << (2 * axis)
			}
			if at > w {
				v.outside |= 2 << (2 * axis)
			}
			if (at+w)*0 != 0 || w == 0 && v.clip[2] == 0 {
				v.outside |= notFinite
			}
		}
	}
	if v.outside == 0 && !c.toScreen(&v.point) {
		v.outside = notFinite
	}
}

// toScreen fills in the rest of p from its clip position. It fails if rounding
// or overflow has left that far out of view.
func (c *Canvas) toScreen(p *point) bool {
	p.invW = 1 / p.clip[3]
	x, y := p.clip[0]*p.invW, p.clip[1]*p.invW
	if p.depth = p.clip[2]; c.perspective {
		p.depth = -p.invW
	}
	width, height := c.Size()
	p.x, p.y = int64((1+x)*float64(width*subpixels/2)+0.5), int64((1-y)*float64(height*subpixels/2)+0.5)
	return x*x+y*y < 8 && p.invW > 0
}

// A corner is a point of a triangle, with the shares in it of the second and
// third vertices.
type corner struct {
	*point
	second, third float64
}

// triangle draws the part of a triangle that is in view.
func (c *Canvas) triangle(v0, v1, v2 *vertex) {
	crossed := v0.outside | v1.outside | v2.outside
	if v0.outside&v1.outside&v2.outside != 0 || crossed&notFinite != 0 {
		return
	}
	c.surface.vertices = [3]*vertex{v0, v1, v2}
	c.surface.mirrored = v0.mirrored && v1.mirrored || v2.mirrored && v0.mirrored != v1.mirrored // Two of the three decide.
	whole := [3]corner{{&v0.point, 0, 0}, {&v1.point, 1, 0}, {&v2.point, 0, 1}}
	if crossed == 0 {
		c.fill(&whole[0], &whole[1], &whole[2])
		return
	}
	polygon := c.clipper.cut(whole[:], crossed)
	for _, k := range polygon {
		if !c.toScreen(k.point) {
			return
		}
	}
	for i := 2; i < len(polygon); i++ {
		c.fill(&polygon[0], &polygon[i-1], &polygon[i])
	}
}

// A clipper is the scratch memory for cutting one triangle.
type clipper struct {
	points      []point
	from, after []corner
}

// cut returns what is left of a polygon within the given sides of the view.
func (c *clipper) cut(polygon []corner, crossed uint8) []corner {
	c.points, c.from = c.points[:0], append(c.from[:0], polygon...)
	for side := range sides {
		if crossed&(1<<side) == 0 {
			continue
		}
		c.after = c.after[:0]
		for i, a := range c.from {
			b := c.from[(i+1)%len(c.from)]
			switch keepA, keepB := a.inside(side) >= 0, b.inside(side) >= 0; {
			case keepA && keepB:
				c.after = append(c.after, a)
			case keepA:
				c.after = append(c.after, a, c.crossing(a, b, side))
			case keepB:
				c.after = append(c.after, c.crossing(b, a, side))
			}
		}
		c.from, c.after = c.after, c.from
	}
	return c.from
}

// crossing always goes from the inner end, so that two triangles which share an
// edge cut it at the same point.
func (c *clipper) crossing(in, out corner, side int) corner {
	t := in.inside(side) / (in.inside(side) - out.inside(side))
	mix := func(a, b float64) float64 { return a + t*(b-a) }
	var p point
	for i := range p.clip {
		p.clip[i] = mix(in.clip[i], out.clip[i])
	}
	c.points = append(c.points, p)
	return corner{&c.points[len(c.points)-1], mix(in.second, out.second), mix(in.third, out.third)}
}
