package render

import (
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
	// The range in Renderer.quads for sprites, and in Renderer.bones for a model.
	first, end uint32
	// The row orders entries of equal depth, lowest first. It comes from a YSort.
	row uint32
	// The order decides within a row. It comes from a DrawGroup.
	order int32

	transparent, castShadows, receiveShadows bool
}

// A drawList holds the entries of a frame, and their order.
type drawList struct {
	entries      []entry
	order, spare []sortKey
}

func (l *drawList) reset() { l.entries, l.order = l.entries[:0], l.order[:0] }

// add returns a new entry for the caller to finish.
func (l *drawList) add(e registry.Entity, m *affine.Matrix, priority int16, transparent bool, depth float32) *entry {
	if n := len(l.entries); n == cap(l.entries) {
		l.entries = slices.Grow(l.entries, n) // append would grow a long list by only a quarter
	}
	l.order = append(l.order, sortKey{packKey(priority, transparent, orderedBits(depth)), uint32(len(l.entries))})
	l.entries = append(l.entries, entry{})
	added := &l.entries[len(l.entries)-1]
	added.entity, added.matrix, added.transparent = e, *m, transparent
	return added
}
