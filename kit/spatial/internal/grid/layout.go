package grid

import (
	"math"
	"slices"
)

// Cells are this many times shorter along X than along Y and Z. A search pays
// for each row, but nothing for the number of cells in it.
const fineness = 4

// A layout divides space into cells along X, Y and Z.
type layout [3]axis

// An axis is a run of equal cells, of which the first and last reach outwards
// without end.
type axis struct {
	origin       float64
	width, scale float64 // of a cell, and its inverse
	cells        int
}

func newAxis(origin, width float64, cells int) axis {
	if cells == 1 {
		return axis{cells: 1}
	}
	return axis{origin, width, 1 / width, cells}
}

// offset returns where v is, in cells from the origin.
func (a *axis) offset(v float64) float64 { return float64((v - a.origin) * a.scale) }

// cell returns the cell that holds v. It never falls as v rises.
func (a *axis) cell(v float64) int {
	u := a.offset(v)
	if u >= float64(a.cells) {
		return a.cells - 1
	}
	if u < 0 {
		return 0
	}
	return int(u)
}

func (l *layout) cells() int { return l[0].cells * l[1].cells * l[2].cells }

// evenLayout divides b into at most limit cells. Unless b is a point or limit
// is 1, it divides at least one axis.
func evenLayout(b *box, limit int) layout {
	extent := [3]float64{b.max[0] - b.min[0], b.max[1] - b.min[1], b.max[2] - b.min[2]}
	share := [3]float64{float64(extent[0] * fineness), extent[1], extent[2]}
	longest := max(share[0], share[1], share[2])
	if longest == 0 {
		return layout{{cells: 1}, {cells: 1}, {cells: 1}}
	}
	for i := range share {
		share[i] /= longest
	}
	// Search for the number of cells along the longest axis. A cube root would
	// not have the same bits on every platform.
	cells := func(i, most int) float64 { return math.Ceil(float64(share[i] * float64(most))) }
	lo, hi := 1, limit
	for lo < hi {
		mid := hi - (hi-lo)/2
		if max(cells(0, mid), 1)*max(cells(1, mid), 1)*max(cells(2, mid), 1) <= float64(limit) {
			lo = mid
		} else {
			hi = mid - 1
		}
	}
	var l layout
	for i := range l {
		n := max(cells(i, lo), 1)
		l[i] = newAxis(b.min[i], extent[i]/n, int(n))
	}
	return l
}

// fence reports whether some points lie far from the bulk, which would leave an
// even layout nearly empty. If so it returns a layout of up to 3×3×3 cells, with
// the bulk in the middle one. The bulk is judged by the quartiles of a sample.
func fence(points []Point, b *box) (l layout, ok bool) {
	const samples = 15
	if len(points) <= maxScan {
		return l, false
	}
	var sample [3][samples]float32
	for s := range uint32(samples) {
		// Steps of the golden ratio do not fall in with a period in the points.
		at := &points[uint64((s+1)*0x9e3779b9)*uint64(len(points))>>32].At
		sample[0][s], sample[1][s], sample[2][s] = at[0], at[1], at[2]
	}
	spread := 0.0
	for i := range sample {
		slices.Sort(sample[i][:])
		spread = max(spread, float64(sample[i][samples*3/4])-float64(sample[i][samples/4]))
	}
	for i := range l {
		median := float64(sample[i][samples/2])
		// With no spread, the middle cell holds the median and no other float32.
		width := max(float64(8*spread), float64(math.Abs(median)*0x1p-30), 0x1p-152)
		l[i] = axis{cells: 1}
		if median-b.min[i] > width || b.max[i]-median > width {
			l[i], ok = newAxis(median-float64(1.5*width), width, 3), true
		}
	}
	return l, ok
}
