package registry

// The compiler passes on the body of a function of package core, for a game's
// package to inline, only if it has been inlined here. Generic code does not
// count until it is instantiated. So this makes each such call once.
var _ = func(w *World, r *Relation[int], e Entity) {
	for range r.Targets(e) {
		_, _, _ = Get[int](w, e), Has[int](w, e), Resource[int](w)
		Set(w, e, r.TargetCount(e))
	}
	c := Type[int](w)
	c.Set(e, *c.Get(e))
	c.Has(e)
	_ = r.Link(e, e, 0)
	new(Index[int]).First(0)
}

// inline calls f, and so makes a function of any size inlinable; see its
// namesake in package core.
func inline(f func()) { f() }
