package view

import "github.com/muster/muster/registry"

// The compiler passes on the body of a function of package core, for a game's
// package to inline, only if it has been inlined here. Generic code does not
// count until it is instantiated. So this makes each such call once.
var _ = func(w *registry.World, e registry.Entity) {
	v := Of[int](w)
	for range v.All() {
		v.Get(e)
	}
	for c := range v.Chunks() {
		c.Get()
		c.Entity(c.Len())
	}
}

// inline calls f, and so makes a function of any size inlinable; see its
// namesake in package core.
func inline(f func()) { f() }
