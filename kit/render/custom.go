package render

import (
	"slices"

	"github.com/muster/muster/kit/internal/vec"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/view"
)

// A Placement says where a component of the game's own goes in the draw list.
// The zero value is an opaque item of automatic priority that is never culled.
type Placement struct {
	Hidden bool
	// Radius, Transparent and Priority are as in [CustomDraw].
	Radius      float32
	Transparent bool
	Priority    int16
}

// RegisterDraw makes r call draw, at its place in the draw list, for each active
// entity with a T. Place, which may be nil, gives that place and must not change
// the World. Registering T again replaces its functions, and a nil draw removes
// them.
func RegisterDraw[T any](r *Renderer, draw func(Backend, *Item, *T), place func(*T) Placement) {
	r.types = slices.DeleteFunc(r.types, func(c collector) bool {
		_, same := c.(*ownType[T])
		return same
	})
	if draw != nil {
		r.types = append(r.types, &ownType[T]{draw, place})
	}
}

// A collector adds entries to the draw list.
type collector interface{ collect(*Renderer) }

type ownType[T any] struct {
	drawFunc func(Backend, *Item, *T)
	place    func(*T) Placement
}

func (t *ownType[T]) collect(r *Renderer) {
	for e, value := range view.Of[T](r.world).All() {
		var p Placement
		if t.place != nil && !r.inactive.Has(e) {
			p = t.place(value)
		}
		r.addCustom(e, t, p)
	}
}

func (t *ownType[T]) draw(r *Renderer, e *entry) {
	if value := registry.Get[T](r.world, e.entity); value != nil {
		t.drawFunc(r.backend, &r.item, value)
	}
}

type callback func(Backend, *Item)

func (c *callback) draw(r *Renderer, e *entry) {
	if *c != nil && r.world.Alive(e.entity) {
		(*c)(r.backend, &r.item)
	}
}

func (r *Renderer) collectCallbacks() {
	for e, c := range view.Of[CustomDraw](r.world).All() {
		if c.Visible {
			r.addCustom(e, r.callbacks.get(r, c.Callback), Placement{Radius: c.Radius, Transparent: c.Transparent, Priority: c.Priority})
		}
	}
}

var plain Material

func (r *Renderer) addCustom(e registry.Entity, what drawable, p Placement) {
	matrix, ok := r.place(e)
	if !ok || p.Hidden {
		return
	}
	if p.Radius > 0 && vec.Usable(p.Radius) {
		if _, ok := r.frustum.seesBox(matrix, box{half: vec.Splat(p.Radius)}); !ok {
			return
		}
	}
	added := r.list.add(e, matrix, p.Priority, p.Transparent, r.flatDepth(e, matrix, r.frustum.depth(column(matrix, 3))))
	added.what, added.material, added.color, added.row = what, &plain, white, r.rowOf(e, plainRow)
}
