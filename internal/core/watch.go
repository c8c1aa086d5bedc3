package core

import "hash/maphash"

// Watch makes every access to a type call f first, or with nil stops that.
// While it is set, Get takes its slow path. Call it while nothing else runs.
func (w *World) Watch(f func(t *Type, write bool)) {
	w.watch = f
	for _, t := range w.Types() {
		t.window = nil
		if f == nil {
			t.window = t.bases
		}
	}
}

func (t *Type) noteAccess(write bool) {
	if f := t.w.watch; f != nil {
		f(t, write)
	}
}

var bytesSeed = maphash.MakeSeed()

// Hash returns a digest of the memory that holds t's values, as a component, a
// resource or link data. It shows a write between two calls, and means nothing
// across a structural change or in another process.
func (t *Type) Hash() uint64 {
	var h maphash.Hash
	h.SetSeed(bytesSeed)
	add := func(p Pointer, n int) { _, _ = h.Write(SliceAt[byte](p, n*int(t.goType.Size()))) }
	add(t.resource, 1)
	if r := t.relation; r != nil {
		for cell := range r.values.Len() {
			add(r.values.At(cell), 1)
		}
		return h.Sum64()
	}
	for i, base := range t.bases {
		add(base, t.w.tables[int(t.first)+i].Len())
	}
	for cell := range t.set.Cells() {
		add(t.set.At(cell), 1)
	}
	for cell := range t.stash.Len() {
		add(t.stash.At(cell), 1)
	}
	return h.Sum64()
}
