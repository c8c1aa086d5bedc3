package collide

import (
	"slices"

	"github.com/muster/muster/kit/internal/scalar"
	"github.com/muster/muster/kit/internal/vec"
)

// An Overlap says how two shapes meet: moving the second by Depth along the
// unit Normal parts them. Point is about midway between the two surfaces.
type Overlap struct {
	Normal, Point vec.V
	Depth         float32
}

// Touch reports whether a and b touch or overlap. Two planes never do.
func Touch(a, b *Shape) (Overlap, bool) {
	switch {
	case a.Kind > b.Kind:
		o, ok := Touch(b, a)
		o.Normal = vec.V{}.Sub(o.Normal) // not Scale(-1), which would give -0
		return o, ok
	case b.Kind == Plane:
		return Overlap{}, false
	case a.Kind == Plane:
		return planeSolid(a, b)
	case a.Kind == Round:
		return roundRound(a, b)
	case b.Kind == Box:
		return boxBox(a, b)
	}
	return boxRound(a, b)
}

func sign(s float32) float32 {
	switch {
	case s > 0:
		return 1
	case s < 0:
		return -1
	}
	return 0
}

func planeSolid(plane, s *Shape) (Overlap, bool) {
	n := plane.Extent
	var reach vec.V // from the centre of s to its lowest point
	if s.Kind == Box {
		reach = s.Extent.Mul(vec.V{X: sign(n.X), Y: sign(n.Y), Z: sign(n.Z)})
	} else {
		reach = s.Extent.Scale(sign(n.Dot(s.Extent))).Add(n.Scale(s.Radius))
	}
	lowest := s.Center.Sub(reach)
	depth := plane.Center.Sub(lowest).Dot(n)
	return Overlap{n, lowest.Add(n.Scale(depth / 2)), depth}, depth >= 0
}

// exit keeps the shortest of the ways out that it is shown.
type exit struct {
	normal vec.V
	depth  float32
}

// try considers the unit axis n, along which the shapes' half widths add up to
// width and their centres differ by d.
func (e *exit) try(n, d vec.V, width float32) {
	apart := d.Dot(n)
	if depth := width - vec.Abs(apart); depth < e.depth {
		if apart < 0 {
			n = vec.V{}.Sub(n)
		}
		*e = exit{n, depth}
	}
}

// boxExit returns the shortest way to move the point d out of the box ±half,
// preferring the vertical one.
func boxExit(d, half vec.V) exit {
	e := exit{depth: 4 * vec.Limit}
	e.try(axes[1], d, half.Y)
	e.try(axes[0], d, half.X)
	e.try(axes[2], d, half.Z)
	return e
}

func boxBox(a, b *Shape) (Overlap, bool) {
	e := boxExit(b.Center.Sub(a.Center), a.Extent.Add(b.Extent))
	ab, bb := a.Bounds(), b.Bounds()
	return Overlap{e.normal, ab.Min.Max(bb.Min).Add(ab.Max.Min(bb.Max)).Scale(0.5), e.depth}, e.depth >= 0
}

func roundRound(a, b *Shape) (Overlap, bool) {
	pa, pb := a.Center, b.Center
	if a.Extent != (vec.V{}) || b.Extent != (vec.V{}) {
		pa, pb = nearestOnSegments(a, b)
	}
	d, reach := pb.Sub(pa), a.Radius+b.Radius
	if d.Dot(d) > reach*reach {
		return Overlap{}, false
	}
	n, dist := d.Unit()
	if dist <= 1e-5*reach { // the cores cross, and d is rounding noise
		n = across(a.Extent, b.Extent)
	}
	depth := max(reach-dist, 0)
	return Overlap{n, pa.Add(n.Scale(a.Radius - depth/2)), depth}, true
}

// across returns a unit vector at right angles to both u and v.
func across(u, v vec.V) vec.V {
	if n, l := u.Cross(v).Unit(); l > 1e-5*u.Len()*v.Len() {
		return n
	}
	if v.Dot(v) > u.Dot(u) {
		u = v
	}
	for _, axis := range axes {
		if n, l := u.Cross(axis).Unit(); l > 0 {
			return n
		}
	}
	return axes[0]
}

// nearestOnSegments returns the nearest points of two Round shapes' cores.
func nearestOnSegments(a, b *Shape) (pa, pb vec.V) {
	d := b.Center.Sub(a.Center)
	s := along(d, a.Extent)
	if n := a.Extent.Cross(b.Extent); n.Dot(n) > 0 {
		s = scalar.Clamp(d.Cross(b.Extent).Dot(n)/n.Dot(n), -1, 1) // where the two lines pass closest
	}
	t := along(a.Extent.Scale(s).Sub(d), b.Extent)
	s = along(d.Add(b.Extent.Scale(t)), a.Extent)
	return a.Center.Add(a.Extent.Scale(s)), b.Center.Add(b.Extent.Scale(t))
}

func boxRound(box, r *Shape) (Overlap, bool) {
	d, half := r.Center.Sub(box.Center), box.Extent
	core := d
	if r.Extent != (vec.V{}) {
		core = nearestToBox(d, r.Extent, half)
	}
	onBox := inBox(core, half)
	n, dist := core.Sub(onBox).Unit()
	if dist > r.Radius {
		return Overlap{}, false
	}
	if dist > 1e-6*(core.Len()+r.Extent.Len()) {
		depth := r.Radius - dist
		return Overlap{n, box.Center.Add(onBox).Sub(n.Scale(depth / 2)), depth}, true
	}
	// The core is inside the box: separate along a face, or across the
	// segment and an edge.
	e := boxExit(d, half.Add(r.Extent.Abs()))
	for _, axis := range axes {
		if n, l := r.Extent.Cross(axis).Unit(); l > 0 {
			e.try(n, d, n.Abs().Dot(half))
		}
	}
	return Overlap{e.normal, box.Center.Add(onBox), max(e.depth+r.Radius, 0)}, true
}

// nearestToBox returns the point of the segment mid±ext nearest the box ±half.
// The slope of the squared distance along the segment only rises, and is
// linear between the places where the segment crosses the plane of a face.
func nearestToBox(mid, ext, half vec.V) vec.V {
	at := func(t float32) vec.V { return mid.Add(ext.Scale(t)) }
	slope := func(t float32) float32 { p := at(t); return p.Sub(inBox(p, half)).Dot(ext) }
	stops := append(make([]float32, 0, 7), 1)
	for _, axis := range axes {
		if e := ext.Dot(axis); e != 0 {
			m, h := mid.Dot(axis), half.Dot(axis)
			stops = append(stops, scalar.Clamp((h-m)/e, -1, 1), scalar.Clamp((-h-m)/e, -1, 1))
		}
	}
	slices.Sort(stops)
	from, before := float32(-1), slope(-1)
	if before >= 0 {
		return at(from)
	}
	for _, to := range stops {
		after := slope(to)
		if after >= 0 {
			return at(from + (to-from)*before/(before-after))
		}
		from, before = to, after
	}
	return at(1)
}
