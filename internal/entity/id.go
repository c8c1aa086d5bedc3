package entity

import (
	"encoding/binary"

	"github.com/google/uuid"
)

// An ID is an entity's UUID. Those that a World issues are version 8:
//
//	hi  [ 48 key bits | version | 12 key bits ]
//	lo  [ variant | 30-bit counter | 32-bit slot ]
type ID struct{ hi, lo uint64 }

// MakeID returns the ID with the given halves.
func MakeID(hi, lo uint64) ID { return ID{hi, lo} }

// FromUUID returns the ID with the bytes of u.
func FromUUID(u uuid.UUID) ID {
	return ID{binary.BigEndian.Uint64(u[:8]), binary.BigEndian.Uint64(u[8:])}
}

// Halves returns the first and the last eight bytes of id, as big-endian numbers.
func (id ID) Halves() (hi, lo uint64) { return id.hi, id.lo }

// UUID returns the bytes of id.
func (id ID) UUID() (u uuid.UUID) {
	binary.BigEndian.PutUint64(u[:8], id.hi)
	binary.BigEndian.PutUint64(u[8:], id.lo)
	return u
}

func (id ID) String() string { return id.UUID().String() }

// Hi returns the first eight bytes of id.
func (id ID) Hi() uint64 { return id.hi }

// Lo returns the last eight bytes of id.
func (id ID) Lo() uint64 { return id.lo }
