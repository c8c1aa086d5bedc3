// Package capture is a server's copy of what it replicates, taken once a tick for all clients.
//
// Values are kept by column, where they are cheap to compare with the World's. Each client
// copies the few bytes of a small entity, and a large one is gathered into a [Version] that they share:
//
//	entities  [ id | when changed | Version ]     by the World's slot; slot 0 has the resources
//	columns   cell of a slot -> encoded value
package capture

import (
	"iter"
	"math/bits"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/savecodec"
	"github.com/muster/muster/replicate/internal/wire"
)

// A Table is the copy.
type Table struct {
	Schema   *wire.Schema
	Entities []Entity
	Tick     uint64

	world   *core.World
	columns []column
	// These are the columns of each sort, as in Entity.columns.
	relations, secrets, shared uint64
	predicted                  bool               // Some column is Predicted.
	displaced                  map[core.ID]uint32 // These entities are not in the slots that their ids name.
	maxSize                    int
	pool                       pool
	marks                      uint64

	fetched uint64 // This keeps the compiler from dropping the reads of a Fetch.

	// These serve one call of Take.
	blocks  core.Blocks
	rounder wire.Rounder
	encoded []byte
	err     error
}

// An Entity is what a Table knows of one slot. It fills one line of a processor's cache.
type Entity struct {
	ID core.ID
	// Mark is for a client's own use while it sends. See [Table.NewMark].
	Mark uint64

	changed, changedForAll uint64 // These are ticks; the second ignores what only the owner sees.
	version                *Version
	columns                uint64 // For each column that it has, the bit of that number modulo 64 is set.
	components, forAll     uint16 // These count its components, and those not for the owner only.
	size                   int32  // This is the length of its State.
}

// A Source is where a column's values come from.
type Source struct {
	Type      *core.Type // It is nil for the parent.
	Codec     *savecodec.Type
	OwnerOnly bool
	Predicted bool
	Shared    bool // An entity that has it is predicted by every client.
}

// New returns an empty Table. The sources are those of the first columns of the schema,
// among which the components come first. No entity's State will be longer than maxSize.
func New(w *core.World, schema *wire.Schema, sources []Source, maxSize int) *Table {
	t := &Table{Schema: schema, Entities: make([]Entity, 1), world: w, displaced: map[core.ID]uint32{}, maxSize: maxSize}
	for i, source := range sources {
		c := column{Source: source, Column: &schema.Columns[i], bit: 1 << (i % 64)}
		t.predicted = t.predicted || c.Predicted
		if c.Shared {
			t.shared |= c.bit
		}
		if c.OwnerOnly {
			t.secrets |= c.bit
		}
		if c.Use == wire.Relation {
			t.relations |= c.bit
		} else {
			c.width = c.Value.Width
		}
		t.columns = append(t.columns, c)
	}
	return t
}

// Find returns the slot of an entity that has a replicated component, or 0.
func (t *Table) Find(id core.ID) uint32 {
	if slot := id.Home(); uint(slot) < uint(len(t.Entities)) && t.Entities[slot].ID == id {
		return slot
	}
	return t.displaced[id]
}

// FetchEntities reads the Entities that some ids name, and does nothing with them. A loop that does
// only that waits for many at once, and the one that needs them then finds them in the cache.
func (t *Table) FetchEntities(ids []core.ID) {
	var sum uint64
	for _, id := range ids {
		if slot := id.Home(); uint(slot) < uint(len(t.Entities)) {
			sum += t.Entities[slot].Mark
		}
	}
	t.fetched = sum
}

// FetchValues is FetchEntities for the values of some slots.
func (t *Table) FetchValues(slots []uint32) {
	var sum, columns uint64
	for _, slot := range slots {
		columns |= t.Entities[slot].columns
	}
	for i := range t.columns {
		if c := &t.columns[i]; columns&c.bit != 0 && c.width > 0 {
			for _, slot := range slots {
				if cell := c.find(slot); cell >= 0 {
					sum += uint64(c.fixed[cell*c.width])
				}
			}
		}
	}
	t.fetched = sum
}

// MarkBits is the number of low bits that NewMark leaves clear.
const MarkBits = 4

// NewMark returns a number that is greater than the Mark of every Entity, if those are
// set only to such numbers with some low bits added.
func (t *Table) NewMark() uint64 {
	t.marks += 1 << MarkBits
	return t.marks
}

// ShownTo reports whether a client in some role may see any of e's components.
func (e *Entity) ShownTo(role wire.Role) bool {
	return e.forAll > 0 || role.Owns() && e.components > 0
}

// ChangedFor returns the last tick at which e changed, for a client in some role.
func (e *Entity) ChangedFor(role wire.Role) uint64 {
	if !role.Owns() {
		return e.changedForAll
	}
	return e.changed
}

// MayHaveLinks reports whether e could be the source of a replicated link.
func (t *Table) MayHaveLinks(e *Entity) bool { return e.columns&t.relations != 0 }

// IsOwnerOnly reports whether only the owner may see a column.
func (t *Table) IsOwnerOnly(column int) bool { return t.columns[column].OwnerOnly }

// IsLarge reports whether e's State is better shared than copied. A copy is far quicker to
// reach, as a client's copies lie in the order in which it needs them.
func (e *Entity) IsLarge() bool { return e.size > 256 }

// Size returns the length of e's State.
func (e *Entity) Size() int { return int(e.size) }

// HasPredicted reports whether any column is Predicted.
func (t *Table) HasPredicted() bool { return t.predicted }

// HasSecrets reports whether some of e may be for the owner only.
func (t *Table) HasSecrets(e *Entity) bool { return e.columns&t.secrets != 0 }

// IsShared reports whether the entity in a slot has a column that is Shared.
func (t *Table) IsShared(slot uint32) bool {
	return t.Entities[slot].columns&t.shared != 0 && t.hasShared(slot)
}

func (t *Table) hasShared(slot uint32) bool {
	for i := range t.Values(slot) {
		if t.columns[i].Shared {
			return true
		}
	}
	return false
}

// Values yields each column that the entity in a slot has, in order, with its value.
func (t *Table) Values(slot uint32) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		for first := 0; first < len(t.columns); first += 64 {
			for rest := t.Entities[slot].columns; rest != 0; rest &= rest - 1 {
				if i := first + bits.TrailingZeros64(rest); i < len(t.columns) {
					if value := t.columns[i].get(slot); value != nil && !yield(i, value) {
						return
					}
				}
			}
		}
	}
}

// touch notes that an entity has changed.
func (t *Table) touch(e *Entity, ownerOnly bool) {
	if e.changed = t.Tick; !ownerOnly {
		e.changedForAll = t.Tick
	}
	if e.version != nil {
		t.Release(e.version)
		e.version = nil
	}
}

// assign gives a slot to another entity, or with a zero id to none. It marks it for the rest of the Take.
func (t *Table) assign(slot uint32, id core.ID) {
	e := &t.Entities[slot]
	if e.ID.Home() != slot && t.displaced[e.ID] == slot {
		delete(t.displaced, e.ID)
	}
	if e.ID = id; id.Home() != slot && id != (core.ID{}) {
		t.displaced[id] = slot
	}
	e.Mark = t.marks
	t.touch(e, false)
}

// Alive reports whether the World has an entity now, replicated or not.
func (t *Table) Alive(id core.ID) bool { return t.world.Slot(id) != 0 }
