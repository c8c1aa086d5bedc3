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
	if c.home != c {
		c.home = c
		var v V
		flat := len(v) == 2
		c.add = func(e registry.Entity) bool {
			if at, ok := c.poses.Position(e); ok {
				if flat {
					at[2] = 0
				}
				x.add(at[0], at[1], at[2], e)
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
	home  *collector      // the one that add is bound to, which differs if the Index has moved
	poses transform.Poses // set only during Collect
}
