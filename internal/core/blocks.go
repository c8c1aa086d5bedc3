package core

import (
	"slices"

	"github.com/muster/muster/internal/container"
	"github.com/muster/muster/internal/core/changelog"
)

// Blocks lists where all the values of one component type are, with no query.
// The zero value is ready, and can be used again and again.
type Blocks struct {
	list  []changelog.Block
	slots []uint32 // It holds the slots of the blocks whose keys are marked.
}

// Of returns t's values. A slot of 0 stands for a value that has been removed.
// The result is good until the next structural change, or the next call.
//
// First comes a block for each page of a sparse type, or for each of its tables
// in order of iteration, empty ones too. Any further blocks hold entities that
// gained t inside a loop that is still open.
func (b *Blocks) Of(t *Type) []changelog.Block {
	b.Release()
	w := t.w
	if t.sparse {
		for cell := 0; cell < t.set.Cells(); {
			keys := t.set.Keys(cell)
			b.add(t, keys, t.set.At(cell))
			cell += len(keys)
		}
		return b.list
	}
	for _, table := range t.columns.active {
		b.add(t, w.tables.all[table].Keys(), t.base(table))
	}
	for _, table := range w.pending.grown {
		for spill := range w.tables.spills(table) {
			if base := t.base(spill.ID()); base != nil {
				b.add(t, spill.Keys(), base)
			}
		}
	}
	for i := range w.pending.touched {
		if e := &w.pending.touched[i]; t.base(e.from) == nil && t.base(e.to) != nil {
			b.add(t, SliceAt[uint32](Addr(&e.slot), 1), t.touchedValue(e))
		}
	}
	return b.list
}

func (b *Blocks) add(t *Type, keys []uint32, base Pointer) {
	if t.w.loops.dirty && unmarkedPrefix(keys) < len(keys) {
		start := len(b.slots)
		for _, key := range keys {
			b.slots = append(b.slots, t.w.pending.holder(t, key))
		}
		keys = slices.Clip(b.slots[start:])
	}
	b.list = append(b.list, changelog.Block{Slots: keys, Base: base})
}

// Release lets go of the World's memory.
func (b *Blocks) Release() { b.list, b.slots = container.Emptied(b.list), b.slots[:0] }

// unmarkedPrefix returns the number of keys before the first that is marked.
func unmarkedPrefix(keys []uint32) int {
	n := 0
	for rest := keys; len(rest) >= 8 && (rest[0]|rest[1]|rest[2]|rest[3]|rest[4]|rest[5]|rest[6]|rest[7])&marked == 0; rest = rest[8:] {
		n += 8
	}
	for n < len(keys) && keys[n]&marked == 0 {
		n++
	}
	return n
}
