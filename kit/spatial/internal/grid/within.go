package grid

// BatchSize is the most points in a Batch. It is a power of two.
const BatchSize = 32

// A Batch holds points that Within has found.
type Batch struct {
	places  [BatchSize]uint32
	squared [BatchSize]float64
}

// At returns the i'th point's place in Tree.Points, and its distance.
func (b *Batch) At(i int) (place uint32, dist float32) {
	return b.places[i&(BatchSize-1)], distance(b.squared[i&(BatchSize-1)])
}

// Within finds each point at most radius from at, in the order of t.Points. It
// puts a few at a time in batch and calls found with their number, until that
// returns false. The position must be finite, and the radius zero or more.
func (t *Tree) Within(at [3]float32, radius float32, batch *Batch, found func(n int) bool) {
	if len(t.nodes) == 0 {
		return
	}
	s := rangeSearch{tree: t, batch: batch, found: found, reach: reach(radius), limit: squaredLimit(radius)}
	s.x, s.y, s.z = float64(at[0]), float64(at[1]), float64(at[2])
	if s.node(&t.nodes[0]) && s.waiting > 0 {
		found(s.waiting)
	}
}

// A rangeSearch is one call of Within. Its methods return false once the caller
// has had enough.
type rangeSearch struct {
	tree    *Tree
	x, y, z float64
	reach   float64 // a little over the radius
	limit   float64 // the highest squared distance that is in the radius

	batch   *Batch
	waiting int // points in batch
	found   func(n int) bool

	// A search of up to maxPreloaded rows first reads the ends of each, so that
	// their cache misses overlap. This sum only keeps the compiler from dropping
	// the reads.
	preloaded uint32
}

const maxPreloaded = 32

func (s *rangeSearch) node(n *node) bool {
	if n.bounds.gap(0, s.x)+n.bounds.gap(1, s.y)+n.bounds.gap(2, s.z) > s.limit {
		return true
	}
	x, y, z := &n.layout[0], &n.layout[1], &n.layout[2]
	x0, x1 := x.cell(s.x-s.reach), x.cell(s.x+s.reach)+1
	y0, y1 := y.cell(s.y-s.reach), y.cell(s.y+s.reach)+1
	z0, z1 := z.cell(s.z-s.reach), z.cell(s.z+s.reach)+1
	starts := s.tree.starts
	if rows := (y1 - y0) * (z1 - z0); rows > 3 && rows <= maxPreloaded {
		points := s.tree.Points
		for k := z0; k < z1; k++ {
			for j := y0; j < y1; j++ {
				row := n.row(j, k)
				if from, to := int(starts[row+x0]), int(starts[row+x1]); from < to {
					s.preloaded += points[from].ID + points[to-1].ID
				}
			}
		}
	}
	for k := z0; k < z1; k++ {
		for j := y0; j < y1; j++ {
			row := n.row(j, k)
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

// scan tests the points from one place up to another. It writes each to the
// batch and counts only those in range, which spares a branch that the
// processor could not predict.
func (s *rangeSearch) scan(from, to uint32) bool {
	for from < to {
		if s.waiting > BatchSize/2 {
			if !s.found(s.waiting) {
				return false
			}
			s.waiting = 0
		}
		x, y, z, limit, batch, waiting := s.x, s.y, s.z, s.limit, s.batch, s.waiting
		points := s.tree.Points[from:][:min(to-from, uint32(BatchSize-waiting))]
		for i := range points {
			squared := points[i].squaredDistance(x, y, z)
			batch.places[waiting&(BatchSize-1)], batch.squared[waiting&(BatchSize-1)] = from, squared
			from++
			near := 0
			if squared <= limit {
				near = 1
			}
			waiting += near
		}
		s.waiting = waiting
	}
	return true
}
