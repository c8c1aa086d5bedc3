package archetype

import (
	"iter"
	"math/bits"
	"strings"
)

// A Mask is an immutable set of type ids, of any size. Equal sets compare
// equal with ==, and the zero Mask is the empty set.
type Mask struct {
	bits string // never ends in a zero byte
}

// Has reports whether id is in the set.
func (m Mask) Has(id uint32) bool {
	i := int(id / 8)
	return i < len(m.bits) && m.bits[i]>>(id%8)&1 != 0
}

// Toggle returns the set with id added if it was absent, and else removed.
func (m Mask) Toggle(id uint32) Mask {
	b := make([]byte, max(len(m.bits), int(id/8)+1))
	copy(b, m.bits)
	b[id/8] ^= 1 << (id % 8)
	return Mask{strings.TrimRight(string(b), "\x00")}
}

// All yields the ids in increasing order.
func (m Mask) All() iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		for i := range len(m.bits) {
			for b := m.bits[i]; b != 0; b &= b - 1 {
				if !yield(uint32(i*8 + bits.TrailingZeros8(b))) {
					return
				}
			}
		}
	}
}
