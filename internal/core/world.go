package core

import (
	"github.com/google/uuid"

	"github.com/muster/muster/internal/core/dispose"
	"github.com/muster/muster/internal/core/links"
	"github.com/muster/muster/internal/entity"
)

// An ID is an entity's UUID.
type ID = entity.ID

// IDFromUUID returns the ID with the bytes of u.
func IDFromUUID(u uuid.UUID) ID { return entity.FromUUID(u) }

// MaxEntities is the most entities that a World can hold.
const MaxEntities = entity.Max

// A World holds entities and their components. Each field owns one kind of
// state, and is either among builtinOwners or exempt from rewinding.
type World struct {
	loops     loopState
	entities  entity.Index
	types     typeSet
	tables    tableSet
	pending   pending
	hooks     hookState
	sparse    sparseSets
	family    links.Tree
	relations relationSet
	resources resourceSet
	disposers dispose.Callbacks
	changes   changeSet
	indexes   indexSet
	queries   querySet
	joined    joinedOwners
}

// builtinOwners lists the engine's own state. An Owner may rely on those before
// it, which are restored before it and cleared after it.
func (w *World) builtinOwners() [12]Owner {
	return [...]Owner{
		copied(&w.entities), &w.tables, &w.sparse, copied(&w.family), &w.relations, &w.resources,
		copied(&w.disposers), &w.hooks, &w.pending, &w.changes, &w.indexes, &w.queries,
	}
}

// The engine's flags in a record. Each but flagDying stays set for as long as
// the entity lives, and so only says where to look.
const (
	flagDying     = entity.FirstSpareFlag << iota
	flagTied      // It has had a parent, a child, an EntityOwner's state or a removal with hooks.
	flagCallbacks // It has had a dispose callback.
	flagSparse    // This is the first of sparseGroups flags; see sparseSets.
)

// NewWorld returns an empty World with room for capacity entities.
func NewWorld(seed uint64, capacity, maxEntities int) *World {
	w := new(World)
	w.loops.changed() // This keeps the version above every count of gathered rows.
	w.entities.Init(seed, capacity, maxEntities)
	w.types.init()
	w.tables.init(&w.types)
	w.changes.tick.Store(1)
	return w
}

// mustExist panics for a World that NewWorld did not make.
func (w *World) mustExist() {
	if w.entities.Slots() == 0 {
		panic(errZeroWorld)
	}
}

// Len returns the number of live entities.
func (w *World) Len() int { return w.entities.Len() }

// Room returns how many more entities fit.
func (w *World) Room() int { return w.entities.Room() }

// Slot returns the slot of a live entity, or 0.
func (w *World) Slot(id ID) uint32 { return w.entities.Slot(id) }

// Slots returns a number greater than every slot in use.
func (w *World) Slots() int { return w.entities.Slots() }

// IDAt returns the entity in a slot, or the zero ID.
func (w *World) IDAt(slot uint32) ID { return w.entities.IDAt(slot) }

// CopyIDs sets ids[slot] to IDAt(slot), for every slot.
func (w *World) CopyIDs(ids []ID) { w.entities.CopyIDs(ids) }

// LiveID is IDAt for a slot that is known to be in use.
func (w *World) LiveID(slot uint32) ID { return w.entities.At(slot).ID }

// CreationStamp returns a value that is new whenever an entity has been made, by any route.
func (w *World) CreationStamp() entity.Stamp { return w.entities.Stamp() }

// Reseed is [entity.Index.Reseed].
func (w *World) Reseed(seed uint64) {
	w.mustOwn("Reseed")
	w.entities.Reseed(seed)
}

// changeable returns the slot of an entity that is alive and not dying, or 0.
func (w *World) changeable(id ID) (slot uint32) {
	inline(func() {
		if slot = w.Slot(id); slot != 0 && w.entities.At(slot).State&flagDying != 0 {
			slot = 0
		}
	})
	return slot
}

// Changeable reports whether an entity is alive and not being destroyed.
func (w *World) Changeable(id ID) bool { return w.changeable(id) != 0 }
