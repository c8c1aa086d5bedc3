package grid

// Within calls found for each point at most radius from at, in the order of
// t.Points, until it returns false. The position must be finite, and the radius
// zero or more.
func (t *Tree) Within(at [3]float32, radius float32, found func(place uint32, distance float32) bool) {
	if len(t.nodes) == 0 {
		return
	}
	var s rangeSearch
	s.tree, s.found, s.radius = t, found, radius
	s.x, s.y, s.z = float64(at[0]), float64(at[1]), float64(at[2])
	s.reach = reach(radius)
	s.limit = square(s.reach)
	if s.node(&t.nodes[0]) {
		s.flush()
	}
}

// batch is the number of points that a rangeSearch holds back. It is a power of
// two, and more than maxScan.
const batch = 64

// A rangeSearch is one call of Within. Its methods return false once the caller
// has had enough.
type rangeSearch struct {
	tree         *Tree
	found        func(place uint32, distance float32) bool
	x, y, z      float64
	radius       float32
	reach, limit float64 // a little over radius, and the square of that

	// Points within reach wait here, so that scan need not branch on each.
	waiting int
	places  [batch]uint32
}

func (s *rangeSearch) node(n *node) bool {
	if n.bounds.gap(0, s.x)+n.bounds.gap(1, s.y)+n.bounds.gap(2, s.z) > s.limit {
		return true
	}
	x, y, z := &n.layout[0], &n.layout[1], &n.layout[2]
	x0, x1 := x.cell(s.x-s.reach), x.cell(s.x+s.reach)+1
	y0, y1 := y.cell(s.y-s.reach), y.cell(s.y+s.reach)+1
	z0, z1 := z.cell(s.z-s.reach), z.cell(s.z+s.reach)+1
	starts := s.tree.starts
	for k := z0; k < z1; k++ {
		for j := y0; j < y1; j++ {
			row := n.first + (k*y.cells+j)*x.cells
			if from, to := starts[row+x0], starts[row+x1]; n.flat || to-from <= maxScan {
				if !s.scan(from, to) {
					return false
				}
			} else if !s.cells(row+x0, row+x1) {
				return false
			}
		}
	}
	return true
}

// cells searches the cells of a row from lo up to hi, which may be crowded.
func (s *rangeSearch) cells(lo, hi int) bool {
	t := s.tree
	switch from, to := t.starts[lo], t.starts[hi]; {
	case to-from <= maxScan:
		return s.scan(from, to)
	case hi-lo == 1:
		return s.node(&t.nodes[t.nested[lo]])
	}
	mid := lo + (hi-lo)/2
	return s.cells(lo, mid) && s.cells(mid, hi)
}

// scan tests the points from one place up to another.
func (s *rangeSearch) scan(from, to uint32) bool {
	for from < to {
		end := min(to, from+maxScan)
		if s.waiting+int(end-from) > batch && !s.flush() {
			return false
		}
		x, y, z, limit, waiting := s.x, s.y, s.z, s.limit, s.waiting
		points := s.tree.Points[from:end]
		for i := range points {
			s.places[waiting&(batch-1)] = from + uint32(i)
			near := 0
			if points[i].squaredDistance(x, y, z) <= limit {
				near = 1
			}
			waiting += near
		}
		s.waiting, from = waiting, end
	}
	return true
}

// flush reports the waiting points.
func (s *rangeSearch) flush() bool {
	points := s.tree.Points
	for _, place := range s.places[:s.waiting] {
		if d := distance(points[place].squaredDistance(s.x, s.y, s.z)); d <= s.radius && !s.found(place, d) {
			return false
		}
	}
	s.waiting = 0
	return true
}
