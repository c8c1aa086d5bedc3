package collide

import "github.com/muster/muster/kit/internal/vec"

// A Gap is a plane between two shapes. The second must move by Width against the
// unit Normal to reach it. A negative Width is the shortest way out of an overlap.
// Between corners of boxes that are apart, Width may be less than their distance.
type Gap struct {
	Normal vec.V
	Width  float32
}

// After returns the Width once the second shape has moved.
func (g Gap) After(move vec.V) float32 { return g.Width + g.Normal.Dot(move) }

// Freedom is 1 on each axis that shapes may part along, and 0 on the others.
type Freedom = vec.V

// AllWays is the Freedom of shapes that have no lock.
var AllWays = vec.Splat(1)

// Separate returns the widest Gap from a to b whose Normal is within free. Two
// planes are Far apart, as are shapes that only a move outside free could join.
// At most one of the two may be a Prism, and then the other is no Plane.
func Separate(a, b *Shape, free Freedom) Gap {
	if a.Kind > b.Kind {
		g := Separate(b, a, free)
		g.Normal = g.Normal.Negated()
		return g
	}
	var s gapSearch
	s.Width, s.a, s.b, s.apart, s.free, s.locked = -Far, a, b, b.Center.Sub(a.Center), free, free != AllWays
	switch {
	case b.Kind <= Prism:
	case a.Kind == Plane:
		s.offer(a.Extent, s.apart.Dot(a.Extent)-b.Reach(a.Extent), 0)
	case a.Kind == Prism:
		s.prism()
	case a.Kind == Round:
		s.rounds()
	case b.Kind == Round:
		s.boxAndRound()
	case a.Kind == Box:
		s.alignedBoxes()
	default:
		s.boxes()
	}
	if s.Width == -Far {
		return Gap{axes[1], Far}
	}
	return s.Gap
}

// Touch reports whether a and b touch or overlap.
func Touch(a, b *Shape) bool {
	if a.Kind == Round && b.Kind == Round && a.Extent == (vec.V{}) {
		apart, size := a.Center.Sub(b.Center), a.Radius+b.Radius
		apart = apart.Sub(b.Extent.Scale(along(apart, b.Extent)))
		return apart.Dot(apart) <= size*size
	}
	return Separate(a, b, AllWays).Width <= 0
}

// A gapSearch keeps the widest of the gaps that it is shown, and of equals the first.
type gapSearch struct {
	Gap
	a, b   *Shape
	apart  vec.V // This leads from a's centre to b's.
	free   Freedom
	locked bool
}

// offer considers a gap between shapes whose half sizes along n add up to size.
func (s *gapSearch) offer(n vec.V, width, size float32) {
	if s.locked {
		within, length := n.Mul(s.free).Unit()
		switch {
		case length > 1e-3:
			n, width = within, min(width/length, Far)
		case width > -1e-3*size: // One only rests on the other, and so slides past it.
			width = Far
		default:
			return
		}
	}
	if width > s.Width {
		s.Gap = Gap{n, width}
	}
}

// tryLine considers the better direction of a unit vector, for shapes that are the
// same on either side of their centres.
func (s *gapSearch) tryLine(n vec.V, size float32) {
	apart := s.apart.Dot(n)
	if apart < 0 {
		n, apart = n.Negated(), -apart
	}
	s.offer(n, apart-size, size)
}

func (s *gapSearch) try(n vec.V) { s.tryLine(n, s.a.Reach(n)+s.b.Reach(n)) }

// tryAcross considers the line at right angles to two unit vectors.
func (s *gapSearch) tryAcross(u, v vec.V) {
	if n, length := u.Cross(v).Unit(); length > 1e-3 {
		s.try(n)
	}
}

// tryFaces considers a box's faces, the top and bottom first.
func (s *gapSearch) tryFaces(a *[3]vec.V) {
	s.try(a[1])
	s.try(a[0])
	s.try(a[2])
}

func (s *gapSearch) alignedBoxes() {
	size := s.a.Extent.Add(s.b.Extent)
	s.tryLine(axes[1], size.Y)
	s.tryLine(axes[0], size.X)
	s.tryLine(axes[2], size.Z)
}

func (s *gapSearch) boxes() {
	s.tryFaces(s.a.axes())
	s.tryFaces(s.b.axes())
	for _, u := range s.a.axes() {
		for _, v := range s.b.axes() {
			s.tryAcross(u, v)
		}
	}
}

func (s *gapSearch) rounds() {
	a, b, between := s.a, s.b, s.apart
	if a.Extent != (vec.V{}) || b.Extent != (vec.V{}) {
		pa, pb := nearestOnSegments(a, b)
		between = pb.Sub(pa)
	}
	n, dist := between.Unit()
	size := a.Radius + b.Radius
	if dist <= 1e-5*size { // The cores cross, and n is rounding noise.
		n = across(a.Extent, b.Extent)
	}
	if s.offer(n, dist-size, size); s.locked && s.Width < 0 {
		s.tryFaces(&axes)
	}
}

func (s *gapSearch) boxAndRound() {
	box, round := s.a, s.b
	core := box.toLocal(s.apart)
	if round.Extent != (vec.V{}) {
		core = nearestToBox(core, box.toLocal(round.Extent), box.Extent)
	}
	n, dist := core.Sub(inBox(core, box.Extent)).Unit()
	if dist > 1e-6*(core.Abs().Dot(n.Abs())+round.Extent.Len()) {
		if s.offer(box.toWorld(n), dist-round.Radius, round.Radius); !s.locked || s.Width >= 0 {
			return
		}
	}
	// The way out is through a face, or across the segment and an edge.
	s.tryFaces(box.axes())
	if line, length := round.Extent.Unit(); length > 0 {
		for _, edge := range box.axes() {
			s.tryAcross(line, edge)
		}
	}
}

// prism looks along the Prism, where both shapes are flat figures.
func (s *gapSearch) prism() {
	depth, points := s.a.Extent, s.a.Hull.Points
	tryBothWays := func(v vec.V) {
		if n, length := v.Unit(); length > 0 {
			apart, reach, back := s.apart.Dot(n), s.b.Reach(n), n.Negated()
			s.offer(n, apart-reach-s.a.Reach(n), 0)
			s.offer(back, -apart-reach-s.a.Reach(back), 0)
		}
	}
	for i := range points {
		tryBothWays(s.a.face(i))
	}
	if s.b.Kind != Round {
		for _, edge := range s.b.axes() {
			if n := edge.Cross(depth); n.Dot(n) > 1e-6 {
				tryBothWays(n)
			}
		}
		return
	}
	flat := func(v vec.V) vec.V { return depth.Cross(v).Cross(depth) }
	middle, half := flat(s.apart), flat(s.b.Extent)
	tryBothWays(half.Cross(depth))
	for _, p := range points {
		tryBothWays(flat(middle.Add(half.Scale(along(p.Sub(middle), half))).Sub(p)))
	}
}
