package core

import (
	"cmp"
	"slices"

	"github.com/muster/muster/internal/container"
)

// indexSet owns a World's Indexes. Where the game's key function panics, it first
// finishes with every other entity and Index. The hooks run, and then the panic goes on.
type indexSet struct {
	all     []*Index
	written []written // These values wait for Announce, since they may not be final.
	unbuilt []*Index  // A Restore has yet to fill these, which are newer than its snapshot.
	blocks  Blocks
}

type written struct {
	typ  *Type
	slot uint32
}

// NewIndex returns an Index of the entities that have t, now and later.
func (t *Type) NewIndex(hash func(value Pointer) (uint64, bool)) *Index {
	w, x := t.w, &Index{typ: t, hash: hash}
	w.mustOwn("NewIndex")
	repanic(x.fill())
	t.indexes, w.indexes.all = append(t.indexes, x), append(w.indexes.all, x)
	t.observersChanged()
	return x
}

// Close empties x for good.
func (x *Index) Close() {
	t, w := x.typ, x.typ.w
	w.mustOwn("closing an index")
	isX := func(other *Index) bool { return other == x }
	w.indexes.all = slices.DeleteFunc(w.indexes.all, isX)
	if t.indexes = slices.DeleteFunc(t.indexes, isX); len(t.indexes) == 0 {
		t.indexes = nil
	}
	x.hash, x.indexState = nil, indexState{}
	t.observersChanged()
}

// IsIndexed reports whether t has an Index.
func (t *Type) IsIndexed() bool { return t.indexes != nil }

func repanic(failure any) {
	if failure != nil {
		panic(failure)
	}
}

// reindex files the entity in a slot, which has t, in each of t's Indexes. It
// returns the value of any panic.
func (t *Type) reindex(slot uint32) (failure any) {
	for _, x := range t.indexes {
		failure = cmp.Or(failure, x.update(slot))
	}
	return failure
}

func (s *indexSet) noteWrite(t *Type, slot uint32) { s.written = append(s.written, written{t, slot}) }

// catchUp files the values that have been noted, and returns the value of any panic.
func (s *indexSet) catchUp() (failure any) {
	for _, w := range s.written {
		for _, x := range w.typ.indexes {
			failure = cmp.Or(failure, x.updateAll([]uint32{w.slot}))
		}
	}
	s.written = s.written[:0]
	return failure
}

// HasIndexes reports whether RefreshIndexes has anything to do.
func (w *World) HasIndexes() bool { return len(w.indexes.all) > 0 }

// RefreshIndexes makes the Indexes of compared types find what was written
// through pointers. No loop is open.
func (w *World) RefreshIndexes() {
	var failure any
	for _, x := range w.indexes.all {
		if c := x.typ.changes; c != nil && c.compared {
			failure = cmp.Or(failure, x.compare(&w.indexes.blocks))
		}
	}
	w.indexes.recycle()
	repanic(failure)
}

func (s *indexSet) recycle() {
	for _, x := range s.all {
		x.recycle()
	}
}

// Clear implements Owner.
func (s *indexSet) Clear(*World) {
	for _, x := range s.all {
		x.copyFrom(&indexState{}, x.typ)
	}
	s.written = s.written[:0]
}

// Shrink implements Owner.
func (s *indexSet) Shrink(*World) {
	for _, x := range s.all {
		x.known.Shrink()
		x.failed.Shrink()
		x.listed.Shrink()
		if x.rewritten = container.Trimmed(x.rewritten); x.shadow != nil {
			x.shadow.Shrink()
		}
	}
	s.written, s.blocks = container.Trimmed(s.written), Blocks{}
}

type savedIndex struct {
	of    *Index
	state indexState
}

// Capture implements Owner.
func (s *indexSet) Capture(_ *World, reuse any) any {
	saved := container.Reused[[]savedIndex](reuse)
	for i, x := range s.all {
		if i == len(*saved) || (*saved)[i].of != x {
			*saved = append(slices.Delete(*saved, i, len(*saved)), savedIndex{of: x})
		}
		(*saved)[i].state.copyFrom(&x.indexState, x.typ)
	}
	*saved = slices.Delete(*saved, len(s.all), len(*saved))
	return saved
}

// Restore implements Owner.
func (s *indexSet) Restore(_ *World, from any) {
	saved := *from.(*[]savedIndex)
	s.written, s.unbuilt = s.written[:0], nil
	for _, x := range s.all {
		if i := slices.IndexFunc(saved, func(s savedIndex) bool { return s.of == x }); i >= 0 {
			x.copyFrom(&saved[i].state, x.typ)
		} else {
			x.copyFrom(&indexState{}, x.typ)
			s.unbuilt = append(s.unbuilt, x)
		}
	}
}

// unshare fills the Indexes that are newer than a snapshot, since that too runs the game's code.
func (s *indexSet) unshare(*World) {
	var failure any
	for _, x := range s.unbuilt {
		failure = cmp.Or(failure, x.fill())
	}
	s.unbuilt = nil
	repanic(failure)
}
