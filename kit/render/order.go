package render

import (
	"cmp"
	"math"
	"slices"

	"github.com/muster/muster/internal/core"
)

// A sortKey stands for the entry at an index. Its bits first hold, from the top:
// 16 bits of priority, 1 of transparency and 32 of depth.
type sortKey struct {
	bits  uint64
	index uint32
}

// packKey takes the orderedBits of the depth.
func packKey(priority int16, transparent bool, depth uint32) uint64 {
	bits := uint64(depth)
	if transparent {
		bits = 1<<32 | bits ^ math.MaxUint32
	}
	return uint64(int32(priority)-math.MinInt16)<<33 | bits
}

// parts returns the priority and the depth that packKey was given.
func (k sortKey) parts() (priority int16, depth uint32) {
	if depth = uint32(k.bits); k.bits&(1<<32) != 0 {
		depth = ^depth
	}
	return int16(int32(k.bits>>33) + math.MinInt16), depth
}

// orderedBits returns whole numbers that are in the order of its arguments.
func orderedBits(x float32) uint32 {
	bits := math.Float32bits(x + 0) // Adding zero turns -0 into 0.
	return bits ^ (uint32(int32(bits)>>31) | 1<<31)
}

// Entries with equal keys go by their place, then by the halves of their entity's id,
// which no spawn, destruction or load changes.
const tieBreakers = 3

// place joins the row and the order.
func (e *entry) place() uint64 { return uint64(e.row)<<32 | uint64(uint32(e.order)^1<<31) }

func (e *entry) tieBreaker(level int) uint64 {
	hi, lo := core.ID(e.entity).Halves()
	switch level {
	case 0:
		return e.place()
	case 1:
		return hi
	}
	return lo
}

// sorted returns the entries in the order of drawing. Those of one entity that tie
// stay in the order added.
func (l *drawList) sorted() []sortKey {
	l.spare = slices.Grow(l.spare[:0], len(l.order))[:len(l.order)]
	l.sort(l.order, 0)
	return l.order
}

// sort orders keys by their bits, and each run of equal ones by the tie breakers
// from level on.
func (l *drawList) sort(keys []sortKey, level int) {
	sortByBits(keys, l.spare[:len(keys)])
	for end := 1; end < len(keys) && level < tieBreakers; end++ {
		if keys[end].bits != keys[end-1].bits {
			continue
		}
		first := end - 1
		for end < len(keys) && keys[end].bits == keys[first].bits {
			end++
		}
		tied := keys[first:end]
		if l.inOrder(tied) {
			continue
		}
		for i := range tied {
			tied[i].bits = l.entries[tied[i].index].tieBreaker(level)
		}
		l.sort(tied, level+1)
	}
}

// inOrder reports whether the tie breakers leave keys as they are, as is usual for
// entities that were made one after another.
func (l *drawList) inOrder(keys []sortKey) bool {
	for i := 1; i < len(keys); i++ {
		a, b := &l.entries[keys[i-1].index], &l.entries[keys[i].index]
		if p, q := a.place(), b.place(); q < p || q == p && core.ID(b.entity).Before(core.ID(a.entity)) {
			return false
		}
	}
	return true
}

// sortByBits is a stable sort. For many keys it is a radix sort, which passes over
// the digits that all of them share.
func sortByBits(keys, spare []sortKey) {
	const digit, mask, few = 11, 1<<11 - 1, 128
	var varying uint64
	inOrder := true
	for i := 1; i < len(keys); i++ {
		varying |= keys[i].bits ^ keys[0].bits
		inOrder = inOrder && keys[i-1].bits <= keys[i].bits
	}
	if inOrder {
		return
	}
	if len(keys) <= few {
		slices.SortStableFunc(keys, func(a, b sortKey) int { return cmp.Compare(a.bits, b.bits) })
		return
	}
	from, to := keys, spare
	for shift := 0; varying>>shift != 0; shift += digit {
		if varying>>shift&mask == 0 {
			continue
		}
		var next [mask + 1]uint32
		for _, k := range from {
			next[k.bits>>shift&mask]++
		}
		var total uint32
		for i, count := range &next {
			next[i], total = total, total+count
		}
		for _, k := range from {
			at := &next[k.bits>>shift&mask]
			to[*at] = k
			*at++
		}
		from, to = to, from
	}
	if &from[0] != &keys[0] {
		copy(keys, from)
	}
}
