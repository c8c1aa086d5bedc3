package core

import (
	"sync/atomic"

	"github.com/muster/muster/archetype"
)

// MaxEntities is the most entities that a World can hold.
const MaxEntities = 1<<31 - 2

// A World holds entities and their components.
type World struct {
	version   uint64 // changes when an open loop must look again at its rows
	records   []record
	free      []uint32 // a stack of slots
	tables    []*archetype.Table
	typeStamp uint64 // changes when a type is added, or gains or loses a trait
	depth     atomic.Int32
	wary      bool // whether any type watches removals
	dirty     bool // whether there is anything to settle
	issuer

	loops
	pending
	removals
	typeSet
	tableSet
	queries querySet

	displaced   index // the entities whose slot is not the one in their id
	maxEntities int
	capacity    int
	family      hierarchy
	disposers   map[uint32][]*disposer
	dying       []uint32 // the slots being destroyed, innermost last
	tick        atomic.Uint64
	attached    attachments
	parts       []Part
	adoptions   uint64
	prefabs     Pointer
}

// NewWorld returns an empty World with room for capacity entities.
func NewWorld(seed uint64, capacity, maxEntities int) *World {
	w := &World{maxEntities: min(maxEntities, MaxEntities)}
	w.capacity = min(capacity, w.maxEntities)
	w.chain = seed
	w.Rekey(0)
	w.records = append(make([]record, 0, w.capacity+1), vacant(0, 0))
	w.free = make([]uint32, 0, w.capacity)
	w.tick.Store(1)
	w.changed() // so that no count of a row loop is 0
	w.initTypes()
	w.initTables()
	return w
}

// Len returns the number of live entities.
func (w *World) Len() int { return len(w.records) - 1 - len(w.free) }

// Room returns how many more entities fit.
func (w *World) Room() int { return w.maxEntities - w.Len() }

// A Census differs from every earlier one of its World if an entity has been
// made in between, by any route.
type Census struct{ key, next, adoptions, voided uint64 }

// Census returns the World's present Census.
func (w *World) Census() Census { return Census{w.key, w.next, w.adoptions, w.voided} }
