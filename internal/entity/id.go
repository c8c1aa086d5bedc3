package entity

import (
	"encoding/binary"
	"math/bits"
	"math/rand/v2"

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

// Before orders ids by their bytes. Of two with one key, the first was issued first.
func (id ID) Before(other ID) bool { return id.hi < other.hi || id.hi == other.hi && id.lo < other.lo }

// Compare is Before for package slices.
func (id ID) Compare(other ID) int {
	switch {
	case id == other:
		return 0
	case id.Before(other):
		return -1
	}
	return 1
}

// Home returns the slot that id names. An adopted id may live in another.
func (id ID) Home() uint32 { return uint32(id.lo) }

// The seeds keep ids from outside from being chosen to collide. They affect no
// result, only where a hash index keeps its entries.
var hashSeed, otherSeed = rand.Uint64(), rand.Uint64()

// Hash returns a hash of id that differs from process to process.
func (id ID) Hash() uint32 {
	hi, lo := bits.Mul64(id.hi^hashSeed, id.lo^otherSeed)
	return uint32((hi ^ lo) * goldenRatio >> 32)
}

// A Run is some ids with the same first half, as a save holds them.
type Run struct {
	Hi uint64
	Lo []byte // There are eight little-endian bytes for each id.
}

// Len returns the number of ids.
func (r Run) Len() int { return len(r.Lo) / 8 }

// At returns the i'th id.
func (r Run) At(i int) ID { return ID{r.Hi, binary.LittleEndian.Uint64(r.Lo[8*i:])} }

// AppendToRuns adds an id to the end of some runs.
func AppendToRuns(runs []Run, id ID) []Run {
	if len(runs) == 0 || runs[len(runs)-1].Hi != id.hi {
		runs = append(runs, Run{Hi: id.hi})
	}
	last := &runs[len(runs)-1]
	last.Lo = binary.LittleEndian.AppendUint64(last.Lo, id.lo)
	return runs
}
