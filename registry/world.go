package registry

import (
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"reflect"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/core/links"
)

// A World holds entities, their components and the types of those. Make one
// with [NewWorld], and do not copy it.
type World core.World

func (w *World) core() *core.World { return (*core.World)(w) }

// Name is the component that names an entity. Every World has it registered as
// "Name", with the alias "NameComponent". Names need not be unique.
type Name string

// An Option configures a World.
type Option func(*config)

type config struct {
	seed        uint64
	capacity    int
	maxEntities int
}

// WithSeed makes ids repeatable: equal seeds and equal calls give equal ids.
// Without it, ids are unique across Worlds.
func WithSeed(seed uint64) Option { return func(c *config) { c.seed = seed } }

// WithCapacity makes room for n entities from the start. [Bundle.Reserve] does
// the same for their components. It panics if n is negative.
func WithCapacity(n int) Option {
	mustCount("WithCapacity", n)
	return func(c *config) { c.capacity = n }
}

// WithMaxEntities limits the World to n live entities. Past that, a call that
// returns an error returns [ErrFull], and the others panic with it. It panics
// if n is negative.
func WithMaxEntities(n int) Option {
	mustCount("WithMaxEntities", n)
	return func(c *config) { c.maxEntities = n }
}

func mustCount(op string, n int) {
	if n < 0 {
		panic(fmt.Errorf("muster: %s: the count %d is negative", op, n))
	}
}

// NewWorld returns an empty World.
func NewWorld(opts ...Option) *World {
	c := config{seed: rand.Uint64(), maxEntities: core.MaxEntities}
	for _, opt := range opts {
		opt(&c)
	}
	w := core.NewWorld(c.seed, c.capacity, c.maxEntities)
	_, nameErr := w.Register(reflect.TypeFor[Name](), core.Registration{Name: "Name", Aliases: []string{"NameComponent"}})
	disabled, err := w.Register(reflect.TypeFor[Disabled](), core.Registration{Name: "Disabled", Stock: true})
	if err = errors.Join(nameErr, err); err != nil {
		panic(err)
	}
	w.UseAsDisabled(disabled)
	return (*World)(w)
}

// Reseed makes the ids to come follow from seed, whatever seed w had before, and
// through later loads too. Worlds that were made with one [WithSeed], or loaded from
// one save, issue different ids once they have different seeds. It reads every entity.
//
// No live id is ever issued. But a seed that this World, or one whose save it has
// loaded, was given by an earlier Reseed may bring back ids that have died.
// [World.Restore] rewinds the seed.
func (w *World) Reseed(seed uint64) { w.core().Reseed(seed) }

// Create makes an entity with no components.
func (w *World) Create() Entity { return Entity(w.core().Create()) }

// CreateNamed makes an entity with a [Name], unless name is empty.
func (w *World) CreateNamed(name string) Entity {
	e := w.Create()
	if name != "" {
		Add(w, e, Name(name))
	}
	return e
}

// CreateWithID makes an entity with no components under an id from elsewhere.
// It fails for the zero id, with [ErrExists] for a live one, and with [ErrFull].
func (w *World) CreateWithID(e Entity) error { return w.core().Adopt(core.ID(e)) }

// Clone makes an entity with the components, parent and outgoing links of e,
// but not its children or callbacks. The two share no slice or map. For a dead
// e it returns the zero Entity.
func (w *World) Clone(e Entity) Entity { return Entity(w.core().Clone(core.ID(e))) }

// Destroy ends an entity, and reports whether it was alive. Its children become roots.
func (w *World) Destroy(e Entity) bool { return w.core().Destroy(core.ID(e), false) }

// DestroyDeep ends an entity and all its descendants, children first, and
// reports whether it was alive.
func (w *World) DestroyDeep(e Entity) bool { return w.core().Destroy(core.ID(e), true) }

// DestroyOnly ends the given entities and no others, and ignores those that are
// dead or repeated. A child that stays goes to its nearest ancestor that stays, or
// becomes a root. The source of a [Cascade] link only loses the link. Among the
// given entities, children and such sources go first. If a hook panics, they all
// go nonetheless.
func (w *World) DestroyOnly(entities ...Entity) {
	ids := make([]core.ID, 0, 16)
	for _, e := range entities {
		ids = append(ids, core.ID(e))
	}
	w.core().DestroyOnly(ids)
}

// OnDispose arranges for f to run when e is destroyed, before its OnRemove
// hooks and while it can still be read. For a dead e it does nothing.
func (w *World) OnDispose(e Entity, f func(Entity)) (cancel func()) {
	mustFunc("OnDispose", f == nil)
	h := w.core().OnDispose(core.ID(e), nil, func(id core.ID) { f(Entity(id)) })
	return func() { w.core().CancelDispose(h) }
}

func mustFunc(op string, isNil bool) {
	if isNil {
		panic(fmt.Errorf("muster: %s: the function is nil", op))
	}
}

// Alive reports whether e is an entity of w.
func (w *World) Alive(e Entity) bool { return w.core().Slot(core.ID(e)) != 0 }

// Len returns the number of live entities.
func (w *World) Len() int { return w.core().Len() }

// Room returns how many more entities fit under [WithMaxEntities].
func (w *World) Room() int { return w.core().Room() }

// Name returns the [Name] of e, or "".
func (w *World) Name(e Entity) string {
	if name := Get[Name](w, e); name != nil {
		return string(*name)
	}
	return ""
}

// SetParent makes child the last child of parent, or a root if parent is zero.
// Components stay as they are, and the same parent again changes nothing. It
// fails with [ErrDead] or [ErrCycle].
func (w *World) SetParent(child, parent Entity) error {
	return w.core().SetParent(core.ID(child), core.ID(parent))
}

// Parent returns the parent of e, or the zero Entity.
func (w *World) Parent(e Entity) Entity { return Entity(w.core().Parent(core.ID(e))) }

// Children returns a loop over the children of e, in the order attached. It
// does not visit one attached after it began.
func (w *World) Children(e Entity) iter.Seq[Entity] {
	return func(yield func(Entity) bool) {
		engine := w.core()
		set := engine.Family()
		for k := engine.Walk(set, core.ID(e), links.Target); k.More(); k = k.Next(engine, set) {
			if !yield(Entity(k.Other(engine, set))) {
				k.Close(engine)
				return
			}
		}
	}
}

// OnParent arranges for f to run after an entity's parent has changed, by any
// route. A zero from or to stands for none. When a parent is destroyed, f runs
// for each child that outlives it, and from is dead by then. It does not run for
// a child that is itself destroyed.
//
// Hooks run in the order added, as inside a loop, and may change the World. Each
// hears of the changes in the order in which they happened, so if a hook
// reparents, the OnParent hooks for that wait until earlier ones have run.
func (w *World) OnParent(f func(child, from, to Entity)) (cancel func()) {
	mustFunc("OnParent", f == nil)
	return w.core().OnParent(func(child, from, to core.ID) { f(Entity(child), Entity(from), Entity(to)) })
}

// Reset destroys every entity, running callbacks and hooks. It ends open loops
// and voids all pointers to components. Types, hooks, resources and memory
// stay, and no id comes back.
func (w *World) Reset() { w.core().Reset() }

// Shrink gives back the memory that is not in use or reserved for a table.
// It moves components, so inside a loop it waits for the outermost one to end.
func (w *World) Shrink() { w.core().Shrink() }

// Settle closes every open loop, and resuming one then panics. A panic that
// passes through a loop leaves it open, which keeps the World correct but
// slower; call Settle after recovering.
func (w *World) Settle() { w.core().Settle() }
