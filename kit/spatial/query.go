package spatial

import (
	"iter"
	"slices"
	"sync"

	"github.com/muster/muster/kit/spatial/internal/grid"
)

// A Neighbor is a point that was found.
type Neighbor[V Vector, T any] struct {
	Position V
	// Distance is from the position asked about. It is the very number that was
	// compared with the radius and with other distances.
	Distance float32
	// Value is a copy of the one that was added.
	Value T
}

// Within yields each point whose distance from at is radius or less, including
// any at that very position. The radius may be infinite. A negative or NaN
// radius finds nothing, and so does a position that is not finite.
//
// The order is not by distance, and depends only on the points and the order in
// which they were added. The loop may ask x other questions, but must not change it.
func (x *Index[V, T]) Within(at V, radius float32) iter.Seq[Neighbor[V, T]] {
	// The loop is here, and not in a method, to be inlined with the caller's.
	return func(yield func(Neighbor[V, T]) bool) {
		var batch grid.Batch
		px, py, pz := coordinates(at)
		if !finite(px, py, pz) || !(radius >= 0) {
			return
		}
		x.tree.Within([3]float32{px, py, pz}, radius, &batch, func(found int) bool {
			// All are gathered before any is yielded, so that the processor
			// waits for their values at once and not one after another.
			var gathered [grid.BatchSize]Neighbor[V, T]
			x.gather(gathered[:found], &batch)
			for i := range found {
				if !yield(gathered[i]) {
					return false
				}
			}
			return true
		})
	}
}

func (x *Index[V, T]) gather(dst []Neighbor[V, T], batch *grid.Batch) {
	points, values := x.tree.Points, x.sorted
	for i := range dst {
		place, distance := batch.At(i)
		dst[i].Value, dst[i].Distance = values[place], distance
		setVector(&dst[i].Position, &points[place].At)
	}
}

// Nearest appends to dst the k nearest of the points that [Index.Within] would
// yield, nearest first, and returns the result. Of two at the same distance, the
// one added first comes first. It appends fewer if there are fewer, and none if
// k is zero or less.
//
// Unless keep is nil, only points whose value it returns true for count. It is
// called at most once for each point, in no stated order, and must not change x.
func (x *Index[V, T]) Nearest(dst []Neighbor[V, T], at V, radius float32, k int, keep func(T) bool) []Neighbor[V, T] {
	px, py, pz := coordinates(at)
	k = min(k, len(x.sorted))
	if !finite(px, py, pz) || !(radius >= 0) || k <= 0 {
		return dst
	}
	var few [64]grid.Rank
	best := few[:]
	if k > len(few) {
		many := spareRanks.Get().(*[]grid.Rank)
		defer spareRanks.Put(many)
		*many = slices.Grow(*many, k)
		best = *many
	}
	var keepPlace func(uint32) bool
	if keep != nil {
		keepPlace = func(place uint32) bool { return keep(x.sorted[place]) }
	}
	found := x.tree.Nearest(best[:k], [3]float32{px, py, pz}, radius, keepPlace)
	had := len(dst)
	dst = slices.Grow(dst, found)[:had+found]
	for i, r := range best[:found] {
		n := &dst[had+i]
		n.Value, n.Distance = x.values[r.ID()], r.Distance()
		setVector(&n.Position, &x.points[r.ID()].At)
	}
	return dst
}

// spareRanks holds empty slices for the calls of Nearest whose k is too large
// for the stack.
var spareRanks = sync.Pool{New: func() any { return new([]grid.Rank) }}
