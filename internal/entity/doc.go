// Package entity holds ids, and the [Index] that says where each entity is.
//
// An id names its slot, so finding an entity takes one record:
//
//	id       [ key | counter | slot ]
//	                            |
//	records  [ id | row | table, flags ]
//
// An id from elsewhere whose slot is taken, or far beyond the last, is
// displaced: it lives in another slot, which a hash index finds.
package entity
