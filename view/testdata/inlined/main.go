// Inlined has one function for each fast path. A test reads their machine code.
package main

import (
	"github.com/muster/muster/registry"
	"github.com/muster/muster/view"
)

type (
	a struct{ X, Y float64 }
	b struct{ X float64 }
)

//go:noinline
func rows(v view.View2[a, b]) {
	for _, row := range v.All() {
		p, q := row.Get()
		p.X += q.X
	}
}

//go:noinline
func rows8(v view.View8[a, b, int, int8, int16, int32, int64, uint]) (last registry.Entity) {
	for e, row := range v.All() {
		p, q, _, _, _, _, _, r := row.Get()
		p.X, last = q.X+float64(*r), e
	}
	return last
}

//go:noinline
func each(v view.View2[a, b]) { v.Each(func(_ registry.Entity, p *a, q *b) { p.X += q.X }) }

//go:noinline
func chunks(v view.View2[a, b]) {
	for c := range v.Chunks() {
		p, q := c.Get()
		p[0].X += q[0].X
	}
}

//go:noinline
func get(c *registry.Component[a], e registry.Entity) *a { return c.Get(e) }

//go:noinline
func getByType(w *registry.World, e registry.Entity) *a { return registry.Get[a](w, e) }

//go:noinline
func has(c *registry.Component[a], e registry.Entity) bool { return c.Has(e) }

//go:noinline
func hasByType(w *registry.World, e registry.Entity) bool { return registry.Has[a](w, e) }

//go:noinline
func set(c *registry.Component[a], e registry.Entity) bool { return c.Set(e, a{X: 1}) }

//go:noinline
func resource(w *registry.World) *b { return registry.Resource[b](w) }

//go:noinline
func viewGet(v view.View2[a, b], e registry.Entity) (*a, *b, bool) { return v.Get(e) }

//go:noinline
func children(w *registry.World, e registry.Entity) (last registry.Entity) {
	for child := range w.Children(e) {
		last = child
	}
	return last
}

func main() {
	w := registry.NewWorld()
	rows(view.Of2[a, b](w))
	each(view.Of2[a, b](w))
	chunks(view.Of2[a, b](w))
	e := rows8(view.Of8[a, b, int, int8, int16, int32, int64, uint](w))
	c := registry.Type[a](w)
	p, _, _ := viewGet(view.Of2[a, b](w), e)
	println(get(c, e), getByType(w, e), has(c, e), hasByType(w, e), set(c, e), resource(w), p, children(w, e).IsZero())
}
