// Package dice gives the frames random numbers and checksums that do not depend
// on the order in which entities are visited.
package dice

// Dice are a stream of random numbers, small enough for each entity to carry
// its own. The generator is SplitMix64.
type Dice uint64

// New returns the stream with the given number.
func New(stream int) Dice { return Dice(scramble(uint64(stream) + 1)) }

// Roll returns a number from 0 to sides-1.
func (d *Dice) Roll(sides int32) int32 {
	*d += 0x9e3779b97f4a7c15
	return int32(scramble(uint64(*d)) >> 32 * uint64(sides) >> 32)
}

// Split returns a new stream, for an entity that the owner of d creates.
func (d *Dice) Split() Dice { return New(int(d.Roll(1 << 30))) }

// Hash digests the state of one entity. A checksum is the sum of such hashes.
func Hash(d Dice, values ...int32) uint64 {
	h := scramble(uint64(d) + 1)
	for _, v := range values {
		h = scramble(h + uint64(uint32(v)) + 1)
	}
	return h
}

// Bit returns 1 for true and 0 for false, for [Hash].
func Bit(b bool) int32 {
	if b {
		return 1
	}
	return 0
}

func scramble(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
