package core

import (
	"github.com/google/uuid"

	"github.com/muster/muster/internal/entity"
)

// An ID is an entity's UUID.
type ID = entity.ID

const (
	versionMask = 0xf << 12
	version8    = 8 << 12
	counterUnit = 1 << 32
	counterBase = 2 << 62 // the variant, with a counter of zero
	counterEnd  = 3 << 62
)

// IDFromUUID returns the ID with the bytes of u.
func IDFromUUID(u uuid.UUID) ID { return entity.FromUUID(u) }

// MakeID returns the ID with the given halves.
func MakeID(hi, lo uint64) ID { return entity.MakeID(hi, lo) }

// An issuer hands out ids. A key is used for one run of the counter.
type issuer struct {
	key     uint64
	next    uint64 // the variant and the counter, in place
	chain   uint64 // the source of later keys
	adopted bool   // whether any version 8 id came from outside
}

// scramble is a bijection in which every bit of x affects every bit of the result.
func scramble(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

const goldenRatio = 0x9e3779b97f4a7c15

// Rekey moves the World to a run of ids that follows from its seed and every
// salt so far, and that no live entity is part of. A load calls it with a
// digest of the file, so that no later id is one that the file knew.
func (w *World) Rekey(salt uint64) {
	for taken := true; taken; {
		w.chain = scramble(w.chain+goldenRatio) ^ scramble(salt)
		w.key = scramble(w.chain)&^versionMask | version8
		taken = false
		for i := 0; w.adopted && i < len(w.records) && !taken; i++ {
			taken = w.records[i].id.Hi() == w.key
		}
	}
	w.next = counterBase | scramble(^w.chain)>>35<<32
}
