package core

import (
	"encoding/binary"
	"fmt"

	"github.com/muster/muster/archetype"
)

// How a load enters a World. After CheckLoad nothing can fail, and no user code
// may run from Seat until every entity has been lodged and every value written.

// An IDRun is some ids with the same first half.
type IDRun struct {
	Hi uint64
	Lo []byte // eight little-endian bytes for each
}

// Len returns the number of ids.
func (r IDRun) Len() int { return len(r.Lo) / 8 }

// At returns the i'th id.
func (r IDRun) At(i int) ID { return MakeID(r.Hi, binary.LittleEndian.Uint64(r.Lo[8*i:])) }

// FreshIDs returns the n ids that the World would issue after Rekey(salt), for
// a Seat with the same salt. It leaves the World as it is.
func (w *World) FreshIDs(op string, salt uint64, n int) IDRun {
	w.mustOwn(op)
	defer func(before issuer) { w.issuer = before }(w.issuer)
	w.Rekey(salt)
	run := IDRun{w.key, make([]byte, 0, 8*n)}
	for i := range n {
		slot := uint32(len(w.records) + i - len(w.free))
		if i < len(w.free) {
			slot = w.free[len(w.free)-1-i]
		}
		run.Lo = binary.LittleEndian.AppendUint64(run.Lo, w.next+uint64(i)*counterUnit|uint64(slot))
	}
	return run
}

// CheckLoad returns an error unless the World can take n ids, which are
// distinct and not zero, in the given number of shapes: now, or after a Reset.
func (w *World) CheckLoad(op string, ids []IDRun, n, shapes int, afterReset bool) error {
	w.mustOwn(op)
	if afterReset {
		ids, n = nil, n-w.Len()
	}
	for _, run := range ids {
		for i := 0; i < run.Len() && w.Len() > 0; i++ {
			if w.Slot(run.At(i)) != 0 {
				return failOn(op, run.At(i), ErrExists)
			}
		}
	}
	// Inside a loop, a shape may need a spill table too.
	if len(w.tables)+2*shapes > maxTables {
		return fmt.Errorf("muster: %s: %w: no room for %d more combinations of table components", op, ErrFull, shapes)
	}
	return w.CheckRoom(op, n)
}

// Seat re-keys the World with salt, makes n ids alive and returns their slots.
// Each must then be given to Lodge. The ids that can have their own slots get
// them first, so that one that is displaced does not displace another.
func (w *World) Seat(ids []IDRun, n int, salt uint64) []uint32 {
	w.Rekey(salt)
	adopted := w.adopted
	for _, run := range ids {
		adopted = adopted || run.Hi != w.key && run.Hi&versionMask == version8
		for i := 0; run.Hi == w.key && i < run.Len(); i++ {
			if counter := run.At(i).Lo() &^ (counterUnit - 1); counter >= w.next && counter < counterEnd {
				w.next = counter + counterUnit
			}
		}
	}
	slots := make([]uint32, n)
	rest := n - w.seatBeyond(ids, slots)
	for _, ownSlotOnly := range []bool{true, false} {
		for r, first := 0, 0; r < len(ids) && rest > 0; r, first = r+1, first+ids[r].Len() {
			for i := range ids[r].Len() {
				if id := ids[r].At(i); slots[first+i] == 0 && (!ownSlotOnly || w.isFree(uint32(id.Lo()))) {
					slots[first+i] = w.seat(id, 0, 0, 0)
					rest--
				}
			}
		}
	}
	w.adopted = adopted
	w.adoptions++
	return slots
}

func (w *World) isFree(slot uint32) bool {
	return slot != 0 && uint(slot) < uint(len(w.records)) && w.records[slot].state&flagFree != 0
}

// seatBeyond seats the ids whose own slots are past the last record, but within
// about twice the number of entities. It notes their slots, and counts them.
func (w *World) seatBeyond(ids []IDRun, slots []uint32) (seated int) {
	old := uint32(len(w.records))
	limit := uint32(min(2*uint64(w.Len()+len(slots))+64, uint64(w.maxEntities)))
	end := old
	for _, run := range ids {
		for i := range run.Len() {
			if slot := uint32(run.At(i).Lo()); slot >= end && slot <= limit {
				end = slot + 1
			}
		}
	}
	if int(end) > cap(w.records) {
		w.reserveSlots(int(end))
	} else {
		clear(w.records[old:end])
	}
	records := w.records[:end]
	for _, run := range ids {
		for i := range run.Len() {
			id := run.At(i)
			if slot := uint32(id.Lo()); slot >= old && slot < end && records[slot].id.Lo() == 0 {
				records[slot].id, slots[i] = id, slot
				seated++
			}
		}
		slots = slots[run.Len():]
	}
	for slot := end - 1; slot >= old && seated < int(end-old); slot-- {
		if records[slot].id.Lo() == 0 {
			records[slot] = vacant(slot, len(w.free))
			w.free = append(w.free, slot)
		}
	}
	w.records = records
	return seated
}

// Lodge gives seated entities rows at the end of the table for a set of table
// types, whose values the caller must write. With no slots, it only gives the
// table its place in the order of iteration.
func (w *World) Lodge(shape archetype.Mask, slots []uint32) Group {
	t := w.tableFor(shape)
	if len(slots) == 0 {
		if !w.info[t.ID()].active {
			w.grow(t, 0)
		}
		return Group{}
	}
	t = w.admit(t, len(slots))
	first, table := t.Len(), t.ID()
	copy(t.Extend(len(slots)), slots)
	for i, slot := range slots {
		w.records[slot].put(table, first+i)
	}
	return Group{Slots: slots, table: t, row: first}
}

// Furnish returns where to write a lodged entity's value of t. For a sparse
// type or a relation, it first puts the entity in the set.
func (t *Type) Furnish(slot uint32) Pointer {
	if t.sparse {
		return t.insert(slot)
	}
	return t.At(slot)
}

// LinkSlots is [Type.Link] for two lodged entities.
func (t *Type) LinkSlots(source, target uint32) Pointer { return t.link(source, target) }

// Arrivals are loaded components whose OnAdd hooks have yet to run.
type Arrivals []arrival

type arrival struct {
	typ *Type
	ids []ID
}

// Note records that the entities in some slots have been given t.
func (a *Arrivals) Note(t *Type, slots []uint32) {
	for i := 0; t.observed && i < len(slots); i++ {
		t.logWrite(slots[i], true)
	}
	if t.hooks[OnAdd] != nil {
		ids := make([]ID, len(slots))
		for i, slot := range slots {
			ids[i] = t.w.records[slot].id
		}
		*a = append(*a, arrival{t, ids})
	}
}

// Announce runs the hooks, for the components that are still there.
func (a Arrivals) Announce(w *World) {
	hold := w.Enter()
	defer w.Exit(hold)
	for _, arrival := range a {
		for _, id := range arrival.ids {
			if !w.Resume(hold) {
				return
			}
			arrival.typ.runWriteHooks(id, true)
		}
	}
}
