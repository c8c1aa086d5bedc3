package physics

import (
	"slices"

	"github.com/muster/muster/kit/physics/internal/collide"
	"github.com/muster/muster/registry"
)

// A solid is a Collider in world space.
type solid struct {
	collide.Shape
	owner   int32 // an index into stepper.links
	trigger bool
	entity  registry.Entity
}

// An index finds solids by place. Planes have no bounds, so they stay out of
// the tree and are tested against everything.
type index struct {
	solids []solid
	tree   collide.Tree   // an item's ID is its place in solids
	planes []collide.Item // likewise
	spare  []solid
}

func (x *index) clear() {
	x.solids, x.tree.Items, x.planes = x.solids[:0], x.tree.Items[:0], x.planes[:0]
}

// add keeps s, with bounds that are wider than it by margin.
func (x *index) add(s *solid, f collide.Filter, margin float32) {
	item := collide.Item{Filter: f, ID: int32(len(x.solids))}
	x.solids = append(x.solids, *s)
	if s.Kind != collide.Plane {
		wide := s.Grown(margin)
		item.Bounds = wide.Bounds()
		x.tree.Items = append(x.tree.Items, item)
		return
	}
	// Like the tree, planes are ordered by place and not by arrival.
	i := len(x.planes)
	x.planes = append(x.planes, item)
	for ; i > 0 && planeBefore(s, &x.solids[x.planes[i-1].ID]); i-- {
		x.planes[i], x.planes[i-1] = x.planes[i-1], item
	}
}

func planeBefore(a, b *solid) bool {
	return a.Extent.Before(b.Extent) || a.Extent == b.Extent && a.Center.Before(b.Center)
}

// build makes the index ready to search. It lays the solids out in the order
// of the tree, so that neighbours in space share the processor's cache.
func (x *index) build() {
	x.tree.Build()
	sorted := slices.Grow(x.spare[:0], cap(x.solids))[:len(x.solids)]
	next := int32(0)
	for _, items := range [][]collide.Item{x.planes, x.tree.Items} {
		for i := range items {
			sorted[next], items[i].ID = x.solids[items[i].ID], next
			next++
		}
	}
	x.solids, x.spare = sorted[:next:cap(x.solids)], x.solids
}

// pairs calls found for each two solids that accept each other and may touch.
func (x *index) pairs(found func(a, b int32)) {
	x.tree.Pairs(found)
	for i := range x.planes {
		plane := &x.planes[i]
		for j := range x.tree.Items {
			if it := &x.tree.Items[j]; plane.Accepts(&it.Filter) {
				found(plane.ID, it.ID)
			}
		}
	}
}
