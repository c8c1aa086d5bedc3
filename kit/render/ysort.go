package render

import (
	"github.com/muster/muster/kit/internal/scalar"
	"github.com/muster/muster/registry"
)

// YSort draws its entity over those that stand higher up, as a top-down game
// needs. It orders items of one Priority and depth by the world Y of their
// entities, highest first, and after the items that have no YSort. A descendant
// without one of its own stands where this entity does.
//
// On a tile layer it sorts each tile by the bottom edge of its cell.
type YSort struct {
	// Offset is added to the world Y. For a sprite centred on its entity, minus
	// half the height sorts it by its feet.
	Offset float32
}

// These are the values of entry.row without a YSort. Any YSort gives a higher one.
const (
	tileRow uint32 = iota
	plainRow
)

// rowOf returns the entry.row of an item of e's, or unsorted if no YSort applies.
func (r *Renderer) rowOf(e registry.Entity, unsorted uint32) uint32 {
	if !r.anyYSort {
		return unsorted
	}
	return max(unsorted, r.rows.of(r.world, e, 0, func(inherited uint32, e registry.Entity) uint32 {
		s := registry.Get[YSort](r.world, e)
		if s == nil {
			return inherited
		}
		at, _ := r.poses.Position(e)
		return s.row(at[1])
	}))
}

// row returns the entry.row of an item at a world Y.
func (s *YSort) row(y float32) uint32 {
	if scalar.IsFinite(s.Offset) {
		y += s.Offset
	}
	return ^orderedBits(y)
}
