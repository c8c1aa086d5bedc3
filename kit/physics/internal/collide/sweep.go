package collide

import "github.com/muster/muster/kit/internal/vec"

// A Sweep asks whether the shape B, moving in a straight line, sinks into A by
// more than Slop. What only grazes A passes, which is why a shape slides over the
// seam between two that are flush.
type Sweep struct {
	A, B *Shape
	Free Freedom
	Slop float32
}

// An Impact is where a Sweep ends.
type Impact struct {
	// Gap is the plane that is met, as it stands before the move.
	Gap
	// Time is the share of the move after which B has sunk by Slop.
	Time float32
}

// Run moves B, whose Gap from A is start. Each round goes up to the plane between
// the two, which can never pass a surface, and finds the next plane from there.
func (s *Sweep) Run(start Gap, move vec.V) (Impact, bool) {
	g, time := start, float32(0)
	for round := 0; ; round++ {
		closing, room := -g.Normal.Dot(move), g.Width+s.Slop
		if !(closing > 0 && closing*(1-time) > room) {
			return Impact{}, false
		}
		if room <= s.Slop/8 || round == 24 {
			return Impact{Gap{g.Normal, g.Width + closing*time}, time}, true
		}
		time += room / closing
		moved := s.B.Moved(move.Scale(time))
		g = Separate(s.A, moved, s.Free)
	}
}

// Blocks reports whether B would really be stopped by the plane of its Gap g. That
// is not so where the two meet only edge to edge.
func (s *Sweep) Blocks(g Gap) bool {
	if s.A.Kind == Plane || s.A.Kind == Round || s.B.Kind == Round {
		return g.Width < Far
	}
	pressed := s.B.Moved(g.Normal.Scale(-g.Width - 4*s.Slop))
	return g.Width < Far && Separate(s.A, pressed, s.Free).Width < -1.5*s.Slop
}

// Clearance returns how far b must move along the unit vector n to be past a.
func Clearance(a, b *Shape, n vec.V) float32 {
	return min(a.Reach(n)+b.Reach(n.Negated())-b.Center.Sub(a.Center).Dot(n), Far)
}
