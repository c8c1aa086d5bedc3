package spatial

import (
	"iter"
	"slices"
	"sync"

	"github.com/muster/muster/kit/spatial/internal/grid"
)

// A Neighbor is a point that was found.
type Neighbor[V Vector, T any] struct {
	// Position and Value are copies of what was added.
	Position V
	Value    T
	// Distance is from the position asked about. It is the very number that was
	// compared with the radius and with other distances.
	Distance float32
}

// Within yields each point whose distance from at is radius or less, including
// any at that very position. The radius may be infinite. A negative or NaN
// radius finds nothing, and so does a position that is not finite.
//
// The order is not by distance, and depends only on the points and the order in
// which they were added. The loop may ask x other questions, but must not change it.
func (x *Index[V, T]) Within(at V, radius float32) iter.Seq[Neighbor[V, T]] {
	return func(yield func(Neighbor[V, T]) bool) { x.within(at, radius, yield) }
}

func (x *Index[V, T]) within(at V, radius float32, yield func(Neighbor[V, T]) bool) {
	px, py, pz := coordinates(at)
	if !finite(px, py, pz) || !(radius >= 0) {
		return
	}
	var batch grid.Batch
	// Neighbours are gathered a few at a time before any is yielded, so that the
	// processor waits for their values all at once and not one after another.
	var gathered [16]Neighbor[V, T]
	preload := func(place int) { gathered[0].Value = x.sorted[place] }
	x.tree.Within([3]float32{px, py, pz}, radius, &batch, preload, func(found int) bool {
		points, values := x.tree.Points, x.sorted
		for first := 0; first < found; first += len(gathered) {
			some := gathered[:min(found-first, len(gathered))]
			for i := range some {
				place, distance := batch.At(first + i)
				some[i].Value, some[i].Distance = values[place], distance
				setVector(&some[i].Position, &points[place].At)
			}
			for i := range some {
				if !yield(some[i]) {
					return false
				}
			}
		}
		return true
	})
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
