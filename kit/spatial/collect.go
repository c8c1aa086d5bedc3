package spatial

import (
	"iter"

	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
)

// Collect propagates w's transforms, replaces x's points with the given entities
// at their world positions, and builds x. An Index of mgl32.Vec2 takes X and Y.
//
// It leaves out an entity that [transform.Poses] has no position for: one that is
// dead, or whose Transform holds a NaN or an infinity. Inactive entities are not
// left out, and an entity destroyed later is found until the next Collect. Like
// [transform.Propagate], it panics in a parallel loop or in a system that
// declares Reads or Writes.
func Collect[V Vector](x *Index[V, registry.Entity], w *registry.World, entities iter.Seq[registry.Entity]) {
	c := &x.collector
	if c.add == nil {
		c.add = func(e registry.Entity) bool {
			if at, ok := c.poses.Position(e); ok {
				var position V
				setVector(&position, (*[3]float32)(&at))
				x.Add(position, e)
			}
			return true
		}
	}
	c.poses = transform.Propagated(w)
	x.Clear()
	entities(c.add)
	c.poses = transform.Poses{}
	x.Build()
}

// A collector keeps the body of Collect's loop between calls. A function given
// to an unknown iterator escapes, so making one each time would allocate.
type collector struct {
	add   func(registry.Entity) bool
	poses transform.Poses // set only during Collect
}
