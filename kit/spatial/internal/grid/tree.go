// Package grid finds points by place, in a tree of uniform grids that fit
// themselves to the points.
//
// Arithmetic is in float64, where the square of a difference of two float32s
// neither overflows nor vanishes. Every product is wrapped in a conversion, so
// that no platform fuses it with a sum.
package grid

import "slices"

const (
	// A grid is sized for this many points to a cell, on average.
	pointsPerCell = 2
	// A cell is crowded if it has more than maxScan points.
	maxScan = 48
	// A grid is laid again with fewer cells if less than one in maxEmptiness
	// has a point, but with no fewer than about minCells.
	maxEmptiness = 32
	minCells     = 64
)

// A Point is a finite position. IDs rise in the order that Build is given them.
type Point struct {
	At [3]float32
	ID uint32
}

// A Tree is a grid over all the points, in which each crowded cell has a grid
// of its own over just the points in it. Points are sorted by cell, X fastest,
// so a run of cells along X is one run of Points, whatever is nested in it.
//
//	cells of a row  | 0 | 1 |      2      | 3 |
//	Points           a b     c d e f g h i  j
//	nested in 2             |   |     |   |
//
// The zero value is empty. Searches write nothing to it.
type Tree struct {
	// Points is in the order of the cells, and by ID in a cell with no grid.
	Points []Point

	nodes  []node   // the root is first
	starts []uint32 // each cell's first place in Points, and each grid's end
	nested []uint32 // beside starts: the node of each crowded cell

	// Scratch space for Build.
	spare  []Point
	cellOf []uint32
}

// A node is one grid of a Tree.
type node struct {
	layout
	bounds     box
	first      int  // where its cells begin in Tree.starts
	coincident bool // all its points are at one position, and in one cell
	flat       bool // none of its cells has a grid
}

// row returns where a row of a layer begins in Tree.starts.
func (n *node) row(y, z int) int { return n.first + (z*n.layout[1].cells+y)*n.layout[0].cells }

// Clear empties t and keeps its memory.
func (t *Tree) Clear() {
	t.Points, t.nodes, t.starts, t.nested = t.Points[:0], t.nodes[:0], t.starts[:0], t.nested[:0]
}

// Build replaces t's contents with a copy of points.
func (t *Tree) Build(points []Point) {
	t.Clear()
	if len(points) == 0 {
		return
	}
	t.Points = resize(t.Points, len(points))
	t.cellOf = resize(t.cellOf, len(points))
	// Moving points crowd a cell now and then, so leave room for nested grids.
	t.spare = resize(t.spare, len(points))
	t.nodes = slices.Grow(t.nodes, 1+len(points)/maxScan)
	t.starts = slices.Grow(t.starts, len(points)+minCells)
	t.nested = slices.Grow(t.nested, len(points)+minCells)
	t.addNode(points, 0, true)
}

// addNode lays a grid over points, sorts them into t.Points from the place
// start on, and does the same for each crowded cell.
//
// A fence is never laid directly inside another. Every second level therefore
// at least halves an extent, which bounds the depth for any input.
func (t *Tree) addNode(points []Point, start uint32, mayFence bool) {
	n := node{bounds: boundsOf(points), first: len(t.starts), flat: true}
	n.coincident = n.bounds.min == n.bounds.max
	fenced := false
	if mayFence && !n.coincident {
		n.layout, fenced = fence(points, &n.bounds)
	}
	if !fenced {
		n.layout = evenLayout(&n.bounds, max(len(points)/pointsPerCell, 1))
	}
	if used := t.count(&n, points); used < n.cells()/maxEmptiness {
		n.layout = evenLayout(&n.bounds, max(4*used, minCells))
		t.count(&n, points)
	}
	fullest := t.sort(&n, points, start)

	n.flat = n.coincident || fullest <= maxScan
	t.nodes = append(t.nodes, n)
	if n.flat {
		return
	}
	for c, end := n.first, len(t.starts)-1; c < end; c++ {
		if from, to := t.starts[c], t.starts[c+1]; to-from > maxScan {
			t.nested[c] = uint32(len(t.nodes))
			t.addNode(append(t.spare[:0], t.Points[from:to]...), from, !fenced)
		}
	}
}

// count notes each point's cell in t.cellOf, and each cell's number of points
// one place after the cell's own in t.starts. It returns how many cells have any.
func (t *Tree) count(n *node, points []Point) (used int) {
	t.starts = resize(t.starts, n.first+n.cells()+1)
	t.nested = resize(t.nested, len(t.starts))
	counts, cellOf := t.starts[n.first+1:], t.cellOf[:len(points)]
	clear(counts)
	x, y, z := &n.layout[0], &n.layout[1], &n.layout[2]
	for i := range points {
		at := &points[i].At
		c := (z.cell(float64(at[2]))*y.cells+y.cell(float64(at[1])))*x.cells + x.cell(float64(at[0]))
		cellOf[i] = uint32(c)
		counts[c]++
	}
	for _, count := range counts {
		used += int(min(count, 1))
	}
	return used
}

// sort finishes the stable counting sort that count began, and returns the
// number of points in the fullest cell.
func (t *Tree) sort(n *node, points []Point, start uint32) (fullest uint32) {
	t.starts[n.first] = start
	next, sorted := t.starts[n.first+1:], t.Points
	for c, count := range next {
		next[c] = start
		start += count
		fullest = max(fullest, count)
	}
	for i, c := range t.cellOf[:len(points)] {
		sorted[next[c]] = points[i]
		next[c]++
	}
	return fullest
}

// resize returns s with length n. What lies beyond its old length is arbitrary.
func resize[T any](s []T, n int) []T { return slices.Grow(s, max(n-len(s), 0))[:n] }
