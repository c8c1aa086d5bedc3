package core

import (
	"math/bits"

	"github.com/muster/muster/internal/container"
	"github.com/muster/muster/internal/core/links"
	"github.com/muster/muster/internal/entity"
	"github.com/muster/muster/storage"
)

const (
	sparseGroups = 7
	sparseFlags  = flagSparse<<sparseGroups - flagSparse
	// probedTypes is how many sparse types are found by a flag alone.
	probedTypes = 4 * sparseGroups
)

// The flags must fit beside the table.
const _ = uint(entity.FlagMask - sparseFlags)

// sparseSets owns the sets of the sparse types and relations, and finds those
// that an entity is in without asking them all.
//
// Each type is in one of a few groups, and a record has a flag for each group of
// which the entity has had a type. Every type after the first probedTypes also
// has a bit by slot, 64 types to a word. Flags and bits stay until the entity goes.
type sparseSets struct {
	types []*Type // They are in the order in which they became sparse.
	words []container.Paged[uint64]
}

// A sparseMark is a type's flag and, unless bit is 0, its bit.
type sparseMark struct {
	flag, word uint32
	bit        uint64
}

// add moves a type that no entity has out of the tables. Tables that name it
// stay, but nothing leads to them any more.
func (s *sparseSets) add(t *Type) {
	t.mark = sparseMark{flag: flagSparse << (len(s.types) % sparseGroups)}
	if n := len(s.types) - probedTypes; n >= 0 {
		t.mark = sparseMark{flagSparse << (n / 64 % sparseGroups), uint32(n / 64), 1 << (n % 64)}
		if n%64 == 0 {
			s.words = append(s.words, container.Paged[uint64]{})
		}
	}
	s.types = append(s.types, t)
	t.sparse, t.set = true, storage.NewSparseSet(t.layout)
	if t == t.w.types.disabled {
		t.w.types.anyDisabled = true
	}
	t.columns.bases, t.columns.partial, t.adding, t.dropping = nil, false, noShortcut, noShortcut
	t.chooseFastPaths()
}

// markHolder notes that the entity with a record is in t's set, or the target
// of one of its links.
func (t *Type) markHolder(r *entity.Record, slot uint32) {
	if r.State |= t.mark.flag; t.mark.bit != 0 {
		t.setBit(slot)
	}
}

//go:noinline
func (t *Type) setBit(slot uint32) { *t.w.sparse.words[t.mark.word].At(slot) |= t.mark.bit }

// appendHeld appends, in order of id, the sparse types that the entity in a slot
// has and the relations that it is at either end of.
func (s *sparseSets) appendHeld(list []*Type, r *entity.Record, slot uint32) []*Type {
	consider := func(t *Type) {
		if t.set.Find(slot) >= 0 || t.relation != nil && t.relation.List(slot, links.Target) != nil {
			list = insertByID(list, t)
		}
	}
	for groups := r.State & sparseFlags / flagSparse; groups != 0; groups &= groups - 1 {
		group := bits.TrailingZeros32(groups)
		for i := group; i < min(len(s.types), probedTypes); i += sparseGroups {
			consider(s.types[i])
		}
		for i := group; i < len(s.words); i += sparseGroups {
			for word := s.words[i].Get(slot); word != 0; word &= word - 1 {
				consider(s.types[probedTypes+64*i+bits.TrailingZeros64(word)])
			}
		}
	}
	return list
}

// insertByID adds t to a list that is in order of id.
func insertByID(list []*Type, t *Type) []*Type {
	list = append(list, t)
	for i := len(list) - 1; i > 0 && list[i-1].id > t.id; i-- {
		list[i-1], list[i] = t, list[i-1]
	}
	return list
}

// heldRoom is enough types for most entities' lists to stay on the stack.
const heldRoom = 16

// appendHeld is sparseSets.appendHeld, with a quick way out.
func (w *World) appendHeld(list []*Type, slot uint32) []*Type {
	if r := w.entities.At(slot); r.State&sparseFlags != 0 {
		return w.sparse.appendHeld(list, r, slot)
	}
	return list
}

// unmark clears the bits of an entity that is going.
func (s *sparseSets) unmark(r *entity.Record, slot uint32) {
	for groups := r.State & sparseFlags / flagSparse; groups != 0 && len(s.words) > 0; groups &= groups - 1 {
		for i := bits.TrailingZeros32(groups); i < len(s.words); i += sparseGroups {
			if word := s.words[i].Find(slot); word != nil {
				*word = 0
			}
		}
	}
}

// Clear implements Owner.
func (s *sparseSets) Clear(w *World) { s.Restore(w, &savedSets{}) }

// Shrink implements Owner.
func (s *sparseSets) Shrink(*World) {
	for _, t := range s.types {
		t.set.Shrink()
	}
	for i := range s.words {
		s.words[i].Shrink()
	}
}

type savedSets struct {
	sets  []storage.SparseSet
	words []container.Paged[uint64]
}

// Capture implements Owner.
func (s *sparseSets) Capture(_ *World, reuse any) any {
	saved := container.Reused[savedSets](reuse)
	for i, t := range s.types {
		if i == len(saved.sets) {
			saved.sets = append(saved.sets, storage.NewSparseSet(t.layout))
		}
		saved.sets[i].CopyFrom(&t.set)
		t.unshareSet(&saved.sets[i])
	}
	saved.words = append(saved.words, make([]container.Paged[uint64], len(s.words)-len(saved.words))...)
	for i := range s.words {
		saved.words[i].CopyFrom(&s.words[i])
	}
	return saved
}

// unshareSet gives the values in t's set, or a copy of it, their own slices and
// maps. It leaves those that have been removed.
func (t *Type) unshareSet(set *storage.SparseSet) {
	for cell := 0; t.detach != nil && t.relation == nil && cell < set.Cells(); cell++ {
		if set.Keys(cell)[0]&marked == 0 {
			t.detach(set.At(cell))
		}
	}
}

// Restore implements Owner.
func (s *sparseSets) Restore(_ *World, from any) {
	saved := from.(*savedSets)
	for i, t := range s.types {
		if i < len(saved.sets) {
			t.set.CopyFrom(&saved.sets[i])
		} else {
			t.set.Clear()
		}
	}
	for i := range s.words {
		if i < len(saved.words) {
			s.words[i].CopyFrom(&saved.words[i])
		} else {
			s.words[i].Clear()
		}
	}
}

func (s *sparseSets) unshare(*World) {
	for _, t := range s.types {
		t.unshareSet(&t.set)
	}
}

// SparseSet returns the set that holds a sparse type, for measuring.
func (t *Type) SparseSet() *storage.SparseSet { return &t.set }
