package entity

import "encoding/binary"

// homeLimit returns the highest slot that is worth making for an id's sake,
// among n entities.
func (x *Index) homeLimit(n int) uint32 { return uint32(min(2*uint64(n)+64, uint64(x.limit))) }

func (x *Index) isFree(slot uint32) bool {
	return slot != 0 && uint(slot) < uint(len(x.records)) && x.records[slot].State&Free != 0
}

// Adopt makes an id from elsewhere alive at a row of a table, and returns its
// slot. The id is not zero or alive, and there is Room. It gets the slot that it
// names if that is free and within about twice the number of entities.
func (x *Index) Adopt(id ID, table uint32, row int) uint32 {
	x.dropDeadKeys()
	x.neverIssue(id)
	x.jumps++
	slot := x.place(id, x.homeLimit(x.Len()))
	x.At(slot).Put(table, row)
	return slot
}

// place gives id a slot and a record in no table. It makes slots up to limit.
func (x *Index) place(id ID, limit uint32) uint32 {
	slot, state := id.Home(), uint32(0)
	if slot <= limit {
		x.growTo(int(slot) + 1)
		for n := len(x.records); n <= int(slot); n++ {
			x.records = x.records[:n+1]
			x.pushFree(uint32(n))
		}
	}
	if x.isFree(slot) {
		place, last := x.records[slot].Row, x.takeSlot()
		if last != slot {
			x.free[place], x.records[last].Row = last, place
		}
	} else {
		x.growTo(len(x.records) + 1 - len(x.free))
		slot, state = x.takeSlot(), Displaced
		x.displaced.Insert(id.Hash(), slot)
	}
	x.records[slot] = Record{ID: id, State: state}
	return slot
}

func (x *Index) pushFree(slot uint32) {
	x.records[slot].vacate(slot, len(x.free))
	x.free = append(x.free, slot)
}

// Preview returns n fresh ids for an AdoptAll with the same salt.
func (x *Index) Preview(salt uint64, n int) Run {
	s := x.rekeyed(salt)
	run := Run{s.key, make([]byte, 0, 8*n)}
	for i := range n {
		slot := uint32(len(x.records) + i - len(x.free))
		if i < len(x.free) {
			slot = x.free[len(x.free)-1-i]
		}
		run.Lo = binary.LittleEndian.AppendUint64(run.Lo, s.next+uint64(i)*counterUnit|uint64(slot))
	}
	return run
}

// AdoptAll is Adopt for the n distinct ids of some runs, which it leaves in no
// table. The ids that can have the slots that they name get them first, so that
// one that is displaced does not displace another.
//
// It moves to a key that follows from salt. A load passes a digest of the file,
// so that no later id is one that the file knew.
func (x *Index) AdoptAll(runs []Run, n int, salt uint64) (slots []uint32) {
	x.dropDeadKeys()
	x.issuer = x.rekeyed(salt)
	x.jumps++
	for _, run := range runs {
		x.noteKey(run.Hi)
		for i := 0; run.Hi == x.key && i < run.Len(); i++ {
			x.neverIssue(run.At(i))
		}
	}
	slots = make([]uint32, n)
	rest := n - x.placeBeyond(runs, slots)
	for _, homeOnly := range []bool{true, false} {
		for r, first := 0, 0; r < len(runs) && rest > 0; r, first = r+1, first+runs[r].Len() {
			for i := range runs[r].Len() {
				if id := runs[r].At(i); slots[first+i] == 0 && (!homeOnly || x.isFree(id.Home())) {
					slots[first+i] = x.place(id, x.homeLimit(0))
					rest--
				}
			}
		}
	}
	return slots
}

// placeBeyond places the ids that name slots past the last record, but within
// the homeLimit. It notes their slots, and counts them.
func (x *Index) placeBeyond(runs []Run, slots []uint32) (placed int) {
	old, limit := uint32(len(x.records)), x.homeLimit(x.Len()+len(slots))
	end := old
	for _, run := range runs {
		for i := range run.Len() {
			if slot := run.At(i).Home(); slot >= end && slot <= limit {
				end = slot + 1
			}
		}
	}
	if int(end) > cap(x.records) {
		x.growTo(int(end))
	} else {
		clear(x.records[old:end])
	}
	x.records = x.records[:end]
	records := x.records
	for _, run := range runs {
		for i := range run.Len() {
			id := run.At(i)
			if slot := id.Home(); slot >= old && slot < end && records[slot].ID.lo == 0 {
				records[slot].ID, slots[i] = id, slot
				placed++
			}
		}
		slots = slots[run.Len():]
	}
	for slot := end - 1; slot >= old && placed < int(end-old); slot-- {
		if records[slot].ID.lo == 0 {
			x.pushFree(slot)
		}
	}
	return placed
}
