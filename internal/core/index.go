package core

import (
	"cmp"
	"sync"

	"github.com/muster/muster/internal/container"
	"github.com/muster/muster/internal/core/buckets"
	"github.com/muster/muster/internal/core/changelog"
)

// An Index lists the entities that have a type by the hash of a key. It gives
// candidates: the caller compares each one's present key with the one that it wants.
type Index struct {
	typ *Type
	// hash runs the game's code. It returns false for a key that equals nothing.
	hash    func(value Pointer) (uint64, bool)
	writing sync.Mutex // This is held to write while the World is shared.
	indexState
}

type indexState struct {
	known  buckets.Buckets
	failed buckets.Buckets // These are the entities for which hash panicked, all under 0.

	// A compared type has a shadow, from the first Refresh on. That cannot see a
	// value that was set and then written back, so rewritten lists those that were set.
	shadow    *changelog.Shadow `footprint:"own"`
	rewritten []uint32
	listed    container.Paged[bool] // It marks the slots in rewritten.
}

// Type returns the type that x indexes.
func (x *Index) Type() *Type { return x.typ }

// update files the entity in a slot under its present key, and returns the value
// of any panic. The entity has the type.
func (x *Index) update(slot uint32) (failure any) {
	w := x.typ.w
	if w.Shared() {
		x.writing.Lock()
		defer x.writing.Unlock()
	}
	defer func() {
		if failure = recover(); failure != nil {
			x.known.Remove(slot)
			x.failed.Put(slot, 0)
		}
		x.recycleWhenFree()
	}()
	if x.shadow != nil && !x.listed.Get(slot) {
		x.rewritten, *x.listed.At(slot) = append(x.rewritten, slot), true
	}
	if hash, ok := x.hash(x.typ.At(slot)); ok {
		x.known.Put(slot, hash)
	} else {
		x.known.Remove(slot)
	}
	x.failed.Remove(slot)
	return nil
}

func (x *Index) remove(slot uint32) {
	x.known.Remove(slot)
	x.failed.Remove(slot)
	x.recycleWhenFree()
}

// recycleWhenFree recycles now, or has the World do so when the loops end. While
// it is shared, that is left to the next Refresh.
func (x *Index) recycleWhenFree() {
	switch w := x.typ.w; {
	case x.known.Retired()+x.failed.Retired() == 0:
	case !w.loops.open():
		x.recycle()
	case !w.Shared():
		w.loops.dirty = true
	}
}

func (x *Index) recycle() {
	x.known.Recycle()
	x.failed.Recycle()
}

// updateAll is update for each of some slots that has the type. It returns the first failure.
func (x *Index) updateAll(slots []uint32) (failure any) {
	for _, slot := range slots {
		if x.typ.w.IDAt(slot) != (ID{}) && x.typ.has(slot) {
			failure = cmp.Or(failure, x.update(slot))
		}
	}
	return failure
}

// fill files every entity that has the type, in order of iteration.
func (x *Index) fill() (failure any) {
	var c Cursor
	for c.Open(x.typ.holders()); c.Next(); {
		failure = cmp.Or(failure, x.updateAll(c.Slots()))
	}
	return failure
}

// compare finds the keys that were written through pointers.
func (x *Index) compare(blocks *Blocks) (failure any) {
	if x.shadow == nil {
		x.shadow = changelog.NewShadow(x.typ.goType)
	}
	defer blocks.Release()
	failure = x.updateAll(x.rewritten)
	failure = cmp.Or(failure, x.updateAll(x.shadow.Compare(blocks.Of(x.typ))))
	x.shadow.Commit()
	for _, slot := range x.rewritten {
		*x.listed.At(slot) = false
	}
	x.rewritten = x.rewritten[:0]
	return failure
}

func (s *indexState) copyFrom(src *indexState, t *Type) {
	s.known.CopyFrom(&src.known)
	s.failed.CopyFrom(&src.failed)
	s.listed.CopyFrom(&src.listed)
	if s.rewritten = append(s.rewritten[:0], src.rewritten...); src.shadow == nil {
		s.shadow = nil
		return
	}
	if s.shadow == nil {
		s.shadow = changelog.NewShadow(t.goType)
	}
	s.shadow.CopyFrom(src.shadow)
}

// First returns the oldest candidate for a hash and its value, or nil, and
// whether there may be others.
func (x *Index) First(hash uint64) (id ID, value Pointer, more bool) {
	inline(func() {
		if x == nil {
			panic(errZeroIndex)
		}
		var slot uint32
		slot, more = x.known.First(hash)
		more = more || !x.failed.IsEmpty()
		if t, r := x.typ, x.typ.w.entities.At(slot); t.inWindow(r.Table()) {
			id, value = r.ID, t.inRow(r.Table(), r.Row, t.size)
		} else {
			id, value = x.candidate(slot)
		}
	})
	return id, value, more
}

func (x *Index) candidate(slot uint32) (ID, Pointer) {
	if x.typ.beforeRead(); slot == 0 {
		return ID{}, nil
	}
	return x.typ.w.LiveID(slot), x.typ.At(slot)
}

// Each is a loop over the candidates for a hash that pass a test, oldest first.
// It does not visit one that is filed after it began.
func (x *Index) Each(hash uint64, is func(value Pointer) bool, yield func(ID) bool) {
	t, w := x.typ, x.typ.w
	t.beforeRead()
	first, _ := x.known.First(hash)
	firstFailed, _ := x.failed.First(0)
	known, failed := x.known.WalkFrom(first), x.failed.WalkFrom(firstFailed)
	hold := w.Enter()
	defer w.Exit(hold)
	visit := func(slot uint32) bool { return yield(w.LiveID(slot)) && w.Resume(hold) && x.hash != nil }
	for slot := x.known.Next(&known); slot != 0; slot = x.known.Next(&known) {
		if is(t.At(slot)) && !visit(slot) {
			return
		}
	}
	for slot := x.failed.Next(&failed); slot != 0; slot = x.failed.Next(&failed) {
		if passes(is, t.At(slot)) && !visit(slot) {
			return
		}
	}
}

// passes runs a test that has panicked before, and takes a panic for false.
func passes(test func(Pointer) bool, value Pointer) bool {
	defer func() { _ = recover() }()
	return test(value)
}
