package core

// SparseTypeFor is [TypeFor] for a package's private marker, which it keeps in a
// sparse set without naming it. Such a type splits no table, so the order of
// iteration is the same with it and without. No entity may get it by another route.
func SparseTypeFor[T any](w *World) *Type {
	t := TypeFor[T](w)
	if !t.sparse {
		w.mustOwn("SparseTypeFor")
		t.makeSparse()
		w.typesChanged()
	}
	return t
}
