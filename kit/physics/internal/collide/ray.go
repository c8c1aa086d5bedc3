package collide

import "github.com/muster/muster/kit/internal/vec"

// A Ray runs from Origin along the unit vector Dir for Length.
type Ray struct {
	Origin, Dir vec.V
	Length      float32
	// Girth is half the size of a box that travels along the ray. Only a Tree heeds it.
	Girth vec.V
}

// Cast returns how far along r it enters s, and the surface normal there. A
// ray that starts inside s does not hit it.
func (r *Ray) Cast(s *Shape) (dist float32, normal vec.V, ok bool) {
	switch s.Kind {
	case Plane:
		height, fall := r.Origin.Sub(s.Center).Dot(s.Extent), -r.Dir.Dot(s.Extent)
		dist, normal, ok = height/fall, s.Extent, fall > 0
	case Box:
		b := s.Bounds()
		dist, normal, ok = r.enter(&b)
	case Oriented:
		turned := Ray{Origin: s.toLocal(r.Origin.Sub(s.Center)), Dir: s.toLocal(r.Dir), Length: r.Length}
		dist, normal, ok = turned.enter(&Bounds{s.Extent.Negated(), s.Extent})
		normal = s.toWorld(normal)
	case Prism:
		dist, normal, ok = r.enterPrism(s)
	case Round:
		dist, normal, ok = r.enterRound(s)
	}
	return dist, normal, ok && dist >= 0 && dist <= r.Length
}

// enter returns where r's line enters b, which is negative if r starts inside,
// and whether any of r is in b.
func (r *Ray) enter(b *Bounds) (in float32, normal vec.V, ok bool) {
	in, out := float32(-1), r.Length
	lows, highs, dirs := b.Min.Sub(r.Origin).Vec3(), b.Max.Sub(r.Origin).Vec3(), r.Dir.Vec3()
	for i, d := range dirs {
		if d == 0 {
			if lows[i] > 0 || highs[i] < 0 {
				return 0, vec.V{}, false
			}
			continue
		}
		near, far, face := lows[i]/d, highs[i]/d, vec.V{}.Sub(axes[i])
		if d < 0 {
			near, far, face = far, near, axes[i]
		}
		if near > in {
			in, normal = near, face
		}
		out = min(out, far)
	}
	return in, normal, in <= out && out >= 0
}

// enterPrism is enter for a Prism.
func (r *Ray) enterPrism(s *Shape) (in float32, normal vec.V, ok bool) {
	in, out := float32(-1), r.Length
	from := r.Origin.Sub(s.Center)
	for i, p := range s.Hull.Points {
		face := s.face(i)
		switch height, fall := from.Sub(p).Dot(face), -r.Dir.Dot(face); {
		case fall < 0:
			out = min(out, height/fall)
		case fall == 0 && height > 0:
			return 0, vec.V{}, false
		case fall > 0 && height/fall > in:
			in, normal = height/fall, face
		}
	}
	return in, normal, in <= out && out >= 0
}

// enterBall returns the t at which from+t·dir comes within radius of the
// origin. Going by the nearest approach keeps it accurate from far away.
func enterBall(from, dir vec.V, radius float32) (float32, bool) {
	speed := dir.Dot(dir)
	if speed < 1e-12 {
		return 0, false
	}
	t := -from.Dot(dir) / speed
	nearest := from.Add(dir.Scale(t))
	room := radius*radius - nearest.Dot(nearest)
	if room < 0 {
		return 0, false
	}
	return t - vec.Sqrt(room/speed), true
}

// enterRound finds where r's line first meets the side or one of the ends.
func (r *Ray) enterRound(s *Shape) (dist float32, normal vec.V, ok bool) {
	from := r.Origin.Sub(s.Center)
	dist, ok = enterBall(from.Sub(s.Extent), r.Dir, s.Radius)
	if axis, half := s.Extent.Unit(); half > 0 {
		if t, hit := enterBall(from.Add(s.Extent), r.Dir, s.Radius); hit && (!ok || t < dist) {
			dist, ok = t, true
		}
		flat := func(v vec.V) vec.V { return v.Sub(axis.Scale(v.Dot(axis))) }
		t, hit := enterBall(flat(from), flat(r.Dir), s.Radius)
		if hit && (!ok || t < dist) && vec.Abs(from.Add(r.Dir.Scale(t)).Dot(axis)) <= half {
			dist, ok = t, true
		}
	}
	p := from.Add(r.Dir.Scale(dist))
	normal, l := p.Sub(s.Extent.Scale(along(p, s.Extent))).Unit()
	if l == 0 {
		normal = vec.V{}.Sub(r.Dir)
	}
	return dist, normal, ok
}
