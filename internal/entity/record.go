package entity

// Invariant for unsafe: a slot given to Index.At is less than Index.Slots.

import "unsafe"

// A Record says where an entity is. In a free slot, Row is the slot's place in
// the stack of free ones.
type Record struct {
	ID    ID
	Row   uint32
	State uint32 // The table is above TableShift, and the flags are below.
}

// The layout of Record.State. The flags from FirstSpareFlag up are the caller's,
// and are cleared when a slot is freed.
const (
	Free = 1 << iota
	Displaced
	FirstSpareFlag

	TableShift = 12
	FlagMask   = 1<<TableShift - 1
	MaxTables  = 1 << (32 - TableShift)
)

// Table returns the number of the entity's table.
func (r *Record) Table() uint32 { return r.State >> TableShift }

// Put changes the table and the row, and keeps the flags.
func (r *Record) Put(table uint32, row int) {
	r.Row, r.State = uint32(row), table<<TableShift|r.State&FlagMask
}

// vacate makes r the record of a free slot. No id finds it, since its id then
// names another slot.
func (r *Record) vacate(slot uint32, place int) {
	r.ID.lo, r.Row, r.State = uint64(^slot), uint32(place), Free
}

// Records is the address of an Index's records, for a loop to keep in a
// register. It is good until the Index next grows or shrinks.
type Records struct{ first *Record }

// Records returns the records of x.
func (x *Index) Records() Records { return Records{unsafe.SliceData(x.records)} }

// At is [Index.At].
func (r Records) At(slot uint32) *Record {
	return (*Record)(unsafe.Add(unsafe.Pointer(r.first), uintptr(slot)*unsafe.Sizeof(Record{})))
}

// At returns the record in a slot. With no bounds check, the compiler can drop
// a look-up whose result goes unused.
func (x *Index) At(slot uint32) *Record {
	return (*Record)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(x.records)), uintptr(slot)*unsafe.Sizeof(Record{})))
}

// inline calls f, and so makes a function of any size inlinable; see its
// namesake in package core.
func inline(f func()) { f() }
