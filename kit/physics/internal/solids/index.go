package solids

import (
	"slices"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/kit/internal/inplace"
	"github.com/muster/muster/kit/physics/internal/collide"
)

// An Index finds some of a list of solids by place. It is built afresh. Planes have
// no bounds, so they stay out of the tree and are found by every search.
type Index struct {
	Tree   collide.Tree // An item's ID is its place in the list.
	planes []int32
	list   []Solid
}

// Clear empties x, which from now on refers to list.
func (x *Index) Clear(list []Solid) {
	x.Tree.Items, x.planes, x.list = x.Tree.Items[:0], x.planes[:0], list
}

// Add takes in a solid of the list, which may be anywhere in room.
func (x *Index) Add(id int32, room collide.Bounds) { x.AddSeeker(id, room, false) }

// AddSeeker is Add for an Index in which pairs are sought. See [collide.Filter].
func (x *Index) AddSeeker(id int32, room collide.Bounds, seeks bool) {
	s := &x.list[id]
	if s.Kind == collide.Plane {
		x.planes = append(x.planes, id)
		return
	}
	it := inplace.Append(&x.Tree.Items)
	it.Bounds, it.Layer, it.Mask, it.Seeks, it.ID, it.Tie = room, s.Layer, s.Mask, seeks, id, core.ID(s.Entity).Hash()
}

// Build makes x ready to search. The order of results does not depend on that of Add.
func (x *Index) Build() {
	x.Tree.Build()
	slices.SortFunc(x.planes, func(a, b int32) int { return Compare(&x.list[a], &x.list[b]) })
}

// Len returns the number of solids added.
func (x *Index) Len() int { return len(x.Tree.Items) + len(x.planes) }

// Near calls found with each solid on a layer in mask that may be in b.
func (x *Index) Near(b *collide.Bounds, mask uint32, found func(*Solid)) {
	x.eachPlane(mask, found)
	x.Tree.Near(b, mask, func(id int32) {
		if s := &x.list[id]; s.Layer != 0 {
			found(s)
		}
	})
}

// Along calls found with each solid on a layer in mask that r may hit. Found may
// shorten r.
func (x *Index) Along(r *collide.Ray, mask uint32, found func(*Solid)) {
	x.eachPlane(mask, found)
	x.Tree.Along(r, mask, func(id int32) {
		if s := &x.list[id]; s.Layer != 0 {
			found(s)
		}
	})
}

func (x *Index) eachPlane(mask uint32, found func(*Solid)) {
	for _, id := range x.planes {
		if s := &x.list[id]; s.Layer&mask != 0 {
			found(s)
		}
	}
}
