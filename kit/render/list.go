package render

import (
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/internal/affine"
	"github.com/muster/muster/registry"
)

// A drawable makes the back end calls for an entry, once r.item is filled in.
type drawable interface {
	draw(r *Renderer, e *entry)
}

// An entry is an Item in short. It points to no component, since a draw
// function may change the World.
type entry struct {
	entity   registry.Entity
	what     drawable
	material *Material
	matrix   affine.Matrix
	color    mgl32.Vec4
	emissive float32
	// The range in Renderer.quads, for sprites.
	firstQuad, endQuad uint32

	transparent, castShadows, receiveShadows bool
}

// A drawList sorts entries, keeping equal ones in the order added.
type drawList struct {
	entries      []entry
	order, spare []sortKey
}

// A sortKey holds, from the top: 16 bits of priority, 1 of transparency and 32
// of depth.
type sortKey struct {
	bits  uint64
	index uint32
}

func (l *drawList) reset() { l.entries, l.order = l.entries[:0], l.order[:0] }

// add returns a new entry for the caller to finish.
func (l *drawList) add(e registry.Entity, m *affine.Matrix, priority int16, transparent bool, depth float32) *entry {
	bits := math.Float32bits(depth + 0)     // adding zero turns -0 into 0
	bits ^= uint32(int32(bits)>>31) | 1<<31 // now in the order of the numbers
	key := uint64(bits)
	if transparent {
		key = 1<<32 | uint64(^bits)
	}
	if n := len(l.entries); n == cap(l.entries) {
		l.entries = slices.Grow(l.entries, n) // append would grow a long list by only a quarter
	}
	l.order = append(l.order, sortKey{uint64(int32(priority)-math.MinInt16)<<33 | key, uint32(len(l.entries))})
	l.entries = append(l.entries, entry{})
	added := &l.entries[len(l.entries)-1]
	added.entity, added.matrix, added.transparent = e, *m, transparent
	return added
}

// sorted is a radix sort, which passes over the digits that all keys share.
func (l *drawList) sorted() []sortKey {
	const digit, mask = 11, 1<<11 - 1
	var varying uint64
	for _, k := range l.order {
		varying |= k.bits ^ l.order[0].bits
	}
	l.spare = slices.Grow(l.spare[:0], len(l.order))[:len(l.order)]
	for shift := 0; varying>>shift != 0; shift += digit {
		if varying>>shift&mask == 0 {
			continue
		}
		var next [mask + 1]uint32
		for _, k := range l.order {
			next[k.bits>>shift&mask]++
		}
		var total uint32
		for i, count := range &next {
			next[i], total = total, total+count
		}
		for _, k := range l.order {
			at := &next[k.bits>>shift&mask]
			l.spare[*at] = k
			*at++
		}
		l.order, l.spare = l.spare, l.order
	}
	return l.order
}
