package entity

import "github.com/muster/muster/internal/container"

const (
	versionMask = 0xf << 12
	version8    = 8 << 12
	counterUnit = 1 << 32
	counterBase = 2 << 62 // This is the variant, with a counter of zero.
	counterEnd  = 3 << 62
	goldenRatio = 0x9e3779b97f4a7c15
)

// An issuer says which ids are to come. A key is used for one run of the counter.
type issuer struct {
	key   uint64
	next  uint64 // It holds the variant and the counter, each in its place.
	chain uint64 // Later keys follow from this.
}

// scramble is a bijection in which every bit of x affects every bit of the result.
func scramble(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// Mix is the step of the generator SplitMix64. It is one to one.
func Mix(x uint64) uint64 { return scramble(x + goldenRatio) }

// rekeyed returns the issuer for a run of ids that follows from the seed and
// every salt so far, and that no live entity is part of.
func (x *Index) rekeyed(salt uint64) issuer {
	s := x.issuer
	for taken := true; taken; taken = x.hasKey(s.key) {
		s.chain = Mix(s.chain) ^ scramble(salt)
		s.key = scramble(s.chain)&^versionMask | version8
	}
	s.next = counterBase | scramble(^s.chain)>>35<<32
	return s
}

// reseedSalt keeps the ids after a Reseed apart from those after an Init with the same seed.
const reseedSalt = 1

// Reseed makes the ids to come follow from a seed. The keys that follow from it
// may have been used before, so from now on every live id counts as adopted.
func (x *Index) Reseed(seed uint64) {
	x.noteLiveKeys()
	x.chain = seed
	x.issuer = x.rekeyed(reseedSalt)
	x.jumps++
}

// hasKey reports whether an adopted entity with a key is alive. It reads the
// records only if such an id has been adopted.
func (x *Index) hasKey(key uint64) bool {
	for i, suspect := 0, x.adoptedKeys.has(key); suspect && i < len(x.records); i++ {
		if r := &x.records[i]; r.ID.hi == key && r.State&Free == 0 {
			return true
		}
	}
	return false
}

// neverIssue keeps an id from outside from being issued while it is alive.
func (x *Index) neverIssue(id ID) {
	if id.hi != x.key {
		x.noteKey(id.hi)
	} else if counter := id.lo &^ (counterUnit - 1); counter >= x.next && counter < counterEnd {
		x.next = counter + counterUnit
	}
}

func (x *Index) noteKey(key uint64) {
	if key&versionMask == version8 {
		x.adoptedKeys.add(key)
	}
}

// dropDeadKeys keeps adoptedKeys near the number of keys in use. It reads the records
// only after so many new keys that each one pays for a few.
func (x *Index) dropDeadKeys() {
	if x.adoptedKeys.Len() > 2*min(x.liveKeys, len(x.records))+len(x.records)/16+64 {
		x.noteLiveKeys()
	}
}

// noteLiveKeys makes adoptedKeys hold the keys of the live ids, and no others.
func (x *Index) noteLiveKeys() {
	x.adoptedKeys.Clear()
	var last uint64
	for i := range x.records {
		if r := &x.records[i]; r.ID.hi != last && r.State&Free == 0 {
			last = r.ID.hi
			x.noteKey(last)
		}
	}
	x.liveKeys = x.adoptedKeys.Len()
}

// A keyFilter is a set of keys that may, very rarely, claim one that it lacks.
type keyFilter struct{ container.HashIndex }

func (f *keyFilter) has(key uint64) bool {
	return f.Find(ID{hi: key}.Hash(), func(uint32) bool { return true }) != 0
}

func (f *keyFilter) add(key uint64) {
	if !f.has(key) {
		f.Insert(ID{hi: key}.Hash(), 1)
	}
}
