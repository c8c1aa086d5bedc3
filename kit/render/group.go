package render

import (
	"cmp"
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/internal/scalar"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/view"
)

// A DrawGroup changes how its entity and all the descendants are drawn, lights
// apart. Groups inside each other combine. The zero value changes nothing.
type DrawGroup struct {
	Hidden bool
	// Priority is added to that of each item.
	Priority int16
	// Order decides between items that tie in priority, depth and [YSort], lowest
	// first. Of groups inside each other, the outermost with an Order counts.
	Order int32
	// Color multiplies each item's. The zero value means white.
	Color mgl32.Vec4
	// Fade takes away that share of the alpha: at 1 nothing is drawn.
	Fade float32
}

// A grouping is what the DrawGroups of an entity and its ancestors come to.
type grouping struct {
	hidden   bool
	priority int64
	order    int32
	color    mgl32.Vec4
}

func (r *Renderer) groupingOf(e registry.Entity) grouping {
	return r.groups.of(r.world, e, grouping{color: white}, func(sum grouping, e registry.Entity) grouping {
		if g := registry.Get[DrawGroup](r.world, e); g != nil {
			var color mgl32.Vec4
			setFaded(&color, &g.Color, g.Fade)
			tint(&sum.color, &color)
			sum.hidden = sum.hidden || g.Hidden || g.Fade >= 1
			sum.priority, sum.order = sum.priority+int64(g.Priority), cmp.Or(sum.order, g.Order)
		}
		return sum
	})
}

// applyGroups revises the finished draw list, so a scene without groups pays nothing.
func (r *Renderer) applyGroups() {
	if view.Of[DrawGroup](r.world, view.IncludeDisabled()).Count() == 0 {
		return
	}
	r.groups.reset()
	shown := r.list.order[:0]
	for _, key := range r.list.order {
		e := &r.list.entries[key.index]
		g := r.groupingOf(e.entity)
		if g.hidden {
			continue
		}
		tint(&e.color, &g.color)
		e.order, e.transparent = g.order, e.transparent || g.color[3] < 1
		own, depth := key.parts()
		priority := scalar.Clamp(int64(own)+g.priority, math.MinInt16, math.MaxInt16)
		shown = append(shown, sortKey{packKey(int16(priority), e.transparent, depth), key.index})
	}
	r.list.order = shown
}
