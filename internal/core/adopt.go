package core

import (
	"errors"
	"math/bits"
	"math/rand/v2"
)

// The seeds keep ids from outside from being chosen to collide. They affect no
// result, only where an index keeps its entries.
var hashSeed, otherSeed = rand.Uint64(), rand.Uint64()

func hashID(id ID) uint32 {
	hi, lo := bits.Mul64(id.Hi()^hashSeed, id.Lo()^otherSeed)
	return uint32((hi ^ lo) * goldenRatio >> 32)
}

func (w *World) findDisplaced(id ID) uint32 {
	cells := w.displaced.cells
	if len(cells) == 0 {
		return 0
	}
	hash := hashID(id)
	for i := uint(hash); ; i++ {
		if c := cells[i&uint(len(cells)-1)]; c.value == 0 || c.hash == hash && w.recordAt(c.value).id == id {
			return c.value
		}
	}
}

// Adopt makes an entity with no components under a given id.
func (w *World) Adopt(id ID) error {
	const op = "CreateWithID"
	w.mustOwn(op)
	switch {
	case id == ID{}:
		return errors.New("muster: CreateWithID: the zero id means no entity")
	case w.Slot(id) != 0:
		return failOn(op, id, ErrExists)
	}
	if err := w.CheckRoom(op, 1); err != nil {
		return err
	}
	t := w.admit(w.tables[rootTable], 1)
	t.Append(w.seat(id, t.ID(), t.Len(), w.Len()))
	return nil
}

// seat gives an id that is not alive a slot and a record, and returns the
// slot. The id gets its own slot if that is free and within about twice the
// expected number of entities.
func (w *World) seat(id ID, table uint32, row, expected int) uint32 {
	slot, state := uint32(id.Lo()), table<<tableShift
	if uint64(slot) <= min(2*uint64(expected)+64, uint64(w.maxEntities)) {
		w.reserveSlots(int(slot) + 1)
		for n := len(w.records); n <= int(slot); n++ {
			w.records = append(w.records, vacant(uint32(n), len(w.free)))
			w.free = append(w.free, uint32(n))
		}
	}
	if slot != 0 && uint(slot) < uint(len(w.records)) && w.records[slot].state&flagFree != 0 {
		place, last := w.records[slot].row, w.takeSlot()
		if last != slot {
			w.free[place], w.records[last].row = last, place
		}
	} else {
		w.reserveSlots(len(w.records) + 1 - len(w.free))
		slot = w.takeSlot()
		w.displaced.insert(hashID(id), slot)
		state |= flagDisplaced
	}
	w.records[slot] = record{id, uint32(row), state}

	w.adoptions++
	w.adopted = w.adopted || id.Hi()&versionMask == version8
	if counter := id.Lo() &^ (counterUnit - 1); id.Hi() == w.key && counter >= w.next && counter < counterEnd {
		w.next = counter + counterUnit
	}
	return slot
}
