package entity

import (
	"math/bits"
	"slices"

	"github.com/muster/muster/internal/container"
)

// Max is the most entities that an Index can hold.
const Max = 1<<31 - 2

// An Index issues ids, and keeps a [Record] for each live one.
//
// Slot 0 is no entity's. Every other slot is either alive or once in free, and
// a live id is either in the slot that it names or once in displaced. Which ids
// and slots come next depends on the calls so far, and never on capacity.
type Index struct {
	records []Record
	free    []uint32 // The free slots form a stack.
	issuer
	displaced   container.HashIndex
	adoptedKeys keyFilter // It holds at least the key of each live adopted id.
	liveKeys    int       // It held this many when the dead ones were last dropped.
	limit       int

	// CopyFrom leaves these alone.
	reserved int    // Shrink leaves room for this many.
	jumps    uint64 // It counts the arrivals of entities that were not issued.
}

// Init prepares a zero Index to hold at most limit entities, with room for capacity.
func (x *Index) Init(seed uint64, capacity, limit int) {
	x.limit = min(limit, Max)
	x.reserved = min(capacity, x.limit)
	x.chain = seed
	x.issuer = x.rekeyed(0)
	x.records, x.free = make([]Record, 1, x.reserved+1), make([]uint32, 0, x.reserved)
	x.records[0].vacate(0, 0)
}

// Len returns the number of live entities.
func (x *Index) Len() int { return max(len(x.records)-1-len(x.free), 0) }

// Limit returns the most entities that may be alive.
func (x *Index) Limit() int { return x.limit }

// Room returns how many more entities fit under the limit.
func (x *Index) Room() int { return x.limit - x.Len() }

// Slots returns a number greater than every slot in use. It is 0 before Init.
func (x *Index) Slots() int { return len(x.records) }

// SlotCapacity returns the number of slots that there is memory for.
func (x *Index) SlotCapacity() int { return cap(x.records) }

// AtHome reports whether id is alive in the slot that it names.
func (x *Index) AtHome(id ID) bool {
	return uint(uint32(id.lo)) < uint(len(x.records)) && x.At(uint32(id.lo)).ID == id
}

// Slot returns the slot of a live entity, or 0.
func (x *Index) Slot(id ID) uint32 {
	slot := uint32(id.lo)
	inline(func() {
		if x.AtHome(id) {
			return
		}
		if slot = 0; x.HasDisplaced() {
			slot = x.findDisplaced(id)
		}
	})
	return slot
}

// HasDisplaced reports whether any live id is away from the slot that it names.
func (x *Index) HasDisplaced() bool { return x.displaced.Len() != 0 }

func (x *Index) findDisplaced(id ID) uint32 {
	return x.displaced.Find(id.Hash(), func(slot uint32) bool { return x.At(slot).ID == id })
}

// IDAt returns the entity in a slot, or the zero ID.
func (x *Index) IDAt(slot uint32) ID {
	if uint(slot) < uint(len(x.records)) && x.records[slot].State&Free == 0 {
		return x.records[slot].ID
	}
	return ID{}
}

// CopyIDs sets ids[slot] to IDAt(slot), for every slot.
func (x *Index) CopyIDs(ids []ID) {
	records := x.records
	ids = ids[:len(records)]
	for slot := range records {
		r := &records[slot]
		live := uint64(r.State&Free) - 1
		ids[slot] = ID{hi: r.ID.hi & live, lo: r.ID.lo & live}
	}
}

// A Stamp differs from every earlier one of its Index if an entity has arrived
// in between, by any route.
type Stamp struct{ key, next, jumps uint64 }

// Stamp returns the present Stamp.
func (x *Index) Stamp() Stamp { return Stamp{x.key, x.next, x.jumps} }

// CanIssue reports whether Issue can go ahead with no call of Prepare.
func (x *Index) CanIssue() bool {
	return (len(x.free) != 0 || len(x.records) < cap(x.records)) && x.next < counterEnd
}

// Prepare makes it possible to issue n ids, for which there is Room.
func (x *Index) Prepare(n int) {
	x.growTo(len(x.records) + n - len(x.free))
	if uint64(n) > (counterEnd-x.next)/counterUnit {
		x.issuer = x.rekeyed(0)
	}
}

// Reserve makes room to issue and free n entities in all, or as many as the limit.
func (x *Index) Reserve(n int) {
	x.growTo(min(n, x.limit) + 1)
	if cap(x.free) < cap(x.records)-1 {
		x.free = container.Resized(x.free, cap(x.records)-1)
	}
}

// growTo makes room for n records in all, and never for more than the limit allows.
func (x *Index) growTo(n int) {
	if n > cap(x.records) {
		// The capacity is one more than a power of two, since slot 0 is no entity's.
		size := max(uint64(1)<<bits.Len(uint(n-2)), 64)
		x.records = container.Resized(x.records, int(min(size, uint64(x.limit)))+1)
	}
}

func (x *Index) takeSlot() uint32 {
	if n := len(x.free) - 1; n >= 0 {
		slot := x.free[n]
		x.free = x.free[:n]
		return slot
	}
	n := len(x.records)
	x.records = x.records[:n+1]
	return uint32(n)
}

// Issue makes an entity at a row of a table. Its slot is its Home.
func (x *Index) Issue(table uint32, row int) (id ID) {
	inline(func() {
		slot := x.takeSlot()
		id = ID{x.key, x.next | uint64(slot)}
		x.next += counterUnit
		r := x.At(slot)
		r.ID, r.Row, r.State = id, uint32(row), table<<TableShift
	})
	return id
}

// IssueAll makes an entity for each element of slots, at the rows of a table
// from first on, and stores its slot there.
func (x *Index) IssueAll(slots []uint32, table uint32, first int) {
	reused := x.free[len(x.free)-min(len(slots), len(x.free)):]
	x.free = x.free[:len(x.free)-len(reused)]
	fresh := uint32(len(x.records))
	x.records = x.records[:len(x.records)+len(slots)-len(reused)]

	records, key, next, row, state := x.Records(), x.key, x.next, uint32(first), table<<TableShift
	for i := range slots {
		slot := fresh + uint32(i-len(reused))
		if j := len(reused) - 1 - i; uint(j) < uint(len(reused)) {
			slot = reused[j]
		}
		slots[i] = slot
		r := records.At(slot)
		r.ID, r.Row, r.State = ID{key, next | uint64(slot)}, row, state
		next += counterUnit
		row++
	}
	x.next = next
}

// CanFree reports whether FreeAtHome can go ahead.
func (x *Index) CanFree() bool { return len(x.free) < cap(x.free) }

func (x *Index) prepareFree(n int) {
	if need := len(x.free) + n; need > cap(x.free) {
		x.free = container.Resized(x.free, min(max(2*need, 64), cap(x.records)))
	}
}

// FreeAtHome is Free for the record r of an entity that is not displaced.
func (x *Index) FreeAtHome(r *Record, slot uint32) {
	n := len(x.free)
	x.free = x.free[:n+1]
	x.free[n] = slot
	r.vacate(slot, n)
}

// Free ends the id in a slot, and lets the slot be used again.
func (x *Index) Free(slot uint32) {
	x.prepareFree(1)
	x.forgetDisplaced(slot)
	x.FreeAtHome(x.At(slot), slot)
}

func (x *Index) forgetDisplaced(slot uint32) {
	if r := x.At(slot); r.State&Displaced != 0 {
		x.displaced.Remove(r.ID.Hash(), slot)
	}
}

// FreeAll frees some slots, the last first, so that the next entities take them
// in the same order. It first calls release for each one that has a flag.
func (x *Index) FreeAll(slots []uint32, release func(slot uint32)) {
	place := len(x.free)
	x.prepareFree(len(slots))
	x.free = x.free[:place+len(slots)]
	free := x.free[place:]
	for i := range free {
		slot := slots[len(slots)-1-i]
		r := x.At(slot)
		if r.State&FlagMask != 0 {
			release(slot)
			x.forgetDisplaced(slot)
		}
		r.vacate(slot, place+i)
		free[i] = slot
	}
}

// Clear ends every id. None of them is issued again.
func (x *Index) Clear() {
	x.records, x.free = x.records[:1], x.free[:0]
	x.displaced.Clear()
	x.adoptedKeys.Clear()
	x.liveKeys = 0
	x.jumps++
}

// Shrink drops the free slots at the end. One before a live slot has to stay,
// since the live entity's id names its place.
func (x *Index) Shrink() {
	n := len(x.records)
	for n > 1 && x.records[n-1].State&Free != 0 {
		n--
	}
	free := slices.DeleteFunc(x.free, func(slot uint32) bool { return int(slot) >= n })
	x.free = container.Resized(free, max(len(free), x.reserved))
	x.records = container.Resized(x.records[:n], max(n, x.reserved+1))
	for place, slot := range x.free {
		x.records[slot].Row = uint32(place)
	}
	x.displaced.Shrink()
	x.dropDeadKeys()
	x.adoptedKeys.Shrink()
}

// CopyFrom gives x the entities of src and its ids to come.
func (x *Index) CopyFrom(src *Index) {
	// CanIssue takes spare capacity for room, so that must not pass the limit.
	x.limit, x.records = src.limit, x.records[:0]
	x.growTo(max(len(src.records), 2))
	x.records, x.free = append(x.records, src.records...), append(x.free[:0], src.free...)
	x.issuer, x.liveKeys = src.issuer, src.liveKeys
	x.displaced.CopyFrom(&src.displaced)
	x.adoptedKeys.CopyFrom(&src.adoptedKeys.HashIndex)
	x.jumps++
}
