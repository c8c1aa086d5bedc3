package grid

import "math"

// Nearest fills best with the lowest ranks among the points that are at most
// radius from at and pass keep, in rising order, and returns how many it found.
// The position must be finite, and the radius zero or more. A nil keep passes
// every point.
func (t *Tree) Nearest(best []Rank, at [3]float32, radius float32, keep func(place uint32) bool) int {
	if len(t.nodes) == 0 || len(best) == 0 {
		return 0
	}
	s := nearestSearch{tree: t, keep: keep, at: widen(at), limit: square(reach(radius))}
	s.best = shortlist{ranks: best, cutoff: rankOf(radius, math.MaxUint32)}
	s.node(&t.nodes[0])
	return s.best.finish()
}

// A nearestSearch is one call of Nearest. It works outwards through each grid's
// layers, a layer's rows and a row's cells, until they are too far to matter.
type nearestSearch struct {
	tree  *Tree
	keep  func(place uint32) bool
	at    [3]float64
	best  shortlist
	limit float64 // a squared distance beyond which no point can join best
}

// A ruler measures from the position sought to a grid's cells, along one axis.
type ruler struct {
	home          int     // the cell nearest the position
	offset, width float64 // the position in cells, and a cell's width
	least         float64 // the squared distance to the grid's bounds
}

func (r *ruler) set(n *node, axis int, v float64) {
	a := &n.layout[axis]
	r.home, r.offset, r.width, r.least = a.cell(v), a.offset(v), a.width, n.bounds.gap(axis, v)
}

// gap returns a squared distance that no point in a cell is nearer than.
func (r *ruler) gap(cell int) float64 {
	const slack = 1e-5 // in cells, for the rounding of offsets
	cells := 0.0
	if cell > r.home {
		cells = float64(cell) - r.offset - slack
	} else if cell < r.home {
		cells = r.offset - float64(cell+1) - slack
	}
	if gap := square(cells * r.width); cells > 0 && gap > r.least {
		return gap
	}
	return r.least
}

// A walk visits the cells of an axis outwards from one, on each side in turn.
type walk struct {
	cell         int
	below, above int // the next on each side
	cells        int
}

func newWalk(home, cells int) walk { return walk{-1, home - 1, home, cells} }

// next moves to another cell, and reports whether there was one.
func (w *walk) next() bool {
	if w.above < w.cells && (w.below < 0 || w.cell != w.above-1) {
		w.cell = w.above
		w.above++
		return true
	}
	w.cell = w.below
	w.below--
	return w.cell >= 0
}

// endSide leaves out the cells beyond the present one.
func (w *walk) endSide() {
	if w.cell == w.above-1 {
		w.above = w.cells
	} else {
		w.below = -1
	}
}

func (s *nearestSearch) node(n *node) {
	var x, y, z ruler
	x.set(n, 0, s.at[0])
	y.set(n, 1, s.at[1])
	z.set(n, 2, s.at[2])
	if x.least+y.least+z.least > s.limit {
		return
	}
	if n.coincident {
		s.scanCoincident(s.tree.starts[n.first], s.tree.starts[n.first+1])
		return
	}
	for layers := newWalk(z.home, n.layout[2].cells); layers.next(); {
		zGap := z.gap(layers.cell)
		if zGap+y.least+x.least > s.limit {
			layers.endSide()
			continue
		}
		for rows := newWalk(y.home, n.layout[1].cells); rows.next(); {
			gap := zGap + y.gap(rows.cell)
			if gap+x.least > s.limit {
				rows.endSide()
				continue
			}
			// Only the cells under this row's chord of the sphere can matter.
			half := math.Sqrt(s.limit - gap)
			lo, hi := n.layout[0].cell(s.at[0]-half), n.layout[0].cell(s.at[0]+half)+1
			s.cells(&x, n.row(rows.cell, layers.cell), lo, hi, gap)
		}
	}
}

// cells searches a row from cell lo up to hi, the nearer half first. The row
// begins at first in Tree.starts, and gap is the squared distance to it.
func (s *nearestSearch) cells(x *ruler, first, lo, hi int, gap float64) {
	const worthHalving = 16 // points
	t := s.tree
	from, to := t.starts[first+lo], t.starts[first+hi]
	switch {
	case hi-lo == 1 && to-from > maxScan:
		s.node(&t.nodes[t.nested[first+lo]])
	case hi-lo == 1 || to-from <= worthHalving:
		s.scan(from, to)
	default:
		if mid := lo + (hi-lo)/2; x.home < mid {
			s.cells(x, first, lo, mid, gap)
			if gap+x.gap(mid) <= s.limit {
				s.cells(x, first, mid, hi, gap)
			}
		} else {
			s.cells(x, first, mid, hi, gap)
			if gap+x.gap(mid-1) <= s.limit {
				s.cells(x, first, lo, mid, gap)
			}
		}
	}
}

// scan tests the points from one place up to another.
func (s *nearestSearch) scan(from, to uint32) {
	points := s.tree.Points[from:to]
	for i := range points {
		if squared := points[i].squaredDistance(s.at[0], s.at[1], s.at[2]); squared <= s.limit {
			s.offer(from+uint32(i), rankOf(distance(squared), points[i].ID))
		}
	}
}

// scanCoincident is scan for points at one position. Their ranks rise, so it
// stops at the first that is too high.
func (s *nearestSearch) scanCoincident(from, to uint32) {
	points := s.tree.Points
	d := distance(points[from].squaredDistance(s.at[0], s.at[1], s.at[2]))
	for from < to && s.offer(from, rankOf(d, points[from].ID)) {
		from++
	}
}

// offer reports whether a point's rank is low enough, and if so lists the point
// unless keep refuses it.
func (s *nearestSearch) offer(place uint32, r Rank) bool {
	if r >= s.best.cutoff {
		return false
	}
	if s.keep == nil || s.keep(place) {
		s.best.add(r)
		s.limit = square(reach(s.best.cutoff.Distance()))
	}
	return true
}
