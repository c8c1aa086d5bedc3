package core

import "hash/maphash"

// Watch makes every access to a type call f first, or with nil stops that.
// While it is set, Get takes its slow path. Call it while nothing else runs.
func (w *World) Watch(f func(t *Type, write bool)) {
	w.types.watcher = f
	for _, t := range w.Types() {
		t.chooseFastPaths()
	}
}

func (t *Type) noteAccess(write bool) {
	if f := t.w.types.watcher; f != nil {
		f(t, write)
	}
}

// beforeRead is mustExist and noteAccess, for the price of one test.
func (t *Type) beforeRead() {
	if !t.readable {
		t.noteRead()
	}
}

//go:noinline
func (t *Type) noteRead() {
	t.mustExist()
	t.noteAccess(false)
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
		for l := range r.Numbers() {
			add(r.Value(l), 1)
		}
		return h.Sum64()
	}
	for _, b := range new(Blocks).Of(t) {
		add(b.Base, len(b.Slots))
	}
	return h.Sum64()
}
