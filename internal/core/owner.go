package core

import (
	"sync"
	"sync/atomic"

	"github.com/muster/muster/internal/container"
)

// An Owner holds one kind of a World's state. Reset, Shrink, Snapshot and
// Restore know nothing of that state, and call every Owner in turn.
type Owner interface {
	// Clear is called by Reset, once the last callback has run.
	Clear(w *World)
	// Shrink frees the memory that is not in use. No loop is open.
	Shrink(w *World)
	// Capture returns a copy of the state, and only reads the World. It is given
	// nil, or a copy that it returned before and may overwrite.
	Capture(w *World, reuse any) any
	// Restore is given what Capture returned, or nil if the Owner joined after
	// the snapshot. It runs no user code.
	Restore(w *World, saved any)
}

// An EntityOwner is an Owner with state for single entities. It hears only of
// those that were given to [World.Tie].
type EntityOwner interface {
	Owner
	// Release is called as an entity goes, before its slot is free.
	Release(slot uint32)
	// Clone is called when an entity has been cloned, before any hook.
	Clone(from, to uint32)
}

// A ReferringOwner is an EntityOwner whose state names entities or types.
type ReferringOwner interface {
	EntityOwner
	// Follow is called after Clone for each copy that a CloneDeep made, with the
	// function that gives the copy of an entity, or else that entity.
	Follow(from, to uint32, follow func(ID) ID)
	// Move is called when the entity in a slot has been placed in another World,
	// with the function that gives that World's type for one of this, or nil.
	Move(from uint32, other *World, to uint32, typeThere func(*Type) *Type)
}

func (j *joinedOwners) referring(yield func(ReferringOwner) bool) {
	for _, o := range j.all() {
		if r, ok := o.entities.(ReferringOwner); ok && !yield(r) {
			return
		}
	}
}

// Tie makes the EntityOwners hear of the live entity in a slot.
func (w *World) Tie(slot uint32) { w.entities.At(slot).State |= flagTied }

// Exempt is embedded by an Owner whose state does not rewind, such as a cache
// or a setting. Its methods do nothing.
type Exempt struct{}

// Clear implements Owner.
func (Exempt) Clear(*World) {}

// Shrink implements Owner.
func (Exempt) Shrink(*World) {}

// Capture implements Owner.
func (Exempt) Capture(*World, any) any { return nil }

// Restore implements Owner.
func (Exempt) Restore(*World, any) {}

// A copyable is a pointer to state that needs nothing from the World.
type copyable[S any] interface {
	*S
	Clear()
	Shrink()
	CopyFrom(*S)
}

// copied returns the Owner of a copyable.
func copied[S any, P copyable[S]](state P) Owner { return copier[S, P]{state} }

type copier[S any, P copyable[S]] struct{ state P }

func (c copier[S, P]) Clear(*World)  { c.state.Clear() }
func (c copier[S, P]) Shrink(*World) { c.state.Shrink() }

func (c copier[S, P]) Capture(_ *World, reuse any) any {
	saved := container.Reused[S](reuse)
	P(saved).CopyFrom(c.state)
	return saved
}

func (c copier[S, P]) Restore(_ *World, saved any) { c.state.CopyFrom(container.Reused[S](saved)) }

// A Kind is a sort of state, of type T, that a package above the engine keeps
// for each World. Declare one in a package-level variable.
type Kind[T any] struct {
	index int
	owner func(*T) Owner
}

var kinds atomic.Int32

// NewKind returns a further Kind.
func NewKind[T any, P interface {
	*T
	Owner
}]() Kind[T] {
	return Kind[T]{int(kinds.Add(1)) - 1, func(state *T) Owner { return P(state) }}
}

// joinedOwners is the Owners of the Kinds in use.
type joinedOwners struct {
	list atomic.Pointer[[]joinedOwner] // It is indexed by Kind, and replaced rather than changed.
	mu   sync.Mutex                    // This is held to replace the list.
}

type joinedOwner struct {
	state    Pointer // It is nil if the Kind is not in use.
	owner    Owner
	entities EntityOwner // This is the same owner, or nil.
}

func (j *joinedOwners) all() []joinedOwner {
	if list := j.list.Load(); list != nil {
		return *list
	}
	return nil
}

// put replaces one element of the list. The caller holds mu.
func (j *joinedOwners) put(index int, o joinedOwner) {
	list := container.Resized(j.all(), max(len(j.all()), index+1))
	list = list[:cap(list)]
	list[index] = o
	j.list.Store(&list)
}

// Find returns the World's T, or nil if it has none.
func (k *Kind[T]) Find(w *World) *T {
	if list := w.joined.list.Load(); list != nil && uint(k.index) < uint(len(*list)) {
		return (*T)((*list)[k.index].state)
	}
	return nil
}

// Of returns the World's T, which joins its Owners as a zero value if it has
// none. It is safe among readers.
func (k *Kind[T]) Of(w *World) *T {
	if state := k.Find(w); state != nil {
		return state
	}
	w.mustExist()
	w.joined.mu.Lock()
	defer w.joined.mu.Unlock()
	state := k.Find(w)
	if state == nil {
		state = new(T)
		o := joinedOwner{state: Addr(state), owner: k.owner(state)}
		o.entities, _ = o.owner.(EntityOwner)
		w.joined.put(k.index, o)
	}
	return state
}

// Leave drops the World's T.
func (k *Kind[T]) Leave(w *World) {
	w.joined.mu.Lock()
	defer w.joined.mu.Unlock()
	w.joined.put(k.index, joinedOwner{})
}

// appendOwners appends the World's one list of Owners. Each has the same place
// every time, so a Kind that is not in use stands there as Exempt.
func (w *World) appendOwners(list []Owner) []Owner {
	builtin := w.builtinOwners()
	list = append(list, builtin[:]...)
	for _, j := range w.joined.all() {
		if j.owner == nil {
			j.owner = Exempt{}
		}
		list = append(list, j.owner)
	}
	return list
}

// ownerRoom is enough Owners for a list of them to stay on the stack.
const ownerRoom = 32
