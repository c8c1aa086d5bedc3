package collide

import (
	"slices"

	"github.com/muster/muster/kit/internal/scalar"
	"github.com/muster/muster/kit/internal/vec"
)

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
	var s float32
	if n := a.Extent.Cross(b.Extent); n.Dot(n) > 0 {
		s = scalar.Clamp(d.Cross(b.Extent).Dot(n)/n.Dot(n), -1, 1) // where the two lines pass closest
	} else {
		s = along(d, a.Extent)
	}
	t := along(a.Extent.Scale(s).Sub(d), b.Extent)
	s = along(d.Add(b.Extent.Scale(t)), a.Extent)
	return a.Center.Add(a.Extent.Scale(s)), b.Center.Add(b.Extent.Scale(t))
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

// Meeting returns a point about midway between the surfaces of two shapes that
// face each other along normal, which points from a to b.
func Meeting(a, b *Shape, normal vec.V) vec.V {
	if a.Kind > b.Kind {
		a, b, normal = b, a, normal.Negated()
	}
	if a.Kind == Box && b.Kind == Box {
		ab, bb := a.Bounds(), b.Bounds()
		return ab.Min.Max(bb.Min).Add(ab.Max.Min(bb.Max)).Scale(0.5)
	}
	var p vec.V // This is where b comes nearest, less its radius.
	switch {
	case b.Kind != Round:
		p = b.Center.Sub(b.toWorld(b.Extent.Mul(leaning(b.toLocal(normal)))))
	case b.Extent == vec.V{}:
		p = b.Center
	case a.Kind == Round:
		_, p = nearestOnSegments(a, b)
	case a.Kind >= Oriented:
		p = a.Center.Add(a.toWorld(nearestToBox(a.toLocal(b.Center.Sub(a.Center)), a.toLocal(b.Extent), a.Extent)))
	default:
		p = b.Center.Sub(b.Extent.Scale(lean(normal.Dot(b.Extent) / b.Extent.Len())))
	}
	if b.Kind != Round && a.Kind >= Oriented { // A small box may meet the edge of a large face.
		p = a.Center.Add(a.toWorld(inBox(a.toLocal(p.Sub(a.Center)), a.Extent)))
	}
	p = p.Sub(normal.Scale(b.Radius))
	if depth := a.Reach(normal) - p.Sub(a.Center).Dot(normal); vec.Usable(depth) {
		p = p.Add(normal.Scale(depth / 2))
	}
	return p
}

// lean returns the sign of a cosine, or zero if the angle is nearly a right one.
func lean(cos float32) float32 {
	switch {
	case cos > 1e-4:
		return 1
	case cos < -1e-4:
		return -1
	}
	return 0
}

func leaning(n vec.V) vec.V { return vec.V{X: lean(n.X), Y: lean(n.Y), Z: lean(n.Z)} }
