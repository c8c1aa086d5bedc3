package capture

import (
	"math/bits"
	"slices"

	"github.com/muster/muster/replicate/internal/wire"
)

// A Version is the State of a large entity at some tick. It does not change while it is held.
type Version struct {
	State   wire.State
	holders int
}

// Hold keeps v until a Release, and returns it.
func (v *Version) Hold() *Version {
	v.holders++
	return v
}

// A pool has the Versions that nobody holds, by the number of bits in their capacity less one.
type pool struct {
	spare [32][]*Version
	bytes int
}

// poolRoom is the most memory that a pool keeps.
const poolRoom = 32 << 20

// Release undoes NewVersion or Hold. It ignores nil.
func (t *Table) Release(v *Version) {
	if v == nil {
		return
	}
	if v.holders--; v.holders == 0 && t.pool.bytes+cap(v.State) <= poolRoom {
		class := &t.pool.spare[bits.Len(uint(cap(v.State)-1))]
		*class, t.pool.bytes = append(*class, v), t.pool.bytes+cap(v.State)
	}
}

// NewVersion returns an empty Version that is held once, with room for the State of a large entity.
func (t *Table) NewVersion(e *Entity) *Version {
	size := bits.Len(uint(e.size - 1))
	class := &t.pool.spare[size]
	n := len(*class) - 1
	if n < 0 {
		return &Version{make(wire.State, 0, 1<<size), 1}
	}
	v := (*class)[n]
	*class, t.pool.bytes = slices.Delete(*class, n, n+1), t.pool.bytes-cap(v.State)
	*v = Version{v.State[:0], 1}
	return v
}

// Current returns the Version of the entity in a slot, which is good until the next Take.
func (t *Table) Current(slot uint32) *Version {
	e := &t.Entities[slot]
	if e.version == nil {
		e.version = t.NewVersion(e)
		for i, value := range t.Values(slot) {
			e.version.State = e.version.State.Add(i, value)
		}
	}
	return e.version
}
