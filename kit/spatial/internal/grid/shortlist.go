package grid

import (
	"math"
	"slices"
)

// A Rank is a point's distance and ID, packed so that the nearer of two points
// has the lower Rank, or at one distance the one with the lower ID.
type Rank uint64

func rankOf(distance float32, id uint32) Rank {
	return Rank(math.Float32bits(distance)&^(1<<31))<<32 | Rank(id)
}

// Distance returns the point's distance.
func (r Rank) Distance() float32 { return math.Float32frombits(uint32(r >> 32)) }

// ID returns the point's ID.
func (r Rank) ID() uint32 { return uint32(r) }

// A shortlist of up to maxSorted ranks is faster kept in order than as a heap.
const maxSorted = 32

// A shortlist keeps the lowest len(ranks) of the ranks that it is given.
type shortlist struct {
	// A short list rises. A long one is in no order until it is full, and then
	// a heap with the highest first.
	ranks  []Rank
	used   int
	cutoff Rank // only a lower rank may be added
}

// add keeps r, which is below the cutoff, in place of the highest if need be.
func (l *shortlist) add(r Rank) {
	ranks := l.ranks
	switch {
	case len(ranks) <= maxSorted:
		l.used = min(l.used+1, len(ranks))
		i := l.used - 1
		for ; i > 0 && ranks[i-1] > r; i-- {
			ranks[i] = ranks[i-1]
		}
		ranks[i] = r
		if l.used == len(ranks) {
			l.cutoff = ranks[l.used-1]
		}
	case l.used == len(ranks):
		sink(ranks, 0, r)
		l.cutoff = ranks[0]
	default:
		ranks[l.used] = r
		if l.used++; l.used == len(ranks) {
			for i := len(ranks)/2 - 1; i >= 0; i-- {
				sink(ranks, i, ranks[i])
			}
			l.cutoff = ranks[0]
		}
	}
}

// sink replaces heap[i] with r, and moves it down to where it belongs.
func sink(heap []Rank, i int, r Rank) {
	for child := 2*i + 1; child < len(heap); i, child = child, 2*child+1 {
		if child+1 < len(heap) && heap[child+1] > heap[child] {
			child++
		}
		if heap[child] < r {
			break
		}
		heap[i] = heap[child]
	}
	heap[i] = r
}

// finish puts the ranks in rising order, and returns their number.
func (l *shortlist) finish() int {
	if len(l.ranks) > maxSorted {
		slices.Sort(l.ranks[:l.used])
	}
	return l.used
}
