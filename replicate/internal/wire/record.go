package wire

import "github.com/muster/muster/internal/core"

// A Role is what an entity is to one client.
type Role uint8

// The roles.
const (
	Other Role = iota
	Owned
	Avatar
	Shared // The client predicts it without owning it.
)

// Owns reports whether the client may see what is for the owner only.
func (r Role) Owns() bool { return r == Owned || r == Avatar }

// A Head is the start of a record.
type Head struct {
	Alias uint32
	// Removed is set if the entity has left the client's sight. The record has no more then.
	Removed bool
	// Age says that the baseline is the newest State that came at least this many ticks before.
	// With 0 there is none, and the record gives the ID and the Role.
	Age uint64
	// Rested tells an Encoder that nothing has been sent since the baseline, so any lesser Age will do.
	Rested bool
	ID     core.ID
	Role   Role
}

// The codes of a Head: 0 for a removal, 1 plus the Role, or this plus the Age.
const ageCode = uint64(Shared) + 1

func (h *Head) code() uint64 {
	switch {
	case h.Removed:
		return 0
	case h.Age == 0:
		return 1 + uint64(h.Role)
	}
	return ageCode + h.Age
}

// context is what the earlier records of a packet lead both ends to expect of the next.
type context struct {
	schema *Schema
	alias  int64
	code   uint64
	idHigh uint64
	masks  []uint64 // These say which leaves changed, the last time that their column did.
	widths []uint8  // These are the bits that each leaf's differences take.
}

func newContext(s *Schema) context {
	return context{schema: s, masks: make([]uint64, s.masks), widths: make([]uint8, s.leaves)}
}

func (c *context) reset() {
	c.alias, c.code, c.idHigh = -1, ageCode+1, 0
	clear(c.masks)
	clear(c.widths)
}

const (
	// A record starts with the number of aliases that it skips, to which 1 is added from this
	// on. This itself is followed by how far it goes back instead, or by 0 after the last record.
	backCode = 2
	// endBits is enough for what ends the events and the records.
	endBits = 5

	widthBits = 7
	// offGrid, in place of a width, says that a number with a step comes as it is.
	offGrid = 1<<widthBits - 1
)
